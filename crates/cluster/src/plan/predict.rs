//! What one object would be after a run, and the write that gets it there.
//!
//! Most objects are found unchanged by comparing them with the live one. For the rest the server says, in a dry run,
//! what an apply would store. An apply cannot remove what another field manager holds, so where it falls short an
//! update is sent.

use calicogen_core::calico::tiers::{TIER_LABEL, tier_of};
use calicogen_core::calico::{Directions, fill_client_defaults};
use calicogen_core::{CALICO_API, Kind, STORAGE_API};
use serde_json::Value;

use super::desired::{DesiredObject, DesiredState, Purpose, is_foundation};
use super::operator_felix;
use crate::client::{Api, Failure, MANAGER, WriteOptions, Written};
use crate::compare::{content, includes, meaning, same};
use crate::error::Result;
use crate::fields::{FieldSet, field};
use crate::install::{local, workload};
use crate::labels::{FIELDS_ANNOTATION, INVENTORY_LABEL, SHARED_ANNOTATION};
use crate::merge::{exact_fields, merge, set_exact_fields};
use crate::object::Object;
use crate::route::{CalicoApi, Live, Route};
use crate::survey::Survey;
use crate::write::{self, Write, based_on};
use crate::{ownership, pools, storage};

const DRY_RUN: WriteOptions<'static> = WriteOptions { manager: MANAGER, dry_run: true };

/// An object that would change.
#[derive(Debug)]
pub(crate) struct Prediction {
    /// The object afterwards, as Calico shows it.
    pub(crate) after: Value,
    pub(crate) write: Write,
    /// Why the server refused the dry run. `after` is then our own estimate.
    pub(crate) rejection: Option<Failure>,
}

pub(crate) struct Predictor<'a> {
    pub(crate) api: &'a Api,
    pub(crate) survey: &'a Survey,
    pub(crate) desired_state: &'a DesiredState<'a>,
}

