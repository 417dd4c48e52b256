//! How Calico keeps a `projectcalico.org/v3` object in `crd.projectcalico.org/v1`.
//!
//! Labels and annotations move into one annotation, as JSON. Up to 3.31 a policy's stored name begins with its tier.

use calicogen_core::calico::RENAMED_IN_STORAGE;
use calicogen_core::calico::releases::is_at_least;
use calicogen_core::calico::tiers::{DEFAULT_TIER, tier_of};
use calicogen_core::{CALICO_API, Release, STORAGE_API, Version};
use serde_json::{Value, json};

use crate::client::MANAGER;
use crate::object::{Object, as_object, timestamp};
use crate::ownership;

const METADATA: &str = "projectcalico.org/metadata";
const MAPS: [&str; 2] = ["labels", "annotations"];

pub(crate) fn stored_kind(kind: &str) -> &str {
    RENAMED_IN_STORAGE.iter().find(|(shown, _)| shown.name() == kind).map_or(kind, |(_, stored)| stored)
}

/// `desired` in its stored form, for an apply. One annotation holds all labels and annotations, so it gets those of
/// `merged`, which include other managers'.
pub(crate) fn encode(desired: &Value, merged: &Value, live: Option<&Value>, version: Version) -> Value {
    let mut stored = desired.clone();
    stored["apiVersion"] = STORAGE_API.into();
    stored["kind"] = stored_kind(desired.kind()).into();
    stored["metadata"] = json!({"name": live.map_or_else(|| stored_name(desired, version), |live| live.name().into())});
    if !desired.namespace().is_empty() {
        stored["metadata"]["namespace"] = desired.namespace().into();
    }
    for map in MAPS {
        let pointer = format!("/metadata/{map}");
        for (key, value) in desired.entries_at(&pointer).filter(|(key, _)| is_calicos(key)) {
            stored.set_entry(&pointer, key, value.as_str());
        }
    }
    stored.set_annotation(METADATA, Some(&packed_metadata(merged, live, version)));
    stored
}

/// `live`, changed so that Calico shows it as `merged`.
pub(crate) fn encode_update(merged: &Value, live: &Value, version: Version) -> Value {
    let (mut stored, shown) = (live.clone(), decode(live));
    stored["spec"] = merged["spec"].clone();
    for map in MAPS {
        let pointer = format!("/metadata/{map}");
        for (key, _) in shown.entries_at(&pointer).chain(merged.entries_at(&pointer)) {
            let value = &merged.at(&pointer)[key];
            if *value != shown.at(&pointer)[key] {
                stored.set_entry(&pointer, key, value.as_str().filter(|_| is_calicos(key)));
            }
        }
    }
    stored.set_annotation(METADATA, Some(&packed_metadata(merged, Some(live), version)));
    stored
}

/// The object as Calico shows it.
pub(crate) fn decode(stored: &Value) -> Value {
    let packed = unpack(stored);
    let mut object = stored.clone();
    object["apiVersion"] = CALICO_API.into();
    if let Some((shown, _)) = RENAMED_IN_STORAGE.iter().find(|(_, name)| *name == stored.kind()) {
        object["kind"] = shown.name().into();
    }
    object.set_annotation(METADATA, None);
    for map in MAPS {
        for (key, value) in packed.entries_at(&format!("/{map}")) {
            object.set_entry(&format!("/metadata/{map}"), key, value.as_str());
        }
    }
    if stored.is_policy() {
        *object.make("/metadata/name") = packed["name"].as_str().unwrap_or_else(|| short_name(stored)).into();
    }
    if !packed.list_at("/ownerReferences").is_empty() {
        *object.make("/metadata/ownerReferences") = packed["ownerReferences"].clone();
    }
    let managers = managers(stored, &packed);
    if !managers.is_empty() {
        *object.make("/metadata/managedFields") = managers.into();
    }
    object
}

/// The `managedFields` that Calico's API server keeps inside the annotation, and then those of the stored object.
///
/// Whoever wrote the annotation last is taken to have set the labels and annotations in it.
fn managers(stored: &Value, packed: &Value) -> Vec<Value> {
    let mut outer = stored.list_at("/metadata/managedFields").to_vec();
    let annotation = format!("f:{METADATA}");
    for entry in &mut outer {
        if entry.remove("/fieldsV1/f:metadata/f:annotations", &annotation).is_some() && entry["manager"] == MANAGER {
            for map in MAPS {
                for (key, _) in packed[map].entries_at("") {
                    as_object(entry.make(&format!("/fieldsV1/f:metadata/f:{map}")))[format!("f:{key}")] = json!({});
                }
            }
        }
    }
    packed.list_at("/managedFields").iter().cloned().chain(outer).collect()
}

