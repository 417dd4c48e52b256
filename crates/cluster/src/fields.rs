//! Sets of an object's fields, without their values.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::compare::same;
use crate::object::{Object, as_object};

/// The keys from the top of an object down to one field.
pub(crate) type Keys = Vec<String>;

/// The innermost fields of an object. A list counts as one field, and so does an empty map.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct FieldSet(BTreeSet<Keys>);

impl FieldSet {
    /// The labels and annotations of an object, and the fields of its `spec`.
    pub(crate) fn of(object: &Value) -> Self {
        let mut fields = Self::default();
        for pointer in ["/metadata/labels", "/metadata/annotations", "/spec"] {
            let mut keys = pointer.split('/').skip(1).map(str::to_owned).collect();
            fields.collect(object.at(pointer), "", &mut keys);
        }
        fields
    }

    /// The fields of one entry of `managedFields`.
    pub(crate) fn managed(entry: &Value) -> Self {
        let mut fields = Self::default();
        fields.collect(&entry["fieldsV1"], "f:", &mut Keys::new());
        fields
    }

    /// Reads what [`Self::to_json`] wrote.
    pub(crate) fn from_json(text: &str) -> Option<Self> {
        serde_json::from_str(text).ok().filter(Value::is_object).map(|tree| Self::of(&tree))
    }

    /// The fields as nested maps, each ending in an empty one.
    pub(crate) fn to_json(&self) -> String {
        let mut tree = json!({});
        self.iter().for_each(|keys| set_field(&mut tree, keys, json!({})));
        tree.to_string()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Keys> {
        self.0.iter()
    }

    /// Whether the set has this field, or one that holds it.
    pub(crate) fn covers(&self, keys: &[String]) -> bool {
        (1..=keys.len()).any(|length| self.0.contains(&keys[..length]))
    }

    fn collect(&mut self, map: &Value, prefix: &str, keys: &mut Keys) {
        for (key, inner) in map.entries_at("") {
            let Some(key) = key.strip_prefix(prefix) else { continue };
            keys.push(key.to_owned());
            if inner.entries_at("").any(|(key, _)| key.starts_with(prefix)) {
                self.collect(inner, prefix, keys);
            } else {
                self.0.insert(keys.clone());
            }
            keys.pop();
        }
    }
}

impl FromIterator<FieldSet> for FieldSet {
    fn from_iter<I: IntoIterator<Item = Self>>(sets: I) -> Self {
        Self(sets.into_iter().flat_map(|set| set.0).collect())
    }
}

/// The value of a field, or null.
pub(crate) fn field<'a>(object: &'a Value, keys: &[String]) -> &'a Value {
    keys.iter().fold(object, |value, key| &value[key])
}

fn set_field(object: &mut Value, keys: &[String], value: Value) {
    *keys.iter().fold(object, |map, key| &mut as_object(map)[key]) = value;
}

/// Makes a field of `object` as `source` has it, which may mean removing it.
pub(crate) fn copy_field(object: &mut Value, keys: &[String], source: &Value) {
    match field(source, keys) {
        Value::Null => remove_field(object, keys, source),
        value => set_field(object, keys, value.clone()),
    }
}

/// Removes a field, and each map around it that this leaves empty and that `desired` does not have.
pub(crate) fn remove_field(object: &mut Value, keys: &[String], desired: &Value) {
    let (Some((key, rest)), Value::Object(map)) = (keys.split_first(), object) else { return };
    let Some(inner) = map.get_mut(key) else { return };
    remove_field(inner, rest, &desired[key]);
    if rest.is_empty() || (*inner == json!({}) && desired[key].is_null()) {
        map.shift_remove(key);
    }
}

/// The innermost fields in which two objects differ.
pub(crate) fn differing(one: &Value, other: &Value) -> Vec<Keys> {
    if same(one, other) {
        return Vec::new();
    }
    let is_map = |value: &Value| value.is_object() || value.is_null();
    let keys: BTreeSet<&String> = one.entries_at("").chain(other.entries_at("")).map(|(key, _)| key).collect();
    if keys.is_empty() || !is_map(one) || !is_map(other) {
        return vec![Keys::new()];
    }
    let below = |key: &String| {
        let top = [key.clone()];
        differing(&one[key], &other[key]).into_iter().map(move |inner| [&top, &inner[..]].concat())
    };
    keys.into_iter().flat_map(below).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn survives_the_way_to_text_and_back() {
        let spec = json!({"nets": ["::/0"], "controllers": {"node": {}, "policy": {"period": "5m"}}});
        let fields = FieldSet::of(&json!({"metadata": {"name": "a", "labels": {"a.b/c": ""}}, "spec": spec}));
        let text = r#"{"metadata":{"labels":{"a.b/c":{}}},"spec":{"controllers":{"node":{},"policy":{"period":{}}},"nets":{}}}"#;
        assert_eq!(fields.to_json(), text);
        assert_eq!(FieldSet::from_json(text), Some(fields));
        assert_eq!(FieldSet::from_json("[]"), None);
    }

    #[test]
    fn a_managed_list_is_one_field() {
        let entry = json!({"fieldsV1": {"f:spec": {".": {}, "f:nets": {"v:\"::/0\"": {}}}}});
        assert_eq!(FieldSet::managed(&entry).to_json(), r#"{"spec":{"nets":{}}}"#);
    }
}
