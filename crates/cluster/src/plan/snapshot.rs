//! The live objects that a plan looks at. Each Calico kind costs one request, however many objects it has.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use calicogen_core::calico::tiers::{DEFAULT_TIER, tier_of};
use calicogen_core::{CALICO_API, Kind, Release};

use serde_json::Value;

use super::desired::DesiredState;
use crate::client::{Api, Filter, Resource, concurrently};
use crate::error::{Result, if_allowed, unless};
use crate::labels::{FIELDS_ANNOTATION, INVENTORY_LABEL};
use crate::lister::as_enforced;
use crate::object::Object;
use crate::route::{CalicoApi, Live, Route};
use crate::storage::short_name;
use crate::survey::Survey;

/// An `apiVersion` and a kind, as they are written.
pub(crate) type KindKey = (String, String);

/// The live objects of one kind.
#[derive(Debug)]
pub(crate) struct Listing {
    pub(crate) route: Route,
    pub(crate) objects: Vec<Live>,
    pub(crate) coverage: Coverage,
    /// By `namespace/name`, as Calico shows the name and then as it is stored.
    by_name: HashMap<String, usize>,
    /// Up to 3.31, `x` and `default.x` are one policy.
    ignores_prefix: bool,
}

/// Where the objects of a kind were listed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Coverage {
    Cluster,
    /// Only in these, which may be none.
    Namespaces(BTreeSet<String>),
}

/// A listing for each kind that was asked for and is served.
#[derive(Debug, Default)]
pub(crate) struct Snapshot(BTreeMap<KindKey, Listing>);

/// The kinds to read that the cluster serves.
pub(crate) struct Routes(BTreeMap<KindKey, Route>);

impl Routes {
    /// Finds the kinds of the desired objects and those that bear on them; with `everything`, all of Calico's kinds.
    /// Only the cluster knows which other kinds have namespaces, so this is also where those objects get theirs.
    pub(crate) async fn find(
        api: &Api,
        survey: &Survey,
        desired_state: &mut DesiredState<'_>,
        everything: bool,
    ) -> Result<Self> {
        let mut routes = BTreeMap::new();
        for (api_version, kind) in kinds_to_read(desired_state, everything) {
            if let Some(route) = Route::to(api, survey.api, &api_version, &kind).await? {
                routes.insert((api_version, kind), route);
            }
        }
        for desired in desired_state.objects.iter_mut().filter(|desired| desired.value.calico_kind().is_none()) {
            match routes.get(&key_of(&desired.value)) {
                Some(route) if route.resource.namespaced => desired.value.fill("/metadata/namespace", "default"),
                Some(_) => drop(desired.value.remove("/metadata", "namespace")),
                None => {}
            }
        }
        Ok(Self(routes))
    }
}

impl Snapshot {
    /// `namespaces` are where to look for a user who may not list a kind across the cluster. `owner` names the inventory.
    /// `nodes` are all Nodes, if those have been listed already.
    pub(crate) async fn take(
        api: &Api,
        survey: &Survey,
        desired_state: &DesiredState<'_>,
        mut routes: Routes,
        nodes: Option<Vec<Live>>,
        namespaces: &BTreeSet<String>,
        owner: Option<&str>,
    ) -> Result<Self> {
        let nodes = nodes.map(|nodes| {
            routes.0.remove(&nodes_key());
            let route = Route::direct(Resource::NODES);
            (nodes_key(), Listing::new(route, nodes, Coverage::Cluster, desired_state.version.release()))
        });
        let read = async |(key, route): (KindKey, Route)| {
            let of_kind = |kind: &str| -> Vec<&Value> {
                desired_state
                    .values()
                    .filter(|object| (object.api_version(), object.kind()) == (&key.0, kind))
                    .collect()
            };
            let desired = of_kind(&key.1);
            let (objects, coverage) = if !is_listed(&key) {
                (get_each(api, &route, &desired).await?, Coverage::Namespaces(BTreeSet::new()))
            } else if route.is_aggregated && key.1 == Kind::IPPool.name() && survey.has_pools() {
                (survey.pools.iter().map(|pool| route.live(pool.clone())).collect(), Coverage::Cluster)
            } else {
                match list(api, &route, "", namespaces).await {
                    // Discovery names a new CRD before it answers.
                    Err(error) if error.status() == Some(404) => return Ok(None),
                    listed => listed?,
                }
            };
            let mut listing = Listing::new(route, objects, coverage, desired_state.version.release());
            if is_listed(&key) {
                listing.add_unlisted(api, &desired).await?;
            }
            if listing.route.is_aggregated {
                let twins = Kind::from_name(&key.1).and_then(Kind::twin).map(|twin| of_kind(twin.name()));
                let named = desired.iter().chain(twins.iter().flatten()).filter_map(|object| listing.find(object));
                let labelled =
                    listing.objects.iter().filter(|live| owner.is_some() && live.raw.label(INVENTORY_LABEL) == owner);
                if named.chain(labelled).any(|live| live.raw.annotation(FIELDS_ANNOTATION).is_none()) {
                    listing.add_stored_managers(api, &key.1, namespaces).await?;
                }
            }
            Ok(Some((key, listing)))
        };
        let listings = concurrently(routes.0.into_iter().map(read)).await?;
        Ok(Self(listings.into_iter().flatten().chain(nodes).collect()))
    }

