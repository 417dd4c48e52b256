//! The sessions that confd gives each node. See confd/pkg/backends/calico/client.go and bgp_processor.go.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::group::{End, Group, Traits};
use super::peering::{Peering, Remote, Router};
use super::pools::{PodPool, runs_bird};
use super::selection::Selection;
use crate::calico::document::Document;
use crate::calico::kind::Kind;
use crate::calico::lookup::cluster_wide;
use crate::calico::net::Family;
use crate::calico::node::{Node, Nodes, parse_as_number};
use crate::calico::project::Project;
use crate::codes::Release;

const DEFAULT_AS_NUMBER: u32 = 64512;

/// The BGP of one cluster.
#[derive(Debug)]
pub struct Topology<'a> {
    /// The known nodes.
    pub nodes: &'a Nodes,
    /// The nodes that BGP treats alike, in the order of their first members.
    pub groups: Vec<Group>,
    /// The position of each node's group.
    pub group_of: Vec<usize>,
    /// The BGPPeers, those for all nodes first.
    pub peerings: Vec<Peering<'a>>,
    /// The pods' pools.
    pub pools: Vec<PodPool<'a>>,
    /// False if BGP is off, so that there is no session at all.
    pub runs_bgp: bool,
    /// The groups in the node-to-node mesh. Reflectors never are.
    pub mesh: Vec<usize>,
    /// For each node, its peerings with outside routers.
    outside: Vec<Vec<usize>>,
    /// For each peering with nodes, the groups at its near end and at its far end.
    sides: Vec<[Vec<usize>; 2]>,
    as_number: u32,
    listen_port: Option<u16>,
    mesh_has_password: bool,
    release: Release,
}

/// How the two ends of a session between nodes fit together.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum LinkState {
    /// Each has the other.
    Mutual,
    /// Each has the other, and one expects an AS number that the other does not have. It never comes up.
    Mismatched,
    /// The other end has no session back. It never comes up.
    OneSided,
}

/// The session that each member of one group has with each of another, or with the others of its own.
#[derive(Debug, Clone, Copy)]
pub struct Link {
    /// The position of the other group.
    pub peer: usize,
    /// Which of a node's two BIRDs has it.
    pub family: Family,
    /// Whether it can come up.
    pub state: LinkState,
    /// This group's end.
    pub end: End,
}

