//! Reads YAML: one pass over the parser's events.

use std::borrow::Cow;

use compact_str::CompactString;
use granit_parser::{Event, Marker, Parser, ScalarStyle, StrInput, StructureStyle, Tag};
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::tree::{BYTES_PER_NODE, Builder, Fault, MAX_DEPTH, Read, Size};
use super::{syntax, tags};
use crate::codes::input;
use crate::text::node::{Data, Entry, Node, Span};
use crate::text::path::Step;
use crate::text::scalar;

/// Adds the documents of the builder's source to it, up to the first error. Spans name the source by `source_index`.
pub(super) fn read(builder: &mut Builder<'_>, source_index: u32) -> Read<()> {
    let text = without_leading_tabs(builder.source.text());
    let options = granit_parser::options! { emit_comments: false, bom_inside_document_as_content: true };
    Events {
        parser: Parser::new_from_str_with_options(&text, options),
        builder,
        source_index,
        had_tabs: matches!(text, Cow::Owned(_)),
        tag_start: None,
        end_line: 0,
        anchors: FxHashMap::default(),
        deepest: 0,
    }
    .documents()
}

/// Between brackets kubectl lets tabs indent a line, and the parser does not, so it gets spaces in their place.
/// Anywhere else such a line is still an error: see [`Events::refuse_tab`].
fn without_leading_tabs(text: &str) -> Cow<'_, str> {
    if !text.contains('\t') {
        return text.into();
    }
    let mut spaced = String::with_capacity(text.len());
    for line in text.split_inclusive(['\r', '\n']) {
        let rest = line.trim_start_matches('\t');
        spaced.extend(std::iter::repeat_n(if syntax::is_blank(rest) { '\t' } else { ' ' }, line.len() - rest.len()));
        spaced.push_str(rest);
    }
    spaced.into()
}

/// A node that aliases can name.
struct Anchor {
    node: Node,
    /// How many values it holds, and how deep they nest.
    nodes: usize,
    height: usize,
}

/// Where in its document a node stands.
#[derive(Clone, Copy, Default)]
struct Nesting {
    depth: usize,
    in_brackets: bool,
}

struct Events<'t, 'b, 's> {
    parser: Parser<'t, StrInput<'t>>,
    builder: &'b mut Builder<'s>,
    source_index: u32,
    had_tabs: bool,
    /// Where the tag of the latest event starts.
    tag_start: Option<Marker>,
    /// The line on which the latest event ends.
    end_line: usize,
    anchors: FxHashMap<usize, Anchor>,
    /// The greatest depth since the innermost open anchor started.
    deepest: usize,
}

impl<'t> Events<'t, '_, '_> {
    fn documents(&mut self) -> Read<()> {
        loop {
            match self.next()? {
                (Event::StreamEnd, _) => return Ok(()),
                (Event::StreamStart | Event::DocumentStart(..) | Event::DocumentEnd, _) => {}
                (event, span) => {
                    let root = self.node(event, span, Nesting::default())?;
                    // A typo in the first key makes one text of the lines up to a syntax error. That error says more.
                    // It comes in place of the document's end, or of the next one's start.
                    if root.as_str().is_some() {
                        self.next()?;
                        self.next()?;
                    }
                    self.anchors.clear();
                    self.builder.end_document(root);
                }
            }
        }
    }

    #[inline]
    fn next(&mut self) -> Read<(Event<'t>, Span)> {
        match self.parser.next_event() {
            Some(Ok((event, marks))) => {
                let (start, end) = (&marks.start, &marks.end);
                let length =
                    if end.line() == start.line() { end.col().saturating_sub(start.col()) } else { usize::MAX };
                (self.tag_start, self.end_line) = (marks.tag_start(), end.line());
                Ok((event, self.span(start, length)))
            }
            Some(Err(error)) => {
                Err(Box::new(syntax::explain(self.builder.source, error.kind(), self.span(error.marker(), 1))))
            }
            None => Ok((Event::StreamEnd, Span::default())),
        }
    }

    fn span(&self, start: &Marker, length: usize) -> Span {
        Span::new(self.source_index, start.line(), start.col() + 1, length)
    }

