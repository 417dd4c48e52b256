//! `cargo xtask docs`: the pages that are generated from the code.

use calicogen::explain;

use crate::generated;
use crate::task::{Result, root};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Write nothing, and fail if a page is stale
    #[arg(long)]
    check: bool,
}

pub(crate) fn run(args: &Args) -> Result {
    generated::update(&root().join("docs"), &explain::reference_pages(), args.check, "docs")
}

#[test]
fn the_committed_pages_are_current() {
    run(&Args { check: true }).unwrap();
}