    /// All Nodes, if the input sets anything on some.
    pub(crate) fn nodes(&self) -> Option<Vec<&Value>> {
        let listing = self.0.get(&nodes_key()).filter(|listing| listing.coverage == Coverage::Cluster)?;
        Some(listing.objects.iter().map(Live::view).collect())
    }

    pub(crate) fn listing_of(&self, object: &Value) -> Option<&Listing> {
        self.0.get(&key_of(object))
    }

    pub(crate) fn listing(&self, kind: Kind) -> Option<&Listing> {
        self.0.get(&(kind.api_version().to_owned(), kind.name().to_owned()))
    }

    /// The listing of a kind, if it covers every namespace.
    pub(crate) fn complete_listing(&self, kind: Kind) -> Option<&Listing> {
        self.listing(kind).filter(|listing| listing.coverage == Coverage::Cluster)
    }

    /// Every live object of a kind as Calico enforces it, if the snapshot has them all.
    pub(crate) fn enforced(&self, kind: Kind) -> Option<impl Iterator<Item = Value>> {
        Some(self.complete_listing(kind)?.objects.iter().filter_map(|live| as_enforced(live.view().clone())))
    }

    /// The listings of Calico's and the operator's kinds. Of other kinds only the desired objects are read.
    pub(crate) fn listed(&self) -> impl Iterator<Item = (&KindKey, &Listing)> {
        self.0.iter().filter(|(key, _)| is_listed(key))
    }

    pub(crate) fn objects(&self) -> impl Iterator<Item = &Live> {
        self.0.values().flat_map(|listing| &listing.objects)
    }

    pub(crate) fn find(&self, object: &Value) -> Option<&Live> {
        self.listing_of(object)?.find(object)
    }

    /// The live object of this kind, namespace and name, and the route to it.
    pub(crate) fn locate(&self, object: &Value) -> Option<(&Route, &Live)> {
        self.listing_of(object).and_then(|listing| Some((&listing.route, listing.find(object)?)))
    }

    pub(crate) fn all(&self, kind: Kind) -> impl Iterator<Item = &Live> {
        self.listing(kind).into_iter().flat_map(|listing| &listing.objects)
    }
}

impl Coverage {
    pub(crate) fn includes(&self, namespace: &str) -> bool {
        match self {
            Self::Cluster => true,
            Self::Namespaces(listed) => listed.contains(namespace),
        }
    }
}

impl Listing {
    fn new(route: Route, objects: Vec<Live>, coverage: Coverage, release: Release) -> Self {
        let mut listing =
            Self { route, objects, coverage, by_name: HashMap::new(), ignores_prefix: release <= Release::V3_31 };
        listing.index();
        listing
    }

    fn index(&mut self) {
        let numbered = || self.objects.iter().enumerate();
        // Later entries win: the shown name over the stored one, and an object stored under its shown name over the
        // one that Calico's migration to 3.32 has yet to delete.
        let stored = numbered().map(|(index, live)| (self.key(&live.raw), index));
        let shown = numbered().map(|(index, live)| (self.key(live.view()), index));
        let both = numbered().filter(|(_, live)| live.raw.name() == live.view().name());
        self.by_name = stored.chain(shown).chain(both.map(|(index, live)| (self.key(&live.raw), index))).collect();
    }

    /// The live object that has the namespace and name of `object`, whatever kind that is.
    pub(crate) fn find(&self, object: &Value) -> Option<&Live> {
        self.objects.get(*self.by_name.get(&self.key(object))?)
    }

