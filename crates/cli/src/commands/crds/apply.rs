//! `calicogen crds apply`.

use calicogen::ops::crds_apply::{self, Request};
use clap::ValueHint;

use super::fetching::FetchArgs;
use crate::input::{ConnectionArgs, TextOrJson};
use crate::outcome::{Outcome, Status};
use crate::reply;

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
    #[arg(short, long, value_enum, value_name = "FORMAT", default_value_t = TextOrJson::Text)]
    output: TextOrJson,

    #[command(flatten)]
    connection: ConnectionArgs,

    #[command(flatten)]
    fetch: FetchArgs,
}

pub(super) fn run(Args { inputs, target, create_only, allow, dry_run, output, connection, fetch }: Args) -> Outcome {
    let (fetching, connection) = (fetch.into(), connection.into());
    let request = Request { fetching, connection, crds: inputs, target, create_only, allow, dry_run };
    let applied = reply::ask(crds_apply::run, request).answer_or(Status::Findings)?;
    output.print(&applied, format_args!("{}{}\n", applied.diff, applied.summary))?;
    Ok(Status::Clean)
}
