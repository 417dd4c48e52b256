//! Asks for the verdict of each observed connection, before and after a change.

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;

use calicogen_core::net::Protocol;

use super::addresses::AddressSamples;
use super::diff::{Change, Effect, FlowDifference};
use super::ends::{End, Kind, Network};
use super::log::{Connection, Flows, Port, Reports};
use super::workloads::{self, StandIn};
use crate::map::{MapError, is_chosen};
use crate::model::Model;
use crate::objects::{Direction, Name, NetworkSet, Object, Policy, Selection, State, keys};
use crate::reach::{Answer, Oracle, Question, ReachError, Target, Verdict};
use crate::sets::Traffic;

impl FlowDifference {
    /// Compares the connections with an end in `namespaces`, or all if that is empty. Pods that neither state has are
    /// taken from the flows.
    pub fn between(
        mut before: State,
        mut after: State,
        flows: &Flows,
        namespaces: &[String],
    ) -> Result<Self, MapError> {
        flows.check_namespaces(namespaces)?;
        let stand_ins = workloads::add_pods(flows, &mut before, &mut after);
        let mut parts = AddressSamples::new([&Model::new(&before), &Model::new(&after)]);
        let mut ends = Targets::new(flows, stand_ins, &parts, [&before, &after]);
        let is_chosen = |end: &End| is_chosen(&end.name.namespace, namespaces);
        let chosen = flows.connections.iter().filter(|it| flows.ends_of(it).into_iter().any(is_chosen));
        let (known, unknown): (Vec<_>, Vec<_>) =
            chosen.partition(|it| !ends.of(flows, it.from).is_empty() && !ends.of(flows, it.to).is_empty());

        let mut comparison = Comparison::default();
        comparison.compare(flows, &ends, &known, [&before, &after]);
        // A network set that only the flows show is made up here, with spare addresses. A pod without an address might
        // seem to lie in it, which is why the other connections were compared first.
        for (number, end) in flows.ends.iter().enumerate() {
            if ends.of(flows, number as u32).is_empty() && !matches!(end.kind, Kind::Network(_)) {
                let addresses = parts.take();
                let name = Name::new(&end.name.namespace, &format!("{}#{number}", end.name.name));
                let set =
                    NetworkSet { name, labels: end.labels.clone(), addresses: addresses.iter().copied().collect() };
                before.put(Object::NetworkSet(set.clone()));
                after.put(Object::NetworkSet(set));
                ends.named[number] = addresses.into_iter().map(Target::Address).collect();
            }
        }
        comparison.compare(flows, &ends, &unknown, [&before, &after]);
        Ok(comparison.finish(!after.settings.staged && after.policies.keys().any(|key| key.staged)))
    }
}

/// What to ask about for each end of the flows.
struct Targets {
    stand_ins: Vec<Option<StandIn>>,
    named: Vec<Vec<Target>>,
    networks: [Vec<Target>; 2],
}

impl Targets {
    fn new(flows: &Flows, stand_ins: Vec<Option<StandIn>>, parts: &AddressSamples, states: [&State; 2]) -> Self {
        let targets = |addresses: BTreeSet<IpAddr>| addresses.into_iter().map(Target::Address).collect();
        let hosts = || states.iter().flat_map(|state| state.hosts.values());
        let named = |(end, stand_in): (&End, &Option<StandIn>)| {
            if let Some(StandIn { name, .. }) = stand_in {
                return vec![Target::Workload(name.clone())];
            }
            // Felix names a host endpoint after its node.
            let hosts = hosts().filter(|host| end.name.namespace().is_none() && host.node == end.name.name);
            let set = states.iter().find_map(|state| state.network_sets.get(&end.name));
            let in_set = set.into_iter().flat_map(|set| parts.samples(&set.addresses));
            targets(hosts.flat_map(|host| host.addresses.iter().copied()).chain(in_set).collect())
        };
        // A node that only the change gives a host endpoint was a plain address in the flows.
        let new_hosts = || states[1].hosts.values().filter(|host| !states[0].hosts.contains_key(&host.name));
        let network = |network: Network| {
            let all = network.addresses();
            let of_hosts = new_hosts().flat_map(|host| host.addresses.iter().copied()).filter(|&it| all.contains(it));
            targets(parts.samples(&all).chain(of_hosts).collect())
        };
        let named = flows.ends.iter().zip(&stand_ins).map(named).collect();
        Self { named, stand_ins, networks: [Network::Public, Network::Private].map(network) }
    }

    fn of(&self, flows: &Flows, end: u32) -> &[Target] {
        match flows.ends[end as usize].kind {
            Kind::Network(network) => &self.networks[network as usize],
            _ => &self.named[end as usize],
        }
    }

    fn is_from_flows(&self, end: u32) -> bool {
        self.stand_ins[end as usize].as_ref().is_some_and(|stand_in| stand_in.is_from_flows)
    }
}

/// One question that a connection may have been, and its verdicts.
struct Case {
    question: Question,
    before: Verdict,
    after: Verdict,
}

#[derive(Default)]
struct Comparison {
    changes: BTreeMap<(Effect, String, String, Port), (Reports, String)>,
    unexplained: BTreeSet<String>,
}

