//! Builds a tree for each document and enforces the limits, for the YAML reader and the JSON reader alike.

use compact_str::CompactString;
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::codes::{Rule, input};
use crate::text::diagnostic::{Diagnostic, Place};
use crate::text::node::{Data, Entry, Node, Span};
use crate::text::path::Path;
use crate::text::secret;
use crate::text::source::{Dialect, Source};
use crate::text::wording::quoted;

/// How deep lists and maps may nest.
pub const MAX_DEPTH: usize = 128;
/// How many values the aliases of the inputs may add. kubectl's own limit is about the same.
pub const MAX_ALIASED_NODES: usize = 1_000_000;
/// How many values the inputs may hold. Each takes some 200 bytes of memory once it is rendered and checked.
const MAX_NODES: usize = 10_000_000;

/// A text counts as one more value for each this many bytes, or a few long ones could still fill the memory.
pub(super) const BYTES_PER_NODE: usize = 64;

/// Up to this many keys, comparing them all finds a duplicate faster than a set does.
const SMALL_MAP: usize = 16;

/// One document of a file.
#[derive(Debug)]
pub struct Tree {
    /// Its value.
    pub root: Node,
    /// What was wrong in it and did not stop the reader. Whether that matters depends on what the document is.
    pub faults: Vec<Fault>,
}

/// A duplicate key, a stray tag, or a character that only looks like YAML's.
#[derive(Debug)]
pub struct Fault {
    /// The way to it from the top of the document.
    pub path: Path,
    /// The finding, with its line.
    pub diagnostic: Diagnostic,
    /// True where calicogen can read the text and kubectl cannot. That matters in a manifest, and not in an inventory.
    pub only_for_kubectl: bool,
}

/// How many values some text holds once its aliases are expanded.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Size {
    pub(crate) nodes: usize,
    /// How many of those come from aliases.
    pub(crate) aliased: usize,
}

impl Size {
    /// Adds `more`, and gives the refusal if the sum is past a limit.
    #[inline]
    pub(crate) fn add(&mut self, more: Self) -> Result<(), Box<Diagnostic>> {
        self.nodes += more.nodes;
        self.aliased += more.aliased;
        if self.nodes <= MAX_NODES && self.aliased <= MAX_ALIASED_NODES { Ok(()) } else { Err(self.refusal()) }
    }

    #[cold]
    fn refusal(self) -> Box<Diagnostic> {
        let message = if self.aliased > MAX_ALIASED_NODES {
            "aliases add more than 1 million values to the input"
        } else {
            "the input holds more than 10 million values"
        };
        Box::new(
            Diagnostic::new(&input::LIMIT_EXCEEDED, message).help("split it, and check each part in a run of its own"),
        )
    }
}

pub(super) type Read<T> = Result<T, Box<Diagnostic>>;

/// The documents of one source so far, and the one that is being read.
pub(super) struct Builder<'a> {
    pub(super) source: &'a Source,
    pub(super) trees: Vec<Tree>,
    pub(super) size: Size,
    /// The way to the value that is being read.
    pub(super) path: Path,
    pub(super) faults: Vec<Fault>,
    // The children of every open list and map, so that each gets one allocation of its final size.
    pub(super) items: Vec<Node>,
    pub(super) entries: Vec<Entry>,
}

impl<'a> Builder<'a> {
    pub(super) fn new(source: &'a Source) -> Self {
        let (size, path) = (Size::default(), Path::root());
        Self { source, trees: Vec::new(), size, path, faults: Vec::new(), items: Vec::new(), entries: Vec::new() }
    }

    /// Counts the values at `span` against the limits.
    #[inline]
    pub(super) fn count(&mut self, size: Size, span: Span) -> Read<()> {
        self.size.add(size).map_err(|refusal| Box::new(refusal.at(Place::of_span(Some(self.source), span))))
    }

    /// Ends a document. One that is null is dropped.
    pub(super) fn end_document(&mut self, root: Node) {
        let faults = std::mem::take(&mut self.faults);
        if !root.is_null() {
            self.trees.push(Tree { root, faults });
        }
    }

