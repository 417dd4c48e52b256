//! A set of address ranges that answers in logarithmic time.

use crate::calico::net::Cidr;

/// The outermost of some ranges, in order. Two CIDRs are either nested or apart, so these are all apart.
#[derive(Debug, Default)]
pub(super) struct Ranges(Vec<Cidr>);

impl<C: Into<Cidr>> FromIterator<C> for Ranges {
    fn from_iter<I: IntoIterator<Item = C>>(ranges: I) -> Self {
        let mut ranges: Vec<Cidr> = ranges.into_iter().map(|range| range.into().masked()).collect();
        ranges.sort_by_key(|range| (range.first(), range.prefix_len()));
        ranges.dedup_by(|inner, outer| outer.contains(*inner));
        Self(ranges)
    }
}

impl Ranges {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The ranges of the same family as `cidr`.
    pub(super) fn like(&self, cidr: Cidr) -> &[Cidr] {
        let (ipv4, ipv6) = self.0.split_at(self.0.partition_point(|range| range.first().is_ipv4()));
        if cidr.first().is_ipv4() { ipv4 } else { ipv6 }
    }

    /// The first range that shares an address with `cidr`.
    pub(super) fn overlapping(&self, cidr: Cidr) -> Option<Cidr> {
        let first_not_below = self.0.partition_point(|range| range.last() < cidr.first());
        self.0.get(first_not_below).copied().filter(|range| range.overlaps(cidr))
    }

    /// The range that holds all of `cidr`.
    pub(super) fn containing(&self, cidr: Cidr) -> Option<Cidr> {
        self.overlapping(cidr).filter(|range| range.contains(cidr))
    }
}

#[cfg(test)]
mod tests {
    use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

    use proptest::prelude::*;

    use super::*;

    /// Ranges in a small space of each family, so that they often meet.
    fn cidr() -> impl Strategy<Value = Cidr> {
        (any::<bool>(), any::<u8>(), 0..=8_u8).prop_map(|(is_ipv4, top, prefix_len)| {
            let address: IpAddr = if is_ipv4 {
                Ipv4Addr::new(top, 0, 0, 0).into()
            } else {
                Ipv6Addr::from(u128::from(top) << 120).into()
            };
            Cidr::new(address, prefix_len).unwrap()
        })
    }

    proptest! {
        #[test]
        fn agrees_with_trying_every_range(all in prop::collection::vec(cidr(), 0..6), probe in cidr()) {
            let ranges: Ranges = all.iter().copied().collect();
            prop_assert_eq!(ranges.overlapping(probe).is_some(), all.iter().any(|range| range.overlaps(probe)));
            prop_assert_eq!(ranges.containing(probe).is_some(), all.iter().any(|range| range.contains(probe)));
        }
    }
}
