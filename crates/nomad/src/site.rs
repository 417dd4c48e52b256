//! A spec with every default filled in and every address worked out.

use std::collections::{BTreeMap, BTreeSet};
use std::net::Ipv4Addr;

use ipnet::{IpNet, Ipv4Net, Ipv6Net};

use crate::firewall::RuleOrder;
use crate::ids::Macs;
use crate::spec::{Attachment, Provider};

/// What VXLAN over IPv4 adds to a packet.
pub const TUNNEL_OVERHEAD: u32 = 50;

/// All hosts and networks, free of clashes.
#[derive(Debug, Clone, PartialEq)]
pub struct Site {
    /// The agents, by name.
    pub agents: BTreeMap<String, Agent>,
    /// The networks, in name order.
    pub networks: Vec<Network>,
    /// The ingress, if there is one.
    pub ingress: Option<Ingress>,
    /// Packet filter settings.
    pub firewall: Firewall,
    /// The uplink of hosts and networks that name none.
    pub interface: Option<String>,
    /// The uplink's MTU.
    pub mtu: u32,
    /// The tunnels' UDP port.
    pub port: u16,
    /// A systemd time span.
    pub repair_interval: String,
    /// The CNI plugins to install.
    pub plugins: Plugins,
}

/// A host that runs Nomad.
#[derive(Debug, Clone, PartialEq)]
pub struct Agent {
    /// Where its tunnels end.
    pub address: Ipv4Addr,
    /// Its own choice of uplink.
    pub interface: Option<String>,
    /// The uplink's networks.
    pub public: Vec<IpNet>,
}

/// One container network.
#[derive(Debug, Clone, PartialEq)]
pub struct Network {
    /// The name that jobs use.
    pub name: String,
    /// The subnet.
    pub cidr: Ipv4Net,
    /// The VXLAN id.
    pub vni: u32,
    /// How many hosts there is room for.
    pub slots: u32,
    /// How many addresses each slot has.
    pub slot_size: u32,
    /// The agents that carry it, by name.
    pub members: BTreeMap<String, Member>,
    /// Tunnel ends outside the spec.
    pub peers: BTreeSet<Ipv4Addr>,
    /// Its own choice of uplink.
    pub interface: Option<String>,
    /// Whether the tunnel learns where MACs are.
    pub learning: bool,
    /// The conflist's `cniVersion`.
    pub cni_proto_version: String,
}

/// An agent's place in a network.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Member {
    /// Which slice is the agent's.
    pub slot: u32,
    /// How its containers join.
    pub attachment: Attachment,
}

/// The addresses of one slot.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Slice {
    /// The host's own address in the network.
    pub host: Ipv4Addr,
    /// The first for containers.
    pub first: Ipv4Addr,
    /// The last for containers.
    pub last: Ipv4Addr,
}

/// The hosts that share the virtual IP.
#[derive(Debug, Clone, PartialEq)]
pub struct Ingress {
    /// Where the active host's tunnels end.
    pub vip: Ipv4Net,
    /// An IPv6 address that moves with it.
    pub vip6: Option<Ipv6Net>,
    /// The hosts by name. The first is preferred.
    pub hosts: BTreeMap<String, Agent>,
    /// The VRRP router id.
    pub router_id: u8,
    /// The VRRP password.
    pub password: Option<String>,
    /// More keywords for `vrrp_instance`, each with its value or empty text.
    pub options: BTreeMap<String, String>,
}

/// Packet filter settings.
#[derive(Debug, Clone, PartialEq)]
pub struct Firewall {
    /// Which tool holds the rules.
    pub provider: Provider,
    /// Whether traffic from containers to the outside is masqueraded.
    pub nat: bool,
    /// Whether tunnel traffic is taken from members only.
    pub vxlan: bool,
    /// Whether traffic between networks is dropped.
    pub cut_off: bool,
    /// Groups of networks that reach each other despite the cut-off.
    pub connect: Vec<BTreeSet<String>>,
    /// The rules' numbers.
    pub order: RuleOrder,
}

/// A release of the CNI plugins.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
pub struct Plugins {
    /// Without a leading `v`.
    pub version: String,
    /// A URL or folder, without a trailing slash.
    pub base_url: String,
    /// Lower-case digests by architecture.
    pub sha256: BTreeMap<String, String>,
}

/// A site as one host sees it.
#[derive(Debug, Clone)]
pub struct Host<'a> {
    /// The whole site.
    pub site: &'a Site,
    /// The host's name.
    pub name: &'a str,
    /// The host's own settings.
    pub own: &'a Agent,
    /// The ingress, if this host is part of it.
    pub ingress: Option<&'a Ingress>,
    /// The networks that it carries.
    pub endpoints: Vec<Endpoint<'a>>,
}

/// One host's end of one network.
#[derive(Debug, Clone)]
pub struct Endpoint<'a> {
    /// The network.
    pub network: &'a Network,
    /// Where the tunnel ends.
    pub local: Ipv4Addr,
    /// The uplink, if the spec names one.
    pub uplink: Option<&'a str>,
    /// The host's address in the network.
    pub address: Ipv4Addr,
    /// The devices' MACs.
    pub macs: Macs,
    /// How containers join and which addresses they get. An ingress host has no containers.
    pub containers: Option<(Attachment, Slice)>,
    /// The other tunnel ends.
    pub peers: BTreeSet<Ipv4Addr>,
}

