//! One pass over the parser's events that builds a tree per document and enforces the limits.

mod keys;

use std::borrow::Cow;

use compact_str::CompactString;
use rustc_hash::FxHashMap;
use saphyr_parser::{Event, ScalarStyle, Tag};
use serde_json::Value;

use super::events::Events;
use super::{scalar, syntax, tags};
use crate::codes::{Rule, input};
use crate::text::diagnostic::{Diagnostic, Place};
use crate::text::node::{Data, Entry, Node};
use crate::text::path::{Path, Step};
use crate::text::source::{Source, Span};

/// How deep lists and maps may nest.
pub const MAX_DEPTH: usize = 128;
/// How many values the aliases of one file may add.
pub const MAX_ALIASED_NODES: usize = 5_000_000;

/// An aliased text counts as one value for each this many bytes, or a few long ones could still fill the memory.
const BYTES_PER_NODE: usize = 32;

/// One document of a file.
#[derive(Debug)]
pub struct Tree {
    /// Its value.
    pub root: Node,
    /// What was wrong in it and did not stop the reader. Whether that matters depends on what the document is.
    pub faults: Vec<Fault>,
}

/// A repeated key, a stray tag, or a character that only looks like YAML's.
#[derive(Debug)]
pub struct Fault {
    /// The way to it from the top of the document.
    pub path: Path,
    /// The finding, with its line.
    pub diagnostic: Diagnostic,
    /// Whether only kubectl objects, so that it is no fault in a file that calicogen alone reads.
    pub only_for_kubectl: bool,
}

/// How many values a node stands for once its aliases are expanded, and how deep they go.
#[derive(Debug, Clone, Copy)]
struct Weight {
    nodes: usize,
    depth: usize,
}

impl Weight {
    const EMPTY: Self = Self { nodes: 1, depth: 1 };

    fn add(&mut self, child: Self) {
        self.nodes += child.nodes;
        self.depth = self.depth.max(child.depth + 1);
    }
}

/// What the reader does at `<<`. An alias shares its nodes but a merge copies them, so that a file past the limit would
/// take seconds to reach it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Merging {
    /// It merges, and weighs the file first if that gets costly.
    Warily,
    /// It merges: the file has been weighed.
    Freely,
    /// It merges nothing: this reader only weighs the file.
    Not,
}

type Read<T> = Result<T, Box<Diagnostic>>;

/// The documents of one source, without the empty ones. An error ends them.
pub struct Reader<'a> {
    source: &'a Source,
    source_index: u32,
    events: Events<'a>,
    merging: Merging,
    anchors: FxHashMap<usize, (Node, Weight)>,
    aliased: usize,
    path: Path,
    faults: Vec<Fault>,
    // The children of every open collection, so that each gets one allocation of its final size.
    items: Vec<Node>,
    entries: Vec<Entry>,
    ended: bool,
}

impl<'a> Reader<'a> {
    /// Reads `source`. Spans name it by `source_index`.
    pub fn new(source: &'a Source, source_index: u32) -> Self {
        Self {
            source,
            source_index,
            events: Events::new(source, source_index),
            merging: Merging::Warily,
            anchors: FxHashMap::default(),
            aliased: 0,
            path: Path::root(),
            faults: Vec::new(),
            items: Vec::new(),
            entries: Vec::new(),
            ended: false,
        }
    }

    fn document(&mut self) -> Read<Option<Tree>> {
        loop {
            match self.events.next()? {
                (Event::StreamEnd, _) if self.events.next_piece() => {}
                (Event::StreamEnd, _) => return Ok(None),
                (Event::StreamStart | Event::DocumentEnd | Event::Nothing, _) => {}
                (Event::DocumentStart(_), _) => self.anchors.clear(),
                (event, span) => {
                    let (root, _) = self.node(event, span, 0)?;
                    // A slip in the first key makes one text of the lines up to a syntax error. That error says more.
                    if root.as_str().is_some() {
                        self.events.next()?;
                    }
                    let faults = std::mem::take(&mut self.faults);
                    if !root.is_null() {
                        return Ok(Some(Tree { root, faults }));
                    }
                }
            }
        }
    }

