//! Backups, and the `rollback` that undoes a run from one.
//!
//! A backup is one JSON document: `format`, `version`, the `sha256` of the text of `run`, and `run` itself.

use std::path::{Path, PathBuf};

use calicogen_cluster::{Backup, Rollback};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{Changes, Observer, Target, connect, guards};
use crate::download::Sha256;
use crate::wording::{listed, quoted};
use crate::{Diagnostic, files, load};

const FORMAT: &str = "calicogen-backup";
const VERSION: u64 = 1;

/// How a run of `apply` or `install` can be undone.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Undo {
    /// Where to save what undoes the run, before its first write. A run that writes nothing leaves the file alone.
    pub backup: Option<PathBuf>,
    /// Whether the run undoes itself when a write or the wait fails.
    pub atomic: bool,
}

impl Undo {
    /// A backup at this path if there is one, and with `atomic` a rollback on failure.
    pub fn new(backup: Option<PathBuf>, atomic: bool) -> Self {
        Self { backup, atomic }
    }
}

/// What a rollback does beside reading its backup.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct RollbackOptions {
    /// The cluster.
    pub target: Target,
    /// The guards to lift.
    pub allow: Vec<String>,
    /// Whether to stop before the first write.
    pub dry_run: bool,
    /// Whether to wait until Calico is ready afterwards.
    pub wait: bool,
    /// Texts to mask, beside the values of Secrets.
    pub secrets: Vec<String>,
    /// Who is told of the progress.
    pub observer: Option<Observer>,
}

/// How a rollback ended.
#[derive(Debug)]
#[non_exhaustive]
pub struct RolledBack {
    /// What was written, or in a dry run would be.
    pub changes: Changes,
    /// What speaks against it. After an error here, nothing was written.
    pub diagnostics: Vec<Diagnostic>,
    /// Why it could not finish.
    pub error: Option<String>,
}

/// Why a rollback could not start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum RollbackError {
    #[error(transparent)]
    Read(#[from] load::ReadError),
    #[error("{} is damaged, or is no backup that `--backup` wrote: {cause}", path.display())]
    Damaged { path: PathBuf, cause: String },
    #[error("{} is a backup of format version {version}, and this calicogen reads version {VERSION}", path.display())]
    Newer { path: PathBuf, version: u64 },
    #[error("there is no guard {}; the guards are {}", quoted(.0), listed(guards(), "and"))]
    UnknownGuard(String),
    #[error(transparent)]
    Cluster(#[from] super::Error),
}

#[derive(Serialize, Deserialize)]
struct File<'a> {
    format: &'a str,
    version: u64,
    #[serde(default)]
    sha256: String,
    #[serde(borrow)]
    run: Option<&'a RawValue>,
}

/// Undoes the run that wrote the backup at `path`.
pub fn roll_back(path: &Path, options: &RollbackOptions) -> Result<RolledBack, RollbackError> {
    let RollbackOptions { target, allow, dry_run, wait, secrets, observer } = options;
    if let Some(unknown) = allow.iter().find(|name| !guards().any(|guard| guard == *name)) {
        return Err(RollbackError::UnknownGuard(unknown.clone()));
    }
    let rollback = Rollback { backup: &read(path)?, allow, dry_run: *dry_run, wait: *wait, secrets };
    let outcome = connect(target, observer.clone())?.roll_back(&rollback)?;
    Ok(RolledBack { changes: outcome.changes, diagnostics: outcome.diagnostics, error: outcome.error })
}

/// Replaces the file with `backup`, whole or not at all, for its owner alone to read.
pub(super) fn save(path: &Path, backup: &Backup) -> Result<(), Box<dyn std::error::Error>> {
    let run = RawValue::from_string(serde_json::to_string_pretty(backup)?)?;
    let sha256 = Sha256::of(run.get().as_bytes()).to_string();
    let text = serde_json::to_string(&File { format: FORMAT, version: VERSION, sha256, run: Some(&run) })? + "\n";
    Ok(files::write_private(path, text.as_bytes())?)
}

fn read(path: &Path) -> Result<Backup, RollbackError> {
    let damaged = |cause: String| RollbackError::Damaged { path: path.to_owned(), cause };
    // The parser's own message may quote a Secret's value.
    let unreadable = |error: serde_json::Error| damaged(format!("it cannot be read at line {}", error.line()));
    let bytes = load::bytes(path)?;
    let file: File<'_> = serde_json::from_slice(&bytes).map_err(unreadable)?;
    if file.format != FORMAT {
        return Err(damaged(format!("its `format` is not `{FORMAT}`")));
    }
    if file.version != VERSION {
        return Err(RollbackError::Newer { path: path.to_owned(), version: file.version });
    }
    let run = file.run.map(RawValue::get).filter(|run| Sha256::of(run.as_bytes()).to_string() == file.sha256);
    serde_json::from_str(run.ok_or_else(|| damaged("its content does not have the digest that it names".into()))?)
        .map_err(unreadable)
}
