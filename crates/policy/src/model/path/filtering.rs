//! Picks the chain of Felix that a packet meets at a hook, and takes the packet through it.

use calicogen_core::calico::node::Tunnel;

use super::chains::{Accepted, ChainWalk, Packet, allowed_in};
use super::choices::Unknown;
use super::nodes::{HostEndpoint, Interface};
use super::packet_path::Event;
use super::placing::Location;
use super::traversal::Traversal;
use crate::model::plan::{Cause, Chain};
use crate::model::walk::Walk;
use crate::objects::Direction::{self, Egress, Ingress};

impl Traversal<'_, '_> {
    /// The policies of the pod at one end. `is_to_node` says that the packet is for the pod's own node.
    pub(super) fn pod_chain(&mut self, node: usize, direction: Direction, is_to_node: bool) {
        let Packet { source, destination, .. } = &self.packet;
        let (own, peer) = direction.own_and_peer(source, destination);
        let mut filter = ChainWalk::new(&self.packet);
        if is_to_node {
            filter.guard_tunnels(self.node(node), Ingress, |_| false);
            filter.allow_neighbour_discovery();
        }
        let plan = match self.query.shortlist {
            Some(shortlist) => shortlist.plan(own.endpoint, direction, peer),
            None => self.placer.finder.model.plan(own.endpoint, direction),
        };
        let walk = filter.through_pod(self.placer.finder, &plan);
        self.side = direction;
        self.push(Event::Own(direction), Some(node), walk);
    }

    /// What a node sends or receives itself.
    pub(super) fn own_chain(&mut self, node: usize, interface: Interface, direction: Direction) {
        let (own, finder) = (self.node(node), self.placer.finder);
        let (end, _) = direction.own_and_peer(&self.packet.source, &self.packet.destination);
        let peer = direction.own_and_peer(&self.sender, &self.receiver).1;
        let is_node = |tunnel| match peer.location {
            Location::Node(other) => peer.pool.is_none() && (other != node || tunnel == Tunnel::Ipip),
            _ => false,
        };
        let mut filter = ChainWalk::new(&self.packet);
        filter.guard_tunnels(own, direction, is_node);
        filter.skip_accepted();
        let (chain, endpoint) = (Chain::Normal, own.endpoint_on(interface, end.address()).or_else(|| own.wildcard()));
        let (event, walk) = if endpoint.is_some() || finder.may_filter_unseen(own, chain, direction) {
            let event = Event::Host { endpoint: endpoint.map(|it| it.number), chain, direction, tunnel: None };
            (event, filter.through_host(finder, (own, endpoint), chain, direction))
        } else {
            let cause = if interface == Interface::Loopback { Cause::Loopback } else { Cause::NoEndpoint };
            (Event::Own(direction), filter.exempt(cause))
        };
        self.push(event, Some(node), walk);
    }

    /// An untracked, pre-DNAT or forward chain. There is a hop, and a walk, only if the endpoint has such policies.
    pub(super) fn host_chain(
        &mut self,
        node: usize,
        on: Interface,
        chain: Chain,
        direction: Direction,
        tunnel: Option<Tunnel>,
    ) -> Option<Walk> {
        let (own, finder) = (self.node(node), self.placer.finder);
        if finder.forwarding_policies.is_empty() {
            return None;
        }
        let has_policies = |it: &HostEndpoint<'_>| !finder.host_plan(it.number, chain, direction).tiers.is_empty();
        let (end, _) = direction.own_and_peer(&self.packet.source, &self.packet.destination);
        let named = own.endpoint_on(on, end.address());
        let endpoint = match chain {
            // Felix does not give `*` untracked policies.
            Chain::Untracked => named,
            Chain::PreDnat => named.filter(has_policies).or_else(|| own.wildcard()),
            Chain::Forward | Chain::Normal => named.or_else(|| own.wildcard()),
        };
        if !endpoint.as_ref().map_or_else(|| finder.may_filter_unseen(own, chain, direction), has_policies) {
            return None;
        }
        let mut filter = ChainWalk::new(&self.packet);
        if direction == Ingress {
            filter.skip_accepted();
        }
        let walk = filter.through_host(finder, (own, endpoint), chain, direction);
        if chain != Chain::Forward {
            self.packet.accepted.add(&walk);
        }
        if chain == Chain::Untracked {
            self.packet.untracked.add(&walk);
        }
        if chain == Chain::Untracked && tunnel.is_none() && !self.packet.untracked.maybe.is_empty() {
            self.placer.note("an untracked policy accepts the packet, so the reply needs a rule of its own");
        }
        let event = Event::Host { endpoint: endpoint.map(|it| it.number), chain, direction, tunnel };
        self.push(event, Some(node), walk.clone());
        Some(walk)
    }

    /// The egress of what a node sends itself. A Service may have changed its interface from `first` to `to`.
    ///
    /// Felix means to put translated packets off until their interface is final. On nftables its test, `ct status !=
    /// dnat`, holds for those too, and fails for a packet that conntrack does not know.
    pub(super) fn filter_output(&mut self, node: usize, first: Interface, to: Interface) {
        let (own, source) = (self.node(node), self.packet.source.address());
        let endpoint = |interface| match interface {
            Interface::Workload => None,
            _ => own.endpoint_on(interface, source).or_else(|| own.wildcard()).map(|it| it.number),
        };
        let is_filtered_early = endpoint(first).is_some() && endpoint(first) != endpoint(to);
        let interface = if is_filtered_early && self.is_on_nftables(node) { first } else { to };
        if interface == Interface::Workload {
            self.exempt(Egress, Some(node), Cause::OwnNode);
        } else if endpoint(interface).is_some() && self.packet.evades_conntrack(own) && self.is_on_nftables(node) {
            self.exempt(Egress, Some(node), Cause::UnknownToConntrack);
        } else {
            self.own_chain(node, interface, Egress);
        }
    }

    /// On iptables, kube-proxy accepts what it masquerades before Felix has marked it as forwarded. Felix then takes
    /// it for the node's own, unless a forward rule has allowed it or the endpoint has no forward policy at all.
    /// `forward` is the walk through the endpoint's forward policies for egress, if it has any.
    pub(super) fn filter_masqueraded(&mut self, node: usize, to: Interface, forward: Option<Walk>) {
        let (own, finder) = (self.node(node), self.placer.finder);
        let is_unmarked = match (&forward, own.endpoint_on(to, None).or_else(|| own.wildcard())) {
            (Some(walk), _) => !allowed_in(walk)[1].is_empty(),
            (None, Some(endpoint)) => !finder.host_plan(endpoint.number, Chain::Forward, Ingress).tiers.is_empty(),
            (None, None) => finder.may_filter_unseen(own, Chain::Forward, Ingress),
        };
        if is_unmarked && !self.is_on_nftables(node) {
            self.placer.note("on iptables, a masqueraded packet that no forward rule allows meets its node's egress");
            self.packet.accepted = Accepted::default();
            self.packet.accepted.add(&forward.unwrap_or_default());
            self.own_chain(node, to, Egress);
        }
    }

    /// Call it only where it makes a difference: if the input does not say, each call doubles the paths.
    fn is_on_nftables(&mut self, node: usize) -> bool {
        let known = self.node(node).felix.is_nftables;
        known.unwrap_or_else(|| self.placer.assume(Unknown::Dataplane, ["Felix on iptables", "Felix on nftables"]))
    }
}
