//! One state of a cluster, and whether a connection of one of its nodes is sure to be dropped in it.

use std::net::{IpAddr, Ipv4Addr};

use calicogen_core::Project;
use calicogen_core::calico::bgp::Topology;
use calicogen_core::calico::node::Node;
use calicogen_core::net::{Family, Protocol};

use crate::model::{Model, PathFinder, Query, QueryEnd, Step};
use crate::objects::{Action, Direction, Name, Pod, PodNetwork, State};
use crate::sets::{Addresses, Traffic};

/// What no connection comes from: the unspecified, loopback and multicast addresses.
const NO_SOURCES: [&str; 5] = ["0.0.0.0/8", "127.0.0.0/8", "224.0.0.0/4", "::/127", "ff00::/8"];

/// One end of a connection.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Party {
    /// By its position among the nodes.
    Node(usize, NodeAddress),
    Outside(IpAddr),
}

/// Which of a node's addresses is meant.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum NodeAddress {
    /// The one that its kubelet reports.
    Kubelet,
    /// The one that BGP and the tunnels use.
    Calico,
    Loopback,
    At(IpAddr),
}

impl Party {
    pub(super) fn kubelet(node: usize) -> Self {
        Self::Node(node, NodeAddress::Kubelet)
    }

    pub(super) fn calico(node: usize) -> Self {
        Self::Node(node, NodeAddress::Calico)
    }

    pub(super) fn node(self) -> Option<usize> {
        match self {
            Self::Node(node, _) => Some(node),
            Self::Outside(_) => None,
        }
    }

    fn address(self) -> Option<IpAddr> {
        match self {
            Self::Outside(address) | Self::Node(_, NodeAddress::At(address)) => Some(address),
            Self::Node(_, NodeAddress::Loopback) => Some(Ipv4Addr::LOCALHOST.into()),
            Self::Node(..) => None,
        }
    }
}

/// The first packet of a connection.
#[derive(Debug, Clone)]
pub(super) struct Flow {
    pub(super) from: Party,
    pub(super) to: Party,
    pub(super) family: Family,
    pub(super) traffic: Traffic,
}

/// Where and why a flow ends.
pub(super) struct Dropped {
    pub(super) flow: Flow,
    /// The node that drops it, and the destinations that drop its alternatives, such as the other API servers.
    pub(super) nodes: Vec<usize>,
    pub(super) step: Step,
}

/// For each node, three host-network pods that stand for its processes: at its kubelet's address, at Calico's, and on
/// loopback.
pub(super) type HostPods = Vec<[Pod; 3]>;

pub(super) fn host_pods(state: &State) -> HostPods {
    let of_node = |node: &Node| {
        let of_calico: Vec<IpAddr> = [Family::V4, Family::V6].into_iter().filter_map(|it| node.address(it)).collect();
        let of_kubelet = if node.internal_ips.is_empty() { of_calico.clone() } else { node.internal_ips.clone() };
        [of_kubelet, of_calico, vec![Ipv4Addr::LOCALHOST.into()]].map(|addresses| Pod {
            addresses,
            network: PodNetwork::Host,
            node: node.name.as_str().into(),
            ..Pod::new(Name::global(&node.name))
        })
    };
    state.network.nodes.iter().map(of_node).collect()
}

pub(super) struct Snapshot<'m> {
    pub(super) finder: PathFinder<'m>,
    pub(super) bgp: Topology<'m>,
    /// One address for all those outside the cluster that no rule tells apart.
    pub(super) outside: Vec<IpAddr>,
    host_pods: &'m HostPods,
}

impl<'m> Snapshot<'m> {
    pub(super) fn new(project: &'m Project, model: &'m Model<'m>, host_pods: &'m HostPods) -> Self {
        let (state, finder) = (model.state, PathFinder::new(model));
        let of_nodes = host_pods.iter().flatten().flat_map(|pod| &pod.addresses);
        let of_hosts = state.hosts.values().flat_map(|host| &host.addresses);
        let inside = Addresses::from_iter(of_nodes.chain(of_hosts).copied())
            .union(&state.settings.pod_ranges)
            .union(&Addresses::of_cidrs(&NO_SOURCES));
        let classes = [Family::V4, Family::V6].into_iter().flat_map(|family| finder.grouper().classes.members(family));
        let strangers = classes.filter_map(|class| Some(class.without(&inside).ranges().first()?.0));
        let other_hosts = state.hosts.values().filter(|host| state.network.nodes.named(&host.node).is_none());
        let outside = strangers.chain(other_hosts.flat_map(|host| host.addresses.iter().copied())).collect();
        Self { finder, bgp: Topology::new(project, &state.network.nodes), outside, host_pods }
    }

