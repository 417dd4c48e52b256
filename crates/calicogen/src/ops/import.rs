//! The shortest inventory that renders the inputs.

use super::common::{Checks, Context, Result};

pub type Request = Checks;
pub type Answer = serde_json::Value;

pub fn run(request: Request, context: &mut Context) -> Result<Answer> {
    Ok(request.valid(context)?.to_inventory())
}
