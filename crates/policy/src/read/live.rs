//! What to fetch from a cluster, and how its objects differ from written ones.

use calicogen_core::{CALICO_API, Document, STORAGE_API};

use crate::objects::{Name, Object, PolicyKey};

/// A kind of object that verdicts depend on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct LiveKind {
    /// Its `apiVersion`. Calico's kinds may be fetched from `crd.projectcalico.org/v1` instead.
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

/// Before 3.32 Calico stores a policy as `TIER.NAME`. For such a one: its key, and the key without the tier.
pub(super) fn stored_name(document: &Document, object: &Object) -> Option<(PolicyKey, PolicyKey)> {
    let Object::Policy(policy) = object else { return None };
    let key = &policy.key;
    let written = key.name.name.strip_prefix(policy.tier.as_str())?.strip_prefix('.')?;
    let written = PolicyKey { name: Name::new(&key.name.namespace, written), ..key.clone() };
    (document.api_version() == STORAGE_API).then(|| (key.clone(), written))
}
