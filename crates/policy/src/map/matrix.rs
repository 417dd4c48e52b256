//! The access of every pair of parties.

use std::ops::Range;

use calicogen_core::net::Family;
use rustc_hash::FxHashMap;

use super::error::{MapError, check_namespaces};
use super::layout::{Layout, Pairs};
use super::parties::{self, Party, PartyKind, Rows};
use super::paths::{Passage, Paths};
use crate::model::{End, Model, Numbered, Packets, Plan, ReplicaGrouper, Router, Walk};
use crate::objects::{Direction, Side};
use crate::sets::{Addresses, Traffic};

/// What one party may send to another. The rest is denied.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Access {
    /// What is sure to get through.
    pub allowed: Traffic,
    /// What the input does not decide.
    pub undecided: Traffic,
}

impl Access {
    fn of(egress: &Walk, ingress: &Walk) -> Self {
        let possible = egress.maybe_allowed.intersection(&ingress.maybe_allowed);
        let allowed = possible.without(&egress.maybe_denied).without(&ingress.maybe_denied);
        Self { undecided: possible.without(&allowed), allowed }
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

/// The numbers of what a pair's packets meet at each end, and of the result.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Cell {
    pub(super) egress: u32,
    pub(super) ingress: u32,
    pub(super) access: u32,
}

/// The part of a map for one IP family.
#[derive(Debug)]
pub(super) struct FamilyMap {
    pub(super) family: Family,
    pub(super) parties: Vec<Party>,
    /// For each party, an end that stands for it.
    pub(super) ends: Vec<End>,
    /// The addresses of the outside parties, which come last.
    pub(super) outside: Vec<Addresses>,
    pub(super) layout: Layout,
    pub(super) cells: Vec<Cell>,
}

impl FamilyMap {
    /// `None` where policy has no say: between two outside ranges, and from a single pod to itself.
    pub(super) fn cell(&self, from: usize, to: usize) -> Option<Cell> {
        let source = &self.parties[from];
        let alone = from == to && source.pods.len() < 2 && source.kind != PartyKind::Template;
        self.layout.index(from, to).filter(|_| !alone).map(|index| self.cells[index])
    }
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
        let router = model.state.has_hosts().then(|| Router::new(model));
        for Rows { family, parties, ends, outside, layout } in parties::by_family(model, namespaces, grouper, pairs)? {
            let cells = map.fill(family, &ends, layout);
            map.families.push(FamilyMap { family, parties, ends, outside, layout, cells });
            router.iter().for_each(|router| map.follow_paths(router));
        }
        Ok(map)
    }

    /// Every pair that policy has a say in, closed ones too: by family, source and destination.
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

    /// Redoes the cells of the last family that nodes have a say in.
    fn follow_paths(&mut self, router: &Router<'m>) {
        let Some(FamilyMap { family, parties, ends, layout, cells, .. }) = self.families.last_mut() else { return };
        let paths = Paths::new((self.model, router), *family, parties, ends);
        let mut known = FxHashMap::default();
        for ((from, to), cell) in layout.all().zip(cells) {
            let Some(key) = paths.key(from, to) else { continue };
            *cell = *known.entry((key, cell.egress, cell.ingress)).or_insert_with(|| {
                let Passage { egress, ingress, maybe_allowed, maybe_denied } = paths.passage(from, to);
                let allowed = maybe_allowed.without(&maybe_denied);
                let access = Access { undecided: maybe_allowed.without(&allowed), allowed };
                let [egress, ingress] = [egress, ingress].map(|walk| self.walks.insert_full(walk).0 as u32);
                Cell { egress, ingress, access: self.accesses.insert_full(access).0 as u32 }
            });
        }
    }

    fn fill(&mut self, family: Family, ends: &[End], layout: Layout) -> Vec<Cell> {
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
                    let new_walk = || self.walks.insert_full(model.walk(&plan, &packets)).0 as u32;
                    let Some(cell) = layout.index(from, to).map(|index| &mut cells[index]) else { continue };
                    let slot = if direction == Direction::Egress { &mut cell.egress } else { &mut cell.ingress };
                    *slot = *walk_of_kind.entry(kind).or_insert_with(new_walk);
                }
            }
        }
        let mut access_of = FxHashMap::default();
        for cell in &mut cells {
            let (egress, ingress) = (&self.walks[cell.egress as usize], &self.walks[cell.ingress as usize]);
            let new_access = || self.accesses.insert_full(Access::of(egress, ingress)).0 as u32;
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
                let fit = |end| {
                    (model.match_side(side, end), side.service.as_ref().map(|name| model.match_service(name, end)))
                };
                let mut distinct = Numbered::default();
                ends.iter().map(|end| distinct.insert_full(fit(end)).0 as u16).collect()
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
