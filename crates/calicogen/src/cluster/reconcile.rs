//! Makes a cluster match checked inputs.

use calicogen_cluster::{Changes, Cluster, Error, Job, Recheck, SaveBackup, Survey, Upstream};
use serde::Serialize;
use serde_json::Value;

use super::check::{check, version_note};
use super::options::Options;
use super::progress::{connect, downloader};
use super::undo::{self, Undo};
use super::{unread, upstream};
use crate::{Checked, Document, Inputs, Provenance};

/// How a run ended.
#[derive(Debug)]
pub struct Run {
    /// The inputs, with all that speaks against them, on the cluster too.
    pub checked: Checked,
    /// What was written, or in a dry run would be. `None` if the run stopped before it had a plan.
    pub changes: Option<Changes>,
    /// Why the run could not start or finish.
    pub error: Option<String>,
}

/// How a run that could undo itself ended.
#[derive(Debug)]
#[non_exhaustive]
pub struct UndoableRun {
    /// After a rollback, its changes are only those that stay.
    pub run: Run,
    /// Whether it failed and undid itself.
    pub rolled_back: bool,
}

/// What a run changed, in the shape that `-o json` and the protocol give it.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Reconciled<C = Changes> {
    /// What was written, or in a dry run would be.
    #[serde(flatten)]
    pub changes: C,
    /// Whether the run failed and undid itself.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub rolled_back: bool,
}

impl UndoableRun {
    /// The changes as `-o json` and the protocol give them, or null.
    pub fn result(&self) -> serde_json::Result<Value> {
        let rolled_back = self.rolled_back;
        serde_json::to_value(self.run.changes.as_ref().map(|changes| Reconciled { changes, rolled_back }))
    }
}

/// Checks the inputs against what the cluster runs, and makes the cluster match them.
///
/// Invalid input is reported even if the cluster cannot be reached.
pub fn converge(inputs: Inputs, options: &Options) -> Run {
    converge_undoably(inputs, options, &Undo::default()).run
}

/// Like [`converge`], with a backup, a rollback on failure, or both.
pub fn converge_undoably(inputs: Inputs, options: &Options, undo: &Undo) -> UndoableRun {
    reconcile(connect_and_survey(options), inputs, options, undo)
}

/// The rest of [`converge_undoably`], for a caller whose inputs depend on what [`connect_and_survey`] found.
pub(crate) fn reconcile(
    reached: Result<(Cluster, Survey), Error>,
    inputs: Inputs,
    options: &Options,
    undo: &Undo,
) -> UndoableRun {
    let survey = reached.as_ref().ok().map(|(_, survey)| survey);
    let passed_over = inputs.passed_over();
    let mut run = Run { checked: check(inputs, options, survey), changes: None, error: None };
    let unread = unread::guard(&passed_over, &run.checked.project.settings, options);
    let mut rolled_back = false;
    // A dry run goes on, to show the changes that the guard refuses.
    if !run.checked.has_errors() && (unread.is_empty() || options.dry_run) {
        match reached.map_err(Into::into).and_then(|(cluster, survey)| write(&mut run, &cluster, survey, options, undo))
        {
            Ok(was_rolled_back) => rolled_back = was_rolled_back,
            Err(error) => run.error = Some(error.to_string()),
        }
    }
    run.checked.diagnostics.extend(unread);
    UndoableRun { run, rolled_back }
}

fn awaited_node(options: &Options) -> Option<&str> {
    options.install.as_ref()?.wait_for_node.as_deref().filter(|_| !options.dry_run)
}

/// Connects, and reads what the cluster runs.
pub(crate) fn connect_and_survey(options: &Options) -> Result<(Cluster, Survey), Error> {
    let cluster = connect(&options.target, options.observer.clone())?;
    let survey = match (cluster.survey(), awaited_node(options)) {
        // Right after `kubeadm init` the API server itself may still be starting.
        (Err(Error::Unreachable { .. }), Some(node)) => cluster.wait_for_node(node).and_then(|()| cluster.survey())?,
        (survey, _) => survey?,
    };
    Ok((cluster, survey))
}

/// Fetches what an install needs, and writes. Returns whether the run failed and was rolled back.
fn write(
    run: &mut Run,
    cluster: &Cluster,
    mut survey: Survey,
    options: &Options,
    undo: &Undo,
) -> Result<bool, Box<dyn std::error::Error>> {
    if let Some(node) = awaited_node(options) {
        cluster.wait_for_node(node)?;
        survey = cluster.survey()?;
    }
    let project = &run.checked.project;
    let mut upstream: Option<Upstream> = None;
    if let (Some(install), Some(version)) = (&options.install, project.settings.version) {
        let (fetched, note) =
            upstream::fetch(install, &project.settings, version, &survey, &downloader(options.observer.clone()))?;
        run.checked.diagnostics.extend(note.and_then(|note| version_note(project, note)));
        if run.checked.has_errors() {
            return Ok(false);
        }
        upstream = Some(fetched);
    }

    // An inventory in Kapitan's form renders an Installation even if it has no such section. Applying that one would
    // empty the cluster's own.
    let documents: Vec<&Document> =
        run.checked.outputs().filter(|document| document.provenance != Provenance::Implied).collect();
    let check = |live: &[Document]| calicogen_policy::expect::check(project, live);
    let save =
        undo.backup.as_ref().map(|path| |backup: &_| undo::save(path, backup).map_err(|error| error.to_string()));
    let job = Job {
        project,
        documents: &documents,
        upstream: upstream.as_ref(),
        prune: options.prune,
        absent: options.absent,
        dry_run: options.dry_run,
        wait: options.wait,
        secrets: &options.secrets,
        recheck: project.section("expect").map(|_| Recheck { kinds: calicogen_policy::LIVE_KINDS, check: &check }),
        save_backup: save.as_ref().map(|save| save as SaveBackup<'_>),
        atomic: undo.atomic,
    };
    let outcome = cluster.converge(&job, survey);
    run.checked.diagnostics.extend(outcome.diagnostics);
    (run.changes, run.error) = (Some(outcome.changes), outcome.error);
    Ok(outcome.rolled_back)
}