impl Predictor<'_> {
    /// `None` if the object would stay as it is.
    pub(crate) async fn predict(
        &self,
        desired: &DesiredObject<'_>,
        route: &Route,
        live: Option<&Live>,
    ) -> Result<Option<Prediction>> {
        let is_configured = desired.purpose == Purpose::Configured;
        match live {
            None if is_configured => Ok(None),
            Some(live) if is_configured || !needs_recreate(live, || self.with_defaults(desired, None)) => {
                if desired.value.api_version() == CALICO_API {
                    self.update_calico_object(desired, route, live).await
                } else if desired.purpose == Purpose::Input && is_installed_by_us(&live.raw) {
                    self.add_to_calico(desired, route, live).await
                } else {
                    self.update_other_object(desired, route, live).await
                }
            }
            _ => {
                let mut defaulted = self.with_defaults(desired, None);
                let record = self.fields_to_record(desired, &defaulted).map(|fields| fields.to_json());
                defaulted.set_annotation(FIELDS_ANNOTATION, record.as_deref());
                self.create(defaulted, desired.purpose, route, live).await.map(Some)
            }
        }
    }

    /// Predicts the creation of `defaulted`. If `live` is given, that is deleted first or is being deleted.
    pub(crate) async fn create(
        &self,
        defaulted: Value,
        purpose: Purpose,
        route: &Route,
        live: Option<&Live>,
    ) -> Result<Prediction> {
        let version = self.desired_state.version;
        let body = if route.is_storage() { storage::encode(&defaulted, &defaulted, None, version) } else { defaulted };
        let mut rejection = None;
        // Calico's CRDs are known to be good, and each costs the server a second to check.
        let answer = if live.is_some() || (purpose == Purpose::Calico && body.kind() == "CustomResourceDefinition") {
            None
        } else {
            unless_rejected(write::create(self.api, route, &body, DRY_RUN).await, &mut rejection)?
        };
        let after = route.live(answer.unwrap_or_else(|| body.clone())).into_view();
        let route = route.clone();
        let write = match live {
            Some(live) if live.raw.is_being_deleted() => Write::Recreate { route, live: live.raw.clone(), body },
            Some(live) => Write::Replace { route, live: live.raw.clone(), body },
            None if gets_an_owner(purpose, &body) || route.is_aggregated => Write::Create { route, body },
            None => Write::Apply { route, update: None, body: Some(body) },
        };
        Ok(Prediction { after, write, rejection })
    }

    /// An update to `merged`, which is all of `live` as Calico shows it, with changes. `None` if it changes nothing.
    pub(crate) async fn replace(
        &self,
        mut merged: Value,
        route: &Route,
        live: &Live,
        manager: &'static str,
    ) -> Result<Option<Prediction>> {
        if manager != MANAGER {
            ownership::disown(&mut merged);
        }
        let mut object = if route.is_storage() {
            storage::encode_update(&merged, &live.raw, self.desired_state.version)
        } else {
            merged.clone()
        };
        object["metadata"]["managedFields"] = live.raw.at("/metadata/managedFields").clone();
        if manager != MANAGER {
            ownership::disown(&mut object);
        }
        let mut rejection = None;
        let answer = unless_rejected(self.api.update(&route.resource, &object, DRY_RUN).await, &mut rejection)?;
        let after = answer.map_or(merged, |stored| route.live(stored).into_view());
        let write = Write::Update { route: route.clone(), object, manager, managed_fields: None };
        Ok((!self.is_equivalent(&after, live.view())).then_some(Prediction { after, write, rejection }))
    }

    /// The desired object with the defaults of Calico's client, unless the API server fills those in before the apply.
    fn with_defaults(&self, desired: &DesiredObject<'_>, live: Option<&Value>) -> Value {
        let mut defaulted = desired.value.clone();
        if defaulted.api_version() != CALICO_API {
            return defaulted;
        }
        if self.survey.api != Some(CalicoApi::Native) {
            fill_client_defaults(&mut defaulted, self.desired_state.version.release());
        }
        let Some(live) = live else { return defaulted };
        defaulted["metadata"]["name"] = live.name().into();
        if let Some(Value::Object(spec)) = defaulted.get_mut("spec").filter(|_| ownership::is_configuration(live)) {
            let is_written = |key: &str| !desired.value["spec"][key].is_null();
            spec.retain(|key, value| {
                is_written(key) || live["spec"][key] == *value || !ownership::others_set(live, key)
            });
        }
        if live.is(Kind::IPPool) {
            // It is the same range, and the CRD refuses even another spelling.
            defaulted["spec"]["cidr"] = live["spec"]["cidr"].clone();
        }
        // A manifest of the storage group without `types` means both directions. If the live policy has those that its
        // rules imply, shutting the other direction now would cut off traffic that nobody asked to cut off.
        if let Some(written) = desired.document.map(|document| &document.value).filter(|written| written.is_policy())
            && written.api_version() == STORAGE_API
            && Directions::of_written(&written["spec"]) == Directions::of_stored(&live["spec"])
        {
            defaulted["spec"]["types"] = Directions::of_stored(&live["spec"]).to_value();
        }
        defaulted
    }

    /// The fields to list in the object's annotation, if it gets one.
    fn fields_to_record(&self, desired: &DesiredObject<'_>, defaulted: &Value) -> Option<FieldSet> {
        (desired.purpose == Purpose::Input && defaulted.api_version() == CALICO_API)
            .then(|| FieldSet::of(&operator_felix::without_bpf_enabled(self.meaning(defaulted))))
    }

    async fn update_calico_object(
        &self,
        desired: &DesiredObject<'_>,
        route: &Route,
        live: &Live,
    ) -> Result<Option<Prediction>> {
        let view = live.view();
        let mut defaulted = self.with_defaults(desired, Some(view));
        let (record, stale) = (self.fields_to_record(desired, &defaulted), ownership::stale(view, &defaulted));
        // An object that has no record gets one with its next change. Until then `managedFields` stands in.
        let is_recorded = ownership::recorded(view).is_none_or(|recorded| Some(&recorded) == record.as_ref());
        if is_recorded && same(&self.meaning(&merge(content(view), &defaulted, &stale)), &self.meaning(view)) {
            return Ok(None);
        }

        let mut merged = merge(view.clone(), &defaulted, &stale);
        let (record, tier) = (record.map(|fields| fields.to_json()), tier_of(&merged).to_owned());
        for object in [&mut defaulted, &mut merged] {
            object.set_annotation(FIELDS_ANNOTATION, record.as_deref());
            if object.is_policy() && object.label(TIER_LABEL).is_some() {
                object.set_label(TIER_LABEL, Some(&tier));
            }
        }
        let body = if route.is_storage() {
            storage::encode(&defaulted, &merged, Some(&live.raw), self.desired_state.version)
        } else {
            defaulted
        };
        let mut rejection = None;
        let answer = unless_rejected(self.api.apply(&route.resource, &body, DRY_RUN).await, &mut rejection)?;
        let after = answer.map_or_else(|| merged.clone(), |stored| route.live(stored).into_view());
        // An apply that empties a map makes it null, which the server then refuses.
        if !self.is_equivalent(&after, &merged) || rejection.as_ref().and_then(Failure::status) == Some(422) {
            return self.replace(merged, route, live, MANAGER).await;
        }
        let write = Write::Apply { route: route.clone(), update: None, body: Some(based_on(body, &live.raw)) };
        Ok(Some(Prediction { after, write, rejection }))
    }

    /// `install` writes Calico's objects as the same field manager, so an apply of the input's fields alone would remove
    /// all the others. They are laid over the live object, as `install` lays them over the published one.
    async fn add_to_calico(
        &self,
        desired: &DesiredObject<'_>,
        route: &Route,
        live: &Live,
    ) -> Result<Option<Prediction>> {
        let mut merged = merge(live.raw.clone(), &desired.value, &[]);
        merged.set_label(INVENTORY_LABEL, None);
        if self.is_equivalent(&merged, &live.raw) { Ok(None) } else { self.replace(merged, route, live, MANAGER).await }
    }

    pub(super) async fn update_other_object(
        &self,
        desired: &DesiredObject<'_>,
        route: &Route,
        live: &Live,
    ) -> Result<Option<Prediction>> {
        let live = &live.raw;
        let mut body = (desired.purpose != Purpose::Configured).then(|| desired.value.clone());
        if let Some(body) = &mut body {
            let has_owner = gets_an_owner(desired.purpose, body);
            body.set_annotation(SHARED_ANNOTATION, live.annotation(SHARED_ANNOTATION).filter(|_| has_owner));
            if is_up_to_date(body, live) {
                return Ok(None);
            }
            if has_owner && !ownership::is_node(live) && ownership::is_partial_adoption(live, body) {
                body.set_annotation(SHARED_ANNOTATION, Some("true"));
            }
        }

        let stale = body.as_ref().map(|body| ownership::stale(live, body)).unwrap_or_default();
        let mut rejection = None;
        let mut stored = match &body {
            Some(body) => unless_rejected(self.api.apply(&route.resource, body, DRY_RUN).await, &mut rejection)?
                .unwrap_or_else(|| merge(live.clone(), body, &stale)),
            None => live.clone(),
        };
        // An apply that empties a map makes it null, which the server then refuses.
        let may_empty_a_map = !stale.is_empty() && !workload::is_workload(live);
        let needs_update = rejection.take_if(|rejection| may_empty_a_map && rejection.status() == Some(422)).is_some();
        let mut corrected = stored.clone();
        self.finish_apply(&mut corrected, desired.purpose, body.as_ref(), live);
        let update = (needs_update || !same(&corrected, &stored)).then(|| based_on(corrected, live));
        if let Some(update) = &update {
            let answer = match rejection {
                None => unless_rejected(self.api.update(&route.resource, update, DRY_RUN).await, &mut rejection)?,
                Some(_) => None,
            };
            stored = answer.unwrap_or_else(|| update.clone());
        }
        // Calico's own objects have no owner to lose, and their controllers write to them all the time.
        let mut body = body.map(|body| if desired.purpose == Purpose::Calico { body } else { based_on(body, live) });
        // Kubelets update their Nodes all the time, so in a large cluster a `resourceVersion` would always conflict. The
        // `uid` stays, so that the apply cannot create a Node that has been deleted.
        if let Some(body) = body.as_mut().filter(|_| ownership::is_node(live)) {
            body.remove("/metadata", "resourceVersion");
        }
        let write = Write::Apply { route: route.clone(), update, body };
        Ok((!self.is_equivalent(&stored, live)).then_some(Prediction { after: stored, write, rejection }))
    }

    /// Does to `object` what an apply of `body` cannot: it writes in the Installation's settings in manifest mode, and
    /// removes the stale fields that other managers share.
    fn finish_apply(&self, object: &mut Value, purpose: Purpose, body: Option<&Value>, live: &Value) {
        if let Some(settings) =
            self.desired_state.settings.as_ref().filter(|_| matches!(purpose, Purpose::Calico | Purpose::Configured))
        {
            settings.configure(object);
        }
        let Some(body) = body else { return };
        set_exact_fields(object, body);
        for keys in ownership::stale(live, body) {
            remove_unchanged(object, live, &keys);
        }
        if purpose == Purpose::Calico {
            local::drop_leftovers(object, body);
        }
    }

    fn meaning(&self, object: &Value) -> Value {
        meaning(object, self.desired_state.version.release())
    }

    /// Whether two objects mean the same, and record the same fields as ours.
    fn is_equivalent(&self, one: &Value, other: &Value) -> bool {
        one.annotation(FIELDS_ANNOTATION) == other.annotation(FIELDS_ANNOTATION)
            && same(&self.meaning(one), &self.meaning(other))
    }
}

