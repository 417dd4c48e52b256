//! What all paths through one model share.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::net::IpAddr;
use std::sync::Arc;

use calicogen_core::calico::node::Tunnel;
use calicogen_core::net::Family;
use rustc_hash::FxHashMap;

use super::nodes::{KnownNodes, Node};
use crate::model::index::Numbered;
use crate::model::plan::{Chain, Plan};
use crate::model::replicas::ReplicaGrouper;
use crate::model::resolved::Model;
use crate::model::selectable::Selectable;
use crate::model::shortlist::Shortlist;
use crate::objects::{Direction, IpPool, Pod, Policy, PolicyKind, Service, ServicePort, Stage};
use crate::sets::Traffic;

/// One end of a question.
#[derive(Debug, Clone)]
pub(crate) enum QueryEnd<'m> {
    /// Endpoints that only their nodes tell apart, by their numbers. There is at least one.
    Pods(Vec<usize>),
    /// Replicas on their nodes' networks. There is at least one.
    HostNetwork(Vec<&'m Pod>),
    Service(&'m Service),
    /// Whatever holds this address.
    Address(IpAddr),
    /// An address that is taken to belong to nothing in the cluster.
    Outside(IpAddr),
}

/// The first packets of some connections, before anything is known about their way.
pub(crate) struct Query<'a, 'm> {
    pub(crate) from: &'a QueryEnd<'m>,
    pub(crate) to: &'a QueryEnd<'m>,
    pub(crate) family: Family,
    pub(crate) traffic: &'a Traffic,
    pub(crate) source_port: Option<u16>,
    /// Leaves out the policies of a pod that cannot change the verdict, where no reasons are needed.
    pub(crate) shortlist: Option<&'a Shortlist<'m>>,
}

type HostPlans = FxHashMap<(usize, Chain, Direction), Arc<Plan>>;

/// Finds the paths of any number of queries.
#[derive(Debug)]
pub(crate) struct PathFinder<'m> {
    pub(crate) model: &'m Model<'m>,
    pub(crate) nodes: KnownNodes<'m>,
    /// The policies that a host endpoint may apply to packets that it only forwards.
    pub(crate) forwarding_policies: Vec<usize>,
    pub(super) services_at: FxHashMap<IpAddr, Vec<&'m Service>>,
    pub(super) node_ports: FxHashMap<Traffic, (&'m Service, &'m ServicePort)>,
    grouper: OnceCell<ReplicaGrouper<'m>>,
    classes: OnceCell<Vec<usize>>,
    host_policies: RefCell<FxHashMap<usize, Arc<[usize]>>>,
    host_plans: RefCell<HostPlans>,
    /// The policies that may select a host endpoint whose labels are not known.
    for_any_host: OnceCell<Vec<usize>>,
}

