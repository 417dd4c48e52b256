//! Where objects of a kind are read and written on one cluster.

use calicogen_core::{CALICO_API, STORAGE_API};
use serde::Serialize;
use serde_json::Value;

use crate::client::{Api, Filter, Resource};
use crate::error::Result;
use crate::object::Object;
use crate::storage;

/// The resource that holds a kind.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Route {
    pub(crate) resource: Resource,
    /// Whether Calico's own API server answers.
    pub(crate) is_aggregated: bool,
}

/// An object of the cluster.
#[derive(Debug, Clone)]
pub(crate) struct Live {
    /// As the server gave it.
    pub(crate) raw: Value,
    decoded: Option<Value>,
}

impl Route {
    /// The route to a kind, unless the cluster does not serve it.
    pub(crate) async fn to(
        api: &Api,
        calico: Option<CalicoApi>,
        api_version: &str,
        kind: &str,
    ) -> Result<Option<Self>> {
        let is_aggregated = calico == Some(CalicoApi::Aggregated) && api_version == CALICO_API;
        let (api_version, kind) = match calico {
            Some(CalicoApi::Storage) if api_version == CALICO_API => (STORAGE_API, storage::stored_kind(kind)),
            None if api_version == CALICO_API => return Ok(None),
            _ => (api_version, kind),
        };
        Ok(api.resource(api_version, kind).await?.map(|resource| Self { resource, is_aggregated }))
    }

    /// The route to a resource that kube-apiserver serves itself.
    pub(crate) fn direct(resource: Resource) -> Self {
        Self { resource, is_aggregated: false }
    }

    pub(crate) fn is_storage(&self) -> bool {
        self.resource.api_version == STORAGE_API
    }

    pub(crate) fn live(&self, raw: Value) -> Live {
        Live { decoded: self.is_storage().then(|| storage::decode(&raw)), raw }
    }

    pub(crate) async fn get(&self, api: &Api, namespace: &str, name: &str) -> Result<Option<Live>> {
        Ok(api.get(&self.resource, namespace, name).await?.map(|raw| self.live(raw)))
    }

    pub(crate) async fn list(&self, api: &Api, filter: Filter<'_>) -> Result<Vec<Live>> {
        Ok(api.list(&self.resource, filter).await?.into_iter().map(|raw| self.live(raw)).collect())
    }
}

impl Live {
    /// As Calico shows it, with the field managers of both APIs where those are known.
    pub(crate) fn view(&self) -> &Value {
        self.decoded.as_ref().unwrap_or(&self.raw)
    }

    pub(crate) fn into_view(self) -> Value {
        self.decoded.unwrap_or(self.raw)
    }

    /// For an object from Calico's API server, adds what the stored one says about its field managers.
    pub(crate) fn take_managers_of(&mut self, stored: &Self) {
        let view = self.decoded.insert(self.raw.clone());
        *view.make("/metadata/managedFields") = stored.view().at("/metadata/managedFields").clone();
    }
}

/// The way to Calico's own kinds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum CalicoApi {
    /// CRDs serve `projectcalico.org/v3`.
    Native,
    /// Calico's API server does.
    Aggregated,
    /// Nothing does, so objects are kept in `crd.projectcalico.org/v1` the way calicoctl keeps them.
    Storage,
}
