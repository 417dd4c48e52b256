//! On random clusters, every way of asking agrees with the plain evaluator.

use std::net::IpAddr;

use calicogen_core::net::{Family, Protocol};
use calicogen_core::{Document, Project, Report};
use calicogen_policy::Model;
use calicogen_policy::map::{self, Difference, Map, Party, PartyKind};
use calicogen_policy::objects::{Action, Direction};
use calicogen_policy::reach::{Oracle, Question, Target, Verdict};
use calicogen_policy::render::Format;
use calicogen_policy::sets::Traffic;
use calicogen_policy::tables::{Entry, Filter, Id, Tables};
use serde_json::Value;

use crate::plain::{Packet, Plain};
use crate::random::{OUTSIDE, Random, pod_addresses, state_of};

const PORTS: [(&str, u16); 10] = [
    ("TCP", 53),
    ("TCP", 80),
    ("TCP", 81),
    ("TCP", 9000),
    ("UDP", 53),
    ("UDP", 81),
    ("UDP", 4789),
    ("SCTP", 80),
    ("ICMP", 8),
    ("ICMP", 13),
];

/// Packets that have a pod at one end at least.
fn packets(cluster: &[Value], random: &mut Random, count: usize) -> Vec<Packet> {
    let pods: Vec<IpAddr> = cluster.iter().flat_map(pod_addresses).collect();
    let all: Vec<IpAddr> = pods.iter().copied().chain(OUTSIDE.map(|address| address.parse().unwrap())).collect();
    let draw = || {
        let mut ends = [random.pick(&pods), random.pick(&all)];
        random.shuffle(&mut ends);
        let ([source, destination], (protocol, port)) = (ends, random.pick(&PORTS));
        Packet { source, destination, protocol, port, source_port: random.pick(&[53, 80, 40000]) }
    };
    let is_possible = |packet: &Packet| {
        let is_ipv4 = packet.source.is_ipv4();
        packet.source != packet.destination
            && is_ipv4 == packet.destination.is_ipv4()
            && (is_ipv4 || packet.protocol != "ICMP")
    };
    std::iter::repeat_with(draw).filter(is_possible).take(count).collect()
}

fn traffic(packet: &Packet, port: u16) -> Traffic {
    let protocol = Protocol::parse(packet.protocol).unwrap();
    match u8::try_from(packet.port) {
        Ok(kind) if protocol.is_icmp() => Traffic::icmp(protocol, kind, Some(if kind == 13 { 4 } else { 0 })),
        _ => Traffic::port(protocol, port),
    }
}

fn entry_matches(tables: &Tables, entry: &Entry, packet: &Packet) -> bool {
    let passes = |filter: &Filter, address, port| {
        let is_in = |id: &Id| {
            let mut members = tables.sets[id].members.iter();
            members.any(|members| members.addresses.contains(address) && members.ports.covers(&traffic(packet, port)))
        };
        filter.nets.as_ref().is_none_or(|nets| nets.contains(address))
            && filter.sets.iter().all(is_in)
            && !filter.not_sets.iter().any(is_in)
    };
    entry.families.contains(Family::of(packet.source))
        && entry.traffic.covers(&traffic(packet, packet.port))
        && entry.source_ports.as_ref().is_none_or(|ports| ports.covers(&traffic(packet, packet.source_port)))
        && passes(&entry.source, packet.source, packet.source_port)
        && passes(&entry.destination, packet.destination, packet.port)
}

fn tables_allow(tables: &Tables, packet: &Packet) -> bool {
    [(packet.source, Direction::Egress), (packet.destination, Direction::Ingress)].into_iter().all(
        |(address, direction)| {
            let table =
                tables.pods.values().find(|pod| pod.addresses.contains(&address)).and_then(|pod| pod.table(direction));
            for tier in table.iter().flat_map(|id| &tables.tables[id].tiers) {
                let mut entries = tier.chains.iter().flat_map(|id| &tables.chains[id].entries);
                match entries.find(|entry| entry.action != Action::Log && entry_matches(tables, entry, packet)) {
                    Some(entry) if entry.action != Action::Pass => return entry.action == Action::Allow,
                    None if tier.drops_rest => return false,
                    _ => {}
                }
            }
            true
        },
    )
}

