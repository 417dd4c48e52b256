//! The public, blocking face of the client.

use serde_json::Value;
use tokio::runtime::Runtime;

use super::api::{Api, Filter};
use super::options::{Progress, Target, WriteOptions};
use super::resource::Resource;
use super::transport::Transport;
use crate::error::{Error, Result};
use crate::object::Object;

/// A connection. It runs on the calling thread, and nothing of it outlives the value.
///
/// A request that could still succeed (no connection, 429, 503) is retried for up to 30 s.
pub struct Cluster {
    pub(crate) api: Api,
    pub(crate) runtime: Runtime,
}

impl Cluster {
    /// Reads the kubeconfig, and runs its exec plugin or renews its OIDC token. Nothing is sent to the cluster yet.
    pub fn connect(target: &Target) -> Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| Error::Kubeconfig(format!("cannot set up the client: {error}")))?;
        let api = Api::new(runtime.block_on(Transport::new(target))?);
        Ok(Self { api, runtime })
    }

    /// Reports each step of later calls to `observer`.
    #[must_use]
    pub fn on_progress(mut self, observer: impl Fn(Progress<'_>) + 'static) -> Self {
        self.api.transport.observer = Box::new(observer);
        self
    }

    /// The API server's URL.
    pub fn server(&self) -> &str {
        &self.api.transport.server
    }

    /// One object, or `None` if it or its kind does not exist. A cluster-scoped kind ignores `namespace`.
    pub fn get(&self, api_version: &str, kind: &str, namespace: &str, name: &str) -> Result<Option<Value>> {
        self.runtime.block_on(async {
            match self.api.resource(api_version, kind).await? {
                Some(resource) => self.api.get(&resource, namespace, name).await,
                None => Ok(None),
            }
        })
    }

    /// The objects of a kind in all namespaces, or the first `limit` of them; none if the kind is not served.
    pub fn list(&self, api_version: &str, kind: &str, limit: Option<usize>) -> Result<Vec<Value>> {
        self.runtime.block_on(async {
            match self.api.resource(api_version, kind).await? {
                Some(resource) => self.api.list(&resource, Filter { limit, ..Filter::default() }).await,
                None => Ok(Vec::new()),
            }
        })
    }

    /// Server-side apply. Returns what the server stored, or in a dry run would store.
    pub fn apply(&self, object: &Value, options: WriteOptions<'_>) -> Result<Value> {
        self.runtime.block_on(async { Ok(self.api.apply(&self.resource_of(object).await?, object, options).await?) })
    }

    /// Creates an object. One that exists is refused with status 409.
    pub fn create(&self, object: &Value, options: WriteOptions<'_>) -> Result<Value> {
        self.runtime.block_on(async { Ok(self.api.create(&self.resource_of(object).await?, object, options).await?) })
    }

    /// Replaces an object. One that has changed since its `resourceVersion` is refused with status 409.
    pub fn update(&self, object: &Value, options: WriteOptions<'_>) -> Result<Value> {
        self.runtime.block_on(async { Ok(self.api.update(&self.resource_of(object).await?, object, options).await?) })
    }

    /// Waits until the CRD of this name exists, is Established and answers requests.
    pub fn wait_established(&self, crd: &str) -> Result<()> {
        self.runtime.block_on(self.api.wait_established(crd))
    }

    async fn resource_of(&self, object: &Value) -> Result<Resource> {
        let (api_version, kind) = (object.api_version(), object.kind());
        let resource = self.api.resource(api_version, kind).await?;
        resource.ok_or_else(|| Error::NotServed { api_version: api_version.into(), kind: kind.into() })
    }
}
