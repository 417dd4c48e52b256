//! Maintainers' tasks, run as `cargo xtask TASK`.

mod bench;
mod branches;
mod dist;
mod docs;
mod generated;
mod manifests;
mod process;
mod schemas;
mod task;
mod version;

use std::process::ExitCode;

use clap::Parser;

#[derive(Debug, Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Write schemas/ from Calico's CRDs
    Schemas(schemas::Args),
    /// Write the digests of Calico's manifests, and of their settings
    Manifests(manifests::Args),
    /// Set the version number of every package
    Version(version::Args),
    /// Build the binary, the wheel, the gem, the Puppet module and the Ansible collection
    Dist(dist::Args),
    /// Commit the built Puppet module and collection to branches of a git repository
    Branches(branches::Args),
    /// Write the rule reference in docs/
    Docs(docs::Args),
    /// Measure calicogen beside its peers
    Bench(bench::Args),
}

fn main() -> ExitCode {
    let outcome = match Task::parse() {
        Task::Schemas(args) => schemas::run(&args),
        Task::Manifests(args) => manifests::run(&args),
        Task::Version(args) => version::run(&args),
        Task::Dist(args) => dist::run(&args),
        Task::Branches(args) => branches::run(&args),
        Task::Docs(args) => docs::run(&args),
        Task::Bench(args) => bench::run(&args),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
