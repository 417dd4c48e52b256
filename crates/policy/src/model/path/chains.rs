//! What a packet meets in the chains that Felix gives an endpoint. See felix/rules/endpoints.go.

use calicogen_core::calico::node::Tunnel;
use calicogen_core::net::{Family, Protocol};

use super::finder::PathFinder;
use super::nodes::{HostEndpoint, Node};
use crate::model::doubt::Doubt;
use crate::model::end::{End, Matches};
use crate::model::plan::{Cause, Chain, Plan};
use crate::model::walk::{Packets, Walk};
use crate::objects::{Action, Direction};
use crate::sets::{Addresses, Traffic};

/// The ICMP and ICMPv6 requests. conntrack opens a connection for no other message.
const REQUESTS: [(Protocol, &[u8]); 2] = [(Protocol::ICMP, &[8, 13, 15, 17]), (Protocol::ICMPV6, &[128, 139])];
/// The ICMPv6 messages of multicast and neighbour discovery, which conntrack leaves alone.
const NEVER_TRACKED: [u8; 8] = [130, 131, 132, 133, 134, 135, 136, 143];
/// Those of them that a pod may always send to its node.
const POD_TO_NODE: [u8; 6] = [130, 131, 132, 133, 135, 136];

fn is_among(traffic: &Traffic, protocol: Protocol, types: &[u8]) -> bool {
    types.iter().any(|&kind| Traffic::icmp(protocol, kind, None).covers(traffic))
}

pub(super) fn is_neighbour_discovery(traffic: &Traffic) -> bool {
    is_among(traffic, Protocol::ICMPV6, &POD_TO_NODE)
}

/// Whether it is one type of ICMP message that belongs to no connection, as a first packet.
fn is_invalid(traffic: &Traffic) -> bool {
    REQUESTS.into_iter().any(|(protocol, requests)| {
        Traffic::protocol(protocol).covers(traffic)
            && !traffic.has_whole(protocol)
            && !is_among(traffic, protocol, requests)
            && !is_among(traffic, Protocol::ICMPV6, &NEVER_TRACKED)
    })
}

/// All the ICMP messages that are dropped as a first packet, whatever a pod's policies say.
pub(crate) fn invalid_messages() -> Traffic {
    let of_protocol = |(protocol, _)| (0..=u8::MAX).map(move |kind| Traffic::icmp(protocol, kind, None));
    REQUESTS.into_iter().flat_map(of_protocol).filter(is_invalid).collect()
}

/// The packets that have Felix's accept mark, because a rule in an earlier chain of this node has allowed them.
#[derive(Debug, Clone, Default)]
pub(super) struct Accepted {
    pub(super) surely: Traffic,
    pub(super) maybe: Traffic,
}

/// The packets that a rule may have allowed, and those that may have got through in another way.
pub(super) fn allowed_in(walk: &Walk) -> [Traffic; 2] {
    [true, false].map(|by_rule| {
        let steps = walk.steps.iter().filter(|step| step.action == Action::Allow);
        steps.filter(|step| matches!(step.cause, Cause::Rule { .. }) == by_rule).map(|it| it.traffic.clone()).collect()
    })
}

impl Accepted {
    pub(super) fn add(&mut self, walk: &Walk) {
        let [by_rule, otherwise] = allowed_in(walk);
        self.surely = self.surely.union(&by_rule.without(&otherwise));
        self.maybe = self.maybe.union(&by_rule);
    }

    /// Keeps the mark of a single packet whose port becomes `port`.
    pub(super) fn carry_over(&mut self, port: &Traffic) {
        for marked in [&mut self.surely, &mut self.maybe].into_iter().filter(|marked| !marked.is_empty()) {
            *marked = port.clone();
        }
    }
}

/// Some first packets as they are at one point of their way, with the marks that the present node has put on them.
#[derive(Debug, Clone)]
pub(super) struct Packet {
    pub(super) source: End,
    pub(super) destination: End,
    pub(super) family: Family,
    pub(super) traffic: Traffic,
    pub(super) source_port: Option<u16>,
    pub(super) accepted: Accepted,
    /// Those that an untracked policy has accepted.
    pub(super) untracked: Accepted,
}

impl Packet {
    /// Whether NAT applies to all of them.
    pub(super) fn is_tracked(&self) -> bool {
        !self.untracked.surely.covers(&self.traffic) && !is_among(&self.traffic, Protocol::ICMPV6, &NEVER_TRACKED)
    }

    /// Whether conntrack has no entry for any of them, though no policy has asked for that.
    pub(super) fn evades_conntrack(&self, node: &Node<'_>) -> bool {
        is_invalid(&self.traffic)
            || node.felix.tunnel(Tunnel::Vxlan, self.family).is_some_and(|outer| outer.covers(&self.traffic))
    }
}

/// Builds the walk through one chain: first the rules that Felix puts ahead of all policy, and then the policies.
pub(super) struct ChainWalk<'a> {
    packet: &'a Packet,
    /// The packets about which no step has decided yet.
    open: Traffic,
    walk: Walk,
}

