//! `calicogen crds build`.

use std::path::PathBuf;

use calicogen::crds;
use calicogen::ops::crds_build::{self, Answer, Request};
use clap::{ArgGroup, ValueHint};

use super::fetching::FetchArgs;
use crate::outcome::{Outcome, Status};
use crate::{reply, terminal};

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

pub(super) fn run(Args { spec, target, out_dir, out_file, check, fetch }: Args) -> Outcome {
    let (fetching, spec, target) = (fetch.into(), Some(spec), Some(target));
    let request = Request { fetching, spec, target, out_dir, out_file, check, ..Request::default() };
    match reply::ask(crds_build::run, request).answer_or(Status::of_invalid_input(check))? {
        Answer::Crds(bundle) => terminal::print(&bundle.to_yaml())?,
        Answer::Output { changed: true, .. } if check => return Ok(Status::Findings),
        Answer::Output { summary, .. } => terminal::note(summary),
    }
    Ok(Status::Clean)
}
