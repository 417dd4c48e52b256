//! Compares the desired objects with the live ones, and says what each difference takes.

use std::cell::Cell;

use calicogen_core::wording::{first_few, quoted};
use calicogen_core::{CALICO_API, OPERATOR_API, Rule, Severity};

use serde_json::Value;

use super::change::Change;
use super::desired::{DesiredObject, DesiredState, Purpose, is_namespace};
use super::order::{self, Stage, StageContext};
use super::predict::{Prediction, Predictor};
use super::reporter::{Reporter, Subject};
use super::snapshot::Snapshot;
use crate::client::{Api, Failure, Progress, concurrently};
use crate::error::{Error, Result};
use crate::install::workload;
use crate::job::Job;
use crate::object::{Object, text};
use crate::survey::Survey;
use crate::write::Write;
use crate::{ownership, rules, webhook};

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
}

impl<'a> Planner<'a, '_> {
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
            Ok(prediction)
        };
        let predictions = concurrently(self.desired_state.objects.iter().map(predict)).await?;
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
                if !reporter.has_said(&message) {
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

        if !is_calicos {
            reporter.add(&rules::MISSING_ON_CLUSTER, &desired.subject(), message, "install its CRD first");
        } else if self.job.dry_run && !reporter.has_said(&message) {
            let rule = Rule { severity: Severity::Warning, ..rules::MISSING_ON_CLUSTER };
            reporter.add(&rule, &desired.subject(), message, "`calicogen install` brings it");
        }
    }
}