impl<'a> ChainWalk<'a> {
    pub(super) fn new(packet: &'a Packet) -> Self {
        Self { packet, open: packet.traffic.clone(), walk: Walk::default() }
    }

    fn apply(&mut self, part: &Traffic, holds: Matches, action: Action, cause: Cause) {
        let doubt = match holds {
            Matches::No => return,
            Matches::Maybe(doubt) => Some(doubt),
            Matches::Yes => None,
        };
        self.walk.record(cause, action, self.open.intersection(part), doubt);
        if doubt.is_none() {
            self.open = self.open.without(part);
        }
    }

    /// Lets those through that an earlier chain of the node has accepted.
    pub(super) fn skip_accepted(&mut self) {
        let Accepted { surely, maybe, .. } = &self.packet.accepted;
        self.walk.record(Cause::AlreadyAccepted, Action::Allow, self.open.intersection(maybe), None);
        self.open = self.open.without(surely);
    }

    /// Felix lets tunnel packets pass between nodes, and drops those from anyone else. `is_node` is about the peer.
    pub(super) fn guard_tunnels(&mut self, node: &Node<'_>, direction: Direction, is_node: impl Fn(Tunnel) -> bool) {
        let peer = direction.own_and_peer(&self.packet.source, &self.packet.destination).1;
        for (tunnel, outer) in node.felix.tunnels(self.packet.family) {
            let is_trusted = tunnel == Tunnel::Wireguard || is_node(tunnel);
            let holds = if is_trusted { Matches::Yes } else { peer.is_in(&node.felix.external_nodes) };
            self.apply(&outer, holds, Action::Allow, Cause::TunnelOfNodes);
            if direction == Direction::Ingress {
                self.apply(&outer, Matches::Yes, Action::Deny, Cause::ForeignTunnel);
            }
        }
    }

    pub(super) fn allow_neighbour_discovery(&mut self) {
        if is_neighbour_discovery(&self.packet.traffic) {
            self.apply(&self.packet.traffic, Matches::Yes, Action::Allow, Cause::NeighbourDiscovery);
        }
    }

    fn drop_invalid(&mut self) {
        if is_invalid(&self.packet.traffic) && self.packet.is_tracked() {
            self.apply(&self.packet.traffic, Matches::Yes, Action::Deny, Cause::NoConnection);
        }
    }

    /// An untracked chain sees replies as first packets, so it also spares those from the other direction's ports.
    fn open_failsafe_ports(&mut self, node: &Node<'_>, chain: Chain, direction: Direction) {
        let packet = self.packet;
        let peer = direction.own_and_peer(&packet.source, &packet.destination).1;
        let other = direction.own_and_peer(Direction::Ingress, Direction::Egress).0;
        let requests = node.felix.failsafe(direction).iter().map(|it| (it, Traffic::port(it.protocol, it.port)));
        let replies = node.felix.failsafe(other).iter();
        let replies = replies.filter(|it| chain == Chain::Untracked && packet.source_port == Some(it.port));
        for (entry, part) in requests.chain(replies.map(|it| (it, Traffic::protocol(it.protocol)))) {
            if self.open.overlaps(&part) {
                let holds = entry.net.map_or(Matches::Yes, |net| peer.is_in(&Addresses::of_nets([net.net()])));
                self.apply(&part, holds, Action::Allow, Cause::Failsafe);
            }
        }
    }

    /// Ends at a pod's policies.
    pub(super) fn through_pod(mut self, finder: &PathFinder<'_>, plan: &Plan) -> Walk {
        self.drop_invalid();
        self.through(finder, plan)
    }

    /// Ends at one chain of a host endpoint; `None` for one that the input does not show.
    pub(super) fn through_host(
        mut self,
        finder: &PathFinder<'_>,
        (node, endpoint): (&Node<'_>, Option<HostEndpoint<'_>>),
        chain: Chain,
        direction: Direction,
    ) -> Walk {
        if chain != Chain::Untracked {
            self.drop_invalid();
        }
        if chain != Chain::Forward {
            self.open_failsafe_ports(node, chain, direction);
        }
        let Some(endpoint) = endpoint else {
            self.walk.record_undecided(Cause::UnseenEndpoint, Action::Deny, self.open, Doubt::Profile);
            return self.walk;
        };
        self.through(finder, &finder.host_plan(endpoint.number, chain, direction))
    }

    /// Ends where no policy applies.
    pub(super) fn exempt(mut self, cause: Cause) -> Walk {
        self.walk.record(cause, Action::Allow, self.open, None);
        self.walk
    }

    fn through(self, finder: &PathFinder<'_>, plan: &Plan) -> Walk {
        let Packet { source, destination, family, source_port, .. } = self.packet;
        let packets = Packets { source, destination, family: *family, traffic: &self.open, source_port: *source_port };
        finder.model.walk(self.walk, plan, &packets)
    }
}
