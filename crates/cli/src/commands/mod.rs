//! The commands, one module each.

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

use clap::{Subcommand, ValueEnum};

use crate::Outcome;

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// Check an inventory and write its manifests
    Render(render::Args),
    /// Say what the cluster would refuse in inventories and manifests
    Validate(validate::Args),
    /// Show a rule's page or a field's facts
    Explain(explain::Args),
    /// Print the inventory's JSON Schema, for editors
    Schema(schema::Args),
    /// Turn manifests into the shortest inventory that renders them
    Import(import::Args),
    /// List the images that a cluster needs, for a mirror
    Images(images::Args),
    /// Lock, build, compare and apply bundles of CRDs
    #[command(subcommand)]
    Crds(crds::Command),
    /// Set up container networks for Nomad hosts
    #[command(subcommand)]
    Nomad(nomad::Command),
    /// Show what `apply` would change on a cluster
    Diff(cluster::converge::DiffArgs),
    /// Make a cluster match an inventory
    Apply(cluster::converge::ApplyArgs),
    /// Install or upgrade Calico, then apply an inventory
    Install(cluster::converge::InstallArgs),
    /// Undo a run of `apply` or `install` from its backup
    Rollback(cluster::rollback::Args),
    /// Say how Calico is installed on a cluster, and whether it is ready
    Status(cluster::status::Args),
    /// Install the calicoctl binary, verified by its digest
    Calicoctl(cluster::calicoctl::Args),
    /// Tell what the policies allow, and compile them to per-pod rules
    #[command(subcommand)]
    Policy(policy::Command),
    /// Answer one JSON request from standard input, as the Ruby and Python bindings do
    Call,
    /// Print a shell's completion script
    Completions(completions::Args),
}

/// The `--output` of most commands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
enum TextOrJson {
    Text,
    Json,
}

impl Command {
    pub(crate) fn run(self) -> Outcome {
        match self {
            Self::Render(args) => render::run(&args),
            Self::Validate(args) => validate::run(&args),
            Self::Images(args) => images::run(&args),
            Self::Explain(args) => explain::run(&args),
            Self::Schema(args) => schema::run(&args),
            Self::Import(args) => import::run(&args),
            Self::Crds(command) => command.run(),
            Self::Nomad(command) => command.run(),
            Self::Diff(args) => cluster::converge::diff(&args),
            Self::Apply(args) => cluster::converge::apply(&args),
            Self::Install(args) => cluster::converge::install(&args),
            Self::Rollback(args) => cluster::rollback::run(&args),
            Self::Status(args) => cluster::status::run(&args),
            Self::Calicoctl(args) => cluster::calicoctl::run(&args),
            Self::Policy(command) => policy::run(&command),
            Self::Call => call::run(),
            Self::Completions(args) => completions::run(&args),
        }
    }
}
