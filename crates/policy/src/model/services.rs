//! The backends of each Service: those that its EndpointSlices list, or that its selector finds.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::selectable::Selectable;
use crate::group::{Grouped, grouped};
use crate::objects::{EndpointSlice, Labels, Name, Pod, PodNetwork, Selection, Service, State, all_of, equals, keys};
use crate::sets::Traffic;

#[derive(Debug, Default)]
pub(crate) struct Backends<'s> {
    pub(crate) service: Option<&'s Service>,
    pub(crate) slices: Vec<&'s EndpointSlice>,
    /// The endpoints that the selector finds and no slice can list, in ascending order of their numbers.
    pub(crate) selected: Vec<(usize, &'s Pod)>,
    /// The same for pods on their node's network.
    pub(crate) host_network: Vec<&'s Pod>,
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
        all.entry(Name::new(&slice.name.namespace, &slice.service)).or_default().slices.push(slice);
    }
    // This one stands for each Service that a rule names without a namespace.
    all.insert(Name::default(), Backends::default());
    let host_network = if state.network.services.is_empty() { Grouped::default() } else { host_network_pods(state) };
    for (name, service) in &state.network.services {
        if service.selector.is_none() && !all.contains_key(name) {
            let candidates = host_network.get("kube-system").filter(|_| *name == Service::of_api_server());
            let is_server = |pod: &&Pod| state.network.details(pod).is_some_and(|it| it.api_server_port.is_some());
            let host_network: Vec<_> = candidates.into_iter().flatten().copied().filter(is_server).collect();
            if !host_network.is_empty() {
                all.insert(name.clone(), Backends { service: Some(service), host_network, ..Backends::default() });
            }
            continue;
        }
        let backends = all.entry(name.clone()).or_default();
        backends.service = Some(service);
        let Some(selector) = &service.selector else { continue };
        let has_slices = !backends.slices.is_empty();
        let is_unlisted = |pod: &Pod| !has_slices || pod.addresses.is_empty();
        let pod = |number: usize| Some((number, selectables[number].as_pod().filter(|pod| is_unlisted(pod))?));
        backends.selected = select(&selection(name, selector)).into_iter().filter_map(pod).collect();
        backends.selected.sort_unstable_by_key(|&(number, _)| number);
        let candidates = host_network.get(name.namespace.as_str()).into_iter().flatten().copied();
        backends.host_network = candidates.filter(|pod| is_unlisted(pod) && service.selects(pod)).collect();
    }
    all
}

/// The host-network pods of each namespace, and the templates that have none yet.
fn host_network_pods(state: &State) -> Grouped<&str, &Pod> {
    let is_on_node = |pod: &&Pod| pod.network == PodNetwork::Host;
    let running: FxHashSet<Name> = state.pods.values().filter(is_on_node).map(Pod::workload_name).collect();
    let templates = state.templates.values().filter(|template| !running.contains(&template.name));
    grouped(state.pods.values().chain(templates).filter(is_on_node).map(|pod| (pod.name.namespace.as_str(), pod)))
}

fn selection(service: &Name, selector: &Labels) -> Selection {
    let labels = selector.iter().chain([(keys::NAMESPACE, service.namespace.as_str())]);
    let tests = labels.map(|(key, value)| equals(key, value)).collect();
    Selection { labels: all_of(tests).map(Arc::new), ..Selection::default() }
}
