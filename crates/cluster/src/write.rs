//! The requests that make one change.
//!
//! Each fails with 409 if the object is no longer the one that the guards were shown.

use std::time::Duration;

use calicogen_core::Kind;
use serde_json::{Value, json};

use crate::client::{Api, WriteOptions, Written};
use crate::error::Result;
use crate::ipam;
use crate::labels::MANAGED_BY;
use crate::object::Object;
use crate::route::Route;

/// How long to wait for someone else's finalizer, unless the run was asked to wait.
const FINALIZER_TIMEOUT: Duration = Duration::from_secs(20);

/// How a change is made. Objects are in the form that their route takes.
#[derive(Debug)]
pub(crate) enum Write {
    /// An update that takes out what an apply cannot, then the apply.
    Apply {
        route: Route,
        update: Option<Value>,
        body: Option<Value>,
    },
    /// Replaces the whole object.
    Update {
        route: Route,
        object: Value,
        manager: &'static str,
        /// The `managedFields` to give it afterwards. The server credits `manager` with whatever an update changes.
        managed_fields: Option<Value>,
    },
    /// Makes an object, unless someone else is quicker.
    Create {
        route: Route,
        body: Value,
    },
    /// Waits until `live`, which is being deleted, is gone, and then creates `body`.
    Recreate {
        route: Route,
        live: Value,
        body: Value,
    },
    /// Deletes `live`, then creates `body`.
    Replace {
        route: Route,
        live: Value,
        body: Value,
    },
    Delete {
        route: Route,
        live: Value,
    },
    /// No request can be made yet, because the cluster does not serve the kind.
    Unserved,
    /// No request can be made yet, because the CRD is still that of the older release.
    Outdated,
}

impl Write {
    /// Whether it takes one request, so that a refusal leaves nothing behind.
    pub(crate) fn is_one_request(&self) -> bool {
        matches!(
            self,
            Self::Create { .. }
                | Self::Recreate { .. }
                | Self::Apply { update: None, .. }
                | Self::Update { managed_fields: None, .. }
        )
    }

    /// Returns the object afterwards as Calico shows it, or `None` if it is gone.
    pub(crate) async fn send(&self, api: &Api, waits: bool) -> Result<Option<Value>> {
        let options = WriteOptions::default();
        let (route, stored) = match self {
            Self::Apply { route, update, body } => {
                let mut stored = None;
                if let Some(update) = update {
                    stored = Some(api.update(&route.resource, update, options).await?);
                }
                if let Some(body) = body {
                    let body = stored.map_or_else(|| body.clone(), |updated| based_on(body.clone(), &updated));
                    stored = Some(api.apply(&route.resource, &body, options).await?);
                }
                (route, stored)
            }
            Self::Update { route, object, manager, managed_fields } => {
                let options = WriteOptions { manager, ..options };
                let mut stored = api.update(&route.resource, object, options).await?;
                if let Some(entries) = managed_fields {
                    let patch = json!({"metadata": {"managedFields": entries}});
                    stored = api.patch(&route.resource, &stored, &patch, options).await?;
                }
                (route, Some(stored))
            }
            Self::Create { route, body } => (route, Some(create(api, route, body, options).await?)),
            Self::Recreate { route, live, body } => {
                let timeout = api.transport.timeout;
                wait_until_gone(api, route, live, if waits { timeout } else { timeout.min(FINALIZER_TIMEOUT) }).await?;
                (route, Some(create(api, route, body, options).await?))
            }
            Self::Replace { route, live, body } => {
                delete(api, route, live).await?;
                wait_until_gone(api, route, live, api.transport.timeout).await?;
                match create(api, route, body, options).await {
                    // The operator was quicker to make the pool that the Installation lists.
                    Err(error) if error.status() == Some(409) && body.label(MANAGED_BY).is_some() => {
                        (route, api.get(&route.resource, "", body.name()).await?)
                    }
                    created => (route, Some(created?)),
                }
            }
            Self::Delete { route, live } => (route, delete(api, route, live).await.map(|()| None)?),
            Self::Unserved | Self::Outdated => return Ok(None),
        };
        Ok(stored.map(|stored| route.live(stored).into_view()))
    }
}

/// Makes the write of `body` fail unless the object is still just as `live`.
pub(crate) fn based_on(mut body: Value, live: &Value) -> Value {
    for key in ["uid", "resourceVersion"] {
        body["metadata"][key] = live["metadata"][key].clone();
    }
    body
}

/// Makes an object, and fails with 409 if there is one of that name.
///
/// kube-apiserver compares the `resourceVersion` of an apply only with an object that exists, so one that no object has
/// makes the apply exclusive. Unlike a create, that leaves the fields with the manager that later applies use. Calico's
/// API server refuses any `resourceVersion` on a new object.
pub(crate) async fn create(api: &Api, route: &Route, body: &Value, options: WriteOptions<'_>) -> Written {
    if route.is_aggregated {
        return api.create(&route.resource, body, options).await;
    }
    let mut body = body.clone();
    if !options.dry_run {
        body["metadata"]["resourceVersion"] = "1".into();
    }
    api.apply(&route.resource, &body, options).await
}

/// Calico's API server empties a pool before it goes, and behind native CRDs a controller does. In storage nobody does.
async fn delete(api: &Api, route: &Route, live: &Value) -> Result<()> {
    if route.is_storage() && live.kind() == Kind::IPPool.name() {
        return ipam::delete_pool(api, &route.resource, live).await;
    }
    api.delete_unchanged(&route.resource, live).await
}

async fn wait_until_gone(api: &Api, route: &Route, live: &Value, limit: Duration) -> Result<()> {
    let pending = async || {
        let found = api.get(&route.resource, live.namespace(), live.name()).await?;
        let lingers = found.is_some_and(|found| found.uid() == live.uid());
        Ok(lingers.then(|| format!("{}, which is being deleted, to be gone", live.title())))
    };
    api.wait_at_most(limit, pending).await
}
