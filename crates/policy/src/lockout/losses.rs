//! The connections that the nodes need, tried before and after a change.

use std::collections::{BTreeMap, BTreeSet};

use calicogen_core::calico::bgp::LinkState;
use calicogen_core::calico::failsafe::{BGP_PORT, TYPHA_PORT};
use calicogen_core::calico::node::Tunnel;
use calicogen_core::net::Family;
use calicogen_core::{Project, Report};
use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::control_plane::ControlPlane;
use super::snapshot::{Dropped, Flow, Party, Snapshot, host_pods, tcp};
use crate::group::grouped;
use crate::model::{Model, Reason};
use crate::objects::{API_SERVER_PORT, State};

const SSH_PORT: u16 = 22;
/// Where a hosted API server listens.
const HTTPS_PORT: u16 = 443;
const ETCD_PEER_PORT: u16 = 2380;
const KUBELET_PORT: u16 = 10250;
/// About how many pairs of unlike nodes are tried for BGP and for each tunnel. With more, each node gets a share.
const MOST_PAIRS: usize = 50_000;

/// What a node cannot do without.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[non_exhaustive]
pub enum Need {
    /// Logins from outside the cluster, directly or through another node.
    #[strum(to_string = "SSH")]
    Ssh,
    /// The API servers' connections to its kubelet.
    #[strum(to_string = "kubelet")]
    Kubelet,
    /// Connections to the API servers.
    #[strum(to_string = "API server")]
    ApiServer,
    /// An API server's connections to etcd, and those between etcd's members.
    #[strum(to_string = "etcd")]
    Etcd,
    /// A session with another node or with a router.
    #[strum(to_string = "BGP")]
    Bgp,
    /// Felix's connection to Typha.
    Typha,
    /// The outer packets of IP-in-IP, VXLAN or WireGuard.
    #[strum(to_string = "tunnel")]
    Tunnel,
}

/// Traffic that some nodes would begin to drop.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Loss {
    /// What it is for.
    pub need: Need,
    /// Its protocol and port.
    pub port: String,
    /// The names of the nodes that drop it, in order.
    pub nodes: Vec<String>,
    /// The two ends of one such connection, such as `from w1 to cp1`.
    pub example: String,
    /// Why that one is dropped.
    pub reason: Reason,
}

/// What is sure to be shut `after` a change, and was not `before`.
///
/// Both hold a cluster's objects, with the same Nodes. Of the pods and EndpointSlices, those of [`super::COMPONENTS`] and
/// [`super::SERVICES`] will do, and the slices that rules name. `has_typha` says that there is one even without a slice.
pub fn losses(before: &Project, after: &Project, has_typha: bool) -> Vec<Loss> {
    let states = [before, after].map(|project| State::read(project, &[], &mut Report::default()));
    if states[1].hosts.is_empty() || states[0].network.nodes.len() != states[1].network.nodes.len() {
        return Vec::new();
    }
    let (models, host_pods) = (states.each_ref().map(Model::new), states.each_ref().map(host_pods));
    let control_plane = ControlPlane::of(after, &states[1]);
    let (before, after) =
        (Snapshot::new(before, &models[0], &host_pods[0]), Snapshot::new(after, &models[1], &host_pods[1]));
    let mut comparison = Comparison::new(&before, &after, &control_plane);
    comparison.ssh();
    comparison.api_servers(&control_plane);
    comparison.etcd(&control_plane);
    comparison.typha(&control_plane, has_typha);
    comparison.bgp();
    comparison.tunnels();
    comparison.losses()
}

/// Tries each connection in both states of a cluster.
struct Comparison<'t, 'm> {
    before: &'t Snapshot<'m>,
    after: &'t Snapshot<'m>,
    /// Nodes that are alike both before and after, so that the first stands for all.
    groups: Vec<Vec<usize>>,
    group_of: Vec<usize>,
    /// For each need and port: the first flow that is lost, and the groups that drop one.
    lost: BTreeMap<(Need, String), (Dropped, BTreeSet<usize>)>,
}

impl<'t, 'm> Comparison<'t, 'm> {
    fn new(before: &'t Snapshot<'m>, after: &'t Snapshot<'m>, control_plane: &ControlPlane) -> Self {
        let special: FxHashSet<usize> = control_plane.nodes().collect();
        let (mut groups, mut group_of) = (IndexMap::<_, Vec<usize>>::new(), Vec::new());
        for node in 0..after.bgp.nodes.len() {
            let routers: Vec<_> = after.bgp.outside_sessions(node).map(|(it, _)| (it.address, it.port)).collect();
            let entry = groups.entry((before.class_of(node), after.class_of(node), routers, special.get(&node)));
            group_of.push(entry.index());
            entry.or_default().push(node);
        }
        Self { before, after, groups: groups.into_values().collect(), group_of, lost: BTreeMap::new() }
    }

