//! `calicogen images`.

use std::path::PathBuf;

use calicogen::images::{self, Reference, Selection};
use clap::{ValueEnum, ValueHint};

use crate::input::OverrideArgs;
use crate::{Outcome, Status, terminal};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Inventories and manifests that say what is deployed and from where [default: every image, as published]
    #[arg(value_name = "INPUT", value_hint = ValueHint::AnyPath)]
    paths: Vec<PathBuf>,

    /// How to print the images
    #[arg(short, long, value_enum, value_name = "FORMAT", default_value_t = Output::Text)]
    output: Output,

    /// List every image of the release, also those that the input does not deploy
    #[arg(long)]
    all: bool,

    /// The operator's tag [default: the one that the Calico version ships]
    #[arg(long, value_name = "TAG")]
    operator_version: Option<String>,

    #[command(flatten)]
    overrides: OverrideArgs,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum Output {
    /// One line each, as the cluster pulls it
    Text,
    /// One line each: where it is published, a space, and where the cluster pulls it
    Pairs,
    /// [{"source": ..., "image": ...}]
    Json,
}

pub(super) fn run(args: &Args) -> Outcome {
    let (inputs, passed_over) = args.overrides.read(&args.paths)?;
    let checked = images::check((!args.paths.is_empty()).then_some(inputs), &args.overrides.to_overrides());
    terminal::diagnostics(&checked.diagnostics);
    passed_over.of(&checked).show();
    if checked.has_errors() {
        return Ok(Status::Findings);
    }

    let selection = Selection { all: args.all, operator_version: args.operator_version.as_deref() };
    let references = images::references(&checked, selection)?;
    let lines = |line: fn(&Reference) -> String| terminal::print_lines(references.iter().map(line));
    match args.output {
        Output::Text => lines(|Reference { image, .. }| image.to_string())?,
        Output::Pairs => lines(|Reference { source, image }| format!("{source} {image}"))?,
        Output::Json => terminal::print_json(&serde_json::to_value(&references)?)?,
    }
    Ok(Status::Clean)
}