/// A policy's name without the prefix of the default tier.
pub(crate) fn short_name(object: &Value) -> &str {
    let short = object.name().strip_prefix("default.");
    short.filter(|_| object.is_policy() && tier_of(object) == DEFAULT_TIER).unwrap_or(object.name())
}

fn stored_name(object: &Value, version: Version) -> String {
    let prefixed = object.is_policy() && version.release() <= Release::V3_31 && !object.name().contains('.');
    if prefixed { format!("{}.{}", tier_of(object), object.name()) } else { object.name().to_owned() }
}

/// The annotation's new text. The rest of the metadata that `live` has in there stays, such as its creation time.
fn packed_metadata(object: &Value, live: Option<&Value>, version: Version) -> String {
    let before = live.map_or_else(|| json!({}), unpack);
    let mut packed = before.clone();
    let keeps_name =
        version.release() >= Release::V3_32 || (object.is_policy() && is_at_least(version, Release::V3_29, 4));
    if keeps_name {
        packed["name"] = object.name().into();
    }
    let created = live.and_then(|live| live.at("/metadata/creationTimestamp").as_str());
    packed.fill("/creationTimestamp", created.map_or_else(timestamp, str::to_owned));
    for map in MAPS {
        packed.remove("", map);
        let mut entries = object["metadata"][map].as_object().cloned().unwrap_or_default();
        // What someone has put on the stored object itself stays there alone. The operator's own marks do not: where
        // this annotation exists, newer operators look for them nowhere else.
        entries.retain(|key, value| {
            key.starts_with("operator.tigera.io/")
                || !before[map][key].is_null()
                || live.is_none_or(|live| live["metadata"][map][key] != *value)
        });
        if !entries.is_empty() {
            entries.sort_keys();
            packed[map] = entries.into();
        }
    }
    if let (Some(Value::Array(entries)), false) = (packed.get_mut("managedFields"), ownership::is_ours(object)) {
        entries.retain(|entry| entry["manager"] != MANAGER);
    }
    match live.and_then(|live| live.annotation(METADATA)) {
        Some(text) if packed == before => text.to_owned(),
        _ => packed.to_string(),
    }
}

fn unpack(stored: &Value) -> Value {
    let packed = stored.annotation(METADATA).and_then(|text| serde_json::from_str(text).ok());
    packed.filter(Value::is_object).unwrap_or_else(|| json!({}))
}

/// Calico's and the operator's own labels and annotations are also set on the stored object itself.
fn is_calicos(key: &str) -> bool {
    key.contains("projectcalico.org/") || key.contains("operator.tigera.io/")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn policy() -> Value {
        let metadata = json!({"name": "web", "namespace": "shop", "labels": {"z": "1", "projectcalico.org/a": "2"}});
        json!({"apiVersion": CALICO_API, "kind": "NetworkPolicy", "metadata": metadata, "spec": {"order": 1}})
    }

    #[test]
    fn each_version_stores_the_name_its_own_way() {
        for (version, stored_name, packed_name) in [
            ("3.29.2", "default.web", None),
            ("3.29.4", "default.web", Some("web")),
            ("3.29", "default.web", Some("web")),
            ("3.31.7", "default.web", Some("web")),
            ("3.32.1", "web", Some("web")),
        ] {
            let stored = encode(&policy(), &policy(), None, version.parse().unwrap());
            assert_eq!((stored.name(), unpack(&stored)["name"].as_str()), (stored_name, packed_name), "{version}");
            assert_eq!(stored["metadata"]["labels"], json!({"projectcalico.org/a": "2"}));
            assert_eq!(decode(&stored), policy(), "{version}");
        }
    }

    #[test]
    fn a_policy_from_before_an_upgrade_stays_where_it_is() {
        let old = encode(&policy(), &policy(), None, "3.31.7".parse().unwrap());
        assert_eq!(encode(&policy(), &policy(), Some(&old), "3.32.1".parse().unwrap()), old);
    }
}
