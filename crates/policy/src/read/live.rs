//! What to fetch from a cluster.

use calicogen_core::Kind;

pub(super) const KUBERNETES_POLICY_API: &str = "networking.k8s.io/v1";

const KUBERNETES_KINDS: &[(&str, &str)] = &[
    ("v1", "Namespace"),
    ("v1", "ServiceAccount"),
    ("v1", "Pod"),
    ("v1", "Service"),
    ("v1", "Node"),
    ("discovery.k8s.io/v1", "EndpointSlice"),
    (KUBERNETES_POLICY_API, "NetworkPolicy"),
    ("policy.networking.k8s.io/v1alpha2", "ClusterNetworkPolicy"),
    ("policy.networking.k8s.io/v1alpha1", "AdminNetworkPolicy"),
    ("policy.networking.k8s.io/v1alpha1", "BaselineAdminNetworkPolicy"),
];

/// The `apiVersion` and `kind` of what to list in a cluster, which need not serve them all. Calico's kinds are wanted as
/// Calico shows them, whichever group holds them.
pub const LIVE_KINDS: &[(&str, &str)] = &{
    let mut kinds = [("", ""); KUBERNETES_KINDS.len() + Kind::READ_FOR_VERDICTS.len()];
    let (of_kubernetes, of_calico) = kinds.split_at_mut(KUBERNETES_KINDS.len());
    of_kubernetes.copy_from_slice(KUBERNETES_KINDS);
    let mut index = 0;
    while index < of_calico.len() {
        let kind = Kind::READ_FOR_VERDICTS[index];
        of_calico[index] = (kind.api_version(), kind.name());
        index += 1;
    }
    kinds
};
