//! The manifests as one file each. The caller writes them, since they may belong on another machine.

use serde::Deserialize;

use super::common::{Checks, Context, Result};
use crate::{Format, files};

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Request {
    #[serde(rename = "..checks")]
    pub checks: Checks,
    pub format: Format,
}

pub type Answer = Vec<files::File>;

pub fn run(request: Request, context: &mut Context) -> Result<Answer> {
    let files = request.checks.valid(context)?.files(request.format);
    files::check_paths(&files)?;
    Ok(files)
}
