//! `calicogen import`.

use crate::input::InputArgs;
use crate::{Outcome, Status, terminal};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    input: InputArgs,
}

pub(super) fn run(args: &Args) -> Outcome {
    let checked = args.input.check()?;
    terminal::diagnostics(&checked.diagnostics);
    if checked.has_errors() {
        return Ok(Status::Findings);
    }
    terminal::passed_over(&checked);
    terminal::print(&calicogen::inventory_to_yaml(&checked.to_inventory()))?;
    Ok(Status::Clean)
}
