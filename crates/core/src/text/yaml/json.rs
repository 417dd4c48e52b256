//! Reads JSON with serde_json: one value, or a stream of them as `jq` prints and kubectl reads.

use std::fmt;

use compact_str::CompactString;
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use super::tree::{BYTES_PER_NODE, Builder, Read, Size};
use crate::text::diagnostic::Diagnostic;
use crate::text::node::{Data, Entry, Node, Span};
use crate::text::path::Step;

/// Adds the documents of the builder's source to it. It gives `None` if the source is not JSON.
pub(super) fn read(builder: &mut Builder<'_>, source_index: u32) -> Option<Read<()>> {
    let text = builder.source.text();
    if !text.trim_start().starts_with(['{', '[']) {
        return None;
    }
    let cursor = Cursor { rest: text, source_index, line: 1, column: 1 };
    let mut json = Json { builder, cursor, refusal: None };
    let mut parser = serde_json::Deserializer::from_str(text);
    while json.cursor.seek() {
        match json.deserialize(&mut parser) {
            Ok(root) => json.builder.end_document(root),
            Err(_) => return json.refusal.map(Err),
        }
    }
    parser.end().ok().map(Ok)
}

/// Follows the parser through the text, because serde_json does not tell where a value stands. It checks nothing.
struct Cursor<'s> {
    rest: &'s str,
    source_index: u32,
    line: usize,
    column: usize,
}

impl<'s> Cursor<'s> {
    /// Moves to the start of the next key or value, and says whether there is one.
    fn seek(&mut self) -> bool {
        let (bytes, mut at) = (self.rest.as_bytes(), 0);
        while let Some(&byte) = bytes.get(at) {
            match byte {
                b' ' | b'\t' | b',' | b':' | b']' | b'}' => self.column += 1,
                b'\r' if bytes.get(at + 1) == Some(&b'\n') => {}
                b'\r' | b'\n' => (self.line, self.column) = (self.line + 1, 1),
                _ => break,
            }
            at += 1;
        }
        self.rest = &self.rest[at..];
        at < bytes.len()
    }

    /// Moves past the next token, whose size in bytes `length` tells from the text that starts with it.
    #[inline]
    fn token(&mut self, length: impl FnOnce(&[u8]) -> usize) -> (&'s str, Span) {
        self.seek();
        let (token, rest) = self.rest.split_at_checked(length(self.rest.as_bytes())).unwrap_or((self.rest, ""));
        let width = if token.is_ascii() { token.len() } else { token.chars().count() };
        let span = Span::new(self.source_index, self.line, self.column, width);
        (self.rest, self.column) = (rest, self.column + width);
        (token, span)
    }

    /// Moves past a number, a boolean or a null.
    fn word(&mut self) -> (&'s str, Span) {
        self.token(|text| text.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte)).count())
    }

    /// Moves past a string that has escapes.
    fn escaped_string(&mut self) -> Span {
        let length = |text: &[u8]| {
            let mut at = 1;
            while let Some(&byte) = text.get(at).filter(|&&byte| byte != b'"') {
                at += 1 + usize::from(byte == b'\\');
            }
            at + 1
        };
        self.token(length).1
    }
}

struct Json<'b, 's> {
    builder: &'b mut Builder<'s>,
    cursor: Cursor<'s>,
    /// The limit that the text has passed. serde's error cannot carry it.
    refusal: Option<Box<Diagnostic>>,
}

impl Json<'_, '_> {
    fn or_stop<T, E: Error>(&mut self, result: Read<T>) -> Result<T, E> {
        result.map_err(|refusal| E::custom(&self.refusal.insert(refusal).message))
    }

    #[inline]
    fn counted<E: Error>(&mut self, node: Node) -> Result<Node, E> {
        let counted =
            self.builder.count(Size { nodes: 1 + node.span.length as usize / BYTES_PER_NODE, aliased: 0 }, node.span);
        self.or_stop(counted).map(|()| node)
    }

    /// As in YAML, a number or a boolean keeps its written text, and its field decides its type.
    fn plain<E: Error>(&mut self) -> Result<Node, E> {
        let (text, span) = self.cursor.word();
        self.counted(Node { data: Data::Plain(text.into()), span })
    }
}

impl<'de> DeserializeSeed<'de> for &mut Json<'_, '_> {
    type Value = Node;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<Node, D::Error> {
        parser.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Json<'_, '_> {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any JSON value")
    }

    fn visit_unit<E: Error>(self) -> Result<Node, E> {
        self.plain().map(|node| Node { data: Data::Null, ..node })
    }

    fn visit_bool<E: Error>(self, _: bool) -> Result<Node, E> {
        self.plain()
    }

    fn visit_i64<E: Error>(self, _: i64) -> Result<Node, E> {
        self.plain()
    }

    fn visit_u64<E: Error>(self, _: u64) -> Result<Node, E> {
        self.plain()
    }

    fn visit_f64<E: Error>(self, _: f64) -> Result<Node, E> {
        self.plain()
    }

    /// serde_json borrows a string from the input exactly when it has no escapes.
    fn visit_borrowed_str<E: Error>(self, text: &'de str) -> Result<Node, E> {
        let (_, span) = self.cursor.token(|_| text.len() + 2);
        self.counted(Node { data: Data::Text(text.into()), span })
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Node, E> {
        let span = self.cursor.escaped_string();
        self.counted(Node { data: Data::Text(text.into()), span })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Node, A::Error> {
        let (first, (_, span)) = (self.builder.items.len(), self.cursor.token(|_| 1));
        loop {
            self.builder.path.push(self.builder.items.len() - first);
            let item = list.next_element_seed(&mut *self)?;
            self.builder.path.pop();
            let Some(item) = item else { break };
            self.builder.items.push(item);
        }
        let list = self.builder.end_list(first, span);
        self.counted(list)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Node, A::Error> {
        let (first, (_, span)) = (self.builder.entries.len(), self.cursor.token(|_| 1));
        while let Some(Node { data, span: key_span }) = map.next_key_seed(&mut *self)? {
            // A key is read as a value is, but does not count as one.
            self.builder.size.nodes -= 1;
            self.builder.path.push(Step::Key(if let Data::Text(key) = data { key } else { CompactString::default() }));
            let value = map.next_value_seed(&mut *self)?;
            if let Some(Step::Key(key)) = self.builder.path.pop() {
                self.builder.entries.push(Entry { key, plain_key: false, key_span, value });
            }
        }
        let map = self.builder.end_map(first, span, &[]);
        self.or_stop(map).and_then(|map| self.counted(map))
    }
}
