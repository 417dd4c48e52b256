//! Who learns whose pod routes, by the rules of BIRD 1.6 in proto/bgp/attrs.c.
//!
//! Calico's nodes send each other every path, not only the best, so a route arrives if any path lets it through.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::net::Ipv4Addr;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::filter::{Advertisement, Rejection, Verdict};
use super::group::End;
use super::pools::PodPool;
use super::topology::Topology;
use crate::calico::directions::Direction;

/// Where the routes to one group's blocks of one pool do not arrive.
#[derive(Debug, Clone)]
pub struct Gap<'a> {
    /// The position of the pool.
    pub pool: usize,
    /// The position of the group that has the pods.
    pub from: usize,
    /// For each group, whether it surely lacks them: no node advertises them to it, and it has no outside peer that
    /// might.
    pub lacking: Vec<bool>,
    /// A filter's rule that is in the way, if they would get further without any filter.
    pub hidden_by: Option<Rejection<'a>>,
}

impl Gap<'_> {
    /// The groups that surely lack the routes.
    pub fn groups(&self) -> impl Iterator<Item = usize> {
        (0..self.lacking.len()).filter(|&group| self.lacking[group])
    }
}

/// The pod routes that BGP does not bring to every node.
#[derive(Debug, Clone)]
pub struct Routes<'a> {
    /// In the order of the groups that have the pods.
    pub gaps: Vec<Gap<'a>>,
}

impl<'a> Routes<'a> {
    /// Follows the routes of each group and pool.
    pub fn of(topology: &Topology<'a>) -> Self {
        let mut propagations: FxHashMap<usize, Propagation<'_, 'a>> = FxHashMap::default();
        let mut gaps = Vec::new();
        for (from, group) in topology.groups.iter().enumerate() {
            for &position in &group.traits.pools {
                let pool = &topology.pools[position];
                if pool.needs_bgp && group.speaks(pool.family) {
                    let propagation =
                        propagations.entry(position).or_insert_with(|| Propagation::new(topology, position, true));
                    gaps.extend(propagation.gap(from));
                }
            }
        }
        Self { gaps }
    }

    /// The gaps in the routes to one group's pods.
    pub fn from(&self, group: usize) -> &[Gap<'a>] {
        let [start, end] = [group, group + 1].map(|group| self.gaps.partition_point(|gap| gap.from < group));
        &self.gaps[start..end]
    }

    /// The groups whose routes this one surely lacks, some of them more than once.
    pub fn lacked_by(&self, group: usize) -> impl Iterator<Item = usize> {
        self.gaps.iter().filter(move |gap| gap.lacking[group]).map(|gap| gap.from)
    }
}

/// How a node learned a route, which decides whom it may advertise it to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Source {
    Own,
    External,
    /// Over iBGP, from a client of this reflector.
    Client,
    /// Over iBGP, from anyone else.
    Internal,
}

impl Source {
    fn of(end: End) -> Self {
        match end.is_internal() {
            false => Self::External,
            true if end.has_client => Self::Client,
            true => Self::Internal,
        }
    }
}

/// The part of a route's AS_PATH and CLUSTER_LIST that all its paths to a node have in common. Since the rest is left
/// out, the model may let a route through that BIRD would drop as a loop, but never drops one that BIRD would keep.
#[derive(Debug, Clone, Default)]
struct Attributes {
    as_path: SmallVec<[u32; 4]>,
    cluster_list: SmallVec<[Ipv4Addr; 4]>,
}

impl Attributes {
    /// Keeps what `other` has too, and says whether that is less.
    fn narrow(&mut self, other: &Self) -> bool {
        let before = self.as_path.len() + self.cluster_list.len();
        self.as_path.retain(|system| other.as_path.contains(system));
        self.cluster_list.retain(|cluster| other.cluster_list.contains(cluster));
        self.as_path.len() + self.cluster_list.len() < before
    }
}

/// Whether a search follows only the first path to each group, or all of them.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Paths {
    /// This is much quicker among many reflectors, and may miss groups that only a later path leads on to.
    First,
    All,
}

/// How far some routes have come.
#[derive(Default)]
struct Reach<'a> {
    groups: FxHashSet<usize>,
    /// Whether they are advertised to an outside router.
    leaves: bool,
    /// The first rule that kept them from each group, and under `None` from an outside router.
    rejections: FxHashMap<Option<usize>, Rejection<'a>>,
}

