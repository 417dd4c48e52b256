//! The files and documents that have no part in an answer.

use std::collections::HashSet;
use std::sync::Arc;

use calicogen_core::calico::node::NodeForm;

use crate::load::{PassedOver, PassedOverLog};
use crate::{Checked, Document, policy};

/// What is known of inputs before they are parsed.
pub(crate) struct Reading {
    pub(super) log: PassedOverLog,
    pub(super) has_folder: bool,
}

/// Which manifests an operation has a use for.
#[derive(Clone, Copy)]
pub(crate) enum Used {
    /// Those that `render` writes.
    Outputs,
    /// Those, and calicoctl's Nodes.
    Configuration,
    /// Those that any check reads.
    Checked,
    /// Those that a verdict on a connection depends on.
    Policy,
}

/// What was passed over in one set of inputs.
pub struct Omitted {
    /// The files and documents that were left out while reading.
    pub log: PassedOverLog,
    /// Whether a folder was among the inputs.
    pub has_folder: bool,
    pub(super) checked: Arc<Checked>,
    pub(super) used: Used,
}

impl Omitted {
    /// The manifests that were read, and that the operation has no use for.
    pub fn manifests(&self) -> Vec<&Document> {
        match self.used {
            Used::Outputs => self.checked.other_kinds().collect(),
            Used::Configuration => {
                let is_unused = |document: &&Document| NodeForm::of(&document.value) != Some(NodeForm::Calicoctl);
                self.checked.other_kinds().filter(is_unused).collect()
            }
            Used::Checked => self.checked.unchecked().collect(),
            Used::Policy => policy::irrelevant_manifests(&self.checked).collect(),
        }
    }

    /// An entry for each of those manifests, unless the log already has one for it.
    pub fn other_kinds(&self) -> impl Iterator<Item = PassedOver> {
        let logged: HashSet<_> = self.log.entries().iter().map(|entry| (&entry.file, entry.line)).collect();
        let manifests = self.manifests().into_iter().map(PassedOver::manifest);
        manifests.filter(move |entry| !logged.contains(&(&entry.file, entry.line)))
    }

    /// Everything, by category.
    pub fn all(&self) -> Vec<PassedOver> {
        let mut all: Vec<PassedOver> = self.log.entries().iter().cloned().chain(self.other_kinds()).collect();
        all.sort_by_key(|entry| entry.category);
        all
    }
}
