//! Compares this host with the spec, and pings the other hosts through each network.

use serde::{Deserialize, Serialize};

use super::common::{Context, Result, Site};
use crate::nomad::host;

#[derive(Debug, Deserialize)]
pub struct Request {
    #[serde(rename = "..site")]
    pub site: Site,
    /// All networks, unless given.
    pub network: Option<String>,
}

/// The differences are diagnostics.
#[derive(Debug, Serialize)]
pub struct Answer {
    pub host: String,
    /// How many addresses answered a ping.
    pub answered: usize,
}

pub fn run(Request { site, network }: Request, context: &mut Context) -> Result<Answer> {
    let checked = site.valid_on_host(network.as_deref(), context)?;
    let host = site.host(&checked)?;
    let (diagnostics, answered) = host::check(&host, network.as_deref())?;
    context.diagnostics.extend(diagnostics);
    Ok(Answer { host: host.name.to_owned(), answered })
}
