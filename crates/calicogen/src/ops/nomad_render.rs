//! Writes one Nomad host's files at their real paths under a folder.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::common::{Context, Error, Result, Site};
use crate::nomad::{self, host};
use crate::wording::counted;

#[derive(Debug, Deserialize)]
pub struct Request {
    #[serde(rename = "..site")]
    pub site: Site,
    pub out_dir: PathBuf,
    /// Is refused, since `nomad_host` gives the files without writing them.
    #[serde(default)]
    pub dry_run: bool,
}

#[derive(Debug, Serialize)]
pub struct Answer {
    pub changed: bool,
    pub summary: String,
}

pub fn run(Request { site, out_dir, dry_run }: Request, context: &mut Context) -> Result<Answer> {
    if dry_run {
        return Err(Error::NoDryRun);
    }
    let checked = site.valid(context)?;
    let host = site.host(&checked)?;
    if out_dir.canonicalize().is_ok_and(|folder| folder == Path::new("/")) {
        context.diagnostics.extend(host::blocked_by_containers(&host)?);
        context.require_valid()?;
    }
    let files = checked.files(&host, &site.program);
    let changed = nomad::write(&out_dir, &host, &files)?;
    let summary = format!("{} in {}, {changed} changed", counted(files.len(), "file"), out_dir.display());
    Ok(Answer { changed: changed > 0, summary })
}
