//! `calicogen crds`.

mod apply;
mod build;
mod diff;
mod lock;
mod progress;

use calicogen::crds::{Error, Fetcher};
use calicogen::download::{self, Downloader, Location};
use clap::{Subcommand, ValueEnum};

use crate::{Outcome, Status, terminal};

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

impl Command {
    pub(crate) fn run(self) -> Outcome {
        match self {
            Self::Lock(args) => lock::run(&args),
            Self::Build(args) => build::run(&args),
            Self::Diff(args) => diff::run(&args),
            Self::Apply(args) => apply::run(&args),
        }
    }
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
}

/// How sources are fetched.
#[derive(Debug, clap::Args)]
struct FetchArgs {
    /// Use only the cache and local files
    #[arg(long, help_heading = "Fetching")]
    offline: bool,

    /// A mirror or folder that has Calico's release files
    #[arg(long, value_name = "DIR|URL", help_heading = "Fetching")]
    source: Option<String>,
}

impl FetchArgs {
    fn fetcher(&self) -> Result<Fetcher, download::Error> {
        // Parsed here, since clap would quote a bad value with its password.
        let mirror = self.source.as_deref().map(Location::parse).transpose()?;
        let downloader = Downloader::new().offline(self.offline).on_progress(progress::downloads());
        Ok(Fetcher { downloader, mirror, repair: true })
    }
}

/// Shows why a command stopped. Faults in the input end with `invalid`.
pub(super) fn stop(error: Error, invalid: Status) -> Outcome {
    let status = if error.could_not_run() { Status::Failed } else { invalid };
    match error {
        Error::Findings(findings) => terminal::diagnostics(&findings),
        failure => return Err(failure.into()),
    }
    Ok(status)
}

fn print_json(value: &serde_json::Value) -> std::io::Result<()> {
    terminal::print(&format!("{value:#}\n"))
}
