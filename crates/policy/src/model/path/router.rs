//! What all paths through one model share.

use std::cell::{OnceCell, RefCell};
use std::net::IpAddr;
use std::sync::Arc;

use calicogen_core::calico::Encapsulation;
use calicogen_core::calico::node::Tunnel;
use calicogen_core::net::Family;
use rustc_hash::FxHashMap;

use super::nodes::{Node, Topology};
use crate::model::end::End;
use crate::model::index::Numbered;
use crate::model::replicas::ReplicaGrouper;
use crate::model::resolved::Model;
use crate::model::selectable::Selectable;
use crate::model::walk::{Chain, Plan};
use crate::objects::{Direction, IpPool, Pod, Policy, PolicyKind, Service, ServicePort, Stage};
use crate::sets::Traffic;

/// One end of a question.
#[derive(Debug, Clone)]
pub(crate) enum Terminal<'m> {
    /// Endpoints that only their nodes tell apart, by their numbers. There is at least one.
    Pods(Vec<usize>),
    /// Replicas on their nodes' networks. There is at least one.
    OnNodes(Vec<&'m Pod>),
    Service(&'m Service),
    /// Whatever holds this address.
    Address(IpAddr),
    /// An address that is taken to belong to nothing in the cluster.
    Outside(IpAddr),
}

/// The first packets of some connections, before anything is known about their way.
pub(crate) struct Query<'a, 'm> {
    pub(crate) from: &'a Terminal<'m>,
    pub(crate) to: &'a Terminal<'m>,
    pub(crate) family: Family,
    pub(crate) traffic: &'a Traffic,
    pub(crate) source_port: Option<u16>,
    /// What a pod's packets meet, given its end, the direction and the peer.
    pub(crate) plan: &'a dyn Fn(&End, Direction, &End) -> Plan,
}

type HostPlans = FxHashMap<(usize, Chain, Direction), Arc<Plan>>;

/// Finds the routes of any number of queries.
#[derive(Debug)]
pub(crate) struct Router<'m> {
    pub(super) model: &'m Model<'m>,
    pub(super) topology: Topology<'m>,
    /// The policies that a host endpoint may apply to packets that it only forwards.
    forwarding: Vec<usize>,
    pub(super) services_at: FxHashMap<IpAddr, Vec<&'m Service>>,
    pub(super) node_ports: FxHashMap<Traffic, (&'m Service, &'m ServicePort)>,
    grouper: OnceCell<ReplicaGrouper<'m>>,
    classes: OnceCell<Vec<usize>>,
    host_policies: RefCell<FxHashMap<usize, Arc<[usize]>>>,
    host_plans: RefCell<HostPlans>,
    /// The policies that may select a host endpoint whose labels are not known.
    for_any_host: OnceCell<Vec<usize>>,
}

impl<'m> Router<'m> {
    pub(crate) fn new(model: &'m Model<'m>) -> Self {
        let (mut services_at, mut node_ports) = (FxHashMap::<_, Vec<_>>::default(), FxHashMap::default());
        for service in model.state.network.services.values() {
            for &address in service.cluster_ips.iter().chain(&service.external_ips).chain(&service.load_balancer_ips) {
                services_at.entry(address).or_default().push(service);
            }
            for port in &service.ports {
                node_ports.extend(port.node_port.map(|number| (Traffic::port(port.protocol, number), (service, port))));
            }
        }
        let forwards = |&number: &usize| {
            let policy = model.order.policy(number);
            model.state.has_hosts() && (policy.applies_on_forward || policy.stage != Stage::Normal)
        };
        Self {
            model,
            topology: Topology::new(model),
            forwarding: (0..model.order.policies.len()).filter(forwards).collect(),
            services_at,
            node_ports,
            grouper: OnceCell::new(),
            classes: OnceCell::new(),
            host_policies: RefCell::default(),
            host_plans: RefCell::default(),
            for_any_host: OnceCell::new(),
        }
    }

    /// The policies that can have a say, on a node, about packets between pods and the outside.
    pub(crate) fn forwarding_policies(&self) -> &[usize] {
        &self.forwarding
    }

