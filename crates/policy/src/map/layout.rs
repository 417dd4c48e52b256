//! Which pairs of parties a map holds, and where.

use std::ops::Range;

/// Endpoints come first among the parties, and then the outside ranges. Two of those make no pair, so a long list of
/// ranges costs no more than its length for each endpoint.
#[derive(Debug, Clone, Copy)]
pub(super) struct Layout {
    pub(super) endpoints: usize,
    pub(super) count: usize,
    pub(super) pairs: Pairs,
}

/// For one pair: the numbers of the walks at its two ends, and of the access that results.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Cell {
    pub(super) egress: u32,
    pub(super) ingress: u32,
    pub(super) access: u32,
}

/// The pairs that are wanted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Pairs {
    All,
    /// Only those of an endpoint and an outside range.
    WithOutside,
}

impl Layout {
    /// The parties that one party makes a pair with, in either direction.
    pub(super) fn peers(self, party: usize) -> Range<usize> {
        match self.pairs {
            _ if party >= self.endpoints => 0..self.endpoints,
            Pairs::All => 0..self.count,
            Pairs::WithOutside => self.endpoints..self.count,
        }
    }

    /// Every pair, in the order of [`Layout::index`].
    pub(super) fn all(self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.count).flat_map(move |from| self.peers(from).map(move |to| (from, to)))
    }

    pub(super) fn index(self, from: usize, to: usize) -> Option<usize> {
        let peers = self.peers(from);
        peers.contains(&to).then(|| self.start_of(from) + to - peers.start)
    }

    pub(super) fn size(self) -> usize {
        self.start_of(self.count)
    }

    fn start_of(self, from: usize) -> usize {
        from.min(self.endpoints) * self.peers(0).len() + from.saturating_sub(self.endpoints) * self.endpoints
    }
}
