//! The sections of an inventory.

use crate::calico::kind::Kind;

/// A top-level key that renders one kind. An operator kind's section describes one resource; the others map names to
/// entries.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Section {
    /// The key.
    pub key: &'static str,
    /// What it renders. A policy with `staged: true` renders as this kind's twin.
    pub kind: Kind,
}

/// Every section, in rendering order.
pub const SECTIONS: &[Section] = &[
    Section { key: "installation", kind: Kind::Installation },
    Section { key: "api_server", kind: Kind::APIServer },
    Section { key: "imageset", kind: Kind::ImageSet },
    Section { key: "goldmane", kind: Kind::Goldmane },
    Section { key: "whisker", kind: Kind::Whisker },
    Section { key: "network_policies", kind: Kind::NetworkPolicy },
    Section { key: "global_network_policies", kind: Kind::GlobalNetworkPolicy },
    Section { key: "network_sets", kind: Kind::NetworkSet },
    Section { key: "global_network_sets", kind: Kind::GlobalNetworkSet },
    Section { key: "ip_pools", kind: Kind::IPPool },
    Section { key: "bgp_peers", kind: Kind::BGPPeer },
    Section { key: "bgp_configurations", kind: Kind::BGPConfiguration },
    Section { key: "tiers", kind: Kind::Tier },
    Section { key: "host_endpoints", kind: Kind::HostEndpoint },
    Section { key: "bgp_filters", kind: Kind::BGPFilter },
    Section { key: "felix_configurations", kind: Kind::FelixConfiguration },
    Section { key: "ip_reservations", kind: Kind::IPReservation },
];

impl Section {
    /// Whether some section has this key.
    pub fn is_key(key: &str) -> bool {
        SECTIONS.iter().any(|section| section.key == key)
    }

    /// The section that renders a kind, enforced or staged.
    pub fn of(kind: Kind) -> Option<&'static Self> {
        SECTIONS.iter().find(|section| section.kind == kind || section.kind.twin() == Some(kind))
    }
}
