//! What one object would be after a run, and the write that gets it there.
//!
//! Most objects are settled by a look at the live one. For the rest the server says, in a dry run, what an apply would
//! store. An apply cannot remove what another field manager holds, so where it falls short an update is sent.

use calicogen_core::calico::tiers::{TIER_LABEL, tier_of};
use calicogen_core::calico::{Directions, fill_client_defaults, tiers};
use calicogen_core::{CALICO_API, Kind, STORAGE_API};
use serde_json::{Value, json};

use super::operator_felix;
use super::wanted::{Role, Wanted, Wishes, is_foundation};
use crate::client::{Api, MANAGER, WriteOptions};
use crate::compare::{content, includes, meaning, same};
use crate::error::{Error, Result};
use crate::fields::{FieldSet, field};
use crate::install::{local, workload};
use crate::merge::{exact_fields, merge, set_exact_fields};
use crate::object::{Object, bare};
use crate::ownership::{self, FIELDS_ANNOTATION, HANDOVER_MANAGER, INVENTORY_LABEL, SHARED_ANNOTATION};
use crate::route::{Live, Route};
use crate::survey::{CalicoApi, Survey};
use crate::write::{self, Write, based_on};
use crate::{pools, storage};

const DRY_RUN: WriteOptions<'static> = WriteOptions { manager: MANAGER, force: true, dry_run: true };

/// An object that would change.
#[derive(Debug)]
pub(crate) struct Prediction {
    /// The object afterwards, as Calico shows it.
    pub(crate) after: Value,
    pub(crate) write: Write,
    /// Why the server refused the dry run. `after` is then our own estimate.
    pub(crate) refusal: Option<Error>,
}

pub(crate) struct Predictor<'a> {
    pub(crate) api: &'a Api,
    pub(crate) survey: &'a Survey,
    pub(crate) wishes: &'a Wishes<'a>,
}

