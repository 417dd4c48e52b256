//! What an answer takes for granted about pods that the input does not show in full.

use std::collections::BTreeSet;

use calicogen_core::net::Family;
use serde::Serialize;

use crate::model::{Model, Packets, Selectable};
use crate::objects::{Direction, Rule, Selection};

/// Something about a pod that policies may look at.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub(crate) enum Fact {
    NamespaceLabels,
    Address,
}

#[derive(Debug)]
pub(crate) struct Assumptions<'m> {
    model: &'m Model<'m>,
    /// Whether some policy picks its pods by the labels of their namespace.
    selects_by_namespace_labels: bool,
}

impl<'m> Assumptions<'m> {
    pub(crate) fn new(model: &'m Model<'m>) -> Self {
        let mut subjects = model.order.policies.iter().map(|ordered| &ordered.policy.subject);
        Self { model, selects_by_namespace_labels: subjects.any(Selection::reads_namespace_labels) }
    }

    /// One sentence for each assumption that the policies at either end may depend on.
    pub(super) fn notes(&self, packets: &Packets<'_>) -> Vec<String> {
        let (ends, family) = ([packets.source.endpoint, packets.destination.endpoint], packets.family);
        let read = [self.read_at(ends[0], Direction::Egress), self.read_at(ends[1], Direction::Ingress)].concat();
        let made = ends.into_iter().flat_map(|endpoint| self.made_about(endpoint, family));
        let notes: BTreeSet<String> = made.filter(|(fact, _)| read.contains(fact)).map(|(_, note)| note).collect();
        notes.into_iter().collect()
    }

    /// What the policies of one end may look at, of itself or of its peer.
    pub(crate) fn read_at(&self, endpoint: Option<usize>, direction: Direction) -> Vec<Fact> {
        let plan = self.model.plan(endpoint, direction);
        let sides = || self.model.rules(&plan).flat_map(Rule::sides);
        let reads_labels = self.selects_by_namespace_labels
            || sides().filter_map(|side| side.selection.as_ref()).any(Selection::reads_namespace_labels);
        let reads_address = sides().any(|side| side.nets.is_some());
        reads_labels
            .then_some(Fact::NamespaceLabels)
            .into_iter()
            .chain(reads_address.then_some(Fact::Address))
            .collect()
    }

    /// What the input does not show of one end, each with a sentence on what is taken in its place.
    pub(crate) fn made_about(&self, endpoint: Option<usize>, family: Family) -> Vec<(Fact, String)> {
        let Some(Selectable::Pod(pod)) = endpoint.map(|it| self.model.selectables[it]) else { return Vec::new() };
        let (state, namespace, mut made) = (self.model.state, &pod.name.namespace, Vec::new());
        if !state.namespaces.contains_key(namespace) {
            let note = format!("the namespace {namespace} is not in the input, so its only label is its name");
            made.push((Fact::NamespaceLabels, note));
        }
        if family == Family::V4 && pod.addresses.is_empty() && !state.settings.pod_ranges.families().contains(family) {
            let note = "the input has no IP pool, so a pod without an address may have any private one";
            made.push((Fact::Address, note.to_owned()));
        }
        made
    }
}
