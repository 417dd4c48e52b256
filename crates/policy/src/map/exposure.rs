//! What policy lets the internet reach, what it lets reach the internet, and what no policy protects.

use std::collections::BTreeMap;
use std::fmt;
use std::net::IpAddr;

use calicogen_core::wording::{escaped, first_few};
use serde_json::{Value, json};

use super::error::{MapError, check_namespaces};
use super::labels::without_gaps;
use super::layout::Pairs;
use super::matrix::Map;
use super::parties::{FamilyMap, is_governed};
use super::published;
use crate::model::{Model, ReplicaGrouper};
use crate::objects::{Direction, Name};
use crate::sets::{Addresses, Traffic, reserved};

/// How many ranges a line of text names.
const RANGES_NAMED: usize = 3;

/// A workload or host endpoint that is open to the internet in one direction.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Exposed {
    /// Its name in the map.
    pub workload: String,
    /// What is allowed with most of the internet.
    pub anywhere: Traffic,
    /// What else is allowed, and with which addresses.
    pub limited: BTreeMap<Traffic, Addresses>,
    /// What else gets in through a Service, by its name, because a node replaces the client's address.
    pub through_services: BTreeMap<String, Traffic>,
    /// What else may be allowed.
    pub undecided: Traffic,
}

impl Exposed {
    /// What is allowed with any address of the internet.
    pub fn ports(&self) -> Traffic {
        self.limited.keys().chain(self.through_services.values()).chain([&self.anywhere]).cloned().collect()
    }

    /// The ports, in words.
    pub(super) fn describe(&self, direction: Direction) -> String {
        let word = direction.own_and_peer("from", "to").1;
        let anywhere = (!self.anywhere.is_empty()).then(|| self.anywhere.to_string());
        let named = |addresses: &Addresses| first_few(addresses.texts(), RANGES_NAMED);
        let limited = self.limited.iter().map(|(ports, addresses)| format!("{ports} only {word} {}", named(addresses)));
        let undecided = (!self.undecided.is_empty()).then(|| format!("undecided: {}", self.undecided));
        let through = self.through_services.iter().map(|(service, ports)| format!("{ports} through svc/{service}"));
        anywhere.into_iter().chain(limited).chain(through).chain(undecided).collect::<Vec<_>>().join("; ")
    }

    fn to_json(&self) -> Value {
        let limited = |(ports, addresses): (&Traffic, &Addresses)| {
            let addresses = Value::from_iter(addresses.texts());
            json!({"ports": ports.list(), "addresses": addresses})
        };
        let mut value = json!({"workload": self.workload, "ports": self.ports().list()});
        if !self.limited.is_empty() {
            value["limited"] = self.limited.iter().map(limited).collect();
        }
        if !self.through_services.is_empty() {
            let through = |(service, ports): (&String, &Traffic)| json!({"service": service, "ports": ports.list()});
            value["through_services"] = self.through_services.iter().map(through).collect();
        }
        if !self.undecided.is_empty() {
            value["undecided"] = self.undecided.list().into();
        }
        value
    }
}

/// A workload that no policy selects, so that all its traffic is allowed.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unprotected {
    /// Its name in the map.
    pub workload: String,
    /// The directions for which that holds.
    pub directions: Vec<Direction>,
}

impl Unprotected {
    pub(super) fn keys(&self) -> Vec<&'static str> {
        self.directions.iter().map(|direction| direction.key()).collect()
    }
}

/// What a cluster's policies leave open. Each list is sorted by name.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Exposure {
    /// What the internet may connect to, given a route.
    pub from_internet: Vec<Exposed>,
    /// What may connect to the internet.
    pub to_internet: Vec<Exposed>,
    /// What no policy protects.
    pub unprotected: Vec<Unprotected>,
    /// The workloads on their node's network, which only policies for host endpoints protect.
    pub host_network: Vec<String>,
}

impl Exposure {
    /// The exposure of the workloads in `namespaces`, or in all if that is empty, and of the host endpoints.
    pub fn new(model: &Model<'_>, namespaces: &[String]) -> Result<Self, MapError> {
        check_namespaces(namespaces, &[model])?;
        Ok(Self::of(&Map::with(model, namespaces, &ReplicaGrouper::new(&[model]), Pairs::WithOutside)?))
    }

    pub(super) fn of(map: &Map<'_>) -> Self {
        let endpoints = map.families.iter().flat_map(|it| it.parties.iter().zip(&it.ends));
        let endpoints: BTreeMap<_, _> =
            endpoints.filter_map(|(party, end)| Some((&party.name, end.endpoint?))).collect();
        let unprotected = |(name, endpoint): (&String, usize)| {
            let directions = Direction::BOTH.into_iter().filter(|&it| !is_governed(map.model, endpoint, it));
            Some(Unprotected { workload: name.clone(), directions: directions.collect() })
                .filter(|found| !found.directions.is_empty())
        };
        let [from_internet, to_internet] = Direction::BOTH.map(|direction| exposed(map, direction));
        let unprotected = endpoints.into_iter().filter_map(unprotected).collect();
        Self { from_internet, to_internet, unprotected, host_network: map.host_network_workloads() }
    }

