//! A state with its selectors resolved.

use std::net::IpAddr;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::index::{Index, Numbered};
use super::order::Order;
use super::policy_lists::PolicyLists;
use super::selectable::{Selectable, selectables};
use super::services::{Backends, backends};
use crate::objects::{Identity, Name, Pod, Selection, State};

/// A [`State`], resolved so that questions about it are cheap.
#[derive(Debug)]
pub struct Model<'s> {
    pub(crate) state: &'s State,
    pub(crate) order: Order,
    /// Pods by name, then templates, hosts and network sets.
    pub(crate) selectables: Vec<Selectable<'s>>,
    /// Replicas share an identity, so a selector is tried once for all of them.
    pub(super) index: Index<'s>,
    pub(super) identity_of: Vec<usize>,
    selectables_of: Vec<Vec<usize>>,
    /// It can grow as the product of pods and policies, and neither lints nor expectations that hold need it.
    policy_lists: OnceLock<PolicyLists>,
    endpoints_at: FxHashMap<IpAddr, SmallVec<[usize; 1]>>,
    services: FxHashMap<Name, Backends<'s>>,
}

impl<'s> Model<'s> {
    /// Resolves a state.
    pub fn new(state: &'s State) -> Self {
        let selectables = selectables(state);
        let mut identities = Numbered::default();
        let mut selectables_of: Vec<Vec<usize>> = Vec::new();
        let mut identity_of = Vec::with_capacity(selectables.len());
        let mut endpoints_at: FxHashMap<_, SmallVec<_>> = FxHashMap::default();
        for (number, &selectable) in selectables.iter().enumerate() {
            let (identity, _) = identities.insert_full(match selectable {
                Selectable::Pod(pod) => state.pod_identity(pod),
                Selectable::Host(host) => state.identity(&host.name, &host.labels),
                Selectable::Set(set) => state.identity(&set.name, &set.labels),
            });
            selectables_of.resize_with(identities.len(), Vec::new);
            selectables_of[identity].push(number);
            identity_of.push(identity);
            for &address in selectable.own_addresses() {
                endpoints_at.entry(address).or_default().push(number);
            }
        }
        let (order, index) = (Order::new(state), Index::new(identities));
        let select = |selection: &Selection| {
            index.select(selection).into_iter().flat_map(|it| &selectables_of[it]).copied().collect()
        };
        let (services, policy_lists) = (backends(state, &selectables, select), OnceLock::new());
        Self { state, order, selectables, index, identity_of, selectables_of, policy_lists, endpoints_at, services }
    }

    /// The pods that are endpoints, each with its number among the selectables.
    pub(crate) fn pods(&self) -> impl Iterator<Item = (usize, &'s Pod)> {
        self.selectables.iter().map_while(|selectable| selectable.as_pod()).enumerate()
    }

    /// `None` if the selectable of this number is no pod.
    pub(crate) fn pod(&self, number: usize) -> Option<&'s Pod> {
        self.selectables[number].as_pod()
    }

    pub(crate) fn identity(&self, selectable: usize) -> &Identity<'s> {
        &self.index.identities[self.identity_of[selectable]]
    }

    /// The policies that select an endpoint, after a number that all endpoints with the same policies share.
    pub(crate) fn policy_list(&self, endpoint: usize) -> (usize, &[usize]) {
        let lists = self.policy_lists.get_or_init(|| PolicyLists::new(&self.order, &self.index, |_| true));
        lists.of(self.identity_of[endpoint])
    }

    pub(crate) fn select(&self, selection: &Selection) -> impl Iterator<Item = Selectable<'s>> {
        let identities = self.index.select(selection).into_iter();
        identities.flat_map(|identity| &self.selectables_of[identity]).map(|&selectable| self.selectables[selectable])
    }

    /// `None` if the input does not show the Service's backends. One without a namespace has none.
    pub(crate) fn backends(&self, service: &Name) -> Option<&Backends<'s>> {
        self.services.get(service.namespace().map_or(&Name::default(), |_| service))
    }

    pub(crate) fn endpoints_at(&self, address: IpAddr) -> &[usize] {
        self.endpoints_at.get(&address).map_or(&[], SmallVec::as_slice)
    }
}
