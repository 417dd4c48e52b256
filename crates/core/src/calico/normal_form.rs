//! One spelling for all the objects that Calico treats alike.
//!
//! Calico's programs read an object into Go types and write it out again, which changes its text and not its meaning.
//! The types are in api/pkg/apis/projectcalico/v3.

use serde_json::Value;

use super::defaults::{defaults_of, derive_load_balancing};
use super::kind::Kind;
use super::tiers::TIER_LABEL;
use crate::calico::go::parse_duration;
use crate::calico::net::{Cidr, Port};
use crate::codes::Release;

/// The fields that are values in Go, not pointers, so that `false` or `0` is the same as leaving them out.
const PLAIN: [&str; 11] = [
    "doNotTrack",
    "preDNAT",
    "applyOnForward",
    "keepOriginalNextHop",
    "natOutgoing",
    "disabled",
    "disableBGPExport",
    "blockSize",
    "listenPort",
    "maxBlocksPerHost",
    "ipCooldownSeconds",
];
/// The maps whose keys and values are the user's own.
const FREE_MAPS: [&str; 3] = ["labels", "annotations", "matchLabels"];
/// The structs that Go writes out even when they are empty.
const ALWAYS_WRITTEN: [&str; 3] = ["source", "destination", "controllers"];
const ADDRESSES: [&str; 8] =
    ["cidr", "net", "nets", "notNets", "reservedCIDRs", "expectedIPs", "peerIP", "reachableBy"];
const PORTS: [&str; 5] = ["ports", "notPorts", "kubeNodePortRanges", "natPortRange", "bpfPSNATPorts"];
/// How the name of each field that holds a duration ends.
const DURATIONS: [&str; 9] = ["Interval", "Timeout", "timeout", "Delay", "TTL", "Period", "Time", "After", "KeepAlive"];

/// Rewrites an object of `projectcalico.org/v3` so that it equals every other object with the same meaning in `release`.
///
/// Defaults and empty values are left out. The result is for comparing, not for sending.
pub fn normalize(object: &mut Value, release: Release) {
    let kind = object["kind"].as_str().unwrap_or_default().to_owned();
    if let Some(Value::Object(metadata)) = object.get_mut("metadata")
        && let Some(Value::Object(labels)) = metadata.get_mut("labels")
    {
        labels.shift_remove(TIER_LABEL);
        if labels.is_empty() {
            metadata.shift_remove("labels");
        }
    }
    let spec = &mut object["spec"];
    if !spec.is_object() {
        *spec = Value::Object(Default::default());
    }
    derive_load_balancing(spec);
    respell(&kind, "spec", spec);
    for default in defaults_of(&kind, release) {
        let (parent, key) = default.path.rsplit_once('/').unwrap_or(("", default.path));
        let mut value = (default.value)(spec);
        respell(&kind, key, &mut value);
        let mut keys = parent.split('/').filter(|key| !key.is_empty());
        if let Some(Value::Object(fields)) = keys.try_fold(&mut *spec, |map, key| map.get_mut(key))
            && fields.get(key) == Some(&value)
        {
            fields.shift_remove(key);
        }
    }
}

/// `key` is the name of the field that holds `value`, or the list that `value` is in.
fn respell(kind: &str, key: &str, value: &mut Value) {
    match value {
        Value::Object(fields) if !FREE_MAPS.contains(&key) => {
            fields.iter_mut().for_each(|(key, field)| respell(kind, key, field));
            fields.retain(|field_key, field| !means_absent(kind, key, field_key, field));
        }
        Value::Array(items) => {
            items.iter_mut().for_each(|item| respell(kind, key, item));
            if Kind::from_name(kind).is_some_and(|kind| kind.row().sets.contains(&key)) {
                items.sort_by(|one, other| one.as_str().cmp(&other.as_str()));
                items.dedup();
            }
        }
        Value::String(text) => {
            if let Some(respelled) = respelled(key, text) {
                *value = respelled;
            }
        }
        Value::Number(number) => {
            if let Some(whole) = number.as_f64().filter(|float| number.is_f64() && float.fract() == 0.0) {
                *value = Some(whole as i64).filter(|&exact| exact as f64 == whole).map_or(whole.into(), Value::from);
            }
        }
        _ => {}
    }
}

fn respelled(key: &str, text: &str) -> Option<Value> {
    if ADDRESSES.contains(&key) {
        Some(Cidr::parse_or_address(text).ok()?.to_string().into())
    } else if PORTS.contains(&key) {
        let (first, last) = Port::parse(text).ok()?.numbers()?.into_inner();
        Some(if first == last { first.into() } else { format!("{first}:{last}").into() })
    } else if matches!(key, "protocol" | "notProtocol") {
        Some(text.parse::<u8>().ok()?.into())
    } else if DURATIONS.iter().any(|ending| key.ends_with(ending)) {
        Some(format!("{:.0}ns", parse_duration(text).ok()? * 1e9).into())
    } else {
        None
    }
}

fn means_absent(kind: &str, parent: &str, key: &str, value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Bool(set) => !set && PLAIN.contains(&key),
        Value::Number(_) => *value == 0 && (PLAIN.contains(&key) || (kind, key) == ("BGPPeer", "asNumber")),
        // An empty list switches off a default of Felix, such as its failsafe ports.
        Value::Array(items) => items.is_empty() && (kind != "FelixConfiguration" || key == "healthTimeoutOverrides"),
        Value::Object(fields) => {
            let is_implied = ALWAYS_WRITTEN.contains(&key) || (parent, key) == ("spec", "podSelector");
            fields.is_empty() && (is_implied || FREE_MAPS.contains(&key))
        }
    }
}
