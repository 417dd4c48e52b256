//! What to fetch from a cluster.

use calicogen_core::CALICO_API;

/// A kind of object that verdicts depend on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct LiveKind {
    /// Its `apiVersion`. Calico's kinds are wanted as Calico shows them, whichever group holds them.
    pub api_version: &'static str,
    /// Its `kind`.
    pub kind: &'static str,
    /// Its name in API paths.
    pub plural: &'static str,
}

const fn live(api_version: &'static str, kind: &'static str, plural: &'static str) -> LiveKind {
    LiveKind { api_version, kind, plural }
}

/// The kinds to list in a cluster. A cluster need not serve them all.
pub const LIVE_KINDS: &[LiveKind] = &[
    live("v1", "Namespace", "namespaces"),
    live("v1", "ServiceAccount", "serviceaccounts"),
    live("v1", "Pod", "pods"),
    live("discovery.k8s.io/v1", "EndpointSlice", "endpointslices"),
    live(super::KUBERNETES_POLICY_API, "NetworkPolicy", "networkpolicies"),
    live("policy.networking.k8s.io/v1alpha2", "ClusterNetworkPolicy", "clusternetworkpolicies"),
    live("policy.networking.k8s.io/v1alpha1", "AdminNetworkPolicy", "adminnetworkpolicies"),
    live("policy.networking.k8s.io/v1alpha1", "BaselineAdminNetworkPolicy", "baselineadminnetworkpolicies"),
    live(CALICO_API, "Tier", "tiers"),
    live(CALICO_API, "NetworkPolicy", "networkpolicies"),
    live(CALICO_API, "GlobalNetworkPolicy", "globalnetworkpolicies"),
    live(CALICO_API, "StagedNetworkPolicy", "stagednetworkpolicies"),
    live(CALICO_API, "StagedGlobalNetworkPolicy", "stagedglobalnetworkpolicies"),
    live(CALICO_API, "StagedKubernetesNetworkPolicy", "stagedkubernetesnetworkpolicies"),
    live(CALICO_API, "NetworkSet", "networksets"),
    live(CALICO_API, "GlobalNetworkSet", "globalnetworksets"),
    live(CALICO_API, "HostEndpoint", "hostendpoints"),
    live(CALICO_API, "IPPool", "ippools"),
    live(CALICO_API, "FelixConfiguration", "felixconfigurations"),
];
