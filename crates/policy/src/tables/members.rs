//! What a named set holds.

use crate::objects::Name;
use crate::sets::{Addresses, Traffic};

/// A set of addresses, or of addresses with ports.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Set {
    /// What it stands for, such as its selector.
    pub description: String,
    /// Whether a packet's protocol and port must match too: the port on the same side as the address.
    pub has_ports: bool,
    /// The members, one item for each distinct list of ports.
    pub members: Vec<Members>,
}

/// The members of a [`Set`] that have the same ports.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Members {
    /// Everything, in a set without ports.
    pub ports: Traffic,
    /// Their addresses.
    pub addresses: Addresses,
    /// The workloads among them that have no address yet, sorted.
    pub unaddressed: Vec<Name>,
}

impl Members {
    pub(super) fn is_empty(&self) -> bool {
        self.ports.is_empty() || (self.addresses.is_empty() && self.unaddressed.is_empty())
    }

    pub(super) fn is_among(&self, other: &Self) -> bool {
        other.ports.covers(&self.ports)
            && other.addresses.covers(&self.addresses)
            && self.unaddressed.iter().all(|name| other.unaddressed.binary_search(name).is_ok())
    }
}

impl Set {
    /// The members that `other` lacks, or has with other ports.
    pub fn without(&self, other: &Self) -> Vec<Members> {
        let remainder = |members: &Members| {
            let mut members = members.clone();
            if let Some(same) = other.members.iter().find(|other| other.ports == members.ports) {
                members.addresses = members.addresses.without(&same.addresses);
                members.unaddressed.retain(|name| same.unaddressed.binary_search(name).is_err());
            }
            members
        };
        self.members.iter().map(remainder).filter(|members| !members.is_empty()).collect()
    }
}