    fn node(&mut self, event: Event<'t>, span: Span, nesting: Nesting) -> Read<Node> {
        let Some(anchor) = event.anchor_id() else { return self.value(event, span, nesting) };
        let (earlier_nodes, earlier_deepest) = (self.builder.size.nodes, self.deepest);
        self.deepest = nesting.depth;
        let node = self.value(event, span, nesting)?;
        let (nodes, height) = (self.builder.size.nodes - earlier_nodes, self.deepest - nesting.depth);
        self.anchors.insert(anchor, Anchor { node: node.clone(), nodes, height });
        self.deepest = self.deepest.max(earlier_deepest);
        Ok(node)
    }

    #[inline]
    fn value(&mut self, event: Event<'t>, span: Span, nesting: Nesting) -> Read<Node> {
        match event {
            Event::Scalar(text, style, _, tag) => {
                // Between quotes, as between brackets, indentation means nothing.
                if matches!(style, ScalarStyle::SingleQuoted | ScalarStyle::DoubleQuoted) {
                    self.end_line = span.line as usize;
                }
                self.refuse_tab(span, nesting)?;
                self.builder.count(Size { nodes: 1 + text.len() / BYTES_PER_NODE, aliased: 0 }, span)?;
                Ok(Node { data: self.scalar(&text, style, tag.as_deref(), span), span })
            }
            Event::SequenceStart(style, _, tag) => {
                let inside = self.open(style, tag.as_deref(), "seq", span, nesting)?;
                self.list(span, inside)
            }
            Event::MappingStart(style, _, tag) => {
                let inside = self.open(style, tag.as_deref(), "map", span, nesting)?;
                self.map(span, inside)
            }
            Event::Alias(anchor) => self.alias(anchor, span, nesting),
            _ => Err(Box::new(self.builder.diagnostic(&input::YAML_SYNTAX, span, "the document ends too early"))),
        }
    }

    /// Refuses the latest event, which starts at `span`, if a tab indents one of its lines outside brackets.
    #[inline]
    fn refuse_tab(&self, span: Span, nesting: Nesting) -> Read<()> {
        if !self.had_tabs || nesting.in_brackets || span.length == 0 {
            return Ok(());
        }
        let mut lines = (span.line..).take_while(|&line| line as usize <= self.end_line);
        lines.find_map(|line| syntax::leading_tab(self.builder.source, line)).map_or(Ok(()), Err)
    }

    fn alias(&mut self, anchor: usize, span: Span, nesting: Nesting) -> Read<Node> {
        let Some(Anchor { node, nodes, height }) = self.anchors.get(&anchor) else {
            let message = "this alias stands inside its own anchor, or in another document";
            return Err(Box::new(self.builder.diagnostic(&input::YAML_SYNTAX, span, message)));
        };
        let (node, size, depth) = (node.clone(), Size { nodes: *nodes, aliased: *nodes }, nesting.depth + height);
        self.refuse_tab(span, nesting)?;
        self.builder.count(size, span)?;
        self.reach(depth, span).map(|()| node)
    }

    fn reach(&mut self, depth: usize, span: Span) -> Read<()> {
        self.deepest = self.deepest.max(depth);
        if depth > MAX_DEPTH { Err(Box::new(syntax::too_deep(self.builder.source, span))) } else { Ok(()) }
    }

    fn scalar(&mut self, text: &str, style: ScalarStyle, tag: Option<&Tag>, span: Span) -> Data {
        match tag {
            None if style != ScalarStyle::Plain => Data::Text(text.into()),
            None if scalar::is_null(text) => Data::Null,
            None => {
                if let Some(diagnostic) = syntax::typography_of_value(self.builder.source, text, span) {
                    self.builder.note(self.builder.path.clone(), diagnostic);
                }
                Data::Plain(text.into())
            }
            Some(tag) if tags::is_of_scalar(tag) => match (tag.suffix(), scalar::resolve(text)) {
                ("null", _) => Data::Null,
                ("bool", Some(Value::Bool(flag))) => Data::Bool(flag),
                ("int" | "float", Some(Value::Number(number))) => Data::Number(number),
                _ => Data::Text(text.into()),
            },
            Some(tag) => {
                self.drop_tag(tag, Some(text), span);
                Data::Text(text.into())
            }
        }
    }

