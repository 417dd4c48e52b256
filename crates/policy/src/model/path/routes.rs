//! Finds what a query's ends are, and runs one journey for each way to make the choices.

use std::net::IpAddr;

use calicogen_core::net::Family;

use super::chains::{Packet, is_neighbour_discovery};
use super::choices::{Choices, Unknown};
use super::journey::{Halt, Journey};
use super::placing::{Placer, Site, Spot};
use super::proxy::{DeadEnd, Dialled, Frontend};
use super::route::{Event, Leg, Route};
use super::router::{Query, Router, Terminal};
use crate::model::end::private_ranges;
use crate::model::walk::Cause;
use crate::objects::{Direction, Service};
use crate::sets::Traffic;

impl<'m> Router<'m> {
    /// Every way that the packets may take. There is none if the two ends lack the IP family.
    pub(crate) fn routes<'a>(&'a self, query: &'a Query<'a, 'm>) -> impl Iterator<Item = Route> + 'a {
        let (mut choices, mut is_done) = (Choices::default(), false);
        let mut changed: Option<(usize, Unknown)> = None;
        std::iter::from_fn(move || {
            while !is_done {
                let route = self.route(query, &mut choices);
                let route = route.map(|route| Route { differs_by: changed.take().map(|(_, about)| about), ..route });
                let next = choices.advance();
                is_done = next.is_none();
                changed = changed.into_iter().chain(next).min_by_key(|&(depth, _)| depth);
                if route.is_some() {
                    return route;
                }
            }
            None
        })
    }

    fn route(&self, query: &Query<'_, 'm>, choices: &mut Choices) -> Option<Route> {
        let is_foreign = |end: &Terminal<'_>| matches!(*end, Terminal::Address(at) if Family::of(at) != query.family);
        if is_foreign(query.from) || is_foreign(query.to) {
            return None;
        }
        let mut placer = Placer::new(self, query.family, choices);
        let is_to_outside = matches!(*query.to, Terminal::Address(at) if self.is_unknown(at, query.traffic));
        let found_source =
            identify(&mut placer, query.from, if is_to_outside { Hint::BothOutside } else { Hint::None });
        let from = found_source.as_ref().unwrap_or(query.from);
        let (target, dialled, is_itself) = destination(&mut placer, query, from)?;
        let sender = placer.place(from, None)?;
        let (source, destination) = (sender.end.clone(), target.end.clone());
        let (accepted, untracked) = Default::default();
        let (family, traffic, source_port) = (query.family, query.traffic.clone(), query.source_port);
        let packet = Packet { source: source.clone(), destination, family, traffic, source_port, accepted, untracked };
        let (side, legs) = (Direction::Egress, Vec::with_capacity(2));
        let mut journey = Journey { query, placer, packet, sender, target, dialled, backend: None, side, legs };
        if let Some(Dialled { service: Some(service), outcome: Ok(picked), .. }) = &journey.dialled
            && service.is_headless
        {
            (journey.target, journey.backend) = (picked.spot.clone(), Some(picked.name.clone()));
            (journey.packet.destination, journey.dialled) = (journey.target.end.clone(), None);
        }
        if is_itself {
            journey.exempt(Direction::Egress, None, Cause::OwnAddress);
            journey.exempt(Direction::Ingress, None, Cause::OwnAddress);
        } else if let Err(Halt::Impossible) = journey.run() {
            return None;
        }
        let Journey { mut placer, packet, backend, mut legs, .. } = journey;
        if placer.has_skipped {
            legs.retain(|leg| matches!(leg.event, Event::Own(_)));
        }
        let is_at_a_node = |leg: &&Leg| !matches!(leg.event, Event::Own(_) | Event::Tunnel(..));
        if legs
            .iter()
            .filter(is_at_a_node)
            .filter_map(|leg| leg.node)
            .any(|node| self.topology.node(node).felix.is_ebpf)
        {
            placer.note(
                "the hops are those of iptables and nftables; the eBPF data plane may differ at hosts and Services",
            );
        }
        let mut nodes = legs.iter().filter_map(|leg| leg.node);
        let crosses = nodes.next().is_some_and(|first| nodes.any(|node| node != first));
        if crosses && !placer.is_indifferent && self.model.state.network.pools.is_empty() {
            placer.note("the input has no IP pool, so no tunnel and no outgoing NAT changes the source address");
        }
        let Placer { suppositions, notes, unseen_nodes, .. } = placer;
        let destination = packet.destination;
        Some(Route { legs, source, destination, backend, unseen_nodes, suppositions, notes, differs_by: None })
    }

    /// Whether an address is that of no pod, node or Service.
    fn is_unknown(&self, address: IpAddr, traffic: &Traffic) -> bool {
        matches!(self.holder_of(address), Terminal::Outside(_)) && self.service_at(address, traffic).is_none()
    }

