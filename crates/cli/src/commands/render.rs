//! `calicogen render`.

use std::path::PathBuf;

use calicogen::Format;
use calicogen::ops::common::Error;
use calicogen::ops::{files, to_json, to_yaml};
use calicogen::wording::counted;
use clap::{ValueEnum, ValueHint};

use crate::input::InputArgs;
use crate::outcome::{Outcome, Status};
use crate::terminal;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    input: InputArgs,

    /// The format of the manifests
    #[arg(short, long, value_enum, value_name = "FORMAT", default_value_t = Output::Yaml)]
    output: Output,

    /// Write one file for each manifest into this folder, and nothing to standard output
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    out_dir: Option<PathBuf>,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum Output {
    Yaml,
    Json,
}

pub(super) fn run(Args { input, output, out_dir }: Args) -> Outcome {
    let is_json = matches!(output, Output::Json);
    let Some(folder) = out_dir else {
        let mut reply = input.overrides.ask(if is_json { to_json::run } else { to_yaml::run }, input.checks());
        terminal::print(&reply.answer_or(Status::Findings)?)?;
        return Ok(Status::Clean);
    };
    let request = files::Request { checks: input.checks(), format: if is_json { Format::Json } else { Format::Yaml } };
    let files = input.overrides.ask(files::run, request).answer_or(Status::Findings)?;
    let changed = calicogen::files::write_all(&folder, &files).map_err(Error::Write)?;
    terminal::note(format_args!("{} in {}, {changed} changed", counted(files.len(), "file"), folder.display()));
    Ok(Status::Clean)
}
