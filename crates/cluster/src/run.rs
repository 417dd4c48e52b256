//! The reconcile loop: writes a plan, and plans again whenever the cluster has changed in between.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use calicogen_core::{Diagnostic, Kind, Release};
use futures::{StreamExt, stream};
use serde_json::Value;

use crate::backup::cluster_id;
use crate::client::{Api, CONCURRENCY, Cluster, Progress, jitter};
use crate::error::{Error, Result};
use crate::job::Job;
use crate::journal::Journal;
use crate::labels::INVENTORY_LABEL;
use crate::lister::list_live;
use crate::mask::Mask;
use crate::object::Object;
use crate::plan::{Change, IndexUpdate, Plan, Stage, Undo};
use crate::result::{ObjectChange, RunResult};
use crate::route::{CalicoApi, Route};
use crate::survey::{Survey, calico_api};
use crate::write::Write;
use crate::{readiness, rules, webhook};

/// How often a run plans anew because an object changed between its read and its write.
const MAX_CONFLICTS: u32 = 6;
/// How long to wait for Calico's kinds on a cluster where nothing is known to be bringing them.
const ABSENT_CALICO_TIMEOUT: Duration = Duration::from_secs(10);
const REPLAN_PAUSE: Duration = Duration::from_millis(200);

impl Cluster {
    /// Makes the cluster match the job, or in a dry run says what that would take. `survey` is a recent one.
    ///
    /// The outcome lists what was written even if the run then failed.
    pub fn converge(&self, job: &Job<'_>, survey: Survey) -> RunResult {
        let mut run = Run::new(&self.api, job, None);
        let keeps_journal = !job.dry_run && (job.atomic || job.save_backup.is_some());
        run.journal = keeps_journal.then(|| Journal::new(&self.api, job, &survey));
        let error = self.runtime.block_on(run.reconcile(survey)).err();
        self.runtime.block_on(run.conclude(error))
    }
}

pub(crate) struct Run<'a> {
    pub(crate) api: &'a Api,
    pub(crate) job: &'a Job<'a>,
    undo: Option<Undo<'a>>,
    mask: Mask,
    pub(crate) done: Vec<ObjectChange>,
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// A diagnostic that is added after the last write, so that it cannot stop the run.
    afterwards: Option<Diagnostic>,
    desired_count: usize,
    release: Release,
    /// Calico's own objects are written once a run, even if the operator rewrites them at once.
    calico_written: BTreeSet<String>,
    pub(crate) journal: Option<Journal>,
    /// Whether any write has been sent, or is about to be.
    pub(crate) has_begun: bool,
}

/// How a pass over a plan ended.
enum Pass {
    Finished,
    /// A kind that the plan lacked is served now, so the plan is out of date.
    PlanAgain,
}

impl<'a> Run<'a> {
    pub(crate) fn new(api: &'a Api, job: &'a Job<'a>, undo: Option<Undo<'a>>) -> Self {
        Self {
            api,
            job,
            undo,
            mask: Mask::new(job),
            done: Vec::new(),
            diagnostics: Vec::new(),
            afterwards: None,
            desired_count: 0,
            release: Release::NEWEST,
            calico_written: BTreeSet::new(),
            journal: None,
            has_begun: false,
        }
    }

    pub(crate) async fn reconcile(&mut self, mut survey: Survey) -> Result<()> {
        let started = Instant::now();
        let upgrades = self.job.upstream.is_some_and(|upstream| survey.version != Some(upstream.version));
        let brings_calico = self.job.upstream.is_some() && survey.mode.is_none();
        let (mut conflicts, mut fewest_left) = (0, usize::MAX);
        loop {
            let upgrading = upgrades && started.elapsed() < self.api.transport.timeout;
            let passed = match Plan::make(self.api, self.job, &survey, self.undo, upgrading, brings_calico).await {
                Ok(plan) => {
                    // Conflicts count towards the limit only while the plan does not shrink.
                    if plan.changes.len() < fewest_left {
                        (conflicts, fewest_left) = (0, plan.changes.len());
                    }
                    self.pass(plan, &survey).await
                }
                Err(error) => Err(error),
            };
            match passed {
                Ok(Pass::Finished) => break,
                Ok(Pass::PlanAgain) => tokio::time::sleep(REPLAN_PAUSE).await,
                Err(error) if matches!(error.status(), Some(404 | 409)) && conflicts < MAX_CONFLICTS => {
                    conflicts += 1;
                    self.api.transport.report(Progress::Retrying(&error));
                    tokio::time::sleep(jitter(REPLAN_PAUSE * conflicts)).await;
                }
                Err(error) => return Err(error),
            }
            survey = Survey::take(self.api).await?;
        }
        let only_removes = self.job.absent && self.undo.is_none();
        if self.job.wait && !self.job.dry_run && !only_removes && !self.is_refused() {
            let version = self.job.upstream.map(|upstream| upstream.version);
            let components = readiness::wait_until_ready(self.api, version).await?;
            let warnings = components.iter().filter_map(readiness::Component::warning);
            self.diagnostics
                .extend(warnings.filter_map(|warning| rules::adjusted(warning, &self.job.project.settings)));
        }
        Ok(())
    }

