//! A blocking client for one cluster.

mod api;
mod connector;
mod kubeconfig;
mod letter_case;
mod login;
mod oidc;
mod plugin;
mod proxy;
mod tls;
mod transport;

use std::path::PathBuf;
use std::time::Duration;

pub(crate) use api::{Api, Filter, Resource};
use serde_json::Value;
use tokio::runtime::Runtime;
use transport::Transport;
pub(crate) use transport::jitter;

use crate::error::{Error, Result};
use crate::object::Object;

/// The field manager of everything that calicogen writes.
pub const MANAGER: &str = "calicogen";

/// How many requests are under way at once.
pub(crate) const CONCURRENCY: usize = 16;

/// Which cluster to talk to, and how long to wait for it.
#[derive(Debug, Clone)]
pub struct Target {
    /// Without one: `$KUBECONFIG`, `~/.kube/config`, then the pod's service account.
    pub kubeconfig: Option<PathBuf>,
    /// Without one: the kubeconfig's current context.
    pub context: Option<String>,
    /// The limit on each wait.
    pub timeout: Duration,
}

impl Default for Target {
    fn default() -> Self {
        Self { kubeconfig: None, context: None, timeout: Duration::from_secs(300) }
    }
}

/// How an object is written. Fields are always validated strictly.
#[derive(Debug, Clone, Copy)]
pub struct WriteOptions<'a> {
    /// The field manager.
    pub manager: &'a str,
    /// Whether an apply takes fields from other managers.
    pub force: bool,
    /// Whether the server only says what it would store.
    pub dry_run: bool,
}

impl Default for WriteOptions<'_> {
    fn default() -> Self {
        Self { manager: MANAGER, force: true, dry_run: false }
    }
}

/// What a call is doing, for a progress display.
#[derive(Debug, Clone, Copy)]
pub enum Progress<'a> {
    /// It is finding out what the cluster holds.
    Reading,
    /// So many objects of `total` have been compared with the cluster.
    Comparing {
        /// Those compared.
        done: usize,
        /// All of them.
        total: usize,
    },
    /// So many objects of `total` have been written.
    Writing {
        /// Those written.
        done: usize,
        /// All of them.
        total: usize,
    },
    /// Completes "waiting for ...".
    Waiting(&'a str),
    /// A request failed, and is sent again.
    Retrying(&'a Error),
}

type Observer = Box<dyn Fn(Progress<'_>)>;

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
        self.runtime.block_on(async { self.api.apply(&self.resource_of(object).await?, object, options).await })
    }

    /// Creates an object. One that exists is refused with status 409.
    pub fn create(&self, object: &Value, options: WriteOptions<'_>) -> Result<Value> {
        self.runtime.block_on(async { self.api.create(&self.resource_of(object).await?, object, options).await })
    }

    /// Replaces an object. One that has changed since its `resourceVersion` is refused with status 409.
    pub fn update(&self, object: &Value, options: WriteOptions<'_>) -> Result<Value> {
        self.runtime.block_on(async { self.api.update(&self.resource_of(object).await?, object, options).await })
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

fn root_cause(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}

fn first_line(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim().lines().next().unwrap_or("no reason given").chars().take(200).collect()
}
