//! `calicogen crds diff`.

use std::path::PathBuf;

use calicogen::crds::Effect;
use calicogen::ops::crds_diff::{self, Request};
use clap::ValueHint;

use super::fetching::FetchArgs;
use crate::input::TextOrJson;
use crate::outcome::{Outcome, Status};
use crate::reply;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The CRDs of today: a file, folder, URL, bundle spec, calico:VERSION, or `-` for standard input
    #[arg(value_hint = ValueHint::AnyPath)]
    old: String,

    /// The CRDs after the upgrade, in any of the same forms
    #[arg(value_hint = ValueHint::AnyPath)]
    new: String,

    /// How to report the changes
    #[arg(short, long, value_enum, value_name = "FORMAT", default_value_t = TextOrJson::Text)]
    output: TextOrJson,

    /// List every change, instead of counting the common kinds
    #[arg(long)]
    all: bool,

    /// Exit with 1 only from this effect up: refused, loses-data, tightens or changes-behaviour
    #[arg(long, value_name = "EFFECT", default_value = "changes-behaviour")]
    fail_on: Effect,

    /// The target, where OLD or NEW is a bundle spec [default: all]
    #[arg(long)]
    target: Option<String>,

    /// Also take the exceptions of this bundle spec
    #[arg(long, value_hint = ValueHint::FilePath)]
    spec: Option<PathBuf>,

    #[command(flatten)]
    fetch: FetchArgs,
}

pub(super) fn run(Args { old, new, output, all, fail_on, target, spec, fetch }: Args) -> Outcome {
    let request = Request { fetching: fetch.into(), old, new, target, spec };
    let upgrade = reply::ask(crds_diff::run, request).answer_or(Status::Failed)?;
    output.print(&upgrade, if all { format!("{upgrade:#}") } else { upgrade.to_string() })?;
    Ok(Status::findings_if(upgrade.reaches(fail_on)))
}
