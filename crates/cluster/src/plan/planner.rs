//! Compares the desired objects with the live ones, and runs the checks and guards on the changes.

use std::cell::Cell;
use std::collections::BTreeSet;

use calicogen_core::wording::{first_few, quoted};
use calicogen_core::{CALICO_API, Diagnostic, Document, Kind, OPERATOR_API, Rule, Severity};
use futures::{StreamExt, TryStreamExt, stream};
use serde_json::Value;

use super::change::Change;
use super::desired::{DesiredObject, DesiredState, Purpose, is_namespace};
use super::order::{self, Stage, StageContext};
use super::predict::{Prediction, Predictor};
use super::reporter::{Reporter, Subject};
use super::snapshot::Snapshot;
use super::{admission, dataplane_guard, ebpf, guards, operator_pools, pool_guards, prerequisites};
use crate::client::{Api, CONCURRENCY, Failure, Progress};
use crate::error::{Error, Result};
use crate::install::workload;
use crate::job::Job;
use crate::lister::Lister;
use crate::object::{Object, text};
use crate::survey::Survey;
use crate::write::Write;
use crate::{ownership, read, rules, webhook};

pub(super) struct Planner<'a, 'p> {
    pub(super) api: &'p Api,
    pub(super) job: &'p Job<'a>,
    pub(super) survey: &'p Survey,
    pub(super) desired_state: &'p DesiredState<'a>,
    pub(super) snapshot: &'p Snapshot,
    /// The desired namespaces and CRDs, which the run makes before all else.
    pub(super) foundations: Vec<&'p Value>,
    pub(super) stage_context: StageContext,
    /// Whether newer CRDs are on their way, so that a field which the live ones lack is not an error yet.
    pub(super) upgrading: bool,
    /// Whether the cluster had no Calico when the run began. By a later plan, the run's own calico-node may be up.
    pub(super) brings_calico: bool,
}

