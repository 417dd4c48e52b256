//! The commands that talk to a cluster.

pub(super) mod calicoctl;
pub(super) mod doctor;
pub(super) mod reconcile;
pub(super) mod rollback;
pub(super) mod status;