    /// Whether only the policies of the two ends have a say, wherever they are.
    fn is_plain(&self, from: &Terminal<'m>, to: &Terminal<'m>) -> bool {
        let pools = &self.model.state.network.pools;
        let is_in_no_pool = |&address: &IpAddr| !pools.iter().any(|pool| pool.cidr.contains_address(address));
        let sees_own_address = match to {
            Terminal::Pods(endpoints) => {
                !pools.iter().any(|pool| pool.masquerades)
                    || !self.model.selectables[endpoints[0]].own_addresses().iter().any(is_in_no_pool)
            }
            Terminal::Outside(_) => true,
            _ => false,
        };
        self.forwarding_policies().is_empty()
            && matches!(from, Terminal::Pods(_) | Terminal::Outside(_))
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

/// What an address stands for; `None` for a terminal that is no address.
fn identify<'m>(placer: &mut Placer<'_, 'm>, terminal: &Terminal<'m>, hint: Hint) -> Option<Terminal<'m>> {
    let &Terminal::Address(address) = terminal else { return None };
    let holder = placer.router.holder_of(address);
    if !matches!(holder, Terminal::Outside(_)) {
        return Some(holder);
    }
    let settings = &placer.router.model.state.settings;
    let may_be_node = match hint {
        _ if settings.node_ranges.families().contains(placer.family) => settings.node_ranges.contains(address),
        Hint::None => false,
        Hint::Port => private_ranges(placer.family).contains(address),
        Hint::BothOutside => placer.has_endpoints_without_address(),
        Hint::PortFromOutside => true,
    };
    if !may_be_node || settings.pod_ranges.contains(address) || !placer.has_nodes_without_address() {
        return Some(holder);
    }
    if hint == Hint::PortFromOutside {
        placer.note(format!("{address} is taken for a node's address, since only a node has that port"));
    } else if !placer.suppose(Unknown::NodeAddress, [&format!("{address} outside"), &format!("{address} a node's")]) {
        return Some(holder);
    }
    Some(Terminal::Address(address))
}

/// Where the packet is sent, the Service behind that if any, and whether it is a pod's packet to its own address.
fn destination<'m>(
    placer: &mut Placer<'_, 'm>,
    query: &Query<'_, 'm>,
    from: &Terminal<'m>,
) -> Option<(Spot, Option<Dialled<'m>>, bool)> {
    let (router, family, traffic) = (placer.router, query.family, query.traffic);
    let virtual_address = |address: Option<IpAddr>| {
        let end = address.map_or_else(|| router.model.end_of_a_service(family), |address| router.model.end_at(address));
        Spot { end, site: Site::Outside, pool: None }
    };
    let dial = |placer: &mut Placer<'_, 'm>, found: (&'m Service, Frontend), address| {
        let port = found.0.port(traffic);
        Some((virtual_address(address), Some(Dialled::new(placer, found, port, from)?), false))
    };
    match *query.to {
        Terminal::Service(service) => {
            let address = service.cluster_ips.iter().copied().find(|&address| Family::of(address) == family);
            let has_family = address.is_some() || service.cluster_ips.is_empty();
            return has_family.then(|| dial(placer, (service, Frontend::ClusterIp), address))?;
        }
        Terminal::Address(address) => {
            if let Some(found) = router.service_at(address, traffic) {
                return dial(placer, found, Some(address));
            }
            let is_free = matches!(router.holder_of(address), Terminal::Outside(_));
            if is_free && router.model.state.network.service_ranges.contains(address) {
                let dialled = Dialled::unknown(Frontend::ClusterIp, DeadEnd::UnknownService);
                return Some((virtual_address(Some(address)), Some(dialled), false));
            }
        }
        _ => {}
    }
    let node_port = router.node_ports.get(traffic);
    let is_from_outside = matches!(from, Terminal::Outside(_));
    let is_tunnel = || router.topology.node(usize::MAX).felix.tunnels(family).any(|(_, outer)| outer == *traffic);
    let hint = match is_from_outside {
        true if node_port.is_some() || is_tunnel() => Hint::PortFromOutside,
        true => Hint::BothOutside,
        false if node_port.is_some() || is_neighbour_discovery(traffic) => Hint::Port,
        false => Hint::None,
    };
    let found = identify(placer, query.to, hint);
    let to = found.as_ref().unwrap_or(query.to);
    placer.is_indifferent = router.is_plain(from, to);
    let target = placer.place(to, Some(from))?;
    let dialled = match (target.site, node_port) {
        (Site::Node(node), Some(&(service, port))) => {
            Some(Dialled::new(placer, (service, Frontend::NodePort(node)), Some(port), from)?)
        }
        (Site::Node(node), None) if matches!(to, Terminal::Address(_)) && router.may_have_host_port(node, traffic) => {
            Some(Dialled::unknown(Frontend::NodePort(node), DeadEnd::HostPort))
        }
        _ => None,
    };
    let is_itself = match (from, to) {
        (Terminal::Pods(a), Terminal::Pods(b)) if a.len() == 1 && a == b => {
            router.pod(a[0]).is_some_and(|pod| !pod.is_template)
        }
        _ => false,
    };
    Some((target, dialled, is_itself))
}
