//! `cargo xtask bench`: calicogen beside its peers, on this machine. docs/performance.md has the method.

mod apply;
mod bgp;
mod context;
mod doctor;
mod measure;
mod policy;
mod render;
mod repository;
mod ruby;
mod shapes;
mod table;
mod validate;

use clap::ValueEnum;

use crate::process;
use crate::task::Result;
pub(crate) use context::Args;
use context::{Bench, Benchmark};
use table::Table;

pub(crate) fn run(args: &Args) -> Result {
    let binary = match &args.binary {
        Some(binary) => binary.canonicalize().map_err(|error| format!("{}: {error}", binary.display()))?,
        None => {
            let build = ["build", "--release", "--package=calicogen-cli", process::ARTIFACTS_AS_JSON];
            process::artifact(process::cargo().args(build))?
        }
    };
    let mut bench = Bench { args, binary, scratch: tempfile::tempdir()?, table: Table::default() };
    for benchmark in Benchmark::value_variants().iter().filter(|name| args.only.is_empty() || args.only.contains(name))
    {
        match benchmark {
            Benchmark::Render => render::run(&mut bench)?,
            Benchmark::Validate => validate::run(&mut bench)?,
            Benchmark::Repository => repository::run(&mut bench)?,
            Benchmark::Apply => apply::run(&mut bench)?,
            Benchmark::PolicyMap => policy::map(&mut bench)?,
            Benchmark::PolicyScale => policy::scale(&mut bench)?,
            Benchmark::Doctor => doctor::run(&mut bench)?,
            Benchmark::PolicyFlows => policy::flows(&mut bench)?,
            Benchmark::BgpMap => bgp::run(&mut bench)?,
            Benchmark::Shapes => shapes::run(&mut bench)?,
            Benchmark::Ruby => ruby::run(&mut bench)?,
        }
    }
    print!("{}", bench.table);
    Ok(())
}
