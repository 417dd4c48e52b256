//! Keeps secrets out of diffs, messages and reports.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use calicogen_core::secret::may_be_secret;
use serde_json::Value;

use crate::job::Job;
use crate::object::Object;

const HIDDEN: &str = "(hidden)";
const CHANGED: &str = "(hidden, changed)";
/// A Secret's value that is shorter, such as `1` or `on`, would blank out the words of every message.
const SHORTEST_TO_SEARCH_FOR: usize = 4;

/// All that a Secret may show. Any other field is its data, perhaps under a misspelt key.
const PUBLIC_FIELDS: [&str; 5] = ["apiVersion", "kind", "metadata", "type", "immutable"];
/// kubectl's copy of the whole object, which may hold values that the Secret had before.
const LAST_APPLIED: &str = "/metadata/annotations/kubectl.kubernetes.io~1last-applied-configuration";

/// The texts to hide, longest first so that one which holds another goes whole.
#[derive(Debug, Default)]
pub(crate) struct Mask {
    /// What the caller marked as sensitive. It may stand anywhere in an object.
    named: Vec<String>,
    /// The values of the input's Secrets, plain and encoded. A server's message may repeat them.
    of_secrets: Vec<String>,
}

impl Mask {
    pub(crate) fn new(job: &Job<'_>) -> Self {
        let secrets = job.documents.iter().filter(|document| may_be_secret(&document.value));
        let of_secrets = secrets.flat_map(|document| values_of(&document.value)).collect();
        Self { named: longest_first(job.secrets.to_vec()), of_secrets: longest_first(of_secrets) }
    }

    pub(crate) fn message(&self, message: &str) -> String {
        hide(&hide(message, &self.of_secrets), &self.named)
    }

    /// A name or a path, which holds a secret only if the caller put one there.
    pub(crate) fn name(&self, name: &str) -> String {
        hide(name, &self.named)
    }

    /// Masks both sides of a change, so that a value which differs still shows as a difference.
    pub(crate) fn pair(&self, before: &mut Value, after: &mut Value) {
        if may_be_secret(before) || may_be_secret(after) {
            let values = longest_first([&*before, &*after].into_iter().flat_map(values_of).collect());
            for field in ["/data", "/stringData"] {
                hide_entries(before, after, field);
            }
            for side in [&mut *before, &mut *after] {
                let is_unknown = |key: &str| !PUBLIC_FIELDS.contains(&key) && key != "data" && key != "stringData";
                let fields = side.as_object_mut().into_iter().flatten();
                fields.filter(|(key, _)| is_unknown(key)).for_each(|(_, value)| *value = HIDDEN.into());
                side.pointer_mut(LAST_APPLIED).into_iter().for_each(|copy| *copy = HIDDEN.into());
                side.pointer_mut("/metadata/annotations").into_iter().for_each(|notes| hide_within(notes, &values));
            }
        }
        if !self.named.is_empty() {
            hide_predecessors(before, after, &self.named);
            hide_within(before, &self.named);
            hide_within(after, &self.named);
        }
    }
}

fn values_of(secret: &Value) -> Vec<String> {
    let fields = secret.entries_at("").filter(|(key, _)| !PUBLIC_FIELDS.contains(&key.as_str()));
    let mut pending: Vec<&Value> = fields.map(|(_, value)| value).collect();
    let mut values = Vec::new();
    while let Some(value) = pending.pop() {
        match value {
            Value::Object(fields) => pending.extend(fields.values()),
            Value::Array(items) => pending.extend(items),
            Value::Null | Value::Bool(_) => {}
            _ => {
                let written = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
                values.extend(BASE64_STANDARD.decode(&written).ok().and_then(|bytes| String::from_utf8(bytes).ok()));
                values.extend([BASE64_STANDARD.encode(&written), written]);
            }
        }
    }
    values.retain(|value| value.len() >= SHORTEST_TO_SEARCH_FOR);
    values
}

