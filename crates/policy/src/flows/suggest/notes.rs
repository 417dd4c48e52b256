//! What a suggestion leaves out, or allows more widely than the flows need.

use calicogen_core::wording::escaped;
use std::collections::{BTreeMap, BTreeSet};
use strum::EnumMessage;

use serde::Serialize;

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

/// The kinds of note, in the order in which they are shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, EnumMessage, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(super) enum Topic {
    #[strum(
        message = "flows hide these addresses, so each rule allows the whole network but for pods; narrow its `nets`"
    )]
    HiddenAddress,
    #[strum(message = "flows hide the port or type of these, so the whole protocol is allowed")]
    HiddenPort,
    #[strum(message = "these have no stable label, so their selector fits whatever else has none")]
    NoLabels,
    #[strum(message = "no stable label tells these apart, so each gets the rules of all")]
    SameLabels,
    #[strum(message = "the selector of the first cannot leave out the second, which gets its rules too")]
    WideSelector,
    #[strum(message = "no flow that got through shows these workloads, so they keep only DNS")]
    SilentWorkload,
    #[strum(message = "these were denied, and get no rule")]
    Denied,
    #[strum(message = "no pod is at either end of these, and policies for hosts are not suggested")]
    NoPod,
    #[strum(message = "these are the cluster's own namespaces, and get policies only with -n")]
    SystemNamespace,
    #[strum(message = "no flow that got through shows these namespaces, so they get no policy")]
    NoFlows,
}

#[derive(Debug, Default)]
pub(super) struct Notes(BTreeMap<Topic, BTreeSet<String>>);

impl Notes {
    pub(super) fn add(&mut self, topic: Topic, item: impl ToString) {
        self.0.entry(topic).or_default().insert(escaped(item));
    }

    pub(super) fn finish(self) -> Vec<Note> {
        let note = |(topic, items): (Topic, BTreeSet<String>)| {
            let (kind, text) = (topic.into(), topic.get_message().unwrap_or_default());
            Note { kind, text, items: items.into_iter().collect() }
        };
        self.0.into_iter().map(note).collect()
    }
}
