//! What selectors select: pods, host endpoints and network sets, and what lends them labels or addresses.

use calicogen_core::net::{Family, Protocol};
use std::fmt;
use std::net::IpAddr;

use compact_str::CompactString;

use super::labels::Labels;
use crate::sets::{Addresses, Traffic, first_of_family};

const DEFAULT_ACCOUNT: &str = "default";

/// The name of an object. Its namespace is empty if it has none.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Name {
    /// The namespace, or an empty text.
    pub namespace: CompactString,
    /// The name within it.
    pub name: CompactString,
}

impl Name {
    /// The name of a namespaced object.
    pub fn new(namespace: &str, name: &str) -> Self {
        Self { namespace: namespace.into(), name: name.into() }
    }

    /// The name of an object outside every namespace.
    pub fn global(name: &str) -> Self {
        Self::new("", name)
    }

    /// The namespace, if there is one.
    pub fn namespace(&self) -> Option<&str> {
        Some(self.namespace.as_str()).filter(|namespace| !namespace.is_empty())
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.namespace() {
            Some(namespace) => write!(f, "{namespace}/{}", self.name),
            None => f.write_str(&self.name),
        }
    }
}

/// A port that an endpoint declares under a name.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NamedPort {
    /// The name that rules use.
    pub name: CompactString,
    /// TCP, UDP or SCTP.
    pub protocol: Protocol,
    /// The number.
    pub port: u16,
}

impl NamedPort {
    pub(crate) fn traffic(&self) -> Traffic {
        Traffic::port(self.protocol, self.port)
    }
}

/// Whether Calico sees a pod as an endpoint.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum PodNetwork {
    /// It has a network of its own, so policy applies to it.
    #[default]
    Own,
    /// It uses its node's address. No pod policy applies to it and no selector finds it.
    Host,
    /// It has succeeded or failed, and its address is no longer its own.
    Finished,
}

/// A pod, or the template of pods that will exist.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pod {
    /// Its namespace and name.
    pub name: Name,
    /// The name of the workload that it is a replica of, or its own.
    pub workload: CompactString,
    /// Whether it stands for any number of replicas, as a Deployment does.
    pub is_template: bool,
    /// Its own labels.
    pub labels: Labels,
    /// The name of its service account.
    pub service_account: CompactString,
    /// The ports that it declares under a name.
    pub ports: Vec<NamedPort>,
    /// At most one of each family. There is none while they are not known.
    pub addresses: Vec<IpAddr>,
    /// Whether it is an endpoint.
    pub network: PodNetwork,
    /// The name of its node, or an empty text.
    pub node: CompactString,
    /// The addresses of its node.
    pub node_addresses: Vec<IpAddr>,
}

impl Pod {
    /// A pod with the default service account, and no label, port or address.
    pub fn new(name: Name) -> Self {
        Self {
            workload: name.name.clone(),
            name,
            is_template: false,
            labels: Labels::default(),
            service_account: CompactString::const_new(DEFAULT_ACCOUNT),
            ports: Vec::new(),
            addresses: Vec::new(),
            network: PodNetwork::Own,
            node: CompactString::default(),
            node_addresses: Vec::new(),
        }
    }

    pub(crate) fn workload_name(&self) -> Name {
        Name::new(&self.name.namespace, &self.workload)
    }

    /// A pod whose addresses are not known may get one of either family.
    pub(crate) fn may_have_family(&self, family: Family) -> bool {
        self.addresses.is_empty() || first_of_family(&self.addresses, family).is_some()
    }

    /// Whether this pod is what `template` describes, as far as selectors and rules can tell. A template that names no
    /// service account leaves it open.
    pub(crate) fn is_replica_of(&self, template: &Self) -> bool {
        (template.service_account == self.service_account || template.service_account == DEFAULT_ACCOUNT)
            && self.labels.includes(&template.labels)
            && template.ports.iter().all(|port| self.ports.contains(port))
    }
}

/// What becomes of a host endpoint's packets that no tier decides.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Profiles {
    /// It lists no profile, so they are denied.
    None,
    /// It lists only `projectcalico-default-allow`.
    Allow,
    /// It lists a profile that the input does not show.
    Unknown,
}

/// A HostEndpoint.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Host {
    /// Its name.
    pub name: Name,
    /// The name of its node.
    pub node: CompactString,
    /// Its labels.
    pub labels: Labels,
    /// Its `expectedIPs`.
    pub addresses: Vec<IpAddr>,
    /// The ports that it declares under a name.
    pub ports: Vec<NamedPort>,
    /// Its profiles.
    pub profiles: Profiles,
}

/// A NetworkSet, or a GlobalNetworkSet if its name has no namespace.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct NetworkSet {
    /// Its name.
    pub name: Name,
    /// Its labels.
    pub labels: Labels,
    /// Its `nets`.
    pub addresses: Addresses,
}

/// A Namespace or a ServiceAccount: all that matters is the labels that pods inherit.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Labelled {
    /// Its name.
    pub name: Name,
    /// Its labels.
    pub labels: Labels,
}

/// Some of the backends of a Service.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct EndpointSlice {
    /// Its own name.
    pub name: Name,
    /// The name of the Service, in the same namespace.
    pub service: CompactString,
    /// The backends' addresses.
    pub addresses: Addresses,
    /// The ports that each of them serves.
    pub ports: Traffic,
}
