//! Puts the two ends of a query on nodes, choosing where the input does not say.

use std::net::IpAddr;

use calicogen_core::net::Family;
use rustc_hash::FxHashSet;

use super::choices::{Choices, Unknown};
use super::router::{Router, Terminal};
use crate::model::end::End;
use crate::objects::{IpPool, Pod};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Site {
    /// Behind a veth of the node of this number.
    Pod(usize),
    /// On the node itself.
    Node(usize),
    Outside,
}

/// An end, and where it is.
#[derive(Debug, Clone)]
pub(super) struct Spot {
    pub(super) end: End,
    pub(super) site: Site,
    /// The IP pool that its address is from.
    pub(super) pool: Option<IpPool>,
}

impl Spot {
    pub(super) fn node(&self) -> Option<usize> {
        match self.site {
            Site::Pod(node) | Site::Node(node) => Some(node),
            Site::Outside => None,
        }
    }
}

/// Makes the choices of one route, and keeps them in words.
pub(super) struct Placer<'a, 'm> {
    pub(super) router: &'a Router<'m>,
    pub(super) family: Family,
    choices: &'a mut Choices,
    /// No choice can change the verdict, so the first option stands for all.
    pub(super) is_indifferent: bool,
    /// Whether that has passed over an option, so that the route's tunnels and addresses say nothing.
    pub(super) has_skipped: bool,
    /// The nodes that are on the route so far.
    used: Vec<usize>,
    pub(super) unseen_nodes: Vec<(usize, String)>,
    pub(super) suppositions: Vec<String>,
    pub(super) notes: Vec<String>,
}

impl<'a, 'm> Placer<'a, 'm> {
    pub(super) fn new(router: &'a Router<'m>, family: Family, choices: &'a mut Choices) -> Self {
        let (used, unseen_nodes, suppositions, notes) = Default::default();
        Self {
            router,
            family,
            choices,
            is_indifferent: false,
            has_skipped: false,
            used,
            unseen_nodes,
            suppositions,
            notes,
        }
    }

    /// One of `options`; `None` if there is none.
    pub(super) fn choose<T>(&mut self, mut options: Vec<T>, about: Unknown, words: impl Fn(&T) -> String) -> Option<T> {
        if options.len() > 1 && !self.is_indifferent {
            let option = options.swap_remove(self.choices.pick(options.len(), about));
            self.suppositions.push(words(&option));
            return Some(option);
        }
        self.has_skipped |= options.len() > 1;
        options.into_iter().next()
    }

    /// Whether something holds that the input does not show. `words` are for no and for yes.
    pub(super) fn suppose(&mut self, about: Unknown, words: [&str; 2]) -> bool {
        self.choose(vec![false, true], about, |&holds| words[usize::from(holds)].to_owned()).unwrap_or_default()
    }

