//! The verbs of the Kubernetes API, over objects as JSON.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::time::{Duration, Instant};

use futures::{StreamExt, TryStreamExt, stream};
use http::Method;
use serde_json::{Value, json};

use super::failure::Failure;
use super::options::{CONCURRENCY, Progress, WriteOptions};
use super::resource::{Resource, escape, prefix};
use super::transport::{Request, Transport};
use crate::error::{Error, Result, unless};
use crate::object::{Object, text, title};

const PAGE_SIZE: usize = 2000;
const JSON: &str = "application/json";

const FIRST_POLL: Duration = Duration::from_millis(50);
const SLOWEST_POLL: Duration = Duration::from_secs(1);

/// The object that the server stored, or in a dry run would store.
pub(crate) type Written = Result<Value, Failure>;

/// Narrows a list.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Filter<'a> {
    pub(crate) namespace: &'a str,
    pub(crate) labels: &'a str,
    pub(crate) limit: Option<usize>,
}

/// One API server, with what is known of its kinds.
pub(crate) struct Api {
    pub(crate) transport: Transport,
    discovered: RefCell<HashMap<String, Rc<[Resource]>>>,
}

impl Api {
    pub(super) fn new(transport: Transport) -> Self {
        Self { transport, discovered: RefCell::default() }
    }

    /// The stored kinds of one API version; none if it is not served.
    pub(crate) async fn resources(&self, api_version: &str) -> Result<Rc<[Resource]>> {
        if let Some(known) = self.discovered.borrow().get(api_version) {
            return Ok(known.clone());
        }
        let answer = unless(&[404], self.read(prefix(api_version), format!("discover {api_version}")).await)?;
        let resources: Rc<[Resource]> = answer
            .list_at("/resources")
            .iter()
            .filter(|found| !text(&found["name"]).contains('/') && found.list_at("/verbs").contains(&json!("delete")))
            .map(|found| Resource::discovered(api_version, found))
            .collect();
        self.discovered.borrow_mut().insert(api_version.to_owned(), resources.clone());
        Ok(resources)
    }

    pub(crate) async fn resource(&self, api_version: &str, kind: &str) -> Result<Option<Resource>> {
        Ok(self.resources(api_version).await?.iter().find(|resource| resource.kind == kind).cloned())
    }

    /// Every served version of each API group, the preferred one first.
    pub(crate) async fn groups(&self) -> Result<Vec<Vec<String>>> {
        let answer = self.read("/apis".into(), "discover the API groups".into()).await?;
        let versions = |group: &Value| {
            group.list_at("/versions").iter().map(|version| text(&version["groupVersion"]).to_owned()).collect()
        };
        Ok(std::iter::once(vec!["v1".to_owned()]).chain(answer.list_at("/groups").iter().map(versions)).collect())
    }

    /// Makes the next lookup of a kind ask the server again.
    pub(crate) fn forget_kinds(&self) {
        self.discovered.borrow_mut().clear();
    }

    pub(crate) async fn get(&self, resource: &Resource, namespace: &str, name: &str) -> Result<Option<Value>> {
        let action = format!("read {}", title(&resource.kind, namespace, name));
        unless(&[404], self.read(resource.item(namespace, name), action).await.map(Some))
    }

    /// Like [`Self::get`], but an object that the user may not read counts as absent.
    pub(crate) async fn get_if_allowed(
        &self,
        resource: &Resource,
        namespace: &str,
        name: &str,
    ) -> Result<Option<Value>> {
        unless(&[403], self.get(resource, namespace, name).await)
    }

    pub(crate) async fn list(&self, resource: &Resource, filter: Filter<'_>) -> Result<Vec<Value>> {
        self.list_as(resource, filter, Some).await
    }

