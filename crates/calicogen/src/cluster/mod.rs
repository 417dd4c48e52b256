//! `diff`, `apply`, `install` and live `import`: the pipeline, fed with what a cluster knows of itself.

pub mod calicoctl;
mod report;
mod undo;
mod unread;
mod upstream;

use std::sync::Arc;

pub use calicogen_cluster::{
    Action, CalicoApi, Changes, Cluster, Error, Layout, Mode, ObjectChange, Origin, Progress, Status, Survey, Target,
    rules::guards,
};
use calicogen_cluster::{Job, Recheck, SaveBackup, Upstream, rules};
use calicogen_core::codes::input::INVALID_VALUE;
use calicogen_core::{Path, names};
pub use report::{Report, report};
use serde_json::Value;
pub use undo::{RollbackError, RollbackOptions, RolledBack, Undo, roll_back};
pub use upstream::Digests;

use crate::download::{self, Downloader, Location};
use crate::wording::{did_you_mean, listed, quoted};
use crate::{Checked, Diagnostic, Document, Inputs, Overrides, Project, Provenance, Severity, Version};

/// The operator compares pools with the declared range only while the cluster has none.
const FIRST_INSTALL_ONLY: &str = "pool-outside-pod-range";

/// A step of a run, for a progress display.
#[derive(Debug, Clone, Copy)]
pub enum Step<'a> {
    /// Of the work on the cluster.
    Cluster(Progress<'a>),
    /// Of a download.
    Download(download::Progress<'a>),
}

/// Is told each step of a run.
pub type Observer = Arc<dyn Fn(Step<'_>) + Send + Sync>;

/// What a run does beside applying the inputs.
#[derive(Clone, Default)]
pub struct Options {
    /// The cluster.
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

/// How to install Calico.
#[derive(Debug, Clone, Default)]
pub struct Install {
    /// Without one: the mode that the cluster runs, else the operator.
    pub mode: Option<Mode>,
    /// A mirror or folder, in place of the release's URL.
    pub source: Option<Location>,
    /// Digests beside, or in place of, those built in.
    pub digests: Digests,
    /// A node that must be registered first.
    pub wait_for_node: Option<String>,
}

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

impl UndoableRun {
    /// The changes as `-o json` and the protocol give them, or null.
    pub fn result(&self) -> serde_json::Result<Value> {
        let mut result = serde_json::to_value(&self.run.changes)?;
        if self.rolled_back {
            result["rolled_back"] = true.into();
        }
        Ok(result)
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
    converge_for(|_| inputs, options, undo)
}

/// Like [`converge_undoably`], for inputs that depend on what the cluster runs.
pub(crate) fn converge_for(
    inputs: impl FnOnce(Option<&Survey>) -> Inputs,
    options: &Options,
    undo: &Undo,
) -> UndoableRun {
    let reached = reach(options);
    let survey = reached.as_ref().ok().map(|(_, survey)| survey);
    let inputs = inputs(survey);
    let passed_over = inputs.passed_over();
    let mut run = Run { checked: check(inputs, options, survey), changes: None, error: None };
    let unread = unread::guard(&passed_over, &run.checked.project.settings, options);
    let mut rolled_back = false;
    // A dry run goes on, to show what the guard stands against.
    if !run.checked.has_errors() && (unread.is_empty() || options.dry_run) {
        match reached
            .map_err(Into::into)
            .and_then(|(cluster, survey)| finish(&mut run, &cluster, survey, options, undo))
        {
            Ok(was_rolled_back) => rolled_back = was_rolled_back,
            Err(error) => run.error = Some(error.to_string()),
        }
    }
    run.checked.diagnostics.extend(unread);
    UndoableRun { run, rolled_back }
}

/// The cluster's configuration as an inventory, without what Calico and the operator add by themselves.
pub fn import(cluster: &Cluster) -> Result<Value, Error> {
    let survey = cluster.survey()?;
    if survey.mode.is_none() && survey.api.is_none() {
        return Err(Error::NoCalico);
    }
    let documents: Vec<Document> = cluster.configuration(&survey)?.into_iter().map(Document::unwritten).collect();
    Ok(calicogen_core::import::inventory(&documents, survey.version))
}

/// Whether a finding is a guard's, which `allow` can lift.
pub fn is_guard(diagnostic: &Diagnostic) -> bool {
    diagnostic.code.starts_with(rules::GUARD_PREFIX)
}

/// Connects, with `observer` told of the progress.
pub fn connect(target: &Target, observer: Option<Observer>) -> Result<Cluster, Error> {
    let cluster = Cluster::connect(target)?;
    Ok(match observer {
        Some(observer) => cluster.on_progress(move |progress| observer(Step::Cluster(progress))),
        None => cluster,
    })
}

/// A downloader that tells `observer` of its progress.
pub fn downloader(observer: Option<Observer>) -> Downloader {
    match observer {
        Some(observer) => Downloader::new().on_progress(move |progress| observer(Step::Download(progress))),
        None => Downloader::new(),
    }
}

fn awaited_node(options: &Options) -> Option<&str> {
    options.install.as_ref()?.wait_for_node.as_deref().filter(|_| !options.dry_run)
}

fn reach(options: &Options) -> Result<(Cluster, Survey), Error> {
    let cluster = connect(&options.target, options.observer.clone())?;
    let survey = match (cluster.survey(), awaited_node(options)) {
        // Right after `kubeadm init` the API server itself may still be starting.
        (Err(Error::Unreachable { .. }), Some(node)) => cluster.wait_for_node(node).and_then(|()| cluster.survey())?,
        (survey, _) => survey?,
    };
    Ok((cluster, survey))
}

fn check(inputs: Inputs, options: &Options, survey: Option<&Survey>) -> Checked {
    let mut overrides = options.overrides.clone();
    let running =
        survey.and_then(|survey| survey.version).filter(|_| options.install.is_none() && overrides.version.is_none());
    overrides.version = overrides.version.or(running);
    if let Some(survey) = survey {
        let given = &mut overrides.cluster;
        for (given, declared) in
            [(&mut given.pod_cidrs, &survey.facts.pod_cidrs), (&mut given.service_cidrs, &survey.facts.service_cidrs)]
        {
            if given.is_empty() {
                given.clone_from(declared);
            }
        }
    }

    let mut checked = crate::check(inputs, &overrides);
    let Checked { project, diagnostics } = &mut checked;
    if survey.is_some_and(Survey::has_pools) && !project.settings.checks.contains_key(FIRST_INSTALL_ONLY) {
        let outside = diagnostics.iter_mut().filter(|diagnostic| diagnostic.code == FIRST_INSTALL_ONLY);
        outside.for_each(|diagnostic| diagnostic.severity = Severity::Warning);
    }
    diagnostics.extend(running.and_then(|running| other_version(project, running)));
    diagnostics.extend(faults_in_settings(project, options));
    checked
}

fn other_version(project: &Project, running: Version) -> Option<Diagnostic> {
    let named: Version = project.section("version")?.node().as_str()?.parse().ok()?;
    let message = format!("the input is for Calico {named}, and is checked against {running}, which the cluster runs");
    let note = Diagnostic::new(&rules::VERSION_NOTE, message).help("`calicogen install` changes the version");
    version_note(project, note).filter(|_| named.minor != running.minor)
}

fn version_note(project: &Project, note: Diagnostic) -> Option<Diagnostic> {
    rules::adjusted(about(project, "version", note), &project.settings)
}

fn faults_in_settings(project: &Project, options: &Options) -> Vec<Diagnostic> {
    let settings = &project.settings;
    let fault =
        |key, message: String, help: String| about(project, key, Diagnostic::new(&INVALID_VALUE, message).help(help));
    let mut faults = Vec::new();
    for name in settings.allow.iter().filter(|name| !guards().any(|guard| guard == *name)) {
        let help =
            did_you_mean(name, guards()).unwrap_or_else(|| format!("the guards are {}", listed(guards(), "and")));
        faults.push(fault("allow", format!("there is no guard {}", quoted(name)), help));
    }
    match settings.name.as_deref() {
        Some(name) if name.is_empty() || names::check_label_value(name).is_err() => {
            let help = "it becomes a label's value: up to 63 letters and digits, with `-`, `_` or `.` between them";
            faults.push(fault("name", format!("{} cannot name an inventory", quoted(name)), help.into()));
        }
        None if options.prune => {
            let message = "pruning needs a name, to tell this inventory's objects from everyone else's";
            faults.push(fault("name", message.into(), "set `name` in the inventory, or pass --name".into()));
        }
        _ => {}
    }
    if options.install.is_some() && settings.version.is_none_or(|version| version.patch.is_none()) {
        let example = upstream::suggested_version(settings.version);
        let help = format!("set `version: \"{example}\"` in the inventory, or pass --release {example}");
        faults.push(fault("version", "installing needs an exact version".into(), help));
    }
    faults
}

/// Places a finding at a top-level key of the inventory, if that was written.
fn about(project: &Project, key: &str, diagnostic: Diagnostic) -> Diagnostic {
    match project.section(key) {
        Some(origin) => diagnostic.at(origin.place(&Path::root())),
        None => diagnostic,
    }
}

/// Returns whether the run failed and was rolled back.
fn finish(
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

    // Kapitan's form has an Installation that nobody asked for. Applied, it would empty the cluster's real one.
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
