//! The spec as it is written: a stored format. Keys may be added, but none may change its meaning.
//!
//! Addresses stay text here, so that `resolve` can report every bad one in a single run.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

/// The hosts and networks of one site.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a Nomad spec, with `hosts` and `networks`")]
pub struct Spec {
    /// The Nomad agents, by name.
    pub hosts: IndexMap<String, HostSpec>,
    /// The container networks, by the name that jobs give as `cni/NAME`.
    pub networks: IndexMap<String, NetworkSpec>,
    /// How containers join a network, unless the network or the host says otherwise.
    pub attachment: Option<Attachment>,
    /// The uplink. Without it, the device that holds the host's address.
    pub interface: Option<String>,
    /// The uplink's MTU.
    pub mtu: Option<u32>,
    /// The tunnels' UDP port.
    pub port: Option<u16>,
    /// The hosts that route for macvlan containers.
    pub ingress: Option<IngressSpec>,
    /// Packet filter settings.
    pub firewall: Option<FirewallSpec>,
    /// How often the timer runs `up`, as a systemd time span.
    pub repair_interval: Option<String>,
    /// Which CNI plugins to install.
    pub plugins: Option<PluginsSpec>,
}

/// One Nomad agent.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a host, such as `{address: 10.90.0.11, slot: 0}`")]
pub struct HostSpec {
    /// Where the host's tunnels end.
    pub address: String,
    /// Which slice of each network is this host's.
    pub slot: Option<u32>,
    /// The networks in which the host has another slot than `slot`.
    pub network_slots: Option<IndexMap<String, u32>>,
    /// Overrides the network's and the site's attachment.
    pub attachment: Option<Attachment>,
    /// Overrides the network's and the site's uplink.
    pub interface: Option<String>,
    /// The uplink's networks, at most one of each family, for Nomad's `public_v4` and `public_v6`.
    pub public: Option<Vec<String>>,
}

/// One flat subnet, stretched over its hosts.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a network, such as `{cidr: 192.168.3.0/24, slots: 8}`")]
pub struct NetworkSpec {
    /// The subnet.
    pub cidr: String,
    /// How many hosts there is room for.
    pub slots: Option<u32>,
    /// How many addresses each slot has, the host's own included.
    pub slot_size: Option<u32>,
    /// The VXLAN id.
    pub vni: Option<u32>,
    /// The agents that carry the network. Without it, all do.
    pub hosts: Option<Vec<String>>,
    /// Tunnel ends that belong to the network but are not described by this spec.
    pub peers: Option<Vec<String>>,
    /// Overrides the site's attachment.
    pub attachment: Option<Attachment>,
    /// Overrides the site's uplink.
    pub interface: Option<String>,
    /// Whether the tunnel learns where MACs are. Without learning, every frame goes to every peer.
    pub learning: Option<bool>,
    /// The conflist's `cniVersion`.
    pub cni_proto_version: Option<String>,
}

/// How a container joins its network.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Attachment {
    /// A veth on the bridge. The container's own host is its gateway.
    #[default]
    Bridge,
    /// A macvlan child of the bridge. The active ingress host is its gateway.
    Macvlan,
}

/// The ingress hosts and their virtual IP.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "an ingress, with `vip` and `hosts`")]
pub struct IngressSpec {
    /// The virtual IPv4 address, with the uplink's prefix length.
    pub vip: String,
    /// An IPv6 address that moves with it.
    pub vip6: Option<String>,
    /// The hosts that share the VIP. Without any, something else manages them.
    pub hosts: Option<IndexMap<String, IngressHostSpec>>,
    /// The VRRP router id.
    pub router_id: Option<u32>,
    /// The Puppet environment that the default router id follows from.
    pub environment: Option<String>,
    /// The VRRP password.
    pub password: Option<String>,
    /// More lines for keepalived's `vrrp_instance`: a value, or `true` for a bare keyword.
    pub options: Option<IndexMap<String, serde_json::Value>>,
}

/// One ingress host.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "an ingress host, such as `{address: 10.90.0.21}`")]
pub struct IngressHostSpec {
    /// The host's own address, which VRRP uses.
    pub address: String,
    /// Overrides the site's uplink.
    pub interface: Option<String>,
}

/// Packet filter settings.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "firewall settings, such as `{provider: nftables}`")]
pub struct FirewallSpec {
    /// Which tool holds the rules.
    pub provider: Option<Provider>,
    /// Whether traffic from containers to the outside is masqueraded.
    pub nat: Option<bool>,
    /// Whether tunnel traffic is taken from members only.
    pub vxlan: Option<bool>,
    /// Whether traffic between networks is dropped.
    pub cut_off: Option<bool>,
    /// Groups of networks that reach each other despite the cut-off.
    pub connect: Option<Vec<Vec<String>>>,
    /// The number that the rules sort by, among those of puppetlabs-firewall.
    pub rule_order: Option<String>,
}

/// The tool that holds the firewall rules.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    /// Chains of our own in the standard tables. The default, since only an accept there overrides Docker's drop policy.
    #[default]
    Iptables,
    /// A table of our own.
    Nftables,
    /// No rules at all.
    None,
}

/// Which release of the CNI plugins to install.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "plugin settings, such as `{version: 1.4.0}`")]
pub struct PluginsSpec {
    /// The release of containernetworking/plugins.
    pub version: Option<String>,
    /// The URL or folder that holds `vVERSION/cni-plugins-linux-ARCH-vVERSION.tgz`.
    pub base_url: Option<String>,
    /// The archive's sha256, by architecture.
    pub sha256: Option<IndexMap<String, String>>,
}

impl Spec {
    /// The spec as YAML, without the keys that are not set.
    pub fn to_yaml(&self) -> String {
        calicogen_core::yaml::write(&self.to_value())
    }

    /// The spec as plain data, without the keys that are not set.
    pub fn to_value(&self) -> serde_json::Value {
        // A spec holds only text, numbers, lists and maps with text keys, so this cannot fail.
        let mut value = serde_json::to_value(self).unwrap_or_default();
        drop_nulls(&mut value);
        value
    }
}

fn drop_nulls(value: &mut serde_json::Value) {
    if let Some(map) = value.as_object_mut() {
        map.retain(|_, entry| !entry.is_null());
        map.values_mut().for_each(drop_nulls);
    }
}

/// The architectures that the CNI plugins are installed for, as their release names them.
pub const ARCHITECTURES: [&str; 2] = ["amd64", "arm64"];
