//! Drops the entries that no packet reaches, and merges those that differ in one range.

use super::members::Members;
use super::sets::Sets;
use super::types::{Entry, Filter, Id};
use crate::objects::Action;
use crate::sets::{Addresses, Families, Traffic};

/// How many earlier entries one is compared with. Past it a table may be longer than it need be, but stays right, and
/// the time stays linear.
const LOOK_BACK: usize = 2048;

/// Shortens the entries of one policy.
pub(super) fn shorten(entries: Vec<Entry>, sets: &Sets<'_>) -> Vec<Entry> {
    let reachable = without_shadowed(entries, sets);
    let count = reachable.len();
    let merged = merge(reachable);
    // An entry that has grown may hide one that stands after it.
    if merged.len() < count { shorten(merged, sets) } else { merged }
}

fn without_shadowed(entries: Vec<Entry>, sets: &Sets<'_>) -> Vec<Entry> {
    let mut kept: Vec<Entry> = Vec::with_capacity(entries.len());
    for entry in entries {
        if !is_shadowed(&entry, kept.iter().rev(), sets) {
            kept.push(entry);
        }
    }
    kept
}

/// Whether the `earlier` entries, nearest first, together decide every packet that `entry` matches.
pub(super) fn is_shadowed<'e>(entry: &Entry, earlier: impl Iterator<Item = &'e Entry>, sets: &Sets<'_>) -> bool {
    let families = families_in_use(entry, sets);
    let whole = |filter: &Filter| filter.nets.clone().unwrap_or_else(|| families.addresses());
    let mut open_traffic = entry.traffic.clone();
    let mut open_addresses = [whole(&entry.source), whole(&entry.destination)];
    for other in earlier.take(LOOK_BACK) {
        if other.action == Action::Log || other.doubt.is_some() {
            if other.is_duplicate_of(entry) {
                return true;
            }
            continue;
        }
        if !other.traffic.overlaps(&entry.traffic) || !covers_ports(&other.source_ports, &entry.source_ports) {
            continue;
        }
        let covered =
            [covers(&other.source, &entry.source, sets), covers(&other.destination, &entry.destination, sets)];
        if covered == [true, true] && other.families.covers(families) {
            open_traffic = open_traffic.without(&other.traffic);
        }
        for (side, filter) in [&other.source, &other.destination].into_iter().enumerate() {
            let by_address_alone = filter.sets.is_empty() && filter.not_sets.is_empty();
            if covered[1 - side] && by_address_alone && other.traffic.covers(&entry.traffic) {
                let decided = filter.nets.clone().unwrap_or_else(|| other.families.addresses());
                open_addresses[side] = open_addresses[side].without(&decided);
            }
        }
        if open_traffic.is_empty() || open_addresses.iter().any(Addresses::is_empty) {
            return true;
        }
    }
    false
}

/// The families of an entry that each of its sets has members of. A workload without an address may get either.
fn families_in_use(entry: &Entry, sets: &Sets<'_>) -> Families {
    let of_members =
        |members: &Members| if members.unaddressed.is_empty() { members.addresses.families() } else { Families::BOTH };
    let of_set = |&id: &Id| sets.get(id).members.iter().map(of_members).reduce(Families::union);
    let required = entry.source.sets.iter().chain(&entry.destination.sets);
    required.filter_map(of_set).fold(entry.families, Families::intersection)
}

fn covers_ports(wide: &Option<Traffic>, narrow: &Option<Traffic>) -> bool {
    wide.as_ref().is_none_or(|wide| narrow.as_ref().is_some_and(|narrow| wide.covers(narrow)))
}

/// Whether all that passes `narrow` passes `wide`.
fn covers(wide: &Filter, narrow: &Filter, sets: &Sets<'_>) -> bool {
    let some_set_is =
        |within: &dyn Fn(&Members) -> bool| narrow.sets.iter().any(|&id| sets.get(id).members.iter().all(within));
    let nets_are_in = |addresses: &Addresses| narrow.nets.as_ref().is_some_and(|nets| addresses.covers(nets));
    let is_in_nets = |nets: &Addresses| {
        nets_are_in(nets) || some_set_is(&|members| members.unaddressed.is_empty() && nets.covers(&members.addresses))
    };
    let is_in_set = |id: &Id| {
        narrow.sets.contains(id) || {
            let set = sets.get(*id);
            some_set_is(&|members| set.members.iter().any(|other| members.is_among(other)))
                || (!set.has_ports && set.members.iter().any(|members| nets_are_in(&members.addresses)))
        }
    };
    wide.not_sets.iter().all(|id| narrow.not_sets.contains(id))
        && wide.nets.as_ref().is_none_or(is_in_nets)
        && wide.sets.iter().all(is_in_set)
}

/// Within a run of one action the order does not matter, so any two of its entries may become one.
fn merge(entries: Vec<Entry>) -> Vec<Entry> {
    let mut merged: Vec<Entry> = Vec::with_capacity(entries.len());
    for entry in entries {
        let mut run = merged.iter_mut().rev().take(LOOK_BACK).take_while(|other| other.action == entry.action);
        if !run.any(|other| other.absorb(&entry)) {
            merged.push(entry);
        }
    }
    merged
}

impl Entry {
    /// An entry that matches every packet.
    pub(super) fn any(action: Action) -> Self {
        Self {
            action,
            families: Families::BOTH,
            traffic: Traffic::everything(),
            source_ports: None,
            source: Filter::default(),
            destination: Filter::default(),
            doubt: None,
            rules: Vec::new(),
        }
    }

    /// An undecided entry has a condition that no field shows, such as an HTTP match, so it never counts as alike.
    fn differs_only_in_ranges(&self, other: &Self) -> bool {
        let same_sets = |a: &Filter, b: &Filter| a.sets == b.sets && a.not_sets == b.not_sets;
        (self.action, self.families, self.doubt, other.doubt) == (other.action, other.families, None, None)
            && self.source_ports == other.source_ports
            && same_sets(&self.source, &other.source)
            && same_sets(&self.destination, &other.destination)
    }

    fn is_duplicate_of(&self, other: &Self) -> bool {
        self.differs_only_in_ranges(other) && self.differences(other) == [false; 3]
    }

    fn differences(&self, other: &Self) -> [bool; 3] {
        [
            self.traffic != other.traffic,
            self.source.nets != other.source.nets,
            self.destination.nets != other.destination.nets,
        ]
    }

    /// Takes in `other` if the two differ only in their traffic, or only in the nets of one side.
    fn absorb(&mut self, other: &Self) -> bool {
        if !self.differs_only_in_ranges(other) {
            return false;
        }
        let possible = self.families.addresses();
        let union =
            |a: &Filter, b: &Filter| Some(a.nets.as_ref()?.union(b.nets.as_ref()?)).filter(|nets| *nets != possible);
        match self.differences(other) {
            [_, false, false] => self.traffic = self.traffic.union(&other.traffic),
            [false, true, false] => self.source.nets = union(&self.source, &other.source),
            [false, false, true] => self.destination.nets = union(&self.destination, &other.destination),
            _ => return false,
        }
        self.rules.extend(&other.rules);
        self.rules.sort();
        self.rules.dedup();
        true
    }
}
