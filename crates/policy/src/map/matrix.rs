//! The access of every pair of parties.

use std::ops::Range;

use calicogen_core::net::Family;
use rustc_hash::FxHashMap;

use super::error::{MapError, check_namespaces};
use super::layout::{Cell, Pairs};
use super::parties::{self, FamilyMap, Party};
use super::paths::Paths;
use crate::model::{End, Model, Numbered, Outcome, Packets, PathFinder, Plan, ReplicaGrouper, Walk};
use crate::objects::{Direction, Side};
use crate::sets::Traffic;

/// What one party may send to another. The rest is denied.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Access {
    /// What is sure to get through.
    pub allowed: Traffic,
    /// What the input does not decide.
    pub undecided: Traffic,
}

impl Access {
    fn of(Outcome { maybe_allowed, maybe_denied }: &Outcome) -> Self {
        Self { allowed: maybe_allowed.without(maybe_denied), undecided: maybe_allowed.intersection(maybe_denied) }
    }

    /// Whether everything is denied.
    pub fn is_closed(&self) -> bool {
        self.allowed.is_empty() && self.undecided.is_empty()
    }
}

/// One cell of a [`Map`].
#[derive(Debug, Clone, Copy)]
pub struct Connection<'a> {
    /// The IP family.
    pub family: Family,
    /// Who connects.
    pub from: &'a Party,
    /// To whom.
    pub to: &'a Party,
    /// On what.
    pub access: &'a Access,
    /// The same for all connections with this access.
    pub(super) access_number: usize,
}

/// The access between all workloads, host endpoints and the outside ranges that rules tell apart.
#[derive(Debug)]
pub struct Map<'m> {
    pub(super) model: &'m Model<'m>,
    pub(super) families: Vec<FamilyMap>,
    pub(super) walks: Numbered<Walk>,
    pub(super) accesses: Numbered<Access>,
    pub(super) namespaces: Vec<String>,
    pub(super) sources: Vec<String>,
}

impl<'m> Map<'m> {
    /// The map of the workloads in `namespaces`, or in all if that is empty.
    pub fn new(model: &'m Model<'m>, namespaces: &[String]) -> Result<Self, MapError> {
        check_namespaces(namespaces, &[model])?;
        Self::with(model, namespaces, &ReplicaGrouper::new(&[model]), Pairs::All)
    }

    /// Names the files or the cluster that it is a map of, for the page to say.
    #[must_use]
    pub fn of_sources(self, sources: Vec<String>) -> Self {
        Self { sources, ..self }
    }

    pub(super) fn with(
        model: &'m Model<'m>,
        namespaces: &[String],
        grouper: &ReplicaGrouper<'_>,
        pairs: Pairs,
    ) -> Result<Self, MapError> {
        let (families, sources, walks, accesses) = Default::default();
        let mut map = Self { model, families, walks, accesses, namespaces: namespaces.to_vec(), sources };
        let finder = (model.state.has_hosts() || !grouper.hosts.is_empty()).then(|| PathFinder::new(model));
        for mut family_map in parties::by_family(model, namespaces, grouper, pairs)? {
            family_map.cells = map.cells_from_own_policies(&family_map);
            finder.iter().for_each(|finder| map.follow_paths(finder, &mut family_map));
            map.families.push(family_map);
        }
        Ok(map)
    }

