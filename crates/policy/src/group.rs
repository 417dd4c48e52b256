//! Gathers values under their keys. Each list keeps the order in which its values came.

use std::collections::BTreeMap;
use std::hash::Hash;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

/// Lists of values by key. The keys are in the order in which they first came.
pub(crate) type Grouped<K, V> = IndexMap<K, Vec<V>, FxBuildHasher>;

pub(crate) fn grouped<K: Hash + Eq, V>(pairs: impl IntoIterator<Item = (K, V)>) -> Grouped<K, V> {
    let mut groups = Grouped::default();
    pairs.into_iter().for_each(|(key, value)| groups.entry(key).or_default().push(value));
    groups
}

/// Like [`grouped`], with the keys sorted.
pub(crate) fn sorted_groups<K: Ord, V>(pairs: impl IntoIterator<Item = (K, V)>) -> BTreeMap<K, Vec<V>> {
    let mut groups: BTreeMap<K, Vec<V>> = BTreeMap::new();
    pairs.into_iter().for_each(|(key, value)| groups.entry(key).or_default().push(value));
    groups
}
