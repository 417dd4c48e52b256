//! BGPPeer.

use std::net::IpAddr;

use super::addresses::not_an_address;
use super::{CALICO_ERROR, CRD_ERROR, LINT, clash};
use crate::check::{Check, Report, Resource, Rule};
use crate::diagnostic::Layer;
use crate::field::Field;
use crate::kind::Kind;
use crate::net::{AddressError, Family, Port, parse_address};
use crate::release::Release;
use crate::wording::quoted;

pub(super) const RULES: &[&Rule] =
    &[&INVALID_PEER_ADDRESS, &PEER_FIELDS_CLASH, &PEER_AS_NUMBER, &PEER_GATEWAY, &PEER_INCOMPLETE];

const PEERS: &[Kind] = &[Kind::BGPPeer];
/// The ways to say who is at the far end.
const REMOTE_ENDS: [&str; 3] = ["peerIP", "peerSelector", "localWorkloadSelector"];

enum PeerFault {
    Address(AddressError),
    Port,
}

/// The address in `ADDRESS`, `IPV4:PORT` or `[IPV6]:PORT`.
fn parse_peer(text: &str) -> Result<IpAddr, PeerFault> {
    let bracketed = text.strip_prefix('[').and_then(|rest| rest.split_once("]:"));
    let with_port =
        bracketed.or_else(|| text.split_once(':').filter(|(host, port)| host.contains('.') && !port.contains(':')));
    let address = parse_address(with_port.map_or(text, |(host, _)| host)).map_err(PeerFault::Address)?;
    match with_port.map(|(_, port)| Port::parse(port)) {
        None | Some(Ok(Port::Number(1..))) => Ok(address),
        Some(_) => Err(PeerFault::Port),
    }
}

fn has_as_number(peer: &Resource) -> bool {
    let number = peer.spec.get("asNumber");
    number.is_present() && number.as_i64() != Some(0)
}

const INVALID_PEER_ADDRESS: Rule = Rule {
    code: "invalid-peer-address",
    summary: "A peer's `peerIP` is not an address with an optional port.",
    explanation: "The forms are `192.0.2.1`, `192.0.2.1:1179`, `2001:db8::1` and `[2001:db8::1]:1179`. Calico takes \
                  no host name and no range.",
    fires: manifest!("BGPPeer", "tor", "peerIP: 192.0.2.1/32", "asNumber: 64513"),
    passes: manifest!("BGPPeer", "tor", "peerIP: 192.0.2.1:1179", "asNumber: 64513"),
    check: Check::Resource(PEERS, invalid_peer_address),
    ..CALICO_ERROR
};

fn invalid_peer_address(peer: &Resource, report: &mut Report) {
    for (field, text) in peer.set_texts(&["peerIP"]) {
        match parse_peer(text) {
            Ok(_) => continue,
            Err(PeerFault::Address(error)) => not_an_address(peer, report, &field, error),
            Err(PeerFault::Port) => {
                report.add(peer.document, &field, format!("the port in {} is not from 1 to 65535", quoted(text)))
            }
        };
    }
}

const PEER_FIELDS_CLASH: Rule = Rule {
    code: "peer-fields-clash",
    summary: "A peer says the same thing in two ways.",
    explanation: "The near end is `node` or `nodeSelector`. The far end is one of `peerIP`, `peerSelector` and \
                  `localWorkloadSelector`. `nextHopMode` replaces `keepOriginalNextHop: true`.",
    fires: manifest!(
        "BGPPeer",
        "tor",
        "node: node1",
        "nodeSelector: has(rack)",
        "peerIP: 192.0.2.1",
        "asNumber: 64513"
    ),
    passes: manifest!("BGPPeer", "tor", "nodeSelector: has(rack)", "peerIP: 192.0.2.1", "asNumber: 64513"),
    check: Check::Resource(PEERS, peer_fields_clash),
    ..CRD_ERROR
};

fn peer_fields_clash(peer: &Resource, report: &mut Report) {
    for alternatives in [&["node", "nodeSelector"][..], &REMOTE_ENDS] {
        let mut set = alternatives.iter().map(|key| peer.spec.get(key)).filter(Field::is_set);
        let Some(first) = set.next() else { continue };
        for field in set {
            clash(peer, report, &field, &first)
                .layer(peer.crd_since(Release::V3_32))
                .help("keep one of the two, or write two peers");
        }
    }
    let (keep, mode) = (peer.spec.get("keepOriginalNextHop"), peer.spec.get("nextHopMode"));
    if keep.is_true() && mode.is_present() {
        clash(peer, report, &keep, &mode)
            .layer(peer.crd_since(Release::V3_33))
            .help("remove it: `nextHopMode: Keep` says the same");
    }
}

