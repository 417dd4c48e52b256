//! The changes that take a cluster back to how a backup has it.

use std::collections::{BTreeSet, HashSet};

use calicogen_core::wording::first_few;
use calicogen_core::{CALICO_API, Kind, Rule, STORAGE_API, Severity};

use serde_json::{Value, json};

use super::change::Change;
use super::desired::{Purpose, is_foundation, is_the_installation};
use super::operator_felix::without_bpf_enabled;
use super::planner::Planner;
use super::predict::{Prediction, needs_recreate};
use super::reporter::{Reporter, Subject};
use super::search::{all_resources, is_owned_by};
use crate::backup::{Backup, Saved, WriteState, restorable};
use crate::client::{Filter, MANAGER, Resource, concurrently};
use crate::compare::meaning;
use crate::error::{Result, if_allowed};
use crate::fields::{Keys, copy_field, differing, field};
use crate::index::{Scope, is_index_of};
use crate::object::{Object, bare, text};
use crate::ownership::{self, HANDOVER_MANAGER};
use crate::pools::{self, POOLS};
use crate::route::{Live, Route};
use crate::rules;
use crate::write::Write;

/// How many changed fields a message names.
const MAX_NAMED: usize = 4;

/// A rollback. The run's desired objects name those of the backup, in the same order.
#[derive(Clone, Copy)]
pub(crate) struct Undo<'a> {
    pub(crate) backup: &'a Backup,
    /// Whether a failed run undoes itself. It then does all that it can, instead of refusing.
    pub(crate) is_automatic: bool,
}

/// What becomes of one saved object.
enum UndoStep {
    Nothing,
    Restore(Box<Prediction>),
    Delete,
    /// Someone has changed it since the run. The text says how, such as "has been deleted".
    Conflict(String),
}

