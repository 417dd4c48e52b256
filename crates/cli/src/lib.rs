//! The `calicogen` command: flags become the request of an operation, and its answer becomes terminal output.
//!
//! The wheel runs it through [`run`] too.

mod commands;
mod input;
mod outcome;
mod passed_over;
mod progress;
mod reply;
mod terminal;

pub use commands::run;
