//! What counts as a difference between two objects.

use calicogen_core::{CALICO_API, Field, Path, Release, calico};
use serde_json::{Map, Value};

use crate::labels::{FIELDS_ANNOTATION, SHARED_ANNOTATION};
use crate::object::Object;

/// Annotations that tools and controllers keep for themselves. kubectl's also repeats a Secret's values.
const BOOKKEEPING: [&str; 5] = [
    FIELDS_ANNOTATION,
    SHARED_ANNOTATION,
    "kubectl.kubernetes.io/last-applied-configuration",
    "deployment.kubernetes.io/revision",
    "deprecated.daemonset.template.generation",
];

/// What its author decides of an object: no status, and of the metadata only its name, labels and annotations.
pub(crate) fn content(object: &Value) -> Value {
    let mut content = Value::Object(Map::new());
    for pointer in ["/apiVersion", "/kind", "/metadata/name", "/metadata/namespace"] {
        if !object.at(pointer).is_null() {
            *content.make(pointer) = object.at(pointer).clone();
        }
    }
    for pointer in ["/metadata/labels", "/metadata/annotations"] {
        for (key, value) in object.entries_at(pointer).filter(|(key, _)| !BOOKKEEPING.contains(&key.as_str())) {
            content.set_entry(pointer, key, value.as_str());
        }
    }
    for (key, value) in object.entries_at("") {
        if !matches!(key.as_str(), "apiVersion" | "kind" | "metadata" | "status") {
            content[key] = value.clone();
        }
    }
    if object.is_policy() {
        drop_empty_sides(&mut content);
    }
    content
}

/// Calico's Go types write `source: {}` and `destination: {}` into every rule that has none.
fn drop_empty_sides(policy: &mut Value) {
    for direction in ["/spec/ingress", "/spec/egress"] {
        let rules = policy.pointer_mut(direction).and_then(Value::as_array_mut);
        for rule in rules.into_iter().flatten().filter_map(Value::as_object_mut) {
            rule.retain(|key, side| !(is_side(key) && is_empty_map(side)));
        }
    }
}

/// The content in a form that is the same for any two objects which `release` treats alike.
pub(crate) fn meaning(object: &Value, release: Release) -> Value {
    let mut meaning = content(object);
    if object.api_version() == CALICO_API {
        calico::normalize(&mut meaning, release);
    }
    meaning
}

/// Equality as the API server sees it: `10` is `10.0`, and the order of keys is of no account.
pub(crate) fn same(one: &Value, other: &Value) -> bool {
    match (one, other) {
        (Value::Number(one), Value::Number(other)) => one.as_f64() == other.as_f64(),
        (Value::Array(one), Value::Array(other)) => {
            one.len() == other.len() && one.iter().zip(other).all(|(one, other)| same(one, other))
        }
        (Value::Object(one), Value::Object(other)) => {
            let may_lack = |key: &str, value: &Value| is_side(key) && is_empty_map(value);
            one.iter()
                .all(|(key, value)| other.get(key).map_or_else(|| may_lack(key, value), |theirs| same(value, theirs)))
                && other.iter().all(|(key, value)| one.contains_key(key) || may_lack(key, value))
        }
        _ => one == other,
    }
}

/// Whether `whole` has every field of `part`. Lists must be the same.
pub(crate) fn includes(whole: &Value, part: &Value) -> bool {
    match part {
        Value::Object(fields) if whole.is_object() => fields.iter().all(|(key, value)| includes(&whole[key], value)),
        _ => same(whole, part),
    }
}

/// Lays the fields of `top` over `base`, as an apply does where nothing is removed.
pub(crate) fn overlay(base: &mut Value, top: &Value) {
    match top {
        Value::Object(fields) if base.is_object() => {
            fields.iter().for_each(|(key, value)| overlay(&mut base[key], value));
        }
        _ => *base = top.clone(),
    }
}

