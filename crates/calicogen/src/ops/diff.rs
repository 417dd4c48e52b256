//! What `apply` would change.

use super::apply;
pub use super::apply::{Answer, Request};
use super::common::{Context, Result};

pub fn run(mut request: Request, context: &mut Context) -> Result<Answer> {
    request.reconcile.dry_run = true;
    apply::run(request, context)
}
