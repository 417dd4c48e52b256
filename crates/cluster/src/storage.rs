//! How Calico keeps a `projectcalico.org/v3` object in `crd.projectcalico.org/v1`.
//!
//! Labels and annotations move into one annotation, as JSON. Up to 3.31 a policy's stored name begins with its tier.

use calicogen_core::{CALICO_API, Release, STORAGE_API, Version};
use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};

use crate::defaults::{DEFAULT_TIER, tier};
use crate::object::Object;

const METADATA: &str = "projectcalico.org/metadata";
const MAPS: [&str; 2] = ["labels", "annotations"];
const FIRST_TO_KEEP_POLICY_NAMES: Version = Version { minor: 29, patch: Some(4) };

/// The object to store for `object`, in place of `live` if there is one.
pub(crate) fn encode(object: &Value, live: Option<&Value>, version: Version) -> Value {
    let mut stored = object.clone();
    stored["apiVersion"] = STORAGE_API.into();
    stored["metadata"] = json!({"name": live.map_or_else(|| stored_name(object, version), |live| live.name().into())});
    if !object.namespace().is_empty() {
        stored["metadata"]["namespace"] = object.namespace().into();
    }
    for map in MAPS {
        let pointer = format!("/metadata/{map}");
        for (key, value) in object.entries_at(&pointer).filter(|(key, _)| is_calicos(key)) {
            stored.set_entry(&pointer, key, value.as_str());
        }
    }
    stored.set_entry("/metadata/annotations", METADATA, Some(&packed_metadata(object, live, version)));
    stored
}

/// The object as Calico shows it.
pub(crate) fn decode(stored: &Value) -> Value {
    let packed = unpack(stored);
    let mut object = stored.clone();
    object["apiVersion"] = CALICO_API.into();
    object.set_entry("/metadata/annotations", METADATA, None);
    for map in MAPS {
        for (key, value) in packed.entries_at(&format!("/{map}")) {
            object.set_entry(&format!("/metadata/{map}"), key, value.as_str());
        }
    }
    if stored.is_policy() {
        *object.make("/metadata/name") = packed["name"].as_str().unwrap_or_else(|| short_name(stored)).into();
    }
    object
}

/// A policy's name without the prefix of the default tier.
pub(crate) fn short_name(object: &Value) -> &str {
    let short = object.name().strip_prefix("default.");
    short.filter(|_| object.is_policy() && tier(object) == DEFAULT_TIER).unwrap_or(object.name())
}

fn stored_name(object: &Value, version: Version) -> String {
    let prefixed = object.is_policy() && version.release() <= Release::V3_31 && !object.name().contains('.');
    if prefixed { format!("{}.{}", tier(object), object.name()) } else { object.name().to_owned() }
}

/// Keeps what else `live` has in the annotation, such as its creation time, and its very text if nothing changes.
fn packed_metadata(object: &Value, live: Option<&Value>, version: Version) -> String {
    let before = live.map_or_else(|| json!({}), unpack);
    let mut packed = before.clone();
    let keeps_name =
        version.release() >= Release::V3_32 || (object.is_policy() && version >= FIRST_TO_KEEP_POLICY_NAMES);
    if keeps_name {
        packed["name"] = object.name().into();
    }
    let created = live.and_then(|live| live.at("/metadata/creationTimestamp").as_str());
    packed.fill("/creationTimestamp", created.map_or_else(now, str::to_owned));
    for map in MAPS {
        packed.remove("", map);
        if let Some(mut entries) = object["metadata"][map].as_object().filter(|entries| !entries.is_empty()).cloned() {
            entries.sort_keys();
            packed[map] = entries.into();
        }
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

fn now() -> String {
    Timestamp::now().strftime("%Y-%m-%dT%H:%M:%SZ").to_string()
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
            ("3.31.7", "default.web", Some("web")),
            ("3.32.1", "web", Some("web")),
        ] {
            let stored = encode(&policy(), None, version.parse().unwrap());
            assert_eq!((stored.name(), unpack(&stored)["name"].as_str()), (stored_name, packed_name), "{version}");
            assert_eq!(stored["metadata"]["labels"], json!({"projectcalico.org/a": "2"}));
            assert_eq!(decode(&stored), policy(), "{version}");
        }
    }

    #[test]
    fn a_policy_from_before_an_upgrade_stays_where_it_is() {
        let old = encode(&policy(), None, "3.31.7".parse().unwrap());
        assert_eq!(encode(&policy(), Some(&old), "3.32.1".parse().unwrap()), old);
    }
}
