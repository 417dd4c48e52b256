//! The state of a packet on its way through the nodes, and the record of its hops.

use super::chains::{ChainWalk, Packet};
use super::finder::Query;
use super::kube_proxy::PendingDnat;
use super::nodes::Node;
use super::packet_path::{Event, Leg};
use super::placing::{PlacedEnd, Placer};
use crate::model::plan::Cause;
use crate::model::walk::{Outcome, Walk};
use crate::objects::Direction;

/// Why a traversal ends before its destination.
pub(super) enum Halt {
    /// The last leg says why.
    Stopped,
    /// The choices contradict each other.
    Impossible,
}

/// The packets of a query on their way, and the legs that they have behind them.
pub(super) struct Traversal<'a, 'm> {
    pub(super) query: &'a Query<'a, 'm>,
    pub(super) placer: Placer<'a, 'm>,
    pub(super) packet: Packet,
    /// The owners of the packet's source and destination addresses, as NAT has left them so far.
    pub(super) sender: PlacedEnd,
    pub(super) receiver: PlacedEnd,
    pub(super) dnat: Option<PendingDnat<'m>>,
    pub(super) backend: Option<String>,
    /// Egress until the packet has left its source's node.
    pub(super) side: Direction,
    pub(super) legs: Vec<Leg>,
}

impl<'a, 'm> Traversal<'a, 'm> {
    pub(super) fn node(&self, number: usize) -> &'a Node<'m> {
        self.placer.finder.nodes.node(number)
    }

    pub(super) fn push(&mut self, event: Event, node: Option<usize>, mut walk: Walk) {
        let Packet { source, destination, traffic, .. } = &self.packet;
        if traffic != self.query.traffic {
            walk.restate_for(self.query.traffic);
        }
        let unaddressed = [source, destination].map(|end| end.address().is_none().then_some(end.owner));
        let (source, destination, traffic) = (source.address(), destination.address(), traffic.clone());
        self.legs.push(Leg { event, side: self.side, node, source, destination, unaddressed, traffic, walk });
    }

    /// A hop that filters nothing.
    pub(super) fn pass(&mut self, event: Event, node: usize) {
        self.push(event, Some(node), Walk { outcome: Outcome::allowing(&self.packet.traffic), steps: Vec::new() });
    }

    /// An end at which no policy applies.
    pub(super) fn exempt(&mut self, direction: Direction, node: Option<usize>, cause: Cause) {
        self.side = direction;
        self.push(Event::Own(direction), node, ChainWalk::new(&self.packet).exempt(cause));
    }
}
