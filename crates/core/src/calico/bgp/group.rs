//! Nodes that BGP treats alike, and one end of a session.

use std::net::Ipv4Addr;

use crate::calico::net::Family;

/// Nodes that are in the same AS, peerings and pools, so that each has the same sessions and learns the same routes.
#[derive(Debug, Clone)]
pub struct Group {
    /// Their positions among the known nodes, in order.
    pub members: Vec<usize>,
    pub(super) traits: Traits,
}

/// All that the members of a group have in common. Peerings and pools are given by position, in order.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Traits {
    /// Their own, in place of the cluster's.
    pub(super) as_number: Option<u32>,
    pub(super) cluster_id: Option<Ipv4Addr>,
    /// Their own, in place of the cluster's.
    pub(super) listen_port: Option<u16>,
    pub(super) families: Vec<Family>,
    /// The peerings with nodes that they are the near end of.
    pub(super) near_end_of: Vec<usize>,
    pub(super) far_end_of: Vec<usize>,
    /// For each peering with an outside router, the first that passes routes in the same way.
    pub(super) outside: Vec<usize>,
    pub(super) pools: Vec<usize>,
}

impl Group {
    /// Whether its members are route reflectors.
    pub fn reflects(&self) -> bool {
        self.traits.cluster_id.is_some()
    }

    pub(super) fn speaks(&self, family: Family) -> bool {
        self.traits.families.contains(&family)
    }
}

/// One end of a session: a `protocol bgp` in BIRD's configuration.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct End {
    /// The position of the peering that it comes from; `None` for the mesh.
    pub peering: Option<usize>,
    /// The AS number that this end gives as its own.
    pub local_as: u32,
    /// The AS number that it expects of the other end, or 0 if its BGPPeer names none.
    pub remote_as: u32,
    /// Whether this end reflects routes, and takes the other for its client.
    pub has_client: bool,
    pub(super) port: Option<u16>,
    pub(super) allows_own_as: bool,
    pub(super) has_password: bool,
}

impl End {
    /// Whether it is iBGP.
    pub fn is_internal(self) -> bool {
        self.local_as == self.remote_as
    }

    /// Whether each of the two has the AS number that the other expects.
    pub(super) fn agrees_with(self, other: Self) -> bool {
        (self.local_as, self.remote_as) == (other.remote_as, other.local_as)
    }
}
