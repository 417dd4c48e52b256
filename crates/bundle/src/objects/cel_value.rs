//! An object's values as CEL rules see them. The schema decides their types, and the names of their fields.

use std::collections::HashMap;
use std::sync::Arc;

use base64::Engine;
use kube_cel::cel::{self, Context, Program};
use serde_json::Value;

use crate::crd::text;

/// Field names that a rule may write as `__NAME__`.
const RESERVED: [&str; 21] = [
    "as",
    "break",
    "const",
    "continue",
    "else",
    "false",
    "for",
    "function",
    "if",
    "import",
    "in",
    "let",
    "loop",
    "namespace",
    "null",
    "package",
    "return",
    "true",
    "var",
    "void",
    "while",
];

pub(super) struct Converter {
    timestamp: Option<Program>,
    duration: Option<Program>,
}

impl Converter {
    pub(super) fn new() -> Self {
        Self { timestamp: Program::compile("timestamp(text)").ok(), duration: Program::compile("duration(text)").ok() }
    }

    pub(super) fn convert(&self, value: &Value, schema: &Value, functions: &Context<'_>) -> cel::Value {
        match value {
            Value::Null => cel::Value::Null,
            Value::Bool(flag) => cel::Value::Bool(*flag),
            Value::Number(number) => number_of(number, schema),
            Value::String(written) => {
                self.formatted(written, schema, functions).unwrap_or_else(|| cel::Value::from(written.as_str()))
            }
            Value::Array(items) => {
                let items = items.iter().map(|item| self.convert(item, &schema["items"], functions));
                cel::Value::List(Arc::new(items.collect()))
            }
            Value::Object(map) => {
                let mut fields = HashMap::with_capacity(map.len());
                for (key, field) in map {
                    let is_named = schema["properties"].get(key).is_some();
                    if is_named && field.is_null() {
                        continue;
                    }
                    let field = self.convert(field, child_schema(schema, key), functions);
                    if let Some(escaped) = escaped(key).filter(|_| is_named) {
                        fields.insert(escaped, field.clone());
                    }
                    fields.insert(key.clone(), field);
                }
                fields.into()
            }
        }
    }

    fn formatted(&self, written: &str, schema: &Value, functions: &Context<'_>) -> Option<cel::Value> {
        let (program, written) = match text(&schema["format"]) {
            "byte" => return base64::engine::general_purpose::STANDARD.decode(written).ok().map(cel::Value::from),
            "date" => (&self.timestamp, format!("{written}T00:00:00Z")),
            "date-time" => (&self.timestamp, written.to_owned()),
            "duration" => (&self.duration, written.to_owned()),
            _ => return None,
        };
        let mut scope = functions.new_inner_scope();
        scope.add_variable_from_value("text", written);
        program.as_ref()?.execute(&scope).ok()
    }
}

/// The schema of the value under `key`, or null.
pub(super) fn child_schema<'a>(schema: &'a Value, key: &str) -> &'a Value {
    schema["properties"].get(key).unwrap_or(&schema["additionalProperties"])
}

/// JSON has one kind of number. In CEL, `1000` is a double wherever the schema says `number`.
fn number_of(number: &serde_json::Number, schema: &Value) -> cel::Value {
    let float = number.as_f64().unwrap_or_default();
    match (number.as_i64(), text(&schema["type"])) {
        (_, "number") => cel::Value::Float(float),
        (Some(whole), _) => cel::Value::Int(whole),
        (None, _) if float.fract() == 0.0 => cel::Value::Int(float as i64),
        (None, _) => cel::Value::Float(float),
    }
}

/// The name by which a rule reaches a field whose own name is no CEL identifier.
fn escaped(name: &str) -> Option<String> {
    if RESERVED.contains(&name) {
        return Some(format!("__{name}__"));
    }
    let escapes = [("__", "__underscores__"), (".", "__dot__"), ("-", "__dash__"), ("/", "__slash__")];
    let is_plain = escapes.iter().all(|(text, _)| !name.contains(text));
    (!is_plain).then(|| escapes.iter().fold(name.to_owned(), |name, (text, escape)| name.replace(text, escape)))
}
