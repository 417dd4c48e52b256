//! A default deny for each namespace, and a policy for each workload in it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use calicogen_core::net::{Family, Protocol};
use calicogen_core::wording::listed;
use calicogen_core::yaml;
use indexmap::IndexMap;
use serde::{Serialize, Serializer};
use serde_json::{Map, Value, json};

use super::dns::{Server, is_system};
use super::groups::{Group, Groups, Peer};
use super::notes::{Note, Notes, Topic};
use super::rules::{Writer, in_namespaces, rules, shorthand, still_needed};
use crate::flows::addresses::pod_addresses;
use crate::flows::log::{Connection, Flows};
use crate::flows::workloads;
use crate::map::MapError;
use crate::objects::{Direction, Labels, Name, PolicyKey, PolicyKind, State};
use crate::sets::Traffic;

/// The order of the policies that keep DNS. The others have none, so that their Deny rules come after everything.
const ORDER: u32 = 1000;

/// A policy's name becomes a label's value, and may get a suffix.
const LONGEST_NAME: usize = 50;

/// How many items of a note stand in the comments.
const MOST_ITEMS: usize = 100;

/// The peers of one group, on ingress and on egress.
type Peers = BTreeMap<Direction, Vec<(Peer, Traffic)>>;

/// Policies that allow the flows that got through, and no more.
#[derive(Debug, Clone, PartialEq)]
pub struct Suggestion {
    /// The JSON text of each, by `NAMESPACE/NAME`. As values they would take ten times the memory.
    policies: IndexMap<String, String>,
    /// What it leaves out, or could not express exactly.
    pub notes: Vec<Note>,
}

impl Suggestion {
    /// Policies for `namespaces` or, if that is empty, for all in the flows but the cluster's own.
    ///
    /// `state` may be empty. Its pods make selectors exact, and the names of its policies are avoided.
    pub fn new(flows: &Flows, mut state: State, namespaces: &[String], is_staged: bool) -> Result<Self, MapError> {
        flows.check_namespaces(namespaces)?;
        workloads::align(flows, &mut state);
        let state = &state;
        let groups = Groups::new(flows, state);
        let is_wanted = |namespace: &str| match namespaces {
            [] => !is_system(namespace),
            chosen => chosen.iter().any(|name| name == namespace),
        };
        let mut builder = Builder {
            state,
            groups: &groups,
            servers: Server::all(flows, &groups, is_wanted("kube-system")),
            is_staged,
            peers: BTreeMap::new(),
            mentioned: BTreeSet::new(),
            policies: IndexMap::new(),
            notes: Notes::default(),
        };
        builder.add_flows(flows, is_wanted);

        let has_icmpv6 =
            flows.connections.iter().any(|it| it.reports.has_passed() && it.port.protocol() == Protocol::ICMPV6);
        let has_ipv6 = has_icmpv6 || pod_addresses(state).families().contains(Family::V6);
        let writer = Writer { groups: &groups.groups, pod_addresses: state.settings.pod_ranges.clone(), has_ipv6 };
        let with_pods: Vec<(usize, &Group)> = groups.groups.iter().enumerate().filter(|(_, it)| it.has_pods).collect();
        for members in with_pods.chunk_by(|a, b| a.1.namespace == b.1.namespace) {
            let namespace = members[0].1.namespace.as_str();
            if members.iter().any(|(number, _)| builder.peers.contains_key(number)) {
                builder.add_namespace(namespace, members, &writer);
            } else if is_wanted(namespace) {
                builder.notes.add(Topic::NoFlows, namespace);
            } else if namespaces.is_empty() {
                builder.notes.add(Topic::SystemNamespace, namespace);
            }
        }
        builder.note_vague_selectors();
        Ok(Self { policies: builder.policies, notes: builder.notes.finish() })
    }

    /// An inventory with `network_policies`.
    pub fn inventory(&self) -> Value {
        inventory(&self.policies)
    }
}

fn inventory<'a>(policies: impl IntoIterator<Item = (&'a String, &'a String)>) -> Value {
    let parsed = |(name, text): (&String, &String)| (name.clone(), serde_json::from_str(text).unwrap_or_default());
    json!({"network_policies": policies.into_iter().map(parsed).collect::<Map<_, _>>()})
}

