//! Tables as one nftables script, for a host that forwards its pods' packets.
//!
//! Egress and ingress are two base chains, so a packet must be accepted by both. Each looks the pod's address up in a
//! verdict map and jumps to its table.

mod matches;
mod script;

pub(super) use script::{treatment_in_doubt, write};
