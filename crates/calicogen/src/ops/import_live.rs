//! A cluster's configuration as an inventory.

use super::common::{Connection, Context, Result};

pub type Request = Connection;
pub type Answer = serde_json::Value;

pub fn run(request: Request, context: &mut Context) -> Result<Answer> {
    Ok(crate::cluster::import_with_diagnostics(&request.connect(context)?, &mut context.diagnostics)?)
}
