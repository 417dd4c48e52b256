//! Takes a packet from node to node, through netfilter's hooks in their order.

use calicogen_core::calico::node::Tunnel;

use super::chains::{Accepted, Packet};
use super::choices::Unknown;
use super::nodes::Interface;
use super::packet_path::{Event, SnatReason};
use super::placing::Location;
use super::traversal::{Halt, Traversal};
use crate::model::plan::{Cause, Chain};
use crate::objects::Direction::{Egress, Ingress};

impl Traversal<'_, '_> {
    pub(super) fn run(&mut self) -> Result<(), Halt> {
        match self.sender.location {
            Location::Pod(node) => self.receive(node, Interface::Workload),
            Location::Node(node) => self.send(node),
            Location::Outside => {
                self.exempt(Egress, None, Cause::NoEndpoint);
                let first = self.receiver.node().or_else(|| self.dnat.as_ref().and_then(|_| self.placer.entry_node()));
                self.reach(first, Interface::Uplink)
            }
        }
    }

    /// The packet comes off the wire, at a node or outside the cluster.
    fn reach(&mut self, node: Option<usize>, interface: Interface) -> Result<(), Halt> {
        self.side = Ingress;
        let Some(node) = node else {
            self.exempt(Ingress, None, Cause::NoEndpoint);
            return Ok(());
        };
        self.receive(node, interface)
    }

    /// PREROUTING, and then INPUT or FORWARD.
    fn receive(&mut self, node: usize, from: Interface) -> Result<(), Halt> {
        self.prerouting(node, from, None);
        let masquerades = self.translate(node)?;
        let to = self.route(node, masquerades);
        if to == Interface::Loopback {
            self.deliver(node, from);
            return Ok(());
        }
        self.host_chain(node, from, Chain::Forward, Ingress, None);
        if from == Interface::Workload {
            self.pod_chain(node, Egress, false);
        }
        if to == Interface::Workload {
            self.pod_chain(node, Ingress, false);
        }
        let forward = self.host_chain(node, to, Chain::Forward, Egress, None);
        if masquerades && to != Interface::Workload {
            self.filter_masqueraded(node, to, forward);
        }
        self.leave(node, to, masquerades)
    }

    fn prerouting(&mut self, node: usize, from: Interface, tunnel: Option<Tunnel>) {
        (self.packet.accepted, self.packet.untracked) = Default::default();
        self.host_chain(node, from, Chain::Untracked, Ingress, tunnel);
        self.host_chain(node, from, Chain::PreDnat, Ingress, tunnel);
    }

    /// INPUT.
    fn deliver(&mut self, node: usize, from: Interface) {
        if from == Interface::Workload {
            self.pod_chain(node, Egress, true);
            return self.exempt(Ingress, Some(node), Cause::OwnNode);
        }
        self.side = Ingress;
        self.own_chain(node, from, Ingress);
    }

    /// OUTPUT. The kernel picks the source address by the route to the destination before DNAT.
    fn send(&mut self, node: usize) -> Result<(), Halt> {
        let first = self.route(node, false);
        let main_address = self.node(node).address(self.packet.family);
        // A program that has bound another of the node's addresses keeps it.
        let is_bound = main_address.is_some() && self.packet.source.address() != main_address;
        match first {
            Interface::Tunnel(_) if !is_bound => self.take_address(node, first, SnatReason::Routing),
            Interface::Loopback if !is_bound => self.packet.source = self.packet.destination.clone(),
            _ => {}
        }
        self.host_chain(node, first, Chain::Untracked, Egress, None);
        let is_direct = self.dnat.is_none();
        let masquerades = self.translate(node)?;
        let to = if is_direct || self.dnat.is_some() { first } else { self.route(node, masquerades) };
        self.filter_output(node, first, to);
        if to == Interface::Workload {
            self.exempt(Ingress, Some(node), Cause::OwnNode);
            return Ok(());
        }
        // The kernel has not given the packet the tunnel's address, so Felix does.
        let lacks_tunnel_address = matches!(to, Interface::Tunnel(_)) && (is_bound || first != to);
        if lacks_tunnel_address && !masquerades && self.packet.is_tracked() {
            self.take_address(node, to, SnatReason::IntoTunnel);
        }
        self.leave(node, to, masquerades)
    }

    /// POSTROUTING, and the way to the next node.
    fn leave(&mut self, node: usize, to: Interface, masquerades: bool) -> Result<(), Halt> {
        if masquerades && to != Interface::Loopback {
            self.take_address(node, to, SnatReason::KubeProxy);
        } else if to == Interface::Uplink && self.needs_outgoing_nat(node) {
            self.take_address(node, to, SnatReason::NatOutgoing);
        }
        match (to, self.receiver.node()) {
            (Interface::Workload, _) => Ok(()),
            (Interface::Tunnel(tunnel), Some(next)) => {
                self.wrap(tunnel, node, next);
                self.reach(Some(next), to)
            }
            (_, next) => self.reach(next, to),
        }
    }

    /// The outer packet of a tunnel meets only the chains that come ahead of Felix's own rule for it.
    fn wrap(&mut self, tunnel: Tunnel, node: usize, next: usize) {
        self.pass(Event::Tunnel(tunnel, next), node);
        let Some(traffic) = self.node(node).felix.tunnel(tunnel, self.packet.family) else { return };
        if self.placer.finder.forwarding_policies.is_empty() {
            return;
        }
        let [source, destination] = [node, next].map(|node| self.placer.on_node(node, None).end);
        let (accepted, untracked) = (Accepted::default(), Accepted::default());
        let outer = Packet { source, destination, traffic, source_port: None, accepted, untracked, ..self.packet };
        let inner = std::mem::replace(&mut self.packet, outer);
        self.host_chain(node, Interface::Uplink, Chain::Untracked, Egress, Some(tunnel));
        self.side = Ingress;
        self.prerouting(next, Interface::Uplink, Some(tunnel));
        self.packet = inner;
    }

    /// The interface that leads to the present destination.
    fn route(&mut self, node: usize, masquerades: bool) -> Interface {
        match self.receiver.location {
            Location::Pod(at) if at == node => return Interface::Workload,
            Location::Node(at) if at == node => return Interface::Loopback,
            _ => {}
        }
        let (family, felix) = (self.packet.family, &self.node(node).felix);
        let is_from_pod = matches!(self.sender.location, Location::Pod(_)) && !masquerades;
        if let Location::Pod(next) = self.receiver.location
            && [node, next].iter().all(|&at| self.node(at).felix.tunnel(Tunnel::Wireguard, family).is_some())
            && (is_from_pod || felix.encrypts_host_traffic)
        {
            return Interface::Tunnel(Tunnel::Wireguard);
        }
        let Some((pool, tunnel)) = self.receiver.pool.and_then(|pool| Some((pool, pool.tunnel()?))) else {
            return Interface::Uplink;
        };
        let is_across =
            self.receiver.node().and_then(|next| self.node(node).is_across_subnets(self.node(next), family));
        let assume = || self.placer.assume(Unknown::Subnet, ["the nodes in one subnet", "the nodes in two subnets"]);
        let is_wrapped = !pool.is_cross_subnet() || is_across.unwrap_or_else(assume);
        if is_wrapped { Interface::Tunnel(tunnel) } else { Interface::Uplink }
    }
}
