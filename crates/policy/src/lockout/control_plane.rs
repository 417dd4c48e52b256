//! Where a cluster's API servers, etcd and Typha listen, as far as its objects show.

use std::net::IpAddr;

use calicogen_core::calico::node::{Node, Nodes};
use calicogen_core::net::{Family, parse_address};
use calicogen_core::{Document, Project};

use super::snapshot::{NodeAddress, Party, tcp};
use crate::objects::{API_SERVER_PORT, EndpointSlice, State};
use crate::sets::Traffic;

/// The Services whose EndpointSlices show the API servers and Typha.
pub const SERVICES: [&str; 2] = ["kubernetes", "calico-typha"];
/// The values of the label `component` on the static pods, in kube-system, of the API servers and of etcd.
pub const COMPONENTS: [&str; 2] = ["kube-apiserver", "etcd"];

const ETCD_PORT: u16 = 2379;

/// Who serves something, and on which port.
pub(super) type Server = (Party, Traffic);

pub(super) struct ControlPlane {
    /// Empty if nothing shows them.
    pub(super) api_servers: Vec<Server>,
    /// For each node with an API server, the members of etcd that it may turn to.
    pub(super) etcd_clients: Vec<(usize, Vec<Server>)>,
    /// The nodes that etcd runs on.
    pub(super) etcd_members: Vec<usize>,
    /// Empty if nothing shows them.
    pub(super) typhas: Vec<Server>,
}

impl ControlPlane {
    pub(super) fn of(project: &Project, state: &State) -> Self {
        let nodes = &state.network.nodes;
        let [api_pods, etcd_pods] = COMPONENTS.map(|component| static_pods(project, nodes, component));
        let [mut api_servers, typhas] = SERVICES.map(|service| backends(state, service));
        let mut controllers: Vec<usize> = api_servers.iter().filter_map(|(party, _)| party.node()).collect();
        if api_servers.is_empty() {
            controllers = with_role(nodes, &["control-plane", "master"]);
            api_servers.extend(controllers.iter().map(|&node| (Party::kubelet(node), tcp(API_SERVER_PORT))));
        }

        let servers_of = |&(node, pod): &(usize, &Document)| (node, etcd_servers(pod, node, nodes));
        let mut etcd_clients: Vec<(usize, Vec<Server>)> = api_pods.iter().map(servers_of).collect();
        let mut etcd_members = with_role(nodes, &["etcd"]);
        etcd_members.extend(etcd_pods.iter().map(|&(node, _)| node));
        etcd_members.extend(etcd_clients.iter().flat_map(|(_, servers)| servers).filter_map(|(party, _)| party.node()));
        if api_pods.is_empty() {
            // k3s labels the nodes that have etcd, and may do without. Elsewhere it is usually beside the API server.
            let is_k3s = |node: &Node| node.label("node.kubernetes.io/instance-type") == Some("k3s");
            if etcd_members.is_empty() && !nodes.iter().any(is_k3s) {
                etcd_members.clone_from(&controllers);
            }
            let locally = |node| etcd_members.contains(&node).then_some(Party::Node(node, NodeAddress::Loopback));
            let servers = |node| etcd_members.iter().copied().map(Party::kubelet).chain(locally(node));
            etcd_clients
                .extend(controllers.iter().map(|&node| (node, servers(node).map(|it| (it, tcp(ETCD_PORT))).collect())));
        }
        etcd_members.sort_unstable();
        etcd_members.dedup();
        Self { api_servers, etcd_clients, etcd_members, typhas }
    }

    /// The nodes that have a part in it.
    pub(super) fn nodes(&self) -> impl Iterator<Item = usize> {
        let serving = self.api_servers.iter().chain(&self.typhas).filter_map(|(party, _)| party.node());
        serving.chain(self.etcd_members.iter().copied()).chain(self.etcd_clients.iter().map(|&(node, _)| node))
    }
}

fn with_role(nodes: &Nodes, roles: &[&str]) -> Vec<usize> {
    let has = |node: &Node, role| node.label(&format!("node-role.kubernetes.io/{role}")).is_some();
    (0..nodes.len()).filter(|&node| roles.iter().any(|role| has(&nodes[node], role))).collect()
}

fn party_at(address: IpAddr, nodes: &Nodes) -> Party {
    let has_it = |node: &Node| {
        node.address(Family::of(address)) == Some(address)
            || [&node.internal_ips, &node.external_ips].iter().any(|reported| reported.contains(&address))
    };
    nodes.iter().position(has_it).map_or(Party::Outside(address), |node| Party::Node(node, NodeAddress::At(address)))
}

fn backends(state: &State, service: &str) -> Vec<Server> {
    let is_it = |slice: &&EndpointSlice| {
        slice.service == service && (service != SERVICES[0] || slice.name.namespace == "default")
    };
    let ready = state.slices.values().filter(is_it).filter_map(|slice| state.network.ready_backends.get(&slice.name));
    let servers = ready.flat_map(|ready| {
        let port = ready.ports.first().map(|(_, port)| port);
        ready.addresses.iter().filter_map(move |&at| Some((party_at(at, &state.network.nodes), port?.clone())))
    });
    servers.collect()
}

/// Each with its node.
fn static_pods<'p>(project: &'p Project, nodes: &Nodes, component: &str) -> Vec<(usize, &'p Document)> {
    let is_it = |pod: &&Document| {
        pod.kind_name() == "Pod"
            && pod.metadata().dig("labels.component").is(component)
            && pod.spec().get("hostNetwork").is_true()
    };
    let placed = |pod: &'p Document| Some((nodes.position(pod.spec().get("nodeName").as_str()?)?, pod));
    project.documents.iter().filter(is_it).filter_map(placed).collect()
}

/// Those of the API server's `--etcd-servers`. There are none if one goes by a name, whose address nothing shows.
fn etcd_servers(pod: &Document, node: usize, nodes: &Nodes) -> Vec<Server> {
    let container = pod.spec().get("containers").item(0);
    let mut words = ["command", "args"].into_iter().flat_map(|key| container.get(key).items());
    let urls = words.find_map(|word| word.as_str()?.strip_prefix("--etcd-servers=")).unwrap_or_default();
    let server = |url: &str| {
        let (host, port) = url.split_once("://")?.1.trim_end_matches('/').rsplit_once(':')?;
        let party = match parse_address(host.trim_matches(['[', ']'])).ok() {
            Some(address) if !address.is_loopback() => party_at(address, nodes),
            None if host != "localhost" => return None,
            _ => Party::Node(node, NodeAddress::Loopback),
        };
        Some((party, tcp(port.parse().ok()?)))
    };
    urls.split(',').map(server).collect::<Option<_>>().unwrap_or_default()
}
