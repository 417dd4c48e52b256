//! Repeated keys and merge keys of the map that is being read.

use compact_str::CompactString;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{MAX_ALIASED_NODES, Merging, Read, Reader};
use crate::codes::input;
use crate::text::diagnostic::Place;
use crate::text::node::Node;
use crate::text::secret;
use crate::text::source::Span;
use crate::text::wording::quoted;

/// Up to this many keys, comparing them all finds a repeat faster than a set does.
const SMALL_MAP: usize = 16;
/// Once aliases have added this many values, the file is weighed before `<<` copies any more of them.
const MANY_ALIASED_NODES: usize = MAX_ALIASED_NODES / 100;

impl Reader<'_> {
    /// Reports each repeated key of the open map, and keeps its last value as kubectl does.
    pub(super) fn drop_repeats(&mut self, first: usize) {
        let entries = &self.entries[first..];
        let repeats = |at: usize| entries[..at].iter().any(|earlier| earlier.key == entries[at].key);
        if entries.len() <= SMALL_MAP && !(1..entries.len()).any(repeats) {
            return;
        }
        let mut positions: FxHashMap<CompactString, usize> = FxHashMap::default();
        let mut in_second_manifest = false;
        for entry in self.entries.split_off(first) {
            let position = *positions.entry(entry.key.clone()).or_insert(self.entries.len());
            let Some(earlier) = self.entries.get(position) else {
                self.entries.push(entry);
                continue;
            };
            let first_place = Place::of_span(Some(self.source), earlier.key_span);
            let starts_manifest = entry.key == "apiVersion" && self.path.steps().is_empty();
            if starts_manifest || !in_second_manifest {
                let path = self.path.join(entry.key.as_str());
                let key = if secret::shown_path(&path) == path { quoted(&entry.key) } else { "a key".to_owned() };
                let (message, help) = if starts_manifest {
                    ("a second manifest starts here in the same document".to_owned(), "put a line `---` between them")
                } else {
                    (format!("{key} stands twice in this map"), "join the two, or rename one")
                };
                let diagnostic = self
                    .finding(&input::DUPLICATE_KEY, entry.key_span, message + ", so the first one would be lost")
                    .help(help)
                    .label(first_place, "first written here");
                self.note(path, diagnostic);
            }
            in_second_manifest |= starts_manifest;
            self.entries[position] = entry;
        }
    }

    /// Adds the maps under `<<` to the open map. Written keys win, then earlier maps over later ones.
    pub(super) fn merge(&mut self, first: usize, merged: &[(Span, Node)]) -> Read<()> {
        if self.merging == Merging::Warily && self.aliased > MANY_ALIASED_NODES {
            self.weigh()?;
        }
        let written = self.entries.split_off(first);
        let mut taken: FxHashSet<&str> = written.iter().map(|entry| entry.key.as_str()).collect();
        for (span, value) in merged {
            for map in value.as_list().unwrap_or(std::slice::from_ref(value)) {
                let Some(entries) = map.as_map() else {
                    let message = format!("`<<` merges maps, and this is {}", map.describe());
                    return Err(Box::new(self.finding(&input::YAML_SYNTAX, *span, message)));
                };
                self.entries.extend(entries.iter().filter(|entry| taken.insert(&entry.key)).cloned());
            }
        }
        self.entries.extend(written.iter().cloned());
        Ok(())
    }

    /// Reads the whole source without merging, to learn at little cost whether it is past a limit.
    fn weigh(&mut self) -> Read<()> {
        self.merging = Merging::Freely;
        let mut scale = Self { merging: Merging::Not, ..Self::new(self.source, self.source_index) };
        scale.find_map(Result::err).filter(|fault| fault.code == input::LIMIT_EXCEEDED.code).map_or(Ok(()), Err)
    }
}