impl<'a> Topology<'a> {
    /// The BGP that the project's objects make of these nodes.
    pub fn new(project: &'a Project, nodes: &'a Nodes) -> Self {
        let (selection, pools) = (Selection::new(nodes), PodPool::all(project));
        let configuration = cluster_wide(project, Kind::BGPConfiguration);
        let setting = |key| configuration.and_then(|configuration| configuration.spec().get(key).value());
        let runs_bgp = runs_bird(project);

        let configurations = by_name(project, Kind::BGPConfiguration);
        let of_node = |node: &Node| Traits {
            as_number: node.settings.as_number,
            cluster_id: node.settings.cluster_id,
            listen_port: configurations.get(format!("node.{}", node.name).as_str()).copied().and_then(listen_port),
            families: families(node, &pools),
            ..Traits::default()
        };
        let mut traits: Vec<Traits> = nodes.iter().map(of_node).collect();
        for (position, pool) in pools.iter().enumerate() {
            let users = selection.matching(pool.pool.as_ref().map_or("", |pool| pool.node_selector()));
            users.into_iter().for_each(|node| traits[node].pools.push(position));
        }

        let addresses = nodes.iter().zip(&traits).enumerate().flat_map(|(position, (node, traits))| {
            traits.families.iter().filter_map(move |&family| Some((node.address(family)?, position)))
        });
        let (owners, filters) = (addresses.collect(), by_name(project, Kind::BGPFilter));
        let peers = project.of_kind(Kind::BGPPeer).filter(|_| runs_bgp);
        let mut peerings: Vec<_> = peers.filter_map(|peer| Peering::new(peer, &selection, &owners, &filters)).collect();
        peerings.sort_by_key(|peering| !peering.is_global);
        let outside = assign(&peerings, &mut traits);

        let mut members: IndexMap<Traits, Vec<usize>, FxBuildHasher> = IndexMap::default();
        let mut group_of = Vec::with_capacity(nodes.len());
        for (node, traits) in traits.into_iter().enumerate() {
            let entry = members.entry(traits);
            group_of.push(entry.index());
            entry.or_default().push(node);
        }
        let groups: Vec<Group> = members.into_iter().map(|(traits, members)| Group { members, traits }).collect();
        let mut sides = vec![[Vec::new(), Vec::new()]; peerings.len()];
        for (position, Group { traits, .. }) in groups.iter().enumerate() {
            traits.near_end_of.iter().for_each(|&peering| sides[peering][0].push(position));
            traits.far_end_of.iter().for_each(|&peering| sides[peering][1].push(position));
        }
        let has_mesh = runs_bgp && setting("nodeToNodeMeshEnabled").is_none_or(|enabled| *enabled != false);
        Self {
            mesh: (0..groups.len()).filter(|&group| has_mesh && !groups[group].reflects()).collect(),
            as_number: setting("asNumber").and_then(parse_as_number).unwrap_or(DEFAULT_AS_NUMBER),
            listen_port: configuration.and_then(listen_port),
            mesh_has_password: setting("nodeMeshPassword").is_some(),
            release: project.release(),
            nodes,
            groups,
            group_of,
            peerings,
            pools,
            runs_bgp,
            outside,
            sides,
        }
    }

    /// The AS number of a group's members.
    pub fn as_number(&self, group: usize) -> u32 {
        self.groups[group].traits.as_number.unwrap_or(self.as_number)
    }

