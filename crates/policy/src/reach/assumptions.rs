//! What an answer takes for granted about pods that the input does not show in full.

use std::collections::BTreeSet;

use calicogen_core::calico::AutomaticEndpoints;
use calicogen_core::net::Family;
use serde::Serialize;

use crate::model::{AddressOwner, Event, Model, PacketPath, Selectable};
use crate::objects::{Direction, Rule, Selection};
use crate::sets::Traffic;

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
    pub(super) fn notes(&self, path: &PacketPath, family: Family) -> Vec<String> {
        let ends = [path.source.endpoint, path.destination.endpoint];
        let read = [self.read_at(ends[0], Direction::Egress), self.read_at(ends[1], Direction::Ingress)].concat();
        let made = ends.into_iter().flat_map(|endpoint| self.made_about(endpoint, family));
        let notes = made.filter(|(fact, _)| read.contains(fact)).map(|(_, note)| note);
        let of_hosts = path.legs.iter().filter_map(|leg| self.made_about_host(&leg.event));
        notes.chain(of_hosts).collect::<BTreeSet<_>>().into_iter().collect()
    }

    fn made_about_host(&self, event: &Event) -> Option<String> {
        let &Event::Host { endpoint, .. } = event else { return None };
        let Selectable::Host(host) = self.model.selectables[endpoint?] else { return None };
        let node = self.model.state.network.nodes.named(&host.node)?;
        let lacks_labels = host.labels.get(AutomaticEndpoints::LABEL.0).is_some() && !node.has_all_labels;
        lacks_labels.then(|| format!("{} has only the labels that the input gives {}", host.name, host.node))
    }

    /// What the policies of one end may look at, of itself or of its peer.
    pub(crate) fn read_at(&self, endpoint: Option<usize>, direction: Direction) -> Vec<Fact> {
        let plan = self.model.plan(endpoint, direction);
        let sides = || self.model.rules(&plan).flat_map(Rule::sides);
        let reads_labels = self.selects_by_namespace_labels
            || sides().filter_map(|side| side.selection.as_ref()).any(Selection::reads_namespace_labels);
        let reads_address = sides().any(|side| side.nets.is_some());
        let facts = [reads_labels.then_some(Fact::NamespaceLabels), reads_address.then_some(Fact::Address)];
        facts.into_iter().flatten().collect()
    }

    /// What the input does not show of one end, each with a sentence on what is taken in its place.
    pub(crate) fn made_about(&self, endpoint: Option<usize>, family: Family) -> Vec<(Fact, String)> {
        let Some(pod) = endpoint.and_then(|it| self.model.pod(it)) else { return Vec::new() };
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

    /// A note for a question about a pod's own address, where clients are likelier to go through its Service and that
    /// can change the verdict: from outside the cluster, and from the pod itself.
    pub(super) fn note_on_service(&self, path: &PacketPath, port: &Traffic) -> Option<String> {
        let pod = self.model.pod(path.destination.endpoint?)?;
        let is_from_outside = path.source.owner == AddressOwner::Outside;
        let is_itself = path.source.endpoint == path.destination.endpoint && !pod.is_template;
        if path.backend.is_some() || !(is_from_outside || is_itself) {
            return None;
        }
        self.model.state.network.services.values().filter(|service| service.selects(pod)).find_map(|service| {
            let own = service.ports.iter().find(|own| own.on(pod).as_ref() == Some(port))?;
            let (to, number) = match own.node_port {
                _ if is_itself => (format!("svc/{}", service.name), own.port),
                node_port => ("a node's address".to_owned(), node_port?),
            };
            let service_port = Traffic::port(own.protocol, number);
            Some(format!(
                "this is about the pod's own address; for the way through its Service, ask for {to} on {service_port}"
            ))
        })
    }
}