    /// Notes a loss unless one of the flows gets through afterwards, or none did before.
    fn require<I: IntoIterator<Item = Flow>>(&mut self, need: Need, flows: impl Fn(&'t Snapshot<'m>) -> I) {
        let Some(dropped) = self.after.drops_all(flows(self.after)) else { return };
        if self.before.drops_all(flows(self.before)).is_none() {
            let groups: Vec<usize> = dropped.nodes.iter().map(|&node| self.group_of[node]).collect();
            let port = dropped.flow.traffic.to_string();
            self.lost.entry((need, port)).or_insert((dropped, BTreeSet::new())).1.extend(groups);
        }
    }

    fn representatives(&self) -> Vec<usize> {
        self.groups.iter().map(|members| members[0]).collect()
    }

    /// A node of each of these groups other than `node`.
    fn others(&self, node: usize, groups: impl IntoIterator<Item = usize>) -> Vec<usize> {
        groups.into_iter().filter_map(|group| self.groups[group].iter().copied().find(|&other| other != node)).collect()
    }

    /// The peers that `node` is tried against: one of each of `groups`, or of its share if there are too many.
    fn partners(&self, node: usize, groups: &[usize]) -> Vec<usize> {
        let share = (MOST_PAIRS / self.groups.len()).max(2).min(groups.len());
        let start = self.group_of[node] * share;
        self.others(node, (start..start + share).map(|index| groups[index % groups.len()]))
    }

    fn ssh(&mut self) {
        let directly = |snapshot: &'t Snapshot<'m>, node| {
            let own = [Party::kubelet(node), Party::calico(node)];
            snapshot
                .outside
                .iter()
                .flat_map(move |&from| own.map(|to| snapshot.flow(Party::Outside(from), to, tcp(SSH_PORT))))
        };
        let nodes = self.representatives();
        let open_in = |snapshot: &'t Snapshot<'m>| {
            nodes.iter().copied().filter(|&node| snapshot.drops_all(directly(snapshot, node)).is_none()).collect()
        };
        let [open_before, open_after]: [Vec<usize>; 2] = [self.before, self.after].map(open_in);
        let after = self.after;
        for &node in &nodes {
            self.require(Need::Ssh, |snapshot| {
                let jump_hosts = if std::ptr::eq(snapshot, after) { &open_after } else { &open_before };
                let through = move |&from| snapshot.flow(Party::kubelet(from), Party::kubelet(node), tcp(SSH_PORT));
                directly(snapshot, node).chain(jump_hosts.iter().map(through))
            });
        }
    }

    fn api_servers(&mut self, control_plane: &ControlPlane) {
        let controllers: Vec<usize> = control_plane.api_servers.iter().filter_map(|(party, _)| party.node()).collect();
        // A hosted API server may reach the kubelets from any address, or through an agent in a pod.
        let is_from_anywhere = controllers.is_empty() && !self.after.may_admit_pods(&tcp(KUBELET_PORT));
        for node in self.representatives() {
            let own = Party::kubelet(node);
            for &controller in &controllers {
                self.require(Need::Kubelet, |snapshot| {
                    [snapshot.flow(Party::kubelet(controller), own, tcp(KUBELET_PORT))]
                });
            }
            for (server, port) in &control_plane.api_servers {
                self.require(Need::ApiServer, |snapshot| [snapshot.flow(own, *server, port.clone())]);
            }
            if !controllers.is_empty() {
                continue;
            }
            let others = self.others(node, 0..self.groups.len());
            let anyone = |snapshot: &'t Snapshot<'m>| {
                snapshot.outside.iter().copied().map(Party::Outside).chain(others.iter().copied().map(Party::kubelet))
            };
            if is_from_anywhere {
                self.require(Need::Kubelet, |snapshot| {
                    anyone(snapshot).map(move |from| snapshot.flow(from, own, tcp(KUBELET_PORT)))
                });
            }
            if control_plane.api_servers.is_empty() {
                let ports = move |snapshot: &'t Snapshot<'m>, to| {
                    [API_SERVER_PORT, HTTPS_PORT].map(|port| snapshot.flow(own, to, tcp(port)))
                };
                self.require(Need::ApiServer, |snapshot| anyone(snapshot).flat_map(move |to| ports(snapshot, to)));
            }
        }
    }

