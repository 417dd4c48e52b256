//! A cluster's configuration as an inventory.

use calicogen_core::import::{Keeping, data_file};
pub use calicogen_core::inventory::parameters::Door;
use serde::Deserialize;

use super::common::{Connection, Context, Result};
use crate::cluster::Mode;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Request {
    #[serde(rename = "..connection")]
    pub connection: Connection,
    /// Whose data file to answer with, in place of the bare inventory. Only the CLI has it.
    #[serde(skip)]
    pub door: Option<Door>,
}

pub type Answer = serde_json::Value;

pub fn run(Request { connection, door }: Request, context: &mut Context) -> Result<Answer> {
    let cluster = connection.connect(context)?;
    let inventory = crate::cluster::import_with_diagnostics(&cluster, &mut context.diagnostics)?;
    let Some(door) = door else { return Ok(inventory) };
    let survey = cluster.survey()?;
    let keeping = match survey.mode.filter(|_| survey.origin().foreign.is_none()) {
        Some(Mode::Operator) => Keeping::Operator,
        Some(Mode::Manifest) => Keeping::Manifest,
        None => Keeping::ApplyOnly,
    };
    Ok(data_file(door, inventory, keeping))
}