/// Removes null fields, which a create drops and an apply refuses, and writes `64512.0` as `64512`, as kubectl does:
/// the CRDs' CEL rules cannot read the former as an integer.
pub(crate) fn make_sendable(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(make_sendable);
        }
        Value::Array(items) => items.iter_mut().for_each(make_sendable),
        Value::Number(_) => {
            let whole = Field::root(value).as_i64();
            if let Some(whole) = whole {
                *value = whole.into();
            }
        }
        _ => {}
    }
}

/// The paths at which two objects differ.
pub(crate) fn changed_fields(before: &Value, after: &Value) -> Vec<String> {
    let mut fields = Vec::new();
    collect_changes(before, after, &mut Path::root(), &mut fields);
    fields
}

fn collect_changes(before: &Value, after: &Value, path: &mut Path, fields: &mut Vec<String>) {
    if same(before, after) {
        return;
    }
    let known = fields.len();
    match (before, after) {
        (Value::Object(_) | Value::Null, Value::Object(_) | Value::Null) => {
            let removed = before.entries_at("").filter(|(key, _)| after.get(key).is_none());
            for (key, _) in after.entries_at("").chain(removed) {
                path.push(key.as_str());
                collect_changes(&before[key], &after[key], path, fields);
                path.pop();
            }
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() && new.iter().all(Value::is_object) => {
            for (index, (old, new)) in old.iter().zip(new).enumerate() {
                path.push(index);
                collect_changes(old, new, path, fields);
                path.pop();
            }
        }
        _ => {}
    }
    if fields.len() == known {
        fields.push(path.to_string());
    }
}

fn is_side(key: &str) -> bool {
    matches!(key, "source" | "destination")
}

fn is_empty_map(value: &Value) -> bool {
    value.as_object().is_some_and(Map::is_empty)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn meaning(object: &Value) -> Value {
        super::meaning(object, Release::NEWEST)
    }

    fn policy(spec: Value) -> Value {
        json!({"apiVersion": "projectcalico.org/v3", "kind": "NetworkPolicy", "metadata": {"name": "a"}, "spec": spec})
    }

    #[test]
    fn what_calico_adds_to_a_policy_is_no_difference() {
        let written = policy(json!({"order": 10, "types": ["Ingress", "Egress"], "ingress": [{"action": "Allow"}]}));
        let stored = policy(json!({
            "tier": "default",
            "order": 10.0,
            "types": ["Egress", "Ingress"],
            "ingress": [{"action": "Allow", "source": {}, "destination": {}}],
        }));
        assert!(same(&meaning(&written), &meaning(&stored)));
    }

    #[test]
    fn other_empty_values_are_a_difference() {
        assert!(!same(&json!({"serviceAccounts": {}}), &json!({})));
        assert!(!includes(&json!({}), &json!({"nodeToNodeMeshEnabled": false})));
    }

    #[test]
    fn the_order_of_rules_is_a_difference() {
        let (allow, deny) = (json!({"action": "Allow"}), json!({"action": "Deny"}));
        let (before, after) = (policy(json!({"egress": [allow, deny]})), policy(json!({"egress": [deny, allow]})));
        assert_eq!(
            changed_fields(&meaning(&before), &meaning(&after)),
            ["spec.egress[0].action", "spec.egress[1].action"]
        );
    }

    #[test]
    fn sends_no_null_and_no_whole_float() {
        let mut spec = json!({"asNumber": 64512.0, "order": 1.5, "rules": [{"port": 80.0, "nets": null}]});
        make_sendable(&mut spec);
        assert_eq!(spec.to_string(), r#"{"asNumber":64512,"order":1.5,"rules":[{"port":80}]}"#);
    }

    #[test]
    fn names_added_and_removed_fields() {
        let fields = changed_fields(&json!({"a": {"b": 1}, "c": [1]}), &json!({"c": [1, 2], "d": {}}));
        assert_eq!(fields, ["c", "d", "a.b"]);
    }
}
