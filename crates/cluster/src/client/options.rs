//! Which cluster to talk to, how to write to it, and how progress is reported.

use std::path::PathBuf;
use std::time::Duration;

use crate::error::Error;

/// The field manager of everything that calicogen writes.
pub const MANAGER: &str = "calicogen";
/// How many requests are under way at once.
pub(crate) const CONCURRENCY: usize = 16;

/// Which cluster to talk to, and how long to wait for it.
#[derive(Debug, Clone)]
pub struct Target {
    /// Without one: `$KUBECONFIG`, `~/.kube/config`, then the pod's service account.
    pub kubeconfig: Option<PathBuf>,
    /// Without one: the kubeconfig's current context.
    pub context: Option<String>,
    /// The limit on each wait.
    pub timeout: Duration,
}

impl Default for Target {
    fn default() -> Self {
        Self { kubeconfig: None, context: None, timeout: Duration::from_secs(300) }
    }
}

/// How an object is written. Fields are validated strictly, and an apply takes them from other managers.
#[derive(Debug, Clone, Copy)]
pub struct WriteOptions<'a> {
    /// The name under which `managedFields` records the write.
    pub manager: &'a str,
    /// Whether the server only says what it would store.
    pub dry_run: bool,
}

impl Default for WriteOptions<'_> {
    fn default() -> Self {
        Self { manager: MANAGER, dry_run: false }
    }
}

/// What a call is doing, for a progress display.
#[derive(Debug, Clone, Copy)]
pub enum Progress<'a> {
    /// It is finding out what the cluster holds.
    Reading,
    /// So many objects of `total` have been compared with the cluster.
    Comparing {
        /// How many objects have been compared.
        done: usize,
        /// How many objects there are.
        total: usize,
    },
    /// So many objects of `total` have been written.
    Writing {
        /// How many objects have been written.
        done: usize,
        /// How many objects there are.
        total: usize,
    },
    /// It is waiting for this, such as "the CRD x to be established".
    Waiting(&'a str),
    /// A request failed, and is sent again.
    Retrying(&'a Error),
}

pub(super) type Observer = Box<dyn Fn(Progress<'_>)>;

/// Credentials are renewed this long before they expire, so that they last until the request arrives.
pub(super) const RENEWAL_MARGIN: Duration = Duration::from_secs(10);
