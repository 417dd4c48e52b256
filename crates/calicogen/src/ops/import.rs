//! The shortest inventory that renders the inputs.

use super::common::{Checks, Context, Result};
use crate::load::Purpose;

pub type Request = Checks;
pub type Answer = serde_json::Value;

pub fn run(request: Request, context: &mut Context) -> Result<Answer> {
    Ok(Checks { purpose: Purpose::Import, ..request }.valid(context)?.to_inventory())
}
