//! The `calicogen` binary.

use std::process::ExitCode;

/// Reading and rendering are mostly small allocations.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    calicogen_cli::run(std::env::args_os()).into()
}
