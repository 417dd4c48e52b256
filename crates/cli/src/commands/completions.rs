//! `calicogen completions`.

use clap_complete::Shell;

use crate::outcome::{Outcome, Status};
use crate::terminal;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The shell to complete for
    #[arg(value_enum)]
    shell: Shell,
}

pub(super) fn run(args: &Args, mut program: clap::Command) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut program, "calicogen", &mut script);
    terminal::print_bytes(&script)?;
    Ok(Status::Clean)
}