impl Predictor<'_> {
    /// `None` if the object would stay as it is.
    pub(crate) async fn predict(
        &self,
        wanted: &Wanted<'_>,
        route: &Route,
        live: Option<&Live>,
    ) -> Result<Option<Prediction>> {
        let is_configured = wanted.role == Role::Configured;
        match live {
            None if is_configured => Ok(None),
            Some(live) if is_configured || !must_be_made_anew(live, || self.desired(wanted, None)) => {
                if wanted.value.api_version() == CALICO_API {
                    self.update_calico_object(wanted, route, live).await
                } else if wanted.role == Role::Input && is_installed_by_us(&live.raw) {
                    self.add_to_calico(wanted, route, live).await
                } else {
                    self.update_other_object(wanted, route, live).await
                }
            }
            _ => {
                let mut desired = self.desired(wanted, None);
                let record = self.record(wanted, &desired).map(|fields| fields.to_json());
                desired.set_entry("/metadata/annotations", FIELDS_ANNOTATION, record.as_deref());
                self.create(desired, wanted.role, route, live).await.map(Some)
            }
        }
    }

    /// Makes `desired`, in place of `live` if there is one.
    pub(crate) async fn create(
        &self,
        desired: Value,
        role: Role,
        route: &Route,
        live: Option<&Live>,
    ) -> Result<Prediction> {
        let body =
            if route.is_storage() { storage::encode(&desired, &desired, None, self.wishes.version) } else { desired };
        let mut refusal = None;
        // Calico's CRDs are known to be good, and each costs the server a second to check.
        let answer = if live.is_some() || (role == Role::Calico && body.kind() == "CustomResourceDefinition") {
            None
        } else {
            answer_or(write::create(self.api, route, &body, DRY_RUN).await, &mut refusal)?
        };
        let after = route.live(answer.unwrap_or_else(|| body.clone())).into_view();
        let route = route.clone();
        let write = match live {
            Some(live) if live.is_being_deleted() => Write::Recreate { route, live: live.raw.clone(), body },
            Some(live) => Write::Replace { route, live: live.raw.clone(), body },
            None if gets_an_owner(role, &body) || route.is_aggregated => Write::Create { route, body },
            None => Write::Apply { route, update: None, body: Some(body) },
        };
        Ok(Prediction { after, write, refusal })
    }

    /// Takes the inventory's fields out of an object that stays. `None` if it has none.
    pub(crate) async fn release(&self, route: &Route, live: &Live) -> Result<Option<Prediction>> {
        let view = live.view();
        let mut nothing = bare(view.api_version(), view.kind(), view.name());
        nothing.set_entry("/metadata", "namespace", Some(view.namespace()).filter(|namespace| !namespace.is_empty()));
        let mut released = if view.api_version() == CALICO_API {
            let fixed = tiers::BUILT_IN.iter().chain(tiers::OF_THE_OPERATOR).find(|tier| tier.name == view.name());
            nothing["spec"] = match fixed.filter(|_| view.calico_kind() == Some(Kind::Tier)) {
                Some(tier) => json!({"order": tier.order, "defaultAction": tier.default_action}),
                None => json!({}),
            };
            if view.calico_kind() == Some(Kind::FelixConfiguration) {
                operator_felix::complete(
                    &mut nothing,
                    Some(live),
                    operator_felix::installation_has_bpf(self.wishes, self.survey),
                );
            }
            let mut released = merge(view.clone(), &nothing, &ownership::stale(view, &nothing));
            if matches!(view.kind(), "IPAMConfiguration" | "KubeControllersConfiguration") {
                // Their CRDs require the fields that the client fills in.
                fill_client_defaults(&mut released, self.wishes.version.release());
            }
            released
        } else {
            match self.update_other_object(&Wanted::unwritten(nothing, Role::Implied), route, live).await? {
                // The object cannot do without one of our fields, so it keeps them all and only loses its owner.
                Some(Prediction { refusal: Some(refusal), .. }) if refusal.status() == Some(422) => view.clone(),
                prediction => return Ok(prediction),
            }
        };
        released.set_entry("/metadata/labels", INVENTORY_LABEL, None);
        for key in [FIELDS_ANNOTATION, SHARED_ANNOTATION] {
            released.set_entry("/metadata/annotations", key, None);
        }
        self.replace(released, route, live, HANDOVER_MANAGER).await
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
            storage::encode_update(&merged, &live.raw, self.wishes.version)
        } else {
            merged.clone()
        };
        object["metadata"]["managedFields"] = live.raw.at("/metadata/managedFields").clone();
        if manager != MANAGER {
            ownership::disown(&mut object);
        }
        let mut refusal = None;
        let answer = answer_or(self.api.update(&route.resource, &object, DRY_RUN).await, &mut refusal)?;
        let after = answer.map_or(merged, |stored| route.live(stored).into_view());
        let write = Write::Update { route: route.clone(), object, manager, managed_fields: None };
        Ok((!self.is_alike(&after, live.view())).then_some(Prediction { after, write, refusal }))
    }

    /// What the input asks for. Where Calico's own defaults come after the apply, or never, they are part of it.
    fn desired(&self, wanted: &Wanted<'_>, live: Option<&Value>) -> Value {
        let mut desired = wanted.value.clone();
        if desired.api_version() != CALICO_API {
            return desired;
        }
        if self.survey.api != Some(CalicoApi::Native) {
            fill_client_defaults(&mut desired, self.wishes.version.release());
        }
        let Some(live) = live else { return desired };
        desired["metadata"]["name"] = live.name().into();
        if let Some(Value::Object(spec)) = desired.get_mut("spec").filter(|_| ownership::is_configuration(live)) {
            let is_written = |key: &str| !wanted.value["spec"][key].is_null();
            spec.retain(|key, value| {
                is_written(key) || live["spec"][key] == *value || !ownership::others_set(live, key)
            });
        }
        if live.calico_kind() == Some(Kind::IPPool) {
            // It is the same range, and the CRD refuses even another spelling.
            desired["spec"]["cidr"] = live["spec"]["cidr"].clone();
        }
        // A manifest of the storage group without `types` means both directions. If the live policy has those that its
        // rules imply, shutting the other direction now would cut off traffic that nobody asked to cut off.
        if let Some(written) = wanted.document.map(|document| &document.value).filter(|written| written.is_policy())
            && written.api_version() == STORAGE_API
            && Directions::of_written(&written["spec"]) == Directions::of_stored(&live["spec"])
        {
            desired["spec"]["types"] = Directions::of_stored(&live["spec"]).to_value();
        }
        desired
    }

    /// The fields to list in the object's annotation, if it gets one.
    fn record(&self, wanted: &Wanted<'_>, desired: &Value) -> Option<FieldSet> {
        (wanted.role == Role::Input && desired.api_version() == CALICO_API)
            .then(|| FieldSet::of(&operator_felix::without_the_pair(self.meaning(desired))))
    }

    async fn update_calico_object(
        &self,
        wanted: &Wanted<'_>,
        route: &Route,
        live: &Live,
    ) -> Result<Option<Prediction>> {
        let view = live.view();
        let mut desired = self.desired(wanted, Some(view));
        let (record, stale) = (self.record(wanted, &desired), ownership::stale(view, &desired));
        // An object that has no record gets one with its next change. Until then `managedFields` stands in.
        let is_recorded = ownership::recorded(view).is_none_or(|recorded| Some(&recorded) == record.as_ref());
        if is_recorded && same(&self.meaning(&merge(content(view), &desired, &stale)), &self.meaning(view)) {
            return Ok(None);
        }

        let mut merged = merge(view.clone(), &desired, &stale);
        let (record, tier) = (record.map(|fields| fields.to_json()), tier_of(&merged).to_owned());
        for object in [&mut desired, &mut merged] {
            object.set_entry("/metadata/annotations", FIELDS_ANNOTATION, record.as_deref());
            if object.is_policy() && object.label(TIER_LABEL).is_some() {
                object.set_entry("/metadata/labels", TIER_LABEL, Some(&tier));
            }
        }
        let body = if route.is_storage() {
            storage::encode(&desired, &merged, Some(&live.raw), self.wishes.version)
        } else {
            desired
        };
        let mut refusal = None;
        let answer = answer_or(self.api.apply(&route.resource, &body, DRY_RUN).await, &mut refusal)?;
        let after = answer.map_or_else(|| merged.clone(), |stored| route.live(stored).into_view());
        // An apply that empties a map makes it null, which the server then refuses.
        if !self.is_alike(&after, &merged) || refusal.as_ref().and_then(Error::status) == Some(422) {
            return self.replace(merged, route, live, MANAGER).await;
        }
        let write = Write::Apply { route: route.clone(), update: None, body: Some(based_on(body, &live.raw)) };
        Ok(Some(Prediction { after, write, refusal }))
    }

    /// `install` writes Calico's objects as the same field manager, so an apply of the input's fields alone would remove
    /// all the others. They are laid over the live object, as `install` lays them over the published one.
    async fn add_to_calico(&self, wanted: &Wanted<'_>, route: &Route, live: &Live) -> Result<Option<Prediction>> {
        let mut merged = merge(live.raw.clone(), &wanted.value, &[]);
        merged.set_entry("/metadata/labels", INVENTORY_LABEL, None);
        if self.is_alike(&merged, &live.raw) { Ok(None) } else { self.replace(merged, route, live, MANAGER).await }
    }

    async fn update_other_object(&self, wanted: &Wanted<'_>, route: &Route, live: &Live) -> Result<Option<Prediction>> {
        let live = &live.raw;
        let mut body = (wanted.role != Role::Configured).then(|| wanted.value.clone());
        if let Some(body) = &mut body {
            let has_owner = gets_an_owner(wanted.role, body);
            body.set_entry(
                "/metadata/annotations",
                SHARED_ANNOTATION,
                live.annotation(SHARED_ANNOTATION).filter(|_| has_owner),
            );
            if is_settled(body, live) {
                return Ok(None);
            }
            if has_owner && !ownership::is_node(live) && ownership::is_partial_adoption(live, body) {
                body.set_entry("/metadata/annotations", SHARED_ANNOTATION, Some("true"));
            }
        }

        let stale = body.as_ref().map(|body| ownership::stale(live, body)).unwrap_or_default();
        let mut refusal = None;
        let mut stored = match &body {
            Some(body) => answer_or(self.api.apply(&route.resource, body, DRY_RUN).await, &mut refusal)?
                .unwrap_or_else(|| merge(live.clone(), body, &stale)),
            None => live.clone(),
        };
        // An apply that empties a map makes it null, which the server then refuses.
        let may_empty_a_map = !stale.is_empty() && !workload::is_workload(live);
        let needs_update = refusal.take_if(|refusal| may_empty_a_map && refusal.status() == Some(422)).is_some();
        let mut corrected = stored.clone();
        self.correct(&mut corrected, wanted.role, body.as_ref(), live);
        let update = (needs_update || !same(&corrected, &stored)).then(|| based_on(corrected, live));
        if let Some(update) = &update {
            let answer = match refusal {
                None => answer_or(self.api.update(&route.resource, update, DRY_RUN).await, &mut refusal)?,
                Some(_) => None,
            };
            stored = answer.unwrap_or_else(|| update.clone());
        }
        // Calico's own objects have no owner to lose, and their controllers write to them all the time.
        let body = body.map(|body| if wanted.role == Role::Calico { body } else { based_on(body, live) });
        let write = Write::Apply { route: route.clone(), update, body };
        Ok((!self.is_alike(&stored, live)).then_some(Prediction { after: stored, write, refusal }))
    }

    /// Takes out of `object` what an apply of `body` leaves in.
    fn correct(&self, object: &mut Value, role: Role, body: Option<&Value>, live: &Value) {
        if let Some(settings) =
            self.wishes.settings.as_ref().filter(|_| matches!(role, Role::Calico | Role::Configured))
        {
            settings.configure(object);
        }
        let Some(body) = body else { return };
        set_exact_fields(object, body);
        for keys in ownership::stale(live, body) {
            remove_unchanged(object, live, &keys);
        }
        if role == Role::Calico {
            local::drop_leftovers(object, body);
        }
    }

    fn meaning(&self, object: &Value) -> Value {
        meaning(object, self.wishes.version.release())
    }

    /// Whether two objects mean the same, and record the same fields as ours.
    fn is_alike(&self, one: &Value, other: &Value) -> bool {
        one.annotation(FIELDS_ANNOTATION) == other.annotation(FIELDS_ANNOTATION)
            && same(&self.meaning(one), &self.meaning(other))
    }
}

