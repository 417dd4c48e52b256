//! Changes a packet's addresses: kube-proxy's DNAT, masquerading, and an IP pool's outgoing NAT.

use calicogen_core::net::Family;

use super::choices::Unknown;
use super::kube_proxy::{Frontend, PendingDnat};
use super::nodes::Interface;
use super::packet_path::{Event, SnatReason};
use super::placing::{Location, PlacedEnd};
use super::traversal::{Halt, Traversal};
use crate::model::doubt::Doubt;
use crate::model::end::Matches;
use crate::model::plan::Cause;
use crate::model::walk::Walk;
use crate::objects::Action;

impl<'m> Traversal<'_, 'm> {
    /// DNAT, if this is the node that does it. Gives whether kube-proxy marks the packet for masquerading.
    pub(super) fn translate(&mut self, node: usize) -> Result<bool, Halt> {
        let is_here = |dnat: &mut PendingDnat<'m>| !matches!(dnat.frontend, Frontend::NodePort(at) if at != node);
        let Some(dnat) = self.dnat.take_if(is_here) else { return Ok(false) };
        let unnamed = if matches!(dnat.outcome, Err(Cause::HostPort)) { "a host port" } else { "a Service" };
        let event = Event::Translation(dnat.service.map_or(unnamed.to_owned(), |it| format!("svc/{}", it.name)));
        let halt = |this: &mut Self, cause, doubt| {
            let (mut walk, traffic) = (Walk::default(), this.packet.traffic.clone());
            match doubt {
                Some(doubt) => walk.record_undecided(cause, Action::Deny, traffic, doubt),
                None => walk.record(cause, Action::Deny, traffic, None),
            }
            this.push(event.clone(), Some(node), walk);
            Err(Halt::Stopped)
        };
        let (service, chosen) = match (dnat.service, &dnat.outcome) {
            (_, Err(cause @ (Cause::HostPort | Cause::ExternalName))) => {
                return halt(self, cause.clone(), Some(Doubt::Unreadable));
            }
            _ if !self.packet.untracked.maybe.is_empty() => {
                let doubt = (self.packet.untracked.surely != self.packet.untracked.maybe).then_some(Doubt::Address);
                return halt(self, Cause::Untranslated, doubt);
            }
            (Some(service), Ok(chosen)) => (service, chosen),
            (_, Err(cause @ (Cause::NoSuchPort | Cause::NoBackend))) => return halt(self, cause.clone(), None),
            _ => return halt(self, Cause::UnknownBackends, Some(Doubt::Service)),
        };
        let is_from_pods = matches!(self.sender.location, Location::Pod(_)) || self.sender.pool.is_some();
        let is_own = self.sender.location == Location::Node(node);
        if dnat.frontend == Frontend::LoadBalancer && !service.load_balancer_sources.is_empty() {
            match self.packet.source.is_in(&service.load_balancer_sources) {
                Matches::Yes => {}
                Matches::Maybe(doubt) => return halt(self, Cause::SourceRanges, Some(doubt)),
                Matches::No => return halt(self, Cause::SourceRanges, None),
            }
        }
        // A traffic policy of Local keeps a connection to the backends on this node.
        let (is_local, masquerades) = match dnat.frontend {
            Frontend::ClusterIp => (service.is_internally_local, !is_from_pods),
            _ if service.is_externally_local => (!is_from_pods && !is_own, is_own && !is_from_pods),
            _ if self.node(node).felix.is_ebpf && !is_own => {
                (false, self.placer.assume(Unknown::Ebpf, ["the source address kept", "the source masqueraded"]))
            }
            _ => (false, true),
        };
        if is_local && chosen.placed.node() != Some(node) {
            let has_another = dnat.has_backend_on(self.placer.finder, node);
            return if has_another { Err(Halt::Impossible) } else { halt(self, Cause::NoLocalBackend, None) };
        }
        // A backend that calls itself would never send the reply back through the node.
        let is_hairpin = chosen.placed.end.address().is_some_and(|own| self.packet.source.address() == Some(own));
        (self.packet.destination, self.packet.traffic) = (chosen.placed.end.clone(), chosen.port.clone());
        (self.receiver, self.backend) = (chosen.placed.clone(), Some(chosen.name.clone()));
        // The mark of an earlier chain stays on the packet, whatever its port is now.
        self.packet.accepted.carry_over(&chosen.port);
        self.pass(event, node);
        Ok(masquerades || is_hairpin)
    }

    pub(super) fn needs_outgoing_nat(&self, node: usize) -> bool {
        let is_spared =
            self.node(node).felix.spares_nodes_from_nat && matches!(self.receiver.location, Location::Node(_));
        let stays_in_pools = self.receiver.pool.is_some();
        self.sender.pool.is_some_and(|pool| pool.masquerades)
            && !stays_in_pools
            && !is_spared
            && self.packet.is_tracked()
    }

    /// Gives the packet the address of the interface that it leaves by, and a source port that nobody knows.
    pub(super) fn take_address(&mut self, node: usize, interface: Interface, why: SnatReason) {
        let (family, own) = (self.packet.family, self.node(node));
        let fixed =
            own.felix.nat_address.filter(|address| why == SnatReason::NatOutgoing && Family::of(*address) == family);
        let placed = match interface {
            Interface::Tunnel(tunnel) => match own.tunnel_address(tunnel, family) {
                Some(address) => self.placer.on_node(node, Some(address)),
                None => {
                    let end = self.placer.finder.model.end_in_pools(family);
                    PlacedEnd { end, location: Location::Node(node), pool: self.receiver.pool }
                }
            },
            _ => self.placer.on_node(node, fixed),
        };
        let is_same = placed.location == self.sender.location && placed.end.is_at(&self.packet.source);
        if why != SnatReason::Routing {
            self.packet.source_port = None;
        }
        (self.packet.source, self.sender) = (placed.end.clone(), placed);
        if !is_same {
            self.pass(Event::SourceChange(why), node);
        }
    }
}
