//! The arguments of `cargo xtask bench`, and what every benchmark works with.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use clap::ValueEnum;
use tempfile::TempDir;

use super::table::Table;
use crate::task::{Result, root};

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum Benchmark {
    Render,
    Validate,
    Repository,
    Ruby,
    Apply,
    PolicyMap,
    PolicyScale,
    Doctor,
    PolicyFlows,
    BgpMap,
    Shapes,
}

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The benchmarks to run [default: all]
    #[arg(value_enum)]
    pub(super) only: Vec<Benchmark>,

    /// The binary to measure [default: a release build]
    #[arg(long, value_name = "FILE", env = "CALICOGEN_BIN")]
    pub(super) binary: Option<PathBuf>,

    /// The kadet-hub Calico generator: the folder that holds its __init__.py
    #[arg(long, value_name = "DIR")]
    pub(super) generator: Option<PathBuf>,

    /// The folder with a `calico-3.N/` of upstream manifests for each release [default: ../shared/upstream]
    #[arg(long, value_name = "DIR", env = "CALICOGEN_UPSTREAM")]
    upstream: Option<PathBuf>,
}

/// What every benchmark works with. Peers are looked for on PATH.
pub(super) struct Bench<'a> {
    pub(super) args: &'a Args,
    pub(super) binary: PathBuf,
    pub(super) scratch: TempDir,
    pub(super) table: Table,
}

impl Bench<'_> {
    /// The binary under measurement.
    pub(super) fn calicogen(&self) -> Command {
        Command::new(&self.binary)
    }

    pub(super) fn upstream(&self) -> PathBuf {
        self.args.upstream.clone().unwrap_or_else(|| root().join("../shared/upstream"))
    }

    /// Writes a scratch file, and the folders above it.
    pub(super) fn write(&self, name: &str, content: &str) -> Result<PathBuf> {
        let path = self.scratch.path().join(name);
        fs::create_dir_all(path.parent().unwrap_or(Path::new(".")))?;
        fs::write(&path, content)?;
        Ok(path)
    }

    /// Runs a script of tests/tools and keeps what it prints in a scratch file.
    pub(super) fn generate(&self, name: &str, script: &str, arguments: &[&str]) -> Result<PathBuf> {
        // It goes straight to the file, since this process's peak memory counts towards each program that it starts.
        let (path, script) = (self.write(name, "")?, root().join("tests/tools").join(script));
        let status = Command::new("python3").arg(&script).args(arguments).stdout(fs::File::create(&path)?).status()?;
        if status.success() { Ok(path) } else { Err(format!("{} failed ({status})", script.display()).into()) }
    }
}