    /// The lists as JSON.
    pub fn to_json(&self) -> Value {
        let unprotected = |found: &Unprotected| json!({"workload": found.workload, "directions": found.keys()});
        let mut value = json!({
            "from_internet": Value::from_iter(self.from_internet.iter().map(Exposed::to_json)),
            "to_internet": Value::from_iter(self.to_internet.iter().map(Exposed::to_json)),
            "unprotected": Value::from_iter(self.unprotected.iter().map(unprotected)),
        });
        if !self.host_network.is_empty() {
            value["host_network"] = json!(self.host_network);
        }
        value
    }
}

impl fmt::Display for Exposure {
    /// Each list under a heading.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let exposed = |list: &[Exposed], direction| -> Vec<String> {
            list.iter().map(|found| format!("{}: {}", found.workload, found.describe(direction))).collect()
        };
        let unprotected =
            self.unprotected.iter().map(|it| format!("{}: {}", it.workload, first_few(&it.directions, 2)));
        let lists = [
            ("the internet may reach", exposed(&self.from_internet, Direction::Ingress)),
            ("may reach the internet", exposed(&self.to_internet, Direction::Egress)),
            ("no policy protects", unprotected.collect()),
        ];
        let host_network = ("on their node's network, where no pod policy applies", self.host_network.clone());
        for (heading, lines) in lists.into_iter().chain(Some(host_network).filter(|(_, lines)| !lines.is_empty())) {
            writeln!(f, "{heading}:{}", if lines.is_empty() { " nothing" } else { "" })?;
            lines.iter().try_for_each(|line| writeln!(f, "  {}", escaped(line)))?;
        }
        Ok(())
    }
}

/// The outside parties that have addresses of the internet, each with those. The largest comes first.
fn internet(model: &Model<'_>, family_map: &FamilyMap) -> Vec<(usize, Addresses)> {
    let settings = &model.state.settings;
    let routed = reserved::INTERNET.without(&settings.pod_ranges).without(&settings.node_ranges);
    let parts = family_map.outside.iter().map(|addresses| addresses.intersection(&routed));
    let mut parts: Vec<_> = (family_map.layout.endpoints..).zip(parts).filter(|(_, part)| !part.is_empty()).collect();
    parts.sort_by_cached_key(|(_, part)| std::cmp::Reverse(part.size()));
    parts
}

fn exposed(map: &Map<'_>, direction: Direction) -> Vec<Exposed> {
    let blocked = map.model.state.settings.blocked_egress();
    let allowed: Vec<Traffic> = map.accesses.iter().map(|access| without_gaps(&access.allowed, &blocked)).collect();
    let mut found: BTreeMap<&str, Exposed> = BTreeMap::new();
    for family_map in &map.families {
        let internet = internet(map.model, family_map);
        for (own, party) in family_map.parties[..family_map.layout.endpoints].iter().enumerate() {
            let exposed = found.entry(&party.name).or_default();
            let mut limited: BTreeMap<Traffic, Vec<Addresses>> = BTreeMap::new();
            for (rank, (peer, addresses)) in internet.iter().enumerate() {
                let (from, to) = direction.own_and_peer(own, *peer);
                let Some(access) = family_map.cell(from, to).map(|cell| cell.access as usize) else { continue };
                exposed.undecided = exposed.undecided.union(&map.accesses[access].undecided);
                match allowed[access].without(&exposed.anywhere) {
                    more if rank == 0 => exposed.anywhere = exposed.anywhere.union(&more),
                    more if more.is_empty() => {}
                    more => limited.entry(more).or_default().push(addresses.clone()),
                }
            }
            for (ports, addresses) in limited {
                let known = exposed.limited.entry(ports).or_default();
                *known = addresses.into_iter().chain([known.clone()]).collect();
            }
        }
        let client = internet.first().and_then(|(_, addresses)| addresses.ranges().first());
        if let Some(&(client, _)) = client.filter(|_| direction == Direction::Ingress) {
            add_services(map.model, family_map, client, &mut found);
        }
    }
    let named = |(name, exposed): (&str, Exposed)| {
        let undecided = without_gaps(&exposed.undecided, &blocked).without(&exposed.ports());
        Exposed { workload: name.to_owned(), undecided, ..exposed }
    };
    found.into_iter().map(named).filter(|it| !it.ports().is_empty() || !it.undecided.is_empty()).collect()
}

fn add_services(model: &Model<'_>, family_map: &FamilyMap, client: IpAddr, found: &mut BTreeMap<&str, Exposed>) {
    let rows = family_map.parties.iter().zip(&family_map.ends).filter(|(party, _)| party.namespace.is_some());
    let mut row_of: BTreeMap<Name, &str> = BTreeMap::new();
    for (party, first) in rows.filter_map(|(party, end)| Some((party, model.selectables[end.endpoint?].name()))) {
        let names = party.pods.iter().map(|pod| Name::new(&first.namespace, pod)).chain([first.clone()]);
        row_of.extend(names.map(|name| (name, party.name.as_str())));
    }
    for ((pod, service), access) in published::reached(model, client) {
        let Some(exposed) = row_of.get(model.selectables[pod].name()).and_then(|row| found.get_mut(*row)) else {
            continue;
        };
        exposed.undecided = exposed.undecided.union(&access.undecided);
        let more = access.allowed.without(&exposed.anywhere);
        if !more.is_empty() {
            let known = exposed.through_services.entry(service.to_string()).or_default();
            *known = known.union(&more);
        }
    }
}
