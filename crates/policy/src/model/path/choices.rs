//! Goes through every way to fill in what the input does not show.

use std::fmt;

/// A fact that a path depends on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unknown {
    Node,
    Replica,
    EntryNode,
    Backend,
    Pool,
    Subnet,
    NodeAddress,
    Dataplane,
    Ebpf,
}

/// What the verdict depends on, and what to add.
impl fmt::Display for Unknown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Node => "which node a pod is on; give the workload's `node`, or add the Pods or the cluster's Nodes",
            Self::Replica => "which replica it is; name one pod",
            Self::EntryNode => "which node the packet reaches first; ask for a node's address and the node port",
            Self::Backend => "which backend the Service picks; ask for one of its pods",
            Self::Pool => "which IP pool a pod's address is from; give the workload's `addresses`",
            Self::Subnet => "whether two nodes share a subnet; give their addresses with the prefix length",
            Self::NodeAddress => "whether an address is a node's; add the Nodes, or give its `address` under `nodes`",
            Self::Dataplane => "the data plane; give the Installation's `linuxDataplane`, or Felix's `nftablesMode`",
            Self::Ebpf => "how the eBPF data plane forwards a node port, which is not modelled",
        })
    }
}

#[derive(Debug, Clone, Copy)]
struct Choice {
    taken: usize,
    count: usize,
    about: Unknown,
}

/// The choices of one run. The next run repeats them, with the last that has an option left moved on by one.
#[derive(Debug, Default)]
pub(super) struct Choices {
    made: Vec<Choice>,
    next: usize,
}

impl Choices {
    /// One of `count` options.
    pub(super) fn pick(&mut self, count: usize, about: Unknown) -> usize {
        if self.next == self.made.len() {
            self.made.push(Choice { taken: 0, count, about });
        }
        self.next += 1;
        self.made[self.next - 1].taken
    }

    /// Prepares the next run, and gives the depth and subject of the choice that it makes otherwise. `None` at the end.
    pub(super) fn advance(&mut self) -> Option<(usize, Unknown)> {
        self.next = 0;
        let depth = self.made.iter().rposition(|choice| choice.taken + 1 < choice.count)?;
        self.made.truncate(depth + 1);
        self.made[depth].taken += 1;
        Some((depth, self.made[depth].about))
    }
}
