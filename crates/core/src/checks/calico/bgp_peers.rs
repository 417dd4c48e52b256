//! BGPPeer.

use super::addresses::not_an_address;
use crate::calico::Resource;
use crate::calico::bgp::{PeerFault, parse_peer};
use crate::calico::field::Field;
use crate::calico::kind::Kind;
use crate::calico::net::{Family, parse_address};
use crate::checks::check::{Check, Reporter};
use crate::codes::{Layer, Release, bgp as codes};
use crate::text::wording::quoted;

pub(super) const CHECKS: &[Check] = &[
    Check::resource(&codes::INVALID_PEER_ADDRESS, PEERS, invalid_peer_address),
    Check::resource(&codes::PEER_FIELDS_CLASH, PEERS, peer_fields_clash),
    Check::resource(&codes::PEER_AS_NUMBER, PEERS, peer_as_number),
    Check::resource(&codes::PEER_GATEWAY, PEERS, peer_gateway),
    Check::resource(&codes::PEER_INCOMPLETE, PEERS, peer_incomplete),
];

const PEERS: &[Kind] = &[Kind::BGPPeer];
/// The fields that name the remote peer.
const REMOTE_ENDS: [&str; 3] = ["peerIP", "peerSelector", "localWorkloadSelector"];

fn has_as_number(peer: &Resource) -> bool {
    let number = peer.spec.get("asNumber");
    number.is_present() && number.as_i64() != Some(0)
}

fn invalid_peer_address(peer: &Resource, report: &mut Reporter) {
    for (field, text) in peer.set_texts(&["peerIP"]) {
        match parse_peer(text) {
            Ok(_) => continue,
            Err(PeerFault::Address(error)) => not_an_address(report, &field, error),
            Err(PeerFault::Port) => report.add(&field, format!("the port in {} is not from 1 to 65535", quoted(text))),
        };
    }
}

fn peer_fields_clash(peer: &Resource, report: &mut Reporter) {
    for alternatives in [&["node", "nodeSelector"][..], &REMOTE_ENDS] {
        let mut set = alternatives.iter().map(|key| peer.spec.get(key)).filter(Field::is_set);
        let Some(first) = set.next() else { continue };
        for field in set {
            report
                .clash(&field, &first)
                .layer(peer.crd_since(Release::V3_32))
                .help("keep one of the two, or write two peers");
        }
    }
    let (keep, mode) = (peer.spec.get("keepOriginalNextHop"), peer.spec.get("nextHopMode"));
    if keep.is_true() && mode.is_present() {
        report
            .clash(&keep, &mode)
            .layer(peer.crd_since(Release::V3_33))
            .help("remove it: `nextHopMode: Keep` says the same");
    }
}

fn peer_as_number(peer: &Resource, report: &mut Reporter) {
    let [number, nodes, workloads] =
        ["asNumber", "peerSelector", "localWorkloadSelector"].map(|key| peer.spec.get(key));
    let finding = match (has_as_number(peer), nodes.is_set(), workloads.is_set()) {
        (true, true, false) => report.clash(&number, &nodes).help("remove it: each selected node has its own"),
        (false, false, true) => report.add(&number, "`localWorkloadSelector` needs the workloads' `asNumber`"),
        _ => return,
    };
    finding.layer(peer.crd_since(Release::V3_32));
}

fn peer_gateway(peer: &Resource, report: &mut Reporter) {
    let (gateway, address) = (peer.spec.get("reachableBy"), peer.spec.get("peerIP"));
    if gateway.is_set() && !address.is_set() {
        report.add(&gateway, "`reachableBy` needs a `peerIP` to lead to").layer(peer.crd_since(Release::V3_33));
    }
    if let Some(Ok(via)) = gateway.as_str().map(parse_address)
        && let Some(Ok((to, _))) = address.as_str().map(parse_peer)
        && Family::of(via) != Family::of(to)
    {
        report
            .add(&gateway, format!("an {} gateway cannot lead to an {} peer", Family::of(via), Family::of(to)))
            .label_field(&address, "the peer's address")
            .layer(Layer::Calico);
    }
}

fn peer_incomplete(peer: &Resource, report: &mut Reporter) {
    match REMOTE_ENDS.map(|key| peer.spec.get(key).is_set()) {
        [false, false, false] => {
            report
                .add(peer.spec.get("peerIP"), "this peer names nobody to peer with")
                .help("set `peerIP` and `asNumber` for a router, or `peerSelector` for Calico nodes");
        }
        [true, false, false] if !has_as_number(peer) => {
            report
                .add(peer.spec.get("asNumber"), "this peer has an address but no AS number")
                .help("set `asNumber` to that of the router");
        }
        _ => {}
    }
}
