//! A cursor into a document that remembers the way it came.

use serde_json::{Map, Value};
use smallvec::SmallVec;

use crate::text::path::{Path, Step};

/// Up to this many keys, comparing them all is faster than hashing one.
const SMALL_MAP: usize = 12;

#[derive(Debug, Clone, Copy)]
enum BorrowedStep<'a> {
    Key(&'a str),
    Index(usize),
}

/// A value of a document, or the place where one would be.
///
/// Null counts as absent, as it does for the API server. A value of the wrong type reads as `None` or as empty: the
/// schema check has reported it, so rules pass over it. Defaults are not filled in.
#[derive(Debug, Clone)]
pub struct Field<'a> {
    value: Option<&'a Value>,
    steps: SmallVec<[BorrowedStep<'a>; 6]>,
}

/// The value under `key`, if `value` is a map that has it.
pub fn lookup<'a>(value: &'a Value, key: &str) -> Option<&'a Value> {
    let map = value.as_object()?;
    if map.len() > SMALL_MAP { map.get(key) } else { map.iter().find(|(name, _)| *name == key).map(|(_, value)| value) }
}

/// Like [`lookup`], with null for a value that is absent.
pub(super) fn lookup_or_null<'a>(value: &'a Value, key: &str) -> &'a Value {
    lookup(value, key).unwrap_or(&Value::Null)
}

impl<'a> Field<'a> {
    /// The cursor at the top of `value`.
    pub fn root(value: &'a Value) -> Self {
        Self { value: Some(value), steps: SmallVec::new() }
    }

    /// The field under a key.
    #[must_use]
    pub fn get(&self, key: &'a str) -> Self {
        self.step_to(BorrowedStep::Key(key), self.value.and_then(|value| lookup(value, key)))
    }

    /// The field under a key whose value the caller has looked up already.
    pub(super) fn child(&self, key: &'a str, value: &'a Value) -> Self {
        self.step_to(BorrowedStep::Key(key), Some(value))
    }

    /// The field under several keys with dots between them, such as `cni.ipam.type`.
    #[must_use]
    pub fn dig(&self, keys: &'a str) -> Self {
        keys.split('.').fold(self.clone(), |field, key| field.get(key))
    }

    /// The item of a list.
    #[must_use]
    pub fn item(&self, index: usize) -> Self {
        self.step_to(BorrowedStep::Index(index), self.as_list().get(index))
    }

    /// The items of a list.
    pub fn items(&self) -> impl ExactSizeIterator<Item = Self> + use<'a> {
        let list = self.clone();
        self.as_list().iter().enumerate().map(move |(index, item)| list.step_to(BorrowedStep::Index(index), Some(item)))
    }

    /// The keys and fields of a map, without those that are null.
    pub fn entries(&self) -> impl Iterator<Item = (&'a str, Self)> + use<'a> {
        let map = self.clone();
        let present = self.as_map().into_iter().flatten().filter(|(_, value)| !value.is_null());
        present.map(move |(key, value)| (key.as_str(), map.step_to(BorrowedStep::Key(key), Some(value))))
    }

    /// The value, unless it is absent or null.
    pub fn value(&self) -> Option<&'a Value> {
        self.value
    }

    /// Whether there is a value, even an empty one.
    pub fn is_present(&self) -> bool {
        self.value.is_some()
    }

    /// Whether there is a value other than an empty text, list or map.
    pub fn is_set(&self) -> bool {
        match self.value {
            None => false,
            Some(Value::String(text)) => !text.is_empty(),
            Some(Value::Array(items)) => !items.is_empty(),
            Some(Value::Object(map)) => !map.is_empty(),
            Some(_) => true,
        }
    }

    /// Whether the value is this text.
    pub fn is(&self, text: &str) -> bool {
        self.as_str() == Some(text)
    }

    /// Whether the value is `true`.
    pub fn is_true(&self) -> bool {
        self.as_bool() == Some(true)
    }

    /// The value, if it is a text.
    pub fn as_str(&self) -> Option<&'a str> {
        self.value?.as_str()
    }

    /// The value, if it is a text that is not empty. To Go, an empty one is the same as none.
    pub fn non_empty_str(&self) -> Option<&'a str> {
        self.as_str().filter(|text| !text.is_empty())
    }

    /// The value, if it is a boolean.
    pub fn as_bool(&self) -> Option<bool> {
        self.value?.as_bool()
    }

    /// The whole number. `1450.0` is one, as it is for the API server.
    pub fn as_i64(&self) -> Option<i64> {
        let whole = |number: f64| (number.fract() == 0.0 && number.abs() < 9e15).then_some(number as i64);
        self.value?.as_i64().or_else(|| self.as_f64().and_then(whole))
    }

    /// The value, if it is a number.
    pub fn as_f64(&self) -> Option<f64> {
        self.value?.as_f64()
    }

    /// The items of a list; none for anything else.
    pub fn as_list(&self) -> &'a [Value] {
        self.value.and_then(Value::as_array).map_or(&[], Vec::as_slice)
    }

    /// The value, if it is a map.
    pub fn as_map(&self) -> Option<&'a Map<String, Value>> {
        self.value?.as_object()
    }

    /// The name of the field: its last key, also for an item of a list.
    pub fn name(&self) -> &'a str {
        let key = |step: &BorrowedStep<'a>| if let BorrowedStep::Key(key) = *step { Some(key) } else { None };
        self.steps.iter().rev().find_map(key).unwrap_or_default()
    }

    /// The way from the top of the document.
    pub fn path(&self) -> Path {
        let to_owned = |step: &BorrowedStep<'_>| match *step {
            BorrowedStep::Key(key) => Step::from(key),
            BorrowedStep::Index(index) => Step::Index(index),
        };
        self.steps.iter().map(to_owned).collect()
    }

    fn step_to(&self, step: BorrowedStep<'a>, value: Option<&'a Value>) -> Self {
        let mut steps = SmallVec::from_slice(&self.steps);
        steps.push(step);
        Self { value: value.filter(|value| !value.is_null()), steps }
    }
}

impl From<&Field<'_>> for Path {
    fn from(field: &Field<'_>) -> Self {
        field.path()
    }
}

impl From<Field<'_>> for Path {
    fn from(field: Field<'_>) -> Self {
        field.path()
    }
}