impl Serialize for Suggestion {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        json!({"inventory": self.inventory(), "notes": self.notes}).serialize(serializer)
    }
}

impl fmt::Display for Suggestion {
    /// The inventory as YAML, after the notes as comments.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Note { text, items, .. } in &self.notes {
            writeln!(f, "# Note: {text}:")?;
            items.iter().take(MOST_ITEMS).try_for_each(|item| writeln!(f, "#   {item}"))?;
            if items.len() > MOST_ITEMS {
                writeln!(f, "#   and {} more", items.len() - MOST_ITEMS)?;
            }
        }
        let mut policies = self.policies.iter();
        f.write_str(&yaml::write_compact(&inventory(policies.next())))?;
        policies.try_for_each(|policy| {
            let text = yaml::write_compact(&inventory([policy]));
            f.write_str(text.split_once('\n').map_or("", |(_section, entry)| entry))
        })
    }
}

struct Builder<'a> {
    state: &'a State,
    groups: &'a Groups,
    servers: Vec<Server<'a>>,
    is_staged: bool,
    /// By group. A group that gets a policy is here if any of its connections got through.
    peers: BTreeMap<usize, Peers>,
    /// The groups whose selector is written anywhere.
    mentioned: BTreeSet<usize>,
    policies: IndexMap<String, String>,
    notes: Notes,
}

