//! `calicogen validate`.

use calicogen::report;
use calicogen::wording::counted;
use clap::ValueEnum;

use crate::input::InputArgs;
use crate::{Outcome, Status, terminal};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    input: InputArgs,

    /// How to report the findings
    #[arg(short, long, value_enum, value_name = "FORMAT", default_value_t = Output::Text)]
    output: Output,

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
    let checked = args.input.check()?;
    let diagnostics = &checked.diagnostics;
    match args.output {
        Output::Text => {
            terminal::diagnostics(diagnostics);
            terminal::passed_over(&checked);
            if diagnostics.is_empty() {
                let resources = counted(checked.outputs().count(), "resource");
                terminal::note(format_args!("no findings in {resources} for Calico {}", checked.project.release()));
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
