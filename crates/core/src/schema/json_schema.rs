//! Rewrites a CRD's schema as the JSON Schema that judges values as kube-apiserver does, and compiles it.

use std::sync::LazyLock;

use base64::Engine as _;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use jsonschema::{Draft, PatternCache, PatternOptions, Validator};
use serde_json::{Map, Value, json};

use super::formats;
use super::shape::{SchemaError, Shape, Type};
use crate::calico::net::Cidr;

/// Keywords that mean the same in both dialects.
const SHARED: [&str; 9] = [
    "pattern",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "minProperties",
    "maxProperties",
    "multipleOf",
    "enum",
];

/// The formats that are checked. kube-apiserver 1.34 does not enforce `int32` or `int64`.
const FORMATS: [&str; 12] =
    ["cidr", "byte", "date", "date-time", "ipv4", "ipv6", "uuid", "duration", "email", "hostname", "mac", "uri"];

/// How much of a shape a validator covers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Depth {
    /// Everything.
    All,
    /// A whole object without `metadata`, `status` and the fields of `spec`.
    Object,
    /// A map without its named fields.
    Outline,
}

impl Shape {
    /// The shape as JSON Schema 2020-12. Unknown fields and repeated items are not part of it.
    pub fn json_schema(&self) -> Value {
        convert(self, Depth::All)
    }

    /// A shape is only ever compiled to one depth.
    pub(super) fn validator(&self, depth: Depth) -> Option<&Validator> {
        self.validator.get_or_init(|| compile(self, depth).ok()).as_ref()
    }
}

pub(super) fn compile(shape: &Shape, depth: Depth) -> Result<Validator, SchemaError> {
    static PATTERNS: LazyLock<PatternCache> = LazyLock::new(PatternCache::new);
    jsonschema::options()
        .with_draft(Draft::Draft202012)
        .with_pattern_options(PatternOptions::regex())
        .with_pattern_cache(PATTERNS.clone())
        .should_validate_formats(true)
        .with_format("cidr", |text: &str| Cidr::parse_sloppy(text).is_ok())
        .with_format("byte", is_base64)
        .with_format("duration", formats::is_duration)
        .with_format("email", formats::is_email)
        .with_format("hostname", formats::is_hostname)
        .with_format("mac", formats::is_mac)
        .with_format("uri", formats::is_uri)
        .with_format("uuid", formats::is_uuid)
        .build(&convert(shape, depth))
        .map_err(|error| SchemaError(error.to_string()))
}

fn is_base64(text: &str) -> bool {
    let config = GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true);
    !text.is_empty() && GeneralPurpose::new(&base64::alphabet::STANDARD, config).decode(text).is_ok()
}

fn convert(shape: &Shape, depth: Depth) -> Value {
    let mut schema = constraints(shape);
    let mut types = match shape.type_() {
        Type::String => vec!["string"],
        Type::Integer => vec!["integer"],
        Type::Number => vec!["number"],
        Type::Boolean => vec!["boolean"],
        Type::Array => vec!["array"],
        Type::Object => vec!["object"],
        Type::IntOrString => vec!["integer", "string"],
        Type::Any => vec![],
    };
    if shape.nullable && !types.is_empty() {
        types.push("null");
    }
    if !types.is_empty() {
        schema.insert("type".into(), if let [only] = types[..] { json!(only) } else { json!(types) });
    }

    let lacks_default = |name: &&String| shape.property(name).is_none_or(|field| field.default.is_none());
    let required: Vec<&String> = shape.required.iter().filter(lacks_default).collect();
    if !required.is_empty() {
        schema.insert("required".into(), json!(required));
    }
    let field = |name: &str| {
        let depth = match (depth, name) {
            (Depth::Outline, _) | (Depth::Object, "metadata" | "status") => return None,
            (Depth::Object, "spec") => Depth::Outline,
            _ => Depth::All,
        };
        Some((name.to_owned(), convert(shape.property(name)?, depth)))
    };
    let properties: Map<String, Value> = shape.property_names().filter_map(field).collect();
    if !properties.is_empty() {
        schema.insert("properties".into(), properties.into());
    }
    for (keyword, child) in [("items", shape.items()), ("additionalProperties", shape.values())] {
        if let Some(child) = child {
            schema.insert(keyword.into(), convert(child, Depth::All));
        }
    }
    schema.into()
}

fn constraints(shape: &Shape) -> Map<String, Value> {
    let nested = |value: &Value| convert(&Shape::parse(&value.to_string()).unwrap_or_default(), Depth::All);
    let exclusive = |flag: &str| shape.keywords.get(flag) == Some(&Value::Bool(true));
    let keyword = |(name, value): (&String, &Value)| {
        let (name, value) = match name.as_str() {
            "minimum" if exclusive("exclusiveMinimum") => ("exclusiveMinimum", value.clone()),
            "maximum" if exclusive("exclusiveMaximum") => ("exclusiveMaximum", value.clone()),
            name @ ("minimum" | "maximum") => (name, value.clone()),
            "format" if value.as_str().is_some_and(|format| FORMATS.contains(&format)) => ("format", value.clone()),
            "anyOf" if shape.type_() == Type::IntOrString => return None,
            name @ ("allOf" | "anyOf" | "oneOf") => (name, value.as_array()?.iter().map(nested).collect()),
            "not" => ("not", nested(value)),
            name if SHARED.contains(&name) => (name, value.clone()),
            _ => return None,
        };
        Some((name.to_owned(), value))
    };
    shape.keywords.iter().filter_map(keyword).collect()
}
