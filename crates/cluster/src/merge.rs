//! What an object should become: the live one, less the fields that the input has dropped, plus those that it sets.

use calicogen_core::calico::Class;
use calicogen_core::{CALICO_API, Kind};
use serde_json::Value;

use crate::compare::overlay;
use crate::fields::{Keys, copy_field, field, remove_field};
use crate::object::Object;

/// The maps in a Calico `spec` that make sense only as a whole.
const WHOLE_MAPS: [&str; 3] = ["podSelector", "password", "nodeMeshPassword"];
/// Before 3.33 these merge key by key, and the operator refuses two methods.
const DETECTIONS: [&str; 2] = ["nodeAddressAutodetectionV4", "nodeAddressAutodetectionV6"];

/// Merges `desired` into `object`. `stale` are the fields that the input has dropped.
pub(crate) fn merge(mut object: Value, desired: &Value, stale: &[Keys]) -> Value {
    for keys in stale {
        // An inventory that only named a map has no claim to what others put into it.
        let is_whole =
            object.api_version() == CALICO_API && keys.get(1).is_some_and(|key| WHOLE_MAPS.contains(&&**key));
        if is_whole || field(&object, keys).entries_at("").next().is_none() {
            remove_field(&mut object, keys, desired);
        }
    }
    overlay(&mut object, desired);
    set_exact_fields(&mut object, desired);
    object
}

pub(crate) fn set_exact_fields(object: &mut Value, desired: &Value) {
    for keys in exact_fields(desired) {
        copy_field(object, &keys, desired);
    }
}

/// The fields that must be just as `desired` has them, although an apply would keep what others put there.
pub(crate) fn exact_fields(desired: &Value) -> Vec<Keys> {
    let in_spec = |key: &str| vec!["spec".to_owned(), key.to_owned()];
    let mut exact: Vec<Keys> = empty_if_absent(desired).iter().map(|key| in_spec(key)).collect();
    if desired.api_version() == CALICO_API {
        let sets = desired.calico_kind().map_or(&[][..], |kind| kind.row().sets);
        let is_merged = |key: &&String| sets.iter().chain(&WHOLE_MAPS).chain(&["profiles"]).any(|merged| key == merged);
        exact.extend(desired.entries_at("/spec").map(|(key, _)| key).filter(is_merged).map(|key| in_spec(key)));
    } else if desired.kind() == "NetworkPolicy" && !desired.at("/spec/podSelector").is_null() {
        exact.push(in_spec("podSelector"));
    } else if desired.is(Kind::Installation) {
        let detections = DETECTIONS.map(|key| ["spec", "calicoNetwork", key].map(str::to_owned).to_vec());
        exact.extend(detections.into_iter().filter(|keys| !field(desired, keys).is_null()));
    }
    exact
}

/// The fields whose absence means "empty" and not "unmanaged": a network set's `nets` and a policy's rules.
fn empty_if_absent(desired: &Value) -> &'static [&'static str] {
    match desired.kind() {
        _ if desired.calico_class() == Some(Class::NetworkSet) => &["nets"],
        kind if kind.ends_with("NetworkPolicy") => &["ingress", "egress"],
        _ => &[],
    }
}
