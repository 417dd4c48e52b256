//! Works out every change of a run, and everything that speaks against it, without writing.

mod admission;
mod calico;
mod dataplane_guard;
mod findings;
mod guards;
mod indexing;
mod install_guards;
mod migration;
mod operator_felix;
mod operator_pools;
mod order;
mod pool_guards;
mod predict;
mod removal;
mod search;
mod snapshot;
mod undo;
mod wanted;

use std::cell::Cell;
use std::cmp::Reverse;
use std::collections::BTreeSet;

use calicogen_core::wording::{first_few, quoted};
use calicogen_core::{CALICO_API, Diagnostic, Document, Kind, OPERATOR_API, Release, Rule, Severity};
use findings::{Findings, Subject};
use futures::{StreamExt, TryStreamExt, stream};
pub(crate) use indexing::IndexUpdate;
use indexing::Indexing;
use order::Circumstances;
pub(crate) use order::Stage;
use predict::{Prediction, Predictor};
use serde_json::Value;
use snapshot::{Routes, Snapshot};
pub(crate) use undo::Undo;
use wanted::{Role, Wanted, Wishes, is_namespace};
pub(crate) use wanted::{is_foundation, is_the_installation};

use crate::client::{Api, CONCURRENCY, Progress};
use crate::error::{Error, Result};
use crate::install::workload;
use crate::job::Job;
use crate::object::{Object, text};
use crate::survey::Survey;
pub(crate) use crate::write::Write;
use crate::{read, rules, webhook};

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
    /// The release by which objects were compared.
    pub(crate) release: Release,
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// What to report once the changes are made. It does not stand in their way.
    pub(crate) afterwards: Option<Diagnostic>,
    pub(crate) index: Option<IndexUpdate>,
}

struct Planner<'a, 'p> {
    api: &'p Api,
    job: &'p Job<'a>,
    survey: &'p Survey,
    wishes: &'p Wishes<'a>,
    snapshot: &'p Snapshot,
    /// The wanted namespaces and CRDs, which the run makes before all else.
    foundations: Vec<&'p Value>,
    circumstances: Circumstances,
    /// Whether newer CRDs are on their way, so that a field which the live ones lack is no fault yet.
    upgrading: bool,
}

impl Change<'_> {
    /// The object afterwards, or else the one that goes.
    pub(crate) fn object(&self) -> &Value {
        self.after.as_ref().or(self.before.as_ref()).unwrap_or(&Value::Null)
    }

    /// What tells the object from all others: its `apiVersion` and title.
    pub(crate) fn identity(&self) -> (String, String) {
        (self.object().api_version().to_owned(), self.title.clone())
    }
}

impl<'a> Plan<'a> {
    /// With `undo`, the job's documents only name the objects of the backup.
    pub(crate) async fn make(
        api: &Api,
        job: &Job<'a>,
        survey: &Survey,
        undo: Option<Undo<'_>>,
        upgrading: bool,
    ) -> Result<Self> {
        let mut findings = Findings::new(&job.project.settings);
        let mut wishes = Wishes::new(job, survey, &mut findings);
        if !job.absent {
            operator_pools::add_replacements(&mut wishes, survey);
        }
        let searches = undo.is_none() && (job.prune || job.absent);
        let routes = Routes::find(api, survey, &mut wishes, searches).await?;
        let mut indexing = Indexing::new(job, &wishes);
        let namespaces = indexing.namespaces(api, searches).await?;
        let snapshot = Snapshot::take(api, survey, &wishes, routes, &namespaces, job.name()).await?;
        wishes.configure_calico(job, survey, &snapshot, &mut findings);
        operator_felix::complete_input(&mut wishes, survey, &snapshot);
        let foundations =
            wishes.objects.iter().map(|wanted| &wanted.value).filter(|object| is_foundation(object)).collect();
        let circumstances = Circumstances::new(&wishes, &snapshot);
        let planner =
            Planner { api, job, survey, wishes: &wishes, snapshot: &snapshot, foundations, circumstances, upgrading };

        let search = indexing.search(api, &snapshot).await?;
        let afterwards = search.as_ref().and_then(|search| removal::report_unseen(job, search, &mut findings));
        let mut changes = Vec::new();
        if let Some(undo) = undo {
            changes = planner.undo(undo, &mut findings).await?;
        } else {
            if !job.absent {
                changes = planner.writes(&mut findings).await?;
            }
            changes.extend(migration::changes(api, job, survey).await?);
            let labelled = search.as_ref().map_or(&[][..], |search| &search.objects);
            changes.extend(planner.removals(labelled, &mut findings).await?);
        }
        changes.sort_by_key(|change| {
            (change.is_removal, (!change.is_removal).then_some(change.stage), Reverse(change.stage))
        });
        planner.check(&changes, &mut findings).await?;

        let index = match undo {
            _ if job.dry_run => None,
            Some(undo) => {
                indexing.of_rollback(api, &changes, planner.emptied_scopes(undo.backup, &changes).await?).await?
            }
            None => indexing.of_run(api, &snapshot, search.as_ref(), &changes).await?,
        };
        let wanted = if job.absent { 0 } else { wishes.objects.len() };
        let release = wishes.version.release();
        Ok(Self { changes, wanted, release, diagnostics: findings.diagnostics, afterwards, index })
    }
}

