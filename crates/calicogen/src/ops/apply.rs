//! Makes a cluster match the inputs.

use serde::Deserialize;

use super::common::{Context, Reconcile, Result};
use crate::cluster::{Options, Reconciled};

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Request {
    #[serde(rename = "..reconcile")]
    pub reconcile: Reconcile,
    pub absent: bool,
}

pub type Answer = Reconciled;

pub fn run(request: Request, context: &mut Context) -> Result<Answer> {
    request.reconcile.run(Options { absent: request.absent, ..Options::default() }, context)
}
