//! Reads a cluster without changing it: what `status` and `import --live` answer.

use calicogen_cluster::{Cluster, Error, Origin, Status};
use calicogen_core::codes::cluster::BGP_NOT_READ;
use calicogen_core::import;
use serde::Serialize;
use serde_json::Value;

use crate::{Diagnostic, Document};

/// How Calico is doing, and how it was installed. In JSON the fields of both stand side by side.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// Its version and readiness.
    #[serde(flatten)]
    pub status: Status,
    /// Its layout and installer.
    #[serde(flatten)]
    pub origin: Origin,
}

/// Reads the report. With `wait`, once Calico is ready, refused or out of time.
pub fn report(cluster: &Cluster, wait: bool) -> Result<Report, Error> {
    Ok(Report { status: cluster.status(wait)?, origin: cluster.survey()?.origin() })
}

/// The cluster's configuration as an inventory, without what Calico and the operator add by themselves.
pub fn import(cluster: &Cluster) -> Result<Value, Error> {
    import_with_diagnostics(cluster, &mut Vec::new())
}

/// Like [`import`], and adds a diagnostic for what it may not read.
pub(crate) fn import_with_diagnostics(cluster: &Cluster, diagnostics: &mut Vec<Diagnostic>) -> Result<Value, Error> {
    let survey = cluster.survey()?;
    if survey.mode.is_none() && survey.api.is_none() {
        return Err(Error::NoCalico);
    }
    let documents: Vec<Document> = cluster.configuration(&survey)?.into_iter().map(Document::unwritten).collect();
    let mut inventory = import::inventory(&documents, survey.version);
    match cluster.node_entries(&documents)? {
        Some(entries) => import::add_nodes(&mut inventory, &entries),
        None => {
            diagnostics.push(Diagnostic::new(&BGP_NOT_READ, "this user may not list nodes, so `nodes` is left out"))
        }
    }
    Ok(inventory)
}