    /// The names of the members of these groups, in order.
    pub fn names(&self, groups: impl IntoIterator<Item = usize>) -> Vec<&'a str> {
        let mut members: Vec<usize> =
            groups.into_iter().flat_map(|group| &self.groups[group].members).copied().collect();
        members.sort_unstable();
        members.dedup();
        members.into_iter().map(|node| self.nodes[node].name.as_str()).collect()
    }

    /// A node's sessions with outside routers.
    pub fn outside_sessions(&self, node: usize) -> impl Iterator<Item = (Router, End)> {
        self.outside[node].iter().filter_map(move |&peering| {
            Some((self.peerings[peering].router()?, self.end_at_address(self.group_of[node], peering)?))
        })
    }

    /// A group's sessions with nodes. Without `whole_mesh`, those of the mesh are left out unless they might fail.
    pub fn links(&self, group: usize, whole_mesh: bool) -> Vec<Link> {
        let with_mesh = whole_mesh || self.may_have_as_mismatch(group);
        let mut peers: Vec<usize> = self.neighbours(group, with_mesh).flat_map(|(_, peers)| peers).copied().collect();
        peers.sort_unstable();
        peers.dedup();
        peers.retain(|&peer| peer != group || self.groups[group].members.len() > 1);
        let link = |peer, family| {
            let back = self.ends(peer, group, family);
            let state = |end: End| match back.iter().any(|&other| end.agrees_with(other)) {
                true => LinkState::Mutual,
                false if back.is_empty() => LinkState::OneSided,
                false => LinkState::Mismatched,
            };
            let links =
                self.ends(group, peer, family).into_iter().map(|end| Link { peer, family, state: state(end), end });
            links.min_by_key(|link| link.state)
        };
        let families = &self.groups[group].traits.families;
        let links = peers.into_iter().flat_map(|peer| families.iter().filter_map(move |&family| link(peer, family)));
        links.filter(|link| whole_mesh || link.end.peering.is_some() || link.state != LinkState::Mutual).collect()
    }

    /// The groups that this one may have a session with, some of them more than once. Each list has a number, which is
    /// the same for all groups that have that list.
    pub(super) fn neighbours(&self, group: usize, with_mesh: bool) -> impl Iterator<Item = (usize, &[usize])> {
        let traits = &self.groups[group].traits;
        let mesh = (with_mesh && traits.cluster_id.is_none()).then_some((usize::MAX, self.mesh.as_slice()));
        let side =
            move |side: usize| move |&peering: &usize| (2 * peering + side, self.sides[peering][side].as_slice());
        mesh.into_iter().chain(traits.near_end_of.iter().map(side(1))).chain(traits.far_end_of.iter().map(side(0)))
    }

    /// The ends that a member of `from` may have towards one of `to`. confd keeps one for each port: that of a BGPPeer
    /// for all nodes, or else one that is written, or else a reverse one. Among equals it takes any, so all are given.
    pub(super) fn ends(&self, from: usize, to: usize, family: Family) -> SmallVec<[End; 2]> {
        let (near, far) = (&self.groups[from], &self.groups[to]);
        let mut ranked: SmallVec<[(u8, End); 2]> = SmallVec::new();
        if !near.speaks(family) || !far.speaks(family) {
            return SmallVec::new();
        }
        for position in common(&near.traits.near_end_of, &far.traits.far_end_of) {
            let peering = &self.peerings[position];
            let end = match self.end_at_address(from, position) {
                Some(end) if self.is_recognised(position, to) => End { port: end.port.or(self.port(to)), ..end },
                Some(end) => end,
                None => self.end_at_node(from, to, Some(position)),
            };
            ranked.extend(peering.covers(family).then_some((u8::from(!peering.is_global), end)));
        }
        for position in common(&near.traits.far_end_of, &far.traits.near_end_of) {
            let peering = &self.peerings[position];
            if peering.is_reversed && peering.covers(family) && self.is_recognised(position, from) {
                ranked.push((2, self.end_at_node(from, to, Some(position))));
            }
        }
        let wins =
            |&&(rank, end): &&(u8, End)| !ranked.iter().any(|(other, rival)| rival.port == end.port && *other < rank);
        let is_meshed = !self.mesh.is_empty() && !near.reflects() && !far.reflects();
        let mesh = is_meshed.then(|| self.end_at_node(from, to, None));
        mesh.into_iter().chain(ranked.iter().filter(wins).map(|&(_, end)| end)).collect()
    }

    /// The end that a peering with a `peerIP` gives a group.
    pub(super) fn end_at_address(&self, group: usize, position: usize) -> Option<End> {
        let peering = &self.peerings[position];
        let router = peering.router()?;
        let local_as = peering.local_as_number.unwrap_or_else(|| self.as_number(group));
        Some(End {
            peering: Some(position),
            local_as,
            remote_as: router.as_number.unwrap_or_default(),
            has_client: self.groups[group].reflects() && router.as_number == Some(local_as),
            port: router.port,
            allows_own_as: peering.allows_own_as,
            has_password: peering.has_password,
        })
    }

    /// An end that confd makes from the other node's own settings.
    fn end_at_node(&self, from: usize, to: usize, peering: Option<usize>) -> End {
        let (near, far, local_as) = (&self.groups[from].traits, &self.groups[to].traits, self.as_number(from));
        // Since 3.32, a node takes a peer in the mesh that has no AS number of its own to be in its AS, not the cluster's.
        let unset = if peering.is_none() && self.release >= Release::V3_32 { local_as } else { self.as_number };
        let remote_as = far.as_number.unwrap_or(unset);
        End {
            peering,
            local_as,
            remote_as,
            has_client: local_as == remote_as && near.cluster_id.is_some() && near.cluster_id != far.cluster_id,
            port: self.port(to),
            allows_own_as: false,
            has_password: peering.map_or(self.mesh_has_password, |peering| self.peerings[peering].has_password),
        }
    }

    /// Whether some session of this group in the mesh may have the wrong AS number at one end.
    fn may_have_as_mismatch(&self, group: usize) -> bool {
        let is_apart = |group: usize| self.as_number(group) != self.as_number;
        let has_none = |group: usize| self.groups[group].traits.as_number.is_none();
        let differs = |&other: &usize| (is_apart(group) && has_none(other)) || (has_none(group) && is_apart(other));
        self.release >= Release::V3_32 && self.mesh.iter().any(differs)
    }

    /// Whether confd recognises that a peering's far end is this group. With a `peerIP`, the AS number and port must
    /// fit too.
    fn is_recognised(&self, peering: usize, group: usize) -> bool {
        self.peerings[peering].router().is_none_or(|router| {
            let ports = [self.groups[group].traits.listen_port, self.listen_port];
            router.as_number.unwrap_or(self.as_number) == self.as_number(group)
                && router.port.is_none_or(|written| ports.into_iter().flatten().all(|port| port == written))
        })
    }

    /// The port that a group's members listen on, if it is not the default.
    pub fn port(&self, group: usize) -> Option<u16> {
        self.groups[group].traits.listen_port.or(self.listen_port)
    }
}

