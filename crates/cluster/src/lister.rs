//! Lists a cluster's objects as Calico enforces them, and keeps note of what the user may not list.

use std::cell::RefCell;
use std::collections::BTreeSet;

use calicogen_core::calico::node::Node;
use calicogen_core::calico::{Directions, Policy};
use calicogen_core::{Kind, Origin};
use serde_json::Value;

use crate::client::{Api, Cluster, Filter, Resource, concurrently};
use crate::error::{Result, if_allowed, unless};
use crate::object::Object;
use crate::route::{CalicoApi, Live, Route};
use crate::survey::calico_api;

/// Calico's API server shows other systems' policies under names that begin so.
const MIRRORED: [&str; 5] = ["knp.default.", "ossg.default.", "kanp.", "kbanp.", "kcnp."];

impl Cluster {
    /// All objects of these kinds, each given as `apiVersion` and kind. A kind that is not served has none.
    ///
    /// Objects of `projectcalico.org/v3` come as Calico shows them, whichever group holds them.
    pub fn list_live(&self, kinds: &[(&str, &str)]) -> Result<Vec<Value>> {
        self.runtime.block_on(async { list_live(&self.api, calico_api(&self.api).await?, kinds).await })
    }
}

/// Each list is `None` if it is forbidden, and empty if the kind is not served.
pub(crate) struct Lister<'a> {
    pub(crate) api: &'a Api,
    pub(crate) calico: Option<CalicoApi>,
    forbidden: RefCell<BTreeSet<String>>,
}

impl<'a> Lister<'a> {
    pub(crate) fn new(api: &'a Api, calico: Option<CalicoApi>) -> Self {
        Self { api, calico, forbidden: RefCell::default() }
    }

    /// What `keep` makes of each object. Only one page of whole objects is held at a time.
    pub(crate) async fn list<T>(
        &self,
        resource: &Resource,
        filter: Filter<'_>,
        keep: impl FnMut(Value) -> Option<T>,
    ) -> Result<Option<Vec<T>>> {
        self.allowed(&resource.plural, unless(&[404], self.api.list_as(resource, filter, keep).await))
    }

    /// The objects of a kind, as Calico shows and enforces them.
    pub(crate) async fn objects(&self, api_version: &str, kind: &str) -> Result<Option<Vec<Value>>> {
        let Some(route) = Route::to(self.api, self.calico, api_version, kind).await? else {
            return Ok(Some(Vec::new()));
        };
        self.list(&route.resource, Filter::default(), |raw| as_enforced(route.live(raw).into_view())).await
    }

    pub(crate) async fn of_kind(&self, kind: Kind) -> Result<Option<Vec<Value>>> {
        self.objects(kind.api_version(), kind.name()).await
    }

    /// The Nodes, without the lists of images and field managers that make up most of their size.
    pub(crate) async fn nodes(&self) -> Result<Option<Vec<Value>>> {
        let trimmed = |mut node: Value| {
            node.remove("/metadata", "managedFields");
            node.remove("/status", "images");
            node.remove("/status", "conditions");
            Some(node)
        };
        self.list(&Resource::NODES, Filter::default(), trimmed).await
    }

    /// `None` if the server has refused to show `what`.
    pub(crate) fn allowed<T>(&self, what: &str, answer: Result<T>) -> Result<Option<T>> {
        let answer = if_allowed(answer)?;
        if answer.is_none() {
            self.forbidden.borrow_mut().insert(what.to_owned());
        }
        Ok(answer)
    }

    /// All that was refused so far.
    pub(crate) fn forbidden(&self) -> BTreeSet<String> {
        self.forbidden.borrow().clone()
    }
}

/// The objects of some kinds, as Calico enforces them. Unlike with a [`Lister`], a forbidden list is an error.
pub(crate) async fn list_live(api: &Api, calico: Option<CalicoApi>, kinds: &[(&str, &str)]) -> Result<Vec<Value>> {
    let mut routes = Vec::new();
    for (api_version, kind) in kinds {
        // Verdicts do without these, so an account that may read pods and policies is enough.
        let is_optional = matches!(*kind, "Service" | "Node" | "KubeControllersConfiguration");
        let absent: &[u16] = if is_optional { &[403, 404] } else { &[404] };
        routes.extend(Route::to(api, calico, api_version, kind).await?.into_iter().map(|route| (route, absent)));
    }
    let list = async |(route, absent): &(Route, &[u16])| unless(absent, route.list(api, Filter::default()).await);
    let lists = concurrently(routes.iter().map(list)).await?;
    Ok(lists.into_iter().flatten().map(Live::into_view).filter_map(as_enforced).collect())
}

/// A live object with the `types` that Felix goes by. `None` for another system's policy that Calico only mirrors.
pub(crate) fn as_enforced(mut object: Value) -> Option<Value> {
    if object.is_policy() && Policy::of(&object).lacks_types() {
        *object.make("/spec/types") = Directions::of_stored(&object["spec"]).to_value();
    }
    let is_mirrored = object.calico_kind().is_some() && MIRRORED.iter().any(|start| object.name().starts_with(start));
    (!is_mirrored).then_some(object)
}

/// Live Nodes as Calico sees them.
pub(crate) fn as_nodes<'v, C: FromIterator<Node>>(objects: impl IntoIterator<Item = &'v Value>) -> C {
    objects.into_iter().filter_map(|object| Node::of_value(object, Origin::unwritten())).collect()
}
