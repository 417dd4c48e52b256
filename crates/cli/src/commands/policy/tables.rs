//! `calicogen policy tables`.

use std::net::IpAddr;

use calicogen::ops::policy_tables::{self, Request};
use calicogen::policy::render::Format;
use clap::ValueEnum;

use super::source::{SourceArgs, note_no_workloads};
use crate::outcome::{Outcome, Status};
use crate::terminal;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The format of the tables
    #[arg(short, long, value_enum, value_name = "FORMAT", default_value_t = Output::Text)]
    output: Output,

    /// Let this address into every pod, for a dataplane that NATs a pod's connection to itself to that address
    #[arg(long, value_name = "ADDRESS")]
    nat_loopback: Option<IpAddr>,

    #[command(flatten)]
    source: SourceArgs,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum Output {
    Text,
    Json,
    Nft,
}

pub(super) fn run(Args { output, nat_loopback, source }: Args) -> Outcome {
    let format = match output {
        Output::Text => Format::Text,
        Output::Json => Format::Json,
        Output::Nft => Format::Nftables,
    };
    let request = Request { source: source.source(), nat_loopback, format: Some(format) };
    let answer = source.overrides.ask(policy_tables::run, request).answer_or(Status::Findings)?;
    if answer.tables.pods.is_empty() {
        note_no_workloads();
    }
    answer.caveats.iter().for_each(terminal::note);
    terminal::stream(|out| format.write(&answer.tables, out))?;
    Ok(Status::Clean)
}
