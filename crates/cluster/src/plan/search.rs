//! Finds every object that carries an inventory's name, and says where it could not look.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::time::Duration;

use calicogen_core::calico::tiers::TIER_LABEL;
use calicogen_core::{CALICO_API, STORAGE_API};

use serde_json::Value;

use super::desired::is_removable;
use super::snapshot::{self, Coverage, KindKey, Snapshot, is_listed};
use crate::client::{Api, Filter, Progress, Resource, concurrently};
use crate::error::{Result, if_allowed, unless};
use crate::index::{Index, Scope};
use crate::labels::INVENTORY_LABEL;
use crate::object::Object;
use crate::ownership;
use crate::route::{Live, Route};

/// How long a CRD that is not Calico's gets to answer a list. One whose conversion webhook is down never does.
const CUSTOM_KIND_TIMEOUT: Duration = Duration::from_secs(5);
/// The API groups of Kubernetes itself that have a dot in their name, without `.k8s.io`.
const KUBERNETES_GROUPS: [&str; 12] = [
    "admissionregistration",
    "apiregistration",
    "certificates",
    "coordination",
    "discovery",
    "flowcontrol.apiserver",
    "networking",
    "node",
    "rbac.authorization",
    "resource",
    "scheduling",
    "storage",
];

/// What a search found, and what it could not see.
#[derive(Default)]
pub(super) struct Search {
    pub(super) objects: Vec<(Route, Live)>,
    /// The scopes of the index that may not be listed.
    pub(super) forbidden_scopes: BTreeSet<Scope>,
    /// Without a complete index: the kinds that may not be listed everywhere.
    pub(super) forbidden_kinds: BTreeSet<String>,
    /// Without a complete index: the custom resources whose list got no answer.
    pub(super) unresponsive_kinds: BTreeSet<String>,
    coverage: BTreeMap<KindKey, Coverage>,
}

/// Whether the inventory of this name, or without one any nameless inventory, has applied the object.
pub(super) fn is_owned_by(live: &Live, name: Option<&str>) -> bool {
    is_applied_by(live.view(), name)
}

/// Whether a prune by the inventory of this name deletes a live object that has left it.
pub fn is_pruned_by(object: &Value, name: &str) -> bool {
    is_applied_by(object, Some(name)) && is_removable(object) && !ownership::is_shared(object)
}

fn is_applied_by(view: &Value, name: Option<&str>) -> bool {
    // Controllers copy labels, as from a Service to its endpoints, so on Kubernetes' kinds those alone prove nothing.
    let label_suffices = name.is_some() && (view.api_version() == CALICO_API || view.calico_kind().is_some());
    view.label(INVENTORY_LABEL) == name && (label_suffices || ownership::is_ours(view))
}

impl Search {
    /// `snapshot` holds all of Calico's kinds. `desired` are the scopes of the inventory's present objects.
    pub(super) async fn run(
        api: &Api,
        name: &str,
        snapshot: &Snapshot,
        index: &Index,
        desired: &BTreeSet<Scope>,
    ) -> Result<Self> {
        api.transport.report(Progress::Reading);
        let mut search = Self::default();
        for (key, listing) in snapshot.listed() {
            let own = listing.objects.iter().filter(|live| is_owned_by(live, Some(name)));
            search.objects.extend(own.map(|live| (listing.route.clone(), live.clone())));
            search.coverage.insert(key.clone(), listing.coverage.clone());
        }
        let known: BTreeSet<&Scope> = index.scopes.union(desired).collect();
        let kinds: BTreeSet<KindKey> = known.iter().map(|scope| key_of(scope)).filter(|key| !is_listed(key)).collect();
        let mut resources = Vec::new();
        for key in kinds.into_iter().filter(|(api_version, _)| api_version != CALICO_API) {
            resources.extend(served_in_any_version(api, &key).await?.map(|resource| (key, resource)));
        }
        let namespaces = index.namespaces();
        search.list(api, name, &namespaces, resources, None).await?;

        let is_indexed =
            |(_, live): &(Route, Live)| !is_removable(live.view()) || known.contains(&Scope::of(live.view()));
        if !index.is_complete || !search.objects.iter().all(is_indexed) {
            search.list_every_kind(api, name, &namespaces, desired.is_empty()).await?;
        }
        for scope in &index.scopes {
            let is_covered = search.coverage.get(&key_of(scope)).is_none_or(|listed| listed.includes(&scope.namespace));
            if !is_covered || is_tier_hidden(api, snapshot, scope).await? {
                search.forbidden_scopes.insert(scope.clone());
            }
        }
        Ok(search)
    }

    /// Whether nothing of the inventory can lie outside its index and what was found.
    pub(super) fn is_complete(&self) -> bool {
        self.forbidden_kinds.is_empty() && self.unresponsive_kinds.is_empty()
    }

