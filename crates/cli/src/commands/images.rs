//! `calicogen images`.

use std::path::PathBuf;

use calicogen::ops::images::{self, Answer, Listing, Request};
use clap::{ValueEnum, ValueHint};

use crate::input::OverrideArgs;
use crate::outcome::{Outcome, Status};
use crate::terminal;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// How to print the images
    #[arg(short, long, value_enum, value_name = "FORMAT", default_value_t = Output::Text)]
    output: Output,

    #[command(flatten)]
    listing: ListingArgs,
}

/// The flags that choose the images.
#[derive(Debug, clap::Args)]
pub(super) struct ListingArgs {
    /// Inventories and manifests that say what is deployed and from where [default: every image, as published]
    #[arg(value_name = "INPUT", value_hint = ValueHint::AnyPath)]
    paths: Vec<PathBuf>,

    /// List every image of the release, also those that the input does not deploy
    #[arg(long)]
    all: bool,

    /// The operator's tag [default: the one that the Calico version ships]
    #[arg(long, value_name = "TAG")]
    operator_version: Option<String>,

    #[command(flatten)]
    pub(super) overrides: OverrideArgs,
}

impl ListingArgs {
    pub(super) fn listing(&self) -> Listing {
        let checks = self.overrides.checks(&self.paths);
        Listing { checks, all: self.all, operator_version: self.operator_version.clone() }
    }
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

pub(super) fn run(Args { output, listing }: Args) -> Outcome {
    let sources = !matches!(output, Output::Text);
    let request = Request { listing: listing.listing(), sources };
    match (listing.overrides.ask(images::run, request).answer_or(Status::Findings)?, output) {
        (answer, Output::Json) => terminal::print_json(&answer)?,
        (Answer::Images(images), _) => terminal::print_lines(images)?,
        (Answer::WithSources(pairs), _) => {
            terminal::print_lines(pairs.iter().map(|pair| format!("{} {}", pair.source, pair.image)))?;
        }
    }
    Ok(Status::Clean)
}
