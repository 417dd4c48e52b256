//! One node, read from a Kubernetes Node or from calicoctl's.

use std::collections::BTreeMap;
use std::net::IpAddr;

use serde_json::Value;

use super::settings::NodeSettings;
use crate::calico::document::Document;
use crate::calico::field::Field;
use crate::calico::kind::CALICO_API;
use crate::calico::net::{Family, parse_address};
use crate::calico::selector::Selector;
use crate::text::origin::Origin;

/// Where a Kubernetes Node keeps the labels that were set with calicoctl.
const CALICO_LABELS: &str = "projectcalico.org/labels";

/// Where calico-node lists the node's interfaces, since 3.31.
const INTERFACES: &str = "projectcalico.org/Interfaces";

/// Each tunnel address: its annotation on a Kubernetes Node, and its field in calicoctl's.
const TUNNELS: [(Tunnel, &str, &str); 5] = [
    (Tunnel::Ipip, "projectcalico.org/IPv4IPIPTunnelAddr", "spec.bgp.ipv4IPIPTunnelAddr"),
    (Tunnel::Vxlan, "projectcalico.org/IPv4VXLANTunnelAddr", "spec.ipv4VXLANTunnelAddr"),
    (Tunnel::Vxlan, "projectcalico.org/IPv6VXLANTunnelAddr", "spec.ipv6VXLANTunnelAddr"),
    (Tunnel::Wireguard, "projectcalico.org/IPv4WireguardInterfaceAddr", "spec.wireguard.interfaceIPv4Address"),
    (Tunnel::Wireguard, "projectcalico.org/IPv6WireguardInterfaceAddr", "spec.wireguard.interfaceIPv6Address"),
];

/// A device that has an address from a pool.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tunnel {
    /// `tunl0`.
    Ipip,
    /// `vxlan.calico` or `vxlan-v6.calico`.
    Vxlan,
    /// `wireguard.cali` or `wg-v6.cali`.
    Wireguard,
}

/// The two kinds of object that are called Node.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NodeForm {
    /// `v1`, with Calico's settings in annotations.
    Kubernetes,
    /// `projectcalico.org/v3`, which only calicoctl serves.
    Calicoctl,
}

impl NodeForm {
    /// The form of an object, if it is a Node.
    pub fn of(object: &Value) -> Option<Self> {
        let root = Field::root(object);
        match root.get("kind").is("Node").then(|| root.get("apiVersion").as_str())?? {
            "v1" => Some(Self::Kubernetes),
            CALICO_API => Some(Self::Calicoctl),
            _ => None,
        }
    }
}

/// A node as Calico sees it.
#[derive(Debug, Clone, Default)]
pub struct Node {
    /// Its name in Kubernetes.
    pub name: String,
    /// Its labels, addresses, AS number and cluster ID.
    pub settings: NodeSettings,
    /// The InternalIPs that its kubelet reports.
    pub internal_ips: Vec<IpAddr>,
    /// The ExternalIPs that its kubelet reports.
    pub external_ips: Vec<IpAddr>,
    /// The addresses of its tunnel devices.
    pub tunnel_addresses: Vec<(Tunnel, IpAddr)>,
    /// The name and addresses of each interface, if calico-node reports them.
    pub interfaces: Vec<(String, Vec<IpAddr>)>,
    /// Its entry in `nodes`, or else its manifest. A live node that the inputs do not name was written nowhere.
    pub origin: Origin,
    /// Whether all its labels are known. An entry in `nodes` alone does not show those that the kubelet adds.
    pub has_all_labels: bool,
}

impl Node {
    /// The node that `document` is, in either form.
    pub fn of(document: &Document) -> Option<Self> {
        Self::of_value(&document.value, document.origin.clone())
    }

    /// Like [`Node::of`], for an object that is no document.
    pub fn of_value(object: &Value, origin: Origin) -> Option<Self> {
        let (form, root) = (NodeForm::of(object)?, Field::root(object));
        let (metadata, annotations) = (root.get("metadata"), root.dig("metadata.annotations"));
        let (mut settings, addresses) = match form {
            NodeForm::Kubernetes => (NodeSettings::of_metadata(&metadata), root.dig("status.addresses")),
            NodeForm::Calicoctl => (NodeSettings::of_calicoctl(&root), root.dig("spec.addresses")),
        };
        if let Some(text) = annotations.get(CALICO_LABELS).as_str() {
            let mut labels: BTreeMap<String, String> = serde_json::from_str(text).unwrap_or_default();
            labels.append(&mut settings.labels);
            settings.labels = labels;
        }
        let address = |field: Field<'_>| parse_address(field.as_str()?).ok();
        let reported = |kind: &str| -> Vec<IpAddr> {
            let of_kind = addresses.items().filter(|item| item.get("type").is(kind));
            of_kind.filter_map(|item| address(item.get("address"))).collect()
        };
        let tunnel = |(tunnel, annotation, path)| {
            let field = if form == NodeForm::Kubernetes { annotations.get(annotation) } else { root.dig(path) };
            Some((tunnel, address(field)?))
        };
        let interfaces = |list: Field<'_>| {
            let interface = |item: Field<'_>| {
                let addresses = item.get("addresses").items().filter_map(|it| parse_address(it.as_str()?).ok());
                Some((item.get("name").as_str()?.to_owned(), addresses.collect()))
            };
            list.items().filter_map(interface).collect()
        };
        Some(Self {
            interfaces: match annotations.get(INTERFACES).as_str() {
                Some(text) => interfaces(Field::root(&serde_json::from_str(text).unwrap_or_default())),
                None => interfaces(root.dig("spec.interfaces")),
            },
            name: metadata.get("name").as_str()?.to_owned(),
            has_all_labels: metadata.get("uid").is_set() || settings.labels.contains_key("kubernetes.io/hostname"),
            settings,
            internal_ips: reported("InternalIP"),
            external_ips: reported("ExternalIP"),
            tunnel_addresses: TUNNELS.into_iter().filter_map(tunnel).collect(),
            origin,
        })
    }

    /// The value of one of its labels.
    pub fn label(&self, key: &str) -> Option<&str> {
        self.settings.labels.get(key).map(String::as_str)
    }

    /// Whether a selector finds it.
    pub fn matches(&self, selector: &Selector) -> bool {
        selector.matches(&|key| self.label(key))
    }

    /// The address that BGP and the tunnels use in one family: Calico's, or until it has one the kubelet's.
    pub fn address(&self, family: Family) -> Option<IpAddr> {
        let of_kubelet = || self.internal_ips.iter().copied().find(|&address| Family::of(address) == family);
        self.settings.address(family).map(|address| address.address()).or_else(of_kubelet)
    }
}
