//! One of Calico's objects as a tree of settings, in which a published object and a live one can be compared.
//!
//! The digests in published.txt are taken of this form. After a change here, run `cargo xtask manifests`.

use std::collections::HashMap;

use serde_json::{Map, Value};

use crate::compare::make_sendable;
use crate::install::managed::{field, item};
use crate::install::names::OPERATOR_VERSION_VARIABLE;
use crate::install::{cni, workload};
use crate::object::{Object, text};

/// The key that stands in a probe's `exec` for the flag which asks for BIRD. Releases spell the flag differently.
pub(super) const BIRD: &str = "bird";
/// An init container's name up to 3.30, and from 3.31.
pub(super) const RENAMED: (&str, &str) = ("mount-bpffs", "ebpf-bootstrap");

/// The kinds that hold settings. Objects of other kinds are applied as published.
const KINDS: [&str; 9] = [
    "DaemonSet",
    "Deployment",
    "ConfigMap",
    "Service",
    "PodDisruptionBudget",
    "ClusterRole",
    "ClusterRoleBinding",
    "RoleBinding",
    "ValidatingWebhookConfiguration",
];
/// What the API server fills in, or leaves out: the end of the parent's name, the field, and its value as JSON.
const DEFAULTS: &[(&str, &str, &str)] = &[
    ("spec", "dnsPolicy", r#""ClusterFirst""#),
    ("spec", "restartPolicy", r#""Always""#),
    ("spec", "schedulerName", r#""default-scheduler""#),
    ("spec", "terminationGracePeriodSeconds", "30"),
    ("spec", "revisionHistoryLimit", "10"),
    ("spec", "progressDeadlineSeconds", "600"),
    ("spec", "securityContext", "{}"),
    ("spec", "strategy", r#"{"type":"RollingUpdate","rollingUpdate":{"maxUnavailable":"25%","maxSurge":"25%"}}"#),
    ("rollingUpdate", "maxSurge", "0"),
    ("ontainers", "terminationMessagePath", r#""/dev/termination-log""#),
    ("ontainers", "terminationMessagePolicy", r#""File""#),
    ("ontainers", "resources", "{}"),
    ("env", "value", r#""""#),
    ("fieldRef", "apiVersion", r#""v1""#),
    ("volumeMounts", "readOnly", "false"),
    ("hostPath", "type", r#""""#),
    ("secret", "defaultMode", "420"),
    ("configMap", "defaultMode", "420"),
    ("ports", "protocol", r#""TCP""#),
    ("Probe", "successThreshold", "1"),
    ("Probe", "failureThreshold", "3"),
    ("Probe", "periodSeconds", "10"),
    ("Probe", "timeoutSeconds", "1"),
    ("httpGet", "scheme", r#""HTTP""#),
    ("subjects", "apiGroup", r#""""#),
    ("rules", "scope", r#""*""#),
    ("clientConfig", "caBundle", r#""""#),
];
/// Maps whose fields only make sense together.
const UNITS: [&str; 6] = ["selector", "nodeSelector", "affinity", "strategy", "updateStrategy", "roleRef"];
/// Lists whose items are told apart by a key, and whether an item is a tree of settings rather than a single one.
const KEYED: [(&str, &str, bool); 7] = [
    ("containers", "name", true),
    ("initContainers", "name", true),
    ("webhooks", "name", true),
    ("plugins", "type", true),
    ("env", "name", false),
    ("volumes", "name", false),
    ("volumeMounts", "mountPath", false),
];
/// Lists whose items are told apart by their whole content.
const SETS: [&str; 5] = ["tolerations", "envFrom", "args", "rules", "subjects"];

/// The settings of an object: all but its metadata and status. `None` for a kind that holds none.
pub(super) fn of(object: &Value) -> Option<Value> {
    if !KINDS.contains(&object.kind()) {
        return None;
    }
    let is_setting = |key: &str| !matches!(key, "apiVersion" | "kind" | "metadata" | "status");
    let fields = object.entries_at("").filter(|(key, _)| is_setting(key));
    let mut tree = Value::Object(fields.map(|(key, value)| (key.clone(), value.clone())).collect());
    make_sendable(&mut tree);
    drop_defaults("", &mut tree);
    // The server mirrors `serviceAccountName` in this field.
    tree.remove("/spec/template/spec", "serviceAccount");
    for container in workload::containers_mut(&mut tree) {
        drop_shadowed_variables(container);
        for probe in workload::PROBES {
            if workload::probes_bird(container, probe) {
                workload::probe_bird(container, probe, false);
                container[probe]["exec"][BIRD] = true.into();
            }
        }
    }
    if let Some(network) = cni::parse(text(&tree["data"][cni::KEY])) {
        tree["data"][cni::KEY] = network;
    }
    Some(tree)
}

/// Turns a tree back into an object's fields. The CNI configuration keeps its text if one of `sources` means the same.
pub(super) fn into_fields(mut tree: Value, sources: [&Value; 2]) -> Value {
    for container in workload::containers_mut(&mut tree) {
        for probe in workload::PROBES {
            if container.remove(&format!("/{probe}/exec"), BIRD).is_some() {
                workload::probe_bird(container, probe, true);
            }
        }
    }
    if let network @ Value::Object(_) = &tree["data"][cni::KEY] {
        let mut texts = sources.into_iter().map(|source| text(&source["data"][cni::KEY]));
        let same = texts.find(|text| cni::parse(text).as_ref() == Some(network));
        tree["data"][cni::KEY] = same.map_or_else(|| cni::print(network), str::to_owned).into();
    }
    tree
}

/// The parts of the value at `path`, each with the step that leads to it. `None` for a single setting.
///
/// Steps are spelled as in managedFields, so that a path also finds a setting's managers.
pub(super) fn parts<'a>(path: &[String], value: &'a Value) -> Option<Vec<(String, &'a Value)>> {
    let name = field_name(path);
    let keyed = KEYED.iter().find(|(list, ..)| *list == name);
    match value {
        Value::Object(fields) => {
            let is_tree = if is_item(path) { keyed.is_some_and(|list| list.2) } else { !UNITS.contains(&name) };
            is_tree.then(|| fields.iter().map(|(key, value)| (field(key), value)).collect())
        }
        Value::Array(items) if !is_item(path) && (keyed.is_some() || SETS.contains(&name)) => {
            let mut seen: HashMap<String, usize> = HashMap::new();
            let step_to = |value: &'a Value| {
                let step = match keyed {
                    Some((_, key, _)) if value[key] == RENAMED.0 => item(key, &RENAMED.1.into()),
                    Some((_, key, _)) => item(key, &value[key]),
                    None => format!("v:{}", canonical(value)),
                };
                let repeats = seen.entry(step.clone()).and_modify(|count| *count += 1).or_default();
                (format!("{step}{}", "+".repeat(*repeats)), value)
            };
            Some(items.iter().map(step_to).collect())
        }
        _ => None,
    }
}

/// The reverse of [`parts`]: a map or a list, as `like` is.
pub(super) fn assemble(like: &Value, parts: Vec<(String, Value)>) -> Value {
    if like.is_array() {
        return parts.into_iter().map(|(_, value)| value).collect();
    }
    Value::Object(parts.into_iter().map(|(step, value)| (step[2..].to_owned(), value)).collect::<Map<_, _>>())
}

/// The name of the last field on the path.
pub(super) fn field_name(path: &[String]) -> &str {
    path.iter().rev().find_map(|step| step.strip_prefix("f:")).unwrap_or_default()
}

pub(super) fn is_item(path: &[String]) -> bool {
    path.last().is_some_and(|step| !step.starts_with("f:"))
}

/// A path as people write it, such as `spec.containers[calico-node].command`.
pub(super) fn show(path: &[String]) -> String {
    let shown = |step: &String| match step.split_at(2) {
        ("f:", name) => format!(".{name}"),
        (_, item) => format!("[{}]", item.rsplit('"').nth(1).unwrap_or(item)),
    };
    path.iter().map(shown).collect::<String>().trim_start_matches('.').to_owned()
}

/// JSON with sorted keys.
pub(super) fn canonical(value: &Value) -> String {
    let mut value = value.clone();
    value.sort_all_objects();
    value.to_string()
}

fn drop_defaults(name: &str, value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.iter_mut().for_each(|(key, inner)| drop_defaults(key, inner));
            for (_, key, default) in DEFAULTS.iter().filter(|(parent, ..)| name.ends_with(parent)) {
                if fields
                    .get(*key)
                    .is_some_and(|value| serde_json::from_str::<Value>(default).ok().as_ref() == Some(value))
                {
                    fields.shift_remove(*key);
                }
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| drop_defaults(name, item)),
        _ => {}
    }
}

/// Of two variables with one name the last counts, and server-side apply refuses to be sent both.
fn drop_shadowed_variables(container: &mut Value) {
    let Some(Value::Array(variables)) = container.get_mut("env") else { return };
    let all = std::mem::take(variables);
    let is_last = |index: usize| all[index + 1..].iter().all(|later| later["name"] != all[index]["name"]);
    variables.extend((0..all.len()).filter(|&index| is_last(index)).map(|index| all[index].clone()));
}

/// Whether a setting names the version, so that its old value is never a local one. Images have rules of their own.
pub(super) fn follows_the_version(path: &[String]) -> bool {
    path.last().is_some_and(|step| *step == field("image") || *step == item("name", &OPERATOR_VERSION_VARIABLE.into()))
}
