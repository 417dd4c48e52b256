//! The settings of one run on a cluster.

use calicogen_cluster::Target;

use super::progress::Observer;
use super::upstream::Install;
use crate::Overrides;

/// What a run does beside applying the inputs.
#[derive(Clone, Default)]
pub struct Options {
    /// Which cluster, and how long to wait for it.
    pub target: Target,
    /// What overrides the inventory, and the cluster too.
    pub overrides: Overrides,
    /// Whether to install or upgrade Calico first.
    pub install: Option<Install>,
    /// Whether to remove what the same name applied before and no longer holds.
    pub prune: bool,
    /// Whether to remove the objects instead of applying them.
    pub absent: bool,
    /// Whether to stop before the first write.
    pub dry_run: bool,
    /// Whether to wait until Calico is ready afterwards.
    pub wait: bool,
    /// Texts to mask, beside the values of Secrets.
    pub secrets: Vec<String>,
    /// Who is told of the progress.
    pub observer: Option<Observer>,
}
