//! Carries a plan out, and plans anew whenever the cluster has moved under it.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use calicogen_core::{Diagnostic, Document, Kind};
use futures::{StreamExt, stream};
use serde_json::Value;

use crate::client::{Api, CONCURRENCY, Cluster, Progress, WriteOptions, jitter};
use crate::error::{Error, Result};
use crate::job::Job;
use crate::mask::Mask;
use crate::object::Object;
use crate::outcome::{ObjectChange, Outcome};
use crate::plan::{Change, Plan, Stage, Write};
use crate::route::Route;
use crate::survey::{CalicoApi, Survey, calico_api};
use crate::{ipam, read, readiness, rules, webhook};

/// How often a run plans anew because an object changed between its read and its write.
const MOST_RACES: u32 = 6;
/// How long to wait for Calico's kinds on a cluster where nothing is known to be bringing them.
const GRACE: Duration = Duration::from_secs(10);
const PAUSE: Duration = Duration::from_millis(200);

impl Cluster {
    /// Makes the cluster match the job, or in a dry run says what that would take. `survey` is a recent one.
    ///
    /// The outcome lists what was written even if the run then failed.
    pub fn converge(&self, job: &Job<'_>, survey: Survey) -> Outcome {
        let mut run = Run {
            api: &self.api,
            job,
            mask: Mask::new(job),
            done: Vec::new(),
            diagnostics: Vec::new(),
            wanted: 0,
            calico_written: BTreeSet::new(),
        };
        let error = self.runtime.block_on(run.converge(survey)).err();
        Outcome::new(job.dry_run, run.done, run.wanted, run.diagnostics, error, &run.mask)
    }
}

struct Run<'a> {
    api: &'a Api,
    job: &'a Job<'a>,
    mask: Mask,
    done: Vec<ObjectChange>,
    diagnostics: Vec<Diagnostic>,
    wanted: usize,
    /// Calico's own objects are written once a run, even if the operator rewrites them at once.
    calico_written: BTreeSet<String>,
}

/// How a pass over a plan ended.
enum Pass {
    Finished,
    /// What it waited for is there now.
    PlanAgain,
}