/// Follows one pool's routes from group to group.
struct Propagation<'t, 'a> {
    topology: &'t Topology<'a>,
    position: usize,
    pool: &'t PodPool<'a>,
    applies_filters: bool,
    /// The groups that peer in the pool's family, and so need its routes.
    receivers: Vec<usize>,
    /// The groups that take the routes from an outside router, if it offers them.
    border_groups: FxHashSet<usize>,
    /// Those, and the groups that they pass them on to.
    from_outside: Reach<'a>,
}

impl<'t, 'a> Propagation<'t, 'a> {
    fn new(topology: &'t Topology<'a>, position: usize, applies_filters: bool) -> Self {
        let pool = &topology.pools[position];
        let receivers =
            (0..topology.groups.len()).filter(|&group| topology.groups[group].speaks(pool.family)).collect();
        let (border_groups, from_outside) = Default::default();
        let mut propagation =
            Self { topology, position, pool, applies_filters, receivers, border_groups, from_outside };
        let (mut reach, mut seeds) = (Reach::default(), Vec::new());
        for &group in &propagation.receivers {
            for end in propagation.outside_ends(group) {
                if propagation.passes(end, Direction::Ingress, true, Some(group), &mut reach) {
                    seeds.push((group, Source::of(end)));
                }
            }
        }
        propagation.border_groups = seeds.iter().map(|&(group, _)| group).collect();
        reach.groups.clone_from(&propagation.border_groups);
        propagation.from_outside = propagation.follow(seeds, reach, Paths::All);
        propagation
    }

