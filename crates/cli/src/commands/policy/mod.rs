//! `calicogen policy`.

mod can_reach;
mod diff;
mod exposure;
mod map;
mod source;
mod suggest;
mod tables;

use clap::Subcommand;

use crate::outcome::Outcome;

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// Say whether one connection is allowed, and why
    #[command(after_help = "Exit status: 0 if allowed, 1 if denied, 2 if undecided or if it could not run.")]
    CanReach(can_reach::Args),
    /// Show who reaches whom
    Map(map::Args),
    /// List what is open to the internet, and what no policy protects
    Exposure(exposure::Args),
    /// Write the policies that allow the flows which Whisker has seen, and no more
    Suggest(suggest::Args),
    /// List the connections that a change opens and closes
    #[command(after_help = "Exit status: 0 for no difference, 1 for a difference, 2 if it could not run.")]
    Diff(diff::Args),
    /// Compile each pod's rules
    Tables(tables::Args),
}

pub(super) fn run(command: Command) -> Outcome {
    match command {
        Command::CanReach(args) => can_reach::run(args),
        Command::Map(args) => map::run(args),
        Command::Exposure(args) => exposure::run(args),
        Command::Suggest(args) => suggest::run(args),
        Command::Diff(args) => diff::run(args),
        Command::Tables(args) => tables::run(args),
    }
}
