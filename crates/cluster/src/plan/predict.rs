//! What one object would be after a run, and the writes that get it there.
//!
//! Most objects are settled by a look at the live one. For the rest the server says, in a dry run, what an apply would
//! store. An apply cannot remove what others own too, so that is taken out with an update.

use calicogen_core::{CALICO_API, Kind};
use serde_json::Value;

use super::Write;
use super::wanted::{Role, Wanted, Wishes};
use crate::client::{Api, MANAGER, WriteOptions};
use crate::compare::{self, includes, meaning, overlay, same};
use crate::error::{Error, Result};
use crate::install::local;
use crate::object::Object;
use crate::route::{Live, Route};
use crate::survey::CalicoApi;
use crate::{defaults, ownership, pools, storage};

const DRY_RUN: WriteOptions<'static> = WriteOptions { manager: MANAGER, force: true, dry_run: true };

/// Before 3.33 these merge key by key, and the operator refuses two methods.
const DETECTIONS: [&str; 2] =
    ["/spec/calicoNetwork/nodeAddressAutodetectionV4", "/spec/calicoNetwork/nodeAddressAutodetectionV6"];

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
    pub(crate) calico_api: Option<CalicoApi>,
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
        let Some(live) = live else {
            return if wanted.role == Role::Configured { Ok(None) } else { self.create(wanted, route).await.map(Some) };
        };
        if live.view().calico_kind() == Some(Kind::IPPool)
            && needs_new_pool(live.view(), &self.body(wanted, route, None))
        {
            let body = self.body(wanted, route, None);
            let after = route.live(body.clone()).into_view();
            let write = Write::Replace { route: route.clone(), live: live.raw.clone(), body };
            return Ok(Some(Prediction { after, write, refusal: None }));
        }
        let body = (wanted.role != Role::Configured).then(|| self.body(wanted, route, Some(live)));
        if body.as_ref().is_some_and(|body| self.is_settled(wanted, body, live)) {
            return Ok(None);
        }

        let mut refusal = None;
        let mut stored = match &body {
            Some(body) => answer_or(self.api.apply(&route.resource, body, DRY_RUN).await, &mut refusal)?
                .unwrap_or_else(|| estimate(&live.raw, body)),
            None => live.raw.clone(),
        };
        let mut mended = stored.clone();
        self.mend(&mut mended, wanted.role, body.as_ref(), &live.raw);
        let update = (!same(&mended, &stored)).then_some(mended);
        if let Some(update) = &update {
            let answer = match refusal {
                None => answer_or(self.api.update(&route.resource, update, DRY_RUN).await, &mut refusal)?,
                Some(_) => None,
            };
            stored = answer.unwrap_or_else(|| update.clone());
        }
        let after = route.live(stored).into_view();
        let write = Write::Apply { route: route.clone(), update, body };
        Ok((!same(&meaning(&after), &meaning(live.view()))).then_some(Prediction { after, write, refusal }))
    }

    async fn create(&self, wanted: &Wanted<'_>, route: &Route) -> Result<Prediction> {
        let body = self.body(wanted, route, None);
        let mut refusal = None;
        // Calico's CRDs are known to be good, and each costs the server a second to check.
        let answer = if wanted.role == Role::Calico && body.kind() == "CustomResourceDefinition" {
            None
        } else {
            answer_or(self.api.apply(&route.resource, &body, DRY_RUN).await, &mut refusal)?
        };
        let after = route.live(answer.unwrap_or_else(|| body.clone())).into_view();
        Ok(Prediction { after, write: Write::Apply { route: route.clone(), update: None, body: Some(body) }, refusal })
    }

    /// What is sent. Where Calico's own defaults come after the apply, or never, they are part of it.
    fn body(&self, wanted: &Wanted<'_>, route: &Route, live: Option<&Live>) -> Value {
        let mut body = wanted.value.clone();
        if let Some(live) = live.filter(|_| !route.is_storage()) {
            body["metadata"]["name"] = live.raw.name().into();
        }
        if let Some(kind) = body.calico_kind().filter(|_| self.calico_api != Some(CalicoApi::Native)) {
            defaults::fill_stored(&mut body, kind, self.wishes.version.release());
            if kind == Kind::FelixConfiguration && wanted.role == Role::Input {
                let is_open = |key| live.is_none_or(|live| !ownership::others_set(&live.raw, key));
                for (key, value) in defaults::FELIX.into_iter().filter(|(key, _)| is_open(key)) {
                    body.fill(&format!("/spec/{key}"), value);
                }
            }
        }
        if route.is_storage() { storage::encode(&body, live.map(|live| &live.raw), self.wishes.version) } else { body }
    }

    fn is_settled(&self, wanted: &Wanted<'_>, body: &Value, live: &Live) -> bool {
        if wanted.role == Role::Pool && includes(&meaning(live.view()), &meaning(&wanted.value)) {
            return true;
        }
        includes(&live.raw, body)
            && ownership::stale(&live.raw, body).is_empty()
            && self.left_by_calicoctl(&live.raw, body).is_empty()
            && exact_fields(body).all(|pointer| same(live.raw.at(&pointer), body.at(&pointer)))
    }

    /// Takes out of `object` what an apply leaves in.
    fn mend(&self, object: &mut Value, role: Role, body: Option<&Value>, live: &Value) {
        if let Some(settings) =
            self.wishes.settings.as_ref().filter(|_| matches!(role, Role::Calico | Role::Configured))
        {
            settings.configure(object);
        }
        let Some(body) = body else { return };
        for pointer in exact_fields(body) {
            match (body.at(&pointer), pointer.rsplit_once('/')) {
                (Value::Null, Some((parent, key))) => drop(object.remove(parent, key)),
                (value, _) => *object.make(&pointer) = value.clone(),
            }
        }
        for keys in ownership::stale(live, body) {
            remove_unchanged(object, live, &keys);
        }
        for key in self.left_by_calicoctl(live, body) {
            object.remove("/spec", key);
        }
        if role == Role::Calico {
            local::drop_leftovers(object, body);
        }
    }

    /// Before Calico's API server is up, objects are written behind its back, so it knows no manager for their fields.
    /// Those are ours to remove, except in the two kinds that Calico itself writes into.
    fn left_by_calicoctl<'v>(&self, live: &'v Value, body: &Value) -> Vec<&'v String> {
        let is_shared = matches!(live.calico_kind(), Some(Kind::FelixConfiguration | Kind::BGPConfiguration));
        if self.calico_api != Some(CalicoApi::Aggregated) || live.api_version() != CALICO_API || is_shared {
            return Vec::new();
        }
        ownership::unowned(live).filter(|key| body["spec"][key].is_null()).collect()
    }
}

