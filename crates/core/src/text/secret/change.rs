//! Hides the secrets on both sides of a diff, so that a value which differs still shows as a difference.

use serde_json::{Map, Value};

use super::keys::{HIDDEN, may_be_secret};
use super::values::{PUBLIC_FIELDS, Secrets};

const CHANGED: &str = "(hidden, changed)";
const DATA_FIELDS: [&str; 2] = ["data", "stringData"];
/// kubectl's copy of the whole object, which may hold values that the Secret had before.
const LAST_APPLIED: &str = "/metadata/annotations/kubectl.kubernetes.io~1last-applied-configuration";

/// Hides a Secret's data, and the `sensitive` texts in any object. A side that does not exist is null.
pub fn hide_change(before: &mut Value, after: &mut Value, sensitive: &Secrets) {
    if may_be_secret(before) || may_be_secret(after) {
        let data = Secrets::of_objects([&*before, &*after]);
        DATA_FIELDS.iter().for_each(|field| hide_entries(before, after, field));
        for side in [&mut *before, &mut *after] {
            let is_unknown = |key: &str| !PUBLIC_FIELDS.contains(&key) && !DATA_FIELDS.contains(&key);
            let fields = side.as_object_mut().into_iter().flatten();
            fields.filter(|(key, _)| is_unknown(key)).for_each(|(_, value)| *value = HIDDEN.into());
            side.pointer_mut(LAST_APPLIED).into_iter().for_each(|copy| *copy = HIDDEN.into());
            side.pointer_mut("/metadata/annotations").into_iter().for_each(|notes| data.hide_within(notes));
        }
    }
    if !sensitive.is_empty() {
        hide_predecessors(before, after, sensitive);
        sensitive.hide_within(before);
        sensitive.hide_within(after);
    }
}

fn hide_entries(before: &mut Value, after: &mut Value, field: &str) {
    let take = |side: &mut Value| side.get_mut(field).map(Value::take).unwrap_or_default();
    let (old, new) = (take(before), take(after));
    let old_keys = old.as_object().into_iter().flatten().map(|(key, _)| (key.clone(), HIDDEN.into()));
    // A key without a value may be the second half of a value with a comma in it.
    let new_keys = new.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()).map(|(key, value)| {
        (key.clone(), if old.get(key).is_some_and(|old| old != value) { CHANGED } else { HIDDEN }.into())
    });
    for (side, entries) in [(before, old_keys.collect::<Map<_, _>>()), (after, new_keys.collect())] {
        if !entries.is_empty() {
            side[field] = entries.into();
        }
    }
}

/// A secret that was rotated is no longer among `secrets`, but it stands where its successor does.
fn hide_predecessors(before: &mut Value, after: &mut Value, secrets: &Secrets) {
    match (before, after) {
        (Value::Object(old), Value::Object(new)) => {
            for (key, old) in old {
                new.get_mut(key).into_iter().for_each(|new| hide_predecessors(old, new, secrets));
            }
        }
        (Value::Array(old), Value::Array(new)) => {
            let successors: Vec<Value> = new.iter().filter(|item| secrets.occur_in(item)).cloned().collect();
            old.iter_mut().zip(&mut *new).for_each(|(old, new)| hide_predecessors(old, new, secrets));
            // Items may have shifted, so any that has left may be the predecessor.
            for successor in successors {
                let removed = old.iter_mut().filter(|old| !new.contains(old));
                removed.for_each(|old| hide_predecessors(old, &mut successor.clone(), secrets));
            }
        }
        (old, new) if old != new && !old.is_null() && secrets.occur_in(new) => {
            (*old, *new) = (HIDDEN.into(), CHANGED.into());
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_changed_value_shows_as_changed_and_no_more() {
        let copy = json!({"annotations": {"copy": "was hunter2"}});
        let mut before = json!({"kind": "Secret", "metadata": copy, "data": {"a": "aHVudGVyMg==", "b": "c2FtZQ=="}});
        let mut after = json!({"kind": "Secret", "data": {"a": "bmV3IG9uZQ==", "b": "c2FtZQ=="}});
        hide_change(&mut before, &mut after, &Secrets::default());
        assert_eq!(before["data"], json!({"a": HIDDEN, "b": HIDDEN}));
        assert_eq!(before["metadata"]["annotations"]["copy"], "was (hidden)");
        assert_eq!(after["data"], json!({"a": CHANGED, "b": HIDDEN}));
    }

    #[test]
    fn a_rotated_secret_is_hidden_where_its_list_has_shifted() {
        let mut before = json!(["kept", {"name": "token", "value": "hunter2"}]);
        let mut after = json!(["added", "kept", {"name": "token", "value": "hunter3"}]);
        hide_predecessors(&mut before, &mut after, &Secrets::new(&["hunter3".to_owned()]));
        assert_eq!(before, json!(["kept", {"name": "token", "value": HIDDEN}]));
    }
}
