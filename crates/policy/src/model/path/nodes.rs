//! The nodes that the input shows, in any way: as Nodes, through their pods, or through their host endpoints.

use std::net::IpAddr;

use calicogen_core::calico::FelixConfigurations;
use calicogen_core::calico::node::{self, Tunnel};
use calicogen_core::net::{Cidr, Family};
use rustc_hash::FxHashMap;

use super::felix::Felix;
use crate::model::resolved::Model;
use crate::model::selectable::Selectable;
use crate::objects::{Host, Labels, Pod, PodNetwork};
use crate::sets::first_of_family;

/// Where a packet enters or leaves a node.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Interface {
    /// A pod's veth.
    Workload,
    /// The one that has the node's address.
    Uplink,
    Tunnel(Tunnel),
    Loopback,
}

/// A host endpoint on its node.
#[derive(Debug, Clone, Copy)]
pub(super) struct HostEndpoint<'s> {
    /// Its number among the selectables.
    pub(super) number: usize,
    pub(super) host: &'s Host,
    /// Its `interfaceName`, or an empty text.
    pub(super) interface: &'s str,
}

#[derive(Debug)]
pub(super) struct Node<'s> {
    /// Empty for a node that is known only by its address, or not at all.
    pub(super) name: &'s str,
    pub(super) object: Option<&'s node::Node>,
    /// The first of each family is the one that other nodes reach it at.
    pub(super) addresses: Vec<IpAddr>,
    /// With the tunnel, where that is known.
    pub(super) tunnel_addresses: Vec<(Option<Tunnel>, IpAddr)>,
    /// Sorted by name: of two for one interface, Felix takes the first.
    pub(super) endpoints: Vec<HostEndpoint<'s>>,
    pub(super) felix: Felix,
}

impl<'s> Node<'s> {
    pub(super) fn address(&self, family: Family) -> Option<IpAddr> {
        first_of_family(&self.addresses, family)
    }

    pub(super) fn all_addresses(&self) -> impl Iterator<Item = IpAddr> {
        self.addresses.iter().copied().chain(self.tunnel_addresses.iter().map(|&(_, address)| address))
    }

    pub(super) fn tunnel_address(&self, tunnel: Tunnel, family: Family) -> Option<IpAddr> {
        let fits = |&&(of, address): &&(Option<Tunnel>, IpAddr)| {
            of.is_none_or(|of| of == tunnel) && Family::of(address) == family
        };
        self.tunnel_addresses.iter().find(fits).map(|&(_, address)| address)
    }

    pub(super) fn subnet(&self, family: Family) -> Option<Cidr> {
        self.object?.settings.address(family).filter(|net| net.prefix_len() < family.bits()).map(Cidr::masked)
    }

    /// Whether `peer` is outside this node's subnet; `None` if the input does not show that.
    pub(super) fn is_across_subnets(&self, peer: &Self, family: Family) -> Option<bool> {
        Some(!self.subnet(family)?.contains_address(peer.address(family)?))
    }

    /// Whether its labels leave it open that a pod with this `nodeSelector` runs here.
    pub(super) fn may_match(&self, selector: &Labels) -> bool {
        let Some(object) = self.object else { return true };
        selector.iter().all(|(key, value)| object.label(key).map_or(!object.has_all_labels, |own| own == value))
    }

    pub(super) fn surely_matches(&self, selector: &Labels) -> bool {
        selector.iter().all(|(key, value)| self.object.and_then(|object| object.label(key)) == Some(value))
    }

    /// The endpoint for `*`.
    pub(super) fn wildcard(&self) -> Option<HostEndpoint<'s>> {
        self.endpoints.iter().copied().find(|endpoint| endpoint.interface == "*")
    }

    /// The endpoint for just this interface. `address` is the node's own that the packet has, if any.
    pub(super) fn endpoint_on(&self, interface: Interface, address: Option<IpAddr>) -> Option<HostEndpoint<'s>> {
        let candidates = self.endpoints.iter().copied().filter(|endpoint| endpoint.interface != "*");
        let mut candidates = candidates.filter(|endpoint| self.interface_of(endpoint) == interface);
        if interface != Interface::Uplink {
            return candidates.next();
        }
        let holding = |address: IpAddr| candidates.clone().find(|endpoint| endpoint.host.addresses.contains(&address));
        let by_address = [address, self.address(Family::V4), self.address(Family::V6)].into_iter().flatten();
        let found = by_address.clone().find_map(holding);
        // calico-node may report which addresses an interface has.
        let is_elsewhere = |endpoint: &HostEndpoint<'_>| {
            self.object.iter().flat_map(|node| &node.interfaces).any(|(name, reported)| {
                name == endpoint.interface
                    && !reported.is_empty()
                    && !by_address.clone().any(|it| reported.contains(&it))
            })
        };
        found.or_else(|| candidates.find(|endpoint| endpoint.host.addresses.is_empty() && !is_elsewhere(endpoint)))
    }

    fn interface_of(&self, endpoint: &HostEndpoint<'_>) -> Interface {
        let by_address = || {
            let tunnel_at = |address| self.tunnel_addresses.iter().find(|(_, own)| own == address)?.0;
            let all: Option<Vec<Tunnel>> = endpoint.host.addresses.iter().map(tunnel_at).collect();
            all?.pop()
        };
        match endpoint.interface {
            "lo" => Interface::Loopback,
            "tunl0" => Interface::Tunnel(Tunnel::Ipip),
            "vxlan.calico" | "vxlan-v6.calico" => Interface::Tunnel(Tunnel::Vxlan),
            "wireguard.cali" | "wg-v6.cali" => Interface::Tunnel(Tunnel::Wireguard),
            "" => by_address().map_or(Interface::Uplink, Interface::Tunnel),
            _ => Interface::Uplink,
        }
    }
}