impl Comparison {
    fn compare(&mut self, flows: &Flows, ends: &Targets, connections: &[&Connection], states: [&State; 2]) {
        if connections.is_empty() {
            return;
        }
        let models = states.map(Model::new);
        let oracles = models.each_ref().map(Oracle::new);
        let policies = states[1].policies.values().map(|policy| (policy.key.to_string(), &**policy)).collect();
        for &connection in connections {
            let [from, to] = flows.ends_of(connection).map(|end| &end.name);
            let mut cases = cases(connection, ends.of(flows, connection.from), ends.of(flows, connection.to), &oracles);
            let (seen, opposite) = if connection.reports.has_passed() {
                (Verdict::Allow, Verdict::Deny)
            } else {
                (Verdict::Deny, Verdict::Allow)
            };
            // What was seen rules out the addresses for which the old policies say the opposite.
            if cases.iter().any(|case| case.before != opposite) {
                cases.retain(|case| case.before != opposite);
            } else if seen == Verdict::Allow && cases.iter().any(|case| case.after == Verdict::Deny) {
                self.unexplained.insert(format!("{from} -> {to}: {}", connection.port.traffic()));
            }
            let Some(changed) = cases.iter().find(|case| case.after != case.before && case.after != seen) else {
                continue;
            };
            let answer = oracles[1].ask(&changed.question).ok();
            let mut reason =
                answer.as_ref().map_or_else(|| "the change removes the workload".to_owned(), Answer::explanation);
            let missing =
                answer.and_then(|answer| missing_fact(&answer, connection, flows, ends, states[1], &policies));
            let effect = match missing {
                None if cases.iter().all(|case| case.after == Verdict::Deny) => Effect::Closed,
                None if cases.iter().all(|case| case.after == Verdict::Allow) => Effect::Opened,
                None if cases.iter().all(|case| case.after == changed.after) => Effect::Undecided,
                None => {
                    reason = format!("it depends on the address, which flows do not show; for some, {reason}");
                    Effect::Undecided
                }
                Some(missing) => {
                    reason = format!("it may depend on {missing}; as it is, {reason}");
                    Effect::Undecided
                }
            };
            let key = (effect, from.to_string(), to.to_string(), connection.port);
            let (reports, first) = self.changes.entry(key).or_insert_with(|| (Reports::default(), reason.clone()));
            *reports = reports.with(connection.reports);
            *first = reason.min(std::mem::take(first));
        }
    }

    fn finish(self, skips_staged: bool) -> FlowDifference {
        let change = |((effect, from, to, port), (reports, reason)): ((_, _, _, Port), (Reports, _))| {
            let (packets, bytes) = reports.volume();
            Change { effect, from, to, port: port.traffic(), packets, bytes, reason }
        };
        let mut changes: Vec<Change> = self.changes.into_iter().map(change).collect();
        changes.sort_by_key(|change| (change.effect, std::cmp::Reverse((change.packets, change.bytes))));
        FlowDifference { changes, unexplained: self.unexplained.into_iter().collect(), skips_staged }
    }
}

fn cases(connection: &Connection, sources: &[Target], destinations: &[Target], oracles: &[Oracle<'_>; 2]) -> Vec<Case> {
    // Of the messages that open a connection, only the echo request is in common use.
    let port = match connection.port.protocol() {
        Protocol::ICMP if connection.port.is_hidden() => Traffic::icmp(Protocol::ICMP, 8, Some(0)),
        Protocol::ICMPV6 => Traffic::icmp(Protocol::ICMPV6, 128, Some(0)),
        _ => connection.port.traffic(),
    };
    let case = |(from, to): (&Target, &Target)| {
        let question =
            Question { from: from.clone(), to: to.clone(), port: port.clone(), source_port: None, family: None };
        let [before, after] = oracles.each_ref().map(|oracle| match oracle.verdict(&question) {
            Err(ReachError::NoCommonFamily) => None,
            verdict => Some(verdict.unwrap_or(Verdict::Deny)),
        });
        Some(Case { before: before?, after: after?, question })
    };
    sources.iter().flat_map(|from| destinations.iter().map(move |to| (from, to))).filter_map(case).collect()
}

/// What flows do not tell about a pod that the input lacks, if the policies behind a denial depend on it.
fn missing_fact(
    answer: &Answer,
    connection: &Connection,
    flows: &Flows,
    ends: &Targets,
    state: &State,
    policies: &BTreeMap<String, &Policy>,
) -> Option<String> {
    let missing_at = |direction: Direction| {
        let side = if direction == Direction::Egress { &answer.egress } else { &answer.ingress };
        let sources = side.reasons.iter().flat_map(|reason| &reason.sources);
        let rules = sources.filter_map(|source| policies.get(&source.policy)).flat_map(|it| it.rules(direction));
        let rules: Vec<_> = rules.filter(|rule| rule.traffic.overlaps(&connection.port.traffic())).collect();
        let peer = *direction.own_and_peer(&connection.from, &connection.to).1;
        let (end, destination) = (&flows.ends[peer as usize], &flows.ends[connection.to as usize].name);
        let reads = |test: fn(&Selection) -> bool| {
            ends.is_from_flows(peer)
                && rules.iter().filter_map(|rule| rule.peer(direction).selection.as_ref()).any(test)
        };
        let of_account = |it: &Selection| it.reads(|key| key == keys::ACCOUNT || key.starts_with(keys::ACCOUNT_PREFIX));
        if ends.is_from_flows(connection.to) && rules.iter().any(|rule| rule.destination.ports.is_some()) {
            Some(format!("the named ports of {destination}, so add its workload to the input"))
        } else if end.account.is_none() && reads(of_account) {
            Some(format!("the service account of {}, so add its workload to the input", end.name))
        } else if !state.namespaces.contains_key(&end.name.namespace) && reads(Selection::reads_namespace_labels) {
            Some(format!("the labels of the namespace {}, so add it to the input", end.name.namespace))
        } else {
            None
        }
    };
    let sides = [(Direction::Egress, &answer.egress), (Direction::Ingress, &answer.ingress)];
    let denying = sides.into_iter().filter(|(_, side)| side.verdict == Verdict::Deny);
    // One end that is sure to deny is enough.
    denying.map(|(direction, _)| missing_at(direction)).collect::<Option<Vec<_>>>()?.pop()
}
