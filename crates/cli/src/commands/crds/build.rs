//! `calicogen crds build`.

use std::path::PathBuf;

use calicogen::crds::{self, Fetcher, Output, SpecFile};
use calicogen::wording::counted;
use clap::{ArgGroup, ValueHint};

use super::{FetchArgs, stop};
use crate::{Outcome, Status, terminal};

#[derive(Debug, clap::Args)]
#[command(group = ArgGroup::new("destination"))]
pub(crate) struct Args {
    /// The bundle spec, with its lock beside it
    #[arg(value_hint = ValueHint::FilePath)]
    spec: PathBuf,

    /// The target or source to build
    #[arg(long, default_value = crds::ALL)]
    target: String,

    /// Write a file for each CRD and a kustomization.yaml into this folder
    #[arg(long, value_name = "DIR", group = "destination", value_hint = ValueHint::DirPath)]
    out_dir: Option<PathBuf>,

    /// Write the stream to this file
    #[arg(long, value_name = "FILE", group = "destination", value_hint = ValueHint::FilePath)]
    out_file: Option<PathBuf>,

    /// Write nothing, and exit with 1 if the folder or file is stale
    #[arg(long, requires = "destination")]
    check: bool,

    #[command(flatten)]
    fetch: FetchArgs,
}

pub(super) fn run(args: &Args) -> Outcome {
    let build = |fetcher, _| SpecFile::open(&args.spec, &Fetcher { repair: false, ..fetcher })?.build(&args.target);
    let bundle = match args.fetch.fetching(build) {
        Ok(bundle) => bundle,
        Err(error) => return stop(error, if args.check { Status::Failed } else { Status::Findings }),
    };
    let (output, path) = match (&args.out_dir, &args.out_file) {
        (Some(folder), _) => (Output::folder(&bundle, folder), folder.display()),
        (None, Some(file)) => (Output::file(&bundle, file), file.display()),
        (None, None) => {
            terminal::print(&bundle.to_yaml())?;
            return Ok(Status::Clean);
        }
    };
    let crds = counted(bundle.crds().len(), "CRD");
    if !args.check {
        terminal::note(format_args!("{crds} in {path}, {} changed", counted(output.write()?, "file")));
        return Ok(Status::Clean);
    }
    let stale = output.staleness()?;
    if !stale.is_empty() {
        terminal::diagnostics(&stale);
        return Ok(Status::Findings);
    }
    terminal::note(format_args!("{path} is up to date, with {crds}"));
    Ok(Status::Clean)
}
