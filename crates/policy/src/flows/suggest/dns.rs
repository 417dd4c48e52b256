//! The cluster's DNS, which every pod keeps whether or not the flows show it asking.

use std::collections::BTreeMap;

use calicogen_core::net::Protocol;
use calicogen_core::selector::Selector;

use super::groups::{Group, Groups};
use crate::flows::log::Flows;
use crate::objects::equals;
use crate::sets::Traffic;

/// Whether a namespace is the cluster's own. An hour's flows do not show all that its pods need.
pub(super) fn is_system(namespace: &str) -> bool {
    ["kube-system", "calico-system", "calico-apiserver", "tigera-operator"].contains(&namespace)
        || namespace.starts_with("openshift-")
}

/// Pods that answer DNS queries.
#[derive(Debug)]
pub(super) struct Server<'a> {
    pub(super) namespace: &'a str,
    pub(super) selector: Selector,
    pub(super) ports: Traffic,
}

impl<'a> Server<'a> {
    /// Those that the flows show in the cluster's own namespaces, or else CoreDNS as kubeadm deploys it.
    /// That one is kept in any case if kube-system gets a default deny.
    pub(super) fn all(flows: &Flows, groups: &'a Groups, closes_kube_system: bool) -> Vec<Self> {
        let usual = || ("kube-system", equals("k8s-app", "kube-dns"), 53);
        let mut servers = BTreeMap::new();
        for connection in flows.connections.iter().filter(|connection| connection.reports.has_passed()) {
            let Some(group) = groups.of_end[connection.to as usize].group().map(|group| &groups.groups[group]) else {
                continue;
            };
            // OpenShift's DNS pods listen on 5353.
            let port = if group.namespace == "openshift-dns" { 5353 } else { 53 };
            if is_system(&group.namespace) && connection.port.traffic() == Traffic::port(Protocol::UDP, port) {
                let is_usual = group.namespace == "kube-system" && group.labels.get("k8s-app") == Some("kube-dns");
                let (namespace, selector, port) =
                    if is_usual { usual() } else { (group.namespace.as_str(), group.selector(), port) };
                servers.insert((namespace, selector), port);
            }
        }
        if servers.is_empty() || closes_kube_system {
            let (namespace, selector, port) = usual();
            servers.insert((namespace, selector), port);
        }
        let ports = |port| [Protocol::TCP, Protocol::UDP].into_iter().map(|it| Traffic::port(it, port)).collect();
        let server = |((namespace, selector), port)| Self { namespace, selector, ports: ports(port) };
        servers.into_iter().map(server).collect()
    }

    pub(super) fn is(&self, group: &Group) -> bool {
        group.namespace == self.namespace && self.selector.matches(&|key| group.labels.get(key))
    }
}
