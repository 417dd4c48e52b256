//! The commands, one module each.

mod call;
mod completions;
mod images;
mod render;
mod validate;

use clap::Subcommand;

use crate::Outcome;

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// Check an inventory and write its manifests
    Render(render::Args),
    /// Say what the cluster would refuse in inventories and manifests
    Validate(validate::Args),
    /// List the images that a cluster needs, for a mirror
    Images(images::Args),
    /// Answer one JSON request from standard input, as the Ruby and Python bindings do
    Call,
    /// Print a shell's completion script
    Completions(completions::Args),
}

impl Command {
    pub(crate) fn run(self) -> Outcome {
        match self {
            Self::Render(args) => render::run(&args),
            Self::Validate(args) => validate::run(&args),
            Self::Images(args) => images::run(&args),
            Self::Call => call::run(),
            Self::Completions(args) => completions::run(&args),
        }
    }
}
