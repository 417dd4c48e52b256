//! What lies between the endpoints: nodes, IP pools, Services and Felix's settings.

use calicogen_core::calico::node::{Nodes, Tunnel};
use std::collections::BTreeMap;
use std::net::IpAddr;

use calicogen_core::Document;
use calicogen_core::calico::Encapsulation;
use calicogen_core::net::{Cidr, Protocol};
use compact_str::CompactString;

use super::endpoint::{Name, Pod};
use super::labels::Labels;
use crate::sets::{Addresses, Traffic};

/// What a packet's path depends on, beyond the endpoints and policies.
#[derive(Debug, Clone, Default)]
pub(crate) struct Network {
    pub(crate) nodes: Nodes,
    /// Whether there are no other nodes. Only Node objects show that: an inventory's `nodes` may name a few.
    pub(crate) has_all_nodes: bool,
    pub(crate) pools: Vec<IpPool>,
    pub(crate) services: BTreeMap<Name, Service>,
    pub(crate) service_ranges: Addresses,
    /// What kube-proxy takes from each EndpointSlice, by the slice's name.
    pub(crate) ready_backends: BTreeMap<Name, ReadyBackends>,
    /// The `interfaceName` of each host endpoint that has one.
    pub(crate) interfaces: BTreeMap<Name, CompactString>,
    /// Whether a node that the input does not show has an automatic host endpoint.
    pub(crate) has_automatic_endpoints: bool,
    /// By the name of a pod or template, and whether it is a template. Those that have nothing to note are left out.
    pub(crate) pod_details: BTreeMap<(Name, bool), PodDetails>,
    pub(crate) felix_configurations: Vec<Document>,
    /// The Installation's `linuxDataplane`, or an empty text.
    pub(crate) dataplane: CompactString,
}

impl Network {
    pub(crate) fn pool_at(&self, address: IpAddr) -> Option<IpPool> {
        self.pools.iter().copied().find(|pool| pool.cidr.contains_address(address))
    }

    pub(crate) fn details(&self, pod: &Pod) -> Option<&PodDetails> {
        self.pod_details.get(&(pod.name.clone(), pod.is_template))
    }

    pub(crate) fn scheduling(&self, pod: &Pod) -> Option<&Scheduling> {
        self.details(pod)?.scheduling.as_ref()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct IpPool {
    pub(crate) cidr: Cidr,
    pub(crate) encapsulation: Encapsulation,
    /// `natOutgoing`.
    pub(crate) masquerades: bool,
    /// Whether new pods may get their address from it.
    pub(crate) serves_pods: bool,
}

impl IpPool {
    /// The tunnel that leads to its pods on other nodes, at least across subnets.
    pub(crate) fn tunnel(self) -> Option<Tunnel> {
        let tunnel = if self.encapsulation.is_ipip() { Tunnel::Ipip } else { Tunnel::Vxlan };
        (self.encapsulation != Encapsulation::None).then_some(tunnel)
    }

    pub(crate) fn is_cross_subnet(self) -> bool {
        matches!(self.encapsulation, Encapsulation::IpipCrossSubnet | Encapsulation::VxlanCrossSubnet)
    }
}

/// What a pod's `spec` says beyond the fields of [`Pod`].
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct PodDetails {
    /// `None` if it has its node already, or may be put on any.
    pub(crate) scheduling: Option<Scheduling>,
    pub(crate) host_ports: Traffic,
    /// The port of kube-apiserver, if it runs that on its node's network.
    pub(crate) api_server_port: Option<u16>,
}

/// Where a pod may be put.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Scheduling {
    pub(crate) node_selector: Labels,
    /// A DaemonSet without an affinity: each node that the selector finds has one of its pods.
    pub(crate) on_every_node: bool,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Service {
    pub(crate) name: Name,
    /// `None` if its backends are listed by someone else.
    pub(crate) selector: Option<Labels>,
    pub(crate) cluster_ips: Vec<IpAddr>,
    /// Its name resolves to the backends' own addresses, so nothing is translated.
    pub(crate) is_headless: bool,
    /// Its type is ExternalName, so it is only a name in DNS.
    pub(crate) is_alias: bool,
    /// Its type is NodePort or LoadBalancer.
    pub(crate) is_published: bool,
    /// Its `externalIPs`.
    pub(crate) external_ips: Vec<IpAddr>,
    pub(crate) load_balancer_ips: Vec<IpAddr>,
    /// `loadBalancerSourceRanges`; empty for all.
    pub(crate) load_balancer_sources: Addresses,
    pub(crate) ports: Vec<ServicePort>,
    /// `internalTrafficPolicy: Local`.
    pub(crate) is_internally_local: bool,
    /// `externalTrafficPolicy: Local`.
    pub(crate) is_externally_local: bool,
}

/// Where kube-apiserver listens unless it is given a `--secure-port`.
pub(crate) const API_SERVER_PORT: u16 = 6443;

impl Service {
    pub(crate) fn selects(&self, pod: &Pod) -> bool {
        self.name.namespace == pod.name.namespace && self.selector.as_ref().is_some_and(|it| pod.labels.includes(it))
    }

    /// The name of the Service that leads to the API server.
    pub(crate) fn of_api_server() -> Name {
        Name::new("default", "kubernetes")
    }
}

#[derive(Debug, Clone)]
pub(crate) struct ServicePort {
    pub(crate) name: CompactString,
    pub(crate) protocol: Protocol,
    pub(crate) port: u16,
    pub(crate) node_port: Option<u16>,
    pub(crate) target: TargetPort,
}

#[derive(Debug, Clone)]
pub(crate) enum TargetPort {
    Number(u16),
    Name(CompactString),
}

impl ServicePort {
    /// The port that a pod serves it on; `None` if the pod lacks the name.
    pub(crate) fn on(&self, pod: &Pod) -> Option<Traffic> {
        let number = match &self.target {
            TargetPort::Number(number) => *number,
            TargetPort::Name(name) => {
                pod.ports.iter().find(|port| port.name == *name && port.protocol == self.protocol)?.port
            }
        };
        Some(Traffic::port(self.protocol, number))
    }
}

/// The backends of an EndpointSlice that get new connections.
#[derive(Debug, Clone, Default)]
pub(crate) struct ReadyBackends {
    pub(crate) addresses: Vec<IpAddr>,
    /// By the name of the Service's port.
    pub(crate) ports: Vec<(CompactString, Traffic)>,
}