impl<'a> Planner<'a, '_> {
    /// Reports all that speaks against the changes.
    async fn check(&self, changes: &[Change<'a>], findings: &mut Findings<'_>) -> Result<()> {
        let Self { api, job, survey, wishes, snapshot, .. } = *self;
        guards::check(job, survey, wishes, changes, findings);
        dataplane_guard::check(survey, changes, findings);
        pool_guards::check(api, survey, wishes, changes, findings).await?;
        admission::check_tiers_exist(wishes, snapshot, changes, findings);
        admission::check_tiers_are_empty(snapshot, changes, findings);
        admission::check_overlaps(survey, changes, findings);
        if !job.absent {
            operator_pools::check(api, survey, wishes, changes, findings).await?;
            admission::check_as_the_client(survey, wishes, snapshot, changes, findings);
            admission::check_nodes_exist(api, changes, findings).await?;
            admission::report_foreign_fields(wishes, snapshot, findings);
            findings.diagnostics.extend(self.recheck(changes).await?);
        }
        Ok(())
    }

    /// Gives the job's last check the cluster as it would be afterwards.
    async fn recheck(&self, changes: &[Change<'_>]) -> Result<Vec<Diagnostic>> {
        let Some(recheck) = self.job.recheck else { return Ok(Vec::new()) };
        let (mut objects, mut unread) = (Vec::new(), Vec::new());
        for &(api_version, kind) in recheck.kinds {
            match Kind::of(api_version, kind).and_then(|kind| self.snapshot.whole_shelf(kind)) {
                Some(shelf) => {
                    objects.extend(shelf.objects.iter().filter_map(|live| read::as_enforced(live.view().clone())))
                }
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
        let numbered = predictions.into_iter().enumerate().filter_map(|(index, prediction)| Some((index, prediction?)));
        numbered.map(|(index, prediction)| self.change(index, prediction, findings)).collect()
    }

    /// The change that the wanted object at `index` needs.
    fn change(&self, index: usize, prediction: Prediction, findings: &mut Findings<'_>) -> Result<Change<'a>> {
        let (wanted, Prediction { after, mut write, refusal }) = (&self.wishes.objects[index], prediction);
        match refusal {
            Some(refusal) if self.upgrading && is_unknown_to_schema(&refusal) => write = Write::Outdated,
            Some(refusal) => self.judge_refusal(wanted, refusal, findings)?,
            None if matches!(write, Write::Unserved) => self.judge_unserved(wanted, findings),
            None => {}
        }
        let mut before = self.snapshot.find(&wanted.value).map(|live| live.view().clone());
        if let Write::Recreate { live, .. } = &write {
            let finalizers = first_few(live.list_at("/metadata/finalizers").iter().map(text).map(quoted), 3);
            let held = if finalizers.is_empty() { String::new() } else { format!(", and is held by {finalizers}") };
            let message = format!("{} is being deleted{held}", wanted.value.title());
            findings.add(&rules::BEING_DELETED, &wanted.subject(), message, "a run makes it again once it is gone");
            before = None;
        }
        Ok(Change {
            title: wanted.value.title(),
            before,
            after: Some(after),
            write,
            stage: order::stage(&wanted.value, wanted.role, self.circumstances),
            is_removal: false,
            is_calico: wanted.role == Role::Calico,
            subject: match wanted.role {
                // Its document is the Installation, which does not have an IPPool's fields.
                Role::Pool => Subject::Titled(wanted.value.title()),
                _ => wanted.subject(),
            },
            wanted: Some(index),
        })
    }

    fn predictor(&self) -> Predictor<'_> {
        Predictor { api: self.api, survey: self.survey, wishes: self.wishes }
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
