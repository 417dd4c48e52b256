//! Finds what a query's ends are, and runs one traversal for each way to make the choices.

use std::net::IpAddr;

use calicogen_core::net::Family;

use super::chains::{Packet, is_neighbour_discovery};
use super::choices::{Choices, Unknown};
use super::finder::{PathFinder, Query, QueryEnd};
use super::kube_proxy::{Frontend, PendingDnat};
use super::packet_path::{Event, PacketPath};
use super::placing::{Location, PlacedEnd, Placer};
use super::traversal::{Halt, Traversal};
use crate::model::plan::Cause;
use crate::objects::{Direction, Service};
use crate::sets::{Traffic, first_of_family, reserved};

impl<'m> PathFinder<'m> {
    /// Every way that the packets may take. There is none if the two ends lack the IP family.
    pub(crate) fn paths<'a>(&'a self, query: &'a Query<'a, 'm>) -> impl Iterator<Item = PacketPath> + 'a {
        let (mut choices, mut is_done) = (Choices::default(), false);
        // The earliest choice that differs from those of the last path that was possible.
        let mut changed: Option<(usize, Unknown)> = None;
        std::iter::from_fn(move || {
            while !is_done {
                let path = self.path(query, &mut choices);
                let path = path.map(|path| PacketPath { differs_by: changed.take().map(|(_, about)| about), ..path });
                let next = choices.advance();
                is_done = next.is_none();
                changed = changed.into_iter().chain(next).min_by_key(|&(depth, _)| depth);
                if path.is_some() {
                    return path;
                }
            }
            None
        })
    }

    fn path(&self, query: &Query<'_, 'm>, choices: &mut Choices) -> Option<PacketPath> {
        let is_foreign = |end: &QueryEnd<'_>| matches!(*end, QueryEnd::Address(at) if Family::of(at) != query.family);
        if is_foreign(query.from) || is_foreign(query.to) {
            return None;
        }
        let mut placer = Placer::new(self, query.family, choices);
        let is_to_outside = matches!(*query.to, QueryEnd::Address(at) if self.is_unknown(at, query.traffic));
        let found_source =
            identify(&mut placer, query.from, if is_to_outside { Hint::BothOutside } else { Hint::None });
        let from = found_source.as_ref().unwrap_or(query.from);
        let (receiver, dnat, is_itself) = destination(&mut placer, query, from)?;
        let sender = placer.place(from, None)?;
        let (source, destination) = (sender.end.clone(), receiver.end.clone());
        let (accepted, untracked) = Default::default();
        let (family, traffic, source_port) = (query.family, query.traffic.clone(), query.source_port);
        let packet = Packet { source: source.clone(), destination, family, traffic, source_port, accepted, untracked };
        let (side, legs) = (Direction::Egress, Vec::with_capacity(2));
        let mut traversal = Traversal { query, placer, packet, sender, receiver, dnat, backend: None, side, legs };
        if let Some(PendingDnat { service: Some(service), outcome: Ok(chosen), .. }) = &traversal.dnat
            && service.is_headless
        {
            (traversal.receiver, traversal.backend) = (chosen.placed.clone(), Some(chosen.name.clone()));
            (traversal.packet.destination, traversal.dnat) = (traversal.receiver.end.clone(), None);
        }
        if is_itself {
            traversal.exempt(Direction::Egress, None, Cause::OwnAddress);
            traversal.exempt(Direction::Ingress, None, Cause::OwnAddress);
        } else if let Err(Halt::Impossible) = traversal.run() {
            return None;
        }
        let Traversal { mut placer, packet, backend, mut legs, .. } = traversal;
        if placer.has_skipped {
            legs.retain(|leg| matches!(leg.event, Event::Own(_)));
        }
        let at_nodes = legs.iter().filter(|leg| !matches!(leg.event, Event::Own(_) | Event::Tunnel(..)));
        if at_nodes.filter_map(|leg| leg.node).any(|node| self.nodes.node(node).felix.is_ebpf) {
            placer.note(
                "the hops are those of iptables and nftables; the eBPF data plane may differ at hosts and Services",
            );
        }
        let mut nodes = legs.iter().filter_map(|leg| leg.node);
        let crosses = nodes.next().is_some_and(|first| nodes.any(|node| node != first));
        if crosses && !placer.is_indifferent && self.model.state.network.pools.is_empty() {
            placer.note("the input has no IP pool, so no tunnel and no outgoing NAT changes the source address");
        }
        Some(PacketPath {
            legs,
            source,
            destination: packet.destination,
            backend,
            remarks: placer.remarks,
            differs_by: None,
        })
    }

    /// Whether an address is that of no pod, node or Service.
    fn is_unknown(&self, address: IpAddr, traffic: &Traffic) -> bool {
        matches!(self.owner_of(address), QueryEnd::Outside(_)) && self.service_at(address, traffic).is_none()
    }

    /// Whether the policies of the two ends alone decide, wherever they are.
    fn is_independent_of_nodes(&self, from: &QueryEnd<'m>, to: &QueryEnd<'m>) -> bool {
        let pools = &self.model.state.network.pools;
        let is_in_no_pool = |&address: &IpAddr| self.model.state.network.pool_at(address).is_none();
        let sees_own_address = match to {
            QueryEnd::Pods(endpoints) => {
                !pools.iter().any(|pool| pool.masquerades)
                    || !self.model.selectables[endpoints[0]].own_addresses().iter().any(is_in_no_pool)
            }
            QueryEnd::Outside(_) => true,
            _ => false,
        };
        self.forwarding_policies.is_empty()
            && matches!(from, QueryEnd::Pods(_) | QueryEnd::Outside(_))
            && sees_own_address
    }
}

