//! Gives the values of a real Puppet or Ansible run the places that they have in the data files.

use serde::Deserialize;

use super::files::{File, Files};
use super::hiera::function;
use super::hierarchy::references;
use super::scalars;
use crate::text::ciphertext::Cipher;
use crate::text::node::{Data, Entry, Node, Span};
use crate::text::source::{Dialect, Source};

/// Where a door says that a value and its parts were written. A place is a file's position, a line and a column.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Marks {
    at: Option<[u32; 3]>,
    key: Option<[u32; 3]>,
    /// One for each item of a list, or for each pair of a map.
    parts: Vec<Marks>,
}

impl Marks {
    /// The files that marks name. Only their names are known.
    pub fn sources(names: &[String]) -> Vec<Source> {
        names.iter().map(|name| Source::new(name, "").read_by(Dialect::PyYaml)).collect()
    }

    /// Gives these places to the parts of `value` that have none yet. `first_source` is the source of the first file.
    pub fn put_on(&self, value: &Node, first_source: usize) -> Node {
        self.put_within(value, None, u32::try_from(first_source).unwrap_or(u32::MAX))
    }

    /// What has no mark of its own, such as a boolean, is shown by its key or else by what is `around` it.
    fn put_within(&self, value: &Node, around: Option<[u32; 3]>, first_source: u32) -> Node {
        let span = |known: Span, place: Option<[u32; 3]>| match place.filter(|_| known.line == 0) {
            Some([file, line, column]) => Span { source: file.saturating_add(first_source), line, column, length: 1 },
            None => known,
        };
        let (unmarked, place) = (Self::default(), self.at.or(self.key).or(around));
        let parts = self.parts.iter().chain(std::iter::repeat(&unmarked));
        let part = |(value, marks): (&Node, &Self)| marks.put_within(value, place, first_source);
        let data = match &value.data {
            Data::List(items) => Data::List(items.iter().zip(parts).map(part).collect()),
            Data::Map(entries) => {
                let pair = |(entry, marks): (&Entry, &Self)| {
                    let key_span = span(entry.key_span, marks.key.or(marks.at).or(place));
                    Entry::new(&entry.key, key_span, part((&entry.value, marks)))
                };
                Data::Map(entries.iter().zip(parts).map(pair).collect())
            }
            other => other.clone(),
        };
        Node { data, span: span(value.span, place) }
    }
}

/// The files of a node's hierarchy. Puppet does not tell which of them a value came from, so a value gets the place of
/// the first that has the same value under the same keys.
#[derive(Debug)]
pub struct HieraFiles {
    /// The files, as spans name them.
    pub sources: Vec<Source>,
    /// The pairs at the top of the files, the highest level first.
    pairs: Vec<Entry>,
}

/// A written value, and where its key stands.
type Candidate<'n> = (Span, &'n Node);

impl HieraFiles {
    /// Parses the files, the highest level first. One that is no YAML or JSON gives no places.
    pub fn read(levels: Vec<File>) -> Self {
        let mut files = Files::new(Dialect::Psych);
        let roots: Vec<Node> = levels.into_iter().filter_map(|file| files.read(file).ok()).collect();
        let mut pairs: Vec<Entry> = roots.iter().filter_map(Node::as_map).flatten().cloned().collect();
        pairs.sort_by_key(|pair| !pair.key.starts_with("calicogen::"));
        Self { sources: files.sources, pairs }
    }

    /// The class's `parameters` with their places. They may have come through a profile or through kubeinstall.
    pub fn put_on_parameters(&self, parameters: &Node) -> Node {
        let pair = |entry: &Entry| {
            let is_for_it = |pair: &&Entry| pair.key.contains("calico") && pair.key.ends_with(entry.key.as_str());
            let is_its_own = |pair: &&Entry| {
                pair.key.starts_with("calicogen::") || !pair.value.as_str().is_some_and(is_interpolated)
            };
            let candidates = self.pairs.iter().filter(is_for_it).filter(is_its_own).map(candidate);
            let (key_span, value) = self.put_on(&entry.value, candidates.collect());
            Entry::new(&entry.key, key_span, value)
        };
        parameters
            .as_map()
            .map_or_else(|| parameters.clone(), |pairs| Data::Map(pairs.iter().map(pair).collect()).into())
    }

