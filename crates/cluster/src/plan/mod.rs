//! Works out every change of a run, and everything that speaks against it, without writing.

mod admission;
mod calico;
mod dataplane_guard;
mod findings;
mod guards;
mod install_guards;
mod migration;
mod operator_felix;
mod operator_pools;
mod order;
mod pool_guards;
mod predict;
mod removal;
mod snapshot;
mod wanted;

use std::cell::Cell;
use std::cmp::Reverse;

use calicogen_core::check::Rule;
use calicogen_core::{CALICO_API, Diagnostic, Kind, OPERATOR_API, Severity};
use findings::{Findings, Subject};
use futures::{StreamExt, TryStreamExt, stream};
use order::Circumstances;
pub(crate) use order::Stage;
use predict::{Prediction, Predictor};
use serde_json::{Value, json};
use snapshot::Snapshot;
use wanted::{Role, Wanted, Wishes, is_foundation, is_namespace, is_the_installation};

use crate::client::{Api, CONCURRENCY, Progress};
use crate::error::{Error, Result};
use crate::install::workload;
use crate::job::Job;
use crate::object::{Object, bare};
use crate::pools::POOLS;
use crate::route::{Live, Route};
use crate::survey::Survey;
use crate::{ownership, rules, webhook};

/// The requests that make one change.
#[derive(Debug)]
pub(crate) enum Write {
    /// An update that takes out what an apply cannot, then the apply.
    Apply {
        route: Route,
        update: Option<Value>,
        body: Option<Value>,
    },
    /// Deletes `live`, then applies `body`.
    Replace {
        route: Route,
        live: Value,
        body: Value,
    },
    Delete {
        route: Route,
        live: Value,
    },
    /// None yet: the cluster does not serve the kind.
    Unserved,
    /// None yet: the CRD is still that of the older release.
    Outdated,
}

/// One object that differs. `before` and `after` are as Calico shows them.
#[derive(Debug)]
pub(crate) struct Change<'a> {
    pub(crate) title: String,
    pub(crate) before: Option<Value>,
    pub(crate) after: Option<Value>,
    pub(crate) write: Write,
    pub(crate) stage: Stage,
    /// Removals come after all other changes, in the reverse order of stages.
    pub(crate) is_removal: bool,
    /// Whether the object is part of Calico itself.
    pub(crate) is_calico: bool,
    subject: Subject<'a>,
    /// Its place among the wanted objects.
    wanted: Option<usize>,
}

/// All changes of a run, in the order of writing.
pub(crate) struct Plan<'a> {
    pub(crate) changes: Vec<Change<'a>>,
    /// How many objects are wanted, changed or not.
    pub(crate) wanted: usize,
    pub(crate) diagnostics: Vec<Diagnostic>,
}

struct Planner<'a, 'p> {
    api: &'p Api,
    job: &'p Job<'a>,
    survey: &'p Survey,
    wishes: &'p Wishes<'a>,
    snapshot: &'p Snapshot,
    /// The wanted namespaces and CRDs, which the run makes before all else.
    foundations: Vec<&'p Value>,
    /// Whether newer CRDs are on their way, so that a field which the live ones lack is no fault yet.
    upgrading: bool,
}

impl<'a> Plan<'a> {
    pub(crate) async fn make(api: &Api, job: &Job<'a>, survey: &Survey, upgrading: bool) -> Result<Self> {
        let mut findings = Findings::new(&job.project.settings);
        let mut wishes = Wishes::new(job, survey, &mut findings);
        if !job.absent {
            operator_pools::add_replacements(&mut wishes, survey);
        }
        let snapshot = Snapshot::take(api, survey, &mut wishes, job.prune || job.absent).await?;
        wishes.configure_calico(job, survey, &snapshot, &mut findings);
        operator_felix::complete_input(&mut wishes, survey, &snapshot);
        let foundations =
            wishes.objects.iter().map(|wanted| &wanted.value).filter(|object| is_foundation(object)).collect();
        let planner = Planner { api, job, survey, wishes: &wishes, snapshot: &snapshot, foundations, upgrading };

        let mut changes = if job.absent { Vec::new() } else { planner.writes(&mut findings).await? };
        changes.extend(migration::changes(api, job, survey).await?);
        changes.sort_by_key(|change| change.stage);
        let mut removals = planner.removals().await?;
        removals.sort_by_key(|change| Reverse(change.stage));
        changes.append(&mut removals);

        guards::check(job, survey, &wishes, &changes, &mut findings);
        dataplane_guard::check(survey, &changes, &mut findings);
        pool_guards::check(api, survey, &wishes, &changes, &mut findings).await?;
        admission::check_tiers_exist(&wishes, &snapshot, &changes, &mut findings);
        admission::check_tiers_are_empty(&snapshot, &changes, &mut findings);
        admission::check_overlaps(survey, &changes, &mut findings);
        if !job.absent {
            operator_pools::check(api, survey, &wishes, &changes, &mut findings).await?;
            admission::report_foreign_fields(&wishes, &snapshot, &mut findings);
        }
        let wanted = if job.absent { 0 } else { wishes.objects.len() };
        Ok(Self { changes, wanted, diagnostics: findings.diagnostics })
    }
}