    /// What `keep` makes of each object of a list.
    pub(crate) async fn list_as<T>(
        &self,
        resource: &Resource,
        filter: Filter<'_>,
        mut keep: impl FnMut(Value) -> Option<T>,
    ) -> Result<Vec<T>> {
        let size = filter.limit.unwrap_or(PAGE_SIZE);
        let first =
            format!("{}?limit={size}&labelSelector={}", resource.collection(filter.namespace), escape(filter.labels));
        let (mut objects, mut path) = (Vec::new(), first.clone());
        loop {
            let mut page = self.read(path, format!("list {}", resource.plural)).await?;
            if let Some(Value::Array(items)) = page.get_mut("items").map(Value::take) {
                let items = items.into_iter().filter(Value::is_object);
                objects.extend(items.filter_map(|item| keep(with_type(item, resource))));
            }
            match page.text_at("/metadata/continue") {
                token if token.is_empty() || filter.limit.is_some_and(|limit| objects.len() >= limit) => {
                    return Ok(objects);
                }
                token => path = format!("{first}&continue={}", escape(token)),
            }
        }
    }

    /// Server-side apply.
    pub(crate) async fn apply(&self, resource: &Resource, object: &Value, options: WriteOptions<'_>) -> Written {
        let path = resource.item(object.namespace(), object.name());
        let path = format!("{path}?{}&force=true", query(options));
        let is_conditional = !object.at("/metadata/resourceVersion").is_null();
        let request = write(Method::PATCH, path, "application/apply-patch+yaml", object, "apply");
        self.transport.send(Request { retry_conflict: !is_conditional, ..request }).await
    }

    pub(crate) async fn create(&self, resource: &Resource, object: &Value, options: WriteOptions<'_>) -> Written {
        let path = format!("{}?{}", resource.collection(object.namespace()), query(options));
        self.transport.send(write(Method::POST, path, JSON, object, "create")).await
    }

    /// Replaces the object, unless it has changed since its `resourceVersion`.
    pub(crate) async fn update(&self, resource: &Resource, object: &Value, options: WriteOptions<'_>) -> Written {
        let path = format!("{}?{}", resource.item(object.namespace(), object.name()), query(options));
        self.transport.send(write(Method::PUT, path, JSON, object, "update")).await
    }

    /// A JSON merge patch.
    pub(crate) async fn patch(
        &self,
        resource: &Resource,
        live: &Value,
        patch: &Value,
        options: WriteOptions<'_>,
    ) -> Written {
        let path = format!("{}?{}", resource.item(live.namespace(), live.name()), query(options));
        let request = write(Method::PATCH, path, "application/merge-patch+json", patch, "update");
        self.transport.send(Request { action: format!("update {}", live.title()), ..request }).await
    }

    /// Deletes this very object, and not a later one of the same name. One that is gone already is no error.
    pub(crate) async fn delete(&self, resource: &Resource, live: &Value) -> Result<()> {
        self.send_delete(resource, live, &["uid"], &[]).await
    }

    /// Like [`Self::delete`], but fails with 409 if the object has changed since it was read.
    pub(crate) async fn delete_unchanged(&self, resource: &Resource, live: &Value) -> Result<()> {
        self.send_delete(resource, live, &["uid", "resourceVersion"], &[]).await
    }

    /// Fails if [`Self::delete`] would, and deletes nothing.
    pub(crate) async fn dry_run_delete(&self, resource: &Resource, live: &Value) -> Result<()> {
        self.send_delete(resource, live, &["uid"], &["All"]).await
    }

    async fn send_delete(&self, resource: &Resource, live: &Value, unchanged: &[&str], dry_run: &[&str]) -> Result<()> {
        let preconditions: Value = unchanged.iter().map(|&key| (key, live["metadata"][key].clone())).collect();
        let options = json!({"preconditions": preconditions, "dryRun": dry_run});
        let request = Request {
            method: Method::DELETE,
            path: resource.item(live.namespace(), live.name()),
            body: Some((JSON, options.to_string().into_bytes())),
            action: format!("delete {}", live.title()),
            retry_conflict: false,
        };
        unless(&[404], self.transport.send(request).await.map_err(Error::from)).map(drop)
    }

    /// Waits until the CRD exists, is Established and answers a request, which comes a little later still.
    pub(crate) async fn wait_established(&self, name: &str) -> Result<()> {
        let awaited = format!("the CRD {name} to be established");
        self.wait(async || Ok((!self.is_established(name).await?).then(|| awaited.clone()))).await
    }

