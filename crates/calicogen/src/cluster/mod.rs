//! `diff`, `apply`, `install` and live `import`: the pipeline, with the version and ranges that a cluster has.

pub mod calicoctl;
mod check;
#[doc(hidden)]
pub mod mirror;
mod options;
mod progress;
mod reconcile;
mod report;
mod undo;
mod unread;
mod upstream;

pub use calicogen_cluster::{
    Action, CalicoApi, Changes, Cluster, Error, Health, Layout, Mode, ObjectChange, Origin, PoolUsage, Progress,
    Status, Survey, Target, rules::guards,
};
pub use check::is_guard;
pub(crate) use check::{HOW_TO_NAME, PRUNE_NEEDS_NAME, require_exact_version, version_note};
pub use options::Options;
pub use progress::{Observer, Step, connect, downloader};
pub use reconcile::{Reconciled, Run, UndoableRun, converge, converge_undoably};
pub(crate) use reconcile::{connect_and_survey, reconcile};
pub(crate) use report::import_with_diagnostics;
pub use report::{Report, import, report};
pub use undo::{RollbackError, RollbackOptions, RolledBack, Undo, roll_back};
pub use upstream::{Digests, Install};
