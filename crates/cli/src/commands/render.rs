//! `calicogen render`.

use std::path::PathBuf;

use calicogen::wording::counted;
use calicogen::{Format, files};
use clap::{ValueEnum, ValueHint};

use crate::input::InputArgs;
use crate::{Outcome, Status, terminal};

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

pub(super) fn run(args: &Args) -> Outcome {
    let (checked, passed_over) = args.input.check()?;
    terminal::diagnostics(&checked.diagnostics);
    passed_over.of(&checked).show();
    if checked.has_errors() {
        return Ok(Status::Findings);
    }
    match (&args.out_dir, args.output) {
        (None, Output::Yaml) => terminal::print(&checked.to_yaml())?,
        (None, Output::Json) => terminal::print(&checked.to_json())?,
        (Some(folder), output) => {
            let files = checked.files(if matches!(output, Output::Json) { Format::Json } else { Format::Yaml });
            let changed = files::write_all(folder, &files)?;
            terminal::note(format_args!("{} in {}, {changed} changed", counted(files.len(), "file"), folder.display()));
        }
    }
    // The process ends next, which is quicker than freeing each value.
    std::mem::forget(checked);
    Ok(Status::Clean)
}
