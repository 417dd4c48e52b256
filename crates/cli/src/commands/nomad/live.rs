//! `calicogen nomad up`, `check` and `down`.

use std::path::PathBuf;

use calicogen::Diagnostic;
use calicogen::nomad::site::Host;
use calicogen::nomad::{host, paths, rules};
use clap::ValueHint;

use super::{Refused, read_showing, status_of_change};
use crate::{Outcome, Status, terminal};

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
    pub(super) dry_run: bool,
}

impl Target {
    fn network(&self) -> Option<&str> {
        Some(self.network.as_str()).filter(|name| *name != "all")
    }

    fn on_host(&self, command: impl FnOnce(&Host) -> Outcome) -> Outcome {
        // The host's copy of the spec does not say which plugins it has.
        let checked = read_showing(&self.spec, |warning| warning.code != rules::CNI_VERSION.code)?;
        self.network().map(|name| checked.require_network(name)).transpose().map_err(Refused)?;
        let name = match &self.host {
            Some(name) => name.clone(),
            None => host::own_name(&checked.site)?,
        };
        command(&checked.host(&name).map_err(Refused)?)
    }
}

fn show(outcome: &host::Outcome, verb: &str) -> std::io::Result<()> {
    let lines: String = outcome.changes.iter().map(|change| format!("{verb}: {change}\n")).collect();
    let is_settled = lines.is_empty() && !outcome.diagnostics.iter().any(Diagnostic::is_error);
    terminal::print(if is_settled { "nothing to change\n" } else { &lines })?;
    terminal::diagnostics(&outcome.diagnostics);
    Ok(())
}

pub(super) fn up(args: &UpArgs) -> Outcome {
    args.target.on_host(|host| {
        let outcome = host::up(host, args.target.network(), args.dry_run)?;
        show(&outcome, if args.dry_run { "would mend" } else { "mended" })?;
        if outcome.diagnostics.iter().any(Diagnostic::is_error) {
            return Ok(Status::Findings);
        }
        Ok(status_of_change(!outcome.changes.is_empty(), args.dry_run))
    })
}

pub(super) fn check(target: &Target) -> Outcome {
    target.on_host(|host| {
        let (diagnostics, answered) = host::check(host, target.network())?;
        terminal::diagnostics(&diagnostics);
        if diagnostics.iter().any(Diagnostic::is_error) {
            return Ok(Status::Findings);
        }
        let answers = if answered == 1 { "address answers" } else { "addresses answer" };
        terminal::print(&format!("{} matches the spec, and {answered} {answers} through the mesh\n", host.name))?;
        Ok(Status::Clean)
    })
}

pub(super) fn down(target: &Target) -> Outcome {
    show(&host::down(target.network())?, "removed")?;
    Ok(Status::Clean)
}