fn is_installed_by_us(live: &Value) -> bool {
    ownership::is_part_of_calico(live) && ownership::is_ours(live) && live.label(INVENTORY_LABEL).is_none()
}

fn gets_an_owner(role: Role, object: &Value) -> bool {
    role == Role::Input && !is_foundation(object)
}

fn is_settled(body: &Value, live: &Value) -> bool {
    includes(live, body)
        && ownership::stale(live, body).is_empty()
        && !ownership::has_stale_entries(live, body)
        && exact_fields(body).iter().all(|keys| same(field(live, keys), field(body, keys)))
}

/// Removes a field that another manager's share kept in place. A new value there is a default, and a map is others'.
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

/// A deletion cannot be taken back, and a pool's range and block size cannot change.
pub(super) fn must_be_made_anew(live: &Live, desired: impl FnOnce() -> Value) -> bool {
    if live.is_being_deleted() || live.view().calico_kind() != Some(Kind::IPPool) {
        return live.is_being_deleted();
    }
    let desired = desired();
    let (before, after) = (pools::as_item(live.view()), pools::as_item(&desired));
    let resized = !desired.at("/spec/blockSize").is_null() && !same(&before["blockSize"], &after["blockSize"]);
    pools::range(&before) != pools::range(&after) || resized
}

/// The server's answer to a dry run, or `None` after noting that it refused this object.
fn answer_or(answer: Result<Value>, refusal: &mut Option<Error>) -> Result<Option<Value>> {
    match answer {
        Err(error) if matches!(error.status(), Some(400 | 403 | 404 | 413 | 422 | 500)) => {
            *refusal = Some(error);
            Ok(None)
        }
        answer => answer.map(Some),
    }
}