impl Run<'_> {
    async fn converge(&mut self, mut survey: Survey) -> Result<()> {
        let started = Instant::now();
        let upgrades = self.job.upstream.is_some_and(|upstream| survey.version != Some(upstream.version));
        let mut races = 0;
        loop {
            let upgrading = upgrades && started.elapsed() < self.api.transport.timeout;
            match self.pass(&survey, upgrading).await {
                Ok(Pass::Finished) => break,
                Ok(Pass::PlanAgain) => tokio::time::sleep(PAUSE).await,
                Err(error) if matches!(error.status(), Some(404 | 409)) && races < MOST_RACES => {
                    races += 1;
                    self.api.transport.report(Progress::Retrying(&error));
                    tokio::time::sleep(jitter(PAUSE * races)).await;
                }
                Err(error) => return Err(error),
            }
            survey = Survey::take(self.api).await?;
        }
        if self.job.wait && !self.job.dry_run && !self.job.absent && !self.is_refused() {
            let warnings = readiness::wait_until_ready(self.api, self.job.upstream.map(|upstream| upstream.version));
            let settings = &self.job.project.settings;
            self.diagnostics
                .extend(warnings.await?.into_iter().filter_map(|warning| rules::adjusted(warning, settings)));
        }
        Ok(())
    }

    fn is_refused(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    async fn pass(&mut self, survey: &Survey, upgrading: bool) -> Result<Pass> {
        let Plan { mut changes, wanted, diagnostics } = Plan::make(self.api, self.job, survey, upgrading).await?;
        (self.wanted, self.diagnostics) = (wanted, diagnostics);
        self.recheck(survey, &changes).await?;
        if self.job.dry_run {
            self.done = changes.iter().map(|change| ObjectChange::new(change, &self.mask)).collect();
        }
        if self.job.dry_run || self.is_refused() {
            return Ok(Pass::Finished);
        }
        changes.retain(|change| !(change.is_calico && self.calico_written.contains(&change.title)));

        let brings_kinds = self.job.upstream.is_some() || changes.iter().any(is_crd);
        if !brings_kinds && changes.iter().any(|change| matches!(change.write, Write::Unserved)) {
            return self.wait_for_absent_calico(survey, &changes).await;
        }
        let (written, total) = (Cell::new(0), changes.len());
        for stage in changes.chunk_by(|one, next| (one.is_removal, one.stage) == (next.is_removal, next.stage)) {
            if stage.iter().any(|change| matches!(change.write, Write::Unserved | Write::Outdated)) {
                self.api.wait(async || self.first_unserved(stage).await).await?;
                return Ok(Pass::PlanAgain);
            }
            if stage[0].stage == Stage::Pools && !stage[0].is_removal {
                self.let_the_operator_go_first(survey).await?;
            }
            self.write_stage(stage, &written, total).await?;
        }
        Ok(Pass::Finished)
    }

    /// Gives the job's last check the cluster as it would be afterwards.
    async fn recheck(&mut self, survey: &Survey, changes: &[Change<'_>]) -> Result<()> {
        let Some(recheck) = self.job.recheck.filter(|_| !self.job.absent) else { return Ok(()) };
        let identity = |object: &Value| (object.api_version().to_owned(), object.title());
        let replaced: BTreeSet<_> = changes.iter().filter_map(|change| change.before.as_ref()).map(identity).collect();
        let mut objects = read::list_live(self.api, survey.api, recheck.kinds).await?;
        objects.retain(|object| !replaced.contains(&identity(object)));
        let is_asked_for = |object: &&Value| recheck.kinds.contains(&(object.api_version(), object.kind()));
        objects.extend(changes.iter().filter_map(|change| change.after.as_ref()).filter(is_asked_for).cloned());
        let documents: Vec<Document> = objects.into_iter().map(Document::unwritten).collect();
        self.diagnostics.extend((recheck.check)(&documents));
        Ok(())
    }

    /// Nothing is written until every kind is there, so that a run against the wrong cluster leaves no trace.
    async fn wait_for_absent_calico(&self, survey: &Survey, changes: &[Change<'_>]) -> Result<Pass> {
        let timeout = self.api.transport.timeout;
        let limit = if survey.operator.is_some() { timeout } else { timeout.min(GRACE) };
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
    async fn let_the_operator_go_first(&self, survey: &Survey) -> Result<()> {
        let has_operator = survey.operator.is_some() || self.job.upstream.is_some();
        if !has_operator || survey.has_pools() || survey.api != Some(CalicoApi::Storage) {
            return Ok(());
        }
        let pools = [(Kind::IPPool.api_version(), Kind::IPPool.name())];
        let pending = async || {
            let pools = read::list_live(self.api, survey.api, &pools).await?;
            Ok(pools.is_empty().then(|| "the operator to create the Installation's pools".to_owned()))
        };
        self.api.wait(pending).await
    }

    /// After a failure nothing more is sent, and the requests under way finish, so that the outcome is true.
    async fn write_stage(&mut self, stage: &[Change<'_>], written: &Cell<usize>, total: usize) -> Result<()> {
        let (api, failed) = (self.api, Cell::new(false));
        let attempt = async |change: &Change<'_>| {
            if failed.get() {
                return Ok(false);
            }
            webhook::when_available(api, async || write(api, change).await).await.inspect_err(|_| failed.set(true))?;
            written.set(written.get() + 1);
            api.transport.report(Progress::Writing { done: written.get(), total });
            Ok(true)
        };
        let results: Vec<Result<bool>> = stream::iter(stage).map(attempt).buffered(CONCURRENCY).collect().await;
        for (change, _) in stage.iter().zip(&results).filter(|(_, result)| matches!(result, Ok(true))) {
            self.calico_written.extend(change.is_calico.then(|| change.title.clone()));
            self.done.push(ObjectChange::new(change, &self.mask));
        }
        results.into_iter().try_for_each(|result| result.map(drop))?;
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

async fn write(api: &Api, change: &Change<'_>) -> Result<()> {
    match &change.write {
        Write::Apply { route, update, body } => {
            if let Some(update) = update {
                api.update(&route.resource, update, WriteOptions::default()).await?;
            }
            match body {
                Some(body) => apply(api, route, body).await,
                None => Ok(()),
            }
        }
        Write::Replace { route, live, body } => {
            delete(api, route, live).await?;
            let pending = async || {
                let found = api.get(&route.resource, live.namespace(), live.name()).await?;
                let lingers = found.is_some_and(|found| found.at("/metadata/uid") == live.at("/metadata/uid"));
                Ok(lingers.then(|| format!("{} to be deleted", change.title)))
            };
            api.wait(pending).await?;
            apply(api, route, body).await
        }
        Write::Delete { route, live } => delete(api, route, live).await,
        Write::Unserved | Write::Outdated => Ok(()),
    }
}

/// Calico's API server empties a pool before it goes, and behind native CRDs a controller does. In storage nobody does.
async fn delete(api: &Api, route: &Route, live: &Value) -> Result<()> {
    if route.is_storage() && live.kind() == Kind::IPPool.name() {
        return ipam::delete_pool(api, &route.resource, live).await;
    }
    api.delete(&route.resource, live).await
}

/// The API server of Calico 3.32.0 answers 404 to the apply of a policy that does not exist yet.
async fn apply(api: &Api, route: &Route, body: &Value) -> Result<()> {
    match api.apply(&route.resource, body, WriteOptions::default()).await {
        Err(error) if error.status() == Some(404) => api.create(&route.resource, body, WriteOptions::default()).await,
        applied => applied,
    }
    .map(drop)
}
