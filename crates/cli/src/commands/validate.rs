//! `calicogen validate`.

use calicogen::crds::{self, Fetcher};
use calicogen::wording::counted;
use calicogen::{Checked, report};
use clap::{ValueEnum, ValueHint};
use serde_json::json;

use crate::input::InputArgs;
use crate::passed_over::Omitted;
use crate::{Outcome, Status, progress, terminal};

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
    let (checked, passed_over) = if args.crds.is_empty() {
        args.input.check()?
    } else {
        let given = progress::during(|observer| {
            let fetcher = Fetcher { downloader: progress::downloader(observer), ..Fetcher::default() };
            fetcher.load(&args.crds, args.target.as_deref())
        });
        let given = match given {
            Ok(given) => given,
            Err(error) => return super::crds::stop(error, Status::Failed),
        };
        let (inputs, passed_over) = args.input.overrides.read(&args.input.paths)?;
        let check = || crds::check(inputs, &args.input.overrides.to_overrides(), &given.bundle);
        (progress::working("checking", check), passed_over)
    };
    let diagnostics = &checked.diagnostics;
    let omitted = passed_over.of_kinds(&checked, checked.unchecked());
    match args.output {
        Output::Text => show(&checked, &omitted, args),
        Output::Json => terminal::print_json(&omitted.added_to(json!({ "diagnostics": diagnostics })))?,
        Output::Github => terminal::print_annotations(diagnostics)?,
        Output::Sarif => terminal::print(&report::sarif(diagnostics))?,
    }
    if matches!(args.output, Output::Github | Output::Sarif) {
        omitted.show();
    }
    let failed = checked.has_errors() || (args.deny_warnings && !diagnostics.is_empty());
    // The process ends next, which is quicker than freeing each value.
    std::mem::forget(checked);
    Ok(if failed { Status::Findings } else { Status::Clean })
}

/// The findings, or else what was found clean.
fn show(checked: &Checked, omitted: &Omitted<'_>, args: &Args) {
    terminal::diagnostics(&checked.diagnostics);
    omitted.show();
    if checked.diagnostics.is_empty() {
        let resources = counted(checked.project.documents.len() - checked.unchecked_manifests(), "resource");
        let own = if args.crds.is_empty() { "" } else { "the given CRDs and " };
        terminal::note(format_args!("no findings in {resources} for {own}Calico {}", checked.project.release()));
    }
}