impl Network {
    /// The address that the active ingress host owns.
    pub fn gateway(&self) -> Ipv4Addr {
        self.address_at(1)
    }

    /// The addresses of a slot below [`Self::slots`].
    pub fn slice(&self, slot: u32) -> Slice {
        let start = 2 + self.slot_size * slot;
        Slice {
            host: self.address_at(start),
            first: self.address_at(start + 1),
            last: self.address_at(start + self.slot_size - 1),
        }
    }

    /// The bridge's name.
    pub fn bridge(&self) -> String {
        format!("br{}", self.vni)
    }

    /// The VXLAN device's name.
    pub fn tunnel(&self) -> String {
        format!("vx{}", self.vni)
    }

    /// The name of the macvlan device through which a host reaches its own macvlan containers.
    pub fn shim(&self) -> String {
        format!("mv{}", self.vni)
    }

    fn address_at(&self, offset: u32) -> Ipv4Addr {
        Ipv4Addr::from_bits(self.cidr.network().to_bits() + offset)
    }
}

impl Endpoint<'_> {
    /// Whether the host's address sits on a macvlan device, since a bridge cannot reach its own macvlan children.
    pub fn has_shim(&self) -> bool {
        matches!(self.containers, Some((Attachment::Macvlan, _)))
    }

    /// The device that holds the host's address.
    pub fn device(&self) -> String {
        if self.has_shim() { self.network.shim() } else { self.network.bridge() }
    }
}

impl Site {
    /// The site as the agent or ingress host `name` sees it.
    pub fn host(&self, name: &str) -> Option<Host<'_>> {
        if let Some((name, own)) = self.agents.get_key_value(name) {
            let endpoints = self.networks.iter().filter_map(|network| self.agent_endpoint(network, name, own));
            return Some(Host { site: self, name, own, ingress: None, endpoints: endpoints.collect() });
        }
        let ingress = self.ingress.as_ref()?;
        let (name, own) = ingress.hosts.get_key_value(name)?;
        let endpoints = self.networks.iter().map(|network| self.ingress_endpoint(network, ingress, own));
        Some(Host { site: self, name, own, ingress: Some(ingress), endpoints: endpoints.collect() })
    }

    /// The names of the agents, then of the ingress hosts.
    pub fn host_names(&self) -> impl Iterator<Item = &str> {
        let ingress_hosts = self.ingress.iter().flat_map(|ingress| ingress.hosts.keys());
        self.agents.keys().chain(ingress_hosts).map(String::as_str)
    }

    /// The MTU inside the networks.
    pub fn container_mtu(&self) -> u32 {
        self.mtu - TUNNEL_OVERHEAD
    }

    fn agent_endpoint<'a>(&'a self, network: &'a Network, name: &str, own: &'a Agent) -> Option<Endpoint<'a>> {
        let member = network.members.get(name)?;
        let slice = network.slice(member.slot);
        Some(Endpoint {
            network,
            local: own.address,
            uplink: self.uplink(network, own),
            address: slice.host,
            macs: Macs::new(slice.host, network.cidr.prefix_len(), name),
            containers: Some((member.attachment, slice)),
            peers: self.tunnel_ends_but(network, own.address),
        })
    }

    fn ingress_endpoint<'a>(&'a self, network: &'a Network, ingress: &Ingress, own: &'a Agent) -> Endpoint<'a> {
        let vip = ingress.vip.addr();
        Endpoint {
            network,
            local: vip,
            uplink: self.uplink(network, own),
            address: network.gateway(),
            macs: Macs::new(network.gateway(), network.cidr.prefix_len(), &vip.to_string()),
            containers: None,
            peers: self.tunnel_ends_but(network, vip),
        }
    }

    fn uplink<'a>(&'a self, network: &'a Network, own: &'a Agent) -> Option<&'a str> {
        own.interface.as_deref().or(network.interface.as_deref()).or(self.interface.as_deref())
    }

    /// A host must not flood to itself: the bridge would see its containers' MACs come back through the tunnel.
    fn tunnel_ends_but(&self, network: &Network, local: Ipv4Addr) -> BTreeSet<Ipv4Addr> {
        let members = network.members.keys().filter_map(|name| self.agents.get(name)).map(|agent| agent.address);
        let vip = self.ingress.as_ref().map(|ingress| ingress.vip.addr());
        members.chain(vip).chain(network.peers.iter().copied()).filter(|end| *end != local).collect()
    }
}

impl Host<'_> {
    /// The uplink, if the spec names one for the whole host.
    pub fn uplink(&self) -> Option<&str> {
        self.own.interface.as_deref().or(self.site.interface.as_deref())
    }

    /// The packages that the host needs, by their names in Debian. keepalived is not among them.
    pub fn tools(&self) -> Vec<&'static str> {
        let provider = self.site.firewall.provider;
        // The firewall and portmap plugins call iptables, whichever provider holds our own rules.
        let iptables = (self.ingress.is_none() || provider == Provider::Iptables).then_some("iptables");
        let nftables = (provider == Provider::Nftables).then_some("nftables");
        std::iter::once("iproute2").chain(iptables).chain(nftables).collect()
    }

    /// The other ingress hosts' addresses, if this is one.
    pub fn vrrp_peers(&self) -> Vec<Ipv4Addr> {
        let hosts = self.ingress.iter().flat_map(|ingress| ingress.hosts.values());
        hosts.map(|host| host.address).filter(|address| *address != self.own.address).collect()
    }
}
