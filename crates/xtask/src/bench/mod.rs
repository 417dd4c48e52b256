//! `cargo xtask bench`: calicogen beside its peers, on this machine. docs/performance.md has the method.

mod apply;
mod measure;
mod policy;
mod render;
mod ruby;
mod table;
mod validate;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use calicogen_host::process::is_installed;
use clap::ValueEnum;
use tempfile::TempDir;

use crate::{Result, process, root};
use table::Table;

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Benchmark {
    Render,
    Validate,
    Ruby,
    Apply,
    PolicyMap,
    PolicyScale,
}

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The benchmarks to run [default: all]
    #[arg(value_enum)]
    only: Vec<Benchmark>,

    /// The binary to measure [default: a release build]
    #[arg(long, value_name = "FILE", env = "CALICOGEN_BIN")]
    binary: Option<PathBuf>,

    /// The kadet-hub Calico generator: the folder that holds its __init__.py
    #[arg(long, value_name = "DIR")]
    generator: Option<PathBuf>,

    /// The folder with a `calico-3.N/` of upstream manifests for each release [default: ../shared/upstream]
    #[arg(long, value_name = "DIR", env = "CALICOGEN_UPSTREAM")]
    upstream: Option<PathBuf>,
}

/// What every benchmark works with. Peers are looked for on PATH.
struct Bench<'a> {
    args: &'a Args,
    binary: PathBuf,
    scratch: TempDir,
    table: Table,
}

pub(crate) fn run(args: &Args) -> Result {
    let binary = match &args.binary {
        Some(binary) => binary.canonicalize().map_err(|error| format!("{}: {error}", binary.display()))?,
        None => release_build()?,
    };
    let mut bench = Bench { args, binary, scratch: tempfile::tempdir()?, table: Table::default() };
    for benchmark in Benchmark::value_variants().iter().filter(|name| args.only.is_empty() || args.only.contains(name))
    {
        match benchmark {
            Benchmark::Render => render::run(&mut bench)?,
            Benchmark::Validate => validate::run(&mut bench)?,
            Benchmark::Apply => apply::run(&mut bench)?,
            Benchmark::PolicyMap => policy::map(&mut bench)?,
            Benchmark::PolicyScale => policy::scale(&mut bench)?,
            Benchmark::Ruby => ruby::run(&mut bench)?,
        }
    }
    print!("{}", bench.table);
    Ok(())
}

fn release_build() -> Result<PathBuf> {
    let build = ["build", "--release", "--package=calicogen-cli", "--message-format=json-render-diagnostics"];
    let messages = process::output(process::cargo().args(build))?;
    let executable = |line| Some(serde_json::from_str::<serde_json::Value>(line).ok()?["executable"].as_str()?.into());
    Ok(messages.lines().rev().find_map(executable).ok_or("cargo built no binary")?)
}

impl Bench<'_> {
    /// The binary under measurement.
    fn calicogen(&self) -> Command {
        Command::new(&self.binary)
    }

    fn upstream(&self) -> PathBuf {
        self.args.upstream.clone().unwrap_or_else(|| root().join("../shared/upstream"))
    }

    /// Writes a scratch file, and the folders above it.
    fn write(&self, name: &str, content: &str) -> Result<PathBuf> {
        let path = self.scratch.path().join(name);
        fs::create_dir_all(path.parent().unwrap_or(Path::new(".")))?;
        fs::write(&path, content)?;
        Ok(path)
    }

    /// Runs a script of tests/tools and keeps what it prints in a scratch file.
    fn generate(&self, name: &str, script: &str, arguments: &[&str]) -> Result<PathBuf> {
        let script = root().join("tests/tools").join(script);
        self.write(name, &process::output(Command::new("python3").arg(script).args(arguments))?)
    }
}
