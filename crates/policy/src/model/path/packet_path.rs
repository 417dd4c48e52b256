//! One way that a packet can take, hop by hop.

use std::collections::BTreeMap;
use std::net::IpAddr;

use calicogen_core::calico::node::Tunnel;
use indexmap::IndexSet;

use super::choices::Unknown;
use crate::model::end::{AddressOwner, End};
use crate::model::plan::Chain;
use crate::model::walk::{Outcome, Walk};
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
    /// The destination changes. It holds the name of what the client connected to.
    Translation(String),
    SourceChange(SnatReason),
    /// The packet is wrapped, for the node of this number.
    Tunnel(Tunnel, usize),
}

/// Why a packet's source address changes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
pub(crate) enum SnatReason {
    /// The kernel picks the tunnel's address for what the node sends itself.
    #[strum(to_string = "the route leads into the tunnel")]
    Routing,
    /// The node had sent it from another of its addresses.
    #[strum(to_string = "Felix masquerades what a node sends into its tunnel")]
    IntoTunnel,
    #[strum(to_string = "kube-proxy masquerades it")]
    KubeProxy,
    #[strum(to_string = "its IP pool has outgoing NAT")]
    NatOutgoing,
}

/// One hop of a path.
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
    pub(crate) unaddressed: [Option<AddressOwner>; 2],
    pub(crate) traffic: Traffic,
    /// In terms of the traffic that was asked about, whatever it has been turned into or wrapped in.
    pub(crate) walk: Walk,
}

/// What an answer has to say about a path, beside its hops.
#[derive(Debug, Clone, Default)]
pub(crate) struct Remarks {
    /// What to call the nodes that the input does not show, by their numbers.
    pub(crate) unseen_nodes: BTreeMap<usize, String>,
    /// The choices that lead to the path.
    pub(crate) choices: Vec<String>,
    /// What else the verdict rests on.
    pub(crate) notes: IndexSet<String>,
}

#[derive(Debug, Clone)]
pub(crate) struct PacketPath {
    pub(crate) legs: Vec<Leg>,
    /// As the packet starts, and as it arrives.
    pub(crate) source: End,
    pub(crate) destination: End,
    /// The backend that a Service picked.
    pub(crate) backend: Option<String>,
    pub(crate) remarks: Remarks,
    /// What sets it apart from the path before it.
    pub(crate) differs_by: Option<Unknown>,
}

impl PacketPath {
    /// What may become of the `traffic` that was asked about.
    pub(crate) fn outcome(&self, traffic: &Traffic) -> Outcome {
        self.legs.iter().fold(Outcome::allowing(traffic), |so_far, leg| so_far.then(&leg.walk.outcome))
    }
}
