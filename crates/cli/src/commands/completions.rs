//! `calicogen completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use crate::{Cli, Outcome, Status, terminal};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The shell to complete for
    #[arg(value_enum)]
    shell: Shell,
}

pub(super) fn run(args: &Args) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "calicogen", &mut script);
    terminal::print_bytes(&script)?;
    Ok(Status::Clean)
}
