//! The names of Calico's published objects, and of the annotations that an install adds to them.

pub(crate) const NAMESPACE: &str = "kube-system";
pub(crate) const NODE: &str = "calico-node";
pub(crate) const CONFIG: &str = "calico-config";
pub(crate) const CONTROLLERS: &str = "calico-kube-controllers";
pub(crate) const TYPHA: &str = "calico-typha";
/// The Deployments that a published manifest may have beside calico-node.
pub(crate) const DEPLOYMENTS: [&str; 3] = [CONTROLLERS, TYPHA, "calico-webhooks"];
/// The ranges of the pools that were made from an Installation.
pub(super) const POOLS_ANNOTATION: &str = "calicogen/pools";
/// Where the images were before an Installation moved them, such as `docker.io/calico`.
pub(super) const PUBLISHED_ANNOTATION: &str = "calicogen/published-at";
/// On the pod template, because pods read the MTU from the ConfigMap only when they start.
pub(super) const MTU_ANNOTATION: &str = "calicogen/mtu";

/// The name of the operator's Deployment, and of its namespace.
pub(crate) const OPERATOR: &str = "tigera-operator";
/// Where the operator runs Calico.
pub(crate) const WORKLOAD_NAMESPACE: &str = "calico-system";
/// Repeats the tag of the operator's image.
pub(super) const OPERATOR_VERSION_VARIABLE: &str = "TIGERA_OPERATOR_INIT_IMAGE_VERSION";
