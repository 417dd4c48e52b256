//! The tests of an entry, in nftables' words. Each text ends with a space, or is empty.

use calicogen_core::net::{Family, Protocol};

use crate::sets::{Families, Traffic, span};
use crate::tables::{Entry, Filter, Id, Tables};

pub(super) fn keyword(family: Family) -> &'static str {
    if family == Family::V4 { "ip" } else { "ip6" }
}

pub(super) fn set_name(id: Id, family: Family) -> String {
    format!("set{}_{id}", family.version())
}

/// One rule cannot test addresses of both families or ports of several protocols, so an entry may need several.
pub(super) fn alternatives(entry: &Entry, tables: &Tables) -> Vec<String> {
    let any_address = entry.source == Filter::default() && entry.destination == Filter::default();
    if any_address && entry.families == Families::BOTH {
        return traffic_tests(entry);
    }
    let mut alternatives = Vec::new();
    for family in entry.families.iter() {
        let source = filter_tests(&entry.source, family, "s", tables);
        let Some((source, destination)) = source.zip(filter_tests(&entry.destination, family, "d", tables)) else {
            continue;
        };
        let mut addresses = source + &destination;
        if addresses.is_empty() {
            addresses = format!("meta nfproto ipv{} ", family.version());
        }
        alternatives.extend(traffic_tests(entry).iter().map(|traffic| format!("{addresses}{traffic}")));
    }
    alternatives
}

/// `None` if no address of the family passes. `side` is the `s` of `saddr` or the `d` of `daddr`.
fn filter_tests(filter: &Filter, family: Family, side: &str, tables: &Tables) -> Option<String> {
    let address = format!("{} {side}addr", keyword(family));
    let lookup = |id: &Id, operator: &str| {
        let set = &tables.sets[id];
        let ports = if set.has_ports { format!(" . meta l4proto . th {side}port") } else { String::new() };
        let has_members = set.members.iter().any(|members| members.addresses.families().contains(family));
        has_members.then(|| format!("{address}{ports} {operator}@{} ", set_name(*id, family)))
    };
    let mut tests = match &filter.nets {
        Some(nets) => format!("{address} {} ", any_of(nets.in_family(family).texts())?),
        None => String::new(),
    };
    for id in &filter.sets {
        tests += &lookup(id, "")?;
    }
    tests.extend(filter.not_sets.iter().filter_map(|id| lookup(id, "!= ")));
    Some(tests)
}

fn traffic_tests(entry: &Entry) -> Vec<String> {
    let any_source_port = |protocol| entry.source_ports.as_ref().is_none_or(|ports| ports.has_whole(protocol));
    let is_whole = |&protocol: &Protocol| entry.traffic.has_whole(protocol) && any_source_port(protocol);
    let (whole, partial): (Vec<_>, Vec<_>) = entry.traffic.protocols().into_iter().partition(is_whole);
    if whole.len() > usize::from(u8::MAX) {
        return vec![String::new()];
    }
    let runs = whole.chunk_by(|a, b| a.number().checked_add(1) == Some(b.number()));
    let whole = any_of(runs.map(|run| span(run[0].number(), run[run.len() - 1].number())));
    let mut tests = Vec::from_iter(whole.map(|protocols| format!("meta l4proto {protocols} ")));
    for protocol in partial {
        if protocol.is_icmp() {
            tests.extend(icmp_tests(&entry.traffic, protocol));
        } else {
            let source = entry.source_ports.as_ref().and_then(|ports| port_test(ports, protocol, "sport"));
            tests.push(source.into_iter().chain(port_test(&entry.traffic, protocol, "dport")).collect());
        }
    }
    tests
}

fn port_test(ports: &Traffic, protocol: Protocol, field: &str) -> Option<String> {
    let numbers = any_of(ports.details(protocol).map(|(first, last)| span(first, last)))?;
    (!ports.has_whole(protocol)).then(|| format!("{} {field} {numbers} ", protocol.to_string().to_lowercase()))
}

/// Reads the type and code as raw bytes, since `icmp type` would also imply a family, and may contradict the entry's.
fn icmp_tests(traffic: &Traffic, protocol: Protocol) -> Vec<String> {
    let test = |(types, codes): (std::ops::RangeInclusive<u8>, Option<std::ops::RangeInclusive<u8>>)| {
        let codes = codes.map(|codes| format!("@th,8,8 {} ", span(codes.start(), codes.end()))).unwrap_or_default();
        format!("meta l4proto {} @th,0,8 {} {codes}", protocol.number(), span(types.start(), types.end()))
    };
    traffic.icmp_messages(protocol).into_iter().map(test).collect()
}

/// One value, or an anonymous set; `None` for no value.
fn any_of(values: impl Iterator<Item = String>) -> Option<String> {
    let mut values: Vec<_> = values.collect();
    if values.len() > 1 { Some(format!("{{ {} }}", values.join(", "))) } else { values.pop() }
}
