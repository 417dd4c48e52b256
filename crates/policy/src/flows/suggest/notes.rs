//! What a suggestion leaves out, or allows more widely than the flows need.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::text::escaped;

/// One thing to know before enforcing a suggestion.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Note {
    /// Its kind, for programs, such as `hidden-address`.
    pub kind: &'static str,
    /// A sentence that introduces the items.
    pub text: &'static str,
    /// The connections, workloads or namespaces that it is about.
    pub items: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Topic {
    HiddenAddress,
    HiddenPort,
    NoLabels,
    SameLabels,
    WideSelector,
    Silent,
    Denied,
    NoPod,
    System,
    NoFlows,
}

impl Topic {
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::HiddenAddress => (
                "hidden-address",
                "flows hide these addresses, so each rule allows the whole network but for pods; narrow its `nets`",
            ),
            Self::HiddenPort => {
                ("hidden-port", "flows hide the port or type of these, so the whole protocol is allowed")
            }
            Self::NoLabels => {
                ("no-labels", "these have no stable label, so their selector fits whatever else has none")
            }
            Self::SameLabels => ("same-labels", "no stable label tells these apart, so each gets the rules of all"),
            Self::WideSelector => {
                ("wide-selector", "the selector of the first cannot leave out the second, which gets its rules too")
            }
            Self::Silent => {
                ("silent-workload", "no flow that got through shows these workloads, so they keep only DNS")
            }
            Self::Denied => ("denied", "these were denied, and get no rule"),
            Self::NoPod => ("no-pod", "no pod is at either end of these, and policies for hosts are not suggested"),
            Self::System => {
                ("system-namespace", "these are the cluster's own namespaces, and get policies only with -n")
            }
            Self::NoFlows => ("no-flows", "no flow that got through shows these namespaces, so they get no policy"),
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Notes(BTreeMap<Topic, BTreeSet<String>>);

impl Notes {
    pub(super) fn add(&mut self, topic: Topic, item: impl ToString) {
        self.0.entry(topic).or_default().insert(escaped(item));
    }

    pub(super) fn finish(self) -> Vec<Note> {
        let note = |(topic, items): (Topic, BTreeSet<String>)| {
            let (kind, text) = topic.words();
            Note { kind, text, items: items.into_iter().collect() }
        };
        self.0.into_iter().map(note).collect()
    }
}
