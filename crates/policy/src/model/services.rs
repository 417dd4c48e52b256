//! The backends of each Service: those that its EndpointSlices list, or that its selector finds.

use std::sync::Arc;

use calicogen_core::selector::{Operator, Selector};
use rustc_hash::{FxHashMap, FxHashSet};

use super::selectable::Selectable;
use crate::objects::{EndpointSlice, Labels, Name, Pod, PodNetwork, Selection, Service, State, keys};
use crate::sets::Traffic;

#[derive(Debug, Default)]
pub(crate) struct Backends<'s> {
    pub(crate) service: Option<&'s Service>,
    pub(crate) slices: Vec<&'s EndpointSlice>,
    /// The endpoints that the selector finds and no slice can list, in ascending order of their numbers.
    pub(crate) selected: Vec<(usize, &'s Pod)>,
    /// The same for pods on their node's network.
    pub(crate) on_nodes: Vec<&'s Pod>,
}

impl Backends<'_> {
    /// Whether the selector says which pods belong to the Service.
    pub(crate) fn selector(&self) -> Option<&Labels> {
        self.service?.selector.as_ref()
    }

    /// The ports that a selected pod serves.
    pub(crate) fn ports_of(&self, pod: &Pod) -> Traffic {
        self.service.iter().flat_map(|service| &service.ports).filter_map(|port| port.on(pod)).collect()
    }
}

/// Every Service of which the input shows the backends. `select` gives the numbers of the objects that match.
pub(super) fn backends<'s>(
    state: &'s State,
    selectables: &[Selectable<'s>],
    select: impl Fn(&Selection) -> Vec<usize>,
) -> FxHashMap<Name, Backends<'s>> {
    let mut all: FxHashMap<_, Backends<'s>> = FxHashMap::default();
    for slice in state.slices.values() {
        let name = Name::new(&slice.name.namespace, &slice.service);
        let backends = all.entry(name).or_default();
        backends.slices.push(slice);
    }
    // This one stands for each Service that a rule names without a namespace.
    all.insert(Name::default(), Backends::default());
    let on_nodes = if state.network.services.is_empty() { FxHashMap::default() } else { pods_on_nodes(state) };
    for (name, service) in &state.network.services {
        if service.selector.is_none() && !all.contains_key(name) {
            let candidates = on_nodes.get("kube-system").filter(|_| *name == Service::of_api_server());
            let is_server = |pod: &&Pod| state.network.api_servers.contains_key(&pod.name);
            let on_nodes: Vec<_> = candidates.into_iter().flatten().copied().filter(is_server).collect();
            if !on_nodes.is_empty() {
                all.insert(name.clone(), Backends { service: Some(service), on_nodes, ..Backends::default() });
            }
            continue;
        }
        let backends = all.entry(name.clone()).or_default();
        backends.service = Some(service);
        let Some(selector) = &service.selector else { continue };
        let has_slices = !backends.slices.is_empty();
        let is_unlisted = |pod: &Pod| !has_slices || pod.addresses.is_empty();
        let pod = |number: usize| match selectables[number] {
            Selectable::Pod(pod) if is_unlisted(pod) => Some((number, pod)),
            _ => None,
        };
        backends.selected = select(&selection(name, selector)).into_iter().filter_map(pod).collect();
        backends.selected.sort_unstable_by_key(|&(number, _)| number);
        let candidates = on_nodes.get(name.namespace.as_str()).into_iter().flatten().copied();
        backends.on_nodes = candidates.filter(|pod| is_unlisted(pod) && pod.labels.includes(selector)).collect();
    }
    all
}

/// The host-network pods of each namespace, and the templates that have none yet.
fn pods_on_nodes(state: &State) -> FxHashMap<&str, Vec<&Pod>> {
    let is_on_node = |pod: &&Pod| pod.network == PodNetwork::Host;
    let workload = |pod: &Pod| Name::new(&pod.name.namespace, &pod.workload);
    let running: FxHashSet<Name> = state.pods.values().filter(is_on_node).map(workload).collect();
    let templates = state.templates.values().filter(|template| !running.contains(&template.name));
    let mut by_namespace: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for pod in state.pods.values().chain(templates).filter(is_on_node) {
        by_namespace.entry(pod.name.namespace.as_str()).or_default().push(pod);
    }
    by_namespace
}

fn selection(service: &Name, selector: &Labels) -> Selection {
    let labels = selector.iter().chain([(keys::NAMESPACE, service.namespace.as_str())]);
    let tests = labels.map(|(key, value)| Selector::Compare {
        key: key.into(),
        operator: Operator::Equals,
        value: value.into(),
    });
    Selection { labels: Some(Arc::new(Selector::And(tests.collect()))), ..Selection::default() }
}
