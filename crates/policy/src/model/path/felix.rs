//! The settings of one node's Felix that bear on a packet's path.

use std::net::IpAddr;

use calicogen_core::calico::failsafe::{self, FailsafePort};
use calicogen_core::calico::node::Tunnel;
use calicogen_core::calico::{Encapsulation, FelixSettings};
use calicogen_core::net::{Cidr, Family, Protocol, parse_address};

use crate::model::order::IPIP;
use crate::objects::{Direction, Network, Settings};
use crate::sets::{Addresses, Traffic};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Felix {
    inbound: Vec<FailsafePort>,
    outbound: Vec<FailsafePort>,
    vxlan_port: u16,
    /// Each of these is for IPv4, then IPv6.
    has_vxlan: [bool; 2],
    wireguard_ports: [Option<u16>; 2],
    has_ipip: bool,
    /// `externalNodesList`: who else may send tunnel packets.
    pub(super) external_nodes: Addresses,
    pub(super) encrypts_host_traffic: bool,
    /// `natOutgoingExclusions: IPPoolsAndHostIPs`.
    pub(super) spares_nodes_from_nat: bool,
    pub(super) nat_address: Option<IpAddr>,
    pub(super) is_ebpf: bool,
    /// `None` if the input leaves it to Felix, which then follows kube-proxy.
    pub(super) is_nftables: Option<bool>,
}

impl Felix {
    pub(super) fn new(settings: &FelixSettings<'_>, network: &Network) -> Self {
        let flag = |key| settings.get(key)?.as_bool();
        let text = |key| settings.get(key)?.as_str();
        let port = |key, default| settings.get(key).and_then(|port| port.as_i64()?.try_into().ok()).unwrap_or(default);
        let has_pool = |family, wraps: fn(Encapsulation) -> bool| {
            network.pools.iter().any(|pool| pool.cidr.family() == family && wraps(pool.encapsulation))
        };
        let wireguard = |switch, key, default| flag(switch).unwrap_or_default().then(|| port(key, default));
        let external = settings.get("externalNodesList").into_iter().flat_map(|list| list.items());
        let external = external.filter_map(|net| Cidr::parse_or_address(net.as_str()?).ok());
        Self {
            inbound: failsafe::ports(settings, Direction::Ingress),
            outbound: failsafe::ports(settings, Direction::Egress),
            vxlan_port: port("vxlanPort", Settings::VXLAN_PORT),
            has_vxlan: [
                flag("vxlanEnabled").unwrap_or_else(|| has_pool(Family::V4, Encapsulation::is_vxlan)),
                has_pool(Family::V6, Encapsulation::is_vxlan),
            ],
            wireguard_ports: [
                wireguard("wireguardEnabled", "wireguardListeningPort", 51820),
                wireguard("wireguardEnabledV6", "wireguardListeningPortV6", 51821),
            ],
            has_ipip: flag("ipipEnabled").unwrap_or_else(|| has_pool(Family::V4, Encapsulation::is_ipip)),
            external_nodes: Addresses::of_nets(external.map(Cidr::net)),
            encrypts_host_traffic: flag("wireguardHostEncryptionEnabled").unwrap_or_default(),
            spares_nodes_from_nat: text("natOutgoingExclusions") == Some("IPPoolsAndHostIPs"),
            nat_address: text("natOutgoingAddress").and_then(|address| parse_address(address).ok()),
            is_ebpf: flag("bpfEnabled").unwrap_or(network.dataplane == "BPF"),
            is_nftables: match (text("nftablesMode"), network.dataplane.as_str()) {
                (Some("Enabled"), _) | (None, "Nftables") => Some(true),
                (Some("Disabled"), _) | (None, "Iptables") => Some(false),
                _ => None,
            },
        }
    }

    pub(super) fn failsafe(&self, direction: Direction) -> &[FailsafePort] {
        if direction == Direction::Ingress { &self.inbound } else { &self.outbound }
    }

    /// The outer packets of a tunnel; `None` if the node does not have it.
    pub(super) fn tunnel(&self, tunnel: Tunnel, family: Family) -> Option<Traffic> {
        let slot = usize::from(family == Family::V6);
        match tunnel {
            Tunnel::Ipip => (self.has_ipip && family == Family::V4).then(|| Traffic::protocol(IPIP)),
            Tunnel::Vxlan => self.has_vxlan[slot].then(|| Traffic::port(Protocol::UDP, self.vxlan_port)),
            Tunnel::Wireguard => self.wireguard_ports[slot].map(|port| Traffic::port(Protocol::UDP, port)),
        }
    }

    /// Each tunnel that the node has, with its outer packets.
    pub(super) fn tunnels(&self, family: Family) -> impl Iterator<Item = (Tunnel, Traffic)> {
        let all = [Tunnel::Ipip, Tunnel::Vxlan, Tunnel::Wireguard].into_iter();
        all.filter_map(move |tunnel| Some((tunnel, self.tunnel(tunnel, family)?)))
    }
}
