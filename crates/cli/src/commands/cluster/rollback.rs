//! `calicogen rollback`.

use std::path::PathBuf;

use calicogen::cluster;
use calicogen::ops::rollback::{self, Request};
use clap::ValueHint;
use clap::builder::PossibleValuesParser;

use super::reconcile::{Writing, print_changes};
use crate::input::{ConnectionArgs, TextOrJson};
use crate::outcome::Outcome;
use crate::reply;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// What `--backup` wrote
    #[arg(value_name = "FILE", value_hint = ValueHint::FilePath)]
    backup: PathBuf,

    /// Lift a guard; may be repeated
    #[arg(long, value_name = "GUARD", value_delimiter = ',', value_parser = PossibleValuesParser::new(cluster::guards()))]
    allow: Vec<String>,

    /// The format of the result
    #[arg(short, long, value_enum, value_name = "FORMAT", default_value_t = TextOrJson::Text)]
    output: TextOrJson,

    #[command(flatten)]
    writing: Writing,

    #[command(flatten)]
    connection: ConnectionArgs,
}

pub(crate) fn run(Args { backup, allow, output, writing: Writing { dry_run, wait }, connection }: Args) -> Outcome {
    let request = Request { connection: connection.into(), backup, allow, dry_run, wait };
    print_changes(reply::ask(rollback::run, request), output)
}
