//! The live objects that a plan looks at. Each Calico kind costs one request, however many objects it has.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use calicogen_core::{Kind, Release};
use futures::{StreamExt, TryStreamExt, stream};
use serde_json::Value;

use super::wanted::Wishes;
use crate::client::{Api, CONCURRENCY, Filter};
use crate::defaults::{DEFAULT_TIER, tier};
use crate::error::{Result, unless};
use crate::object::Object;
use crate::route::{Live, Route};
use crate::storage::short_name;
use crate::survey::{CalicoApi, Survey};

/// The objects of one kind.
#[derive(Debug)]
pub(crate) struct Shelf {
    pub(crate) route: Route,
    pub(crate) objects: Vec<Live>,
    /// By `namespace/name`, as Calico shows the name and then as it is stored.
    by_name: HashMap<String, usize>,
    /// Up to 3.31, `x` and `default.x` are one policy.
    ignores_prefix: bool,
}

/// A shelf for each kind that was asked for and is served, by `apiVersion` and kind as they are written.
#[derive(Debug, Default)]
pub(crate) struct Snapshot(BTreeMap<(String, String), Shelf>);

impl Snapshot {
    /// Reads the wanted objects and what bears on them; with `everything`, all of Calico's kinds.
    pub(crate) async fn take(api: &Api, survey: &Survey, wishes: &mut Wishes<'_>, everything: bool) -> Result<Self> {
        let mut routes = BTreeMap::new();
        for (api_version, kind) in kinds_to_read(wishes, everything) {
            if let Some(route) = Route::to(api, survey.api, &api_version, &kind).await? {
                routes.insert((api_version, kind), route);
            }
        }
        for wanted in wishes.objects.iter_mut().filter(|wanted| wanted.value.calico_kind().is_none()) {
            match routes.get(&key_of(&wanted.value)) {
                Some(route) if route.resource.namespaced => wanted.value.fill("/metadata/namespace", "default"),
                Some(_) => drop(wanted.value.remove("/metadata", "namespace")),
                None => {}
            }
        }

        let wishes = &*wishes;
        let read = async |(key, route): ((String, String), Route)| {
            let is_of_kind = |object: &&Value| (object.api_version(), object.kind()) == (&key.0, &key.1);
            let wanted: Vec<&Value> = wishes.objects.iter().map(|wanted| &wanted.value).filter(is_of_kind).collect();
            let objects = match Kind::of(&key.0, &key.1) {
                Some(_) => list(api, survey, &route, &wanted).await?,
                None => Some(get_each(api, &route, &wanted).await?),
            };
            Ok(objects.map(|objects| (key, Shelf::new(route, objects, wishes.version.release()))))
        };
        let shelves: Vec<_> = stream::iter(routes).map(read).buffered(CONCURRENCY).try_collect().await?;
        Ok(Self(shelves.into_iter().flatten().collect()))
    }

    pub(crate) fn shelf_of(&self, object: &Value) -> Option<&Shelf> {
        self.0.get(&key_of(object))
    }

    pub(crate) fn shelf(&self, kind: Kind) -> Option<&Shelf> {
        self.0.get(&(kind.api_version().to_owned(), kind.name().to_owned()))
    }

    pub(crate) fn find(&self, object: &Value) -> Option<&Live> {
        self.shelf_of(object)?.find(object)
    }

    pub(crate) fn all(&self, kind: Kind) -> impl Iterator<Item = &Live> {
        self.shelf(kind).into_iter().flat_map(|shelf| &shelf.objects)
    }
}

impl Shelf {
    fn new(route: Route, objects: Vec<Live>, release: Release) -> Self {
        let mut shelf = Self { route, objects, by_name: HashMap::new(), ignores_prefix: release <= Release::V3_31 };
        let numbered = || shelf.objects.iter().enumerate();
        // Later entries win: the shown name over the stored one, and an object stored under its shown name over the
        // one that Calico's migration to 3.32 has yet to delete.
        let stored = numbered().map(|(index, live)| (shelf.key(&live.raw), index));
        let shown = numbered().map(|(index, live)| (shelf.key(live.view()), index));
        let both = numbered().filter(|(_, live)| live.raw.name() == live.view().name());
        shelf.by_name = stored.chain(shown).chain(both.map(|(index, live)| (shelf.key(&live.raw), index))).collect();
        shelf
    }

    /// The live object that has the namespace and name of `object`, whatever kind that is.
    pub(crate) fn find(&self, object: &Value) -> Option<&Live> {
        self.objects.get(*self.by_name.get(&self.key(object))?)
    }

    fn key(&self, object: &Value) -> String {
        format!("{}/{}", object.namespace(), if self.ignores_prefix { short_name(object) } else { object.name() })
    }
}

fn key_of(object: &Value) -> (String, String) {
    (object.api_version().to_owned(), object.kind().to_owned())
}

fn kinds_to_read(wishes: &Wishes<'_>, everything: bool) -> BTreeSet<(String, String)> {
    let mut calico = BTreeSet::from_iter(Kind::ALL.iter().copied().filter(|_| everything));
    let mut kinds = BTreeSet::new();
    for object in wishes.objects.iter().map(|wanted| &wanted.value) {
        match object.calico_kind() {
            Some(kind) => {
                let tiers = (tier(object) != DEFAULT_TIER).then_some(Kind::Tier);
                calico.extend([Some(kind), kind.twin(), tiers].into_iter().flatten());
            }
            None => drop(kinds.insert(key_of(object))),
        }
    }
    calico.extend(wishes.settings.as_ref().map(|_| Kind::IPPool));
    kinds.extend(calico.into_iter().map(|kind| (kind.api_version().to_owned(), kind.name().to_owned())));
    kinds
}

/// `None` if the kind does not answer yet, or the user may not read it and wants none of it.
async fn list(api: &Api, survey: &Survey, route: &Route, wanted: &[&Value]) -> Result<Option<Vec<Live>>> {
    let mut objects = match route.list(api, Filter::default()).await {
        Err(error) if error.status() == Some(404) || (error.status() == Some(403) && wanted.is_empty()) => {
            return Ok(None);
        }
        Err(error) if error.status() == Some(403) && route.resource.namespaced => {
            let mut objects = Vec::new();
            for namespace in wanted.iter().map(|object| object.namespace()).collect::<BTreeSet<_>>() {
                objects.extend(route.list(api, Filter { namespace, ..Filter::default() }).await?);
            }
            objects
        }
        objects => objects?,
    };
    if survey.api == Some(CalicoApi::Aggregated) {
        // Calico's server leaves the tiers that the user may not list out of its answer, without a word.
        let listed: BTreeSet<_> = objects.iter().map(|live| (live.raw.namespace(), short_name(&live.raw))).collect();
        let is_unlisted = |object: &&Value| !listed.contains(&(object.namespace(), short_name(object)));
        let unlisted: Vec<&Value> = wanted.iter().copied().filter(is_unlisted).collect();
        objects.extend(unless(&[403], get_each(api, route, &unlisted).await)?);
    }
    Ok(Some(objects))
}

async fn get_each(api: &Api, route: &Route, wanted: &[&Value]) -> Result<Vec<Live>> {
    let answers = stream::iter(wanted).map(|object| route.get(api, object.namespace(), object.name()));
    let found: Vec<Option<Live>> = answers.buffered(CONCURRENCY).try_collect().await?;
    Ok(found.into_iter().flatten().collect())
}
