//! What `status` answers.

use calicogen_cluster::{Cluster, Error, Origin, Status};
use serde::Serialize;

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