impl<'a> Planner<'a, '_> {
    /// Runs the guards and the admission checks on the changes.
    pub(super) async fn check(&self, changes: &[Change<'a>], reporter: &mut Reporter<'_>) -> Result<()> {
        let Self { api, job, survey, desired_state, snapshot, .. } = *self;
        let lister = &Lister::new(api, survey.api);
        guards::check(job, survey, desired_state, changes, reporter);
        dataplane_guard::check(survey, changes, reporter);
        pool_guards::check(api, survey, desired_state, changes, reporter).await?;
        self.check_bgp(changes, reporter).await?;
        self.check_hosts(changes, reporter).await?;
        admission::check_tiers_exist(desired_state, snapshot, changes, reporter);
        admission::check_tiers_are_empty(snapshot, changes, reporter);
        admission::check_overlaps(survey, changes, reporter);
        if !job.absent {
            operator_pools::check(api, survey, desired_state, changes, reporter).await?;
            admission::check_as_the_client(survey, desired_state, snapshot, changes, reporter);
            admission::check_nodes_exist(api, changes, reporter).await?;
            prerequisites::check(lister, survey, desired_state, changes, self.brings_calico, reporter).await?;
            ebpf::check(lister, survey, desired_state, changes, reporter).await?;
            admission::report_foreign_fields(desired_state, snapshot, reporter);
            reporter.diagnostics.extend(self.recheck(changes).await?);
        }
        Ok(())
    }

    /// Every live object of a kind as Calico enforces it, if the snapshot has them all.
    pub(super) fn enforced(&self, kind: Kind) -> Option<impl Iterator<Item = Value>> {
        Some(
            self.snapshot
                .complete_listing(kind)?
                .objects
                .iter()
                .filter_map(|live| read::as_enforced(live.view().clone())),
        )
    }

    /// Runs the job's `recheck` on the objects that the cluster would hold after the changes.
    async fn recheck(&self, changes: &[Change<'_>]) -> Result<Vec<Diagnostic>> {
        let Some(recheck) = self.job.recheck else { return Ok(Vec::new()) };
        let (mut objects, mut unread) = (Vec::new(), Vec::new());
        for &(api_version, kind) in recheck.kinds {
            match Kind::of(api_version, kind).and_then(|kind| self.enforced(kind)) {
                Some(listed) => objects.extend(listed),
                None => unread.push((api_version, kind)),
            }
        }
        objects.extend(read::list_live(self.api, self.survey.api, &unread).await?);
        let identity = |object: &Value| (object.api_version().to_owned(), object.title());
        let replaced: BTreeSet<_> = changes.iter().filter_map(|change| change.before.as_ref()).map(identity).collect();
        objects.retain(|object| !replaced.contains(&identity(object)));
        let is_asked_for = |object: &&Value| recheck.kinds.contains(&(object.api_version(), object.kind()));
        objects.extend(changes.iter().filter_map(|change| change.after.as_ref()).filter(is_asked_for).cloned());
        Ok((recheck.check)(&objects.into_iter().map(Document::unwritten).collect::<Vec<_>>()))
    }

    pub(super) async fn writes(&self, reporter: &mut Reporter<'_>) -> Result<Vec<Change<'a>>> {
        let (done, total) = (Cell::new(0), self.desired_state.objects.len());
        let predict = async |desired: &DesiredObject<'a>| {
            let prediction = match self.snapshot.listing_of(&desired.value) {
                Some(listing) => {
                    self.predictor().predict(desired, &listing.route, listing.find(&desired.value)).await?
                }
                None => Some(Prediction { after: desired.value.clone(), write: Write::Unserved, rejection: None }),
            };
            done.set(done.get() + 1);
            self.api.transport.report(Progress::Comparing { done: done.get(), total });
            Ok::<_, Error>(prediction)
        };
        let predictions: Vec<_> =
            stream::iter(&self.desired_state.objects).map(predict).buffered(CONCURRENCY).try_collect().await?;
        let numbered = predictions.into_iter().enumerate().filter_map(|(index, prediction)| Some((index, prediction?)));
        numbered.map(|(index, prediction)| self.change(index, prediction, reporter)).collect()
    }

    /// The change that the desired object at `index` needs.
    pub(super) fn change(
        &self,
        index: usize,
        prediction: Prediction,
        reporter: &mut Reporter<'_>,
    ) -> Result<Change<'a>> {
        let (desired, Prediction { after, mut write, rejection }) = (&self.desired_state.objects[index], prediction);
        match rejection {
            Some(rejection) if self.upgrading && rejection.is_unknown_to_schema() => write = Write::Outdated,
            Some(rejection) => self.report_rejection(desired, rejection, reporter)?,
            None if matches!(write, Write::Unserved) => self.report_unserved(desired, reporter),
            None => {}
        }
        let mut before = self.snapshot.find(&desired.value).map(|live| live.view().clone());
        if let Write::Recreate { live, .. } = &write {
            let finalizers = first_few(live.list_at("/metadata/finalizers").iter().map(text).map(quoted), 3);
            let held = if finalizers.is_empty() { String::new() } else { format!(", and is held by {finalizers}") };
            let message = format!("{} is being deleted{held}", desired.value.title());
            reporter.add(&rules::BEING_DELETED, &desired.subject(), message, "a run makes it again once it is gone");
            before = None;
        }
        let (stage, is_removal) = match &before {
            Some(before) if ownership::is_node(before) => order::node_stage(before, &after),
            Some(before) if order::closes_failsafe_ports(before, &after) => (Stage::HostEndpoints, false),
            _ => (order::stage(&desired.value, desired.purpose, self.stage_context), false),
        };
        Ok(Change {
            title: desired.value.title(),
            before,
            after: Some(after),
            write,
            stage,
            is_removal,
            is_calico: desired.purpose == Purpose::Calico,
            subject: match desired.purpose {
                // Its document is the Installation, which does not have an IPPool's fields.
                Purpose::Pool => Subject::Resource(desired.value.title()),
                _ => desired.subject(),
            },
            desired_index: Some(index),
        })
    }

    pub(super) fn predictor(&self) -> Predictor<'_> {
        Predictor { api: self.api, survey: self.survey, desired_state: self.desired_state }
    }

    /// Reports a dry run that the server rejected, unless an earlier stage of this run will remove the cause.
    pub(super) fn report_rejection(
        &self,
        desired: &DesiredObject<'a>,
        rejection: Failure,
        reporter: &mut Reporter<'_>,
    ) -> Result<()> {
        let Error::Refused { status, message, .. } = &rejection.error else { return Err(rejection.error) };
        let namespace = desired.value.namespace();
        match status {
            404 if rejection.is_missing_namespace()
                && !self.foundations.iter().any(|object| is_namespace(object, namespace)) =>
            {
                let message = format!("the namespace `{namespace}` does not exist");
                let help = "create it first, or list a Namespace under `manifests`";
                reporter.add(&rules::MISSING_ON_CLUSTER, &desired.subject().field("metadata.namespace"), message, help);
            }
            404 => {}
            // A user who may only read still gets a diff, from our own estimate. That cannot default a pod template.
            403 if rejection.is_unauthorized() && self.job.dry_run && !workload::is_workload(&desired.value) => {}
            403 if rejection.is_unauthorized() => return Err(rejection.error),
            500 if let Some(name) = webhook::unavailable(&rejection.error) => {
                let message =
                    format!("the admission webhook `{name}` does not answer, so what it guards is not checked");
                if !reporter.diagnostics.iter().any(|known| known.message == message) {
                    let help = "a run writes the earlier stages, and then waits for it";
                    reporter.add(&rules::WEBHOOK_UNAVAILABLE, &desired.subject(), message, help);
                }
            }
            500 if !rejection.is_invalid_apply() => return Err(rejection.error),
            _ => {
                let message = format!("the API server refuses {}: {message}", desired.value.title());
                let help = "that was a dry run; the object is as it was";
                reporter.add(&rules::REFUSED_BY_CLUSTER, &desired.subject(), message, help);
            }
        }
        Ok(())
    }

    /// Reports a kind that the cluster does not serve, unless this run installs its CRD. A real run waits for Calico's
    /// kinds, so only a dry run warns of those.
    fn report_unserved(&self, desired: &DesiredObject<'a>, reporter: &mut Reporter<'_>) {
        let (api_version, kind) = (desired.value.api_version(), desired.value.kind());
        let defines_it = |crd: &Value| {
            crd.at("/spec/names/kind") == kind && api_version.split('/').next() == crd.at("/spec/group").as_str()
        };
        let is_calicos = [CALICO_API, OPERATOR_API].contains(&api_version);
        if self.foundations.iter().any(|object| defines_it(object)) || (is_calicos && self.job.upstream.is_some()) {
            return;
        }
        let message = format!("the cluster does not serve {kind} in {api_version}");
        let is_new = !reporter.diagnostics.iter().any(|known| known.message == message);
        if !is_calicos {
            reporter.add(&rules::MISSING_ON_CLUSTER, &desired.subject(), message, "install its CRD first");
        } else if self.job.dry_run && is_new {
            let rule = Rule { severity: Severity::Warning, ..rules::MISSING_ON_CLUSTER };
            reporter.add(&rule, &desired.subject(), message, "`calicogen install` brings it");
        }
    }
}