    /// Makes a list of the items from position `first` on.
    pub(super) fn end_list(&mut self, first: usize, span: Span) -> Node {
        Node { data: Data::List(self.items.drain(first..).collect()), span }
    }

    /// Makes a map of the entries from position `first` on, and of the maps that were `merged` with `<<`.
    pub(super) fn end_map(&mut self, first: usize, span: Span, merged: &[(Span, Node)]) -> Read<Node> {
        let entries = &self.entries[first..];
        let is_duplicate = |at: usize| entries[..at].iter().any(|earlier| earlier.key == entries[at].key);
        if entries.len() > SMALL_MAP || (1..entries.len()).any(is_duplicate) {
            self.drop_duplicates(first);
        }
        if !merged.is_empty() {
            self.merge(first, merged)?;
        }
        let span =
            self.entries.get(first).map(|entry| entry.key_span).filter(|key| key.line == span.line).unwrap_or(span);
        Ok(Node { data: Data::Map(self.entries.drain(first..).collect()), span })
    }

    /// Reports each duplicate key of the open map, and keeps its last value as kubectl does.
    fn drop_duplicates(&mut self, first: usize) {
        let mut positions: FxHashMap<CompactString, usize> = FxHashMap::default();
        let mut in_second_manifest = false;
        for entry in self.entries.split_off(first) {
            let position = *positions.entry(entry.key.clone()).or_insert(self.entries.len());
            let Some(earlier) = self.entries.get(position) else {
                self.entries.push(entry);
                continue;
            };
            let starts_manifest = entry.key == "apiVersion" && self.path.steps().is_empty();
            if starts_manifest || !in_second_manifest {
                let path = self.path.join(entry.key.as_str());
                let key = if secret::shown_path(&path) == path { quoted(&entry.key) } else { "a key".to_owned() };
                let (message, help) = if starts_manifest {
                    ("a second manifest starts here in the same document".to_owned(), "put a line `---` between them")
                } else {
                    (format!("{key} appears twice in this map"), "join the two, or rename one")
                };
                let diagnostic = self
                    .diagnostic(&input::DUPLICATE_KEY, entry.key_span, message + ", so the first one would be lost")
                    .help(help)
                    .label(Place::of_span(Some(self.source), earlier.key_span), "first written here");
                self.note(path, diagnostic);
            }
            in_second_manifest |= starts_manifest;
            self.entries[position] = entry;
        }
    }

    /// Adds the maps under `<<` to the open map. Written keys win, then earlier maps over later ones.
    fn merge(&mut self, first: usize, merged: &[(Span, Node)]) -> Read<()> {
        let written = self.entries.split_off(first);
        let mut maps = Vec::new();
        for (span, value) in merged {
            for map in value.one_or_many() {
                let Some(entries) = map.as_map() else {
                    let message = format!("`<<` merges maps, and this is {}", map.describe());
                    return Err(Box::new(self.diagnostic(&input::YAML_SYNTAX, *span, message)));
                };
                maps.push(entries);
            }
        }
        let Some(dialect) = self.source.dialect else {
            let mut taken: FxHashSet<&str> = written.iter().map(|entry| entry.key.as_str()).collect();
            self.entries.extend(maps.into_iter().flatten().filter(|entry| taken.insert(&entry.key)).cloned());
            self.entries.extend(written.iter().cloned());
            return Ok(());
        };
        // Both libraries set one pair after another, and to Psych `<<` replaces the keys that stand before it.
        let is_before =
            |entry: &Entry| dialect == Dialect::Psych && merged.iter().all(|(span, _)| entry.key_span < *span);
        let (before, after) = written.split_at(written.partition_point(is_before));
        let pairs = before.iter().chain(maps.into_iter().rev().flatten()).chain(after);
        self.entries.extend(pairs.map(|entry| (&entry.key, entry)).collect::<IndexMap<_, _>>().into_values().cloned());
        Ok(())
    }

    /// Records a fault that does not stop the reader.
    pub(super) fn note(&mut self, path: Path, diagnostic: Diagnostic) {
        self.faults.push(Fault { path, diagnostic, only_for_kubectl: false });
    }

    pub(super) fn diagnostic(&self, rule: &Rule, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(rule, message).at(Place::of_span(Some(self.source), span))
    }
}