    async fn is_established(&self, name: &str) -> Result<bool> {
        let Some(crd) = self.get(&Resource::CRDS, "", name).await? else { return Ok(false) };
        if crd.condition("Established")["status"] != "True" {
            return Ok(false);
        }
        self.forget_kinds();
        match self.resource_of_crd(&crd).await? {
            Some(resource) => self.answers(&resource).await,
            None => Ok(served_version(&crd).is_none()),
        }
    }

    /// The kind that a CRD defines, if the server has begun to serve it.
    pub(crate) async fn resource_of_crd(&self, crd: &Value) -> Result<Option<Resource>> {
        let Some(version) = served_version(crd) else { return Ok(None) };
        self.resource(&format!("{}/{version}", crd.text_at("/spec/group")), crd.text_at("/spec/names/kind")).await
    }

    /// Whether requests for a kind reach it. Discovery lists a new CRD before they do.
    pub(crate) async fn answers(&self, resource: &Resource) -> Result<bool> {
        match self.list(resource, Filter { limit: Some(1), ..Filter::default() }).await {
            Err(error) if error.status() == Some(404) => Ok(false),
            Err(error) if error.status() != Some(403) => Err(error),
            _ => Ok(true),
        }
    }

    /// Polls until `pending` returns `None`. Until then it returns what is awaited, in words that follow "waiting for".
    pub(crate) async fn wait(&self, pending: impl AsyncFnMut() -> Result<Option<String>>) -> Result<()> {
        self.wait_at_most(self.transport.timeout, pending).await
    }

    pub(crate) async fn wait_at_most(
        &self,
        limit: Duration,
        mut pending: impl AsyncFnMut() -> Result<Option<String>>,
    ) -> Result<()> {
        let started = Instant::now();
        let mut pause = FIRST_POLL;
        while let Some(awaited) = pending().await? {
            if started.elapsed() >= limit {
                return Err(Error::TimedOut { awaited, waited: limit });
            }
            self.transport.report(Progress::Waiting(&awaited));
            tokio::time::sleep(pause).await;
            pause = (pause * 3 / 2).min(SLOWEST_POLL);
        }
        Ok(())
    }

    async fn read(&self, path: String, action: String) -> Result<Value> {
        let request = Request { method: Method::GET, path, body: None, action, retry_conflict: false };
        Ok(self.transport.send(request).await?)
    }
}

/// Makes several requests at a time, and returns their answers in order. The first failure ends the rest.
pub(crate) async fn concurrently<T>(requests: impl Iterator<Item: Future<Output = Result<T>>>) -> Result<Vec<T>> {
    stream::iter(requests).buffered(CONCURRENCY).try_collect().await
}

fn served_version(crd: &Value) -> Option<&str> {
    crd.list_at("/spec/versions").iter().find(|version| version["served"] == true)?["name"].as_str()
}

fn write(method: Method, path: String, content_type: &'static str, object: &Value, verb: &str) -> Request {
    let body = Some((content_type, portable_json(object)));
    Request { method, path, body, action: format!("{verb} {}", object.title()), retry_conflict: false }
}

/// JSON that reads the same as YAML, which is how the server reads an apply. Its YAML reader refuses a raw DEL or C1
/// control, and takes NEL and the Unicode separators for line breaks.
fn portable_json(object: &Value) -> Vec<u8> {
    let json = object.to_string();
    let awkward =
        |c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}');
    if !json.contains(awkward) {
        return json.into_bytes();
    }
    let escaped = |c: char| if awkward(c) { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() };
    json.chars().map(escaped).collect::<String>().into_bytes()
}

fn query(options: WriteOptions<'_>) -> String {
    let dry_run = if options.dry_run { "&dryRun=All" } else { "" };
    format!("fieldManager={}&fieldValidation=Strict{dry_run}", escape(options.manager))
}

/// The items of a list of built-in objects come without their type.
fn with_type(mut item: Value, resource: &Resource) -> Value {
    if item.get("kind").is_none() {
        item["apiVersion"] = resource.api_version.clone().into();
        item["kind"] = resource.kind.clone().into();
    }
    item
}
