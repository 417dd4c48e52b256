//! What an answer takes for granted about pods that the input does not show in full.

use calicogen_core::net::Family;

use crate::model::{Model, Packets, Selectable};
use crate::objects::{Direction, Rule, Selection};

#[derive(Debug)]
pub(super) struct Assumptions<'m> {
    model: &'m Model<'m>,
    /// Whether some policy picks its pods by the labels of their namespace.
    selects_by_namespace_labels: bool,
}

impl<'m> Assumptions<'m> {
    pub(super) fn new(model: &'m Model<'m>) -> Self {
        let mut subjects = model.order.policies.iter().map(|ordered| &ordered.policy.subject);
        Self { model, selects_by_namespace_labels: subjects.any(Selection::reads_namespace_labels) }
    }

    /// One sentence for each assumption that the policies at either end may depend on.
    pub(super) fn notes(&self, packets: &Packets<'_>) -> Vec<String> {
        let (model, state) = (self.model, self.model.state);
        let plans = [(packets.source, Direction::Egress), (packets.destination, Direction::Ingress)]
            .map(|(end, direction)| model.plan(end.endpoint, direction));
        let sides = || plans.iter().flat_map(|plan| model.rules(plan)).flat_map(Rule::sides);
        let namespace_labels_matter = self.selects_by_namespace_labels
            || sides().filter_map(|side| side.selection.as_ref()).any(Selection::reads_namespace_labels);
        let missing_pools_matter = packets.family == Family::V4
            && !state.settings.pod_ranges.families().contains(Family::V4)
            && sides().any(|side| side.nets.is_some());

        let mut notes = Vec::new();
        for endpoint in [packets.source.endpoint, packets.destination.endpoint].into_iter().flatten() {
            let Selectable::Pod(pod) = model.selectables[endpoint] else { continue };
            let namespace = &pod.name.namespace;
            if namespace_labels_matter && !state.namespaces.contains_key(namespace) {
                notes.push(format!("the namespace {namespace} is not in the input, so its only label is its name"));
            }
            if missing_pools_matter && pod.addresses.is_empty() {
                notes.push("the input has no IP pool, so a pod without an address may have any private one".to_owned());
            }
        }
        notes.sort();
        notes.dedup();
        notes
    }
}
