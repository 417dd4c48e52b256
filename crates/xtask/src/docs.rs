//! `cargo xtask docs`: the pages that are generated from the code.

use calicogen::explain;
use calicogen::files::File;

use crate::{Result, generated, root};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Write nothing, and fail if a page is stale
    #[arg(long)]
    check: bool,
}

pub(crate) fn run(args: &Args) -> Result {
    let rules = File { path: "rules.md".into(), content: explain::reference(), secret: false };
    generated::update(&root().join("docs"), &[rules], args.check, "docs")
}

#[test]
fn the_committed_pages_are_current() {
    run(&Args { check: true }).unwrap();
}
