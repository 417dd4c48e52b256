//! Installs the calicoctl binary.

use std::path::PathBuf;

use serde::Deserialize;

use super::common::fields::{parsed, some_parsed};
use super::common::{Context, Result};
use crate::Version;
use crate::cluster::calicoctl::{self, Arch, Installed, Options};
use crate::download::{Location, Sha256};

#[derive(Debug, Deserialize)]
pub struct Request {
    #[serde(deserialize_with = "parsed")]
    pub release: Version,
    pub dest: Option<PathBuf>,
    #[serde(default, deserialize_with = "some_parsed")]
    pub arch: Option<Arch>,
    pub source: Option<String>,
    pub sha256: Option<Sha256>,
    #[serde(default)]
    pub dry_run: bool,
}

pub type Answer = Installed;

pub fn run(Request { release, dest, arch, source, sha256, dry_run }: Request, context: &mut Context) -> Result<Answer> {
    let dest = dest.unwrap_or_else(|| calicoctl::USUAL_PATH.into());
    let source = source.as_deref().map(Location::parse).transpose()?;
    let observer = context.observer.clone();
    Ok(calicoctl::install(&Options { version: release, dest, arch, source, sha256, dry_run, observer })?)
}