impl Builder<'_> {
    fn add_flows(&mut self, flows: &Flows, is_wanted: impl Fn(&str) -> bool) {
        let Groups { groups, of_end } = self.groups;
        let is_wanted: Vec<bool> = groups.iter().map(|group| group.has_pods && is_wanted(&group.namespace)).collect();
        let pair = |connection: &Connection| [connection.from, connection.to].map(|end| of_end[end as usize]);
        let mut connections: Vec<&Connection> = flows.connections.iter().collect();
        connections.sort_unstable_by_key(|connection| pair(connection));
        for alike in connections.chunk_by(|a, b| pair(a) == pair(b)) {
            let traffic = |has_passed| alike.iter().filter(move |it| it.reports.has_passed() == has_passed);
            let traffic = [true, false].map(|has_passed| traffic(has_passed).map(|it| it.port.traffic()).collect());
            self.add_pair(pair(alike[0]), traffic, &is_wanted);
        }
    }

    /// `is_wanted` says for each group whether it gets a policy.
    fn add_pair(&mut self, [from, to]: [Peer; 2], [passed, refused]: [Traffic; 2], is_wanted: &[bool]) {
        let groups = &self.groups.groups;
        let pods = |peer: Peer| peer.group().map(|group| &groups[group]).filter(|group| group.has_pods);
        let mut note = |topic, traffic: &Traffic| {
            let name = |peer| match peer {
                Peer::Group(group) => names(&groups[group]),
                Peer::Network(network) => network.to_string(),
            };
            if !traffic.is_empty() {
                self.notes.add(topic, format!("{} -> {}: {traffic}", name(from), name(to)));
            }
        };
        let subjects = [(Direction::Egress, from, to), (Direction::Ingress, to, from)]
            .map(|(direction, own, peer)| own.group().filter(|&own| is_wanted[own]).map(|own| (direction, own, peer)));
        if pods(from).or(pods(to)).is_none() {
            note(Topic::NoPod, &passed);
        }
        if subjects == [None, None] {
            return;
        }
        note(Topic::Denied, &refused.without(&passed));
        if passed.is_empty() {
            return;
        }
        let servers = self.servers.iter().filter(|server| pods(from).and(pods(to)).is_some_and(|to| server.is(to)));
        let traffic = still_needed(&passed, &servers.map(|server| server.ports.clone()).collect());
        if from.group().and(to.group()).is_none() {
            note(Topic::HiddenAddress, &traffic);
        }
        let is_hidden = |it: &Protocol| traffic.has_whole(*it) && (it.has_ports() || it.is_icmp());
        note(Topic::HiddenPort, &traffic.whole_protocols(is_hidden));
        for (direction, group, peer) in subjects.into_iter().flatten() {
            let peers = self.peers.entry(group).or_default();
            if !traffic.is_empty() {
                peers.entry(direction).or_default().push((peer, traffic.clone()));
                self.mentioned.extend([group].into_iter().chain(peer.group()));
            }
        }
    }

    fn add_namespace(&mut self, namespace: &str, members: &[(usize, &Group)], writer: &Writer<'_>) {
        let to_server = |server: &Server<'_>| {
            rules("Allow", Direction::Egress, &in_namespaces([server.namespace], &server.selector), &server.ports)
        };
        let egress: Vec<Value> = self.servers.iter().flat_map(to_server).collect();
        self.add(namespace, "default-deny", json!({"order": ORDER, "types": ["Ingress", "Egress"], "egress": egress}));

        let for_server = |server: &Server<'_>| {
            json!({
                "order": ORDER,
                "selector": shorthand(&server.selector),
                "ingress": rules("Allow", Direction::Ingress, &json!({"namespaceSelector": "all()"}), &server.ports),
                "egress": [{"action": "Allow", "destination": {"services": {"name": "kubernetes", "namespace": "default"}}}],
            })
        };
        let of_servers: Vec<Value> =
            self.servers.iter().filter(|it| it.namespace == namespace).map(for_server).collect();
        of_servers.into_iter().for_each(|policy| self.add(namespace, "cluster-dns", policy));

        let mut members = members.to_vec();
        members.sort_by_key(|(_, group)| &group.names);
        for (number, group) in members {
            let Some(peers) = self.peers.get(&number) else {
                self.notes.add(Topic::SilentWorkload, names(group));
                continue;
            };
            let mut policy = json!({"selector": shorthand(&group.selector())});
            for (&direction, peers) in peers {
                policy[direction.key()] =
                    writer.rules(namespace, direction, peers, &self.spared(group, direction)).into();
            }
            if !peers.is_empty() {
                self.add(namespace, group.names.first().map_or("", |name| name.as_str()), policy);
            }
        }
    }

    /// The traffic that the group's Deny rules must leave alone, because another policy allows it for some of the pods
    /// that the group's selector finds.
    fn spared(&self, group: &Group, direction: Direction) -> Traffic {
        let servers = self.servers.iter().filter(|server| direction == Direction::Ingress && server.is(group));
        let peers = group.overlaps.iter().filter_map(|other| self.peers.get(other)?.get(&direction)).flatten();
        let of_others = peers.filter(|(peer, _)| peer.group().is_some()).map(|(_, traffic)| traffic);
        servers.map(|server| &server.ports).chain(of_others).cloned().collect()
    }

    /// Adds a policy under a name like `wanted` that replaces no other.
    fn add(&mut self, namespace: &str, wanted: &str, mut policy: Value) {
        let plain = wanted.chars().map(|c| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '-' });
        let plain: String = plain.take(LONGEST_NAME).collect();
        let stem = Some(plain.trim_matches('-')).filter(|stem| !stem.is_empty()).unwrap_or("pods");
        let is_enforced = |name: &str| {
            let key = PolicyKey { name: Name::new(namespace, name), kind: PolicyKind::Namespaced, staged: false };
            self.state.policies.contains_key(&key)
        };
        let is_free = |name: &String| {
            !is_enforced(name)
                && !is_enforced(&format!("default.{name}"))
                && !self.policies.contains_key(&format!("{namespace}/{name}"))
        };
        let mut candidates = [stem.to_owned()].into_iter().chain((2..).map(|number| format!("{stem}-{number}")));
        let name = candidates.find(is_free).unwrap_or_default();
        if let Some(fields) = policy.as_object_mut().filter(|_| self.is_staged) {
            fields.shift_insert(0, "staged".to_owned(), true.into());
        }
        self.policies.insert(format!("{namespace}/{name}"), policy.to_string());
    }

    fn note_vague_selectors(&mut self) {
        for group in self.mentioned.iter().map(|&group| &self.groups.groups[group]) {
            if group.labels == Labels::default() {
                self.notes.add(Topic::NoLabels, names(group));
            } else if group.names.len() > 1 {
                self.notes.add(Topic::SameLabels, names(group));
            }
            for other in group.overlaps.iter().map(|&other| &self.groups.groups[other]) {
                if !other.names.is_subset(&group.names) {
                    self.notes.add(Topic::WideSelector, format!("{} includes {}", names(group), names(other)));
                }
            }
        }
    }
}

fn names(group: &Group) -> String {
    listed(group.names.iter().map(|name| Name::new(&group.namespace, name)), "and")
}
