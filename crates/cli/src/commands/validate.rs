//! `calicogen validate`.

use calicogen::crds::{self, Fetcher};
use calicogen::wording::counted;
use calicogen::{load, report};
use clap::{ValueEnum, ValueHint};

use crate::input::InputArgs;
use crate::{Outcome, Status, terminal};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    input: InputArgs,

    /// How to report the findings
    #[arg(short, long, value_enum, value_name = "FORMAT", default_value_t = Output::Text)]
    output: Output,

    /// Check objects against these CRDs, CEL rules included: a file, folder, URL or bundle spec; may be repeated
    #[arg(long, value_name = "PATH", value_hint = ValueHint::AnyPath, help_heading = "Checks")]
    crds: Vec<String>,

    /// The target of the bundle spec given with --crds [default: all]
    #[arg(long, value_name = "TARGET", requires = "crds", help_heading = "Checks")]
    target: Option<String>,

    /// Exit with 1 on warnings too
    #[arg(long)]
    deny_warnings: bool,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum Output {
    /// For people, on standard error
    Text,
    /// {"diagnostics": [...]}
    Json,
    /// Annotations for GitHub Actions
    Github,
    /// SARIF 2.1.0, for code scanning
    Sarif,
}

pub(super) fn run(args: &Args) -> Outcome {
    let checked = if args.crds.is_empty() {
        args.input.check()?
    } else {
        match Fetcher::default().load(&args.crds, args.target.as_deref()) {
            Ok(crds) => {
                crds::check(load::paths(&args.input.paths)?, &args.input.overrides.to_overrides(), &crds.bundle)
            }
            Err(error) => return super::crds::stop(error, Status::Failed),
        }
    };
    let diagnostics = &checked.diagnostics;
    match args.output {
        Output::Text => {
            terminal::diagnostics(diagnostics);
            terminal::passed_over(&checked);
            if diagnostics.is_empty() {
                let resources = counted(checked.outputs().count(), "resource");
                let own = if args.crds.is_empty() { "" } else { "the given CRDs and " };
                let against = format!("{own}Calico {}", checked.project.release());
                terminal::note(format_args!("no findings in {resources} for {against}"));
            }
        }
        Output::Json => terminal::print(&report::json(diagnostics))?,
        Output::Github => terminal::print(&report::github(diagnostics))?,
        Output::Sarif => terminal::print(&report::sarif(diagnostics))?,
    }
    let failed = checked.has_errors() || (args.deny_warnings && !diagnostics.is_empty());
    // Freeing every value of a large input would take a tenth of the run.
    std::mem::forget(checked);
    Ok(if failed { Status::Findings } else { Status::Clean })
}
