//! The connections that a change opens and closes.

use std::fmt;

use calicogen_core::net::Family;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::error::{MapError, check_namespaces};
use super::labels::{label, pair};
use super::layout::Pairs;
use super::matrix::{Access, Connection, Map};
use super::parties::FamilyMap;
use crate::model::{Model, ReplicaGrouper};
use crate::sets::Traffic;

/// How the access of one pair changes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Shift {
    /// The IP family.
    pub family: Family,
    /// Who connects.
    pub from: String,
    /// To whom.
    pub to: String,
    /// What was denied, and is allowed.
    pub opened: Traffic,
    /// What was allowed, and is denied.
    pub closed: Traffic,
    /// What is undecided on one side only, and so may have changed.
    pub undecided: Traffic,
}

impl Shift {
    fn of(connection: &Connection<'_>, before: &Access, after: &Access) -> Self {
        let gained = |old: &Access, new: &Access| new.allowed.without(&old.allowed).without(&old.undecided);
        Self {
            family: connection.family,
            from: connection.from.name.clone(),
            to: connection.to.name.clone(),
            opened: gained(before, after),
            closed: gained(after, before),
            undecided: before.undecided.without(&after.undecided).union(&after.undecided.without(&before.undecided)),
        }
    }
}

/// What differs between two maps. A workload that only one side has is closed on the other.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Difference {
    /// The pairs that change, by family, source and destination.
    pub shifts: Vec<Shift>,
    blocked: Traffic,
}

impl Difference {
    /// Compares the workloads in `namespaces`, or in all if that is empty.
    pub fn between(before: &Model<'_>, after: &Model<'_>, namespaces: &[String]) -> Result<Self, MapError> {
        check_namespaces(namespaces, &[before, after])?;
        // Both maps group pods and split addresses alike, so their rows can be matched by name.
        let grouper = ReplicaGrouper::new(&[before, after]);
        let [old, new] = [before, after].map(|model| Map::with(model, namespaces, &grouper, Pairs::All));
        let (old, new) = (old?, new?);
        let (old_rows, new_rows) = (RowsByName::new(&old), RowsByName::new(&new));
        let closed = Access::default();
        let mut shifts = Vec::new();
        for connection in new.connections() {
            let Some(was) = old_rows.access(&connection, &closed) else { continue };
            if was != connection.access {
                shifts.push(Shift::of(&connection, was, connection.access));
            }
        }
        for connection in old.open_connections().filter(|connection| new_rows.find(connection).is_none()) {
            shifts.push(Shift::of(&connection, connection.access, &closed));
        }
        shifts.sort_by(|a, b| (a.family, &a.from, &a.to).cmp(&(b.family, &b.from, &b.to)));
        let blocked = before.state.settings.blocked_egress().intersection(&after.state.settings.blocked_egress());
        Ok(Self { shifts, blocked })
    }

    /// The shifts as JSON.
    pub fn to_json(&self) -> Value {
        let shift = |shift: &Shift| {
            json!({
                "from": shift.from,
                "to": shift.to,
                "ip_version": shift.family.version(),
                "opened": shift.opened.list(),
                "closed": shift.closed.list(),
                "undecided": shift.undecided.list(),
            })
        };
        json!({"changes": Value::from_iter(self.shifts.iter().map(shift))})
    }
}

impl fmt::Display for Difference {
    /// One line for each pair and kind of change: first all that opens, then all that closes.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = |word: &str, part: fn(&Shift) -> &Traffic| {
            self.shifts.iter().filter(|shift| !part(shift).is_empty()).try_for_each(|shift| {
                let pair = pair(&shift.from, &shift.to, shift.family);
                writeln!(f, "{word} {pair}: {}", label(part(shift), &self.blocked))
            })
        };
        lines("+ opened", |shift| &shift.opened)?;
        lines("- closed", |shift| &shift.closed)?;
        lines("? undecided", |shift| &shift.undecided)
    }
}

/// Finds in one map the pairs of another.
struct RowsByName<'a> {
    map: &'a Map<'a>,
    by_name: FxHashMap<(Family, &'a str), (&'a FamilyMap, usize)>,
}

impl<'a> RowsByName<'a> {
    fn new(map: &'a Map<'a>) -> Self {
        let rows = |family_map: &'a FamilyMap| {
            let parties = family_map.parties.iter().enumerate();
            parties.map(move |(row, party)| ((family_map.family, party.name.as_str()), (family_map, row)))
        };
        Self { map, by_name: map.families.iter().flat_map(rows).collect() }
    }

    fn find(&self, like: &Connection<'_>) -> Option<(&'a FamilyMap, usize, usize)> {
        let row = |name: &str| self.by_name.get(&(like.family, name)).copied();
        let ((family_map, from), (_, to)) = (row(&like.from.name)?, row(&like.to.name)?);
        Some((family_map, from, to))
    }

    /// The access of the same pair here: `closed` if a party is missing, `None` if no policy can apply to it.
    fn access(&self, like: &Connection<'_>, closed: &'a Access) -> Option<&'a Access> {
        let Some((family_map, from, to)) = self.find(like) else { return Some(closed) };
        self.map.connection(family_map, from, to).map(|connection| connection.access)
    }
}
