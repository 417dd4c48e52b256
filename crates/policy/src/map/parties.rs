//! The rows of a map.

use std::collections::BTreeSet;

use calicogen_core::net::Family;
use calicogen_core::wording::first_few;
use serde::Serialize;

use super::error::{MOST_PARTIES, MapError};
use super::layout::{Layout, Pairs};
use crate::model::{End, Group, Model, Order, ReplicaGrouper, Selectable};
use crate::objects::{Direction, Pod, PodNetwork, Profiles};
use crate::sets::{Addresses, Families};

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

/// The rows of one IP family.
pub(super) struct Rows {
    pub(super) family: Family,
    pub(super) parties: Vec<Party>,
    /// For each party, an end that stands for it.
    pub(super) ends: Vec<End>,
    /// The addresses of the outside parties, without those that endpoints hold.
    pub(super) outside: Vec<Addresses>,
    pub(super) layout: Layout,
}

/// The rows for each family that some workload has.
pub(super) fn by_family(
    model: &Model<'_>,
    namespaces: &[String],
    grouper: &ReplicaGrouper<'_>,
    pairs: Pairs,
) -> Result<Vec<Rows>, MapError> {
    let groups = grouper.group(model, model.pods().filter(|(_, pod)| is_chosen(pod, namespaces)));
    let mut families = Vec::new();
    for family in Families::BOTH.iter() {
        let groups: Vec<&Group> = groups.iter().filter(|group| has_family(model, group, family)).collect();
        if groups.is_empty() {
            continue;
        }
        let workloads = groups.iter().filter_map(|group| workload(model, group, family));
        let (mut parties, mut ends): (Vec<_>, Vec<_>) = workloads.chain(hosts(model, family)).unzip();
        let (endpoints, mut outside) = (parties.len(), Vec::new());
        for (party, end, addresses) in outside_parties(model, grouper.classes.members(family), family) {
            parties.push(party);
            ends.push(end);
            outside.push(addresses);
        }
        let layout = Layout { endpoints, count: parties.len(), pairs };
        if layout.size() > MOST_PARTIES * MOST_PARTIES {
            return Err(MapError::TooLarge(layout.count));
        }
        families.push(Rows { family, parties, ends, outside, layout });
    }
    Ok(families)
}

fn is_chosen(pod: &Pod, namespaces: &[String]) -> bool {
    namespaces.is_empty() || namespaces.iter().any(|name| *name == pod.name.namespace)
}

/// Whether any policy selects an endpoint. A host endpoint is closed without one, unless its profile allows everything.
pub(super) fn is_governed(model: &Model<'_>, endpoint: usize, direction: Direction) -> bool {
    matches!(model.selectables[endpoint], Selectable::Host(host) if host.profiles != Profiles::Allow)
        || model.plan(Some(endpoint), direction).tiers.iter().any(|in_tier| in_tier.tier != Order::BUILT_IN)
}

pub(super) fn on_host_network(model: &Model<'_>, namespaces: &[String]) -> Vec<String> {
    let pods = model.state.pods.values().chain(model.state.templates.values());
    let pods = pods.filter(|pod| pod.network == PodNetwork::Host && is_chosen(pod, namespaces));
    let names: BTreeSet<String> = pods.map(|pod| format!("{}/{}", pod.name.namespace, pod.workload)).collect();
    names.into_iter().collect()
}

/// A workload without an address will have the families of the pools, or else IPv4.
fn has_family(model: &Model<'_>, group: &Group, family: Family) -> bool {
    let pools = model.state.settings.pod_ranges.families();
    match model.selectables[group.pods[0]].own_addresses() {
        [] if pools.is_empty() => family == Family::V4,
        [] => pools.contains(family),
        addresses => addresses.iter().any(|&address| Family::of(address) == family),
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

fn hosts(model: &Model<'_>, family: Family) -> impl Iterator<Item = (Party, End)> {
    let hosts =
        model.selectables.iter().enumerate().filter(|(_, selectable)| matches!(selectable, Selectable::Host(_)));
    hosts.filter_map(move |(number, selectable)| {
        let first = selectable.own_addresses().iter().find(|&&address| Family::of(address) == family)?;
        let (name, addresses) = (format!("host:{}", selectable.name()), vec![first.to_string()]);
        Some((
            Party { name, kind: PartyKind::Host, namespace: None, pods: Vec::new(), addresses },
            model.end_of(number, family)?,
        ))
    })
}

/// The largest class comes last, as "everywhere else".
fn outside_parties(
    model: &Model<'_>,
    mut classes: Vec<Addresses>,
    family: Family,
) -> impl Iterator<Item = (Party, End, Addresses)> {
    let largest = (0..classes.len()).max_by_key(|&class| classes[class].size()).unwrap_or_default();
    classes[largest..].rotate_left(1);
    let held = held_addresses(model.selectables.iter().copied(), family);
    let last = classes.len() - 1;
    classes.into_iter().enumerate().filter_map(move |(number, class)| {
        let free = class.without(&held);
        let &(sample, _) = free.ranges().first()?;
        let name = if number == last && last > 0 { format!("other {family}") } else { first_few(class.texts(), 2) };
        let addresses = class.texts().collect();
        Some((
            Party { name, kind: PartyKind::Outside, namespace: None, pods: Vec::new(), addresses },
            model.end_at(sample),
            free,
        ))
    })
}
