//! How Calico is installed on a cluster, and whether it is ready.

use serde::{Deserialize, Serialize};

use super::common::{Checks, Connection, Context, Reconcile, Result};
use crate::cluster::{self, Changes, Options, Report};

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Request {
    /// Inputs are optional.
    #[serde(rename = "..checks")]
    pub checks: Checks,
    #[serde(rename = "..connection")]
    pub connection: Connection,
    pub wait: bool,
}

#[derive(Debug, Serialize)]
pub struct Answer {
    #[serde(flatten)]
    pub report: Report,
    /// What applying the inputs would change, if there are any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub drift: Option<Changes>,
}

pub fn run(Request { checks, connection, wait }: Request, context: &mut Context) -> Result<Answer> {
    let mut drift = None;
    if checks.has_input() {
        let dry_run = Reconcile { checks, connection: connection.clone(), dry_run: true, ..Reconcile::default() };
        let compared = dry_run.run(Options::default(), context);
        drift = Some(context.error.take().map_or(compared, Err)?.changes);
    }
    Ok(Answer { report: cluster::report(&connection.connect(context)?, wait)?, drift })
}