fn holds(party: &Party, address: IpAddr, pods: &[IpAddr]) -> bool {
    let contains = |range: &String| match (range.split_once('-'), range.parse::<ipnet::IpNet>()) {
        (Some((first, last)), _) => (first.parse::<IpAddr>().unwrap()..=last.parse().unwrap()).contains(&address),
        (_, Ok(net)) => net.contains(&address),
        _ => *range == address.to_string(),
    };
    (party.kind == PartyKind::Outside) != pods.contains(&address) && party.addresses.iter().any(contains)
}

/// `None` where the map says undecided.
fn map_allows(map: &Map<'_>, packet: &Packet, pods: &[IpAddr]) -> Option<bool> {
    let mut connections = map.connections().filter(|connection| connection.family == Family::of(packet.source));
    let found =
        connections.find(|pair| holds(pair.from, packet.source, pods) && holds(pair.to, packet.destination, pods));
    let (access, traffic) = (found.unwrap().access, traffic(packet, packet.port));
    (!access.undecided.covers(&traffic)).then(|| access.allowed.covers(&traffic))
}

#[test]
fn can_reach_the_tables_and_the_map_agree_with_the_plain_evaluator() {
    let (mut allowed, mut undecided, mut total) = (0, 0, 0);
    for seed in 0..250 {
        let mut random = Random(seed);
        let cluster = random.cluster();
        let (state, pods) = (state_of(&cluster), Vec::from_iter(cluster.iter().flat_map(pod_addresses)));
        let model = Model::new(&state);
        let (oracle, tables, map) =
            (Oracle::new(&model), Tables::compile(&model, None), Map::new(&model, &[]).unwrap());
        for packet in packets(&cluster, &mut random, 60) {
            let expected = Plain(&cluster).allows(&packet);
            let (from, to) = (Target::Address(packet.source), Target::Address(packet.destination));
            let port = traffic(&packet, packet.port);
            let answer =
                oracle.ask(&Question { from, to, port, source_port: Some(packet.source_port), family: None }).unwrap();
            let verdict = if expected { Verdict::Allow } else { Verdict::Deny };
            assert_eq!(answer.verdict, verdict, "can-reach, seed {seed}: {packet:?}\n{answer}");
            assert_eq!(tables_allow(&tables, &packet), expected, "tables, seed {seed}: {packet:?}");
            // The map knows no source port.
            let mapped = map_allows(&map, &packet, &pods);
            assert!(mapped.is_none_or(|allows| allows == expected), "map, seed {seed}: {packet:?}");
            (allowed, undecided, total) =
                (allowed + u32::from(expected), undecided + u32::from(mapped.is_none()), total + 1);
        }
    }
    assert!((total / 5..total * 4 / 5).contains(&allowed), "{allowed} of {total} are allowed");
    assert!(undecided < total / 50, "{undecided} of {total} are undecided");
}

#[test]
fn expectations_agree_with_the_plain_evaluator() {
    for seed in 0..100 {
        let mut random = Random(seed);
        let cluster = random.cluster();
        let entry = |packet: &Packet| {
            let Packet { source, destination, protocol, port, source_port } = packet;
            let verdict = if Plain(&cluster).allows(packet) { "allow" } else { "deny" };
            let ends = format!("from: '{source}', to: '{destination}', source_port: {source_port}");
            format!("  - {{{ends}, port: {protocol}/{port}, verdict: {verdict}}}\n")
        };
        let packets = packets(&cluster, &mut random, 60);
        let entries: String = packets.iter().filter(|packet| packet.protocol != "ICMP").map(entry).collect();
        let project = crate::project(&format!("expect:\n{entries}"), &mut Report::default());
        assert!(project.section("expect").is_some());
        let live: Vec<_> = cluster.iter().cloned().map(Document::unwritten).collect();
        assert_eq!(calicogen_policy::expect::check(&project, &live), [], "seed {seed}");
    }
}

