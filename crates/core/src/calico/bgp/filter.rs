//! What a session's BGPFilters do to the blocks of a pool. See confd/pkg/resource/template/template_funcs.go.

use super::pools::PodPool;
use crate::calico::directions::Direction;
use crate::calico::document::Document;
use crate::calico::field::Field;
use crate::calico::net::{Cidr, Family};

/// A filter's rule that keeps every block of a pool from passing.
#[derive(Debug, Clone)]
pub struct Rejection<'a> {
    /// The BGPFilter.
    pub filter: &'a Document,
    /// The rule in it.
    pub rule: Field<'a>,
}

/// The blocks of one pool on their way into or out of a session.
pub(super) struct Advertisement<'p, 'a> {
    pub(super) pool: &'p PodPool<'a>,
    /// Egress is export.
    pub(super) direction: Direction,
    pub(super) is_internal: bool,
    /// Whether they came from a peer.
    pub(super) is_learned: bool,
}

/// What the filters decide.
pub(super) enum Verdict<'a> {
    /// Some block may be accepted.
    Accepted,
    Rejected(Box<Rejection<'a>>),
    /// No rule accepts any block, and Calico's own rules come next.
    Undecided,
}

/// Which blocks a condition holds for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Match {
    Never,
    Perhaps,
    Always,
}

impl Match {
    fn of(is_so: bool) -> Self {
        if is_so { Self::Always } else { Self::Never }
    }

    fn negated(self) -> Self {
        if self == Self::Perhaps { self } else { Self::of(self == Self::Never) }
    }
}

impl<'a> Advertisement<'_, 'a> {
    /// A filter that is `None` is named and not among the objects, so it may accept anything.
    pub(super) fn verdict(&self, filters: &[Option<&'a Document>]) -> Verdict<'a> {
        let key = match (self.direction, self.pool.family) {
            (Direction::Ingress, Family::V4) => "importV4",
            (Direction::Ingress, Family::V6) => "importV6",
            (Direction::Egress, Family::V4) => "exportV4",
            (Direction::Egress, Family::V6) => "exportV6",
        };
        for filter in filters {
            let Some(filter) = filter else { return Verdict::Accepted };
            for rule in filter.spec().get(key).items() {
                match (self.holds(&rule), rule.get("action").is("Reject")) {
                    (Match::Always, true) => return Verdict::Rejected(Box::new(Rejection { filter, rule })),
                    (Match::Always | Match::Perhaps, false) => return Verdict::Accepted,
                    _ => {}
                }
            }
        }
        Verdict::Undecided
    }

    fn holds(&self, rule: &Field<'_>) -> Match {
        let condition = |(key, value): (&str, Field<'_>)| match key {
            "action" | "operations" | "matchOperator" | "prefixLength" => Match::Always,
            _ if !value.is_set() => Match::Always,
            "cidr" => self.is_in_range(rule).unwrap_or(Match::Perhaps),
            "source" => Match::of(self.is_learned),
            "peerType" => Match::of(value.is("iBGP") == self.is_internal),
            _ => Match::Perhaps,
        };
        rule.entries().map(condition).min().unwrap_or(Match::Always)
    }

    fn is_in_range(&self, rule: &Field<'_>) -> Option<Match> {
        let range = Cidr::parse(rule.get("cidr").as_str()?).ok()?.masked();
        let (pool, block) = (self.pool.cidr()?, self.pool.pool.as_ref()?.block_size()?);
        let (length, operator) = (i64::from(range.prefix_len()), rule.get("matchOperator").as_str()?);
        let (shortest, longest) = match operator {
            "In" | "NotIn" => (rule.dig("prefixLength.min").as_i64(), rule.dig("prefixLength.max").as_i64()),
            _ => (None, Some(length)),
        };
        let fits = block >= length.max(shortest.unwrap_or(0)) && longest.is_none_or(|longest| block <= longest);
        let holds = match fits && range.overlaps(pool) {
            true if !range.contains(pool) => Match::Perhaps,
            is_so => Match::of(is_so),
        };
        Some(if operator.starts_with("Not") { holds.negated() } else { holds })
    }
}