    fn drop_tag(&mut self, tag: &Tag, text: Option<&str>, span: Span) {
        let written = tag.original();
        let tag_span = self.tag_start.map_or(span, |start| self.span(&start, written.chars().count()));
        let diagnostic = tags::dropped(self.builder.source, &written, tag_span, text, span);
        self.builder.note(self.builder.path.clone(), diagnostic);
    }

    /// Starts a list or a map, whose tag in YAML's own schema is `own_tag`, and gives the nesting of its children.
    fn open(
        &mut self,
        style: StructureStyle,
        tag: Option<&Tag>,
        own_tag: &str,
        span: Span,
        at: Nesting,
    ) -> Read<Nesting> {
        self.reach(at.depth + 1, span)?;
        self.builder.count(Size { nodes: 1, aliased: 0 }, span)?;
        if let Some(tag) = tag.filter(|tag| !tag.is_yaml_core_schema_tag(own_tag)) {
            self.drop_tag(tag, None, span);
        }
        let in_brackets = at.in_brackets || style == StructureStyle::Flow;
        if at.depth > 0 {
            self.refuse_tab(span, at)?;
        }
        Ok(Nesting { depth: at.depth + 1, in_brackets })
    }

    fn list(&mut self, span: Span, nesting: Nesting) -> Read<Node> {
        let first = self.builder.items.len();
        loop {
            let (event, item_span) = self.next()?;
            if matches!(event, Event::SequenceEnd) {
                return Ok(self.builder.end_list(first, span));
            }
            self.builder.path.push(self.builder.items.len() - first);
            let item = self.node(event, item_span, nesting)?;
            if nesting.in_brackets && matches!(&item.data, Data::Plain(text) if text.starts_with(':')) {
                let diagnostic = syntax::leading_colon(self.builder.source, item.span);
                self.builder.faults.push(Fault { path: self.builder.path.clone(), diagnostic, only_for_kubectl: true });
            }
            self.builder.path.pop();
            self.builder.items.push(item);
        }
    }

    fn map(&mut self, span: Span, nesting: Nesting) -> Read<Node> {
        let first = self.builder.entries.len();
        let mut merged = Vec::new();
        loop {
            let (event, key_span) = self.next()?;
            if matches!(event, Event::MappingEnd) {
                return self.builder.end_map(first, span, &merged);
            }
            let (key, plain_key) = self.key(event, key_span, nesting)?;
            self.builder.size.nodes += key.len() / BYTES_PER_NODE;
            if plain_key && let Some(diagnostic) = syntax::typography_of_key(self.builder.source, &key, key_span) {
                self.builder.note(self.builder.path.join(key.as_str()), diagnostic);
            }
            self.builder.path.push(Step::Key(key));
            let (event, value_span) = self.next()?;
            let value = self.node(event, value_span, nesting)?;
            match self.builder.path.pop() {
                Some(Step::Key(key)) if plain_key && key == "<<" => merged.push((key_span, value)),
                Some(Step::Key(key)) => self.builder.entries.push(Entry { key, plain_key, key_span, value }),
                _ => {}
            }
        }
    }

    /// The text of a key, and whether it is unquoted.
    fn key(&mut self, event: Event<'t>, span: Span, nesting: Nesting) -> Read<(CompactString, bool)> {
        if let Event::Scalar(text, style, 0, None) = event {
            self.refuse_tab(span, nesting)?;
            return Ok((CompactString::new(text), style == ScalarStyle::Plain));
        }
        let key = self.node(event, span, nesting)?;
        match key.scalar_text() {
            Some(text) => Ok((CompactString::new(text), matches!(key.data, Data::Plain(_)))),
            None if key.is_null() => Ok((CompactString::default(), false)),
            None => Err(Box::new(syntax::collection_as_key(self.builder.source, span))),
        }
    }
}
