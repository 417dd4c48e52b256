//! Finds the nodes that a selector matches, without trying every node for every rack.

use rustc_hash::FxHashMap;

use crate::calico::node::Nodes;
use crate::calico::selector::{Operator, Selector};

/// Nodes, by their labels.
pub(crate) struct Selection<'a> {
    pub(super) nodes: &'a Nodes,
    /// By a label's key and value, and by its key alone.
    having: FxHashMap<(&'a str, Option<&'a str>), Vec<usize>>,
}

impl<'a> Selection<'a> {
    pub(crate) fn new(nodes: &'a Nodes) -> Self {
        let mut having: FxHashMap<_, Vec<usize>> = FxHashMap::default();
        for (position, node) in nodes.iter().enumerate() {
            for (key, value) in &node.settings.labels {
                having.entry((key.as_str(), Some(value.as_str()))).or_default().push(position);
                having.entry((key.as_str(), None)).or_default().push(position);
            }
        }
        Self { nodes, having }
    }

    /// The positions of the nodes that match, in order. As in confd, a selector that does not parse matches none.
    pub(crate) fn matching(&self, text: &str) -> Vec<usize> {
        let Ok(selector) = Selector::parse(text) else { return Vec::new() };
        let matches = |&position: &usize| self.nodes[position].matches(&selector);
        match self.candidates(&selector) {
            Some(candidates) => candidates.iter().copied().filter(matches).collect(),
            None => (0..self.nodes.len()).filter(matches).collect(),
        }
    }

    /// The fewest nodes that have a label which the selector requires.
    fn candidates<'s>(&'s self, selector: &'s Selector) -> Option<&'s [usize]> {
        let having: &FxHashMap<(&str, Option<&str>), Vec<usize>> = &self.having;
        let label = match selector {
            Selector::Has(key) => (key.as_str(), None),
            Selector::Compare { key, operator: Operator::Equals, value } => (key.as_str(), Some(value.as_str())),
            Selector::And(parts) => {
                return parts.iter().filter_map(|part| self.candidates(part)).min_by_key(|found| found.len());
            }
            _ => return None,
        };
        Some(having.get(&label).map_or(&[], Vec::as_slice))
    }
}
