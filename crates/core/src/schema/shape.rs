//! One node of a CRD's schema, parsed when it is first needed.

use std::sync::{LazyLock, OnceLock};

use indexmap::IndexMap;
use jsonschema::Validator;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::texts;
use crate::text::path::{Path, Step};

/// Why a CRD's schema cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("the schema cannot be used: {0}")]
pub struct SchemaError(pub(super) String);

/// The type that a field takes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Type {
    /// Text.
    String,
    /// A whole number.
    Integer,
    /// Any number.
    Number,
    /// `true` or `false`.
    Boolean,
    /// A list.
    Array,
    /// A map.
    Object,
    /// A whole number or text.
    #[serde(skip)]
    IntOrString,
    /// Whatever is given.
    #[default]
    #[serde(skip)]
    Any,
}

impl Type {
    /// The type for a message, such as "a whole number".
    pub fn describe(self) -> &'static str {
        match self {
            Self::String => "text",
            Self::Integer => "a whole number",
            Self::Number => "a number",
            Self::Boolean => "true or false",
            Self::Array => "a list",
            Self::Object => "a map",
            Self::IntOrString => "a whole number or text",
            Self::Any => "any value",
        }
    }
}

/// What a schema says about one field.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Shape {
    #[serde(rename = "type")]
    declared: Type,
    #[serde(rename = "x-kubernetes-int-or-string")]
    int_or_string: bool,
    properties: IndexMap<String, Unparsed, FxBuildHasher>,
    items: Option<Box<Unparsed>>,
    #[serde(rename = "additionalProperties")]
    values: Option<Box<Unparsed>>,
    /// The fields that must be there.
    pub required: Vec<String>,
    /// What the API server fills in.
    pub default: Option<Value>,
    /// Whether null is kept.
    pub nullable: bool,
    /// Whether fields outside `properties` are kept.
    #[serde(rename = "x-kubernetes-preserve-unknown-fields")]
    pub open: bool,
    /// Whether the value is a whole object, with `apiVersion`, `kind` and `metadata`.
    #[serde(rename = "x-kubernetes-embedded-resource")]
    pub embedded: bool,
    /// `set`, `map` or `atomic`, for a list.
    #[serde(rename = "x-kubernetes-list-type")]
    pub list_type: Option<String>,
    /// The fields that identify an item of a list of type `map`.
    #[serde(rename = "x-kubernetes-list-map-keys")]
    pub list_keys: Vec<String>,
    /// A hash of each CEL rule on this field, in a built-in schema.
    #[serde(rename = "x-cel-hashes")]
    pub cel_hashes: Vec<String>,
    /// Every other keyword: enums, bounds, patterns and formats.
    #[serde(flatten)]
    pub keywords: Map<String, Value>,
    #[serde(skip)]
    pub(super) validator: OnceLock<Option<Validator>>,
}

/// Most of an Installation's schema is for fields that a given run does not use.
#[derive(Debug)]
struct Unparsed {
    text: Box<RawValue>,
    shape: OnceLock<Shape>,
}

impl<'de> Deserialize<'de> for Unparsed {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self { text: Deserialize::deserialize(deserializer)?, shape: OnceLock::new() })
    }
}

impl Unparsed {
    fn parse(&self) -> Result<Shape, SchemaError> {
        match self.text.get() {
            "true" | "false" => Ok(Shape { open: true, ..Shape::default() }),
            text => Shape::parse(texts::part(text).unwrap_or(text)),
        }
    }

    /// [`Shape::parse_all`] has shown that the text parses: on loading a user's CRD, and in a test for the built-in
    /// ones.
    fn get(&self) -> &Shape {
        self.shape.get_or_init(|| self.parse().unwrap_or_default())
    }
}

impl Shape {
    pub(crate) fn parse(text: &str) -> Result<Self, SchemaError> {
        serde_json::from_str(text).map_err(|error| SchemaError(error.to_string()))
    }

