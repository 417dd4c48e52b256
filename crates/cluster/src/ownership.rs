//! Which fields of an object an inventory has set, and who has set the others.
//!
//! For most kinds `managedFields` tells. Calico's own objects have two of those, one kept by Calico's API server and one
//! on the stored object, and Calico's programs take fields over merely by respelling them. So calicogen lists the
//! fields that it sets in an annotation, which reads the same through every API.

use calicogen_core::CALICO_API;
use calicogen_core::calico::{Class, tiers};
use serde_json::{Value, json};

use crate::client::MANAGER;
use crate::compare::same;
use crate::fields::{FieldSet, Keys, field};
use crate::labels::{FIELDS_ANNOTATION, SHARED_ANNOTATION};
use crate::object::{Object, text};

/// The field manager of a write that gives an object back, so that the object does not look like ours afterwards.
pub(crate) const HANDOVER_MANAGER: &str = "calicogen-handover";

const OPERATOR_MANAGER: &str = "operator";
/// The field managers of Calico's own components. Go's default user agent names calico-node in older releases.
const CALICO_MANAGERS: [&str; 6] =
    [OPERATOR_MANAGER, "calico", "calico-node", "kube-controllers", "apiserver", "Go-http-client"];
/// The field managers of Kubernetes' own components.
const KUBERNETES_MANAGERS: [&str; 4] = ["kubeadm", "kubelet", "kube-apiserver", "kube-controller-manager"];
/// Whom the API server credits with the fields that an object had before anyone applied it.
pub(crate) const BEFORE_FIRST_APPLY: &str = "before-first-apply";

/// The names in Calico's published manifests, but for those of CRDs. Objects of several kinds share each.
const CALICO_OBJECTS: [&str; 14] = [
    "calico-node",
    "calico-config",
    "calico-kube-controllers",
    "calico-typha",
    "calico-webhooks",
    "calico-cni-plugin",
    "calico-tier-getter",
    "policytypes.policy.projectcalico.org",
    "tierlabel.policy.projectcalico.org",
    "protect-builtin-tiers.projectcalico.org",
    "set-policytypes-binding",
    "set-tier-label-binding",
    "tigera-operator",
    "tigera-operator-secrets",
];

/// Whether calicogen has written the object.
pub(crate) fn is_ours(live: &Value) -> bool {
    live.annotation(FIELDS_ANNOTATION).is_some() || managers(live).any(|manager| manager == MANAGER)
}

/// The fields that the object's annotation lists.
pub(crate) fn recorded(live: &Value) -> Option<FieldSet> {
    FieldSet::from_json(live.annotation(FIELDS_ANNOTATION)?)
}

/// The fields that calicogen has set.
pub(crate) fn own_fields(live: &Value) -> FieldSet {
    recorded(live).unwrap_or_else(|| fields_of(live, |manager| manager == MANAGER))
}

/// The fields that calicogen has set and `desired` no longer has.
pub(crate) fn stale(live: &Value, desired: &Value) -> Vec<Keys> {
    let is_dropped = |keys: &&Keys| field(desired, keys).is_null() && !field(live, keys).is_null();
    let mut stale: Vec<Keys> = own_fields(live).iter().filter(is_dropped).cloned().collect();
    if !stale.is_empty() && (is_configuration(live) || is_shared(live)) {
        // The operator would put its field back, and the other author of a shared object still needs theirs.
        let still_needs_it = |manager: &str| match live.api_version() {
            CALICO_API => manager == OPERATOR_MANAGER,
            _ => manager != MANAGER,
        };
        let kept = fields_of(live, still_needs_it);
        // The manager of the first label or annotation also owns the map, but that gives them none of the other entries.
        let is_kept =
            |keys: &Keys| if keys[0] == "metadata" { kept.iter().any(|it| it == keys) } else { kept.covers(keys) };
        stale.retain(|keys| !is_kept(keys));
        // If we wrote a map empty, such as `controllers`, and it has entries now, those are someone else's.
        stale.retain(|keys| !is_configuration(live) || field(live, keys).entries_at("").next().is_none());
    }
    stale
}

