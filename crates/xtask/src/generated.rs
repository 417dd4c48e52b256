//! Writes generated files, or checks that the committed ones are current.

use std::fs;
use std::path::Path;

use calicogen::files::{self, File};

use crate::task::Result;

/// `task` is the xtask that writes these files, for the error that names the stale ones.
pub(crate) fn update(folder: &Path, generated: &[File], only_check: bool, task: &str) -> Result {
    if !only_check {
        let changed = files::write_all(folder, generated)?;
        eprintln!("{} files, {changed} changed", generated.len());
        return Ok(());
    }
    let is_stale = |file: &&File| fs::read_to_string(folder.join(&file.path)).ok().as_ref() != Some(&file.content);
    let stale: Vec<&str> = generated.iter().filter(is_stale).map(|file| file.path.as_str()).collect();
    if stale.is_empty() { Ok(()) } else { Err(format!("stale: {}; run `cargo xtask {task}`", stale.join(", ")).into()) }
}
