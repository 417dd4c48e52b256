//! `calicogen crds lock`.

use std::path::PathBuf;

use calicogen::crds::{self, Fetcher, Locking, SpecFile, Update};
use calicogen::wording::counted;
use clap::ValueHint;

use super::{FetchArgs, stop};
use crate::{Outcome, Status, terminal};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The bundle spec
    #[arg(value_hint = ValueHint::FilePath)]
    spec: PathBuf,

    /// Fetch the sources anew, change an existing lock, and print what that would break
    #[arg(long)]
    update: bool,

    /// Update only this source; may be repeated
    #[arg(long, value_name = "SOURCE", requires = "update")]
    only: Vec<String>,

    /// Leave the lock as it is, and exit with 1 if it would change
    #[arg(long)]
    dry_run: bool,

    #[command(flatten)]
    fetch: FetchArgs,
}

pub(super) fn run(args: &Args) -> Outcome {
    let (locking, path) = match args.fetch.fetching(|fetcher, _| lock(args, &fetcher)) {
        Ok(done) => done,
        Err(error) => return stop(error, if args.dry_run { Status::Failed } else { Status::Findings }),
    };
    terminal::diagnostics(&locking.warnings);
    if let Some(upgrade) = &locking.upgrade {
        terminal::print(&format!("{}\n\n{upgrade}", locking.steps.join("\n")))?;
    }
    let state = match (locking.changed, args.dry_run) {
        (false, _) => "is up to date",
        (true, false) => "is written",
        (true, true) => "would be written",
    };
    let sources = &locking.lock.sources;
    let crds = counted(sources.values().map(|source| source.crds.len()).sum(), "CRD");
    terminal::note(format_args!("{} {state}: {crds} from {}", path.display(), counted(sources.len(), "source")));
    Ok(if locking.changed && args.dry_run { Status::Findings } else { Status::Clean })
}

fn lock(args: &Args, fetcher: &Fetcher) -> crds::Result<(Locking, PathBuf)> {
    let update = match (args.update, args.only.as_slice()) {
        (false, _) => Update::Nothing,
        (true, []) => Update::All,
        (true, names) => Update::Only(names.to_vec()),
    };
    let spec = SpecFile::open(&args.spec, fetcher)?;
    let locking = spec.lock(&update)?;
    if locking.changed && !args.dry_run {
        spec.write_lock(&locking.lock)?;
    }
    Ok((locking, spec.lock_path()))
}
