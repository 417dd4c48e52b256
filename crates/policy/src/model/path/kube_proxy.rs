//! What kube-proxy makes of a connection to a Service.

use std::net::IpAddr;

use calicogen_core::net::Family;

use super::choices::Unknown;
use super::finder::{PathFinder, QueryEnd};
use super::placing::{PlacedEnd, Placer};
use crate::model::plan::Cause;
use crate::objects::{Pod, PodNetwork, Scheduling, Service, ServicePort, State};
use crate::sets::Traffic;

/// Which of a Service's addresses the client connects to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Frontend {
    ClusterIp,
    ExternalIp,
    LoadBalancer,
    /// On the node of this number.
    NodePort(usize),
}

/// A connection to a Service, until a node translates it.
pub(super) struct PendingDnat<'m> {
    /// `None` for a host port, or if only the address says that it is a Service.
    pub(super) service: Option<&'m Service>,
    pub(super) frontend: Frontend,
    /// The backend, or why the connection goes no further than the node that should translate it.
    pub(super) outcome: Result<ChosenBackend, Cause>,
    /// All that it could have picked.
    backends: Vec<Backend<'m>>,
}

/// The backend that gets the connection.
pub(super) struct ChosenBackend {
    pub(super) name: String,
    pub(super) placed: PlacedEnd,
    pub(super) port: Traffic,
}

#[derive(Clone)]
struct Backend<'m> {
    name: String,
    query_end: QueryEnd<'m>,
    port: Traffic,
}

impl<'m> PendingDnat<'m> {
    /// A connection that the node translates for something other than a Service of the input.
    pub(super) fn unknown(frontend: Frontend, cause: Cause) -> Self {
        Self { service: None, frontend, outcome: Err(cause), backends: Vec::new() }
    }

    /// Picks and places a backend for one of a Service's ports. `None` if that backend lacks the IP family.
    pub(super) fn new(
        placer: &mut Placer<'_, 'm>,
        (service, frontend): (&'m Service, Frontend),
        port: Option<&ServicePort>,
        source: &QueryEnd<'m>,
    ) -> Option<Self> {
        let found = match port {
            _ if service.is_alias => Err(Cause::ExternalName),
            _ if service.is_headless => placer.finder.backends(service, None, placer.family),
            Some(_) => placer.finder.backends(service, port, placer.family),
            None => Err(Cause::NoSuchPort),
        };
        let backends = found.clone().unwrap_or_default();
        let outcome = match found {
            Ok(found) => {
                let Backend { name, query_end, port } =
                    placer.choose(found, Unknown::Backend, |backend| format!("the backend {}", backend.name))?;
                Ok(ChosenBackend { name, placed: placer.place(&query_end, Some(source))?, port })
            }
            Err(cause) => Err(cause),
        };
        Some(Self { service: Some(service), frontend, outcome, backends })
    }

    /// Whether a node is sure to run one of the backends.
    pub(super) fn has_backend_on(&self, finder: &PathFinder<'m>, node: usize) -> bool {
        let runs_here = |pod: &Pod| {
            let scheduling = finder.model.state.network.scheduling(pod).filter(|it| it.on_every_node);
            scheduling.is_some_and(|it| finder.nodes.node(node).surely_matches(&it.node_selector))
        };
        self.backends.iter().any(|Backend { query_end, .. }| {
            finder.nodes_of(query_end).contains(&Some(node)) || finder.pods_of(query_end).into_iter().any(runs_here)
        })
    }
}

impl Service {
    pub(super) fn port(&self, traffic: &Traffic) -> Option<&ServicePort> {
        self.ports.iter().find(|port| Traffic::port(port.protocol, port.port) == *traffic)
    }
}

impl<'m> PathFinder<'m> {
    /// The Service that has an address. One of its outer addresses counts only with one of its ports.
    pub(super) fn service_at(&self, address: IpAddr, traffic: &Traffic) -> Option<(&'m Service, Frontend)> {
        self.services_at.get(&address)?.iter().find_map(|&service| {
            let frontend = match () {
                () if service.cluster_ips.contains(&address) => Frontend::ClusterIp,
                () if service.port(traffic).is_none() => return None,
                () if service.external_ips.contains(&address) => Frontend::ExternalIp,
                () => Frontend::LoadBalancer,
            };
            Some((service, frontend))
        })
    }

    /// The pod or the node that has an address, or else the outside.
    pub(super) fn owner_of(&self, address: IpAddr) -> QueryEnd<'m> {
        match self.model.endpoints_at(address).first() {
            Some(&endpoint) if self.model.pod(endpoint).is_some() => QueryEnd::Pods(vec![endpoint]),
            _ if self.nodes.at(address).is_some() => QueryEnd::Address(address),
            _ => QueryEnd::Outside(address),
        }
    }

    /// Whether a pod that may run on a node has the traffic as a `hostPort`.
    pub(super) fn may_have_host_port(&self, node: usize, traffic: &Traffic) -> bool {
        let State { pods, templates, network, .. } = self.model.state;
        let may_run_here = |pod: &Pod| {
            let fits = |it: &Scheduling| self.nodes.node(node).may_match(&it.node_selector);
            self.nodes.node_of(pod).map_or_else(|| network.scheduling(pod).is_none_or(fits), |own| own == node)
        };
        let with_port = network.pod_details.iter().filter(|(_, details)| details.host_ports.covers(traffic));
        let mut owners =
            with_port.filter_map(|((name, is_template), _)| if *is_template { templates } else { pods }.get(name));
        owners.any(|pod| pod.network == PodNetwork::Own && may_run_here(pod))
    }

    /// Those that serve `port` or, without one, all of them.
    fn backends(
        &self,
        service: &Service,
        port: Option<&ServicePort>,
        family: Family,
    ) -> Result<Vec<Backend<'m>>, Cause> {
        let known = self.model.backends(&service.name).ok_or(Cause::UnknownBackends)?;
        let mut backends = Vec::new();
        let ready = known.slices.iter().filter_map(|slice| self.model.state.network.ready_backends.get(&slice.name));
        for slice in ready {
            let served = |port: &ServicePort| Some(slice.ports.iter().find(|(name, _)| *name == port.name)?.1.clone());
            let Some(port) = port.map_or_else(|| Some(Traffic::everything()), served) else { continue };
            for &address in slice.addresses.iter().filter(|&&address| Family::of(address) == family) {
                let query_end = self.owner_of(address);
                let name = match &query_end {
                    QueryEnd::Pods(endpoints) => self.model.selectables[endpoints[0]].name().to_string(),
                    _ => address.to_string(),
                };
                backends.push(Backend { name, query_end, port: port.clone() });
            }
        }
        let endpoints = known.selected.iter().map(|&(endpoint, pod)| (pod, QueryEnd::Pods(vec![endpoint])));
        let host_network = known.host_network.iter().map(|&pod| (pod, QueryEnd::HostNetwork(vec![pod])));
        for (pod, query_end) in endpoints.chain(host_network).filter(|(pod, _)| pod.may_have_family(family)) {
            let served = port.map_or_else(|| Some(Traffic::everything()), |port| port.on(pod));
            backends.extend(served.map(|port| Backend { name: pod.name.to_string(), query_end, port }));
        }
        match backends.is_empty() {
            false => Ok(backends),
            true if known.slices.is_empty() && known.selected.is_empty() && known.host_network.is_empty() => {
                Err(Cause::UnknownBackends)
            }
            true => Err(Cause::NoBackend),
        }
    }
}
