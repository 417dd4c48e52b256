//! Sorts the ends of flows into groups that stable labels tell apart, and finds the shortest selector for each.

use std::collections::{BTreeMap, BTreeSet};

use calicogen_core::names;
use calicogen_core::selector::{Operator, Selector};
use compact_str::CompactString;

use crate::flows::ends::{End, Kind, Network, is_generated, shared};
use crate::flows::log::Flows;
use crate::flows::workloads;
use crate::group::{grouped, sorted_groups};
use crate::objects::{Labels, Name, State, all_of, equals, keys};

/// The labels that people name a workload by, the best first.
const PREFERRED: [&str; 9] = [
    "app.kubernetes.io/name",
    "app",
    "k8s-app",
    "app.kubernetes.io/component",
    "component",
    "app.kubernetes.io/instance",
    "name",
    "role",
    "tier",
];

/// A label changes with each pod, run or release if the last word of its key is one of these.
const UNSTABLE_WORDS: [&str; 17] = [
    "hash",
    "uid",
    "revision",
    "rev",
    "generation",
    "index",
    "version",
    "chart",
    "checksum",
    "sha",
    "commit",
    "build",
    "timestamp",
    "hostname",
    "podname",
    "instancename",
    "zone",
];

/// So does one whose key ends with one of these.
const UNSTABLE_ENDINGS: [&str; 4] = ["pod-name", "job-name", keys::METADATA_NAME, keys::NAME];

fn is_stable(key: &str, value: &str) -> bool {
    let last_word = key.rsplit(['-', '/', '.', '_']).next().unwrap_or(key);
    // Calico discards a pod's own labels under the prefixes of the inherited ones.
    let is_discarded = [keys::NAMESPACE_PREFIX, keys::ACCOUNT_PREFIX].iter().any(|prefix| key.starts_with(prefix));
    !is_discarded
        && names::check_qualified(key).is_ok()
        && names::check_label_value(value).is_ok()
        && !UNSTABLE_WORDS.iter().any(|word| word.eq_ignore_ascii_case(last_word))
        && !UNSTABLE_ENDINGS.iter().any(|ending| key.ends_with(ending))
        && !value.split(['-', '_', '.']).any(is_generated)
}

fn stable(labels: &Labels) -> Labels {
    labels.iter().filter(|(key, value)| is_stable(key, value)).collect()
}

/// The workloads and network sets of one namespace that have the same stable labels.
#[derive(Debug)]
pub(super) struct Group {
    pub(super) namespace: CompactString,
    /// The names of its members.
    pub(super) names: BTreeSet<CompactString>,
    pub(super) has_pods: bool,
    pub(super) labels: Labels,
    /// Every label that some pod of it has had.
    seen: BTreeSet<(CompactString, CompactString)>,
    /// The tests that select it and, as far as labels can, no other group.
    pub(super) tests: Vec<Selector>,
    /// The other groups that have pods which may pass those tests.
    pub(super) overlaps: Vec<usize>,
}

impl Group {
    pub(super) fn selector(&self) -> Selector {
        all_of(self.tests.clone()).unwrap_or(Selector::All)
    }

    /// Whether some pod of it has had the label.
    fn may_have(&self, (key, value): (&str, &str)) -> bool {
        self.seen.contains(&(key.into(), value.into()))
    }
}

/// One end of some connections.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Peer {
    Group(usize),
    Network(Network),
}

impl Peer {
    pub(super) fn group(self) -> Option<usize> {
        match self {
            Self::Group(group) => Some(group),
            Self::Network(_) => None,
        }
    }
}

#[derive(Debug)]
pub(super) struct Groups {
    /// By namespace and labels.
    pub(super) groups: Vec<Group>,
    /// For each end of the flows.
    pub(super) of_end: Vec<Peer>,
}

/// Some ends of one workload, or a workload or network set that only the input has.
struct Member<'a> {
    name: Name,
    is_pod: bool,
    labels: Labels,
    account: Option<&'a str>,
    ends: Vec<usize>,
}

