//! The commands, one module each.

mod bgp;
mod call;
mod cluster;
mod completions;
mod crds;
mod explain;
mod images;
mod import;
mod nomad;
mod policy;
mod render;
mod schema;
mod validate;

use std::ffi::OsString;

use clap::{CommandFactory, Parser, Subcommand};

use crate::outcome::{Outcome, Status, Stop};
use crate::terminal;

/// Render Calico manifests from a small inventory, and learn offline what the cluster would refuse.
#[derive(Debug, Parser)]
#[command(name = "calicogen", bin_name = "calicogen", version, max_term_width = 100)]
#[command(after_help = "Exit status: 0 if all is well, 1 for findings, 2 if the command could not run.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Check an inventory and write its manifests
    Render(render::Args),
    /// Say what the cluster would refuse in inventories and manifests
    Validate(validate::Args),
    /// Explain a rule, or show a field's type, values and default
    Explain(explain::Args),
    /// Print the inventory's JSON Schema, for editors
    Schema(schema::Args),
    /// Turn manifests into the shortest inventory that renders them
    Import(import::Args),
    /// List the images that a cluster needs, for a mirror
    Images(images::Args),
    /// Fill a folder with what a site without the internet needs to install Calico
    Mirror(cluster::mirror::Args),
    /// Lock, build, compare and apply bundles of CRDs
    #[command(subcommand)]
    Crds(crds::Command),
    /// Set up container networks for Nomad hosts
    #[command(subcommand)]
    Nomad(nomad::Command),
    /// Show what `apply` would change on a cluster
    Diff(cluster::reconcile::DiffArgs),
    /// Make a cluster match an inventory
    Apply(cluster::reconcile::ApplyArgs),
    /// Install or upgrade Calico, then apply an inventory
    Install(cluster::reconcile::InstallArgs),
    /// Undo a run of `apply` or `install` from its backup
    Rollback(cluster::rollback::Args),
    /// Say how Calico is installed on a cluster, and whether it is ready
    Status(cluster::status::Args),
    /// Look for faults in a running cluster: nodes, BGP sessions, pools and its objects
    Doctor(cluster::doctor::Args),
    /// Install the calicoctl binary, verified by its digest
    Calicoctl(cluster::calicoctl::Args),
    /// Tell what the policies allow, and compile them to per-pod rules
    #[command(subcommand)]
    Policy(policy::Command),
    /// Tell which BGP sessions the nodes have, and which routes they learn
    #[command(subcommand)]
    Bgp(bgp::Command),
    /// Answer one JSON request from standard input, as the Ruby and Python bindings do
    Call,
    /// Print a shell's completion script
    Completions(completions::Args),
}

fn dispatch(command: Command) -> Outcome {
    match command {
        Command::Render(args) => render::run(args),
        Command::Validate(args) => validate::run(args),
        Command::Images(args) => images::run(args),
        Command::Mirror(args) => cluster::mirror::run(args),
        Command::Explain(args) => explain::run(args),
        Command::Schema(args) => schema::run(args),
        Command::Import(args) => import::run(args),
        Command::Crds(command) => crds::run(command),
        Command::Nomad(command) => nomad::run(command),
        Command::Diff(args) => cluster::reconcile::diff(args),
        Command::Apply(args) => cluster::reconcile::apply(args),
        Command::Install(args) => cluster::reconcile::install(args),
        Command::Rollback(args) => cluster::rollback::run(args),
        Command::Status(args) => cluster::status::run(args),
        Command::Doctor(args) => cluster::doctor::run(args),
        Command::Calicoctl(args) => cluster::calicoctl::run(args),
        Command::Policy(command) => policy::run(command),
        Command::Bgp(command) => bgp::run(command),
        Command::Call => call::run(),
        Command::Completions(args) => completions::run(&args, Cli::command()),
    }
}

/// Runs a command line, whose first word is the program's name, and returns the exit status.
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    let arguments: Vec<OsString> = arguments.into_iter().map(Into::into).collect();
    let status = match Cli::try_parse_from(&arguments).map(|cli| dispatch(cli.command)) {
        Ok(Ok(status) | Err(Stop::Reported(status))) => status,
        Ok(Err(error)) => {
            terminal::error(&error);
            Status::Failed
        }
        Err(usage) => {
            terminal::usage(&usage, &arguments);
            if usage.use_stderr() { Status::Failed } else { Status::Clean }
        }
    };
    status as u8
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `crds lock` is `crds_lock`.
    fn commands(parent: &clap::Command) -> Vec<String> {
        let below = |command: &clap::Command| {
            let name = command.get_name().replace('-', "_");
            let inner: Vec<String> = commands(command).iter().map(|inner| format!("{name}_{inner}")).collect();
            if inner.is_empty() { vec![name] } else { inner }
        };
        parent.get_subcommands().flat_map(below).collect()
    }

    #[test]
    fn every_command_has_an_operation() {
        let operations: Vec<&str> = calicogen::protocol::operations().collect();
        let has_operation = |command: &String| match command.as_str() {
            // These two were released under shorter names.
            "policy_can_reach" => operations.contains(&"can_reach"),
            "policy_map" => operations.contains(&"map"),
            name => operations.contains(&name),
        };
        let without: Vec<String> = commands(&Cli::command()).into_iter().filter(|name| !has_operation(name)).collect();
        assert_eq!(without, ["call", "completions"]);
    }
}
