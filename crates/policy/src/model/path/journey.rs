//! Takes a packet from node to node, through netfilter's hooks in their order.

use calicogen_core::calico::Encapsulation;
use calicogen_core::calico::node::Tunnel;
use calicogen_core::net::Family;

use super::chains::{Accepted, Filter, Packet, stop};
use super::choices::Unknown;
use super::nodes::{Attached, Interface, Node};
use super::placing::{Placer, Site, Spot};
use super::proxy::{DeadEnd, Dialled, Frontend};
use super::route::{Event, Leg, Rewrite};
use super::router::Query;
use crate::model::doubt::Doubt;
use crate::model::end::Matches;
use crate::model::walk::{Cause, Chain, Walk};
use crate::objects::Direction::{self, Egress, Ingress};

/// Why a journey ends before its destination.
pub(super) enum Halt {
    /// The last leg says why.
    Stopped,
    /// The choices contradict each other.
    Impossible,
}

type Going<T = ()> = Result<T, Halt>;

pub(super) struct Journey<'a, 'm> {
    pub(super) query: &'a Query<'a, 'm>,
    pub(super) placer: Placer<'a, 'm>,
    pub(super) packet: Packet,
    /// Who holds the packet's present source address, and its present destination.
    pub(super) sender: Spot,
    pub(super) target: Spot,
    pub(super) dialled: Option<Dialled<'m>>,
    pub(super) backend: Option<String>,
    pub(super) side: Direction,
    pub(super) legs: Vec<Leg>,
}

impl<'a, 'm> Journey<'a, 'm> {
    pub(super) fn run(&mut self) -> Going {
        match self.sender.site {
            Site::Pod(node) => self.receive(node, Interface::Workload),
            Site::Node(node) => self.send(node),
            Site::Outside => {
                self.exempt(Egress, None, Cause::NoEndpoint);
                let first = self.target.node().or_else(|| self.dialled.as_ref().and_then(|_| self.placer.entry_node()));
                self.reach(first, Interface::Uplink)
            }
        }
    }

    pub(super) fn node(&self, number: usize) -> &'a Node<'m> {
        self.placer.router.topology.node(number)
    }

    pub(super) fn push(&mut self, event: Event, node: Option<usize>, mut walk: Walk) {
        let Packet { source, destination, traffic, .. } = &self.packet;
        if traffic != self.query.traffic {
            walk.stand_for(self.query.traffic);
        }
        let unaddressed = [source, destination].map(|end| end.address().is_none().then_some(end.holder));
        let (source, destination, traffic) = (source.address(), destination.address(), traffic.clone());
        self.legs.push(Leg { event, side: self.side, node, source, destination, unaddressed, traffic, walk });
    }

    /// A hop that filters nothing.
    fn pass(&mut self, event: Event, node: usize) {
        self.push(event, Some(node), Walk { maybe_allowed: self.packet.traffic.clone(), ..Walk::default() });
    }

    pub(super) fn exempt(&mut self, direction: Direction, node: Option<usize>, cause: Cause) {
        self.side = direction;
        self.push(Event::Own(direction), node, Walk::exempt(cause, &self.packet.traffic));
    }

    /// The packet comes off the wire, at a node or outside the cluster.
    fn reach(&mut self, node: Option<usize>, interface: Interface) -> Going {
        self.side = Ingress;
        let Some(node) = node else {
            self.exempt(Ingress, None, Cause::NoEndpoint);
            return Ok(());
        };
        self.receive(node, interface)
    }

    /// PREROUTING, and then INPUT or FORWARD.
    fn receive(&mut self, node: usize, from: Interface) -> Going {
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
        let allowed = self.host_chain(node, to, Chain::Forward, Egress, None);
        if masquerades && to != Interface::Workload {
            self.filter_masqueraded(node, to, allowed);
        }
        self.leave(node, to, masquerades)
    }