    fn node(&mut self, event: Event<'a>, span: Span, depth: usize) -> Read<(Node, Weight)> {
        let (anchor, (node, weight)) = match event {
            Event::Alias(anchor) => return self.alias(anchor, span, depth),
            Event::Scalar(text, style, anchor, tag) => {
                let weight = Weight { nodes: 1 + text.len() / BYTES_PER_NODE, depth: 0 };
                (anchor, (self.scalar(text, style, tag.as_deref(), span), weight))
            }
            _ if depth == MAX_DEPTH => return Err(self.too_deep(span)),
            Event::SequenceStart(anchor, tag) => {
                self.check_tag_of_collection(tag.as_deref(), "seq", span);
                (anchor, self.list(span, depth + 1)?)
            }
            Event::MappingStart(anchor, tag) => {
                self.check_tag_of_collection(tag.as_deref(), "map", span);
                (anchor, self.map(span, depth + 1)?)
            }
            _ => return Err(Box::new(self.finding(&input::YAML_SYNTAX, span, "the document ends too early"))),
        };
        if anchor != 0 {
            self.anchors.insert(anchor, (node.clone(), weight));
        }
        Ok((node, weight))
    }

    fn alias(&mut self, anchor: usize, span: Span, depth: usize) -> Read<(Node, Weight)> {
        let Some((node, weight)) = self.anchors.get(&anchor).cloned() else {
            let message = "this alias stands inside its own anchor, or in another document";
            return Err(Box::new(self.finding(&input::YAML_SYNTAX, span, message)));
        };
        self.aliased += weight.nodes;
        if self.aliased > MAX_ALIASED_NODES {
            let message = "aliases add more than 5 million values to this file";
            return Err(Box::new(self.finding(&input::LIMIT_EXCEEDED, span, message)));
        }
        if depth + weight.depth > MAX_DEPTH {
            return Err(self.too_deep(span));
        }
        Ok((node, weight))
    }

    fn scalar(&mut self, text: Cow<'a, str>, style: ScalarStyle, tag: Option<&Tag>, span: Span) -> Node {
        let data = match tag {
            None if style != ScalarStyle::Plain => Data::Text(CompactString::new(text)),
            None if scalar::is_null(&text) => Data::Null,
            None => {
                if let Some(diagnostic) = syntax::typography_of_value(self.source, &text, span) {
                    self.note(self.path.clone(), diagnostic);
                }
                Data::Plain(CompactString::new(text))
            }
            Some(tag) if tags::is_of_scalar(tag) => match (tag.suffix.as_str(), scalar::resolve(&text)) {
                ("null", _) => Data::Null,
                ("bool", Some(Value::Bool(flag))) => Data::Bool(flag),
                ("int" | "float", Some(Value::Number(number))) => Data::Number(number),
                _ => Data::Text(CompactString::new(text)),
            },
            Some(tag) => {
                let diagnostic = tags::dropped(self.source, span, tag, Some(&text));
                self.note(self.path.clone(), diagnostic);
                Data::Text(CompactString::new(text))
            }
        };
        Node { data, span }
    }

    /// `own` is the name that YAML itself has for this kind of collection.
    fn check_tag_of_collection(&mut self, tag: Option<&Tag>, own: &str, span: Span) {
        if let Some(tag) = tag.filter(|tag| !(tag.is_yaml_core_schema() && tag.suffix == own)) {
            self.note(self.path.clone(), tags::dropped(self.source, span, tag, None));
        }
    }

    fn note(&mut self, path: Path, diagnostic: Diagnostic) {
        self.faults.push(Fault { path, diagnostic, only_for_kubectl: false });
    }