/// Why an address that nothing in the input holds may be a node's, beside lying in the node ranges.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Hint {
    None,
    /// The traffic is of a kind that goes to nodes.
    Port,
    /// The other end is outside too, so that only a node would make it a question about the cluster.
    BothOutside,
    /// Both of those.
    PortFromOutside,
}

/// What an address stands for; `None` for an end that is no address.
fn identify<'m>(placer: &mut Placer<'_, 'm>, query_end: &QueryEnd<'m>, hint: Hint) -> Option<QueryEnd<'m>> {
    let &QueryEnd::Address(address) = query_end else { return None };
    let owner = placer.finder.owner_of(address);
    if !matches!(owner, QueryEnd::Outside(_)) {
        return Some(owner);
    }
    let settings = &placer.finder.model.state.settings;
    let may_be_node = match hint {
        _ if settings.node_ranges.families().contains(placer.family) => settings.node_ranges.contains(address),
        Hint::None => false,
        Hint::Port => reserved::PRIVATE.contains(address),
        Hint::BothOutside => placer.has_endpoints_without_address(),
        Hint::PortFromOutside => true,
    };
    if !may_be_node || settings.pod_ranges.contains(address) || !placer.has_nodes_without_address() {
        return Some(owner);
    }
    if hint == Hint::PortFromOutside {
        placer.note(format!("{address} is taken for a node's address, since only a node has that port"));
    } else if !placer.assume(Unknown::NodeAddress, [&format!("{address} outside"), &format!("{address} a node's")]) {
        return Some(owner);
    }
    Some(QueryEnd::Address(address))
}

/// Where the packet is sent, the Service behind that if any, and whether it is a pod's packet to its own address.
fn destination<'m>(
    placer: &mut Placer<'_, 'm>,
    query: &Query<'_, 'm>,
    from: &QueryEnd<'m>,
) -> Option<(PlacedEnd, Option<PendingDnat<'m>>, bool)> {
    let (finder, family, traffic) = (placer.finder, query.family, query.traffic);
    let virtual_address = |address: Option<IpAddr>| {
        let end = address.map_or_else(|| finder.model.end_of_a_service(family), |address| finder.model.end_at(address));
        PlacedEnd { end, location: Location::Outside, pool: None }
    };
    let via_service = |placer: &mut Placer<'_, 'm>, found: (&'m Service, Frontend), address| {
        let port = found.0.port(traffic);
        Some((virtual_address(address), Some(PendingDnat::new(placer, found, port, from)?), false))
    };
    match *query.to {
        QueryEnd::Service(service) => {
            let address = first_of_family(&service.cluster_ips, family);
            let has_family = address.is_some() || service.cluster_ips.is_empty();
            return has_family.then(|| via_service(placer, (service, Frontend::ClusterIp), address))?;
        }
        QueryEnd::Address(address) => {
            if let Some(found) = finder.service_at(address, traffic) {
                return via_service(placer, found, Some(address));
            }
            let is_free = matches!(finder.owner_of(address), QueryEnd::Outside(_));
            if is_free && finder.model.state.network.service_ranges.contains(address) {
                let dnat = PendingDnat::unknown(Frontend::ClusterIp, Cause::UnknownBackends);
                return Some((virtual_address(Some(address)), Some(dnat), false));
            }
        }
        _ => {}
    }
    let node_port = finder.node_ports.get(traffic);
    let is_from_outside = matches!(from, QueryEnd::Outside(_));
    let is_tunnel = || finder.nodes.node(usize::MAX).felix.tunnels(family).any(|(_, outer)| outer == *traffic);
    let hint = match is_from_outside {
        true if node_port.is_some() || is_tunnel() => Hint::PortFromOutside,
        true => Hint::BothOutside,
        false if node_port.is_some() || is_neighbour_discovery(traffic) => Hint::Port,
        false => Hint::None,
    };
    let found = identify(placer, query.to, hint);
    let to = found.as_ref().unwrap_or(query.to);
    placer.is_indifferent = finder.is_independent_of_nodes(from, to);
    let receiver = placer.place(to, Some(from))?;
    let dnat = match (receiver.location, node_port) {
        (Location::Node(node), Some(&(service, port))) => {
            Some(PendingDnat::new(placer, (service, Frontend::NodePort(node)), Some(port), from)?)
        }
        (Location::Node(node), None)
            if matches!(to, QueryEnd::Address(_)) && finder.may_have_host_port(node, traffic) =>
        {
            Some(PendingDnat::unknown(Frontend::NodePort(node), Cause::HostPort))
        }
        _ => None,
    };
    let is_itself = match (from, to) {
        (QueryEnd::Pods(a), QueryEnd::Pods(b)) if a.len() == 1 && a == b => {
            finder.model.pod(a[0]).is_some_and(|pod| !pod.is_template)
        }
        _ => false,
    };
    Some((receiver, dnat, is_itself))
}
