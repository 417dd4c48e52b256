//! The map for people: one line for all the nodes that have the same sessions, and one for the whole mesh.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use calicogen_core::calico::bgp::{End, LinkState, Router, Routes, Topology};
use calicogen_core::net::Family;

use crate::wording::{counted, first_few};
use crate::{printable, report};

/// How many nodes a cell names.
const MAX_NAMED: usize = 6;

pub(crate) fn write_text(topology: &Topology<'_>, out: &mut impl Write) -> io::Result<()> {
    let reflectors = topology.names((0..topology.groups.len()).filter(|&group| topology.groups[group].reflects()));
    let mesh = topology.names(topology.mesh.iter().copied());
    writeln!(out, "{}{}", counted(topology.nodes.len(), "node"), if topology.runs_bgp { "" } else { "; BGP is off" })?;
    if !reflectors.is_empty() {
        writeln!(out, "route reflectors: {}", named(reflectors))?;
    }
    match mesh.len() {
        0 | 1 => writeln!(out, "full mesh: none")?,
        count => writeln!(out, "full mesh: {}, with {}", named(mesh), counted(count * (count - 1) / 2, "session"))?,
    }
    let sessions = between_nodes(topology).into_iter().chain(with_routers(topology));
    write_table(["NODES", "PEERS", "STATE", "KIND", "FROM"], sessions.collect(), out)?;

    let missing = missing_routes(topology);
    if missing.is_empty() {
        let is_open = (0..topology.nodes.len()).any(|node| topology.outside_sessions(node).next().is_some());
        let verdict = match (topology.pools.iter().any(|pool| pool.needs_bgp), is_open) {
            (false, _) => "no route is missing: no pool needs BGP between the nodes",
            (true, true) => "no route is known to be missing; what the outside routers pass on is unknown",
            (true, false) => "no route is missing",
        };
        writeln!(out, "\n{verdict}")?;
    }
    write_table(["NODES", "LACK THE ROUTES TO THE PODS OF", "IN"], missing, out)
}

fn named(names: Vec<&str>) -> String {
    first_few(names.into_iter().map(printable::inline), MAX_NAMED)
}

/// The cells `KIND` and `FROM`.
fn describe(topology: &Topology<'_>, end: End, family: Family) -> [String; 2] {
    let kind = match (end.is_internal(), end.has_client) {
        (true, true) => format!("iBGP {}, to clients", end.local_as),
        (true, false) => format!("iBGP {}", end.local_as),
        (false, _) => format!("eBGP {} to {}", end.local_as, end.remote_as),
    };
    let source = end.peering.map_or("the mesh".to_owned(), |peering| topology.peerings[peering].document.resource());
    [if family == Family::V6 { kind + ", IPv6" } else { kind }, printable::inline(&source).into_owned()]
}

fn between_nodes(topology: &Topology<'_>) -> Vec<[String; 5]> {
    let mut rows: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for group in 0..topology.groups.len() {
        let mut peers: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for link in topology.links(group, false) {
            peers.entry((link.end, link.family, link.state)).or_default().push(link.peer);
        }
        peers.into_iter().for_each(|row| rows.entry(row).or_default().push(group));
    }
    let row = |(((end, family, state), peers), groups)| {
        let state = match state {
            LinkState::Mutual => "mutual",
            LinkState::Mismatched => "AS mismatch",
            LinkState::OneSided => "one-sided",
        };
        let [kind, source] = describe(topology, end, family);
        [named(topology.names(groups)), named(topology.names(peers)), state.to_owned(), kind, source]
    };
    rows.into_iter().map(row).collect()
}

fn with_routers(topology: &Topology<'_>) -> Vec<[String; 5]> {
    let mut rows: BTreeMap<_, Vec<&str>> = BTreeMap::new();
    for (position, node) in topology.nodes.iter().enumerate() {
        for (router, end) in topology.outside_sessions(position) {
            rows.entry((end, router)).or_default().push(&node.name);
        }
    }
    let row = |((end, router), nodes): ((End, Router), _)| {
        let [kind, source] = describe(topology, end, Family::of(router.address));
        [named(nodes), router.to_string(), "external".to_owned(), kind, source]
    };
    rows.into_iter().map(row).collect()
}

fn missing_routes(topology: &Topology<'_>) -> Vec<[String; 3]> {
    let mut rows: BTreeMap<_, BTreeSet<usize>> = BTreeMap::new();
    let routes = Routes::of(topology);
    for gap in routes.gaps.iter().filter(|gap| gap.lacking.contains(&true)) {
        rows.entry((gap.pool, &gap.lacking)).or_default().insert(gap.from);
    }
    let row = |((pool, lacking), from): ((usize, &Vec<bool>), _)| {
        let lacking = topology.names((0..lacking.len()).filter(|&group| lacking[group]));
        [named(lacking), named(topology.names(from)), topology.pools[pool].to_string()]
    };
    rows.into_iter().map(row).collect()
}

/// Writes nothing for a table without rows.
fn write_table<const N: usize>(head: [&str; N], rows: Vec<[String; N]>, out: &mut impl Write) -> io::Result<()> {
    if rows.is_empty() { Ok(()) } else { writeln!(out, "\n{}", report::table(head, rows).join("\n")) }
}
