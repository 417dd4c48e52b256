//! `calicogen mirror`.

use std::path::PathBuf;

use calicogen::ops::mirror::{self, Request};
use calicogen::wording::listed;
use clap::ValueHint;

use super::manifests::ManifestArgs;
use crate::commands::images::ListingArgs;
use crate::input::TextOrJson;
use crate::outcome::{Outcome, Status};
use crate::terminal;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The folder to fill. Other files in it stay
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    out_dir: PathBuf,

    #[command(flatten)]
    manifests: ManifestArgs,

    /// Take calicoctl for amd64 or arm64; may be repeated [default: each that the source has]
    #[arg(long, value_delimiter = ',')]
    arch: Vec<String>,

    /// Fetch and verify, and write nothing
    #[arg(long)]
    dry_run: bool,

    /// The format of the result
    #[arg(short, long, value_enum, value_name = "FORMAT", default_value_t = TextOrJson::Text)]
    output: TextOrJson,

    #[command(flatten)]
    listing: ListingArgs,
}

pub(crate) fn run(Args { out_dir, manifests, arch, dry_run, output, listing }: Args) -> Outcome {
    let (manifests, out_dir) = (manifests.into(), Some(out_dir));
    let request = Request { listing: listing.listing(), manifests, out_dir, arch, dry_run };
    let mirrored = listing.overrides.ask(mirror::run, request).answer_or(Status::Findings)?;
    if !mirrored.left_out.is_empty() {
        terminal::note(format_args!("left out what the source lacks: {}", listed(&mirrored.left_out, "and")));
    }
    output.print(&mirrored, format_args!("{}\n", mirrored.summary))?;
    Ok(Status::Clean)
}
