//! What kube-proxy makes of a connection to a Service.

use std::net::IpAddr;

use calicogen_core::net::Family;

use super::choices::Unknown;
use super::placing::{Placer, Spot};
use super::router::{Router, Terminal};
use crate::objects::{Pod, PodNetwork, Scheduling, Service, ServicePort, State};
use crate::sets::Traffic;

/// Which of a Service's addresses was dialled.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Frontend {
    ClusterIp,
    ExternalIp,
    LoadBalancer,
    /// On the node of this number.
    NodePort(usize),
}

/// Why a connection to a Service goes no further than the node that should translate it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum DeadEnd {
    NoSuchPort,
    NoBackend,
    UnknownBackends,
    UnknownService,
    ExternalName,
    HostPort,
}

/// A connection to a Service, until a node translates it.
pub(super) struct Dialled<'m> {
    /// `None` for a host port, or if only the address says that it is a Service.
    pub(super) service: Option<&'m Service>,
    pub(super) frontend: Frontend,
    pub(super) outcome: Result<Picked, DeadEnd>,
    /// All that it could have picked.
    backends: Vec<Backend<'m>>,
}

/// The backend that gets the connection.
pub(super) struct Picked {
    pub(super) name: String,
    pub(super) spot: Spot,
    pub(super) port: Traffic,
}

#[derive(Clone)]
struct Backend<'m> {
    name: String,
    terminal: Terminal<'m>,
    port: Traffic,
}

impl<'m> Dialled<'m> {
    /// A connection that the node translates for something other than a Service of the input.
    pub(super) fn unknown(frontend: Frontend, dead_end: DeadEnd) -> Self {
        Self { service: None, frontend, outcome: Err(dead_end), backends: Vec::new() }
    }

    /// Picks and places a backend for one of a Service's ports. `None` if that backend lacks the IP family.
    pub(super) fn new(
        placer: &mut Placer<'_, 'm>,
        (service, frontend): (&'m Service, Frontend),
        port: Option<&ServicePort>,
        source: &Terminal<'m>,
    ) -> Option<Self> {
        let found = match port {
            _ if service.is_alias => Err(DeadEnd::ExternalName),
            _ if service.is_headless => placer.router.backends(service, None, placer.family),
            Some(_) => placer.router.backends(service, port, placer.family),
            None => Err(DeadEnd::NoSuchPort),
        };
        let backends = found.clone().unwrap_or_default();
        let outcome = match found {
            Ok(found) => {
                let Backend { name, terminal, port } =
                    placer.choose(found, Unknown::Backend, |backend| format!("the backend {}", backend.name))?;
                Ok(Picked { name, spot: placer.place(&terminal, Some(source))?, port })
            }
            Err(dead_end) => Err(dead_end),
        };
        Some(Self { service: Some(service), frontend, outcome, backends })
    }

    /// Whether a node is sure to run one of the backends.
    pub(super) fn has_backend_on(&self, router: &Router<'m>, node: usize) -> bool {
        let runs_here = |pod: &Pod| {
            let scheduling = router.model.state.network.scheduling.get(&pod.name).filter(|it| it.on_every_node);
            router.node_of(pod) == Some(node)
                || scheduling.is_some_and(|it| router.topology.node(node).surely_matches(&it.node_selector))
        };
        self.backends.iter().any(|backend| match &backend.terminal {
            Terminal::Pods(endpoints) => endpoints.iter().filter_map(|&endpoint| router.pod(endpoint)).any(runs_here),
            Terminal::OnNodes(pods) => pods.iter().copied().any(runs_here),
            &Terminal::Address(address) => router.topology.at(address) == Some(node),
            Terminal::Service(_) | Terminal::Outside(_) => false,
        })
    }
}

impl Service {
    pub(super) fn port(&self, traffic: &Traffic) -> Option<&ServicePort> {
        self.ports.iter().find(|port| Traffic::port(port.protocol, port.port) == *traffic)
    }
}

impl<'m> Router<'m> {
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
    pub(super) fn holder_of(&self, address: IpAddr) -> Terminal<'m> {
        match self.model.endpoints_at(address).first() {
            Some(&endpoint) if self.pod(endpoint).is_some() => Terminal::Pods(vec![endpoint]),
            _ if self.topology.at(address).is_some() => Terminal::Address(address),
            _ => Terminal::Outside(address),
        }
    }

    /// Whether a pod that may run on a node has the traffic as a `hostPort`.
    pub(super) fn may_have_host_port(&self, node: usize, traffic: &Traffic) -> bool {
        let State { pods, templates, network, .. } = self.model.state;
        let may_run_here = |pod: &Pod| {
            let fits = |it: &Scheduling| self.topology.node(node).may_match(&it.node_selector);
            self.node_of(pod).map_or_else(|| network.scheduling.get(&pod.name).is_none_or(fits), |own| own == node)
        };
        let names = network.host_ports.iter().filter(|(_, ports)| ports.covers(traffic));
        let mut owners = names.filter_map(|(name, _)| pods.get(name).or_else(|| templates.get(name)));
        owners.any(|pod| pod.network == PodNetwork::Own && may_run_here(pod))
    }

    /// Those that serve `port` or, without one, all of them.
    fn backends(
        &self,
        service: &Service,
        port: Option<&ServicePort>,
        family: Family,
    ) -> Result<Vec<Backend<'m>>, DeadEnd> {
        let known = self.model.backends(&service.name).ok_or(DeadEnd::UnknownBackends)?;
        let mut backends = Vec::new();
        let ready = known.slices.iter().filter_map(|slice| self.model.state.network.ready_backends.get(&slice.name));
        for slice in ready {
            let served = |port: &ServicePort| Some(slice.ports.iter().find(|(name, _)| *name == port.name)?.1.clone());
            let Some(port) = port.map_or_else(|| Some(Traffic::everything()), served) else { continue };
            for &address in slice.addresses.iter().filter(|&&address| Family::of(address) == family) {
                let terminal = self.holder_of(address);
                let name = match &terminal {
                    Terminal::Pods(endpoints) => self.model.selectables[endpoints[0]].name().to_string(),
                    _ => address.to_string(),
                };
                backends.push(Backend { name, terminal, port: port.clone() });
            }
        }
        let endpoints = known.selected.iter().map(|&(endpoint, pod)| (pod, Terminal::Pods(vec![endpoint])));
        let on_nodes = known.on_nodes.iter().map(|&pod| (pod, Terminal::OnNodes(vec![pod])));
        for (pod, terminal) in endpoints.chain(on_nodes) {
            if pod.addresses.is_empty() || pod.addresses.iter().any(|&address| Family::of(address) == family) {
                let served = port.map_or_else(|| Some(Traffic::everything()), |port| port.on(pod));
                backends.extend(served.map(|port| Backend { name: pod.name.to_string(), terminal, port }));
            }
        }
        match backends.is_empty() {
            false => Ok(backends),
            true if known.slices.is_empty() && known.selected.is_empty() && known.on_nodes.is_empty() => {
                Err(DeadEnd::UnknownBackends)
            }
            true => Err(DeadEnd::NoBackend),
        }
    }
}
