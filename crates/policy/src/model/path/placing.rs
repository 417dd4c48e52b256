//! Puts the two ends of a query on nodes, choosing where the input does not say.

use std::net::IpAddr;

use calicogen_core::net::Family;
use rustc_hash::FxHashSet;

use super::choices::{Choices, Unknown};
use super::finder::{PathFinder, QueryEnd};
use super::packet_path::Remarks;
use crate::model::end::End;
use crate::objects::{IpPool, Pod};
use crate::sets::first_of_family;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Location {
    /// Behind a veth of the node of this number.
    Pod(usize),
    /// On the node itself.
    Node(usize),
    Outside,
}

/// An end, and where it is.
#[derive(Debug, Clone)]
pub(super) struct PlacedEnd {
    pub(super) end: End,
    pub(super) location: Location,
    /// The IP pool that its address is from.
    pub(super) pool: Option<IpPool>,
}

impl PlacedEnd {
    pub(super) fn node(&self) -> Option<usize> {
        match self.location {
            Location::Pod(node) | Location::Node(node) => Some(node),
            Location::Outside => None,
        }
    }
}

/// Makes the choices of one path, and keeps them in words.
pub(super) struct Placer<'a, 'm> {
    pub(super) finder: &'a PathFinder<'m>,
    pub(super) family: Family,
    choices: &'a mut Choices,
    /// Whether no choice can change the verdict, so that the first option stands for all.
    pub(super) is_indifferent: bool,
    /// Whether that has passed over an option, so that the path's tunnels and addresses say nothing.
    pub(super) has_skipped: bool,
    /// The nodes that are on the path so far.
    used: Vec<usize>,
    pub(super) remarks: Remarks,
}

impl<'a, 'm> Placer<'a, 'm> {
    pub(super) fn new(finder: &'a PathFinder<'m>, family: Family, choices: &'a mut Choices) -> Self {
        let (used, remarks) = Default::default();
        Self { finder, family, choices, is_indifferent: false, has_skipped: false, used, remarks }
    }

    /// One of `options`; `None` if there is none.
    pub(super) fn choose<T>(&mut self, mut options: Vec<T>, about: Unknown, words: impl Fn(&T) -> String) -> Option<T> {
        if options.len() > 1 && !self.is_indifferent {
            let option = options.swap_remove(self.choices.pick(options.len(), about));
            self.remarks.choices.push(words(&option));
            return Some(option);
        }
        self.has_skipped |= options.len() > 1;
        options.into_iter().next()
    }

    /// Whether something holds that the input does not show. `words` are for no and for yes.
    pub(super) fn assume(&mut self, about: Unknown, words: [&str; 2]) -> bool {
        self.choose(vec![false, true], about, |&holds| words[usize::from(holds)].to_owned()).unwrap_or_default()
    }

    pub(super) fn note(&mut self, note: impl Into<String>) {
        self.remarks.notes.insert(note.into());
    }

    /// `None` if the end has no address of the family, or is a Service. `later` is an end that is still to be
    /// placed: it matters whether the two can share a node.
    pub(super) fn place(&mut self, query_end: &QueryEnd<'m>, later: Option<&QueryEnd<'m>>) -> Option<PlacedEnd> {
        let (finder, model) = (self.finder, self.finder.model);
        match query_end {
            QueryEnd::Pods(endpoints) => {
                let pods = endpoints.iter().filter_map(|&endpoint| Some((endpoint, model.pod(endpoint)?)));
                let count = if self.is_indifferent { 1 } else { endpoints.len() };
                self.has_skipped |= count < endpoints.len();
                let (endpoint, node) = self.replica(pods.take(count).collect(), later)?;
                let end = model.end_of(endpoint, self.family)?;
                Some(PlacedEnd { pool: self.pool_of_pod(&end), end, location: Location::Pod(node) })
            }
            QueryEnd::HostNetwork(pods) => {
                let pods = pods.iter().filter(|pod| pod.may_have_family(self.family));
                let pods = pods.map(|&pod| (first_of_family(&pod.addresses, self.family), pod)).collect();
                let (address, node) = self.replica(pods, later)?;
                Some(self.on_node(node, address))
            }
            QueryEnd::Service(_) => None,
            &QueryEnd::Address(address) => {
                let node = match finder.nodes.at(address) {
                    Some(node) => node,
                    None => {
                        let options = self.options(|node| self.lacks_address(node), later);
                        self.pick_node(options, Unknown::NodeAddress, address)?
                    }
                };
                self.used.push(node);
                Some(self.on_node(node, Some(address)))
            }
            &QueryEnd::Outside(address) => {
                Some(PlacedEnd { end: model.end_at(address), location: Location::Outside, pool: self.pool_at(address) })
            }
        }
    }

    /// The node itself, at one of its addresses or else its main one.
    pub(super) fn on_node(&self, node: usize, address: Option<IpAddr>) -> PlacedEnd {
        let address = address.or_else(|| self.finder.nodes.node(node).address(self.family));
        let end = self.finder.model.end_on_a_node(address, self.family);
        PlacedEnd { end, location: Location::Node(node), pool: address.and_then(|address| self.pool_at(address)) }
    }

