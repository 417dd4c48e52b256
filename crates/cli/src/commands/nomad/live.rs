//! `calicogen nomad up`, `check` and `down`.

use std::path::PathBuf;

use calicogen::nomad::paths;
use calicogen::ops::common::{HostChanges, Site, Spec};
use calicogen::ops::{nomad_check, nomad_down, nomad_up};
use clap::ValueHint;

use crate::outcome::{Outcome, Status};
use crate::{reply, terminal};

#[derive(Debug, clap::Args)]
pub(crate) struct Target {
    /// The spec, or - for standard input
    #[arg(default_value = paths::SPEC, value_hint = ValueHint::FilePath)]
    spec: PathBuf,

    /// This host, as the spec names it [default: the hostname]
    #[arg(long, value_name = "NAME")]
    host: Option<String>,

    /// Work on this network alone
    #[arg(long, value_name = "NAME", default_value = "all")]
    network: String,
}

#[derive(Debug, clap::Args)]
pub(crate) struct UpArgs {
    #[command(flatten)]
    target: Target,

    /// Change nothing, and exit with 1 if something would change
    #[arg(long)]
    dry_run: bool,
}

impl Target {
    /// The request's site, and the one network to work on.
    fn into_fields(self) -> (Site, Option<String>) {
        let site = Site { spec: Some(Spec::Path(self.spec)), host: self.host, ..Site::default() };
        (site, Some(self.network).filter(|name| name != "all"))
    }
}

fn print_changes(answer: &HostChanges, verb: &str, has_errors: bool) -> std::io::Result<()> {
    let lines: String = answer.changes.iter().map(|change| format!("{verb}: {change}\n")).collect();
    terminal::print(if answer.changed || has_errors { &lines } else { "nothing to change\n" })
}

pub(super) fn up(UpArgs { target, dry_run }: UpArgs) -> Outcome {
    let (site, network) = target.into_fields();
    let mut reply = reply::ask(nomad_up::run, nomad_up::Request { site, network, dry_run, require_tools: true });
    let answer = reply.answer_or(Status::of_invalid_input(dry_run))?;
    print_changes(&answer, if dry_run { "would mend" } else { "mended" }, reply.has_errors())?;
    Ok(Status::findings_if(reply.has_errors() || (answer.changed && dry_run)))
}

pub(super) fn check(target: Target) -> Outcome {
    let (site, network) = target.into_fields();
    let mut reply = reply::ask(nomad_check::run, nomad_check::Request { site, network });
    let nomad_check::Answer { host, answered } = reply.answer_or(Status::Failed)?;
    if !reply.has_errors() {
        let answers = if answered == 1 { "address answers" } else { "addresses answer" };
        terminal::print(&format!("{host} matches the spec, and {answered} {answers} through the mesh\n"))?;
    }
    Ok(Status::findings_if(reply.has_errors()))
}

pub(super) fn down(target: Target) -> Outcome {
    let mut reply =
        reply::ask(nomad_down::run, nomad_down::Request { network: target.into_fields().1, dry_run: false });
    print_changes(&reply.answer_or(Status::Findings)?, "removed", reply.has_errors())?;
    Ok(Status::Clean)
}