    pub(crate) fn grouper(&self) -> &ReplicaGrouper<'m> {
        self.grouper.get_or_init(|| ReplicaGrouper::new(&[self.model]))
    }

    /// What to call a node in a message.
    pub(crate) fn node_label(&self, node: usize) -> String {
        self.topology.label(node)
    }

    /// `None` for a node whose name is not in the input.
    pub(crate) fn node_name(&self, node: usize) -> Option<&'m str> {
        Some(self.topology.node(node).name).filter(|name| !name.is_empty())
    }

    /// The node that has an address.
    pub(crate) fn node_at(&self, address: IpAddr) -> Option<usize> {
        self.topology.at(address)
    }

    /// The outer packets of a tunnel, if the one node is sure to use it for the other's pods.
    pub(crate) fn tunnel_between(&self, names: [&str; 2], tunnel: Tunnel, family: Family) -> Option<Traffic> {
        let [node, peer] = names.map(|name| self.topology.named(name));
        let (node, peer) = node.zip(peer)?;
        let is_apart = node.subnet(family).zip(peer.address(family)).is_some_and(|(net, at)| !net.contains_address(at));
        let uses_it = |pool: &IpPool| match (pool.encapsulation, tunnel) {
            (Encapsulation::Ipip, Tunnel::Ipip) | (Encapsulation::Vxlan, Tunnel::Vxlan) => true,
            (Encapsulation::IpipCrossSubnet, Tunnel::Ipip) | (Encapsulation::VxlanCrossSubnet, Tunnel::Vxlan) => {
                is_apart
            }
            _ => tunnel == Tunnel::Wireguard,
        };
        let is_used = self.model.state.network.pools.iter().any(|pool| pool.cidr.family() == family && uses_it(pool));
        node.felix.tunnel(tunnel, family).and(peer.felix.tunnel(tunnel, family)).filter(|_| is_used)
    }

    /// Which of its node's addresses this is.
    pub(crate) fn rank_of_address(&self, address: IpAddr) -> Option<usize> {
        self.topology.node(self.topology.at(address)?).all_addresses().position(|own| own == address)
    }

    /// The node of a pod; `None` if the input does not say.
    pub(crate) fn node_of(&self, pod: &Pod) -> Option<usize> {
        self.topology.node_of(pod)
    }

    pub(crate) fn pod(&self, endpoint: usize) -> Option<&'m Pod> {
        match self.model.selectables[endpoint] {
            Selectable::Pod(pod) => Some(pod),
            _ => None,
        }
    }

    /// For each class of nodes, the address of one of them.
    pub(crate) fn one_address_of_each_class(&self, family: Family) -> Vec<IpAddr> {
        let address = |node| Some((self.class_of(node), self.topology.node(node).address(family)?));
        (0..self.topology.count()).filter_map(address).collect::<FxHashMap<_, _>>().into_values().collect()
    }

    /// A number that nodes share if no policy, setting or subnet tells them apart.
    pub(crate) fn class_of(&self, node: usize) -> usize {
        let classes = self.classes.get_or_init(|| {
            let mut distinct = Numbered::default();
            let (model, grouper) = (self.model, self.grouper());
            let class_of = |address: &IpAddr| (grouper.classes.of(*address), model.endpoints_at(*address).len());
            let key = |number| {
                let node = self.topology.node(number);
                let own: Vec<IpAddr> = node.all_addresses().collect();
                let endpoints = node.endpoints.iter().map(|endpoint| {
                    let host = endpoint.host;
                    let held: Vec<bool> = own.iter().map(|address| host.addresses.contains(address)).collect();
                    (grouper.labels_that_matter(&host.labels), endpoint.interface, host.profiles, &host.ports, held)
                });
                let is_external = own.iter().any(|&address| node.felix.external_nodes.contains(address));
                let subnets = [Family::V4, Family::V6].map(|family| node.subnet(family));
                let addresses = (own.iter().map(class_of).collect::<Vec<_>>(), node.addresses.len(), is_external);
                (endpoints.collect::<Vec<_>>(), addresses, subnets, &node.felix)
            };
            (0..=self.topology.count()).map(|number| distinct.insert_full(key(number)).0).collect()
        });
        classes[node.min(self.topology.count())]
    }

    /// Whether a node has an automatic host endpoint that the input does not show, and a policy may be in its chain.
    pub(super) fn may_filter_unseen(&self, node: &Node<'_>, chain: Chain, direction: Direction) -> bool {
        let model = self.model;
        let may_select = |&number: &usize| {
            let Policy { key, subject, .. } = model.order.policy(number);
            let is_unscoped = [&subject.scope, &subject.rest].into_iter().flatten().all(|it| it.matches(&|_| None));
            // Labels that pods have are taken not to be a node's too.
            let is_for_pods = subject.labels.as_ref().is_some_and(|labels| !labels.matches(&|_| None))
                && model.select(subject).any(|found| matches!(found, Selectable::Pod(_)));
            key.kind == PolicyKind::Global && is_unscoped && !is_for_pods
        };
        let candidates = || (0..model.order.policies.len()).filter(may_select).collect();
        model.state.network.has_automatic_endpoints
            && node.wildcard().is_none()
            && chain != Chain::Untracked
            && self
                .for_any_host
                .get_or_init(candidates)
                .iter()
                .any(|&it| chain.holds(model.order.policy(it), direction))
    }

    pub(super) fn host_plan(&self, endpoint: usize, chain: Chain, direction: Direction) -> Arc<Plan> {
        let model = self.model;
        let selecting = || {
            let selects = |&number: &usize| {
                let policy = model.order.policy(number);
                policy.key.kind == PolicyKind::Global && policy.subject.matches(model.identity(endpoint))
            };
            (0..model.order.policies.len()).filter(selects).collect()
        };
        let new_plan = || {
            let policies = self.host_policies.borrow_mut().entry(endpoint).or_insert_with(selecting).clone();
            Arc::new(model.plan_of_chain(endpoint, chain, direction, &policies))
        };
        self.host_plans.borrow_mut().entry((endpoint, chain, direction)).or_insert_with(new_plan).clone()
    }
}
