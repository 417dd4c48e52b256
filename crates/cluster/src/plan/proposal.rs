//! The changes that a run proposes, with all that the guards and checks judge them by.

use std::collections::HashMap;

use calicogen_core::{Document, Kind};
use serde_json::Value;

use super::change::Change;
use super::desired::DesiredState;
use super::snapshot::Snapshot;
use crate::client::Api;
use crate::job::Job;
use crate::lister::Lister;
use crate::object::Object;
use crate::survey::Survey;

pub(super) struct Proposal<'a> {
    pub(super) api: &'a Api,
    pub(super) job: &'a Job<'a>,
    pub(super) survey: &'a Survey,
    pub(super) desired_state: &'a DesiredState<'a>,
    pub(super) snapshot: &'a Snapshot,
    pub(super) changes: &'a [Change<'a>],
    /// Whether the cluster had no Calico when the run began. By a later plan, the run's own calico-node may be up.
    pub(super) brings_calico: bool,
}

impl<'a> Proposal<'a> {
    pub(super) fn lister(&self) -> Lister<'a> {
        Lister::new(self.api, self.survey.api)
    }

    pub(super) fn change_of(&self, kind: Kind, name: &str) -> Option<&'a Change<'a>> {
        self.changes.iter().find(|change| change.object().is_named(kind, name))
    }

    /// What the Installation of this name sets a field of `calicoNetwork` to, before the changes and after them.
    pub(super) fn network_setting(&self, installation: &str, key: &str) -> [Option<&'a str>; 2] {
        let before = if installation == "overlay" { &self.survey.overlay } else { &self.survey.installation };
        let after = self.change_of(Kind::Installation, installation).map_or(before, |change| &change.after);
        [before, after].map(|side| side.as_ref()?.at("/spec/calicoNetwork")[key].as_str())
    }

    /// The same setting as the operator reads it: from the overlay, or else from the default Installation.
    pub(super) fn effective_setting(&self, key: &str) -> [Option<&'a str>; 2] {
        let [overlay, base] = ["overlay", "default"].map(|name| self.network_setting(name, key));
        [overlay[0].or(base[0]), overlay[1].or(base[1])]
    }
}

/// An object as a document for the checks, with its file and line if the `input` has one of its title.
pub(super) fn placed(object: Value, input: &HashMap<String, &Document>) -> Document {
    match input.get(&object.title()) {
        Some(written) => Document::new(object, written.origin.clone(), written.provenance),
        None => Document::unwritten(object),
    }
}