impl Groups {
    pub(super) fn new(flows: &Flows, state: &State) -> Self {
        let mut members = members(flows, state);
        break_ties(&mut members);
        members.sort_by(|a, b| (&a.name.namespace, &a.labels).cmp(&(&b.name.namespace, &b.labels)));
        let network = |end: &End| if let Kind::Network(network) = end.kind { network } else { Network::Private };
        // Every end that is no network is a member, and gets its group below.
        let mut of_end: Vec<Peer> = flows.ends.iter().map(|end| Peer::Network(network(end))).collect();
        let mut groups = Vec::new();
        for alike in members.chunk_by(|a, b| a.name.namespace == b.name.namespace && a.labels == b.labels) {
            let ends = || alike.iter().flat_map(|member| member.ends.iter().copied());
            ends().for_each(|end| of_end[end] = Peer::Group(groups.len()));
            let seen = ends().flat_map(|end| flows.ends[end].labels.iter()).chain(alike[0].labels.iter());
            groups.push(Group {
                namespace: alike[0].name.namespace.clone(),
                names: alike.iter().map(|member| member.name.name.clone()).collect(),
                has_pods: alike.iter().any(|member| member.is_pod),
                labels: alike[0].labels.clone(),
                seen: seen.map(|(key, value)| (key.into(), value.into())).collect(),
                tests: Vec::new(),
                overlaps: Vec::new(),
            });
        }
        let mut first = 0;
        for neighbours in groups.chunk_by_mut(|a, b| a.namespace == b.namespace) {
            let tests = tests(neighbours);
            for (group, (tests, overlaps)) in neighbours.iter_mut().zip(tests) {
                (group.tests, group.overlaps) = (tests, overlaps.into_iter().map(|other| first + other).collect());
            }
            first += neighbours.len();
        }
        Self { groups, of_end }
    }
}

fn members<'a>(flows: &'a Flows, state: &'a State) -> Vec<Member<'a>> {
    let named = flows.ends.iter().enumerate().filter(|(_, end)| !matches!(end.kind, Kind::Network(_)));
    let ends_of = sorted_groups(named.map(|(number, end)| ((&end.name, workloads::is_pod(end, state)), number)));
    let known = workloads::of_state(state);
    let written = |name: &Name| known.get(name).map(|pods| stable(&shared(pods.iter().map(|pod| &pod.labels))));
    let none = Labels::default();

    let mut members = Vec::new();
    for (&(name, is_pod), ends) in &ends_of {
        let observed: Vec<Labels> = ends.iter().map(|&end| stable(&flows.ends[end].labels)).collect();
        let accounts: BTreeSet<&str> = ends.iter().filter_map(|&end| flows.ends[end].account.as_deref()).collect();
        let account = accounts.first().copied().filter(|_| accounts.len() == 1);
        let written = written(name).filter(|_| is_pod);
        // A label is stable if every revision has had it, and the input keeps it.
        let candidates = [shared(observed.iter().chain(&written)), shared(observed.iter())];
        match candidates.into_iter().find(|labels| *labels != none) {
            Some(labels) => members.push(Member { name: name.clone(), is_pod, labels, account, ends: ends.clone() }),
            None => members.extend(ends.iter().zip(observed).map(|(&end, labels)| {
                let labels = written.clone().filter(|_| flows.ends[end].labels == none).unwrap_or(labels);
                Member { name: name.clone(), is_pod, labels, account, ends: vec![end] }
            })),
        }
    }
    for (name, pods) in known.iter().filter(|(name, _)| !ends_of.contains_key(&(*name, true))) {
        let (labels, account) = (written(name).unwrap_or_default(), Some(pods[0].service_account.as_str()));
        members.push(Member { name: name.clone(), is_pod: true, labels, account, ends: Vec::new() });
    }
    for set in state.network_sets.values().filter(|set| !ends_of.contains_key(&(&set.name, false))) {
        let (name, labels) = (set.name.clone(), stable(&set.labels));
        members.push(Member { name, is_pod: false, labels, account: None, ends: Vec::new() });
    }
    members
}

