//! `calicogen policy tables`.

use calicogen::ops::common::Error;
use std::net::IpAddr;

use calicogen::ops::policy_tables::{self, Request};
use calicogen::policy::render::Format;

use super::source::SourceArgs;
use crate::input::one_of;
use crate::outcome::{Outcome, Status};
use crate::terminal;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The format of the tables
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    #[arg(value_parser = one_of::<Format>(&["text", "json", "nft"]))]
    output: Format,

    /// Let this address into every pod, for a dataplane that NATs a pod's connection to itself to that address
    #[arg(long, value_name = "ADDRESS")]
    nat_loopback: Option<IpAddr>,

    #[command(flatten)]
    source: SourceArgs,
}

pub(super) fn run(Args { output, nat_loopback, source }: Args) -> Outcome {
    let request = Request { source: source.source(), nat_loopback, format: Some(output) };
    let answer = source.overrides.ask(policy_tables::run, request).answer_or(Status::Findings)?;
    if answer.tables.pods.is_empty() {
        terminal::note(Error::NoWorkloads);
    }
    answer.caveats.iter().for_each(terminal::note);
    terminal::stream(|out| output.write(&answer.tables, out))?;
    Ok(Status::Clean)
}
