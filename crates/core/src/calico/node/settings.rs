//! What can be set on a node, and where a Kubernetes Node keeps it. See libcalico-go/lib/backend/k8s/resources/node.go.

use std::collections::BTreeMap;
use std::net::Ipv4Addr;

use serde_json::Value;

use crate::calico::field::Field;
use crate::calico::net::{Cidr, Family};

/// The annotations that hold a node's IPv4 address, IPv6 address, AS number and cluster ID.
pub const ANNOTATIONS: [&str; 4] = [
    "projectcalico.org/IPv4Address",
    "projectcalico.org/IPv6Address",
    "projectcalico.org/ASNumber",
    "projectcalico.org/RouteReflectorClusterID",
];

/// The same four, as fields of `spec.bgp` in calicoctl's Node.
const BGP_FIELDS: [&str; 4] = ["ipv4Address", "ipv6Address", "asNumber", "routeReflectorClusterID"];

/// A node's labels and BGP settings. As in Calico, a value that does not parse counts as absent.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct NodeSettings {
    /// What selectors find it by.
    pub labels: BTreeMap<String, String>,
    /// Its IPv4 address, with the prefix length of its subnet.
    pub ipv4: Option<Cidr>,
    /// Its IPv6 address, with the prefix length of its subnet.
    pub ipv6: Option<Cidr>,
    /// Its own AS number, in place of the cluster's.
    pub as_number: Option<u32>,
    /// Set on a route reflector.
    pub cluster_id: Option<Ipv4Addr>,
}

impl NodeSettings {
    /// Those in the `metadata` of a Kubernetes Node.
    pub fn of_metadata(metadata: &Field<'_>) -> Self {
        let annotations = metadata.get("annotations");
        Self::read(&metadata.get("labels"), ANNOTATIONS.map(|key| annotations.get(key)))
    }

    /// Those of calicoctl's Node.
    pub(super) fn of_calicoctl(root: &Field<'_>) -> Self {
        let bgp = root.dig("spec.bgp");
        Self::read(&root.dig("metadata.labels"), BGP_FIELDS.map(|key| bgp.get(key)))
    }

    fn read(labels: &Field<'_>, [ipv4, ipv6, as_number, cluster_id]: [Field<'_>; 4]) -> Self {
        let address = |field: Field<'_>, family| {
            Cidr::parse_or_address(field.as_str()?).ok().filter(|address| address.family() == family)
        };
        let label = |(key, value): (&str, Field<'_>)| Some((key.to_owned(), value.as_str()?.to_owned()));
        Self {
            labels: labels.entries().filter_map(label).collect(),
            ipv4: address(ipv4, Family::V4),
            ipv6: address(ipv6, Family::V6),
            as_number: as_number.value().and_then(parse_as_number),
            cluster_id: cluster_id.as_str().and_then(|text| text.parse().ok()),
        }
    }

    /// The address of one family.
    pub fn address(&self, family: Family) -> Option<Cidr> {
        if family == Family::V4 { self.ipv4 } else { self.ipv6 }
    }

    /// The name and text of each annotation that these settings make.
    pub fn annotations(&self) -> impl Iterator<Item = (&'static str, String)> + use<> {
        let texts = [
            self.ipv4.map(|address| address.to_string()),
            self.ipv6.map(|address| address.to_string()),
            self.as_number.map(|number| number.to_string()),
            self.cluster_id.map(|id| id.to_string()),
        ];
        ANNOTATIONS.into_iter().zip(texts).filter_map(|(name, text)| Some((name, text?)))
    }

    /// Takes over all that `upper` sets.
    pub fn overlay(&mut self, upper: &Self) {
        self.labels.extend(upper.labels.clone());
        self.ipv4 = upper.ipv4.or(self.ipv4);
        self.ipv6 = upper.ipv6.or(self.ipv6);
        self.as_number = upper.as_number.or(self.as_number);
        self.cluster_id = upper.cluster_id.or(self.cluster_id);
    }
}

/// An AS number as Calico reads it: a number, its digits as text, or the dotted form `HIGH.LOW`.
pub fn parse_as_number(value: &Value) -> Option<u32> {
    let Some(text) = value.as_str() else { return value.as_u64()?.try_into().ok() };
    match text.split_once('.') {
        Some((high, low)) => Some(u32::from(high.parse::<u16>().ok()?) << 16 | u32::from(low.parse::<u16>().ok()?)),
        None => text.parse().ok(),
    }
}

/// Whether a label's key is in one of Kubernetes' own domains, as those that the kubelet sets are.
pub fn is_kubernetes_label(key: &str) -> bool {
    key.split_once('/').is_some_and(|(domain, _)| domain.ends_with("kubernetes.io") || domain.ends_with("k8s.io"))
}
