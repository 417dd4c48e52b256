//! Pins a spec's sources in its lock, and fills the cache.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::common::{Context, Error, Fetching, Result};
use crate::crds::{Locking, SpecFile, Update, Upgrade};
use crate::wording::counted;

#[derive(Debug, Deserialize)]
pub struct Request {
    #[serde(rename = "..fetching")]
    pub fetching: Fetching,
    pub spec: PathBuf,
    #[serde(default)]
    pub update: bool,
    #[serde(default)]
    pub only: Vec<String>,
    #[serde(default)]
    pub dry_run: bool,
}

#[derive(Debug, Serialize)]
pub struct Answer {
    pub changed: bool,
    pub summary: String,
    /// One line for each source that an update adds, changes or removes.
    pub steps: Vec<String>,
    /// What going from the old lock to the new one would break, if an old one is replaced.
    pub upgrade: Option<Upgrade>,
}

pub fn run(Request { fetching, spec, update, only, dry_run }: Request, context: &mut Context) -> Result<Answer> {
    let update = match (update, only.is_empty()) {
        (false, true) => Update::Nothing,
        (false, false) => return Err(Error::Usage("`only` has no effect without `update`".to_owned())),
        (true, true) => Update::All,
        (true, false) => Update::Only(only),
    };
    let fetcher = fetching.fetcher(context)?;
    let spec = SpecFile::open(&spec, &fetcher)?;
    let Locking { lock, changed, steps, upgrade, warnings } = spec.lock(&update)?;
    context.diagnostics.extend(warnings);
    let state = match (changed, dry_run) {
        (false, _) => "is up to date",
        (true, true) => "would be written",
        (true, false) => spec.write_lock(&lock).map(|()| "is written")?,
    };
    let crds = counted(lock.sources.values().map(|source| source.crds.len()).sum(), "CRD");
    let summary =
        format!("{} {state}: {crds} from {}", spec.lock_path().display(), counted(lock.sources.len(), "source"));
    Ok(Answer { changed, summary, steps, upgrade })
}