    /// The node that a packet from outside reaches first, where any node may take it.
    pub(super) fn entry_node(&mut self) -> Option<usize> {
        self.pick_node(self.options(|_| true, None), Unknown::EntryNode, "the entry point")
    }

    fn pool_at(&self, address: IpAddr) -> Option<IpPool> {
        self.finder.model.state.network.pool_at(address)
    }

    /// Whether an address that no known node has may still be a node's.
    pub(super) fn has_nodes_without_address(&self) -> bool {
        let nodes = &self.finder.nodes;
        !self.finder.model.state.network.has_all_nodes || (0..nodes.count()).any(|node| self.lacks_address(node))
    }

    /// Whether a node that lacks its address has a host endpoint, or will get one.
    pub(super) fn has_endpoints_without_address(&self) -> bool {
        let nodes = &self.finder.nodes;
        let is_guarded = |node: usize| self.lacks_address(node) && !nodes.node(node).endpoints.is_empty();
        let lacks_nodes = self.finder.model.state.network.has_automatic_endpoints && nodes.count() == 0;
        lacks_nodes || (0..nodes.count()).any(is_guarded)
    }

    fn lacks_address(&self, node: usize) -> bool {
        self.finder.nodes.node(node).address(self.family).is_none()
    }

    fn pool_of_pod(&mut self, end: &End) -> Option<IpPool> {
        if let Some(address) = end.address() {
            return self.pool_at(address);
        }
        let mut kinds = Vec::new();
        for pool in &self.finder.model.state.network.pools {
            let is_alike =
                |other: &IpPool| (other.encapsulation, other.masquerades) == (pool.encapsulation, pool.masquerades);
            if pool.serves_pods && pool.cidr.family() == self.family && !kinds.iter().any(is_alike) {
                kinds.push(*pool);
            }
        }
        self.choose(kinds, Unknown::Pool, |pool| format!("an address from the pool {}", pool.cidr))
    }

    /// Chooses one of some replicas, and gives the value that came with it and its node.
    fn replica<T>(&mut self, mut pods: Vec<(T, &'m Pod)>, later: Option<&QueryEnd<'m>>) -> Option<(T, usize)> {
        let finder = self.finder;
        if pods.len() > 1 {
            let (mut seen, of_later) = (FxHashSet::default(), self.nodes_of(later));
            pods.retain(|(_, pod)| seen.insert(finder.nodes.node_of(pod).map(|node| self.kind_of(node, &of_later))));
        }
        let (chosen, pod) = self.choose(pods, Unknown::Replica, |(_, pod)| format!("the replica {}", pod.name))?;
        let node = match finder.nodes.node_of(pod) {
            Some(node) => node,
            None if self.is_indifferent => finder.nodes.count(),
            None => {
                let scheduling = finder.model.state.network.scheduling(pod);
                let fits = |node| scheduling.is_none_or(|it| finder.nodes.node(node).may_match(&it.node_selector));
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
    fn options(&self, fits: impl Fn(usize) -> bool, later: Option<&QueryEnd<'m>>) -> Vec<usize> {
        let count = self.finder.nodes.count();
        let first_unused = self.used.iter().map(|node| node + 1).max().unwrap_or_default().max(count);
        let is_closed = self.finder.model.state.network.has_all_nodes && count > 0;
        let (mut seen, of_later) = (FxHashSet::default(), self.nodes_of(later));
        let all = 0..if is_closed { count } else { first_unused + 1 };
        all.filter(|&node| fits(node) && seen.insert(self.kind_of(node, &of_later))).collect()
    }

    /// Nodes of one kind give the same verdict.
    fn kind_of(&self, node: usize, of_later: &dyn Fn(usize) -> bool) -> (usize, Option<usize>, bool) {
        (self.finder.class_of(node), self.used.iter().position(|&used| used == node), of_later(node))
    }

    /// Tells whether an end may be on a node.
    fn nodes_of(&self, query_end: Option<&QueryEnd<'m>>) -> Box<dyn Fn(usize) -> bool + 'a> {
        let finder = self.finder;
        let nodes = query_end.map(|query_end| finder.nodes_of(query_end)).unwrap_or_default();
        let scheduling = query_end.and_then(|it| finder.model.state.network.scheduling(finder.pods_of(it).first()?));
        let may_be_put_on =
            move |node| scheduling.is_some_and(|it| finder.nodes.node(node).may_match(&it.node_selector));
        Box::new(move |node| nodes.contains(&Some(node)) || may_be_put_on(node))
    }

    fn pick_node(&mut self, options: Vec<usize>, about: Unknown, what: impl std::fmt::Display) -> Option<usize> {
        let (nodes, unseen) = (&self.finder.nodes, self.remarks.unseen_nodes.clone());
        let label = |node: usize| match unseen.get(&node) {
            Some(label) => label.clone(),
            None if nodes.count() == 0 => "a node of its own".to_owned(),
            None => nodes.label(node),
        };
        let node = self.choose(options, about, |&node| format!("{what} on {}", label(node)))?;
        if node >= nodes.count() {
            self.remarks.unseen_nodes.entry(node).or_insert_with(|| format!("the node of {what}"));
        }
        Some(node)
    }
}
