//! Groups the replicas of a workload, as far as no policy can tell them apart.

use std::net::IpAddr;

use calicogen_core::calico::failsafe;
use calicogen_core::net::Cidr;
use rustc_hash::FxHashSet;

use super::classes::Classes;
use super::resolved::Model;
use super::services::Backends;
use crate::group::grouped;
use crate::objects::{Direction, Host, Labels, Name, NamedPort, Pod, Selection};
use crate::sets::Addresses;

/// Knows the labels and address ranges that the policies of some models look at. Only those tell replicas apart.
#[derive(Debug)]
pub(crate) struct ReplicaGrouper<'m> {
    keys: FxHashSet<&'m str>,
    pub(crate) classes: Classes,
    /// The host endpoints of all the models. One that two of them have is here twice.
    pub(crate) hosts: Vec<&'m Host>,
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
        let (mut lists, mut selectors, mut nets) = (Vec::new(), Vec::new(), Vec::new());
        for model in models {
            nets.extend(model.failsafe_nets());
            lists.extend(model.state.network_sets.values().map(|set| &set.addresses));
            for (_, policy) in model.order.numbered() {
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
                for side in policy.sides() {
                    side.selection.iter().chain(side.not_selection.as_deref()).for_each(&mut note_keys);
                    let backends = side.service.as_ref().and_then(|service| model.backends(service));
                    lists.extend(backends.iter().flat_map(|it| &it.slices).map(|slice| &slice.addresses));
                    selectors.extend(backends.and_then(Backends::selector));
                    let host_network = backends.iter().flat_map(|it| &it.host_network).flat_map(|pod| &pod.addresses);
                    nets.extend(host_network.map(|&address| Addresses::between(address, address)));
                }
            }
        }
        keys.extend(selectors.into_iter().flat_map(Labels::iter).map(|(key, _)| key));
        lists.extend(&nets);
        let hosts = models.iter().flat_map(|model| model.state.hosts.values()).collect();
        Self { keys, classes: Classes::new(&lists), hosts }
    }

    /// The labels that some selector looks at.
    pub(super) fn labels_that_matter<'s>(&self, labels: &'s Labels) -> Vec<(&'s str, &'s str)> {
        labels.iter().filter(|(key, _)| self.keys.contains(key)).collect()
    }

    /// Groups some of a model's pods. The groups are sorted by name.
    pub(crate) fn group<'s>(&self, model: &'s Model<'_>, pods: impl Iterator<Item = (usize, &'s Pod)>) -> Vec<Group> {
        let by_key = grouped(pods.map(|(number, pod)| (self.replica_key(model, pod), number)));
        let groups_of_workload = grouped(by_key.keys().map(|key| (key.workload, ())));
        let mut taken = FxHashSet::default();
        let name = |(key, pods): (ReplicaKey<'_>, Vec<usize>)| {
            let (namespace, workload) = key.workload;
            let is_whole = groups_of_workload[&key.workload].len() == 1;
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
            labels: self.labels_that_matter(&pod.labels),
            account: &pod.service_account,
            ports: &pod.ports,
            addresses: pod.addresses.iter().map(address).collect(),
        }
    }
}

impl<'s> Model<'s> {
    /// The nets that failsafe ports are kept to.
    pub(crate) fn failsafe_nets(&self) -> impl Iterator<Item = Addresses> + use<'s> {
        let configurations = self.state.network.felix_configurations.iter();
        let lists =
            configurations.flat_map(|it| Direction::BOTH.map(|direction| it.spec().get(failsafe::key(direction))));
        let nets = lists.flat_map(|list| list.items()).filter_map(|entry| entry.get("net").as_str());
        nets.filter_map(|net| Some(Addresses::of_nets([Cidr::parse_or_address(net).ok()?.net()])))
    }
}
