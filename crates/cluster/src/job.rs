//! What a run is asked to do.

use calicogen_core::{Diagnostic, Document, Project, Version};
use serde_json::Value;

use crate::backup::Backup;
use crate::survey::Mode;

/// Calico's own objects, as one version publishes them.
#[derive(Debug, Clone)]
pub struct Upstream {
    /// The exact version.
    pub version: Version,
    /// Which install the objects make up.
    pub mode: Mode,
    /// The objects as the published files have them.
    pub objects: Vec<Value>,
}

/// A check of the cluster as it would be after a run.
#[derive(Clone, Copy)]
pub struct Recheck<'a> {
    /// The `apiVersion` and kind of the objects that it looks at.
    pub kinds: &'a [(&'a str, &'a str)],
    /// The check. It receives every object of those kinds, whoever applied it.
    pub check: &'a dyn Fn(&[Document]) -> Vec<Diagnostic>,
}

/// Stores a backup, whole or not at all, or says why it could not.
pub type SaveBackup<'a> = &'a dyn Fn(&Backup) -> Result<(), String>;

/// One run of `rollback`.
#[derive(Clone, Copy)]
pub struct Rollback<'a> {
    /// What the earlier run saved.
    pub backup: &'a Backup,
    /// The guards to lift.
    pub allow: &'a [String],
    /// Whether to stop before the first write.
    pub dry_run: bool,
    /// Whether to wait until Calico is ready afterwards.
    pub wait: bool,
    /// Texts to mask, beside the values of Secrets.
    pub secrets: &'a [String],
}

/// One run of `diff`, `apply` or `install`.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    /// The checked input, whose settings hold the owner's `name` and the guards to lift.
    pub project: &'a Project,
    /// The documents of `project` to apply.
    pub documents: &'a [&'a Document],
    /// Calico itself, to install or upgrade first.
    pub upstream: Option<&'a Upstream>,
    /// Whether to remove what the same name applied before and no longer holds.
    pub prune: bool,
    /// Whether to remove the objects instead of applying them.
    pub absent: bool,
    /// Whether to stop before the first write.
    pub dry_run: bool,
    /// Whether to wait until Calico is ready afterwards.
    pub wait: bool,
    /// Texts to mask, beside the values of Secrets.
    pub secrets: &'a [String],
    /// A last check before the first write. An error from it stops the run.
    pub recheck: Option<Recheck<'a>>,
    /// Stores the backup. It is called before the first write, after each new plan, and at the end.
    pub save_backup: Option<SaveBackup<'a>>,
    /// Whether to undo the run if a write or the wait fails.
    pub atomic: bool,
}

impl Job<'_> {
    pub(crate) fn name(&self) -> Option<&str> {
        self.project.settings.name.as_deref()
    }
}