const PEER_AS_NUMBER: Rule = Rule {
    code: "peer-as-number",
    summary: "A peer has `asNumber` with `peerSelector`, or lacks it with `localWorkloadSelector`.",
    explanation: "`peerSelector` picks Calico nodes, which have AS numbers of their own. A workload has none that \
                  Calico knows of.",
    fires: manifest!("BGPPeer", "reflectors", "peerSelector: has(reflector)", "asNumber: 64513"),
    passes: manifest!("BGPPeer", "reflectors", "peerSelector: has(reflector)"),
    check: Check::Resource(PEERS, peer_as_number),
    ..CRD_ERROR
};

fn peer_as_number(peer: &Resource, report: &mut Report) {
    let [number, nodes, workloads] =
        ["asNumber", "peerSelector", "localWorkloadSelector"].map(|key| peer.spec.get(key));
    let finding = match (has_as_number(peer), nodes.is_set(), workloads.is_set()) {
        (true, true, false) => clash(peer, report, &number, &nodes).help("remove it: each selected node has its own"),
        (false, false, true) => {
            report.add(peer.document, &number, "`localWorkloadSelector` needs the workloads' `asNumber`")
        }
        _ => return,
    };
    finding.layer(peer.crd_since(Release::V3_32));
}

const PEER_GATEWAY: Rule = Rule {
    code: "peer-gateway",
    summary: "A peer's `reachableBy` has no `peerIP` of the same family.",
    explanation: "`reachableBy` is the gateway of a static route to `peerIP`. So it needs that address, and both are \
                  IPv4 or both IPv6.",
    fires: manifest!("BGPPeer", "tor", "peerSelector: has(reflector)", "reachableBy: 192.0.2.254"),
    passes: manifest!("BGPPeer", "tor", "peerIP: 198.51.100.1", "asNumber: 64513", "reachableBy: 192.0.2.254"),
    check: Check::Resource(PEERS, peer_gateway),
    ..CRD_ERROR
};

fn peer_gateway(peer: &Resource, report: &mut Report) {
    let (gateway, address) = (peer.spec.get("reachableBy"), peer.spec.get("peerIP"));
    if gateway.is_set() && !address.is_set() {
        report
            .add(peer.document, &gateway, "`reachableBy` needs a `peerIP` to lead to")
            .layer(peer.crd_since(Release::V3_33));
    }
    if let Some(Ok(via)) = gateway.as_str().map(parse_address)
        && let Some(Ok(to)) = address.as_str().map(parse_peer)
        && Family::of(via) != Family::of(to)
    {
        report
            .add(
                peer.document,
                &gateway,
                format!("an {} gateway cannot lead to an {} peer", Family::of(via), Family::of(to)),
            )
            .label(peer.document.place(&address), "the peer's address")
            .layer(Layer::Calico);
    }
}

const PEER_INCOMPLETE: Rule = Rule {
    code: "peer-incomplete",
    summary: "A peer names nobody to peer with, or an address without an AS number.",
    explanation: "Calico stores such a peer, but no session comes of it. An absent `asNumber` does not stand for the \
                  cluster's own: write it out for iBGP too.",
    fires: manifest!("BGPPeer", "tor", "peerIP: 192.0.2.1"),
    passes: manifest!("BGPPeer", "tor", "peerIP: 192.0.2.1", "asNumber: 64513"),
    check: Check::Resource(PEERS, peer_incomplete),
    ..LINT
};

fn peer_incomplete(peer: &Resource, report: &mut Report) {
    match REMOTE_ENDS.map(|key| peer.spec.get(key).is_set()) {
        [false, false, false] => {
            report
                .add(peer.document, peer.spec.get("peerIP"), "this peer names nobody to peer with")
                .help("set `peerIP` and `asNumber` for a router, or `peerSelector` for Calico nodes");
        }
        [true, false, false] if !has_as_number(peer) => {
            report
                .add(peer.document, peer.spec.get("asNumber"), "this peer has an address but no AS number")
                .help("set `asNumber` to that of the router");
        }
        _ => {}
    }
}