fn hide_entries(before: &mut Value, after: &mut Value, field: &str) {
    let entries = |side: &mut Value| side.pointer_mut(field).map(Value::take).unwrap_or_default();
    let (old, new) = (entries(before), entries(after));
    for (key, _) in old.entries_at("") {
        before.set_entry(field, key, Some(HIDDEN));
    }
    // A key without a value may be the second half of a value with a comma in it.
    for (key, value) in new.entries_at("").filter(|(_, value)| !value.is_null()) {
        let is_changed = old.get(key).is_some_and(|old| old != value);
        after.set_entry(field, key, Some(if is_changed { CHANGED } else { HIDDEN }));
    }
}

/// A secret that was rotated is no longer among `secrets`, but it stands where its successor does.
fn hide_predecessors(before: &mut Value, after: &mut Value, secrets: &[String]) {
    match (before, after) {
        (Value::Object(old), Value::Object(new)) => {
            for (key, old) in old {
                new.get_mut(key).into_iter().for_each(|new| hide_predecessors(old, new, secrets));
            }
        }
        (Value::Array(old), Value::Array(new)) => {
            let successors: Vec<Value> = new.iter().filter(|item| holds_secret(item, secrets)).cloned().collect();
            old.iter_mut().zip(&mut *new).for_each(|(old, new)| hide_predecessors(old, new, secrets));
            // Items may have shifted, so any that has left may be the predecessor.
            for successor in successors {
                let departed = old.iter_mut().filter(|old| !new.contains(old));
                departed.for_each(|old| hide_predecessors(old, &mut successor.clone(), secrets));
            }
        }
        (old, new) if old != new && !old.is_null() && holds_secret(new, secrets) => {
            (*old, *new) = (HIDDEN.into(), CHANGED.into());
        }
        _ => {}
    }
}

fn holds_secret(value: &Value, secrets: &[String]) -> bool {
    match value {
        Value::String(text) => secrets.iter().any(|secret| text.contains(secret)),
        Value::Number(number) => secrets.contains(&number.to_string()),
        Value::Array(items) => items.iter().any(|item| holds_secret(item, secrets)),
        Value::Object(fields) => fields.values().any(|field| holds_secret(field, secrets)),
        _ => false,
    }
}

fn hide_within(value: &mut Value, secrets: &[String]) {
    match value {
        Value::String(text) => *text = hide(text, secrets),
        Value::Number(number) if secrets.contains(&number.to_string()) => *value = HIDDEN.into(),
        Value::Array(items) => items.iter_mut().for_each(|item| hide_within(item, secrets)),
        Value::Object(fields) => fields.values_mut().for_each(|field| hide_within(field, secrets)),
        _ => {}
    }
}

fn hide(text: &str, secrets: &[String]) -> String {
    secrets.iter().fold(text.to_owned(), |text, secret| text.replace(secret, HIDDEN))
}

fn longest_first(mut texts: Vec<String>) -> Vec<String> {
    texts.retain(|text| !text.is_empty());
    texts.sort_by_key(|text| std::cmp::Reverse(text.len()));
    texts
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
        Mask::default().pair(&mut before, &mut after);
        assert_eq!(before["data"], json!({"a": HIDDEN, "b": HIDDEN}));
        assert_eq!(before.annotation("copy"), Some("was (hidden)"));
        assert_eq!(after["data"], json!({"a": CHANGED, "b": HIDDEN}));
    }

    #[test]
    fn a_rotated_secret_is_hidden_where_its_list_has_shifted() {
        let mut before = json!(["kept", {"name": "token", "value": "hunter2"}]);
        let mut after = json!(["added", "kept", {"name": "token", "value": "hunter3"}]);
        hide_predecessors(&mut before, &mut after, &["hunter3".to_owned()]);
        assert_eq!(before, json!(["kept", {"name": "token", "value": HIDDEN}]));
    }
}
