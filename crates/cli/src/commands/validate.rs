//! `calicogen validate`.

use calicogen::ops::validate::{self, Request, Summary};
use calicogen::report;
use calicogen::wording::{counted, first_few};
use clap::{ValueEnum, ValueHint};
use serde_json::json;

use crate::input::{DATA, InputArgs};
use crate::outcome::{Outcome, Status};
use crate::{reply, terminal};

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

    /// Check each INPUT as a cluster of its own
    #[arg(long, conflicts_with = DATA)]
    each: bool,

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

pub(super) fn run(Args { input, output, crds, target, each, deny_warnings }: Args) -> Outcome {
    let against = if crds.is_empty() { "Calico" } else { "the given CRDs and Calico" };
    let request = Request { checks: input.checks(), each, crds, target };
    let mut reply = reply::execute(validate::run, request, input.overrides.passed_over);
    // Without an answer, the diagnostics are about the CRDs, and are no result to print in a format.
    if reply.answer.is_none() || matches!(output, Output::Text) {
        reply = reply.shown();
    }
    let answer = reply.answer_or(Status::Failed)?;
    let diagnostics = reply.diagnostics();
    match output {
        Output::Text => {}
        Output::Json => terminal::print_json(&reply.json(&json!({ "diagnostics": diagnostics }))?)?,
        Output::Github => terminal::print_annotations(diagnostics)?,
        Output::Sarif => terminal::print(&report::sarif_of(diagnostics, &input.first_name()))?,
    }
    if matches!(output, Output::Github | Output::Sarif) {
        reply.show_passed_over();
    }
    answer.0.iter().for_each(|summary| sum_up(summary, output, against));
    Ok(Status::findings_if(reply.has_errors() || (deny_warnings && !diagnostics.is_empty())))
}

/// Says what was checked. That it was nothing is said beside every format, since no findings would look like a pass.
fn sum_up(summary: &Summary, output: Output, against: &str) {
    let of = summary.path.as_ref().map_or_else(String::new, |path| format!("{path}: "));
    let is_text = matches!(output, Output::Text);
    if is_text && !summary.values_files.is_empty() {
        terminal::note(format_args!("read values of the operator's chart in {}", first_few(&summary.values_files, 3)));
    }
    if is_text && summary.data_files > 0 {
        let (files, flags) = (counted(summary.data_files, "data file"), "--hiera or --ansible-inventory");
        terminal::note(format_args!("{of}checked {files} in isolation; {flags} checks all that a node gets"));
    }
    if !summary.has_calico && !summary.has_errors {
        terminal::note(format_args!("{of}nothing was checked: no document that was read configures Calico"));
    } else if is_text && !summary.has_findings {
        let resources = counted(summary.resources, "resource");
        terminal::note(format_args!("{of}no findings in {resources} for {against} {}", summary.release));
    }
}