    /// On iptables, kube-proxy accepts what it masquerades before Felix has marked it as forwarded. Felix then takes
    /// it for the node's own, unless a forward rule has `allowed` it or the endpoint has no forward policy at all.
    fn filter_masqueraded(&mut self, node: usize, to: Interface, allowed: Option<Accepted>) {
        let (own, router) = (self.node(node), self.placer.router);
        let is_unmarked = match (&allowed, own.endpoint_on(to, None).or_else(|| own.wildcard())) {
            (Some(allowed), _) => allowed.leaves_some(),
            (None, Some(endpoint)) => !router.host_plan(endpoint.number, Chain::Forward, Ingress).tiers.is_empty(),
            (None, None) => router.may_filter_unseen(own, Chain::Forward, Ingress),
        };
        if is_unmarked && !self.is_on_nftables(node) {
            self.placer.note("on iptables, a masqueraded packet that no forward rule allows meets its node's egress");
            self.packet.accepted = allowed.unwrap_or_default();
            self.own_chain(node, to, Egress);
        }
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

    /// OUTPUT. The kernel picks the source address by the route to what was dialled.
    fn send(&mut self, node: usize) -> Going {
        let first = self.route(node, false);
        let main_address = self.node(node).address(self.packet.family);
        let is_bound = main_address.is_some() && self.packet.source.address() != main_address;
        match first {
            Interface::Tunnel(_) if !is_bound => self.take_address(node, first, Rewrite::Route),
            Interface::Loopback if !is_bound => self.packet.source = self.packet.destination.clone(),
            _ => {}
        }
        self.host_chain(node, first, Chain::Untracked, Egress, None);
        let is_direct = self.dialled.is_none();
        let masquerades = self.translate(node)?;
        let to = if is_direct || self.dialled.is_some() { first } else { self.route(node, masquerades) };
        self.filter_output(node, first, to);
        if to == Interface::Workload {
            self.exempt(Ingress, Some(node), Cause::OwnNode);
            return Ok(());
        }
        let is_unwrapped = matches!(to, Interface::Tunnel(_)) && (is_bound || first != to);
        if is_unwrapped && !masquerades && self.packet.is_tracked() {
            self.take_address(node, to, Rewrite::IntoTunnel);
        }
        self.leave(node, to, masquerades)
    }

    /// The egress of what a node sends itself. A Service may have changed its interface from `first` to `to`.
    ///
    /// Felix means to put translated packets off until their interface is final. On nftables its test, `ct status !=
    /// dnat`, holds for those too, and fails for a packet that conntrack does not know.
    fn filter_output(&mut self, node: usize, first: Interface, to: Interface) {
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

    /// Ask only where it makes a difference, since each answer that the input lacks doubles the routes.
    fn is_on_nftables(&mut self, node: usize) -> bool {
        let known = self.node(node).felix.is_nftables;
        known.unwrap_or_else(|| self.placer.suppose(Unknown::Dataplane, ["Felix on iptables", "Felix on nftables"]))
    }

    /// POSTROUTING, and the way to the next node.
    fn leave(&mut self, node: usize, to: Interface, masquerades: bool) -> Going {
        if masquerades && to != Interface::Loopback {
            self.take_address(node, to, Rewrite::KubeProxy);
        } else if to == Interface::Uplink && self.needs_outgoing_nat(node) {
            self.take_address(node, to, Rewrite::NatOutgoing);
        }
        match (to, self.target.node()) {
            (Interface::Workload, _) => Ok(()),
            (Interface::Tunnel(tunnel), Some(next)) => {
                self.wrap(tunnel, node, next);
                self.reach(Some(next), to)
            }
            (_, next) => self.reach(next, to),
        }
    }

    fn needs_outgoing_nat(&self, node: usize) -> bool {
        let is_spared = self.node(node).felix.spares_nodes_from_nat && matches!(self.target.site, Site::Node(_));
        let stays_in_pools = self.target.pool.is_some();
        self.sender.pool.is_some_and(|pool| pool.masquerades)
            && !stays_in_pools
            && !is_spared
            && self.packet.is_tracked()
    }

    /// Gives the packet the address of the interface that it leaves by, and a source port that nobody knows.
    fn take_address(&mut self, node: usize, interface: Interface, why: Rewrite) {
        let (family, own) = (self.packet.family, self.node(node));
        let fixed =
            own.felix.nat_address.filter(|address| why == Rewrite::NatOutgoing && Family::of(*address) == family);
        let spot = match interface {
            Interface::Tunnel(tunnel) => match own.tunnel_address(tunnel, family) {
                Some(address) => self.placer.on_node(node, Some(address)),
                None => {
                    let end = self.placer.router.model.end_in_pools(family);
                    Spot { end, site: Site::Node(node), pool: self.target.pool }
                }
            },
            _ => self.placer.on_node(node, fixed),
        };
        let is_same = spot.site == self.sender.site && spot.end.is_at(&self.packet.source);
        if why != Rewrite::Route {
            self.packet.source_port = None;
        }
        (self.packet.source, self.sender) = (spot.end.clone(), spot);
        if !is_same {
            self.pass(Event::SourceChange(why), node);
        }
    }

    /// The outer packet of a tunnel meets only the chains that come ahead of Felix's own rule for it.
    fn wrap(&mut self, tunnel: Tunnel, node: usize, next: usize) {
        self.pass(Event::Tunnel(tunnel, next), node);
        let Some(traffic) = self.node(node).felix.tunnel(tunnel, self.packet.family) else { return };
        if self.placer.router.forwarding_policies().is_empty() {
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
        match self.target.site {
            Site::Pod(at) if at == node => return Interface::Workload,
            Site::Node(at) if at == node => return Interface::Loopback,
            _ => {}
        }
        let (family, felix) = (self.packet.family, &self.node(node).felix);
        let is_from_pod = matches!(self.sender.site, Site::Pod(_)) && !masquerades;
        if let Site::Pod(next) = self.target.site
            && [node, next].iter().all(|&at| self.node(at).felix.tunnel(Tunnel::Wireguard, family).is_some())
            && (is_from_pod || felix.encrypts_host_traffic)
        {
            return Interface::Tunnel(Tunnel::Wireguard);
        }
        let encapsulation = self.target.pool.map(|pool| pool.encapsulation).unwrap_or_default();
        let tunnel = Interface::Tunnel(if encapsulation.is_ipip() { Tunnel::Ipip } else { Tunnel::Vxlan });
        let is_wrapped = match encapsulation {
            Encapsulation::None => false,
            Encapsulation::Ipip | Encapsulation::Vxlan => true,
            Encapsulation::IpipCrossSubnet | Encapsulation::VxlanCrossSubnet => {
                let peer = self.target.node().and_then(|next| self.node(next).address(family));
                match self.node(node).subnet(family).zip(peer) {
                    Some((subnet, peer)) => !subnet.contains_address(peer),
                    None => {
                        self.placer.suppose(Unknown::Subnet, ["the nodes in one subnet", "the nodes in two subnets"])
                    }
                }
            }
        };
        if is_wrapped { tunnel } else { Interface::Uplink }
    }

    /// DNAT, if this is the node that does it. Gives whether kube-proxy marks the packet for masquerading.
    fn translate(&mut self, node: usize) -> Going<bool> {
        let is_here = |dialled: &mut Dialled<'m>| !matches!(dialled.frontend, Frontend::NodePort(at) if at != node);
        let Some(dialled) = self.dialled.take_if(is_here) else { return Ok(false) };
        let unnamed = if matches!(dialled.outcome, Err(DeadEnd::HostPort)) { "a host port" } else { "a Service" };
        let event = Event::Translation(dialled.service.map_or(unnamed.to_owned(), |it| format!("svc/{}", it.name)));
        let halt = |this: &mut Self, cause, doubt| {
            this.push(event.clone(), Some(node), stop(cause, &this.packet.traffic, doubt));
            Err(Halt::Stopped)
        };
        let (service, picked) = match (dialled.service, &dialled.outcome) {
            (_, Err(DeadEnd::HostPort)) => return halt(self, Cause::HostPort, Some(Doubt::Unreadable)),
            (_, Err(DeadEnd::ExternalName)) => return halt(self, Cause::ExternalName, Some(Doubt::Unreadable)),
            _ if !self.packet.untracked.is_empty() => {
                let doubt = (!self.packet.untracked.is_certain()).then_some(Doubt::Address);
                return halt(self, Cause::Untranslated, doubt);
            }
            (Some(service), Ok(picked)) => (service, picked),
            (_, Err(DeadEnd::NoSuchPort)) => return halt(self, Cause::NoSuchPort, None),
            (_, Err(DeadEnd::NoBackend)) => return halt(self, Cause::NoBackend, None),
            _ => return halt(self, Cause::UnknownBackends, Some(Doubt::Service)),
        };
        let is_from_pods = matches!(self.sender.site, Site::Pod(_)) || self.sender.pool.is_some();
        let is_own = self.sender.site == Site::Node(node);
        if dialled.frontend == Frontend::LoadBalancer && !service.load_balancer_sources.is_empty() {
            match self.packet.source.is_in(&service.load_balancer_sources) {
                Matches::Yes => {}
                Matches::Maybe(doubt) => return halt(self, Cause::SourceRanges, Some(doubt)),
                Matches::No => return halt(self, Cause::SourceRanges, None),
            }
        }
        let (is_local, masquerades) = match dialled.frontend {
            Frontend::ClusterIp => (service.is_internally_local, !is_from_pods),
            _ if service.is_externally_local => (!is_from_pods && !is_own, is_own && !is_from_pods),
            _ if self.node(node).felix.is_ebpf && !is_own => {
                (false, self.placer.suppose(Unknown::Ebpf, ["the source address kept", "the source masqueraded"]))
            }
            _ => (false, true),
        };
        if is_local && picked.spot.node() != Some(node) {
            let has_another = dialled.has_backend_on(self.placer.router, node);
            return if has_another { Err(Halt::Impossible) } else { halt(self, Cause::NoLocalBackend, None) };
        }
        // A backend that calls itself would never send the reply back through the node.
        let is_hairpin = picked.spot.end.address().is_some_and(|own| self.packet.source.address() == Some(own));
        (self.packet.destination, self.packet.traffic) = (picked.spot.end.clone(), picked.port.clone());
        (self.target, self.backend) = (picked.spot.clone(), Some(picked.name.clone()));
        // The mark of an earlier chain stays on the packet, whatever its port is now.
        self.packet.accepted.carry_over(&picked.port);
        self.pass(event, node);
        Ok(masquerades || is_hairpin)
    }

    fn pod_chain(&mut self, node: usize, direction: Direction, is_to_node: bool) {
        let Packet { source, destination, .. } = &self.packet;
        let (own, peer) = direction.own_and_peer(source, destination);
        let mut filter = Filter::new(&self.packet);
        if is_to_node {
            filter.guard_tunnels(self.node(node), Ingress, |_| false);
            filter.allow_neighbour_discovery();
        }
        let walk = filter.through_pod(self.placer.router, &(self.query.plan)(own, direction, peer));
        self.side = direction;
        self.push(Event::Own(direction), Some(node), walk);
    }

    /// What a node sends or receives itself.
    fn own_chain(&mut self, node: usize, interface: Interface, direction: Direction) {
        let (own, router) = (self.node(node), self.placer.router);
        let (end, _) = direction.own_and_peer(&self.packet.source, &self.packet.destination);
        let peer = direction.own_and_peer(&self.sender, &self.target).1;
        let is_node = |tunnel| match peer.site {
            Site::Node(other) => peer.pool.is_none() && (other != node || tunnel == Tunnel::Ipip),
            _ => false,
        };
        let mut filter = Filter::new(&self.packet);
        filter.guard_tunnels(own, direction, is_node);
        filter.skip_accepted();
        let (chain, endpoint) = (Chain::Normal, own.endpoint_on(interface, end.address()).or_else(|| own.wildcard()));
        let (event, walk) = if endpoint.is_some() || router.may_filter_unseen(own, chain, direction) {
            let event = Event::Host { endpoint: endpoint.map(|it| it.number), chain, direction, tunnel: None };
            (event, filter.through_host(router, (own, endpoint), chain, direction))
        } else {
            let cause = if interface == Interface::Loopback { Cause::Loopback } else { Cause::NoEndpoint };
            (Event::Own(direction), filter.exempt(cause))
        };
        self.push(event, Some(node), walk);
    }

    /// An untracked, pre-DNAT or forward chain. There is a hop only if the endpoint has such policies. Gives what
    /// their rules allow.
    fn host_chain(
        &mut self,
        node: usize,
        on: Interface,
        chain: Chain,
        direction: Direction,
        tunnel: Option<Tunnel>,
    ) -> Option<Accepted> {
        let (own, router) = (self.node(node), self.placer.router);
        if router.forwarding_policies().is_empty() {
            return None;
        }
        let has_policies = |it: &Attached<'_>| !router.host_plan(it.number, chain, direction).tiers.is_empty();
        let (end, _) = direction.own_and_peer(&self.packet.source, &self.packet.destination);
        let named = own.endpoint_on(on, end.address());
        let endpoint = match chain {
            // Felix does not give `*` untracked policies.
            Chain::Untracked => named,
            Chain::PreDnat => named.filter(has_policies).or_else(|| own.wildcard()),
            Chain::Forward | Chain::Normal => named.or_else(|| own.wildcard()),
        };
        if !endpoint.as_ref().map_or_else(|| router.may_filter_unseen(own, chain, direction), has_policies) {
            return None;
        }
        let mut filter = Filter::new(&self.packet);
        if direction == Ingress {
            filter.skip_accepted();
        }
        let walk = filter.through_host(router, (own, endpoint), chain, direction);
        self.packet.note(chain, &walk);
        let mut allowed = Accepted::default();
        allowed.add(&walk);
        if chain == Chain::Untracked && tunnel.is_none() && !self.packet.untracked.is_empty() {
            self.placer.note("an untracked policy accepts the packet, so the reply needs a rule of its own");
        }
        self.push(Event::Host { endpoint: endpoint.map(|it| it.number), chain, direction, tunnel }, Some(node), walk);
        Some(allowed)
    }
}
