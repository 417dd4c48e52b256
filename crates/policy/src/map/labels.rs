//! The words for a map's pairs and their traffic.

use calicogen_core::net::Family;
use calicogen_core::wording::escaped;

use super::matrix::{Access, Map};
use crate::sets::Traffic;

/// Traffic for people. What no pod may send is left unsaid where it would only break up a range.
pub(super) fn label(traffic: &Traffic, blocked: &Traffic) -> String {
    without_gaps(traffic, blocked).to_string()
}

pub(super) fn without_gaps(traffic: &Traffic, blocked: &Traffic) -> Traffic {
    let is_gap =
        |&&(first, last): &&(u32, u32)| traffic.contains(first.saturating_sub(1)) && traffic.contains(last + 1);
    traffic.union(&blocked.ranges().iter().filter(is_gap).copied().collect())
}

/// `a -> b`, with the family if that is IPv6.
pub(super) fn pair(from: &str, to: &str, family: Family) -> String {
    escaped(format!("{from} -> {to}{}", if family == Family::V6 { " (IPv6)" } else { "" }))
}

impl Map<'_> {
    /// The text of each access, by its number.
    pub(super) fn labels(&self) -> Vec<String> {
        let blocked = self.model.state.settings.blocked_egress();
        let text = |access: &Access| match (label(&access.allowed, &blocked), label(&access.undecided, &blocked)) {
            (allowed, _) if access.undecided.is_empty() => allowed,
            (_, undecided) if access.allowed.is_empty() => format!("undecided: {undecided}"),
            (allowed, undecided) => format!("{allowed}; undecided: {undecided}"),
        };
        self.accesses.iter().map(text).collect()
    }
}
