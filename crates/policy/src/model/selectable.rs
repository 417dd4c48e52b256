//! The objects that selectors choose among.

use compact_str::CompactString;
use std::net::IpAddr;

use rustc_hash::FxHashSet;

use crate::objects::{Host, Name, NamedPort, NetworkSet, Pod, PodNetwork, State};
use crate::sets::Traffic;

/// Something that a selector can select.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Selectable<'s> {
    Pod(&'s Pod),
    Host(&'s Host),
    Set(&'s NetworkSet),
}

impl<'s> Selectable<'s> {
    pub(crate) fn name(self) -> &'s Name {
        match self {
            Self::Pod(pod) => &pod.name,
            Self::Host(host) => &host.name,
            Self::Set(set) => &set.name,
        }
    }

    /// The addresses of an endpoint.
    pub(crate) fn own_addresses(self) -> &'s [IpAddr] {
        match self {
            Self::Pod(pod) => &pod.addresses,
            Self::Host(host) => &host.addresses,
            Self::Set(_) => &[],
        }
    }

    /// The ports that it declares under any of these names.
    pub(crate) fn ports_named(self, names: &[CompactString]) -> Traffic {
        let ports = match self {
            Self::Pod(pod) => &pod.ports,
            Self::Host(host) => &host.ports,
            Self::Set(_) => return Traffic::default(),
        };
        ports.iter().filter(|port| names.contains(&port.name)).map(NamedPort::traffic).collect()
    }

    pub(crate) fn as_pod(self) -> Option<&'s Pod> {
        if let Self::Pod(pod) = self { Some(pod) } else { None }
    }
}

/// Pods by name, then templates, hosts and network sets.
pub(super) fn selectables(state: &State) -> Vec<Selectable<'_>> {
    let pods = || state.pods.values().filter(|pod| pod.network == PodNetwork::Own);
    let template_of = |pod: &Pod| state.templates.get(&pod.workload_name());
    // A template adds nothing once there are pods of it. One whose labels they lack describes pods still to come.
    let has_replicas = |pod| template_of(pod).filter(|template: &&Pod| Pod::is_replica_of(pod, template));
    let has_replicas: FxHashSet<&Name> = pods().filter_map(has_replicas).map(|template| &template.name).collect();
    let templates = state.templates.values().filter(|pod| pod.network == PodNetwork::Own);
    let endpoints = pods().chain(templates.filter(|pod| !has_replicas.contains(&pod.name))).map(Selectable::Pod);
    endpoints
        .chain(state.hosts.values().map(Selectable::Host))
        .chain(state.network_sets.values().map(Selectable::Set))
        .collect()
}
