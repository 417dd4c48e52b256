//! The commands that talk to a cluster.

pub(super) mod calicoctl;
pub(super) mod doctor;
mod manifests;
pub(super) mod mirror;
pub(super) mod reconcile;
pub(super) mod rollback;
pub(super) mod status;