/// Whether a map that calicogen owns as one field, such as a selector, has more in it than `desired` has.
pub(crate) fn has_stale_entries(live: &Value, desired: &Value) -> bool {
    let has_more = |keys: &Keys| field(live, keys).is_object() && !same(field(live, keys), field(desired, keys));
    own_fields(live).iter().any(|keys| keys.len() > 1 && field(desired, keys).is_object() && has_more(keys))
}

/// Whether this field of `spec` is set, and not by calicogen.
pub(crate) fn others_set(live: &Value, key: &str) -> bool {
    !live["spec"][key].is_null() && !own_fields(live).iter().any(|keys| keys.starts_with(&["spec".into(), key.into()]))
}

/// Whether one of Calico's components has written the object too.
pub(crate) fn is_shared_with_calico(live: &Value) -> bool {
    managers(live).any(|manager| CALICO_MANAGERS.contains(&manager) || manager == BEFORE_FIRST_APPLY)
}

/// Whether the object is of a kind that Calico's components write their own settings into.
pub(crate) fn is_configuration(object: &Value) -> bool {
    object.api_version() == CALICO_API
        && (object.calico_class() == Some(Class::Configuration) || object.kind() == "ClusterInformation")
}

/// Whether the object is one of those that Calico's manifests or the operator's bring.
pub(crate) fn is_part_of_calico(object: &Value) -> bool {
    CALICO_OBJECTS.contains(&object.name())
        && ["", "kube-system", "tigera-operator"].contains(&object.namespace())
        && is_adoptable_in_part(object)
}

pub(crate) fn is_node(object: &Value) -> bool {
    (object.api_version(), object.kind()) == ("v1", "Node")
}

/// Whether the object belongs to the cluster or to someone else, so that an inventory only ever takes its own fields
/// out of it, and never deletes it.
pub(crate) fn is_shared(live: &Value) -> bool {
    if live.api_version() == CALICO_API {
        return match live.kind() {
            "Tier" => tiers::is_built_in(live.name()) || tiers::is_the_operators(live.name()),
            _ => is_configuration(live) && live.name() == "default",
        };
    }
    let is_part_of_kubernetes = is_node(live)
        || (live.kind(), live.name()) == ("ServiceAccount", "default")
        || managers(live).any(|manager| ["kubeadm", "kube-apiserver"].contains(&manager));
    // An object that was adopted without the `shared` annotation is recognised by either of these.
    let is_only_labelled = || {
        let has_content = |fields: FieldSet| fields.iter().any(|keys| keys[0] != "metadata");
        !has_content(own_fields(live)) && has_content(fields_of(live, |manager| manager != MANAGER))
    };
    let has_data_of_its_maker = || {
        let made_it = |entry: &&Value| entry["operation"] == "Apply" || entry["fieldsV1"]["f:data"].get(".").is_some();
        let (theirs, ours): (FieldSet, _) =
            (entries(live).filter(made_it).map(FieldSet::managed).collect(), own_fields(live));
        theirs.iter().any(|keys| keys.len() > 1 && keys[0] == "data" && !ours.covers(keys))
    };
    is_part_of_kubernetes
        || live.annotation(SHARED_ANNOTATION).is_some()
        || (is_adoptable_in_part(live) && (is_only_labelled() || has_data_of_its_maker()))
}

/// Whether `desired` describes only a part of an object that someone else has made.
pub(crate) fn is_partial_adoption(live: &Value, desired: &Value) -> bool {
    fn has_more(live: &Value, desired: &Value) -> bool {
        desired.is_null() || live.entries_at("").any(|(key, inner)| has_more(inner, &desired[key]))
    }
    // The server gives every Secret a `type`.
    let is_content = |key: &str| !matches!(key, "metadata" | "status" | "type");
    is_adoptable_in_part(live)
        && !is_ours(live)
        && live.entries_at("").any(|(key, inner)| is_content(key) && has_more(inner, &desired[key]))
}

/// Calico's objects are adopted whole, and so is any policy: with its rules taken out it would deny everything.
fn is_adoptable_in_part(object: &Value) -> bool {
    object.api_version() != CALICO_API && object.calico_kind().is_none() && !object.kind().ends_with("NetworkPolicy")
}

