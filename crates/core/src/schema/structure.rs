//! The part of the API server's work that JSON Schema cannot say: unknown fields, nulls and list types.

use rustc_hash::FxHashMap;
use serde_json::{Map, Value};

use super::shape::{Shape, Type};
use super::violation::Checker;
use crate::codes::schema as rules;
use crate::text::path::{Path, Step};
use crate::text::wording::shown;

/// The fields that every object has, whatever its schema says.
const ENVELOPE: [&str; 3] = ["apiVersion", "kind", "metadata"];

/// Past this, a float no longer stands for one whole number.
const LARGEST_WHOLE_FLOAT: f64 = 9_007_199_254_740_991.0;

/// The path to a value, as a linked list on the stack. It only becomes a [`Path`] for a finding.
#[derive(Clone, Copy)]
enum LazyPath<'a> {
    Top,
    Key(&'a LazyPath<'a>, &'a str),
    Index(&'a LazyPath<'a>, usize),
}

impl LazyPath<'_> {
    fn path(self) -> Path {
        match self {
            Self::Top => Path::root(),
            Self::Key(parent, key) => parent.path().join(key),
            Self::Index(parent, index) => parent.path().join(Step::Index(index)),
        }
    }
}

impl Checker<'_> {
    /// Walks a whole object. The server discards `status` on a create.
    pub(super) fn walk_object(&mut self, object: &Map<String, Value>, shape: &Shape) {
        for (key, value) in object {
            let discarded = key == "status" && shape.property("status").is_some();
            if !discarded && !ENVELOPE.contains(&key.as_str()) {
                self.walk_field(key, value, shape, LazyPath::Top);
            }
        }
    }

    /// Walks the value under a top-level key.
    pub(super) fn walk_top_field(&mut self, key: &str, value: &Value, shape: &Shape) {
        self.walk_value(value, shape, LazyPath::Key(&LazyPath::Top, key));
    }

    fn walk_field(&mut self, key: &str, value: &Value, parent: &Shape, at: LazyPath<'_>) {
        let at = LazyPath::Key(&at, key);
        match parent.under(key) {
            Some(shape) if value.is_null() => self.found_nulls |= !shape.nullable,
            Some(shape) => self.walk_value(value, shape, at),
            None if parent.open => {}
            None => _ = self.unknown_field(&at.path(), key, parent),
        }
    }

    fn walk_value(&mut self, value: &Value, shape: &Shape, at: LazyPath<'_>) {
        match (value, shape.type_()) {
            (Value::Object(map), Type::Object | Type::Any) => {
                for key in ["apiVersion", "kind"].into_iter().filter(|key| shape.embedded && !map.contains_key(*key)) {
                    let (path, message) = (at.path().join(key), format!("an embedded object needs `{key}`"));
                    self.raise(&rules::MISSING_FIELD, path, message);
                }
                for (key, value) in map {
                    if !(shape.embedded && ENVELOPE.contains(&key.as_str())) {
                        self.walk_field(key, value, shape, at);
                    }
                }
            }
            (Value::Array(items), Type::Array) => {
                for (index, item) in items.iter().enumerate() {
                    self.walk_value(item, shape.items().unwrap_or(Shape::anything()), LazyPath::Index(&at, index));
                }
                self.check_repeats(items, shape, at);
            }
            (Value::Number(number), Type::Integer | Type::IntOrString)
                if !number.is_i64() && number.as_f64().is_some_and(|float| float.abs() > LARGEST_WHOLE_FLOAT) =>
            {
                let message = format!("{} is too large for a whole number", shown(value));
                self.raise(&rules::OUT_OF_RANGE, at.path(), message);
            }
            _ => {}
        }
    }

    fn check_repeats(&mut self, items: &[Value], shape: &Shape, at: LazyPath<'_>) {
        if items.len() < 2 || !matches!(shape.list_type.as_deref(), Some("set" | "map")) {
            return;
        }
        let mut seen = FxHashMap::default();
        for (index, item) in items.iter().enumerate() {
            let part = |key: &String| {
                let default = || shape.items()?.property(key)?.default.as_ref();
                item.get(key).filter(|value| !value.is_null()).or_else(default)
            };
            let identity: Vec<Option<&Value>> =
                if shape.list_keys.is_empty() { vec![Some(item)] } else { shape.list_keys.iter().map(part).collect() };
            let what = identity.first().copied().flatten();
            let first = *seen.entry(identity).or_insert(index);
            if let Some(what) = what.filter(|_| first != index) {
                let message = format!("{} appears twice in a list that takes each entry once", shown(what));
                self.raise(&rules::DUPLICATE_ITEM, LazyPath::Index(&at, index).path(), message)
                    .label_field(LazyPath::Index(&at, first).path(), "first listed here")
                    .help("remove one");
            }
        }
    }
}
