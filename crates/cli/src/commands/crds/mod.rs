//! `calicogen crds`.

mod apply;
mod build;
mod diff;
mod fetching;
mod lock;

use clap::Subcommand;

use crate::outcome::Outcome;

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// Pin a spec's sources in SPEC.lock, and fill the cache so that builds work offline
    Lock(lock::Args),
    /// Write the CRDs of a target as one stream, or as a folder for kustomize and Flux
    Build(build::Args),
    /// Say what going from one set of CRDs to another would break
    Diff(diff::Args),
    /// Put CRDs on a cluster, and wait until they are established
    Apply(apply::Args),
}

pub(super) fn run(command: Command) -> Outcome {
    match command {
        Command::Lock(args) => lock::run(args),
        Command::Build(args) => build::run(args),
        Command::Diff(args) => diff::run(args),
        Command::Apply(args) => apply::run(args),
    }
}
