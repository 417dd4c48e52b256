//! The map as JSON: every session and every missing route, node by node. No list is ever held as a whole.

use calicogen_core::calico::bgp::{LinkState, Routes, Topology};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

pub(crate) struct Json<'m, 'a>(pub(crate) &'m Topology<'a>);

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct Session<'a> {
    node: &'a str,
    peer: Peer<'a>,
    state: &'static str,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    as_mismatch: bool,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(untagged)]
enum Peer<'a> {
    Node(&'a str),
    Outside(std::net::IpAddr),
}

#[derive(Serialize)]
struct MissingRoute<'a> {
    node: &'a str,
    from: &'a str,
}

/// A list that is made while it is written.
struct Streamed<F>(F);

impl<I: Iterator<Item: Serialize>, F: Fn() -> I> Serialize for Streamed<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0())
    }
}

impl Serialize for Json<'_, '_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (topology, routes) = (self.0, Routes::of(self.0));
        let nodes = || 0..topology.nodes.len();
        let missing = |position: usize| {
            let node = topology.nodes[position].name.as_str();
            let others = topology.names(routes.lacked_by(topology.group_of[position])).into_iter();
            others.filter(move |&from| from != node).map(move |from| MissingRoute { node, from })
        };
        let mut map = serializer.serialize_map(Some(2))?;
        map.serialize_entry("sessions", &Streamed(|| nodes().flat_map(|node| sessions(topology, node))))?;
        map.serialize_entry("missing_routes", &Streamed(|| nodes().flat_map(missing)))?;
        map.end()
    }
}

/// One node's sessions. Those over IPv4 and IPv6 with the same node are one, if they are in the same state.
fn sessions<'a>(topology: &Topology<'a>, position: usize) -> Vec<Session<'a>> {
    let name = |position: usize| topology.nodes[position].name.as_str();
    let session = |peer, state, as_mismatch| Session { node: name(position), peer, state, as_mismatch };
    let mut sessions = Vec::new();
    for link in topology.links(topology.group_of[position], true) {
        let state = if link.state == LinkState::OneSided { "one-sided" } else { "mutual" };
        let peers = topology.groups[link.peer].members.iter().filter(|&&peer| peer != position);
        sessions.extend(peers.map(|&peer| session(Peer::Node(name(peer)), state, link.state == LinkState::Mismatched)));
    }
    let routers = topology.outside_sessions(position).map(|(router, _)| Peer::Outside(router.address));
    sessions.extend(routers.map(|router| session(router, "external", false)));
    sessions.sort();
    sessions.dedup();
    sessions
}