fn is_installed_by_us(live: &Value) -> bool {
    ownership::is_part_of_calico(live) && ownership::is_ours(live) && live.label(INVENTORY_LABEL).is_none()
}

fn gets_an_owner(purpose: Purpose, object: &Value) -> bool {
    purpose == Purpose::Input && !is_foundation(object)
}

fn is_up_to_date(body: &Value, live: &Value) -> bool {
    includes(live, body)
        && ownership::stale(live, body).is_empty()
        && !ownership::has_stale_entries(live, body)
        && exact_fields(body).iter().all(|keys| same(field(live, keys), field(body, keys)))
}

/// Removes a field that survived the apply because another manager shares it. A changed value is a server default and
/// stays, and so does a map, whose entries belong to others.
fn remove_unchanged(object: &mut Value, live: &Value, keys: &[String]) {
    match keys {
        [key] if object[key] == live[key] && !live[key].is_object() => drop(object.remove("", key)),
        [key, rest @ ..] if !rest.is_empty() => {
            if let Some(inner) = object.get_mut(key) {
                remove_unchanged(inner, &live[key], rest);
            }
        }
        _ => {}
    }
}

/// Whether an update cannot do: the object is being deleted, or it is a pool whose immutable range or block size
/// changes.
pub(super) fn needs_recreate(live: &Live, defaulted: impl FnOnce() -> Value) -> bool {
    if live.raw.is_being_deleted() || !live.view().is(Kind::IPPool) {
        return live.raw.is_being_deleted();
    }
    let defaulted = defaulted();
    let (before, after) = (pools::as_item(live.view()), pools::as_item(&defaulted));
    let resized = !defaulted.at("/spec/blockSize").is_null() && !same(&before["blockSize"], &after["blockSize"]);
    pools::range(&before) != pools::range(&after) || resized
}

/// The server's answer to a dry run, or `None` after noting that it refused this object.
fn unless_rejected(answer: Written, rejection: &mut Option<Failure>) -> Result<Option<Value>> {
    match answer {
        Err(error) if matches!(error.status(), Some(400 | 403 | 404 | 413 | 422 | 500)) => {
            *rejection = Some(error);
            Ok(None)
        }
        answer => Ok(Some(answer?)),
    }
}