#[test]
fn the_order_of_the_input_changes_no_output() {
    let outputs = |cluster: &[Value]| {
        let state = state_of(cluster);
        let (model, mut written) = (Model::new(&state), Vec::new());
        let (tables, map) = (Tables::compile(&model, None), Map::new(&model, &[]).unwrap());
        for format in [Format::Text, Format::Json, Format::Nftables] {
            format.write(&tables, &mut written).unwrap();
        }
        for format in [map::Format::Text, map::Format::Json, map::Format::Dot, map::Format::Html] {
            map.write(format, &mut written).unwrap();
        }
        String::from_utf8(written).unwrap()
    };
    for seed in 0..20 {
        let mut random = Random(seed);
        let mut cluster = random.cluster();
        let first = outputs(&cluster);
        random.shuffle(&mut cluster);
        assert_eq!(outputs(&cluster), first, "seed {seed}");
    }
}

#[test]
fn a_diff_lists_just_the_packets_whose_verdict_changes() {
    let mut changes = 0;
    for seed in 0..60 {
        let mut random = Random(seed);
        let after = random.cluster();
        let before = &after[..after.len() - 1];
        let (states, pods) = ([before, &after].map(state_of), Vec::from_iter(after.iter().flat_map(pod_addresses)));
        let (old, new) = (Model::new(&states[0]), Model::new(&states[1]));
        let (shifts, map) = (Difference::between(&old, &new, &[]).unwrap().shifts, Map::new(&new, &[]).unwrap());
        assert_eq!(Difference::between(&new, &new, &[]).unwrap().shifts, []);
        for packet in packets(&after, &mut random, 40) {
            let pair = map
                .connections()
                .find(|pair| holds(pair.from, packet.source, &pods) && holds(pair.to, packet.destination, &pods))
                .unwrap();
            let shift = shifts
                .iter()
                .find(|shift| (shift.family, &shift.from, &shift.to) == (pair.family, &pair.from.name, &pair.to.name));
            let traffic = traffic(&packet, packet.port);
            if pair.access.undecided.covers(&traffic) || shift.is_some_and(|shift| shift.undecided.covers(&traffic)) {
                continue;
            }
            let (was, is) = (Plain(before).allows(&packet), Plain(&after).allows(&packet));
            let listed =
                shift.map_or((false, false), |shift| (shift.opened.covers(&traffic), shift.closed.covers(&traffic)));
            assert_eq!(listed, (!was && is, was && !is), "seed {seed}: {packet:?}");
            changes += u32::from(was != is);
        }
    }
    assert!(changes > 100, "{changes}");
}

#[test]
fn what_a_rule_called_unreachable_does_changes_no_verdict() {
    let mut found = 0;
    for seed in 0..300 {
        let mut random = Random(seed);
        let cluster = random.cluster();
        let project =
            Project { documents: cluster.iter().cloned().map(Document::unwritten).collect(), ..Project::default() };
        let mut report = Report::default();
        calicogen_policy::check(&project, &mut report);
        for finding in
            report.finish(&project.settings.checks).iter().filter(|finding| finding.code.starts_with("unreachable"))
        {
            let is_it = |document: &Document| Some(document.resource()) == finding.resource;
            let number = project.documents.iter().position(is_it).unwrap();
            let mut changed = cluster.clone();
            let direction = if format!("{finding}").contains("ingress") { "ingress" } else { "egress" };
            for (index, rule) in changed[number]["spec"][direction].as_array_mut().unwrap().iter_mut().enumerate() {
                if finding.code == "unreachable-policy" || finding.path == Some(format!("spec.{direction}[{index}]")) {
                    rule["action"] = if rule["action"] == "Deny" { "Allow" } else { "Deny" }.into();
                }
            }
            for packet in packets(&cluster, &mut random, 20) {
                assert_eq!(
                    Plain(&changed).allows(&packet),
                    Plain(&cluster).allows(&packet),
                    "seed {seed}: {finding}: {packet:?}"
                );
            }
            found += 1;
        }
    }
    assert!(found > 100, "{found}");
}
