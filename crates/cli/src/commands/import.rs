//! `calicogen import`.

use std::path::PathBuf;

use calicogen::ops::import;
use calicogen::ops::import_live::{self, Door, Request};
use clap::{ValueEnum, ValueHint};

use crate::input::{ConnectionArgs, DATA, OverrideArgs};
use crate::outcome::{Outcome, Status};
use crate::terminal;

/// Each of these reads a cluster instead of files.
const LIVE: [&str; 4] = ["live", "kubeconfig", "context", "tool"];

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Manifests and inventories in YAML or JSON: files, folders, or `-` for standard input
    #[arg(value_name = "INPUT", value_hint = ValueHint::AnyPath)]
    #[arg(required_unless_present_any = LIVE.iter().chain([&DATA]), conflicts_with_all = LIVE)]
    paths: Vec<PathBuf>,

    /// Read a cluster instead, without what Calico and the operator add by themselves
    #[arg(long, conflicts_with = DATA, help_heading = "Cluster")]
    live: bool,

    /// Print the cluster as that tool's data file: Hiera data for the class, or variables for the role
    #[arg(long = "for", value_enum, value_name = "TOOL", conflicts_with = DATA, help_heading = "Cluster")]
    tool: Option<Tool>,

    #[command(flatten)]
    connection: ConnectionArgs,

    #[command(flatten)]
    overrides: OverrideArgs,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum Tool {
    Puppet,
    Ansible,
}

pub(super) fn run(Args { paths, live, tool, connection, overrides }: Args) -> Outcome {
    let checks = overrides.checks(&paths);
    let mut reply = if live || (paths.is_empty() && !checks.data.is_given()) {
        let door = tool.map(|tool| match tool {
            Tool::Puppet => Door::Puppet,
            Tool::Ansible => Door::Ansible,
        });
        overrides.ask(import_live::run, Request { connection: connection.into(), door })
    } else {
        overrides.ask(import::run, checks)
    };
    terminal::print(&calicogen::inventory_to_yaml(&reply.answer_or(Status::Findings)?))?;
    Ok(Status::Clean)
}
