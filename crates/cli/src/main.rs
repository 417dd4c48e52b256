//! The `calicogen` binary.

use std::process::ExitCode;

fn main() -> ExitCode {
    calicogen_cli::run(std::env::args_os()).into()
}