    pub(super) fn note(&mut self, note: impl Into<String>) {
        let note = note.into();
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// `None` if the terminal has no address of the family, or is a Service. `later` is an end that is still to be
    /// placed: it matters whether the two can share a node.
    pub(super) fn place(&mut self, terminal: &Terminal<'m>, later: Option<&Terminal<'m>>) -> Option<Spot> {
        let (router, model) = (self.router, self.router.model);
        match terminal {
            Terminal::Pods(endpoints) => {
                let pods = endpoints.iter().filter_map(|&endpoint| Some((endpoint, router.pod(endpoint)?)));
                let count = if self.is_indifferent { 1 } else { endpoints.len() };
                self.has_skipped |= count < endpoints.len();
                let ((endpoint, _), node) = self.replica(pods.take(count).collect(), later)?;
                let end = model.end_of(endpoint, self.family)?;
                Some(Spot { pool: self.pool_of_pod(&end), end, site: Site::Pod(node) })
            }
            Terminal::OnNodes(pods) => {
                let in_family = |pod: &Pod| pod.addresses.iter().copied().find(|&at| Family::of(at) == self.family);
                let pods = pods.iter().map(|&pod| (in_family(pod), pod));
                let pods = pods.filter(|(address, pod)| address.is_some() || pod.addresses.is_empty()).collect();
                let ((address, _), node) = self.replica(pods, later)?;
                Some(self.on_node(node, address))
            }
            Terminal::Service(_) => None,
            &Terminal::Address(address) => {
                let node = match router.topology.at(address) {
                    Some(node) => node,
                    None => {
                        let options = self.options(|node| self.lacks_address(node), later);
                        self.pick_node(options, Unknown::NodeAddress, address)?
                    }
                };
                self.used.push(node);
                Some(self.on_node(node, Some(address)))
            }
            &Terminal::Outside(address) => {
                Some(Spot { end: model.end_at(address), site: Site::Outside, pool: self.pool_at(address) })
            }
        }
    }

    /// The node itself, at one of its addresses or else its main one.
    pub(super) fn on_node(&self, node: usize, address: Option<IpAddr>) -> Spot {
        let address = address.or_else(|| self.router.topology.node(node).address(self.family));
        let end = self.router.model.end_on_a_node(address, self.family);
        Spot { end, site: Site::Node(node), pool: address.and_then(|address| self.pool_at(address)) }
    }

    /// The node that a packet from outside reaches first, where any node may take it.
    pub(super) fn entry_node(&mut self) -> Option<usize> {
        self.pick_node(self.options(|_| true, None), Unknown::EntryNode, "the entry point")
    }

    pub(super) fn pool_at(&self, address: IpAddr) -> Option<IpPool> {
        self.router.model.state.network.pools.iter().copied().find(|pool| pool.cidr.contains_address(address))
    }

    /// Whether an address that no known node has may still be a node's.
    pub(super) fn has_nodes_without_address(&self) -> bool {
        let topology = &self.router.topology;
        !self.router.model.state.network.has_all_nodes || (0..topology.count()).any(|node| self.lacks_address(node))
    }

    /// Whether a node that lacks its address has a host endpoint, or will get one.
    pub(super) fn has_endpoints_without_address(&self) -> bool {
        let topology = &self.router.topology;
        let is_guarded = |node: usize| self.lacks_address(node) && !topology.node(node).endpoints.is_empty();
        let lacks_nodes = self.router.model.state.network.has_automatic_endpoints && topology.count() == 0;
        lacks_nodes || (0..topology.count()).any(is_guarded)
    }

    fn lacks_address(&self, node: usize) -> bool {
        self.router.topology.node(node).address(self.family).is_none()
    }

    fn pool_of_pod(&mut self, end: &End) -> Option<IpPool> {
        if let Some(address) = end.address() {
            return self.pool_at(address);
        }
        let mut kinds = Vec::new();
        for pool in &self.router.model.state.network.pools {
            let is_alike =
                |other: &IpPool| (other.encapsulation, other.masquerades) == (pool.encapsulation, pool.masquerades);
            if pool.serves_pods && pool.cidr.family() == self.family && !kinds.iter().any(is_alike) {
                kinds.push(*pool);
            }
        }
        self.choose(kinds, Unknown::Pool, |pool| format!("an address from the pool {}", pool.cidr))
    }

    /// One of some replicas, and its node.
    fn replica<T>(
        &mut self,
        mut pods: Vec<(T, &'m Pod)>,
        later: Option<&Terminal<'m>>,
    ) -> Option<((T, &'m Pod), usize)> {
        let router = self.router;
        if pods.len() > 1 {
            let (mut seen, of_later) = (FxHashSet::default(), self.nodes_of(later));
            pods.retain(|(_, pod)| seen.insert(router.node_of(pod).map(|node| self.kind_of(node, &of_later))));
        }
        let chosen = self.choose(pods, Unknown::Replica, |(_, pod)| format!("the replica {}", pod.name))?;
        let pod = chosen.1;
        let node = match router.node_of(pod) {
            Some(node) => node,
            None if self.is_indifferent => router.topology.count(),
            None => {
                let scheduling = router.model.state.network.scheduling.get(&pod.name);
                let fits = |node| scheduling.is_none_or(|it| router.topology.node(node).may_match(&it.node_selector));
                // A pod that fits no node would not run, and the question is about one that does.
                let options = Some(self.options(fits, later)).filter(|options| !options.is_empty());
                let options = options.unwrap_or_else(|| self.options(|_| true, later));
                self.pick_node(options, Unknown::Node, &pod.name)?
            }
        };
        self.used.push(node);
        Some((chosen, node))
    }

    /// One node of each kind among those that `fit`, and one that the input does not show if there can be such.
    fn options(&self, fits: impl Fn(usize) -> bool, later: Option<&Terminal<'m>>) -> Vec<usize> {
        let count = self.router.topology.count();
        let first_unused = self.used.iter().map(|node| node + 1).max().unwrap_or_default().max(count);
        let is_closed = self.router.model.state.network.has_all_nodes && count > 0;
        let (mut seen, of_later) = (FxHashSet::default(), self.nodes_of(later));
        let all = 0..if is_closed { count } else { first_unused + 1 };
        all.filter(|&node| fits(node) && seen.insert(self.kind_of(node, &of_later))).collect()
    }

    /// Nodes of one kind give the same verdict.
    fn kind_of(&self, node: usize, of_later: &dyn Fn(usize) -> bool) -> (usize, Option<usize>, bool) {
        (self.router.class_of(node), self.used.iter().position(|&used| used == node), of_later(node))
    }

    /// Tells whether a terminal may be on a node.
    fn nodes_of(&self, terminal: Option<&Terminal<'m>>) -> Box<dyn Fn(usize) -> bool + 'a> {
        let router = self.router;
        let pods: Vec<&Pod> = match terminal {
            Some(Terminal::Pods(endpoints)) => endpoints.iter().filter_map(|&endpoint| router.pod(endpoint)).collect(),
            Some(Terminal::OnNodes(pods)) => pods.clone(),
            _ => Vec::new(),
        };
        let mut nodes: FxHashSet<usize> = pods.iter().filter_map(|pod| router.node_of(pod)).collect();
        if let Some(&Terminal::Address(address)) = terminal {
            nodes.extend(router.topology.at(address));
        }
        let scheduling = pods.first().and_then(|pod| router.model.state.network.scheduling.get(&pod.name));
        Box::new(move |node| {
            nodes.contains(&node)
                || scheduling.is_some_and(|it| router.topology.node(node).may_match(&it.node_selector))
        })
    }

    fn pick_node(&mut self, options: Vec<usize>, about: Unknown, what: impl std::fmt::Display) -> Option<usize> {
        let (router, mut unseen) = (self.router, std::mem::take(&mut self.unseen_nodes));
        let label = |node: usize| match unseen.iter().find(|(number, _)| *number == node) {
            _ if node < router.topology.count() => router.node_label(node),
            Some((_, label)) => label.clone(),
            None if router.topology.count() == 0 => "a node of its own".to_owned(),
            None => "a node that is not in the input".to_owned(),
        };
        let node = self.choose(options, about, |&node| format!("{what} on {}", label(node)));
        let is_new = |node: &usize| *node >= router.topology.count() && unseen.iter().all(|(it, _)| it != node);
        unseen.extend(node.filter(is_new).map(|node| (node, format!("the node of {what}"))));
        self.unseen_nodes = unseen;
        node
    }
}
