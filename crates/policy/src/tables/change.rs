//! The difference between two sets of tables.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::members::Set;
use super::types::{Chain, Id, PodTables, Table, Tables};
use crate::objects::Name;

/// Something that is new, or different from before.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Update<K, V> {
    /// Its name.
    pub key: K,
    /// What it was; `None` if it is new.
    pub before: Option<V>,
    /// What it is now.
    pub after: V,
}

/// What happened to the things of one kind.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Delta<K, V> {
    /// Those that are new or different.
    pub updated: Vec<Update<K, V>>,
    /// Those that are gone, as they last were.
    pub removed: Vec<(K, V)>,
}

impl<K: Ord + Clone, V: PartialEq + Clone> Delta<K, V> {
    fn between(before: &BTreeMap<K, V>, after: &BTreeMap<K, V>) -> Self {
        let update = |(key, after): (&K, &V)| {
            let before = before.get(key);
            (before != Some(after)).then(|| Update { key: key.clone(), before: before.cloned(), after: after.clone() })
        };
        let gone = before.iter().filter(|(key, _)| !after.contains_key(key));
        Self {
            updated: after.iter().filter_map(update).collect(),
            removed: gone.map(|(key, value)| (key.clone(), value.clone())).collect(),
        }
    }

    fn apply(&self, map: &mut BTreeMap<K, V>) {
        for (key, _) in &self.removed {
            map.remove(key);
        }
        map.extend(self.updated.iter().map(|update| (update.key.clone(), update.after.clone())));
    }

    /// Whether nothing happened.
    pub fn is_empty(&self) -> bool {
        self.updated.is_empty() && self.removed.is_empty()
    }
}

/// What a renderer must do to get from its tables to the present ones.
///
/// Apply updates from sets to pods and then removals from pods to sets, and nothing ever refers to what is missing.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Change {
    /// Whether to forget everything first. The change then holds all that there is, even if that is nothing.
    pub resync: bool,
    /// Sets. [`Set::without`] gives the members that came and went.
    pub sets: Delta<Id, Arc<Set>>,
    /// The chains of the policies.
    pub chains: Delta<Id, Arc<Chain>>,
    /// The tables that list those chains.
    pub tables: Delta<Id, Arc<Table>>,
    /// Pods. A removed one comes with its last addresses.
    pub pods: Delta<Name, PodTables>,
}

impl Change {
    /// The change from `before` to `after`; a resync if there is no `before`.
    pub fn between(before: Option<&Tables>, after: &Tables) -> Self {
        let nothing = Tables::default();
        let (resync, before) = (before.is_none(), before.unwrap_or(&nothing));
        Self {
            resync,
            sets: Delta::between(&before.sets, &after.sets),
            chains: Delta::between(&before.chains, &after.chains),
            tables: Delta::between(&before.tables, &after.tables),
            pods: Delta::between(&before.pods, &after.pods),
        }
    }

    /// Whether there is nothing to do.
    pub fn is_empty(&self) -> bool {
        !self.resync && self.sets.is_empty() && self.chains.is_empty() && self.tables.is_empty() && self.pods.is_empty()
    }
}

impl Tables {
    /// Brings a copy of the tables up to date.
    pub fn apply(&mut self, change: &Change) {
        if change.resync {
            *self = Self::default();
        }
        change.sets.apply(&mut self.sets);
        change.chains.apply(&mut self.chains);
        change.tables.apply(&mut self.tables);
        change.pods.apply(&mut self.pods);
    }
}