impl<'a> Planner<'a, '_> {
    async fn writes(&self, findings: &mut Findings<'_>) -> Result<Vec<Change<'a>>> {
        let (done, total) = (Cell::new(0), self.wishes.objects.len());
        let predict = async |wanted: &Wanted<'a>| {
            let prediction = match self.snapshot.shelf_of(&wanted.value) {
                Some(shelf) => self.predictor().predict(wanted, &shelf.route, shelf.find(&wanted.value)).await?,
                None => Some(Prediction { after: wanted.value.clone(), write: Write::Unserved, refusal: None }),
            };
            done.set(done.get() + 1);
            self.api.transport.report(Progress::Comparing { done: done.get(), total });
            Ok(prediction)
        };
        let predictions: Vec<_> =
            stream::iter(&self.wishes.objects).map(predict).buffered(CONCURRENCY).try_collect().await?;

        let circumstances = self.circumstances();
        let mut changes = Vec::new();
        for (index, (wanted, prediction)) in self.wishes.objects.iter().zip(predictions).enumerate() {
            let Some(Prediction { after, mut write, refusal }) = prediction else { continue };
            match refusal {
                Some(refusal) if self.upgrading && is_unknown_to_schema(&refusal) => write = Write::Outdated,
                Some(refusal) => self.judge_refusal(wanted, refusal, findings)?,
                None if matches!(write, Write::Unserved) => self.judge_unserved(wanted, findings),
                None => {}
            }
            changes.push(Change {
                title: wanted.value.title(),
                before: self.snapshot.find(&wanted.value).map(|live| live.view().clone()),
                after: Some(after),
                write,
                stage: order::stage(&wanted.value, wanted.role, circumstances),
                is_removal: false,
                is_calico: wanted.role == Role::Calico,
                subject: match wanted.role {
                    // Its document is the Installation, which does not have an IPPool's fields.
                    Role::Pool => Subject::Titled(wanted.value.title()),
                    _ => wanted.subject(),
                },
                wanted: Some(index),
            });
        }
        Ok(changes)
    }

    async fn removals(&self) -> Result<Vec<Change<'a>>> {
        let removals = removal::removals(self.api, self.job, self.wishes, self.snapshot).await?;
        let changes = stream::iter(removals).map(async |(route, live)| self.remove(route, live).await);
        changes.buffered(CONCURRENCY).try_collect().await
    }

    async fn remove(&self, route: Route, live: Live) -> Result<Change<'a>> {
        let view = live.view();
        let (after, write) = match self.release(&route, &live).await? {
            Some(prediction) => (Some(prediction.after), prediction.write),
            None => {
                if !self.job.dry_run {
                    webhook::unless_unavailable(self.api.try_out_delete(&route.resource, &live.raw).await)?;
                }
                (None, Write::Delete { route, live: live.raw.clone() })
            }
        };
        Ok(Change {
            title: view.title(),
            before: Some(view.clone()),
            after,
            write,
            stage: order::stage(view, Role::Input, self.circumstances()),
            is_removal: true,
            is_calico: false,
            subject: Subject::Titled(view.title()),
            wanted: None,
        })
    }

    /// The operator keeps the dataplane's settings in the default FelixConfiguration, so only our fields go.
    async fn release(&self, route: &Route, live: &Live) -> Result<Option<Prediction>> {
        let is_default = live.view().calico_kind() == Some(Kind::FelixConfiguration) && live.raw.name() == "default";
        if !is_default || !ownership::is_shared_with_calico(&live.raw) {
            return Ok(None);
        }
        let mut empty = bare(CALICO_API, live.raw.kind(), live.raw.name());
        empty["spec"] = json!({});
        operator_felix::complete(
            &mut empty,
            Some(live),
            operator_felix::installation_has_bpf(self.wishes, self.survey),
        );
        self.predictor().predict(&Wanted::unwritten(empty, Role::Implied), route, Some(live)).await
    }

    fn predictor(&self) -> Predictor<'_> {
        Predictor { api: self.api, calico_api: self.survey.api, wishes: self.wishes }
    }

    fn circumstances(&self) -> Circumstances {
        let installation = self
            .wishes
            .of_kind(Kind::Installation)
            .map(|wanted| &wanted.value)
            .find(|value| is_the_installation(value));
        Circumstances {
            serves_image_sets: self.snapshot.shelf(Kind::ImageSet).is_some(),
            installation_lists_pools: installation.is_some_and(|installation| !installation.list_at(POOLS).is_empty()),
        }
    }

    /// Decides what a refused dry run means. Some refusals only say that an earlier stage has not run yet.
    fn judge_refusal(&self, wanted: &Wanted<'a>, refusal: Error, findings: &mut Findings<'_>) -> Result<()> {
        let Error::Refused { status, message, .. } = &refusal else { return Err(refusal) };
        let namespace = wanted.value.namespace();
        match status {
            404 if message.starts_with("namespaces ")
                && !self.foundations.iter().any(|object| is_namespace(object, namespace)) =>
            {
                let message = format!("the namespace `{namespace}` does not exist");
                let help = "create it first, or list a Namespace under `manifests`";
                findings.add(&rules::MISSING_ON_CLUSTER, &wanted.subject().field("metadata.namespace"), message, help);
            }
            404 => {}
            // A user who may only read still gets a diff, from our own estimate. That cannot default a pod template.
            403 if is_about_rights(message) && self.job.dry_run && !workload::is_workload(&wanted.value) => {}
            403 if is_about_rights(message) => return Err(refusal),
            500 if let Some(name) = webhook::unavailable(&refusal) => {
                let message =
                    format!("the admission webhook `{name}` does not answer, so what it guards is not checked");
                if !findings.diagnostics.iter().any(|known| known.message == message) {
                    let help = "a run writes the earlier stages, and then waits for it";
                    findings.add(&rules::WEBHOOK_UNAVAILABLE, &wanted.subject(), message, help);
                }
            }
            500 if !is_unknown_to_schema(&refusal) && !message.contains("typed patch") => return Err(refusal),
            _ => {
                let message = format!("the API server refuses {}: {message}", wanted.value.title());
                let help = "that was a dry run; the object is as it was";
                findings.add(&rules::REFUSED_BY_CLUSTER, &wanted.subject(), message, help);
            }
        }
        Ok(())
    }

    /// A kind may come with Calico or with a CRD of the input. The run waits for Calico's; a dry run cannot.
    fn judge_unserved(&self, wanted: &Wanted<'a>, findings: &mut Findings<'_>) {
        let (api_version, kind) = (wanted.value.api_version(), wanted.value.kind());
        let defines_it = |crd: &Value| {
            crd.at("/spec/names/kind") == kind && api_version.split('/').next() == crd.at("/spec/group").as_str()
        };
        let is_calicos = [CALICO_API, OPERATOR_API].contains(&api_version);
        if self.foundations.iter().any(|object| defines_it(object)) || (is_calicos && self.job.upstream.is_some()) {
            return;
        }
        let message = format!("the cluster does not serve {kind} in {api_version}");
        let is_new = !findings.diagnostics.iter().any(|known| known.message == message);
        if !is_calicos {
            findings.add(&rules::MISSING_ON_CLUSTER, &wanted.subject(), message, "install its CRD first");
        } else if self.job.dry_run && is_new {
            let rule = Rule { severity: Severity::Warning, ..rules::MISSING_ON_CLUSTER };
            findings.add(&rule, &wanted.subject(), message, "`calicogen install` brings it");
        }
    }
}

fn is_about_rights(message: &str) -> bool {
    message.contains("is forbidden: User ") || message.contains("is forbidden: user ")
}

fn is_unknown_to_schema(refusal: &Error) -> bool {
    let Error::Refused { message, .. } = refusal else { return false };
    ["not declared in schema", "unknown field", "Unsupported value"].iter().any(|words| message.contains(words))
}