    /// The tiers of the listed policies. Calico's server leaves those that the user may not list out, without a word.
    pub(crate) fn visible_tiers(&self) -> BTreeSet<&str> {
        self.objects.iter().map(|live| tier_of(&live.raw)).collect()
    }

    fn key(&self, object: &Value) -> String {
        format!("{}/{}", object.namespace(), if self.ignores_prefix { short_name(object) } else { object.name() })
    }

    /// Asks by name for the desired objects that the list could not have shown.
    async fn add_unlisted(&mut self, api: &Api, desired: &[&Value]) -> Result<()> {
        let (forbidden, listed): (Vec<&Value>, Vec<&Value>) =
            desired.iter().partition(|object| !self.coverage.includes(object.namespace()));
        let mut found = get_each(api, &self.route, &forbidden).await?;
        if self.route.is_aggregated {
            let tiers = self.visible_tiers();
            let may_be_hidden =
                |object: &&Value| object.is_policy() && !tiers.contains(tier_of(object)) && self.find(object).is_none();
            let hidden: Vec<&Value> = listed.into_iter().filter(may_be_hidden).collect();
            found.extend(unless(&[403], get_each(api, &self.route, &hidden).await)?);
        }
        if !found.is_empty() {
            self.objects.append(&mut found);
            self.index();
        }
        Ok(())
    }

    /// Adds the field managers of the stored objects. For an object that lacks our fields annotation and was written to
    /// the storage group, only those say which fields are ours.
    async fn add_stored_managers(&mut self, api: &Api, kind: &str, namespaces: &BTreeSet<String>) -> Result<()> {
        let Some(storage) = Route::to(api, Some(CalicoApi::Storage), CALICO_API, kind).await? else { return Ok(()) };
        for stored in list(api, &storage, "", namespaces).await?.0 {
            let position = self.by_name.get(&self.key(stored.view()));
            if let Some(live) = position.map(|&position| &mut self.objects[position]) {
                live.take_managers_of(&stored);
            }
        }
        Ok(())
    }
}

fn nodes_key() -> KindKey {
    ("v1".to_owned(), "Node".to_owned())
}

pub(crate) fn key_of(object: &Value) -> KindKey {
    (object.api_version().to_owned(), object.kind().to_owned())
}

/// Whether a kind is read with one list. In storage Calico's labels are out of a label selector's reach.
pub(crate) fn is_listed((api_version, kind): &KindKey) -> bool {
    Kind::of(api_version, kind).is_some()
}

fn kinds_to_read(desired_state: &DesiredState<'_>, everything: bool) -> BTreeSet<KindKey> {
    let mut calico = BTreeSet::from_iter(Kind::ALL.iter().copied().filter(|_| everything));
    let mut kinds = BTreeSet::new();
    for object in desired_state.values() {
        match object.calico_kind() {
            Some(kind) => {
                let tiers = (tier_of(object) != DEFAULT_TIER).then_some(Kind::Tier);
                let filters = (!object.list_at("/spec/filters").is_empty()).then_some(Kind::BGPFilter);
                calico.extend([Some(kind), kind.twin(), tiers, filters].into_iter().flatten());
            }
            None => drop(kinds.insert(key_of(object))),
        }
    }
    calico.extend(desired_state.settings.as_ref().map(|_| Kind::IPPool));
    kinds.extend(calico.into_iter().map(|kind| (kind.api_version().to_owned(), kind.name().to_owned())));
    kinds
}

/// Lists a kind across the cluster, or if that is forbidden, in each of `namespaces` where it is not.
pub(crate) async fn list(
    api: &Api,
    route: &Route,
    labels: &str,
    namespaces: &BTreeSet<String>,
) -> Result<(Vec<Live>, Coverage)> {
    let list_in = async |namespace: &str| if_allowed(route.list(api, Filter { namespace, labels, limit: None }).await);
    if let Some(objects) = list_in("").await? {
        return Ok((objects, Coverage::Cluster));
    }
    let (mut objects, mut listed) = (Vec::new(), BTreeSet::new());
    for namespace in namespaces.iter().filter(|_| route.resource.namespaced) {
        if let Some(mut found) = list_in(namespace).await? {
            objects.append(&mut found);
            listed.insert(namespace.clone());
        }
    }
    Ok((objects, Coverage::Namespaces(listed)))
}

async fn get_each(api: &Api, route: &Route, desired: &[&Value]) -> Result<Vec<Live>> {
    let found = concurrently(desired.iter().map(|object| route.get(api, object.namespace(), object.name()))).await?;
    Ok(found.into_iter().flatten().collect())
}
