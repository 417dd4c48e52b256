//! `calicogen calicoctl`.

use std::path::PathBuf;

use calicogen::Version;
use calicogen::cluster::calicoctl::{Arch, USUAL_PATH};
use calicogen::download::Sha256;
use calicogen::ops::calicoctl::{self, Request};
use clap::ValueHint;

use crate::input::TextOrJson;
use crate::outcome::{Outcome, Status};
use crate::reply;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The exact Calico version, such as 3.31.7
    #[arg(long, value_name = "VERSION")]
    release: Version,

    /// The file to write
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, default_value = USUAL_PATH)]
    dest: PathBuf,

    /// amd64 or arm64 [default: this machine's]
    #[arg(long)]
    arch: Option<Arch>,

    /// A mirror or folder that holds the binary [default: the release's URL]
    #[arg(long, value_name = "DIR|URL")]
    source: Option<String>,

    /// The binary's digest [default: its line in the release's SHA256SUMS]
    #[arg(long, value_name = "DIGEST")]
    sha256: Option<Sha256>,

    /// Say whether the file would change, and write nothing
    #[arg(long)]
    dry_run: bool,

    /// The format of the result
    #[arg(short, long, value_enum, value_name = "FORMAT", default_value_t = TextOrJson::Text)]
    output: TextOrJson,
}

pub(crate) fn run(Args { release, dest, arch, source, sha256, dry_run, output }: Args) -> Outcome {
    let request = Request { release, dest: Some(dest), arch, source, sha256, dry_run };
    let installed = reply::ask(calicoctl::run, request).answer_or(Status::Failed)?;
    output.print(&installed, format_args!("{}\n", installed.summary))?;
    Ok(Status::Clean)
}
