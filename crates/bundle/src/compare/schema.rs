//! The walk over two schemas: which fields are kept, and with which types.

use serde_json::Value;

use super::change::{ChangeKind, ChangeLog};
use super::keywords;
use crate::crd::{entries, texts};

/// Fields that the API server keeps in a resource whatever its schema says.
const ALWAYS_KEPT: [&str; 3] = ["apiVersion", "kind", "metadata"];

/// Compares the nodes at `path`, which is empty at the root. A removal is reported once, at its top.
pub(super) fn compare(path: &str, old: &Value, new: &Value, log: &mut ChangeLog<'_>) {
    if old == new {
        return;
    }
    let (old_type, new_type) = (type_of(old), type_of(new));
    if !includes(new_type, old_type) {
        log.add(Some(path), ChangeKind::TypeChanged).between(old_type, new_type);
        return;
    }
    keywords::compare(path, old, new, log);
    for name in texts(&new["required"]).filter(|&name| !texts(&old["required"]).any(|known| known == name)) {
        log.add(Some(&format!("{path}.{name}")), ChangeKind::RequiredAdded);
    }
    compare_fields(path, old, new, log);
    if old["items"].is_object() && new["items"].is_object() {
        compare(&format!("{path}[*]"), &old["items"], &new["items"], log);
    }
}

fn compare_fields(path: &str, old: &Value, new: &Value, log: &mut ChangeLog<'_>) {
    let is_resource = path.is_empty() || new["x-kubernetes-embedded-resource"] == true;
    let map_values = Some(&new["additionalProperties"]).filter(|values| values.is_object());
    let keeps_unknown = keeps_unknown_fields(new) || path == ".metadata";
    for (name, before) in entries(&old["properties"]) {
        let path = format!("{path}.{name}");
        match new["properties"].get(name).or(map_values) {
            Some(after) => compare(&path, before, after, log),
            None if keeps_unknown || (is_resource && ALWAYS_KEPT.contains(&name.as_str())) => {}
            None => {
                log.add(Some(&path), ChangeKind::FieldRemoved);
            }
        }
    }
    let values_path = format!("{path}.*");
    match (Some(&old["additionalProperties"]).filter(|values| values.is_object()), map_values) {
        (Some(before), Some(after)) => compare(&values_path, before, after, log),
        _ if keeps_unknown => {}
        (Some(_), None) => {
            log.add(Some(&values_path), ChangeKind::FieldRemoved);
        }
        (None, Some(after)) if keeps_unknown_fields(old) => {
            let anything = serde_json::json!({"x-kubernetes-preserve-unknown-fields": true});
            compare(&values_path, &anything, after, log);
        }
        (None, None) if keeps_unknown_fields(old) && type_of(new) == "object" => {
            log.add(Some(path), ChangeKind::UnknownFieldsPruned);
        }
        (None, _) => {}
    }
}

fn keeps_unknown_fields(node: &Value) -> bool {
    node["x-kubernetes-preserve-unknown-fields"] == true || node["additionalProperties"] == true
}

/// As in the API server, `x-kubernetes-int-or-string` wins over a `type` beside it.
fn type_of(node: &Value) -> &str {
    if node["x-kubernetes-int-or-string"] == true {
        return "int-or-string";
    }
    node["type"].as_str().unwrap_or("any")
}

/// Whether every value of the type `narrow` is also one of the type `wide`.
fn includes(wide: &str, narrow: &str) -> bool {
    wide == narrow
        || matches!((wide, narrow), ("any", _) | ("number", "integer") | ("int-or-string", "integer" | "string"))
}
