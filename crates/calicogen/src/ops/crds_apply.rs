//! Puts CRDs on a cluster, and waits until they are established.

use serde::Deserialize;

use super::common::fields::locations;
use super::common::{Connection, Context, Fetching, Result};
use crate::crds::{self, Applied, ApplyOptions};

#[derive(Debug, Deserialize)]
pub struct Request {
    #[serde(rename = "..fetching")]
    pub fetching: Fetching,
    #[serde(rename = "..connection")]
    pub connection: Connection,
    #[serde(deserialize_with = "locations")]
    pub crds: Vec<String>,
    pub target: Option<String>,
    #[serde(default)]
    pub create_only: bool,
    #[serde(default)]
    pub allow: Vec<String>,
    #[serde(default)]
    pub dry_run: bool,
}

pub type Answer = Applied;

pub fn run(request: Request, context: &mut Context) -> Result<Answer> {
    let Request { fetching, connection, crds, target, create_only, allow, dry_run } = request;
    let loaded = fetching.fetcher(context)?.load(&crds, target.as_deref())?;
    let mut applied =
        crds::apply(&connection.connect(context)?, &loaded, &ApplyOptions { create_only, allow, dry_run })?;
    context.diagnostics.append(&mut applied.warnings);
    Ok(applied)
}