    pub(super) fn parse_all(&self) -> Result<(), SchemaError> {
        for child in self.properties.values().chain(self.items.as_deref()).chain(self.values.as_deref()) {
            let shape = child.parse()?;
            child.shape.get_or_init(|| shape).parse_all()?;
        }
        Ok(())
    }

    /// The shape that allows every value.
    pub fn anything() -> &'static Self {
        static ANYTHING: LazyLock<Shape> = LazyLock::new(|| Shape { open: true, ..Shape::default() });
        &ANYTHING
    }

    /// The type of the field.
    pub fn type_(&self) -> Type {
        if self.int_or_string { Type::IntOrString } else { self.declared }
    }

    /// The shape of a named field of a map.
    pub fn property(&self, name: &str) -> Option<&Self> {
        self.properties.get(name).map(Unparsed::get)
    }

    /// `name` as the shape holds it, if the map has that field.
    pub(crate) fn property_name(&self, name: &str) -> Option<&str> {
        self.properties.get_key_value(name).map(|(name, _)| name.as_str())
    }

    /// The names of a map's fields.
    pub fn property_names(&self) -> impl Iterator<Item = &str> + Clone {
        self.properties.keys().map(String::as_str)
    }

    /// A map's fields.
    pub fn properties(&self) -> impl Iterator<Item = (&str, &Self)> {
        self.properties.iter().map(|(name, shape)| (name.as_str(), shape.get()))
    }

    /// The shape of a list's items.
    pub fn items(&self) -> Option<&Self> {
        self.items.as_deref().map(Unparsed::get)
    }

    /// The shape of the values of a map whose keys are free.
    pub fn values(&self) -> Option<&Self> {
        self.values.as_deref().map(Unparsed::get)
    }

    /// The shape of the value under a key, named or free.
    pub fn under(&self, key: &str) -> Option<&Self> {
        self.property(key).or_else(|| self.values())
    }

    /// The shape at the end of a path.
    pub fn at(&self, path: &Path) -> Option<&Self> {
        path.steps().iter().try_fold(self, |shape, step| match step {
            Step::Key(key) => shape.under(key),
            Step::Index(_) => shape.items(),
        })
    }

    /// The values that the field is limited to, if it is.
    pub fn allowed(&self) -> Option<&[Value]> {
        self.keywords.get("enum")?.as_array().map(Vec::as_slice)
    }

    /// The words that a text is limited to, by a list or by a pattern that ignores their case. There may be none.
    pub(crate) fn words(&self) -> Vec<&str> {
        let in_pattern = self.keywords.get("pattern").and_then(Value::as_str).and_then(words_of_pattern);
        let listed = self.allowed().into_iter().flatten().filter_map(Value::as_str);
        listed.chain(in_pattern.into_iter().flatten()).filter(|word| !word.is_empty()).collect()
    }

    /// `value` without the nulls that the API server drops, and with the defaults that it fills in.
    pub fn normalised(&self, value: &Value) -> Value {
        let mut value = value.clone();
        self.normalise(&mut value);
        value
    }

    /// Drops the nulls that the API server drops, then fills in the schema's defaults.
    pub(super) fn normalise(&self, value: &mut Value) {
        match value {
            Value::Object(map) => {
                map.retain(|key, value| !value.is_null() || self.under(key).is_none_or(|field| field.nullable));
                for (name, field) in self.properties() {
                    if let Some(default) = field.default.as_ref().filter(|_| !map.contains_key(name)) {
                        map.insert(name.to_owned(), default.clone());
                    }
                }
                for (key, value) in map {
                    if let Some(field) = self.under(key) {
                        field.normalise(value);
                    }
                }
            }
            Value::Array(items) => {
                if let Some(item_shape) = self.items() {
                    items.iter_mut().for_each(|item| item_shape.normalise(item));
                }
            }
            _ => {}
        }
    }
}

/// The words of a pattern such as `^(?i)(Drop|Accept)?$`.
pub(super) fn words_of_pattern(pattern: &str) -> Option<impl Iterator<Item = &str>> {
    Some(pattern.strip_prefix("^(?i)(")?.strip_suffix(")?$")?.split('|'))
}
