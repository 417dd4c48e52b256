//! The `calicogen` command: arguments, files and terminal output. The wheel runs it through [`run`] too.

mod commands;
mod input;
mod passed_over;
mod progress;
mod terminal;

use std::ffi::OsString;

use clap::Parser;

/// Render Calico manifests from a small inventory, and learn offline what the cluster would refuse.
#[derive(Debug, Parser)]
#[command(name = "calicogen", bin_name = "calicogen", version, max_term_width = 100)]
#[command(after_help = "Exit status: 0 is clean, 1 is findings, 2 is could not run.")]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

/// How a command ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Status {
    Clean = 0,
    /// Errors in the input, a difference, or a denied connection.
    Findings = 1,
    /// It could not run, and has said why. Where 1 means a difference or a denial, invalid input ends this way too.
    Failed = 2,
}

/// What a command returns. An error is printed and ends with [`Status::Failed`]; any error converts with `?`.
type Outcome = Result<Status, Box<dyn std::error::Error>>;

/// Runs a command line, whose first word is the program's name, and returns the exit status.
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    let arguments: Vec<OsString> = arguments.into_iter().map(Into::into).collect();
    let status = match Cli::try_parse_from(&arguments) {
        Ok(cli) => cli.command.run().unwrap_or_else(|error| {
            terminal::error(&error);
            Status::Failed
        }),
        Err(usage) => {
            terminal::usage(&usage, &arguments);
            if usage.use_stderr() { Status::Failed } else { Status::Clean }
        }
    };
    status as u8
}