/// The nodes go by their number. Numbers from [`KnownNodes::count`] on are nodes that the input does not show.
#[derive(Debug)]
pub(crate) struct KnownNodes<'s> {
    nodes: Vec<Node<'s>>,
    unseen: Node<'s>,
    by_name: FxHashMap<&'s str, usize>,
    by_address: FxHashMap<IpAddr, usize>,
}

impl<'s> KnownNodes<'s> {
    pub(super) fn new(model: &Model<'s>) -> Self {
        let (state, network) = (model.state, &model.state.network);
        let configurations = FelixConfigurations::among(&network.felix_configurations);
        let blank = |name: &'s str| {
            let object = network.nodes.named(name);
            let settings = match name {
                "" => configurations.cluster_wide(),
                _ => configurations.on_node(name, &|key| object?.label(key)),
            };
            let felix = Felix::new(&settings, network);
            Node { name, object, addresses: Vec::new(), tunnel_addresses: Vec::new(), endpoints: Vec::new(), felix }
        };
        let (by_name, by_address) = Default::default();
        let mut this = Self { nodes: Vec::new(), unseen: blank(""), by_name, by_address };
        for object in network.nodes.iter() {
            let main = [Family::V4, Family::V6].into_iter().filter_map(|family| object.address(family));
            let addresses: Vec<_> =
                main.chain(object.internal_ips.clone()).chain(object.external_ips.clone()).collect();
            let Some(number) = this.add(&object.name, &addresses, blank) else { continue };
            for &(tunnel, address) in &object.tunnel_addresses {
                this.add_tunnel_address(number, Some(tunnel), address);
            }
        }
        // What has a node's name goes first, so that the rest can be found by its address.
        for pod in state.pods_and_templates().filter(|pod| !pod.node.is_empty()) {
            this.add(&pod.node, node_addresses(pod), blank);
        }
        for (number, selectable) in model.selectables.iter().enumerate() {
            let &Selectable::Host(host) = selectable else { continue };
            let is_tunnels = |address: &IpAddr| {
                network.pools.iter().any(|pool| pool.tunnel().is_some() && pool.cidr.contains_address(*address))
            };
            let (of_tunnels, others): (Vec<_>, Vec<_>) = host.addresses.iter().copied().partition(is_tunnels);
            let Some(node) = this.add(&host.node, &others, blank) else { continue };
            of_tunnels.into_iter().for_each(|address| this.add_tunnel_address(node, None, address));
            let interface = network.interfaces.get(&host.name).map_or("", |name| name.as_str());
            this.nodes[node].endpoints.push(HostEndpoint { number, host, interface });
        }
        for pod in state.pods_and_templates().filter(|pod| pod.node.is_empty()) {
            this.add("", node_addresses(pod), blank);
        }
        this
    }

    fn add(&mut self, name: &'s str, addresses: &[IpAddr], blank: impl Fn(&'s str) -> Node<'s>) -> Option<usize> {
        if name.is_empty() && addresses.is_empty() {
            return None;
        }
        let number = self.find(name, addresses).unwrap_or_else(|| {
            self.nodes.push(blank(name));
            self.by_name.extend((!name.is_empty()).then_some((name, self.nodes.len() - 1)));
            self.nodes.len() - 1
        });
        for &address in addresses {
            self.by_address.entry(address).or_insert(number);
            if !self.nodes[number].addresses.contains(&address) {
                self.nodes[number].addresses.push(address);
            }
        }
        Some(number)
    }

    fn add_tunnel_address(&mut self, node: usize, tunnel: Option<Tunnel>, address: IpAddr) {
        if self.by_address.insert(address, node).is_none() {
            self.nodes[node].tunnel_addresses.push((tunnel, address));
        }
    }

    fn find(&self, name: &str, addresses: &[IpAddr]) -> Option<usize> {
        match name {
            "" => addresses.iter().find_map(|&address| self.at(address)),
            _ => self.by_name.get(name).copied(),
        }
    }

    pub(super) fn count(&self) -> usize {
        self.nodes.len()
    }

    pub(super) fn node(&self, number: usize) -> &Node<'s> {
        self.nodes.get(number).unwrap_or(&self.unseen)
    }

    pub(super) fn named(&self, name: &str) -> Option<&Node<'s>> {
        self.nodes.get(*self.by_name.get(name)?)
    }

    pub(crate) fn at(&self, address: IpAddr) -> Option<usize> {
        self.by_address.get(&address).copied()
    }

    /// `None` if the input does not say.
    pub(crate) fn node_of(&self, pod: &Pod) -> Option<usize> {
        self.find(&pod.node, node_addresses(pod))
    }

    /// `None` for a node whose name is not in the input.
    pub(crate) fn name(&self, number: usize) -> Option<&'s str> {
        Some(self.node(number).name).filter(|name| !name.is_empty())
    }

    /// What to call a node in a message.
    pub(crate) fn label(&self, number: usize) -> String {
        let node = self.node(number);
        match (node.name, node.addresses.first()) {
            ("", Some(address)) => format!("the node {address}"),
            ("", None) => "a node that is not in the input".to_owned(),
            (name, _) => name.to_owned(),
        }
    }
}

fn node_addresses(pod: &Pod) -> &[IpAddr] {
    if pod.network == PodNetwork::Host && pod.node_addresses.is_empty() { &pod.addresses } else { &pod.node_addresses }
}