    fn etcd(&mut self, ControlPlane { etcd_clients, etcd_members, .. }: &ControlPlane) {
        for (node, servers) in etcd_clients {
            let from = Party::kubelet(*node);
            self.require(Need::Etcd, |snapshot| {
                servers.iter().map(move |(to, port)| snapshot.flow(from, *to, port.clone()))
            });
        }
        for &from in etcd_members {
            for &to in etcd_members.iter().filter(|&&to| to != from) {
                self.require(Need::Etcd, |snapshot| {
                    [snapshot.flow(Party::kubelet(from), Party::kubelet(to), tcp(ETCD_PEER_PORT))]
                });
            }
        }
    }

    /// Felix tries one Typha after another.
    fn typha(&mut self, control_plane: &ControlPlane, has_typha: bool) {
        for node in self.representatives() {
            let mut servers = control_plane.typhas.clone();
            if servers.is_empty() && has_typha {
                let others = self.others(node, 0..self.groups.len());
                servers.extend(others.into_iter().map(|other| (Party::kubelet(other), tcp(TYPHA_PORT))));
            }
            let from = Party::kubelet(node);
            self.require(Need::Typha, |snapshot| {
                servers.iter().map(move |(to, port)| snapshot.flow(from, *to, port.clone()))
            });
        }
    }

    /// Either end may open a session.
    fn bgp(&mut self) {
        let topology = &self.after.bgp;
        let listener = |snapshot: &Snapshot<'_>, node: usize| {
            (Party::calico(node), snapshot.bgp.port(snapshot.bgp.group_of[node]).unwrap_or(BGP_PORT))
        };
        let both_ways = |family, [one, other]: [(Party, u16); 2]| {
            [(one.0, other), (other.0, one)].map(|(from, (to, port))| Flow { from, to, family, traffic: tcp(port) })
        };
        let mut parts = vec![Vec::new(); topology.groups.len()];
        self.groups.iter().enumerate().for_each(|(group, members)| parts[topology.group_of[members[0]]].push(group));
        for (position, own_parts) in parts.iter().enumerate() {
            let links = topology.links(position, true).into_iter().filter(|link| link.state == LinkState::Mutual);
            let peers = grouped(links.flat_map(|link| parts[link.peer].iter().map(move |&part| (link.family, part))));
            for &group in own_parts {
                let node = self.groups[group][0];
                for family in [Family::V4, Family::V6] {
                    for peer in self.partners(node, peers.get(&family).map_or(&[], Vec::as_slice)) {
                        self.require(Need::Bgp, |snapshot| {
                            both_ways(family, [node, peer].map(|it| listener(snapshot, it)))
                        });
                    }
                }
                for (router, _) in topology.outside_sessions(node) {
                    let far = (Party::Outside(router.address), router.port.unwrap_or(BGP_PORT));
                    self.require(Need::Bgp, |snapshot| {
                        both_ways(Family::of(router.address), [listener(snapshot, node), far])
                    });
                }
            }
        }
    }

    /// Felix lets tunnel packets pass ahead of the normal policies, but not of the untracked and pre-DNAT ones.
    fn tunnels(&mut self) {
        if self.after.finder.forwarding_policies.is_empty() {
            return;
        }
        let all: Vec<usize> = (0..self.groups.len()).collect();
        let kinds = [Tunnel::Ipip, Tunnel::Vxlan, Tunnel::Wireguard];
        for node in self.representatives() {
            for peer in self.partners(node, &all) {
                let names = [node, peer].map(|it| self.after.bgp.nodes[it].name.as_str());
                for (tunnel, family) in kinds.into_iter().flat_map(|it| [(it, Family::V4), (it, Family::V6)]) {
                    self.require(Need::Tunnel, |snapshot| {
                        let traffic = snapshot.finder.tunnel_between(names, tunnel, family)?;
                        Some(Flow { from: Party::calico(node), to: Party::calico(peer), family, traffic })
                    });
                }
            }
        }
    }

    fn losses(self) -> Vec<Loss> {
        let name = |node: usize| self.after.bgp.nodes[node].name.clone();
        let describe = |party| match party {
            Party::Node(node, _) => name(node),
            Party::Outside(address) if self.after.outside.contains(&address) => "any outside address".to_owned(),
            Party::Outside(address) => address.to_string(),
        };
        let losses = self.lost.into_iter().map(|((need, port), (Dropped { flow, step, .. }, groups))| {
            let members: BTreeSet<usize> = groups.into_iter().flat_map(|group| &self.groups[group]).copied().collect();
            let example = format!("from {} to {}", describe(flow.from), describe(flow.to));
            let reason = self.after.finder.model.reason(&step);
            Loss { need, port, nodes: members.into_iter().map(name).collect(), example, reason }
        });
        losses.collect()
    }
}
