//! An imported inventory as Hiera data or as Ansible variables.

use serde_json::{Map, Value, json};

use crate::inventory::load::CLASS_PREFIX;
use crate::inventory::parameters::Door;
use crate::inventory::render::SECTIONS;

/// How the class or the role is to keep a Calico that runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Keeping {
    /// It installs and upgrades it with the operator.
    Operator,
    /// It installs and upgrades it from the plain manifest.
    Manifest,
    /// Another installer keeps Calico itself, and calicoctl.
    ApplyOnly,
}

/// The data with which the class or the role applies `inventory`, and none of its own defaults.
pub fn data_file(door: Door, inventory: Value, keeping: Keeping) -> Value {
    let Value::Object(mut inventory) = inventory else { return inventory };
    let mut parameters = Vec::from_iter(inventory.remove("version").map(|version| ("version", version)));
    if keeping == Keeping::ApplyOnly {
        inventory.retain(|key, _| !SECTIONS.iter().any(|section| section.key == key && section.kind.is_operator()));
        parameters.extend([("apply_only", true.into()), ("calicoctl", false.into())]);
    } else {
        parameters.push(("operator", (keeping == Keeping::Operator).into()));
        // The parameters bring a registry, a pool and an API server, unless the inventory says otherwise.
        let installation = inventory.entry("installation").or_insert(Value::Null);
        if !installation.is_object() {
            *installation = json!({});
        }
        installation["registry"] = installation["registry"].take();
        installation["calico_network"]["ip_pools"] = installation["calico_network"]["ip_pools"].take();
        inventory.entry("api_server").or_insert(false.into());
    }
    parameters.push(("inventory", literal(door, inventory.into())));
    let key = |name| if door == Door::Puppet { format!("{CLASS_PREFIX}{name}") } else { door.key(name) };
    parameters.into_iter().map(|(name, value)| (key(name), value)).collect::<Map<_, _>>().into()
}

/// Keeps Hiera and Ansible from taking a part of any text for a reference or a template.
fn literal(door: Door, value: Value) -> Value {
    match value {
        Value::Object(map) => map.into_iter().map(|(key, value)| (key, literal(door, value))).collect(),
        Value::Array(items) => items.into_iter().map(|item| literal(door, item)).collect(),
        Value::String(text) if door == Door::Puppet => text.replace("%{", "%{literal('%')}{").into(),
        Value::String(text) if ["{{", "{%", "{#"].iter().any(|start| text.contains(start)) => {
            text.replace('{', "{{ '{' }}").into()
        }
        other => other,
    }
}