    /// A flow in the IP family of the address that one end has, or else in the destination's first.
    pub(super) fn flow(&self, from: Party, to: Party, traffic: Traffic) -> Flow {
        let first = to.node().and_then(|node| self.host_pods[node][0].addresses.first().copied());
        let family = to.address().or(from.address()).or(first).map_or(Family::V4, Family::of);
        let from = if matches!(to, Party::Node(_, NodeAddress::Loopback)) { to } else { from };
        Flow { from, to, family, traffic }
    }

    /// The first of the `flows`, if each of those that can be sent is sure to be dropped.
    pub(super) fn drops_all(&self, flows: impl IntoIterator<Item = Flow>) -> Option<Dropped> {
        let mut first: Option<Dropped> = None;
        for flow in flows {
            let Flow { family, ref traffic, .. } = flow;
            let Some((from, to)) = self.query_end(flow.from, family).zip(self.query_end(flow.to, family)) else {
                continue;
            };
            let query = Query { from: &from, to: &to, family, traffic, source_port: None, shortlist: None };
            for path in self.finder.paths(&query) {
                let leg = path.legs.iter().find(|leg| leg.walk.outcome.maybe_allowed.is_empty())?;
                let node = self.finder.model.state.network.nodes.position(self.finder.nodes.name(leg.node?)?)?;
                match &mut first {
                    Some(first) => first.nodes.extend(flow.to.node().filter(|&to| to == node)),
                    None => {
                        let step = leg.walk.steps.last()?.clone();
                        first = Some(Dropped { flow: flow.clone(), nodes: vec![node], step });
                    }
                }
            }
        }
        first
    }

    /// A node without any address is taken to have one of IPv4.
    fn query_end(&self, party: Party, family: Family) -> Option<QueryEnd<'m>> {
        let pod = match party {
            Party::Outside(address) => return Some(QueryEnd::Outside(address)),
            Party::Node(_, NodeAddress::At(address)) => return Some(QueryEnd::Address(address)),
            Party::Node(node, NodeAddress::Kubelet) => &self.host_pods[node][0],
            Party::Node(node, NodeAddress::Calico) => &self.host_pods[node][1],
            Party::Node(node, NodeAddress::Loopback) => &self.host_pods[node][2],
        };
        (family == Family::V4 || !pod.addresses.is_empty()).then(|| QueryEnd::HostNetwork(vec![pod]))
    }

    /// Whether a rule may let pods that are not in the state send this to a host.
    pub(super) fn may_admit_pods(&self, traffic: &Traffic) -> bool {
        let state = self.finder.model.state;
        let for_hosts = state.policies.values().filter(|policy| state.has_host_matching(&policy.subject));
        for_hosts.flat_map(|policy| policy.rules(Direction::Ingress)).any(|rule| {
            let source = &rule.source;
            let is_for_pods = source.selection.is_some()
                || source.service.is_some()
                || source.nets.as_ref().is_some_and(|nets| nets.overlaps(&state.settings.pod_ranges));
            matches!(rule.action, Action::Allow | Action::Pass) && rule.traffic.overlaps(traffic) && is_for_pods
        })
    }

    /// Equal for nodes that no policy, setting or BGP peer tells apart.
    pub(super) fn class_of(&self, node: usize) -> (Option<usize>, usize) {
        let number = self.finder.nodes.node_of(&self.host_pods[node][0]);
        (number.map(|number| self.finder.class_of(number)), self.bgp.group_of[node])
    }
}

pub(super) fn tcp(port: u16) -> Traffic {
    Traffic::port(Protocol::TCP, port)
}
