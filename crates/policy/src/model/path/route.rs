//! One way that a packet can take, hop by hop.

use std::net::IpAddr;

use calicogen_core::calico::node::Tunnel;

use super::choices::Unknown;
use crate::model::end::{End, Holder};
use crate::model::walk::{Chain, Walk};
use crate::objects::Direction;
use crate::sets::Traffic;

/// What happens at a hop.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Event {
    /// The source's own egress, or the destination's own ingress.
    Own(Direction),
    /// The policies of a host endpoint, by its number if the input shows it. With a tunnel, they meet its outer packet.
    Host {
        endpoint: Option<usize>,
        chain: Chain,
        direction: Direction,
        tunnel: Option<Tunnel>,
    },
    /// The destination changes. It holds what was dialled.
    Translation(String),
    SourceChange(Rewrite),
    /// The packet is wrapped, for the node of this number.
    Tunnel(Tunnel, usize),
}

/// Why a packet's source address changes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Rewrite {
    /// The node's route leads into a tunnel, so the kernel picks the tunnel's address.
    Route,
    /// Felix masquerades what a node sends into a tunnel from another of its addresses.
    IntoTunnel,
    KubeProxy,
    NatOutgoing,
}

#[derive(Debug, Clone)]
pub(crate) struct Leg {
    pub(crate) event: Event,
    /// Egress until the packet has left its source's node.
    pub(crate) side: Direction,
    pub(crate) node: Option<usize>,
    /// The packet after the event. An address is `None` where the input does not show it.
    pub(crate) source: Option<IpAddr>,
    pub(crate) destination: Option<IpAddr>,
    /// Whose address the input lacks, for the source and for the destination.
    pub(crate) unaddressed: [Option<Holder>; 2],
    pub(crate) traffic: Traffic,
    /// In terms of the traffic that was asked about, whatever it has been turned into or wrapped in.
    pub(crate) walk: Walk,
}

#[derive(Debug, Clone)]
pub(crate) struct Route {
    pub(crate) legs: Vec<Leg>,
    /// As the packet starts, and as it arrives.
    pub(crate) source: End,
    pub(crate) destination: End,
    /// The backend that a Service picked.
    pub(crate) backend: Option<String>,
    /// What to call the nodes that the input does not show, by their numbers.
    pub(crate) unseen_nodes: Vec<(usize, String)>,
    /// The choices that lead here, in words.
    pub(crate) suppositions: Vec<String>,
    /// What else the verdict rests on.
    pub(crate) notes: Vec<String>,
    /// What sets it apart from the route before it.
    pub(crate) differs_by: Option<Unknown>,
}

impl Route {
    /// Of the `traffic` that was asked about: what may get through, and what may be dropped.
    pub(crate) fn outcome(&self, traffic: &Traffic) -> (Traffic, Traffic) {
        let walks = self.legs.iter().map(|leg| &leg.walk);
        walks.fold((traffic.clone(), Traffic::default()), |(allowed, denied), walk| {
            (allowed.intersection(&walk.maybe_allowed), denied.union(&walk.maybe_denied))
        })
    }
}
