//! `calicogen render`.

use std::path::PathBuf;

use calicogen::Format;
use calicogen::ops::common::Error;
use calicogen::ops::{files, to_json, to_yaml};
use calicogen::wording::counted;
use clap::ValueHint;

use crate::input::{InputArgs, one_of};
use crate::outcome::{Outcome, Status};
use crate::terminal;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    input: InputArgs,

    /// The format of the manifests
    #[arg(short, long, value_name = "FORMAT", default_value = "yaml")]
    #[arg(value_parser = one_of::<Format>(&["yaml", "json"]))]
    output: Format,

    /// Write one file for each manifest into this folder, and nothing to standard output
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    out_dir: Option<PathBuf>,
}

pub(super) fn run(Args { input, output, out_dir }: Args) -> Outcome {
    let Some(folder) = out_dir else {
        let run = if output == Format::Json { to_json::run } else { to_yaml::run };
        terminal::print(&input.overrides.ask(run, input.checks()).answer_or(Status::Findings)?)?;
        return Ok(Status::Clean);
    };
    let request = files::Request { checks: input.checks(), format: output };
    let files = input.overrides.ask(files::run, request).answer_or(Status::Findings)?;
    let changed = calicogen::files::write_all(&folder, &files).map_err(Error::Write)?;
    terminal::note(format_args!("{} in {}, {changed} changed", counted(files.len(), "file"), folder.display()));
    Ok(Status::Clean)
}
