//! Lists what the user may read, and keeps note of what they may not.

use std::cell::RefCell;
use std::collections::BTreeSet;

use calicogen_core::{Kind, Origin, calico::node::Node};
use serde_json::Value;

use crate::client::{Api, Filter, Resource};
use crate::error::{Result, unless};
use crate::object::Object;
use crate::read::as_enforced;
use crate::route::{CalicoApi, Route};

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
        self.list(&Resource::nodes(), Filter::default(), trimmed).await
    }

    /// `None` if the server has refused to show `what`.
    pub(crate) fn allowed<T>(&self, what: &str, answer: Result<T>) -> Result<Option<T>> {
        let answer = unless(&[403], answer.map(Some))?;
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

/// Live Nodes as Calico sees them.
pub(crate) fn as_nodes<'v, C: FromIterator<Node>>(objects: impl IntoIterator<Item = &'v Value>) -> C {
    objects.into_iter().filter_map(|object| Node::of_value(object, Origin::unwritten())).collect()
}