    /// An inventory, or a list of them, with its places. Under any key there may be one, or a part of one.
    pub fn put_on_inventory(&self, inventory: &Node) -> Node {
        if let Some(items) = inventory.as_list() {
            return Data::List(items.iter().map(|item| self.put_on_inventory(item)).collect()).into();
        }
        let written = self.pairs.iter().flat_map(|pair| match pair.value.as_list() {
            Some(items) => items.iter().map(|item| (item.span, item)).collect(),
            None => vec![candidate(pair)],
        });
        let is_related = |(_, written): &Candidate<'_>| {
            shares_a_value(written, inventory) || (written.as_map().is_some() && reads_as(written, inventory))
        };
        self.put_on(inventory, written.filter(is_related).collect()).1
    }

    /// The place of a value's key, and the value with its places.
    fn put_on(&self, value: &Node, written: Vec<Candidate<'_>>) -> (Span, Node) {
        let mut candidates = Vec::new();
        written.into_iter().for_each(|written| self.add(written, &mut candidates, 0));
        if candidates.is_empty() && value.as_map().is_some_and(|pairs| !pairs.is_empty()) {
            // A profile may have built the inventory around a map that it has looked up.
            let is_it = |(_, written): &Candidate<'_>| shares_a_value(written, value) && reads_as(written, value);
            candidates.extend(self.pairs.iter().map(candidate).find(is_it));
        }
        let whole = candidates.iter().find(|(_, written)| reads_as(written, value));
        let mut first_part = None;
        let mut part = |value: &Node, written: Vec<Candidate<'_>>| {
            let (key_span, value) = self.put_on(value, written);
            first_part = first_part.or(Some(key_span).filter(|span| span.line > 0));
            (key_span, value)
        };
        let data = match &value.data {
            Data::Map(entries) => {
                let pair = |entry: &Entry| {
                    let written = candidates.iter().filter_map(|(_, map)| map.entry(&entry.key)).map(candidate);
                    let (key_span, value) = part(&entry.value, written.collect());
                    Entry::new(&entry.key, key_span, value)
                };
                Data::Map(entries.iter().map(pair).collect())
            }
            Data::List(items) => {
                // Hiera's `deep` joins the lists of several levels.
                let joined = || candidates.iter().filter_map(|(_, list)| list.as_list()).flatten();
                let item = |(index, item): (usize, &Node)| {
                    let in_whole = whole.and_then(|(_, list)| list.as_list()?.get(index));
                    let exact = || joined().find(|written| scalars::reads_as(written, item, Dialect::Psych, |_| false));
                    let written = in_whole.or_else(exact).or_else(|| joined().find(|written| reads_as(written, item)));
                    part(item, written.map(|written| (written.span, written)).into_iter().collect()).1
                };
                Data::List(items.iter().enumerate().map(item).collect())
            }
            other => other.clone(),
        };
        let in_part =
            first_part.and_then(|part| candidates.iter().find(|(_, written)| written.span.source == part.source));
        let (key_span, span) =
            whole.or(in_part).map(|(key_span, written)| (*key_span, written.span)).unwrap_or_default();
        (key_span, Node { data, span })
    }

    /// Adds a candidate, or the values of the key that it is only a reference to.
    fn add<'n>(&'n self, written: Candidate<'n>, candidates: &mut Vec<Candidate<'n>>, depth: usize) {
        const DEEPEST: usize = 4;
        let text = written.1.as_str().unwrap_or_default();
        let call =
            references(text).find(|(range, _)| range.len() == text.len()).and_then(|(_, inside)| function(inside));
        let targets = self.pairs.iter().filter(|pair| depth < DEEPEST && call.is_some_and(|(_, key)| pair.key == key));
        let earlier = candidates.len();
        targets.for_each(|pair| self.add(candidate(pair), candidates, depth + 1));
        if candidates.len() == earlier {
            candidates.push(written);
        }
    }
}

fn candidate(pair: &Entry) -> Candidate<'_> {
    (pair.key_span, &pair.value)
}

/// Whether Hiera replaces a text, by interpolation or by decrypting it.
fn is_interpolated(text: &str) -> bool {
    text.contains("%{") || Cipher::of(text).is_some()
}

fn reads_as(written: &Node, value: &Node) -> bool {
    scalars::reads_as(written, value, Dialect::Psych, is_interpolated)
}

/// Whether a written value has the same as `value` somewhere under the same keys.
fn shares_a_value(written: &Node, value: &Node) -> bool {
    fn shares(written: &Node, value: &Node, depth: usize) -> bool {
        match (&written.data, &value.data) {
            (Data::Map(pairs), Data::Map(_)) if !pairs.is_empty() => pairs
                .iter()
                .any(|pair| value.entry(&pair.key).is_some_and(|entry| shares(&pair.value, &entry.value, depth + 1))),
            (Data::List(written), Data::List(items)) => {
                written.first().is_some_and(|first| items.iter().any(|item| reads_as(first, item)))
            }
            // So far down, the keys alone show what a reference stands for.
            _ if depth >= 2 => reads_as(written, value),
            _ => scalars::reads_as(written, value, Dialect::Psych, |_| false),
        }
    }
    shares(written, value, 0)
}
