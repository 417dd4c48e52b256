//! Which settings of Calico's own objects are calicogen's to reset, by the API server's record of field managers.
//!
//! A setting is ours only if no other manager shares it. Applying a value that someone else had set already makes us a
//! second manager, so a local setting stays local however often it is carried through an upgrade.

use serde_json::{Value, json};

use super::workload;
use crate::client::MANAGER;
use crate::object::Object;

/// The keys of a manager's set that only say that an item exists.
const IDENTITY: [&str; 3] = [".", "f:name", "f:mountPath"];

/// The step into a field, as managedFields spells it.
pub(crate) fn field(name: &str) -> String {
    format!("f:{name}")
}

/// The step into the item of a list whose `key` is `value`.
pub(crate) fn item(key: &str, value: &Value) -> String {
    format!("k:{}", json!({key: value}))
}

/// Whether calicogen alone has set what lies at `path`.
pub(crate) fn owns(live: &Value, path: &[String]) -> bool {
    let has_set_it = |entry: &&Value| {
        let fields = path.iter().fold(&entry["fieldsV1"], |fields, step| &fields[step]).as_object();
        fields.is_some_and(|fields| fields.is_empty() || fields.keys().any(|key| !IDENTITY.contains(&key.as_str())))
    };
    let mut managers = live.list_at("/metadata/managedFields").iter().filter(has_set_it).peekable();
    managers.peek().is_some() && managers.all(|entry| entry["manager"] == MANAGER)
}

/// Whether calicogen alone has set this key of a ConfigMap.
pub(crate) fn owns_key(config: &Value, key: &str) -> bool {
    owns(config, &[field("data"), field(key)])
}

/// Whether calicogen alone has set what lies at `path` in the main container of a workload.
fn owns_in_container(live: &Value, path: &[String]) -> bool {
    let container = [field("containers"), item("name", &workload::main_container(live)["name"])];
    owns_in_pod(live, &[&container, path].concat())
}

pub(crate) fn owns_image(live: &Value) -> bool {
    owns_in_container(live, &[field("image")])
}

pub(crate) fn owns_variable(live: &Value, name: &str) -> bool {
    owns_in_container(live, &[field("env"), item("name", &name.into())])
}

pub(crate) fn owns_pull_secret(live: &Value, secret: &Value) -> bool {
    owns_in_pod(live, &[field("imagePullSecrets"), item("name", &secret["name"])])
}

fn owns_in_pod(live: &Value, path: &[String]) -> bool {
    owns(live, &[&["spec", "template", "spec"].map(field), path].concat())
}

/// Gives a workload these pull secrets, beside those that someone else gave the `live` one.
pub(crate) fn set_pull_secrets(object: &mut Value, desired: &[Value], live: &Value) {
    let stays = |secret: &&Value| desired.contains(secret) || !owns_pull_secret(live, secret);
    let mut secrets: Vec<Value> = workload::pull_secrets(live).iter().filter(stays).cloned().collect();
    secrets.extend(desired.iter().filter(|secret| !workload::pull_secrets(live).contains(secret)).cloned());
    if secrets.is_empty() {
        object.remove(workload::POD, "imagePullSecrets");
    } else {
        object.make(workload::POD)["imagePullSecrets"] = secrets.into();
    }
}
