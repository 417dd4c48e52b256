//! `calicogen rollback`.

use std::path::PathBuf;

use calicogen::cluster::{self, RollbackOptions};
use clap::ValueHint;
use clap::builder::PossibleValuesParser;

use super::Connection;
use super::converge::{Writing, conclude};
use crate::commands::TextOrJson;
use crate::{Outcome, progress, terminal};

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
    connection: Connection,
}

pub(crate) fn run(args: &Args) -> Outcome {
    let mut options = RollbackOptions::default();
    (options.target, options.allow) = (args.connection.target(), args.allow.clone());
    (options.dry_run, options.wait) = (args.writing.dry_run, args.writing.wait);
    let run = progress::during(|observer| {
        options.observer = observer;
        cluster::roll_back(&args.backup, &options)
    })?;
    terminal::diagnostics(&run.diagnostics);
    let json = (args.output == TextOrJson::Json).then(|| serde_json::to_value(&run.changes)).transpose()?;
    conclude(Some(&run.changes), json, &run.diagnostics, run.error)
}
