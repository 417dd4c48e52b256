//! The tree that every input is read into. It keeps each value's place and written text.

use std::borrow::Cow;
use std::sync::Arc;

use compact_str::CompactString;
use serde_json::{Map, Number, Value};

use crate::text::path::{Path, Step};
use crate::text::scalar;

/// Where a key or value was written.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    /// The position of the text among the sources that were read together.
    pub source: u32,
    /// From 1. It is 0 for data that came through a door and was never text.
    pub line: u32,
    /// From 1, in characters.
    pub column: u32,
    /// In characters, on that line.
    pub length: u32,
}

impl Span {
    /// A number that is too large becomes `u32::MAX`, which as a length means that the value goes on past its line.
    pub(crate) fn new(source: u32, line: usize, column: usize, length: usize) -> Self {
        let [line, column, length] = [line, column, length].map(|number| u32::try_from(number).unwrap_or(u32::MAX));
        Self { source, line, column, length }
    }
}

/// A value and its place. Cloning is cheap: lists and maps are shared.
#[derive(Debug, Clone, Default)]
pub struct Node {
    /// The value.
    pub data: Data,
    /// Where it starts.
    pub span: Span,
}

/// The value of a [`Node`].
#[derive(Debug, Clone, Default)]
pub enum Data {
    /// Nothing, `null` or `~`.
    #[default]
    Null,
    /// A boolean that came through a door, or under a `!!bool` tag.
    Bool(bool),
    /// A number that came through a door, or under a `!!int` or `!!float` tag.
    Number(Number),
    /// A string whatever its field is: quoted, a block scalar, or a door's string.
    Text(CompactString),
    /// An unquoted scalar as it was written. The field that it stands in decides its type.
    Plain(CompactString),
    /// A list.
    List(Arc<[Node]>),
    /// A map in its written order, with merge keys resolved and no key twice.
    Map(Arc<[Entry]>),
}

/// One pair of a map.
#[derive(Debug, Clone)]
pub struct Entry {
    /// The key as it was written.
    pub key: CompactString,
    /// Whether the key was unquoted, so that kubectl may read it as a boolean or a number.
    pub plain_key: bool,
    /// Where the key stands.
    pub key_span: Span,
    /// The value.
    pub value: Node,
}

impl Entry {
    /// A pair whose key is a string, as if it were quoted.
    pub(crate) fn new(key: &str, key_span: Span, value: Node) -> Self {
        Self { key: key.into(), plain_key: false, key_span, value }
    }
}

impl Node {
    /// A string, as if it were quoted.
    pub(crate) fn text(text: &str, span: Span) -> Self {
        Self { data: Data::Text(text.into()), span }
    }

    /// Whether the value is null.
    pub fn is_null(&self) -> bool {
        matches!(self.data, Data::Null)
    }

    /// The pairs of a map.
    pub fn as_map(&self) -> Option<&[Entry]> {
        match &self.data {
            Data::Map(entries) => Some(entries),
            _ => None,
        }
    }

    /// The items of a list.
    pub fn as_list(&self) -> Option<&[Node]> {
        match &self.data {
            Data::List(items) => Some(items),
            _ => None,
        }
    }

    /// The pairs of a map; none for anything else.
    pub fn pairs(&self) -> &[Entry] {
        self.as_map().unwrap_or_default()
    }

    /// The items of a list; none for anything else.
    pub fn items(&self) -> &[Node] {
        self.as_list().unwrap_or_default()
    }

    /// The items of a list, or else the value itself as the only one.
    pub(crate) fn one_or_many(&self) -> &[Node] {
        self.as_list().unwrap_or(std::slice::from_ref(self))
    }

    /// Whether the value is an empty text, list or map.
    pub(crate) fn is_empty(&self) -> bool {
        match &self.data {
            Data::List(items) => items.is_empty(),
            Data::Map(entries) => entries.is_empty(),
            _ => self.as_str() == Some(""),
        }
    }

    /// The written text of a string or of an unquoted scalar, so `1.10` and `on` stay as they are.
    pub fn as_str(&self) -> Option<&str> {
        match &self.data {
            Data::Text(text) | Data::Plain(text) => Some(text),
            _ => None,
        }
    }

