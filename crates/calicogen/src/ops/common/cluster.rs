//! The fields that choose a cluster, and the run that `apply`, `diff`, `install` and `status` share.

use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;

use super::checks::Checks;
use super::context::Context;
use super::error::{Error, Result};
use super::omitted::Used;
use crate::cluster::{self, Cluster, Options, Reconciled, Run, Target, Undo, UndoableRun};

#[derive(Debug, Clone, Default, Deserialize)]
pub struct Connection {
    pub kubeconfig: Option<PathBuf>,
    pub context: Option<String>,
    /// In seconds.
    pub timeout: Option<u32>,
}

impl Connection {
    pub(crate) fn target(&self) -> Target {
        let timeout = self.timeout.map_or(Target::default().timeout, |seconds| Duration::from_secs(seconds.into()));
        Target { kubeconfig: self.kubeconfig.clone(), context: self.context.clone(), timeout }
    }

    /// Whether it names a cluster, for the operations that read one only then.
    pub(crate) fn is_named(&self) -> bool {
        self.kubeconfig.is_some() || self.context.is_some()
    }

    pub(crate) fn connect(&self, context: &Context) -> Result<Cluster> {
        Ok(cluster::connect(&self.target(), context.observer.clone())?)
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Reconcile {
    #[serde(rename = "..checks")]
    pub checks: Checks,
    #[serde(rename = "..connection")]
    pub connection: Connection,
    pub prune: bool,
    pub dry_run: bool,
    pub wait: bool,
    pub backup: Option<PathBuf>,
    pub atomic: bool,
}

impl Reconcile {
    /// Makes the cluster match the inputs. Of `options`, only `install` and `absent` count.
    pub(crate) fn run(self, options: Options, context: &mut Context) -> Result<Reconciled> {
        let Self { checks, connection, prune, dry_run, wait, backup, atomic } = self;
        let (mut inputs, mut reading) = checks.require()?.read()?;
        let (secrets, observer) = (context.secrets.clone(), context.observer.clone());
        let (target, overrides) = (connection.target(), checks.overrides());
        let options = Options { target, overrides, prune, dry_run, wait, secrets, observer, ..options };

        let reached = cluster::connect_and_survey(&options);
        // The pools that parameters render depend on those of an installed cluster. One whose first install failed
        // halfway has no mode yet, and must still get all its pools.
        if let Ok((_, survey)) = &reached
            && survey.mode.is_some()
            && checks.has_parameters()
        {
            (inputs, reading) = checks.read_with(None, &survey.pool_ranges())?;
        }
        let UndoableRun { run: Run { checked, changes, error }, rolled_back } =
            cluster::reconcile(reached, inputs, &options, &Undo::new(backup, atomic));
        context.record(reading, checked, Used::Configuration);
        context.error = error.map(Error::Reconcile);
        changes.map(|changes| Reconciled { changes, rolled_back }).ok_or(Error::Invalid(Vec::new()))
    }
}
