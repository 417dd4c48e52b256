//! Fills a folder from which a site without the internet installs Calico.

use std::path::PathBuf;

use serde::Deserialize;

use super::common::{Context, Error, Result};
use super::{images, install};
use crate::cluster::mirror::{Mirror, Mirrored, Options};
use crate::cluster::{require_exact_version, version_note};

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Request {
    #[serde(rename = "..listing")]
    pub listing: images::Listing,
    #[serde(rename = "..manifests")]
    pub manifests: install::Manifests,
    pub out_dir: Option<PathBuf>,
    /// The processors for which calicoctl is needed.
    pub arch: Vec<String>,
    pub dry_run: bool,
}

pub type Answer = Mirrored;

pub fn run(Request { listing, manifests, out_dir, arch, dry_run }: Request, context: &mut Context) -> Result<Answer> {
    let folder = out_dir.ok_or(Error::Missing("out_dir"))?;
    let arches = arch.iter().map(|name| name.parse()).collect::<std::result::Result<Vec<_>, _>>()?;
    let install = manifests.install(&listing.checks)?;
    let checked = listing.valid(context)?;
    let version = require_exact_version(&checked.project).map_err(|refusal| *refusal)?;
    let images = listing.references(&checked)?;

    let downloader = context.downloader();
    let options = Options { version, install: &install, arches: &arches, images: &images, downloader: &downloader };
    let mut mirror = Mirror::fetch(&options)?;
    context.diagnostics.extend(mirror.note.take().and_then(|note| version_note(&checked.project, note)));
    context.require_valid()?;
    Ok(mirror.write(&folder, dry_run)?)
}
