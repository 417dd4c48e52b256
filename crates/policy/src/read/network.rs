//! Reads what only a packet's path depends on: Services, ready backends, interfaces and scheduling.

use calicogen_core::calico::node::NodeForm;
use calicogen_core::net::{Cidr, Protocol};
use calicogen_core::{Document, Field, Kind};

use super::fields::{labels, namespaced_name, number};
use super::workloads::{address, declared_ports, pod_spec, protocol, slice_ports};
use crate::objects::{
    API_SERVER_PORT, Labels, Name, Network, PodDetails, ReadyBackends, Scheduling, Service, ServicePort, TargetPort,
};
use crate::sets::Addresses;

impl Network {
    /// Takes what a document says, in place of what an earlier one of the same name said.
    pub(super) fn read(&mut self, document: &Document) {
        match (document.calico_kind(), document.api_version(), document.kind_name()) {
            (Some(Kind::FelixConfiguration), ..) => self.felix_configurations.push(document.clone()),
            (Some(Kind::HostEndpoint), ..) => {
                let interface = document.spec().get("interfaceName").as_str().unwrap_or_default();
                self.interfaces.insert(Name::global(document.name()), interface.into());
            }
            (Some(_), ..) => {}
            (_, "v1", "Service") => drop(self.services.insert(namespaced_name(document), service(document))),
            (_, "discovery.k8s.io/v1", "EndpointSlice") => {
                self.ready_backends.insert(namespaced_name(document), ready_backends(&document.root()));
            }
            _ => match pod_spec(document) {
                Some(spec) => self.read_pod(document, &spec),
                None => self.has_all_nodes |= NodeForm::of(&document.value) == Some(NodeForm::Kubernetes),
            },
        }
    }

    /// The API server lists itself as the backend of its Service, so its pods show that Service too.
    pub(super) fn add_api_service(&mut self) {
        let Some(number) = self.pod_details.values().find_map(|it| it.api_server_port) else { return };
        let name = Service::of_api_server();
        let (protocol, target) = (Protocol::TCP, TargetPort::Number(number));
        let port = ServicePort { name: "https".into(), protocol, port: 443, node_port: None, target };
        self.services.entry(name.clone()).or_insert_with(|| Service { name, ports: vec![port], ..Service::default() });
    }

    fn read_pod(&mut self, document: &Document, spec: &Field<'_>) {
        let on_every_node = document.kind_name() == "DaemonSet" && !spec.get("affinity").is_set();
        let is_confined = !spec.get("nodeName").is_set() && (on_every_node || spec.get("nodeSelector").is_set());
        let details = PodDetails {
            scheduling: is_confined
                .then(|| Scheduling { node_selector: labels(&spec.get("nodeSelector")), on_every_node }),
            host_ports: declared_ports(spec, "hostPort"),
            api_server_port: api_server_port(document, spec),
        };
        let key = (namespaced_name(document), document.kind_name() != "Pod");
        if details == PodDetails::default() {
            self.pod_details.remove(&key);
        } else {
            self.pod_details.insert(key, details);
        }
    }
}

/// kubeadm adds the node to the name of the static pod, and labels it with `component`.
fn api_server_port(document: &Document, spec: &Field<'_>) -> Option<u16> {
    let is_named =
        || document.name() == "kube-apiserver" || document.metadata().dig("labels.component").is("kube-apiserver");
    if !spec.get("hostNetwork").is_true() || document.namespace() != Some("kube-system") || !is_named() {
        return None;
    }
    let words = spec.get("containers").items().flat_map(|it| it.get("command").items().chain(it.get("args").items()));
    let mut flags = words.filter_map(|word| word.as_str()?.split_once("--secure-port"));
    flags.next().map_or(Some(API_SERVER_PORT), |(_, rest)| rest.strip_prefix('=')?.parse().ok())
}

fn service(document: &Document) -> Service {
    let spec = document.spec();
    let addresses = |key| spec.get(key).items().filter_map(|item| address(&item));
    // A load balancer in `Proxy` mode connects to a node port or a pod, from an address of its own.
    let balancers = document.root().dig("status.loadBalancer.ingress").items();
    let balancers = balancers.filter(|balancer| !balancer.get("ipMode").is("Proxy"));
    let sources = spec.get("loadBalancerSourceRanges").items();
    let sources = sources.filter_map(|range| Cidr::parse(range.as_str()?.trim()).ok());
    let is_alias = spec.get("type").is("ExternalName");
    Service {
        name: namespaced_name(document),
        selector: Some(labels(&spec.get("selector"))).filter(|selector| !is_alias && *selector != Labels::default()),
        is_alias,
        cluster_ips: address(&spec.get("clusterIP")).into_iter().chain(addresses("clusterIPs")).collect(),
        is_headless: spec.get("clusterIP").is("None") || spec.get("clusterIPs").item(0).is("None"),
        is_published: matches!(spec.get("type").as_str(), Some("NodePort" | "LoadBalancer")),
        external_ips: addresses("externalIPs").collect(),
        load_balancer_ips: balancers.filter_map(|balancer| address(&balancer.get("ip"))).collect(),
        load_balancer_sources: Addresses::of_nets(sources.map(Cidr::net)),
        ports: spec.get("ports").items().filter_map(|port| service_port(&port)).collect(),
        is_internally_local: spec.get("internalTrafficPolicy").is("Local"),
        is_externally_local: spec.get("externalTrafficPolicy").is("Local"),
    }
}

fn service_port(entry: &Field<'_>) -> Option<ServicePort> {
    let port_at = |key| number::<u16>(&entry.get(key)).filter(|&port| port != 0);
    let port = port_at("port")?;
    let target = match entry.get("targetPort").as_str().filter(|name| !name.is_empty()) {
        Some(name) => TargetPort::Name(name.into()),
        None => TargetPort::Number(port_at("targetPort").unwrap_or(port)),
    };
    let name = entry.get("name").as_str().unwrap_or_default().into();
    Some(ServicePort { name, protocol: protocol(entry)?, port, node_port: port_at("nodePort"), target })
}

/// Without a ready backend, kube-proxy falls back on those that are terminating and still serve.
fn ready_backends(slice: &Field<'_>) -> ReadyBackends {
    let with = |wanted: &dyn Fn(&Field<'_>) -> bool| -> Vec<_> {
        let endpoints = slice.get("endpoints").items().filter(|endpoint| wanted(&endpoint.get("conditions")));
        endpoints.filter_map(|endpoint| address(&endpoint.get("addresses").item(0))).collect()
    };
    let mut addresses = with(&|conditions| conditions.get("ready").as_bool() != Some(false));
    if addresses.is_empty() {
        addresses = with(&|conditions| conditions.get("serving").is_true() && conditions.get("terminating").is_true());
    }
    ReadyBackends { addresses, ports: slice_ports(slice).map(|(name, port)| (name.into(), port)).collect() }
}
