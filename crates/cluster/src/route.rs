//! Where objects of a kind are read and written on one cluster.

use calicogen_core::{CALICO_API, STORAGE_API};
use serde_json::Value;

use crate::client::{Api, Filter, Resource};
use crate::error::Result;
use crate::storage;
use crate::survey::CalicoApi;

/// The resource that holds a kind.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Route {
    pub(crate) resource: Resource,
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
        let api_version = match calico {
            Some(CalicoApi::Storage) if api_version == CALICO_API => STORAGE_API,
            None if api_version == CALICO_API => return Ok(None),
            _ => api_version,
        };
        Ok(api.resource(api_version, kind).await?.map(|resource| Self { resource }))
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
    /// As Calico shows it. That differs from `raw` only in the storage group.
    pub(crate) fn view(&self) -> &Value {
        self.decoded.as_ref().unwrap_or(&self.raw)
    }

    pub(crate) fn into_view(self) -> Value {
        self.decoded.unwrap_or(self.raw)
    }
}
