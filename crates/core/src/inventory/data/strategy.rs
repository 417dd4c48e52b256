//! Hiera's ways to merge the values of several levels. `deep` mirrors the gem deep_merge, which Puppet calls.

use std::cmp::Ordering;

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use crate::inventory::unknown;
use crate::text::node::{Data, Entry, Node};
use crate::text::wording::{listed, quoted};

const OPTIONS: [&str; 5] = ["strategy", "knockout_prefix", "merge_hash_arrays", "sort_merged_arrays", "merge_debug"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Strategy {
    First,
    Unique,
    Hash,
    Deep(Deep),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Deep {
    knockout_prefix: Option<String>,
    merge_hash_arrays: bool,
    sort_merged_arrays: bool,
}

impl Strategy {
    /// Reads the `merge` of an entry of `lookup_options`.
    pub(super) fn parse(merge: &Node) -> Result<Self, String> {
        let is_stray = |pair: &&Entry| !OPTIONS.contains(&pair.key.as_str());
        if let Some(stray) = merge.pairs().iter().find(is_stray) {
            return Err(format!("a merge has no option {}: there are {}", quoted(&stray.key), listed(OPTIONS, "and")));
        }
        let is_on = |key| merge.get(key).and_then(Node::as_bool).unwrap_or_default();
        match merge.get("strategy").unwrap_or(merge).as_str() {
            Some("first" | "default") => Ok(Self::First),
            Some("unique") => Ok(Self::Unique),
            Some("hash") => Ok(Self::Hash),
            Some("deep") => Ok(Self::Deep(Deep {
                knockout_prefix: merge.get("knockout_prefix").and_then(Node::as_str).map(str::to_owned),
                merge_hash_arrays: is_on("merge_hash_arrays"),
                sort_merged_arrays: is_on("sort_merged_arrays"),
            })),
            other => {
                let found = other.map_or_else(|| "this".to_owned(), quoted);
                Err(format!("{found} names no merge strategy: there are `first`, `unique`, `hash` and `deep`"))
            }
        }
    }

    /// Merges a value into the one of a `lower` level. It fails where Puppet does.
    pub(super) fn merge(&self, higher: Node, lower: Node) -> Result<Node, String> {
        let refusal = |name, found: &Node| format!("a `{name}` merge cannot take {}", found.describe());
        match self {
            Self::First => Ok(higher),
            Self::Deep(deep) => Ok(deep.merge(&higher, &lower)),
            _ if unknown::is(&higher) => Ok(higher),
            _ if unknown::is(&lower) => Ok(lower),
            Self::Unique if lower.as_map().is_some() || lower.is_null() => Err(refusal("unique", &lower)),
            Self::Unique => Ok(list(distinct(flattened(&higher).into_iter().chain(flattened(&lower))), &higher)),
            Self::Hash => match (higher.as_map(), lower.as_map()) {
                (Some(first), Some(second)) => {
                    let by_key: IndexMap<_, _> = second.iter().chain(first).map(|entry| (&entry.key, entry)).collect();
                    Ok(Node { data: Data::Map(by_key.into_values().cloned().collect()), span: higher.span })
                }
                (None, _) => Err(refusal("hash", &higher)),
                (_, None) => Err(refusal("hash", &lower)),
            },
        }
    }

    /// What becomes of a value where Hiera has only one place to look. With more places, and only one that has the key,
    /// `unique` leaves its repeats in.
    pub(super) fn single(&self, value: Node) -> Node {
        match value.as_list().filter(|_| *self == Self::Unique) {
            Some(items) => list(distinct(items.iter().cloned()), &value),
            None => value,
        }
    }

    /// What a lookup gives for the merged value.
    pub(super) fn finish(&self, value: Node) -> Node {
        if *self == Self::Unique && !unknown::is(&value) { list(flattened(&value), &value) } else { value }
    }
}

impl Deep {
    fn merge(&self, source: &Node, dest: &Node) -> Node {
        match (&source.data, &dest.data) {
            (Data::Null, _) => dest.clone(),
            (_, Data::Null | Data::Bool(false)) => source.clone(),
            (Data::Map(_) | Data::List(_), _) if unknown::is(dest) => dest.clone(),
            (Data::Map(entries), Data::Map(below)) => self.maps(source, entries, below),
            (Data::Map(entries), _) if entries.is_empty() => dest.clone(),
            // The first key puts the map in the place of `dest`, and the others are merged into it.
            (Data::Map(entries), _) => self.maps(source, &entries[1..], entries),
            (Data::List(items), Data::List(below)) => self.lists(source, items, below),
            (Data::List(items), _) => {
                list(items.iter().filter(|item| self.knocked_out(item).is_none()).cloned().collect(), source)
            }
            _ if self.knocked_out(source).is_some() => Node::text("", source.span),
            _ => source.clone(),
        }
    }

    fn maps(&self, source: &Node, entries: &[Entry], below: &[Entry]) -> Node {
        let mut by_key: IndexMap<_, _> = below.iter().map(|entry| (&entry.key, entry.clone())).collect();
        for entry in entries {
            let is_set = |value: &&Node| !matches!(value.data, Data::Null | Data::Bool(false));
            // A value that has nothing below it is merged into itself, which drops the repeats in its lists.
            let dest = by_key.get(&entry.key).map(|lower| &lower.value).filter(is_set).unwrap_or(&entry.value);
            let value = self.merge(&entry.value, dest);
            by_key.insert(&entry.key, Entry { value, ..entry.clone() });
        }
        Node { data: Data::Map(by_key.into_values().collect()), span: source.span }
    }

    fn lists(&self, source: &Node, items: &[Node], below: &[Node]) -> Node {
        let gone: FxHashSet<&str> = items.iter().filter_map(|item| self.knocked_out(item)).collect();
        let stays = |item: &&Node| {
            let name = self.knocked_out(item).or(item.as_str());
            !gone.contains("") && name.is_none_or(|name| !gone.contains(name))
        };
        let below: Vec<&Node> = below.iter().filter(stays).collect();
        let items: Vec<&Node> = items.iter().filter(|item| self.knocked_out(item).is_none()).collect();
        let mut merged = if self.merge_hash_arrays && items.iter().chain(&below).all(|item| item.as_map().is_some()) {
            let at = |index: usize| match (items.get(index), below.get(index)) {
                (Some(item), Some(lower)) => Some(self.merge(item, lower)),
                (item, lower) => item.or(lower).map(|&only| only.clone()),
            };
            (0..).map_while(at).collect()
        } else {
            distinct(below.into_iter().chain(items).cloned())
        };
        if self.sort_merged_arrays {
            merged.sort_by(order);
        }
        list(merged, source)
    }

    /// The text after the knockout prefix, if a value starts with that.
    fn knocked_out<'n>(&self, node: &'n Node) -> Option<&'n str> {
        node.as_str()?.strip_prefix(self.knockout_prefix.as_deref()?)
    }
}

fn order(a: &Node, b: &Node) -> Ordering {
    let number = |node: &Node| node.to_value().as_f64().unwrap_or_default();
    a.as_str().cmp(&b.as_str()).then_with(|| number(a).total_cmp(&number(b)))
}

fn list(items: Vec<Node>, like: &Node) -> Node {
    Node { data: Data::List(items.into()), span: like.span }
}

fn flattened(node: &Node) -> Vec<Node> {
    node.as_list().map_or_else(|| vec![node.clone()], |items| items.iter().flat_map(flattened).collect())
}

fn distinct(items: impl IntoIterator<Item = Node>) -> Vec<Node> {
    let mut seen = FxHashSet::default();
    items
        .into_iter()
        .filter(|item| seen.insert((item.to_value(), unknown::is_within(item).then_some(item.span))))
        .collect()
}
