//! The arguments of `cargo xtask bench`, and what every benchmark works with.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use calicogen::Release;
use clap::ValueEnum;
use tempfile::TempDir;

use super::table::Table;
use crate::task::{Result, Upstream, root};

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

    #[command(flatten)]
    upstream: Upstream,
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

    /// The file of the newest release's native CRDs, if it is at hand.
    pub(super) fn crds(&self) -> Option<PathBuf> {
        Some(self.args.upstream.folder(Release::NEWEST).join("v3_projectcalico_org.yaml")).filter(|file| file.is_file())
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
        let path = self.write(name, "")?;
        let status = python(&format!("tools/{script}")).args(arguments).stdout(fs::File::create(&path)?).status()?;
        if status.success() { Ok(path) } else { Err(format!("tests/tools/{script} failed ({status})").into()) }
    }
}

/// The command that runs a Python script, whose path starts inside tests/.
pub(super) fn python(script: &str) -> Command {
    let mut command = Command::new("python3");
    command.arg(root().join("tests").join(script));
    command
}
