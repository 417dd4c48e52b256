//! The manifests as one YAML stream.

use super::common::{Checks, Context, Result};

pub type Request = Checks;
pub type Answer = String;

pub fn run(request: Request, context: &mut Context) -> Result<Answer> {
    Ok(request.valid(context)?.to_yaml())
}
