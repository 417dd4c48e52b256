//! What going from one set of CRDs to another would break.

use std::path::PathBuf;

use serde::Deserialize;

use super::common::{Context, Fetching, Result};

#[derive(Debug, Deserialize)]
pub struct Request {
    #[serde(rename = "..fetching")]
    pub fetching: Fetching,
    pub old: String,
    pub new: String,
    pub target: Option<String>,
    pub spec: Option<PathBuf>,
}

pub type Answer = crate::crds::Upgrade;

pub fn run(Request { fetching, old, new, target, spec }: Request, context: &mut Context) -> Result<Answer> {
    Ok(fetching.fetcher(context)?.compare(&old, &new, target.as_deref(), spec.as_deref())?)
}