    /// Every pair that policy applies to, closed ones too: by family, source and destination.
    pub fn connections(&self) -> impl Iterator<Item = Connection<'_>> {
        self.families.iter().flat_map(move |family_map| {
            family_map.layout.all().filter_map(move |(from, to)| self.connection(family_map, from, to))
        })
    }

    /// The workloads on their node's network. No pod policy applies to them, so they have no row.
    pub fn host_network_workloads(&self) -> Vec<String> {
        parties::on_host_network(self.model, &self.namespaces)
    }

    pub(super) fn open_connections(&self) -> impl Iterator<Item = Connection<'_>> {
        self.connections().filter(|connection| !connection.access.is_closed())
    }

    pub(super) fn connection<'a>(
        &'a self,
        family_map: &'a FamilyMap,
        from: usize,
        to: usize,
    ) -> Option<Connection<'a>> {
        let access_number = family_map.cell(from, to)?.access as usize;
        let (from, to) = (&family_map.parties[from], &family_map.parties[to]);
        Some(Connection { family: family_map.family, from, to, access: &self.accesses[access_number], access_number })
    }

    /// Works out again the cells whose verdict depends on the nodes along the way.
    fn follow_paths(&mut self, finder: &PathFinder<'m>, family_map: &mut FamilyMap) {
        let paths = Paths::new(finder, family_map);
        let mut known = FxHashMap::default();
        for ((from, to), cell) in family_map.layout.all().zip(&mut family_map.cells) {
            let Some(key) = paths.key(from, to) else { continue };
            *cell = *known.entry((key, cell.egress, cell.ingress)).or_insert_with(|| {
                let (outcome, walks) = paths.evaluate(from, to);
                let [egress, ingress] = walks.map(|walk| self.walks.insert_full(walk).0 as u32);
                Cell { egress, ingress, access: self.accesses.insert_full(Access::of(&outcome)).0 as u32 }
            });
        }
    }

    /// The cells as the policies of their two ends alone decide them.
    fn cells_from_own_policies(&mut self, &FamilyMap { family, ref ends, layout, .. }: &FamilyMap) -> Vec<Cell> {
        let (model, traffic) = (self.model, &Traffic::everything());
        let mut cells = vec![Cell::default(); layout.size()];
        let mut peers = Peers { model, ends, fits: FxHashMap::default() };
        for (own, end) in ends.iter().enumerate() {
            for direction in Direction::BOTH {
                let plan = model.plan(end.endpoint, direction);
                let mut walk_of_kind = FxHashMap::default();
                for (peer, kind) in layout.peers(own).zip(peers.kinds(&plan, layout.peers(own))) {
                    let (from, to) = direction.own_and_peer(own, peer);
                    let packets =
                        Packets { source: &ends[from], destination: &ends[to], family, traffic, source_port: None };
                    let new_walk = || self.walks.insert_full(model.walk(Walk::default(), &plan, &packets)).0 as u32;
                    let Some(cell) = layout.index(from, to).map(|index| &mut cells[index]) else { continue };
                    let slot = if direction == Direction::Egress { &mut cell.egress } else { &mut cell.ingress };
                    *slot = *walk_of_kind.entry(kind).or_insert_with(new_walk);
                }
            }
        }
        let mut access_of = FxHashMap::default();
        for cell in &mut cells {
            let (egress, ingress) = (&self.walks[cell.egress as usize], &self.walks[cell.ingress as usize]);
            let new_access = || self.accesses.insert_full(Access::of(&egress.outcome.then(&ingress.outcome))).0 as u32;
            cell.access = *access_of.entry((cell.egress, cell.ingress)).or_insert_with(new_access);
        }
        cells
    }
}

/// Sorts peers into the few kinds that one plan can tell apart, so that each kind is walked once.
struct Peers<'a> {
    model: &'a Model<'a>,
    ends: &'a [End],
    /// For each side of a rule: a number for how each end meets it.
    fits: FxHashMap<Side, Vec<u16>>,
}

impl Peers<'_> {
    /// Every end that has rules must be given the same `peers`.
    fn kinds(&mut self, plan: &Plan, peers: Range<usize>) -> Vec<u32> {
        let (model, ends) = (self.model, &self.ends[peers]);
        let mut kinds = vec![0; ends.len()];
        let sides: Numbered<&Side> = model.rules(plan).map(|rule| rule.peer(plan.direction)).collect();
        for side in sides.into_iter().filter(|side| !side.is_any()) {
            let fits = self.fits.entry(side.clone()).or_insert_with(|| {
                let mut distinct = Numbered::default();
                ends.iter().map(|end| distinct.insert_full(model.match_with_service(side, end)).0 as u16).collect()
            });
            let mut split = FxHashMap::default();
            for (kind, &fit) in kinds.iter_mut().zip(fits.iter()) {
                let fresh = split.len() as u32;
                *kind = *split.entry((*kind, fit)).or_insert(fresh);
            }
        }
        kinds
    }
}