    /// Like [`Node::as_str`], and a door's boolean or number as text.
    pub fn scalar_text(&self) -> Option<Cow<'_, str>> {
        match &self.data {
            Data::Bool(flag) => Some(Cow::Borrowed(if *flag { "true" } else { "false" })),
            Data::Number(number) => Some(Cow::Owned(number.to_string())),
            _ => self.as_str().map(Cow::Borrowed),
        }
    }

    /// A boolean, also when written `yes`, `no`, `on` or `off`.
    pub fn as_bool(&self) -> Option<bool> {
        match &self.data {
            Data::Bool(flag) => Some(*flag),
            Data::Plain(text) => scalar::boolean(text),
            _ => None,
        }
    }

    /// A whole number that is not negative, written in plain decimal.
    pub fn as_u64(&self) -> Option<u64> {
        match &self.data {
            Data::Number(number) => number.as_u64(),
            Data::Plain(text) => scalar::decimal(text)?.as_u64(),
            _ => None,
        }
    }

    /// The pair of a map that has this key.
    pub fn entry(&self, key: &str) -> Option<&Entry> {
        self.as_map()?.iter().find(|entry| entry.key == key)
    }

    /// The value under a key of a map, unless it is null.
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entry(key).map(|entry| &entry.value).filter(|value| !value.is_null())
    }

    /// The value one step down, and where its key stands. An item of a list is its own key.
    pub fn child(&self, step: &Step) -> Option<(Span, &Node)> {
        match step {
            Step::Key(key) => self.entry(key).map(|entry| (entry.key_span, &entry.value)),
            Step::Index(index) => self.as_list()?.get(*index).map(|item| (item.span, item)),
        }
    }

    /// The value at the end of `steps`.
    pub(crate) fn at(&self, steps: &[Step]) -> Option<&Node> {
        steps.iter().try_fold(self, |node, step| Some(node.child(step)?.1))
    }

    /// Calls `see` for this value, which is at `path`, and then for each value inside it.
    pub(crate) fn visit<'n>(&'n self, path: &mut Path, see: &mut impl FnMut(&Path, &'n Node)) {
        see(path, self);
        let items = self.items().iter().enumerate().map(|(index, item)| (index.into(), item));
        let pairs = self.pairs().iter().map(|entry| (Step::Key(entry.key.clone()), &entry.value));
        for (step, inner) in items.chain(pairs) {
            path.push(step);
            inner.visit(path, see);
            path.pop();
        }
    }

    /// The value under a key of a map, to be changed. A map that is shared is copied first.
    pub(crate) fn get_mut(&mut self, key: &str) -> Option<&mut Node> {
        let Data::Map(entries) = &mut self.data else { return None };
        let position = entries.iter().position(|entry| entry.key == key)?;
        Some(&mut Arc::make_mut(entries)[position].value)
    }

    /// The type of the value for a message, such as "a list".
    pub fn describe(&self) -> &'static str {
        match &self.data {
            Data::List(_) => "a list",
            Data::Map(_) => "a map",
            _ => crate::text::wording::type_of(&self.to_value()),
        }
    }

    /// The value as kubectl reads it.
    pub fn to_value(&self) -> Value {
        match &self.data {
            Data::Null => Value::Null,
            Data::Bool(flag) => Value::Bool(*flag),
            Data::Number(number) => Value::Number(number.clone()),
            Data::Text(text) => Value::String(text.as_str().to_owned()),
            Data::Plain(text) => scalar::resolve(text).unwrap_or_else(|| Value::String(text.as_str().to_owned())),
            Data::List(items) => items.iter().map(Node::to_value).collect(),
            Data::Map(entries) => {
                let mut map = Map::with_capacity(entries.len());
                for entry in entries.iter() {
                    let resolved = entry.plain_key.then(|| scalar::resolve(&entry.key)).flatten();
                    let key = resolved.map_or_else(|| entry.key.as_str().to_owned(), |key| key.to_string());
                    map.insert(key, entry.value.to_value());
                }
                Value::Object(map)
            }
        }
    }
}

impl From<Data> for Node {
    fn from(data: Data) -> Self {
        Self { data, span: Span::default() }
    }
}

impl From<&Value> for Node {
    fn from(value: &Value) -> Self {
        let entry = |(key, value): (&String, &Value)| Entry::new(key, Span::default(), value.into());
        Self::from(match value {
            Value::Null => Data::Null,
            Value::Bool(flag) => Data::Bool(*flag),
            Value::Number(number) => Data::Number(number.clone()),
            Value::String(text) => Data::Text(text.into()),
            Value::Array(items) => Data::List(items.iter().map(Node::from).collect()),
            Value::Object(map) => Data::Map(map.iter().map(entry).collect()),
        })
    }
}
