//! `calicogen crds lock`.

use std::path::PathBuf;

use calicogen::ops::crds_lock::{self, Request};
use clap::ValueHint;

use super::fetching::FetchArgs;
use crate::outcome::{Outcome, Status};
use crate::{reply, terminal};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The bundle spec
    #[arg(value_hint = ValueHint::FilePath)]
    spec: PathBuf,

    /// Fetch the sources anew, change an existing lock, and print what that would break
    #[arg(long)]
    update: bool,

    /// Update only this source; may be repeated
    #[arg(long, value_name = "SOURCE", requires = "update")]
    only: Vec<String>,

    /// Leave the lock as it is, and exit with 1 if it would change
    #[arg(long)]
    dry_run: bool,

    #[command(flatten)]
    fetch: FetchArgs,
}

pub(super) fn run(Args { spec, update, only, dry_run, fetch }: Args) -> Outcome {
    let request = Request { fetching: fetch.into(), spec, update, only, dry_run };
    let answer = reply::ask(crds_lock::run, request).answer_or(Status::of_invalid_input(dry_run))?;
    if let Some(upgrade) = &answer.upgrade {
        terminal::print(&format!("{}\n\n{upgrade}", answer.steps.join("\n")))?;
    }
    terminal::note(&answer.summary);
    Ok(Status::findings_if(answer.changed && dry_run))
}
