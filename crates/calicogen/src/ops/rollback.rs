//! Undoes a run of `apply` or `install` from its backup.

use std::path::PathBuf;

use serde::Deserialize;

use super::common::{Connection, Context, Error, Result};
use crate::cluster::{self, Reconciled, RollbackOptions};

#[derive(Debug, Deserialize)]
pub struct Request {
    #[serde(rename = "..connection")]
    pub connection: Connection,
    pub backup: PathBuf,
    #[serde(default)]
    pub allow: Vec<String>,
    #[serde(default)]
    pub dry_run: bool,
    #[serde(default)]
    pub wait: bool,
}

pub type Answer = Reconciled;

pub fn run(Request { connection, backup, allow, dry_run, wait }: Request, context: &mut Context) -> Result<Answer> {
    let (secrets, observer) = (context.secrets.clone(), context.observer.clone());
    let options = RollbackOptions { target: connection.target(), allow, dry_run, wait, secrets, observer };
    let run = cluster::roll_back(&backup, &options)?;
    context.diagnostics.extend(run.diagnostics);
    context.error = run.error.map(Error::Reconcile);
    Ok(Reconciled { changes: run.changes, rolled_back: false })
}