/// The fields that must be just as `body` has them, although an apply would keep what others put there.
fn exact_fields(body: &Value) -> impl Iterator<Item = String> {
    let kind = body.calico_kind();
    let sets = kind.map_or(&[][..], compare::sets).iter().map(|key| format!("/spec/{key}"));
    let detections = DETECTIONS.into_iter().filter(move |_| kind == Some(Kind::Installation)).map(str::to_owned);
    let merged = sets.chain(detections).filter(|pointer| !body.at(pointer).is_null());
    let left_out = empty_if_absent(body).iter().filter(|pointer| body.at(pointer).is_null());
    merged.chain(left_out.map(|&pointer| pointer.to_owned()))
}

/// A network set without `nets` is an empty one and a policy without rules allows nothing. Neither is an invitation.
fn empty_if_absent(body: &Value) -> &'static [&'static str] {
    match body.kind() {
        "NetworkSet" | "GlobalNetworkSet" => &["/spec/nets"],
        kind if kind.ends_with("NetworkPolicy") => &["/spec/ingress", "/spec/egress"],
        _ => &[],
    }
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

/// What an apply would store, as far as that can be told without the server.
fn estimate(live: &Value, body: &Value) -> Value {
    let mut object = live.clone();
    overlay(&mut object, body);
    object
}

/// A pool's range and block size cannot change, so it is deleted and made anew.
fn needs_new_pool(live: &Value, wanted: &Value) -> bool {
    let (before, after) = (pools::as_item(live), pools::as_item(wanted));
    let resized = !wanted.at("/spec/blockSize").is_null() && !same(&before["blockSize"], &after["blockSize"]);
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

/// Whether the field under `keys` goes with the next run, because it lies in one that is kept exactly as in `body`.
pub(crate) fn is_inside_exact(body: &Value, keys: &[String]) -> bool {
    let pointer = format!("/{}/", keys.join("/"));
    exact_fields(body).any(|exact| pointer.starts_with(&format!("{exact}/")))
}