    /// Lists every kind, for an inventory whose index may lack some. Custom resources are slow to list, so they are
    /// skipped for an inventory that looks new: one whose input has objects, and of which the cluster has shown none.
    async fn list_every_kind(
        &mut self,
        api: &Api,
        name: &str,
        namespaces: &BTreeSet<String>,
        is_empty: bool,
    ) -> Result<()> {
        let keyed = |resource: Resource| ((resource.api_version.to_string(), resource.kind.to_string()), resource);
        let is_new = |(key, _): &(KindKey, Resource)| {
            !self.coverage.contains_key(key) && ![CALICO_API, STORAGE_API].contains(&key.0.as_str())
        };
        let (built_in, custom): (Vec<_>, Vec<_>) =
            all_resources(api).await?.into_iter().map(keyed).filter(is_new).partition(|(key, _)| is_built_in(&key.0));
        self.list(api, name, namespaces, built_in, None).await?;
        if is_empty || !self.objects.is_empty() {
            self.list(api, name, namespaces, custom, Some(CUSTOM_KIND_TIMEOUT)).await?;
        }
        if !self.objects.is_empty() {
            let partial = self.coverage.iter().filter(|(_, coverage)| **coverage != Coverage::Cluster);
            self.forbidden_kinds = partial.map(|((_, kind), _)| kind.clone()).collect();
        }
        Ok(())
    }

    /// With a `time_limit`, a kind that fails or takes longer is noted instead of failing the run.
    async fn list(
        &mut self,
        api: &Api,
        name: &str,
        namespaces: &BTreeSet<String>,
        resources: Vec<(KindKey, Resource)>,
        time_limit: Option<Duration>,
    ) -> Result<()> {
        let labels = format!("{INVENTORY_LABEL}={name}");
        let list = async |(key, resource): (KindKey, Resource)| {
            let route = Route::direct(resource);
            let listing = async {
                match snapshot::list(api, &route, &labels, namespaces).await {
                    Err(error) if matches!(error.status(), Some(404 | 405)) => Ok((Vec::new(), Coverage::Cluster)),
                    listed => listed,
                }
            };
            let listed = match time_limit {
                Some(time_limit) => tokio::time::timeout(time_limit, listing).await.ok().and_then(Result::ok),
                None => Some(listing.await?),
            };
            Ok((key, route, listed))
        };
        for (key, route, listed) in concurrently(resources.into_iter().map(list)).await? {
            let Some((objects, coverage)) = listed else {
                self.unresponsive_kinds.insert(key.1);
                continue;
            };
            let own = objects.into_iter().filter(|live| is_owned_by(live, Some(name)));
            self.objects.extend(own.map(|live| (route.clone(), live)));
            self.coverage.insert(key, coverage);
        }
        Ok(())
    }
}

fn key_of(scope: &Scope) -> KindKey {
    (scope.api_version.clone(), scope.kind.clone())
}

fn group_of(api_version: &str) -> &str {
    api_version.rsplit_once('/').map_or("", |(group, _)| group)
}

fn is_built_in(api_version: &str) -> bool {
    let group = group_of(api_version);
    !group.contains('.') || group.strip_suffix(".k8s.io").is_some_and(|group| KUBERNETES_GROUPS.contains(&group))
}

/// The version that an object was written in may have been retired since.
async fn served_in_any_version(api: &Api, (api_version, kind): &KindKey) -> Result<Option<Resource>> {
    if let Some(resource) = api.resource(api_version, kind).await? {
        return Ok(Some(resource));
    }
    for other in api.groups().await?.into_iter().flatten().filter(|other| group_of(other) == group_of(api_version)) {
        if let Some(resource) = api.resource(&other, kind).await? {
            return Ok(Some(resource));
        }
    }
    Ok(None)
}

/// Calico's API server refuses a tier that the user may not list only when it is asked for by name.
async fn is_tier_hidden(api: &Api, snapshot: &Snapshot, scope: &Scope) -> Result<bool> {
    let listing = snapshot.listed().find(|(key, _)| **key == key_of(scope)).map(|(_, listing)| listing);
    let Some(listing) = listing.filter(|listing| listing.route.is_aggregated && !scope.tier.is_empty()) else {
        return Ok(false);
    };
    if listing.visible_tiers().contains(scope.tier.as_str()) {
        return Ok(false);
    }
    let labels = format!("{TIER_LABEL}={}", scope.tier);
    let listed = listing.route.list(api, Filter { namespace: &scope.namespace, labels: &labels, limit: None }).await;
    Ok(if_allowed(listed)?.is_none())
}

/// Each kind that kube-apiserver itself stores, in one version. A server behind it may be down.
pub(super) async fn all_resources(api: &Api) -> Result<Vec<Resource>> {
    let services = unless(&[403], api.list(&Resource::API_SERVICES, Filter::default()).await)?;
    let aggregated = services.iter().filter(|service| service.at("/spec/service").is_object());
    let skipped: Vec<String> = aggregated
        .map(|service| format!("{}/{}", service.text_at("/spec/group"), service.text_at("/spec/version")))
        .collect();
    let versions = api.groups().await?.into_iter().flatten().filter(|version| !skipped.contains(version));
    let discover = async |version: String| {
        let answer = tokio::time::timeout(CUSTOM_KIND_TIMEOUT * 2, api.resources(&version)).await;
        // A user who may not list APIServices meets the servers that are down here.
        answer.map_or_else(|_| Ok(Default::default()), |resources| unless(&[403, 503], resources))
    };
    let served = concurrently(versions.map(discover)).await?;
    let mut seen = HashSet::new();
    let resources = served.iter().flat_map(|resources| resources.iter()).filter(|resource| {
        !matches!(&*resource.kind, "Event" | "CustomResourceDefinition")
            && seen.insert((group_of(&resource.api_version), &resource.kind))
    });
    Ok(resources.cloned().collect())
}
