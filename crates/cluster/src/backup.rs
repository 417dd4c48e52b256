//! What undoes one run: each object that it changes, as it was before and as it is afterwards.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::client::{Api, Resource};
use crate::compare::content;
use crate::error::Result;
use crate::index::Scope;
use crate::labels::{FIELDS_ANNOTATION, SHARED_ANNOTATION};
use crate::object::Object;

/// What undoes one run. It holds the values of Secrets.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Backup {
    pub(crate) created: String,
    pub(crate) server: String,
    /// The uid of the namespace `kube-system`, which tells one cluster from another, if the user may read it.
    pub(crate) cluster: Option<String>,
    pub(crate) inventory: Option<String>,
    /// What the run does to Calico itself, such as "the upgrade to Calico 3.31.7". That is never undone.
    pub(crate) irreversible: Option<String>,
    /// The ranges of the pools that the cluster had before the run.
    pub(crate) pools: Vec<String>,
    /// What the run adds to the inventory's index.
    pub(crate) new_scopes: BTreeSet<Scope>,
    pub(crate) objects: Vec<Saved>,
}

/// One object. Both sides are as Calico shows them, so they hold whichever API a rollback then finds.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Saved {
    pub(crate) before: Option<Value>,
    /// What the server stored, or until it has answered, what it is expected to store.
    pub(crate) after: Option<Value>,
    /// Whether calicogen had written the object before this run.
    pub(crate) was_ours: bool,
    /// The `managedFields` of `before`, for the kinds on which those tell what is ours.
    pub(crate) managed_fields: Option<Value>,
    pub(crate) state: WriteState,
}

/// How far a write had got when the backup was saved.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum WriteState {
    /// If the run was killed, it may have been made all the same.
    Planned,
    /// It ended in an error, which does not prove that the server did nothing.
    Failed,
    Written,
}

impl Saved {
    /// The side that exists, which names the object.
    pub(crate) fn object(&self) -> &Value {
        self.before.as_ref().or(self.after.as_ref()).unwrap_or(&Value::Null)
    }
}

/// The identity of the cluster, if the user may read it.
pub(crate) async fn cluster_id(api: &Api) -> Result<Option<String>> {
    let namespaces = Resource::known("v1", "Namespace", "namespaces", false);
    let system = api.get_if_allowed(&namespaces, "", "kube-system").await?;
    Ok(system.map(|namespace| namespace.uid().to_owned()))
}

/// The object's content, with the notes that say which parts of it are ours.
pub(crate) fn restorable(object: &Value) -> Value {
    let mut saved = content(object);
    for key in [FIELDS_ANNOTATION, SHARED_ANNOTATION] {
        saved.set_annotation(key, object.annotation(key));
    }
    saved
}
