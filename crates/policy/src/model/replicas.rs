//! Groups the replicas of a workload, as far as no policy can tell them apart.

use std::net::IpAddr;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::classes::Classes;
use super::resolved::Model;
use crate::objects::{Direction, Name, NamedPort, Pod, Selection};
use crate::sets::Addresses;

/// Knows the labels and address ranges that the policies of some models look at. Only those tell replicas apart.
#[derive(Debug)]
pub(crate) struct ReplicaGrouper<'m> {
    keys: FxHashSet<&'m str>,
    pub(crate) classes: Classes,
}

/// Pods that get the same verdicts.
#[derive(Debug)]
pub(crate) struct Group {
    /// The workload's name or, where its pods fall into several groups, that of the group's first pod.
    pub(crate) name: Name,
    /// Their numbers in the model. There is at least one.
    pub(crate) pods: Vec<usize>,
}

#[derive(PartialEq, Eq, Hash)]
struct ReplicaKey<'s> {
    workload: (&'s str, &'s str),
    labels: Vec<(&'s str, &'s str)>,
    account: &'s str,
    ports: &'s [NamedPort],
    /// For each address: its class, and the endpoints that share it.
    addresses: Vec<(usize, &'s [usize])>,
}

impl<'m> ReplicaGrouper<'m> {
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
        let (mut lists, mut nets) = (Vec::new(), Vec::new());
        for model in models {
            lists.extend(model.state.network_sets.values().map(|set| &set.addresses));
            for policy in model.order.policies.iter().map(|ordered| &*ordered.policy) {
                note_keys(&policy.subject);
                for direction in Direction::BOTH {
                    // The peers of one Kubernetes rule become several rules, which all do the same.
                    for written in policy.rules(direction).chunk_by(|a, b| a.position == b.position) {
                        for side in [0, 1] {
                            let of_side = written.iter().filter_map(|rule| rule.sides()[side].nets.as_deref().cloned());
                            nets.extend(Some(of_side.collect::<Addresses>()).filter(|nets| !nets.is_empty()));
                        }
                    }
                }
                let rules = Direction::BOTH.into_iter().flat_map(|direction| policy.rules(direction));
                for side in rules.flat_map(|rule| rule.sides()) {
                    side.selection.iter().chain(side.not_selection.as_deref()).for_each(&mut note_keys);
                    let backends = side.service.as_ref().and_then(|service| model.backends(service));
                    lists.extend(backends.unwrap_or_default().iter().map(|slice| &slice.addresses));
                }
            }
        }
        lists.extend(&nets);
        Self { keys, classes: Classes::new(&lists) }
    }

    /// Groups some of a model's pods. The groups are sorted by name.
    pub(crate) fn group<'s>(&self, model: &'s Model<'_>, pods: impl Iterator<Item = (usize, &'s Pod)>) -> Vec<Group> {
        let mut by_key: IndexMap<ReplicaKey<'s>, Vec<usize>, FxBuildHasher> = IndexMap::default();
        for (selectable, pod) in pods {
            by_key.entry(self.replica_key(model, pod)).or_default().push(selectable);
        }
        let mut parts: FxHashMap<_, usize> = FxHashMap::default();
        for key in by_key.keys() {
            *parts.entry(key.workload).or_default() += 1;
        }
        let mut taken = FxHashSet::default();
        let name = |(key, pods): (ReplicaKey<'_>, Vec<usize>)| {
            let (namespace, workload) = key.workload;
            let is_whole = parts[&key.workload] == 1;
            let mut name =
                if is_whole { Name::new(namespace, workload) } else { model.selectables[pods[0]].name().clone() };
            while !taken.insert(name.clone()) {
                name.name.push('+');
            }
            Group { name, pods }
        };
        let mut groups: Vec<Group> = by_key.into_iter().map(name).collect();
        groups.sort_by(|a, b| a.name.cmp(&b.name));
        groups
    }

    fn replica_key<'s>(&self, model: &'s Model<'_>, pod: &'s Pod) -> ReplicaKey<'s> {
        let address = |&address: &IpAddr| {
            let sharing = Some(model.endpoints_at(address)).filter(|endpoints| endpoints.len() > 1);
            (self.classes.of(address), sharing.unwrap_or_default())
        };
        ReplicaKey {
            workload: (&pod.name.namespace, &pod.workload),
            labels: pod.labels.iter().filter(|(key, _)| self.keys.contains(key)).collect(),
            account: &pod.service_account,
            ports: &pod.ports,
            addresses: pod.addresses.iter().map(address).collect(),
        }
    }
}
