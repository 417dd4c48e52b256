//! Reads Kubernetes' own policies. No schema of ours covers them, so whatever would be misread is a fault.

mod cluster_policy;
mod network_policy;
mod rules;
mod shapes;
mod values;

pub(super) use cluster_policy::cluster_policy_kind;
