//! Goes through every way to fill in what the input does not show.

/// A fact that a path depends on. Its text follows "it depends on", and says what to add to the input.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
pub(crate) enum Unknown {
    #[strum(to_string = "which node a pod is on; give the workload's `node`, or add the Pods or the cluster's Nodes")]
    Node,
    #[strum(to_string = "which replica it is; name one pod")]
    Replica,
    #[strum(to_string = "which node the packet reaches first; ask for a node's address and the node port")]
    EntryNode,
    #[strum(to_string = "which backend the Service picks; ask for one of its pods")]
    Backend,
    #[strum(to_string = "which IP pool a pod's address is from; give the workload's `addresses`")]
    Pool,
    #[strum(to_string = "whether two nodes share a subnet; give their addresses with the prefix length")]
    Subnet,
    #[strum(to_string = "whether an address is a node's; add the Nodes, or give its `address` under `nodes`")]
    NodeAddress,
    #[strum(to_string = "the data plane; give the Installation's `linuxDataplane`, or Felix's `nftablesMode`")]
    Dataplane,
    #[strum(to_string = "how the eBPF data plane forwards a node port, which is not modelled")]
    Ebpf,
}

#[derive(Debug, Clone, Copy)]
struct Choice {
    taken: usize,
    count: usize,
    about: Unknown,
}

/// A depth-first search by repetition: each run makes the choices of the one before it, up to the last that has an
/// option left, and takes that option.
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

    /// Prepares the next run, and gives the position and subject of the choice that differs in it. `None` at the end.
    pub(super) fn advance(&mut self) -> Option<(usize, Unknown)> {
        self.next = 0;
        let depth = self.made.iter().rposition(|choice| choice.taken + 1 < choice.count)?;
        self.made.truncate(depth + 1);
        self.made[depth].taken += 1;
        Some((depth, self.made[depth].about))
    }
}