impl<'m> PathFinder<'m> {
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
        let forwards = |it: &Policy| model.state.has_hosts() && (it.applies_on_forward || it.stage != Stage::Normal);
        Self {
            model,
            nodes: KnownNodes::new(model),
            forwarding_policies: model.order.numbers_where(forwards),
            services_at,
            node_ports,
            grouper: OnceCell::new(),
            classes: OnceCell::new(),
            host_policies: RefCell::default(),
            host_plans: RefCell::default(),
            for_any_host: OnceCell::new(),
        }
    }

    pub(crate) fn grouper(&self) -> &ReplicaGrouper<'m> {
        self.grouper.get_or_init(|| ReplicaGrouper::new(&[self.model]))
    }

    /// The outer packets of a tunnel, if the one node is sure to use it for the other's pods.
    pub(crate) fn tunnel_between(&self, names: [&str; 2], tunnel: Tunnel, family: Family) -> Option<Traffic> {
        let [node, peer] = names.map(|name| self.nodes.named(name));
        let (node, peer) = node.zip(peer)?;
        let is_across = node.is_across_subnets(peer, family) == Some(true);
        let uses_it = |pool: &IpPool| {
            tunnel == Tunnel::Wireguard || (pool.tunnel() == Some(tunnel) && (is_across || !pool.is_cross_subnet()))
        };
        let is_used = self.model.state.network.pools.iter().any(|pool| pool.cidr.family() == family && uses_it(pool));
        node.felix.tunnel(tunnel, family).and(peer.felix.tunnel(tunnel, family)).filter(|_| is_used)
    }

    /// Which of its node's addresses this is.
    pub(crate) fn rank_of_address(&self, address: IpAddr) -> Option<usize> {
        self.nodes.node(self.nodes.at(address)?).all_addresses().position(|own| own == address)
    }

    /// The pods that an end stands for.
    pub(crate) fn pods_of(&self, query_end: &QueryEnd<'m>) -> Vec<&'m Pod> {
        match query_end {
            QueryEnd::Pods(endpoints) => endpoints.iter().filter_map(|&endpoint| self.model.pod(endpoint)).collect(),
            QueryEnd::HostNetwork(pods) => pods.clone(),
            _ => Vec::new(),
        }
    }

    /// The nodes that an end is on. `None` stands for those that the input does not name.
    pub(crate) fn nodes_of(&self, query_end: &QueryEnd<'m>) -> BTreeSet<Option<usize>> {
        match *query_end {
            QueryEnd::Address(address) => [self.nodes.at(address)].into(),
            _ => self.pods_of(query_end).into_iter().map(|pod| self.nodes.node_of(pod)).collect(),
        }
    }

    /// For each class of nodes, the address of one of them.
    pub(crate) fn one_address_of_each_class(&self, family: Family) -> Vec<IpAddr> {
        let address = |node| Some((self.class_of(node), self.nodes.node(node).address(family)?));
        (0..self.nodes.count()).filter_map(address).collect::<FxHashMap<_, _>>().into_values().collect()
    }

    /// A number that nodes share if no policy, setting or subnet tells them apart.
    pub(crate) fn class_of(&self, node: usize) -> usize {
        let classes = self.classes.get_or_init(|| {
            let mut distinct = Numbered::default();
            let (model, grouper) = (self.model, self.grouper());
            let class_of = |address: &IpAddr| (grouper.classes.of(*address), model.endpoints_at(*address).len());
            let key = |number| {
                let node = self.nodes.node(number);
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
            (0..=self.nodes.count()).map(|number| distinct.insert_full(key(number)).0).collect()
        });
        classes[node.min(self.nodes.count())]
    }

    /// Whether a node has an automatic host endpoint that the input does not show, and a policy may be in its chain.
    pub(super) fn may_filter_unseen(&self, node: &Node<'_>, chain: Chain, direction: Direction) -> bool {
        let model = self.model;
        let may_select = |Policy { key, subject, .. }: &Policy| {
            let is_unscoped = [&subject.scope, &subject.rest].into_iter().flatten().all(|it| it.matches(&|_| None));
            // Labels that pods have are taken not to be a node's too.
            let is_for_pods = subject.labels.as_ref().is_some_and(|labels| !labels.matches(&|_| None))
                && model.select(subject).any(|found| matches!(found, Selectable::Pod(_)));
            key.kind == PolicyKind::Global && is_unscoped && !is_for_pods
        };
        let candidates = || self.for_any_host.get_or_init(|| model.order.numbers_where(may_select));
        model.state.network.has_automatic_endpoints
            && node.wildcard().is_none()
            && chain != Chain::Untracked
            && candidates().iter().any(|&it| chain.holds(model.order.policy(it), direction))
    }

    pub(super) fn host_plan(&self, endpoint: usize, chain: Chain, direction: Direction) -> Arc<Plan> {
        let model = self.model;
        let selects = |it: &Policy| it.key.kind == PolicyKind::Global && it.subject.matches(model.identity(endpoint));
        let selecting = || model.order.numbers_where(selects).into();
        let new_plan = || {
            let policies = self.host_policies.borrow_mut().entry(endpoint).or_insert_with(selecting).clone();
            Arc::new(model.plan_of_chain(endpoint, chain, direction, &policies))
        };
        self.host_plans.borrow_mut().entry((endpoint, chain, direction)).or_insert_with(new_plan).clone()
    }
}
