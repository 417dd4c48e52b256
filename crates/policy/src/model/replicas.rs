//! Groups the replicas of a workload, as far as no policy can tell them apart.

use std::net::IpAddr;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Model;
use super::classes::Classes;
use crate::objects::{Direction, Name, NamedPort, Pod, Selection};

/// The labels and address ranges that the policies of some models look at.
#[derive(Debug)]
pub(crate) struct Distinctions<'m> {
    keys: FxHashSet<&'m str>,
    pub(crate) classes: Classes,
}

/// Pods that get the same verdicts.
#[derive(Debug)]
pub(crate) struct Group {
    /// The workload's name or, where its pods fall into several groups, that of the group's first pod.
    pub(crate) name: Name,
    /// The holders. There is at least one.
    pub(crate) pods: Vec<usize>,
}

#[derive(PartialEq, Eq, Hash)]
struct Traits<'s> {
    workload: (&'s str, &'s str),
    labels: Vec<(&'s str, &'s str)>,
    account: &'s str,
    ports: &'s [NamedPort],
    /// For each address: its class, and the endpoints that share it.
    addresses: Vec<(usize, &'s [usize])>,
}

impl<'m> Distinctions<'m> {
    pub(crate) fn new(models: &[&'m Model<'_>]) -> Self {
        let mut keys = FxHashSet::default();
        let mut note_keys = |selection: &'m Selection| {
            for term in selection.terms() {
                term.any_part(&mut |part| {
                    keys.extend(part.key());
                    false
                });
            }
        };
        let mut lists = Vec::new();
        for model in models {
            lists.extend(model.state.network_sets.values().map(|set| &set.addresses));
            for policy in model.order.policies.iter().map(|placed| &*placed.policy) {
                note_keys(&policy.subject);
                let rules = Direction::BOTH.into_iter().flat_map(|direction| policy.rules(direction));
                for side in rules.flat_map(|rule| rule.sides()) {
                    side.selection.iter().chain(side.not_selection.as_deref()).for_each(&mut note_keys);
                    lists.extend(side.nets.as_deref());
                    let backends = side.service.as_ref().and_then(|service| model.backends(service));
                    lists.extend(backends.unwrap_or_default().iter().map(|slice| &slice.addresses));
                }
            }
        }
        Self { keys, classes: Classes::new(&lists) }
    }

    /// Groups some of a model's pods. The groups are sorted by name.
    pub(crate) fn group<'s>(&self, model: &'s Model<'_>, pods: impl Iterator<Item = (usize, &'s Pod)>) -> Vec<Group> {
        let mut by_traits: IndexMap<Traits<'s>, Vec<usize>, FxBuildHasher> = IndexMap::default();
        for (holder, pod) in pods {
            by_traits.entry(self.traits(model, pod)).or_default().push(holder);
        }
        let mut parts: FxHashMap<_, usize> = FxHashMap::default();
        for traits in by_traits.keys() {
            *parts.entry(traits.workload).or_default() += 1;
        }
        let mut taken = FxHashSet::default();
        let name = |(traits, pods): (Traits<'_>, Vec<usize>)| {
            let (namespace, workload) = traits.workload;
            let is_whole = parts[&traits.workload] == 1;
            let mut name =
                if is_whole { Name::new(namespace, workload) } else { model.holders[pods[0]].name().clone() };
            while !taken.insert(name.clone()) {
                name.name.push('+');
            }
            Group { name, pods }
        };
        let mut groups: Vec<Group> = by_traits.into_iter().map(name).collect();
        groups.sort_by(|a, b| a.name.cmp(&b.name));
        groups
    }

    fn traits<'s>(&self, model: &'s Model<'_>, pod: &'s Pod) -> Traits<'s> {
        let address = |&address: &IpAddr| {
            let sharing = Some(model.endpoints_at(address)).filter(|endpoints| endpoints.len() > 1);
            (self.classes.of(address), sharing.unwrap_or_default())
        };
        Traits {
            workload: (&pod.name.namespace, &pod.workload),
            labels: pod.labels.iter().filter(|(key, _)| self.keys.contains(key)).collect(),
            account: &pod.service_account,
            ports: &pod.ports,
            addresses: pod.addresses.iter().map(address).collect(),
        }
    }
}