/// Workloads with the same labels are told apart by their service accounts, if all of those are known.
fn break_ties(members: &mut [Member<'_>]) {
    members.sort_by(|a, b| (&a.name.namespace, &a.labels).cmp(&(&b.name.namespace, &b.labels)));
    for alike in members.chunk_by_mut(|a, b| a.name.namespace == b.name.namespace && a.labels == b.labels) {
        let accounts: Option<BTreeSet<&str>> = alike.iter().map(|member| member.account).collect();
        let has_no_labels = alike[0].labels == Labels::default();
        if accounts.is_some_and(|accounts| accounts.len() > 1 || (has_no_labels && !accounts.contains("default"))) {
            for member in alike {
                let account = member.account.filter(|account| names::check_label_value(account).is_ok());
                member.labels = member.labels.iter().chain(account.map(|account| (keys::ACCOUNT, account))).collect();
            }
        }
    }
}

/// For each of the groups of one namespace: its tests, and the others that those cannot leave out.
fn tests(groups: &[Group]) -> Vec<(Vec<Selector>, Vec<usize>)> {
    let seen =
        |number: usize| groups[number].seen.iter().map(move |(key, value)| ((key.as_str(), value.as_str()), number));
    let holders = grouped((0..groups.len()).flat_map(seen));
    let ranked = |group: usize| {
        let mut labels: Vec<(&str, &str)> = groups[group].labels.iter().collect();
        labels.sort_by_key(|label| {
            let preference = PREFERRED.iter().position(|key| *key == label.0).unwrap_or(PREFERRED.len());
            (label.0 == keys::ACCOUNT, preference, holders[label].len())
        });
        labels
    };
    let of_group = |(number, group): (usize, &Group)| {
        let labels = ranked(number);
        let mut others = labels.first().map_or_else(|| (0..groups.len()).collect(), |best| holders[best].clone());
        others.retain(|&other| other != number);
        let mut tests = Vec::new();
        for (key, value) in labels {
            let count = others.len();
            others.retain(|&other| groups[other].may_have((key, value)));
            if tests.is_empty() || others.len() < count {
                tests.push(equals(key, value));
            }
        }
        // The others that are left may have all these labels.
        let is_foreign = |&label: &(&str, &str)| !group.may_have(label);
        let (mut excluded, mut overlaps) = (BTreeMap::<&str, BTreeSet<&str>>::new(), Vec::new());
        for other in others {
            match ranked(other).into_iter().find(is_foreign) {
                Some((key, value)) => excluded.entry(key).or_default().extend([value]),
                None => overlaps.push(other),
            }
        }
        let has_no_labels = tests.is_empty();
        // A flow leaves out a label on which replicas differ, so only the others' values are ruled out where that can be.
        tests.extend(excluded.into_iter().map(|(key, values)| {
            match has_no_labels && key != keys::ACCOUNT && group.seen.iter().all(|(seen, _)| seen != key) {
                true => Selector::Not(Box::new(Selector::Has(key.into()))),
                false => one_of(key, values, true),
            }
        }));
        (tests, overlaps)
    };
    groups.iter().enumerate().map(of_group).collect()
}

/// The test that a label has one of some values or, if `negated`, none of them.
pub(super) fn one_of<'a>(key: &str, values: impl IntoIterator<Item = &'a str>, negated: bool) -> Selector {
    let values: BTreeSet<&str> = values.into_iter().collect();
    match values.first().filter(|_| values.len() == 1) {
        Some(&value) => {
            let operator = if negated { Operator::NotEquals } else { Operator::Equals };
            Selector::Compare { key: key.into(), operator, value: value.into() }
        }
        None => Selector::In { key: key.into(), values: values.into_iter().map(Into::into).collect(), negated },
    }
}
