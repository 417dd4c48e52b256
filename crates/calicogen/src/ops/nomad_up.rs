//! Makes or mends this host's devices, peers, routes and firewall rules.

use serde::Deserialize;

use super::common::{Context, HostChanges, Result, Site};
use crate::nomad::host;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Request {
    #[serde(rename = "..site")]
    pub site: Site,
    /// All networks, unless given.
    pub network: Option<String>,
    pub dry_run: bool,
    /// Whether a missing program fails a dry run too. Otherwise it counts as a change, since a dry run of Puppet or
    /// Ansible has not installed the packages either.
    pub require_tools: bool,
}

pub type Answer = HostChanges;

pub fn run(Request { site, network, dry_run, require_tools }: Request, context: &mut Context) -> Result<Answer> {
    let checked = site.valid_on_host(network.as_deref(), context)?;
    let outcome = match host::up(&site.host(&checked)?, network.as_deref(), dry_run) {
        Err(missing @ host::Error::NotInstalled { .. }) if dry_run && !require_tools => {
            host::Outcome { changes: vec![missing.to_string()], diagnostics: Vec::new() }
        }
        outcome => outcome?,
    };
    Ok(HostChanges::new(outcome, if dry_run { "" } else { "mended: " }, context))
}
