//! `calicogen nomad`.

mod files;
mod live;
mod spec;

use clap::Subcommand;

use crate::outcome::Outcome;

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// Pin each host's slot and each network's id in the spec, and show the addresses
    Plan(spec::PlanArgs),
    /// Write one host's files at their real paths under a folder
    Render(files::RenderArgs),
    /// Install the CNI plugins
    Plugins(files::PluginsArgs),
    /// Make or mend this host's devices, peers, routes and firewall rules, in place
    Up(live::UpArgs),
    /// Compare this host with the spec, and ping the other hosts through each network
    Check(live::Target),
    /// Remove the devices and rules that `up` made, even under running containers; the spec is not read
    Down(live::Target),
    /// Print a spec that keeps the addresses in the files of the Puppet module nomad_cni
    Import(spec::ImportArgs),
}

pub(super) fn run(command: Command) -> Outcome {
    match command {
        Command::Plan(args) => spec::plan(args),
        Command::Render(args) => files::render(args),
        Command::Plugins(args) => files::plugins(args),
        Command::Up(args) => live::up(args),
        Command::Check(target) => live::check(target),
        Command::Down(target) => live::down(target),
        Command::Import(args) => spec::import(args),
    }
}
