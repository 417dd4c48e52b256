//! The rows of a map.

use std::collections::BTreeSet;

use calicogen_core::net::Family;
use calicogen_core::wording::first_few;
use serde::Serialize;

use super::error::{MOST_PARTIES, MapError, is_chosen};
use super::layout::{Cell, Layout, Pairs};
use crate::model::{End, Group, Model, Order, ReplicaGrouper, Selectable};
use crate::objects::{Direction, PodNetwork, Profiles};
use crate::sets::{Addresses, Families, first_of_family};

/// What a row of a map stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum PartyKind {
    /// One pod, or replicas that no policy tells apart.
    Pods,
    /// Pods that will exist.
    Template,
    /// A host endpoint.
    Host,
    /// Addresses that no rule tells apart, as far as no endpoint holds them.
    Outside,
}

/// A row of a map, and the column of the same number.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Party {
    /// `NAMESPACE/NAME`, `host:NAME`, or for outside addresses their ranges.
    pub name: String,
    /// What it stands for.
    pub kind: PartyKind,
    /// The namespace of pods.
    pub namespace: Option<String>,
    /// The names of the pods.
    pub pods: Vec<String>,
    /// Its addresses, as ranges.
    pub addresses: Vec<String>,
}

/// The part of a map for one IP family.
#[derive(Debug)]
pub(super) struct FamilyMap {
    pub(super) family: Family,
    pub(super) parties: Vec<Party>,
    /// For each party, an end that stands for it.
    pub(super) ends: Vec<End>,
    /// The addresses of the outside parties, which come last, without those that endpoints hold.
    pub(super) outside: Vec<Addresses>,
    pub(super) layout: Layout,
    pub(super) cells: Vec<Cell>,
}

impl FamilyMap {
    /// `None` where no policy applies: between two outside ranges, and from a single pod to itself.
    pub(super) fn cell(&self, from: usize, to: usize) -> Option<Cell> {
        let source = &self.parties[from];
        let alone = from == to && source.pods.len() < 2 && source.kind != PartyKind::Template;
        self.layout.index(from, to).filter(|_| !alone).map(|index| self.cells[index])
    }
}

/// The rows for each family that some workload has. They have no cells yet.
pub(super) fn by_family(
    model: &Model<'_>,
    namespaces: &[String],
    grouper: &ReplicaGrouper<'_>,
    pairs: Pairs,
) -> Result<Vec<FamilyMap>, MapError> {
    let groups = grouper.group(model, model.pods().filter(|(_, pod)| is_chosen(&pod.name.namespace, namespaces)));
    let mut families = Vec::new();
    for family in Families::BOTH.iter() {
        let groups: Vec<&Group> = groups.iter().filter(|group| has_family(model, group, family)).collect();
        if groups.is_empty() {
            continue;
        }
        let workloads = groups.iter().filter_map(|group| workload(model, group, family));
        let (mut parties, mut ends): (Vec<_>, Vec<_>) = workloads.chain(hosts(model, grouper, family)).unzip();
        let (endpoints, mut outside) = (parties.len(), Vec::new());
        for (party, end, addresses) in outside_parties(model, grouper, family) {
            parties.push(party);
            ends.push(end);
            outside.push(addresses);
        }
        let layout = Layout { endpoints, count: parties.len(), pairs };
        if layout.size() > MOST_PARTIES * MOST_PARTIES {
            return Err(MapError::TooLarge(layout.count));
        }
        families.push(FamilyMap { family, parties, ends, outside, layout, cells: Vec::new() });
    }
    Ok(families)
}

/// Whether any policy selects an endpoint. A host endpoint is closed without one, unless its profile allows everything.
pub(super) fn is_governed(model: &Model<'_>, endpoint: usize, direction: Direction) -> bool {
    matches!(model.selectables[endpoint], Selectable::Host(host) if host.profiles != Profiles::Allow)
        || model.plan(Some(endpoint), direction).tiers.iter().any(|in_tier| in_tier.tier != Order::BUILT_IN)
}