    fn gap(&self, from: usize) -> Option<Gap<'a>> {
        let (unreached, mut reach) = self.unreached(from);
        if unreached.is_empty() {
            return None;
        }
        let mut lacking = vec![false; self.topology.groups.len()];
        unreached.iter().for_each(|group| lacking[*group] = !self.border_groups.contains(group));
        let on_the_way_in =
            || unreached.iter().find_map(|&group| self.from_outside.rejections.get(&Some(group)).cloned());
        let has_left = reach.leaves;
        let rejection = unreached.iter().find_map(|&group| reach.rejections.remove(&Some(group)));
        let rejection = rejection.or_else(|| if has_left { on_the_way_in() } else { reach.rejections.remove(&None) });
        let unfiltered = || Self::new(self.topology, self.position, false).unreached(from).0.len();
        let hidden_by = rejection.filter(|_| unfiltered() < unreached.len());
        (hidden_by.is_some() || lacking.contains(&true)).then_some(Gap {
            pool: self.position,
            from,
            lacking,
            hidden_by,
        })
    }

    /// The groups that the routes of a member of `from` do not reach, not even through outside routers.
    fn unreached(&self, from: usize) -> (Vec<usize>, Reach<'a>) {
        let search = |paths| {
            let alone = (self.topology.groups[from].members.len() == 1).then_some(from);
            self.follow(
                vec![(from, Source::Own)],
                Reach { groups: alone.into_iter().collect(), ..Reach::default() },
                paths,
            )
        };
        let reach = Some(search(Paths::First)).filter(|reach| self.is_everywhere(reach));
        let reach = reach.unwrap_or_else(|| search(Paths::All));
        if self.is_everywhere(&reach) {
            return (Vec::new(), reach);
        }
        let is_reached =
            |group: &usize| reach.groups.contains(group) || (reach.leaves && self.from_outside.groups.contains(group));
        (self.receivers.iter().copied().filter(|group| !is_reached(group)).collect(), reach)
    }

    fn is_everywhere(&self, reach: &Reach<'_>) -> bool {
        reach.groups.len() == self.receivers.len()
            || (reach.leaves && self.from_outside.groups.len() == self.receivers.len())
    }

    fn follow(&self, seeds: Vec<(usize, Source)>, mut reach: Reach<'a>, paths: Paths) -> Reach<'a> {
        let mut attributes_at: FxHashMap<_, Attributes> =
            seeds.iter().map(|&seed| (seed, Attributes::default())).collect();
        let (mut queue, mut finished_lists) = (VecDeque::from(seeds), FxHashSet::default());
        while let Some((group, source)) = queue.pop_front().filter(|_| !self.is_everywhere(&reach)) {
            let (attributes, is_learned) = (attributes_at[&(group, source)].clone(), source != Source::Own);
            for end in self.outside_ends(group) {
                reach.leaves |= self.sent(group, source, &attributes, end).is_some()
                    && self.passes(end, Direction::Egress, is_learned, None, &mut reach);
            }
            // The other members of a group have learned the route in the same way.
            let sends_to_own_group = !is_learned && self.topology.groups[group].members.len() > 1;
            for (list, peers) in self.topology.neighbours(group, true) {
                if finished_lists.contains(&list) {
                    continue;
                }
                for &peer in peers.iter().filter(|&&peer| peer != group || sends_to_own_group) {
                    if self.is_everywhere(&reach) {
                        return reach;
                    }
                    if paths == Paths::First && reach.groups.contains(&peer) {
                        continue;
                    }
                    for (arrival, attributes) in self.arrivals(group, source, &attributes, peer, &mut reach) {
                        reach.groups.insert(peer);
                        let has_changed = match attributes_at.entry((peer, arrival)) {
                            Entry::Occupied(known) => known.into_mut().narrow(&attributes),
                            Entry::Vacant(unknown) => {
                                unknown.insert(attributes);
                                true
                            }
                        };
                        queue.extend(has_changed.then_some((peer, arrival)));
                    }
                }
                if paths == Paths::First && peers.iter().all(|peer| reach.groups.contains(peer)) {
                    finished_lists.insert(list);
                }
            }
        }
        reach
    }

    /// How `peer` learns a route that `group` has, over each session that lets it through.
    fn arrivals(
        &self,
        group: usize,
        source: Source,
        attributes: &Attributes,
        peer: usize,
        reach: &mut Reach<'a>,
    ) -> SmallVec<[(Source, Attributes); 1]> {
        let (topology, family, mut arrivals) = (self.topology, self.pool.family, SmallVec::new());
        for end in topology.ends(group, peer, family) {
            let Some(attributes) = self.sent(group, source, attributes, end) else { continue };
            for back in topology.ends(peer, group, family).into_iter().filter(|&back| end.agrees_with(back)) {
                if !self.is_loop(peer, &attributes, back)
                    && (back.allows_own_as || !attributes.as_path.contains(&back.local_as))
                    && self.passes(end, Direction::Egress, source != Source::Own, Some(peer), reach)
                    && self.passes(back, Direction::Ingress, true, Some(peer), reach)
                {
                    arrivals.push((Source::of(back), attributes.clone()));
                }
            }
        }
        arrivals
    }

    /// The route's attributes as `group` sends it over `end`, unless iBGP's or reflection's rules forbid that.
    fn sent(&self, group: usize, source: Source, attributes: &Attributes, end: End) -> Option<Attributes> {
        let is_reflected = end.is_internal() && matches!(source, Source::Client | Source::Internal);
        if self.is_loop(group, attributes, end) || (is_reflected && source == Source::Internal && !end.has_client) {
            return None;
        }
        let mut attributes = attributes.clone();
        if is_reflected {
            attributes.cluster_list.extend(self.topology.groups[group].traits.cluster_id);
        } else if !end.is_internal() {
            attributes.cluster_list.clear();
            attributes.as_path.push(end.local_as);
        }
        Some(attributes)
    }

    /// A reflector exchanges no route with a client that has been through its own cluster.
    fn is_loop(&self, group: usize, attributes: &Attributes, end: End) -> bool {
        end.has_client
            && self.topology.groups[group].traits.cluster_id.is_some_and(|id| attributes.cluster_list.contains(&id))
    }

    /// Whether some block may get through one end's filters. A rule that keeps all from `receiver` is noted.
    fn passes(
        &self,
        end: End,
        direction: Direction,
        is_learned: bool,
        receiver: Option<usize>,
        reach: &mut Reach<'a>,
    ) -> bool {
        let peering = end.peering.filter(|_| self.applies_filters).map(|peering| &self.topology.peerings[peering]);
        let advertisement = Advertisement { pool: self.pool, direction, is_internal: end.is_internal(), is_learned };
        match advertisement.verdict(peering.map_or(&[], |peering| &peering.filters)) {
            Verdict::Accepted => true,
            Verdict::Undecided => direction == Direction::Ingress || !self.pool.is_withheld(),
            Verdict::Rejected(rejection) => {
                reach.rejections.entry(receiver).or_insert(*rejection);
                false
            }
        }
    }

    fn outside_ends(&self, group: usize) -> impl Iterator<Item = End> + use<'t, 'a> {
        let (topology, family) = (self.topology, self.pool.family);
        let peerings = topology.groups[group].traits.outside.iter();
        let of_family = peerings.filter(move |&&peering| topology.peerings[peering].covers(family));
        of_family.filter_map(move |&peering| topology.end_at_address(group, peering))
    }
}
