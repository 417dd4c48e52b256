//! The fields that objects of many kinds have.

use calicogen_core::{Document, Field};
use compact_str::CompactString;
use serde_json::Value;

use crate::objects::{Labels, Name};

/// The name of a namespaced object. kubectl puts one that names no namespace in `default`.
pub(super) fn namespaced_name(document: &Document) -> Name {
    Name::new(document.namespace().unwrap_or("default"), document.name())
}

pub(super) fn labels(map: &Field<'_>) -> Labels {
    map.as_map().into_iter().flatten().map(|(key, value)| (key.as_str(), label_text(value))).collect()
}

/// The API server stores a null as an empty text, and refuses the other types. Those stand for the text that their
/// author most likely meant.
fn label_text(value: &Value) -> CompactString {
    match value {
        Value::String(text) => text.into(),
        Value::Null => CompactString::default(),
        _ => value.to_string().into(),
    }
}

pub(super) fn number<T: TryFrom<i64>>(field: &Field<'_>) -> Option<T> {
    field.as_i64()?.try_into().ok()
}