pub(super) fn on_host_network(model: &Model<'_>, namespaces: &[String]) -> Vec<String> {
    let pods = model.state.pods_and_templates();
    let pods = pods.filter(|pod| pod.network == PodNetwork::Host && is_chosen(&pod.name.namespace, namespaces));
    let names: BTreeSet<String> = pods.map(|pod| pod.workload_name().to_string()).collect();
    names.into_iter().collect()
}

/// A workload without an address will have the families of the pools, or else IPv4.
fn has_family(model: &Model<'_>, group: &Group, family: Family) -> bool {
    let pools = model.state.settings.pod_ranges.families();
    match model.selectables[group.pods[0]].own_addresses() {
        [] if pools.is_empty() => family == Family::V4,
        [] => pools.contains(family),
        addresses => first_of_family(addresses, family).is_some(),
    }
}

fn held_addresses<'s>(selectables: impl Iterator<Item = Selectable<'s>>, family: Family) -> Addresses {
    selectables.flat_map(Selectable::own_addresses).copied().filter(|&address| Family::of(address) == family).collect()
}

fn workload(model: &Model<'_>, group: &Group, family: Family) -> Option<(Party, End)> {
    let selectables = || group.pods.iter().map(|&selectable| model.selectables[selectable]);
    let is_template = selectables().all(|selectable| matches!(selectable, Selectable::Pod(pod) if pod.is_template));
    let party = Party {
        name: group.name.to_string(),
        kind: if is_template { PartyKind::Template } else { PartyKind::Pods },
        namespace: Some(group.name.namespace.to_string()),
        pods: selectables().filter(|_| !is_template).map(|selectable| selectable.name().name.to_string()).collect(),
        addresses: held_addresses(selectables(), family).texts().collect(),
    };
    Some((party, model.end_of(group.pods[0], family)?))
}

/// A node is there before its host endpoint is, so an endpoint that only another model has is a bare address here.
fn hosts(model: &Model<'_>, grouper: &ReplicaGrouper<'_>, family: Family) -> Vec<(Party, End)> {
    let own = model.selectables.iter().enumerate().filter(|(_, selectable)| matches!(selectable, Selectable::Host(_)));
    let others = grouper.hosts.iter().filter(|host| !model.state.hosts.contains_key(&host.name));
    let all = own.map(|(number, &host)| (Some(number), host)).chain(others.map(|host| (None, Selectable::Host(host))));
    let row = |(number, host): (Option<usize>, Selectable<'_>)| {
        let first = first_of_family(host.own_addresses(), family)?;
        let (name, addresses) = (format!("host:{}", host.name()), vec![first.to_string()]);
        let party = Party { name, kind: PartyKind::Host, namespace: None, pods: Vec::new(), addresses };
        Some((party, number.map_or_else(|| Some(model.end_at(first)), |number| model.end_of(number, family))?))
    };
    all.filter_map(row).collect()
}

/// The largest class comes last, as "everywhere else".
fn outside_parties(
    model: &Model<'_>,
    grouper: &ReplicaGrouper<'_>,
    family: Family,
) -> impl Iterator<Item = (Party, End, Addresses)> {
    let mut classes = grouper.classes.members(family);
    let largest = (0..classes.len()).max_by_key(|&class| classes[class].size()).unwrap_or_default();
    classes[largest..].rotate_left(1);
    let hosts = grouper.hosts.iter().map(|host| Selectable::Host(host));
    let held = held_addresses(model.selectables.iter().copied().chain(hosts), family);
    let last = classes.len() - 1;
    classes.into_iter().enumerate().filter_map(move |(number, class)| {
        let free = class.without(&held);
        let &(sample, _) = free.ranges().first()?;
        let name = if number == last && last > 0 { format!("other {family}") } else { first_few(class.texts(), 2) };
        let addresses = class.texts().collect();
        let party = Party { name, kind: PartyKind::Outside, namespace: None, pods: Vec::new(), addresses };
        Some((party, model.end_at(sample), free))
    })
}
