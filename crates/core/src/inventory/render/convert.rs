//! Copies written values into a document, reading each unquoted scalar by its field's type.

use serde_json::{Map, Value};

use crate::codes::{Rule, input, inventory};
use crate::schema::{Shape, Type};
use crate::text::node::{Data, Node, Span};
use crate::text::origin::{Moves, Origin};
use crate::text::path::{Path, Step};
use crate::text::placeholder;
use crate::text::report::{Finding, Report};
use crate::text::scalar;
use crate::text::wording::quoted;

/// The state of rendering one entry: where it is in what was written, and what it has moved.
pub(super) struct Converter<'a> {
    origin: &'a Origin,
    report: &'a mut Report,
    /// The written path that is being read.
    from: Path,
    moves: Option<Moves>,
}

impl<'a> Converter<'a> {
    pub(super) fn new(origin: &'a Origin, report: &'a mut Report) -> Self {
        Self { origin, report, from: Path::root(), moves: None }
    }

    /// Also records where each rendered value came from.
    pub(super) fn tracing(self) -> Self {
        Self { moves: Some(Moves::default()), ..self }
    }

    pub(super) fn into_moves(self) -> Moves {
        self.moves.unwrap_or_default()
    }

    pub(super) fn is_tracing(&self) -> bool {
        self.moves.is_some()
    }

    pub(super) fn is_as_written(&self, span: Span) -> bool {
        self.origin.is_as_written(span)
    }

    /// Whether the entry has this key at its top.
    pub(super) fn has_key(&self, key: &str) -> bool {
        self.origin.written(&Path::root().join(key)).is_some()
    }

    /// Does `work` one step further down in what was written.
    pub(super) fn under<T>(&mut self, step: impl Into<Step>, work: impl FnOnce(&mut Self) -> T) -> T {
        self.from.push(step);
        let result = work(self);
        self.from.pop();
        result
    }

    /// Notes that the value being read is rendered at `to`.
    pub(super) fn moved(&mut self, to: impl FnOnce() -> Path) {
        if let Some(moves) = &mut self.moves {
            moves.insert(to(), self.from.clone());
        }
    }

    /// Reports `rule` at the value being read.
    pub(super) fn raise(&mut self, rule: &Rule, message: impl Into<String>) -> &mut Finding {
        self.report.raise_at(rule, self.origin, &self.from, message)
    }

    /// Reports `rule` at a key of the map being read.
    pub(super) fn raise_under(&mut self, key: &str, rule: &Rule, message: impl Into<String>) -> &mut Finding {
        self.report.raise_at(rule, self.origin, self.from.join(key), message)
    }

    /// The value of a node in a field of this shape. A value of another type is kept, for the schema check to report.
    pub(super) fn value(&mut self, node: &Node, shape: Option<&Shape>) -> Value {
        match &node.data {
            Data::Plain(text) => self.plain(text, node, shape.map_or(Type::Any, Shape::type_)),
            Data::Text(text) => self.text(text, node).into(),
            Data::List(items) => {
                let shape = shape.and_then(Shape::items);
                let item = |(index, item)| self.under(index, |this| this.value(item, shape));
                items.iter().enumerate().map(item).collect()
            }
            Data::Map(_) => {
                self.map(node, |this, key, value| this.value(value, shape.and_then(|shape| shape.under(key))))
            }
            Data::Null | Data::Bool(_) | Data::Number(_) => node.to_value(),
        }
    }

    /// A map with the same keys, sorted, and `convert`'s value for each.
    pub(super) fn map(&mut self, node: &Node, mut convert: impl FnMut(&mut Self, &str, &Node) -> Value) -> Value {
        let entries = node.pairs();
        let mut map = Map::with_capacity(entries.len());
        for entry in entries {
            let key = entry.key.as_str();
            self.under(key, |this| {
                if key.contains('{') && this.is_as_written(entry.key_span) {
                    this.placeholder(key);
                }
                map.insert(key.to_owned(), convert(this, key, &entry.value));
            });
        }
        sorted(map)
    }

    /// A scalar's text, without Kapitan's escapes.
    pub(super) fn text(&mut self, text: &str, node: &Node) -> String {
        // Text from a door has been through Hiera or Jinja, where `${` means nothing.
        if !text.bytes().any(|byte| matches!(byte, b'{' | b'%')) || !self.is_as_written(node.span) {
            return text.to_owned();
        }
        self.placeholder(text);
        placeholder::unescape(text)
    }

    /// Reports a placeholder in the key or value being read.
    pub(super) fn placeholder(&mut self, text: &str) {
        // Annotations and the data of passed-through objects may be templates on purpose.
        let is_free_text = |step: &Step| ["annotations", "data", "stringData"].map(Step::from).contains(step);
        let found =
            placeholder::find(text).filter(|found| found.is_kapitan || !self.from.steps().iter().any(is_free_text));
        if let Some(found) = found {
            self.raise(&input::UNRENDERED_TEMPLATE, found.message).help(found.help).within(text, found.range);
        }
    }

    fn plain(&mut self, text: &str, node: &Node, wanted: Type) -> Value {
        let typed = match wanted {
            Type::String => None,
            Type::Boolean => scalar::boolean(text).map(Value::Bool),
            Type::Integer | Type::Number => self.number(text).map(Value::Number),
            Type::IntOrString => self.number(text).filter(|number| !number.is_f64()).map(Value::Number),
            Type::Array | Type::Object | Type::Any => scalar::resolve(text),
        };
        typed.unwrap_or_else(|| self.text(text, node).into())
    }

    fn number(&mut self, text: &str) -> Option<serde_json::Number> {
        let number = scalar::number(text)?;
        if let Ok(decimal) = text.parse::<i64>()
            && number.as_i64() != Some(decimal)
        {
            if number.is_i64() {
                let message = format!("{} is {number} to YAML 1.1, and {decimal} to YAML 1.2", quoted(text));
                self.raise(&inventory::AMBIGUOUS_NUMBER, message).help("write it without the leading zero");
            }
            return Some(decimal.into());
        }
        Some(number)
    }
}

/// Rendered maps have sorted keys, so that reordering an inventory changes no file.
pub(super) fn sorted(mut map: Map<String, Value>) -> Value {
    if !map.keys().is_sorted() {
        map.sort_keys();
    }
    Value::Object(map)
}