    fn list(&mut self, span: Span, depth: usize) -> Read<(Node, Weight)> {
        let first = self.items.len();
        let mut weight = Weight::EMPTY;
        loop {
            let (event, item_span) = self.events.next()?;
            if matches!(event, Event::SequenceEnd) {
                return Ok((Node { data: Data::List(self.items.drain(first..).collect()), span }, weight));
            }
            self.path.push(self.items.len() - first);
            let (item, item_weight) = self.node(event, item_span, depth)?;
            if let Some(diagnostic) = syntax::leading_colon(self.source, &item, span) {
                self.faults.push(Fault { path: self.path.clone(), diagnostic, only_for_kubectl: true });
            }
            self.path.pop();
            weight.add(item_weight);
            self.items.push(item);
        }
    }

    fn map(&mut self, mut span: Span, depth: usize) -> Read<(Node, Weight)> {
        let first = self.entries.len();
        let mut weight = Weight::EMPTY;
        let mut merged = Vec::new();
        loop {
            let (event, key_span) = self.events.next()?;
            if matches!(event, Event::MappingEnd) {
                break;
            }
            let (key, plain_key) = self.key(event, key_span, depth)?;
            weight.nodes += key.len() / BYTES_PER_NODE;
            if plain_key && let Some(diagnostic) = syntax::typography_of_key(self.source, &key, key_span) {
                self.note(self.path.join(key.as_str()), diagnostic);
            }
            self.path.push(Step::Key(key));
            let (event, value_span) = self.events.next()?;
            let (value, value_weight) = self.node(event, value_span, depth)?;
            weight.add(value_weight);
            match self.path.pop() {
                Some(Step::Key(key)) if plain_key && key == "<<" => merged.push((key_span, value)),
                Some(Step::Key(key)) => self.entries.push(Entry { key, plain_key, key_span, value }),
                _ => {}
            }
        }
        self.drop_repeats(first);
        if !merged.is_empty() && self.merging != Merging::Not {
            self.merge(first, &merged)?;
        }
        if let Some(entry) = self.entries.get(first).filter(|entry| entry.key_span.line == span.line) {
            span = entry.key_span;
        }
        Ok((Node { data: Data::Map(self.entries.drain(first..).collect()), span }, weight))
    }

    fn key(&mut self, event: Event<'a>, span: Span, depth: usize) -> Read<(CompactString, bool)> {
        if let Event::Scalar(text, style, 0, None) = event {
            return Ok((CompactString::new(text), style == ScalarStyle::Plain));
        }
        let (key, _) = self.node(event, span, depth)?;
        match key.scalar_text() {
            Some(text) => Ok((CompactString::new(text), matches!(key.data, Data::Plain(_)))),
            None if key.is_null() => Ok((CompactString::default(), false)),
            None => Err(Box::new(syntax::collection_as_key(self.source, span))),
        }
    }

    fn too_deep(&self, span: Span) -> Box<Diagnostic> {
        Box::new(self.finding(&input::LIMIT_EXCEEDED, span, syntax::TOO_DEEP))
    }

    fn finding(&self, rule: &Rule, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(rule, message).at(Place::of_span(Some(self.source), span))
    }
}

impl Iterator for Reader<'_> {
    type Item = Read<Tree>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.ended {
            return None;
        }
        let mut next = self.document().transpose();
        // Where the syntax is broken, no line can be told for sure from a Secret's data.
        let found: Vec<&mut Diagnostic> = match &mut next {
            Some(Ok(tree)) => tree.faults.iter_mut().map(|fault| &mut fault.diagnostic).collect(),
            Some(Err(fault)) => vec![fault],
            None => Vec::new(),
        };
        for diagnostic in found.into_iter().filter(|_| self.source.secret_lines().holds_secret()) {
            diagnostic.excerpt = None;
            diagnostic.labels.iter_mut().for_each(|label| label.place.excerpt = None);
        }
        self.ended = !matches!(next, Some(Ok(_)));
        next
    }
}

/// The documents of a file as kubectl reads them, for callers that need no places.
pub fn read_values(name: &str, bytes: Vec<u8>) -> Result<Vec<Value>, Box<Diagnostic>> {
    let source = Source::decode(name, bytes)?;
    Reader::new(&source, 0).map(|tree| Ok(tree?.root.to_value())).collect()
}
