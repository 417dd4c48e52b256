//! Tables, chains and their entries.

use std::collections::BTreeMap;
use std::fmt;
use std::net::IpAddr;
use std::sync::Arc;

use compact_str::CompactString;
use sha2::{Digest, Sha256};

use super::members::Set;
use crate::model::Doubt;
use crate::objects::{Action, Direction, Name, PolicyKey};
use crate::sets::{Addresses, Families, Traffic};

/// The name of a table, a chain or a set. It follows from what the thing is for, not from what it holds, so it stays
/// the same when pods come and go.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id(pub(super) u64);

impl Id {
    pub(super) fn of(purpose: impl AsRef<[u8]>) -> Self {
        Self(Sha256::digest(purpose).iter().take(8).fold(0, |id, &byte| id << 8 | u64::from(byte)))
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

/// The rules of every pod. Equal inputs give equal tables, in whatever order they came.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Tables {
    /// Which tables each pod uses.
    pub pods: BTreeMap<Name, PodTables>,
    /// The tables that some pod uses.
    pub tables: BTreeMap<Id, Arc<Table>>,
    /// The chains that some table lists.
    pub chains: BTreeMap<Id, Arc<Chain>>,
    /// The sets that some chain refers to.
    pub sets: BTreeMap<Id, Arc<Set>>,
}

/// The tables of one pod. A direction without one allows everything.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PodTables {
    /// Its addresses; none for a workload that has none yet.
    pub addresses: Vec<IpAddr>,
    /// The table for connections to it.
    pub ingress: Option<Id>,
    /// The table for connections from it.
    pub egress: Option<Id>,
}

impl PodTables {
    /// The table of one direction.
    pub fn table(&self, direction: Direction) -> Option<Id> {
        if direction == Direction::Ingress { self.ingress } else { self.egress }
    }
}

/// What the first packet of a connection meets in one direction. One that passes every tier is allowed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Table {
    /// The direction, as the pod sees it.
    pub direction: Direction,
    /// The tiers, first to last.
    pub tiers: Vec<TierChains>,
}

/// One tier of a [`Table`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TierChains {
    /// The tier's name.
    pub name: CompactString,
    /// The chains, first to last.
    pub chains: Vec<Id>,
    /// Whether a packet that no entry allows, denies or passes is dropped. If not, it goes on to the next tier.
    pub drops_rest: bool,
}

/// The rules of one policy for one direction, without those that no packet can reach.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Chain {
    /// The policy that the rules are from.
    pub policy: PolicyKey,
    /// The direction, as the pod sees it.
    pub direction: Direction,
    /// The entries, first to last. There is at least one.
    pub entries: Vec<Entry>,
}

/// One rule of a [`Chain`]. Every part must match.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    /// What happens on a match.
    pub action: Action,
    /// The IP families that it applies to.
    pub families: Families,
    /// The protocols, with destination ports or ICMP messages.
    pub traffic: Traffic,
    /// The source port, for each protocol; `None` for any.
    pub source_ports: Option<Traffic>,
    /// What the source must be.
    pub source: Filter,
    /// What the destination must be.
    pub destination: Filter,
    /// Set if the rule has a further condition that a packet filter cannot test.
    pub doubt: Option<Doubt>,
    /// The indices, in the policy's list for this direction, of the rules that were merged into this entry.
    pub rules: Vec<usize>,
}

/// What an [`Entry`] asks of the source or of the destination.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Filter {
    /// The address is one of these; `None` for any.
    pub nets: Option<Addresses>,
    /// It is in each of these sets.
    pub sets: Vec<Id>,
    /// It is in none of these sets.
    pub not_sets: Vec<Id>,
}

impl Entry {
    /// The sets that the entry refers to.
    pub fn sets(&self) -> impl Iterator<Item = Id> {
        [&self.source, &self.destination]
            .into_iter()
            .flat_map(|filter| filter.sets.iter().chain(&filter.not_sets))
            .copied()
    }
}

impl Chain {
    /// The rules behind one of its entries, such as `ingress[0], ingress[2]`.
    pub fn rules_text(&self, entry: &Entry) -> String {
        entry.rules.iter().map(|rule| format!("{}[{rule}]", self.direction)).collect::<Vec<_>>().join(", ")
    }
}
