//! Removes the devices and rules that `nomad_up` made.

use serde::Deserialize;

use super::common::{Context, Error, HostChanges, Result};
use crate::nomad::host;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Request {
    /// All networks, unless given.
    pub network: Option<String>,
    /// Is refused.
    pub dry_run: bool,
}

pub type Answer = HostChanges;

pub fn run(request: Request, context: &mut Context) -> Result<Answer> {
    if request.dry_run {
        return Err(Error::NoDryRun);
    }
    Ok(HostChanges::new(host::down(request.network.as_deref())?, "removed: ", context))
}