impl<'a> Planner<'a, '_> {
    pub(super) async fn undo(&self, undo: Undo<'_>, reporter: &mut Reporter<'_>) -> Result<Vec<Change<'a>>> {
        let saved = &undo.backup.objects;
        let step = async |saved: &Saved| match self.snapshot.listing_of(saved.object()) {
            Some(listing) => self.step(undo.backup, saved, &listing.route, listing.find(saved.object())).await,
            None if saved.before.is_none() => Ok(UndoStep::Nothing),
            None => Ok(UndoStep::Conflict("is of a kind that the cluster has stopped serving".into())),
        };
        let steps = concurrently(saved.iter().map(step)).await?;
        let deleted = saved.iter().zip(&steps).filter(|(_, step)| matches!(step, UndoStep::Delete));
        let deleted: HashSet<String> = deleted.map(|(saved, _)| saved.object().title()).collect();

        let mut changes = Vec::new();
        for (index, (saved, step)) in saved.iter().zip(steps).enumerate() {
            let title = saved.object().title();
            let subject = Subject::Resource(title.clone());
            match (step, self.snapshot.locate(saved.object())) {
                (UndoStep::Restore(prediction), _) => {
                    changes.push(Change { subject, ..self.change(index, *prediction, reporter)? });
                }
                (UndoStep::Delete, Some((route, live))) => match self.content_of_others(live.view(), &deleted).await? {
                    Some(other) => {
                        let message = format!("{title} stays, because it may hold what the run did not make: {other}");
                        let help = "delete it by hand if nothing needs it";
                        reporter.add(&rules::NOT_ROLLED_BACK, &subject, message, help);
                    }
                    None => changes.push(self.removal(route, live, None, reporter)?),
                },
                // Whoever made our write fail has changed the object, and we have not.
                (UndoStep::Conflict(_), _) if saved.state == WriteState::Failed => {}
                (UndoStep::Conflict(what), _) => {
                    let severity = if undo.is_automatic { Severity::Warning } else { Severity::Error };
                    let message = format!("{title} {what} since the run");
                    let help = "roll that change back first, or apply the inventory that you want";
                    reporter.add(&Rule { severity, ..rules::CHANGED_SINCE_BACKUP }, &subject, message, help);
                }
                _ => {}
            }
        }
        Ok(changes)
    }

    async fn step(&self, backup: &Backup, saved: &Saved, route: &Route, found: Option<&Live>) -> Result<UndoStep> {
        let predictor = self.predictor();
        let create = async |before: &Value| {
            Ok(UndoStep::Restore(Box::new(predictor.create(before.clone(), Purpose::Input, route, found).await?)))
        };
        let Some(live) = found.filter(|live| !live.raw.is_being_deleted()) else {
            // A pool is changed by deleting it and making it anew, and the run may have ended in between.
            let is_halfway = saved.state != WriteState::Written && saved.object().is(Kind::IPPool);
            return match &saved.before {
                None => Ok(UndoStep::Nothing),
                Some(before) if saved.after.is_none() || is_halfway => create(before).await,
                Some(_) => Ok(UndoStep::Conflict("has been deleted".into())),
            };
        };
        let view = live.view();
        let changed = saved.after.as_ref().map(|after| self.changed_since(saved, after, view));
        let Some(after) = saved.after.as_ref().filter(|_| changed.as_ref().is_some_and(Vec::is_empty)) else {
            let is_as_before =
                saved.before.as_ref().is_some_and(|before| self.changed_since(saved, before, view).is_empty());
            let is_released = saved.before.is_none() && ownership::is_shared(view) && !ownership::is_ours(view);
            return Ok(match changed {
                _ if is_as_before || is_released => UndoStep::Nothing,
                Some(fields) => UndoStep::Conflict(format!(
                    "has changed in {}",
                    first_few(fields.iter().map(|keys| keys.join(".")), MAX_NAMED)
                )),
                None => UndoStep::Conflict("has been made again".into()),
            });
        };

        let mut empty = bare(view.api_version(), view.kind(), view.name());
        empty["spec"] = json!({});
        let before = match &saved.before {
            Some(before) if needs_recreate(live, || before.clone()) => return create(before).await,
            Some(before) => before,
            // The run made a default configuration, and Calico has put its own settings into it since.
            None if ownership::is_configuration(view) && !self.differing(after, view).is_empty() => &empty,
            None => return self.dry_run_delete(route, live).await.map(|()| UndoStep::Delete),
        };
        let mut restored = view.clone();
        let [old, new] = [before, after].map(|side| without_bpf_enabled(side.clone()));
        for keys in differing(&old, &new).iter().filter(|keys| **keys != ["metadata", "name"]) {
            copy_field(&mut restored, keys, before);
        }
        if is_the_installation(view) {
            keep_adopted_pools(&mut restored, view, &backup.pools);
        }
        if restorable(&restored) == restorable(view) {
            return Ok(UndoStep::Nothing);
        }
        let manager = if saved.was_ours { MANAGER } else { HANDOVER_MANAGER };
        let Some(mut prediction) = predictor.replace(restored, route, live, manager).await? else {
            return Ok(UndoStep::Nothing);
        };
        if let Write::Update { managed_fields, .. } = &mut prediction.write {
            *managed_fields = match &saved.managed_fields {
                Some(earlier) if ownership::is_node(view) => {
                    saved.was_ours.then(|| ownership::with_our_entries(view, earlier))
                }
                earlier => earlier.clone(),
            };
        }
        Ok(UndoStep::Restore(Box::new(prediction)))
    }

    fn differing(&self, expected: &Value, live: &Value) -> Vec<Keys> {
        let release = self.desired_state.version.release();
        let [expected, live] = [expected, live].map(|side| meaning(&without_bpf_enabled(side.clone()), release));
        let mut fields = differing(&expected, &live);
        // Up to 3.31 a policy answers to two names.
        fields.retain(|keys| *keys != ["metadata", "name"]);
        fields
    }

    /// The fields in which `live` is not as `expected`, but for what Calico and Kubernetes fill in by themselves.
    fn changed_since(&self, saved: &Saved, expected: &Value, live: &Value) -> Vec<Keys> {
        let mut fields = self.differing(expected, live);
        if live.api_version() != CALICO_API || ownership::is_configuration(live) {
            fields.retain(|keys| field(live, keys).is_null() || !ownership::is_filled_in(live, keys));
        }
        // Nodes are tainted, cordoned and labelled all the time, and a rollback leaves all that alone.
        if let Some((before, after)) =
            saved.before.as_ref().zip(saved.after.as_ref()).filter(|_| ownership::is_node(live))
        {
            let written = differing(before, after);
            fields.retain(|keys| written.contains(keys));
        }
        fields
    }

    /// The title of an object that deleting this namespace or CRD would take along, and that is not among `deleted`.
    async fn content_of_others(&self, object: &Value, deleted: &HashSet<String>) -> Result<Option<String>> {
        if !is_foundation(object) {
            return Ok(None);
        }
        let (namespace, resources) = if object.kind() == "Namespace" {
            (object.name(), all_resources(self.api).await?.into_iter().filter(|resource| resource.namespaced).collect())
        } else {
            ("", Vec::from_iter(self.api.resource_of_crd(object).await?))
        };
        // Behind Calico's API server, the storage group shows the same objects.
        let has_storage = resources.iter().any(|resource: &Resource| resource.api_version == STORAGE_API);
        let resources = resources.into_iter().filter(|resource| !(has_storage && resource.api_version == CALICO_API));
        let list =
            async |resource| Route::direct(resource).list(self.api, Filter { namespace, ..Filter::default() }).await;
        let inside: Vec<Live> = match concurrently(resources.map(list)).await {
            Ok(lists) => lists.into_iter().flatten().collect(),
            Err(error) => return Ok(Some(error.to_string())),
        };
        let uids: HashSet<&str> = inside.iter().map(|live| live.raw.uid()).collect();
        let is_others = |object: &&Value| {
            let is_kubernetes_own = matches!(
                (object.kind(), object.name()),
                ("ServiceAccount", "default") | ("ConfigMap", "kube-root-ca.crt") | ("Endpoints", _)
            );
            // An object whose owner is in there too stands or falls with that owner.
            let is_dependent =
                object.list_at("/metadata/ownerReferences").iter().any(|owner| uids.contains(text(&owner["uid"])));
            !is_kubernetes_own
                && !is_dependent
                && !is_index_of(object, self.job.name())
                && !deleted.contains(&object.title())
        };
        Ok(inside.iter().map(Live::view).find(is_others).map(Object::title))
    }

    /// The scopes that the run added to the index, and in which nothing of the inventory's will be left.
    pub(super) async fn emptied_scopes(&self, backup: &Backup, changes: &[Change<'_>]) -> Result<BTreeSet<Scope>> {
        let undone: HashSet<_> = changes.iter().map(|change| change.object().identity()).collect();
        let mut emptied = BTreeSet::new();
        for scope in &backup.new_scopes {
            let filter = Filter { namespace: &scope.namespace, ..Filter::default() };
            let objects = match Route::to(self.api, self.survey.api, &scope.api_version, &scope.kind).await? {
                Some(route) => if_allowed(route.list(self.api, filter).await)?,
                None => Some(Vec::new()),
            };
            let stays = |live: &Live| {
                let view = live.view();
                is_owned_by(live, self.job.name()) && Scope::of(view) == *scope && !undone.contains(&view.identity())
            };
            emptied.extend(objects.filter(|objects| !objects.iter().any(stays)).map(|_| scope.clone()));
        }
        Ok(emptied)
    }
}

/// Keeps listing the pools that were there before the run listed them. The operator has taken those over since, and
/// would delete them.
fn keep_adopted_pools(restored: &mut Value, live: &Value, older: &[String]) {
    let mut listed = restored.list_at(POOLS).to_vec();
    let is_adopted = |item: &&Value| {
        let is_older = pools::range(item).is_some_and(|range| older.contains(&range.to_string()));
        is_older && pools::position_of_range(&listed, item).is_none()
    };
    let adopted: Vec<Value> = live.list_at(POOLS).iter().filter(is_adopted).cloned().collect();
    if !adopted.is_empty() {
        listed.extend(adopted);
        *restored.make(POOLS) = listed.into();
    }
}