/// Notes in each node's traits which peerings it takes part in, and returns its peerings with outside routers.
fn assign(peerings: &[Peering<'_>], traits: &mut [Traits]) -> Vec<Vec<usize>> {
    let mut outside: Vec<Vec<usize>> = vec![Vec::new(); traits.len()];
    let mut first_alike = FxHashMap::default();
    for (position, peering) in peerings.iter().enumerate() {
        let Remote::Outside(router) = peering.remote else {
            peering.local.iter().for_each(|&node| traits[node].near_end_of.push(position));
            peering.remote_nodes().iter().for_each(|&node| traits[node].far_end_of.push(position));
            continue;
        };
        let family = Family::of(router.address);
        let filters: Vec<_> = peering.filters.iter().map(|filter| filter.map(Document::name)).collect();
        let alike =
            *first_alike.entry((family, router.as_number, peering.local_as_number, filters)).or_insert(position);
        let overrules = |&earlier: &usize| {
            let same_socket = |other: Router| (other.address, other.port) == (router.address, router.port);
            peerings[earlier].is_global && !peering.is_global && peerings[earlier].router().is_some_and(same_socket)
        };
        for &node in &peering.local {
            if traits[node].families.contains(&family) && !outside[node].iter().any(overrules) {
                outside[node].push(position);
                if let Err(place) = traits[node].outside.binary_search(&alike) {
                    traits[node].outside.insert(place, alike);
                }
            }
        }
    }
    outside
}

/// The families that a node peers in. One for which Calico has no address yet is taken to get one.
fn families(node: &Node, pools: &[PodPool<'_>]) -> Vec<Family> {
    let has = |&family: &Family| match (node.settings.ipv4.or(node.settings.ipv6), node.internal_ips.is_empty()) {
        (Some(_), _) => node.settings.address(family).is_some(),
        (None, false) => node.address(family).is_some(),
        (None, true) => pools.iter().any(|pool| pool.family == family),
    };
    Family::BOTH.into_iter().filter(has).collect()
}

fn by_name(project: &Project, kind: Kind) -> FxHashMap<&str, &Document> {
    project.of_kind(kind).map(|document| (document.name(), document)).collect()
}

fn listen_port(configuration: &Document) -> Option<u16> {
    configuration.spec().get("listenPort").as_i64()?.try_into().ok().filter(|&port| port > 0)
}

/// What two ordered lists have in common.
fn common<'l>(one: &'l [usize], other: &'l [usize]) -> impl Iterator<Item = usize> + 'l {
    let (shorter, longer) = if one.len() < other.len() { (one, other) } else { (other, one) };
    shorter.iter().copied().filter(|item| longer.binary_search(item).is_ok())
}