    pub(crate) fn is_refused(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    pub(crate) fn into_result(mut self, error: Option<Error>) -> RunResult {
        self.diagnostics.extend(self.afterwards);
        RunResult::new(self.job.dry_run, self.done, self.desired_count, self.diagnostics, error, &self.mask)
    }

    async fn pass(&mut self, plan: Plan<'_>, survey: &Survey) -> Result<Pass> {
        let Plan { mut changes, desired_count, release, diagnostics, afterwards, mut index } = plan;
        (self.desired_count, self.release, self.diagnostics, self.afterwards) =
            (desired_count, release, diagnostics, afterwards);
        if self.job.dry_run {
            self.done = changes.iter().map(|change| ObjectChange::new(change, release, &self.mask)).collect();
        }
        if self.job.dry_run || self.is_refused() {
            return Ok(Pass::Finished);
        }
        changes.retain(|change| !(change.is_calico && self.calico_written.contains(&change.title)));

        let brings_kinds = self.job.upstream.is_some() || changes.iter().any(is_crd);
        if !brings_kinds && changes.iter().any(|change| matches!(change.write, Write::Unserved)) {
            return self.wait_for_absent_calico(survey, &changes).await;
        }
        self.back_up(&changes, index.as_ref()).await?;
        let (written, total) = (Cell::new(0), changes.len());
        for stage in changes.chunk_by(|one, next| (one.is_removal, one.stage) == (next.is_removal, next.stage)) {
            if stage.iter().any(|change| matches!(change.write, Write::Unserved | Write::Outdated)) {
                self.api.wait(async || self.first_unserved(stage).await).await?;
                return Ok(Pass::PlanAgain);
            }
            if stage[0].stage == Stage::Pools && !stage[0].is_removal {
                self.wait_for_operator_pools(survey).await?;
            }
            // The index may belong in a namespace that the first stage makes.
            if let Some(index) = index.as_mut().filter(|_| stage[0].stage != Stage::Foundations) {
                index.begin(self.api).await?;
            }
            self.write_stage(stage, &written, total).await?;
        }
        if let Some(index) = index {
            index.finish(self.api).await?;
        }
        Ok(Pass::Finished)
    }

    /// Saves what undoes `changes`, before the first of them is sent.
    async fn back_up(&mut self, changes: &[Change<'_>], index: Option<&IndexUpdate>) -> Result<()> {
        let Some(journal) = self.journal.as_mut().filter(|_| !changes.is_empty()) else { return Ok(()) };
        journal.plan(changes);
        journal.backup.new_scopes.extend(index.into_iter().flat_map(IndexUpdate::new_scopes));
        if let Some(save) = self.job.save_backup {
            journal.backup.cluster = cluster_id(self.api).await?;
            save(&journal.backup).map_err(Error::Backup)?;
        }
        self.has_begun = true;
        Ok(())
    }

    /// Nothing is written until every kind is there, so that a run against the wrong cluster leaves no trace.
    async fn wait_for_absent_calico(&self, survey: &Survey, changes: &[Change<'_>]) -> Result<Pass> {
        let timeout = self.api.transport.timeout;
        let limit = if survey.operator.is_some() { timeout } else { timeout.min(ABSENT_CALICO_TIMEOUT) };
        match self.api.wait_at_most(limit, async || self.first_unserved(changes).await).await {
            Err(Error::TimedOut { awaited, waited }) if survey.mode.is_none() => Err(Error::TimedOut {
                awaited: format!("{awaited}; Calico is not installed, so run `calicogen install`"),
                waited,
            }),
            waited => waited.map(|()| Pass::PlanAgain),
        }
    }

    async fn first_unserved(&self, changes: &[Change<'_>]) -> Result<Option<String>> {
        let unserved = changes.iter().filter(|change| matches!(change.write, Write::Unserved));
        let kinds: BTreeSet<_> = unserved
            .filter_map(|change| change.after.as_ref())
            .map(|object| (object.api_version(), object.kind()))
            .collect();
        self.api.forget_kinds();
        let calico = calico_api(self.api).await?;
        for (api_version, kind) in kinds {
            let answers = match Route::to(self.api, calico, api_version, kind).await? {
                Some(route) => self.api.answers(&route.resource).await?,
                None => false,
            };
            if !answers {
                return Ok(Some(format!("the CRD of {kind} in {api_version}")));
            }
        }
        Ok(None)
    }

    /// Until Calico's API server runs, the operator makes its pools only on a cluster that has none. And without those
    /// pools that server never starts.
    async fn wait_for_operator_pools(&self, survey: &Survey) -> Result<()> {
        let has_operator = survey.operator.is_some() || self.job.upstream.is_some();
        if !has_operator || survey.has_pools() || survey.api != Some(CalicoApi::Storage) {
            return Ok(());
        }
        let pools = [(Kind::IPPool.api_version(), Kind::IPPool.name())];
        let pending = async || {
            let pools = list_live(self.api, survey.api, &pools).await?;
            Ok(pools.is_empty().then(|| "the operator to create the Installation's pools".to_owned()))
        };
        self.api.wait(pending).await
    }

    /// After a failure nothing more is sent, and the requests under way finish, so that the outcome is true.
    async fn write_stage(&mut self, stage: &[Change<'_>], written: &Cell<usize>, total: usize) -> Result<()> {
        let (api, failed) = (self.api, Cell::new(false));
        let attempt = async |change: &Change<'_>| {
            if failed.get() {
                return None;
            }
            let send = async || change.write.send(api, self.job.wait).await;
            let result = webhook::when_available(api, send).await.inspect_err(|_| failed.set(true));
            written.set(written.get() + usize::from(result.is_ok()));
            api.transport.report(Progress::Writing { done: written.get(), total });
            Some(result)
        };
        // Two inventories may claim the same objects at once. Each first writes the one with the lowest title alone, so the
        // run that loses it stops before it has taken any other.
        let first =
            stage.iter().enumerate().filter(|(_, change)| claims(change)).min_by_key(|(_, change)| &change.title);
        let mut first_result = None;
        if let Some((_, change)) = first {
            first_result = attempt(change).await;
        }
        let first = first.map(|(position, _)| position);
        let others = stage.iter().enumerate().filter(|(position, _)| Some(*position) != first);
        let mut results: Vec<_> =
            stream::iter(others).map(|(_, change)| attempt(change)).buffered(CONCURRENCY).collect().await;
        if let Some(position) = first {
            results.insert(position, first_result);
        }

        for (change, result) in
            stage.iter().zip(&results).filter_map(|(change, result)| Some((change, result.as_ref()?)))
        {
            self.journal.iter_mut().for_each(|journal| journal.sent(change, result));
            if result.is_ok() {
                self.calico_written.extend(change.is_calico.then(|| change.title.clone()));
                self.done.push(ObjectChange::new(change, self.release, &self.mask));
            }
        }
        results.into_iter().flatten().try_for_each(|result| result.map(drop))?;
        let own_crds = stage.iter().filter(|change| is_crd(change) && !change.is_calico);
        for crd in own_crds.filter_map(|change| change.after.as_ref()) {
            api.wait_established(crd.name()).await?;
        }
        Ok(())
    }
}

fn is_crd(change: &Change<'_>) -> bool {
    change.after.as_ref().is_some_and(|object| object.kind() == "CustomResourceDefinition")
}

/// Whether a change gives an object its owner.
fn claims(change: &Change<'_>) -> bool {
    let [before, after] = [&change.before, &change.after]
        .map(|side| side.as_ref().and_then(|object| Value::label(object, INVENTORY_LABEL)));
    after.is_some() && before != after
}