/// Who has set a field, unless that is calicogen or a component of Calico or Kubernetes.
pub(crate) fn foreign_manager<'a>(live: &'a Value, keys: &[String]) -> Option<&'a str> {
    managers_of(live, keys).find(|&manager| manager != MANAGER && !is_automatic(manager))
}

/// Whether a field was filled in by a component of Calico or Kubernetes, or by no manager at all, as a default is.
pub(crate) fn is_filled_in(live: &Value, keys: &[String]) -> bool {
    !recorded(live).is_some_and(|fields| fields.covers(keys)) && managers_of(live, keys).all(is_automatic)
}

/// Takes calicogen out of the object's `managedFields`.
pub(crate) fn disown(object: &mut Value) {
    if let Some(Value::Array(entries)) = object.pointer_mut("/metadata/managedFields") {
        entries.retain(|entry| entry["manager"] != MANAGER);
        // The server ignores an empty list, and takes one empty entry for it.
        if entries.is_empty() {
            entries.push(json!({}));
        }
    }
}

/// The object's `managedFields`, with calicogen's entries taken from the list `earlier`.
pub(crate) fn with_our_entries(live: &Value, earlier: &Value) -> Value {
    let others = live.list_at("/metadata/managedFields").iter().filter(|entry| manager(entry) != MANAGER);
    others.chain(earlier.list_at("").iter().filter(|entry| manager(entry) == MANAGER)).cloned().collect()
}

/// The field managers of the object itself, not of its status.
pub(crate) fn managers(live: &Value) -> impl Iterator<Item = &str> {
    entries(live).map(manager)
}

fn is_automatic(manager: &str) -> bool {
    CALICO_MANAGERS.contains(&manager) || KUBERNETES_MANAGERS.contains(&manager) || manager == BEFORE_FIRST_APPLY
}

/// The field managers that have set a field.
pub(crate) fn managers_of<'a>(live: &'a Value, keys: &[String]) -> impl Iterator<Item = &'a str> {
    entries(live).filter(move |entry| FieldSet::managed(entry).covers(keys)).map(manager)
}

fn fields_of(live: &Value, matches: impl Fn(&str) -> bool) -> FieldSet {
    entries(live).filter(|entry| matches(manager(entry))).map(FieldSet::managed).collect()
}

/// Calico and calicoctl write a Node's annotations through its status.
fn entries(live: &Value) -> impl Iterator<Item = &Value> {
    live.list_at("/metadata/managedFields").iter().filter(|entry| entry["subresource"].is_null() || is_node(live))
}

fn manager(entry: &Value) -> &str {
    text(&entry["manager"])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn keys(path: &str) -> Keys {
        path.split('.').map(str::to_owned).collect()
    }

    fn installation() -> Value {
        let entry = |manager, fields| json!({"manager": manager, "fieldsV1": {"f:spec": fields}});
        json!({
            "metadata": {"managedFields": [
                entry("calicogen", json!({"f:net": {"f:mtu": {}, "f:bgp": {}}})),
                entry("operator", json!({"f:variant": {}})),
                entry("kubectl-edit", json!({"f:net": {".": {}, "f:hostPorts": {}}})),
            ]},
            "spec": {"net": {"mtu": 1400, "bgp": "Enabled", "hostPorts": "Disabled"}, "variant": "Calico"},
        })
    }

    #[test]
    fn tells_stale_and_foreign_fields_apart() {
        let (live, desired) = (installation(), json!({"spec": {"net": {"bgp": "Enabled"}}}));
        assert_eq!(stale(&live, &desired), [keys("spec.net.mtu")]);
        assert_eq!(foreign_manager(&live, &keys("spec.net.hostPorts")), Some("kubectl-edit"));
        assert_eq!(foreign_manager(&live, &keys("spec.variant")), None);
    }

    #[test]
    fn the_annotation_wins_over_managed_fields() {
        let mut live = installation();
        live.set_annotation(FIELDS_ANNOTATION, Some(r#"{"spec":{"variant":{}}}"#));
        assert_eq!(stale(&live, &json!({})), [keys("spec.variant")]);
    }
}
