//! `calicogen crds apply`.

use std::path::PathBuf;
use std::time::Duration;

use calicogen::crds::{self, Applied, ApplyOptions, Cluster, Fetcher, Target};
use clap::ValueHint;

use super::{FetchArgs, Format, print_json, stop};
use crate::{Outcome, Status, terminal};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// A locked bundle spec, or CRDs: files, folders, URLs, calico:VERSION, or `-` for standard input
    #[arg(value_name = "INPUT", required = true, value_hint = ValueHint::AnyPath)]
    inputs: Vec<String>,

    /// The spec's target [default: all]
    #[arg(long)]
    target: Option<String>,

    /// Create the CRDs that are missing, and leave the others alone
    #[arg(long)]
    create_only: bool,

    /// Lift a guard. The only one is data-loss
    #[arg(long, value_name = "GUARD")]
    allow: Vec<String>,

    /// Check and report, and write nothing
    #[arg(long)]
    dry_run: bool,

    /// How to report what was done
    #[arg(short, long, value_enum, value_name = "FORMAT", default_value_t = Format::Text)]
    output: Format,

    /// The kubeconfig
    #[arg(long)]
    kubeconfig: Option<PathBuf>,
    /// Its context
    #[arg(long)]
    context: Option<String>,
    /// The limit on each wait
    #[arg(long, default_value_t = 300)]
    timeout: u64,

    #[command(flatten)]
    fetch: FetchArgs,
}

pub(super) fn run(args: &Args) -> Outcome {
    let applied = match apply(args, &args.fetch.fetcher()?) {
        Ok(applied) => applied,
        Err(error) => return stop(error, Status::Findings),
    };
    terminal::diagnostics(&applied.warnings);
    match args.output {
        Format::Text => terminal::print(&format!("{}{}\n", applied.diff, applied.summary))?,
        Format::Json => print_json(&serde_json::to_value(&applied)?)?,
    }
    Ok(Status::Clean)
}

fn apply(args: &Args, fetcher: &Fetcher) -> crds::Result<Applied> {
    let loaded = fetcher.load(&args.inputs, args.target.as_deref())?;
    let options = ApplyOptions { create_only: args.create_only, allow: args.allow.clone(), dry_run: args.dry_run };
    let target = Target {
        kubeconfig: args.kubeconfig.clone(),
        context: args.context.clone(),
        timeout: Duration::from_secs(args.timeout),
    };
    crds::apply(&Cluster::connect(&target)?, &loaded, &options)
}
