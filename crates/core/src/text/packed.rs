//! A tree as a few bytes for each value.
//!
//! Once a document has its JSON value, its tree serves only to place findings, and most documents have none. Packed, the
//! tree takes about as much memory as its text did, a sixth of what its nodes take.

use std::sync::OnceLock;

use compact_str::CompactString;

use crate::text::node::{Data, Entry, Node, Span};

/// A tree that is unpacked when it is first asked for.
pub(crate) struct Packed {
    bytes: Box<[u8]>,
    unpacked: OnceLock<Box<Node>>,
}

// What a piece is. Each piece is this byte, a span, a length, and then that many bytes of text, items or entries.
const NULL: u8 = 0;
const FALSE: u8 = 1;
const TRUE: u8 = 2;
const NUMBER: u8 = 3;
const TEXT: u8 = 4;
const PLAIN: u8 = 5;
const LIST: u8 = 6;
const MAP: u8 = 7;

impl Packed {
    pub(crate) fn new(node: &Node) -> Self {
        let mut packer = Packer { bytes: Vec::with_capacity(2048), previous: Span::default() };
        packer.node(node);
        Self { bytes: packer.bytes.as_slice().into(), unpacked: OnceLock::new() }
    }

    pub(crate) fn node(&self) -> &Node {
        let unpack = || Unpacker { bytes: &self.bytes, previous: Span::default() }.node().unwrap_or_default();
        self.unpacked.get_or_init(|| Box::new(unpack()))
    }
}

/// The bits in which two spans' positions differ, which for neighbours are few. Doing it twice gives `span` back.
fn difference(span: Span, previous: Span) -> Span {
    let (source, line, column) =
        (span.source ^ previous.source, span.line ^ previous.line, span.column ^ previous.column);
    Span { source, line, column, length: span.length }
}

struct Packer {
    bytes: Vec<u8>,
    previous: Span,
}

impl Packer {
    fn node(&mut self, Node { data, span }: &Node) {
        match data {
            Data::Null => self.head(NULL, *span, 0),
            Data::Bool(flag) => self.head(if *flag { TRUE } else { FALSE }, *span, 0),
            Data::Number(number) => self.text(NUMBER, *span, &number.to_string()),
            Data::Text(text) => self.text(TEXT, *span, text),
            Data::Plain(text) => self.text(PLAIN, *span, text),
            Data::List(items) => {
                self.head(LIST, *span, items.len());
                items.iter().for_each(|item| self.node(item));
            }
            Data::Map(entries) => {
                self.head(MAP, *span, entries.len());
                for entry in entries.iter() {
                    self.text(if entry.plain_key { PLAIN } else { TEXT }, entry.key_span, &entry.key);
                    self.node(&entry.value);
                }
            }
        }
    }

    fn text(&mut self, kind: u8, span: Span, text: &str) {
        self.head(kind, span, text.len());
        self.bytes.extend_from_slice(text.as_bytes());
    }

    /// Numbers are written as LEB128: seven bits a byte, and the top bit set in all but the last.
    fn head(&mut self, kind: u8, span: Span, length: usize) {
        let moved = difference(span, std::mem::replace(&mut self.previous, span));
        let numbers = [kind.into(), moved.source, moved.line, moved.column, moved.length, length as u32];
        if numbers.iter().fold(0, |all, number| all | number) < 0x80 {
            return self.bytes.extend_from_slice(&numbers.map(|number| number as u8));
        }
        for mut number in numbers {
            while number >= 0x80 {
                self.bytes.push(number as u8 | 0x80);
                number >>= 7;
            }
            self.bytes.push(number as u8);
        }
    }
}

struct Unpacker<'a> {
    bytes: &'a [u8],
    previous: Span,
}

impl Unpacker<'_> {
    fn node(&mut self) -> Option<Node> {
        let kind = *self.bytes.split_off_first()?;
        let moved =
            Span { source: self.number()?, line: self.number()?, column: self.number()?, length: self.number()? };
        let (span, length) = (difference(moved, self.previous), self.number()? as usize);
        self.previous = span;
        let data = match kind {
            FALSE | TRUE => Data::Bool(kind == TRUE),
            NUMBER => Data::Number(self.text(length)?.parse().ok()?),
            TEXT => Data::Text(self.text(length)?),
            PLAIN => Data::Plain(self.text(length)?),
            LIST => Data::List((0..length).map(|_| self.node()).collect::<Option<_>>()?),
            MAP => Data::Map((0..length).map(|_| self.entry()).collect::<Option<_>>()?),
            _ => Data::Null,
        };
        Some(Node { data, span })
    }

    fn entry(&mut self) -> Option<Entry> {
        let key = self.node()?;
        let plain_key = matches!(key.data, Data::Plain(_));
        Some(Entry { key: key.as_str()?.into(), plain_key, key_span: key.span, value: self.node()? })
    }

    fn text(&mut self, length: usize) -> Option<CompactString> {
        CompactString::from_utf8(self.bytes.split_off(..length)?).ok()
    }

    fn number(&mut self) -> Option<u32> {
        let bytes = self.bytes.split_off(..=self.bytes.iter().position(|&byte| byte < 0x80)?)?;
        Some(bytes.iter().rev().fold(0, |number, byte| number << 7 | u32::from(byte & 0x7f)))
    }
}
