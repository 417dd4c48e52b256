//! `calicogen import`.

use std::path::PathBuf;

use calicogen::ops::{import, import_live};
use clap::ValueHint;

use crate::input::{ConnectionArgs, DATA, OverrideArgs};
use crate::outcome::{Outcome, Status};
use crate::terminal;

/// Each of these reads a cluster instead of files.
const LIVE: [&str; 3] = ["live", "kubeconfig", "context"];

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Manifests and inventories in YAML or JSON: files, folders, or `-` for standard input
    #[arg(value_name = "INPUT", value_hint = ValueHint::AnyPath)]
    #[arg(required_unless_present_any = LIVE.iter().chain([&DATA]), conflicts_with_all = LIVE)]
    paths: Vec<PathBuf>,

    /// Read a cluster instead, without what Calico and the operator add by themselves
    #[arg(long, conflicts_with = DATA, help_heading = "Cluster")]
    live: bool,

    #[command(flatten)]
    connection: ConnectionArgs,

    #[command(flatten)]
    overrides: OverrideArgs,
}

pub(super) fn run(Args { paths, live, connection, overrides }: Args) -> Outcome {
    let checks = overrides.checks(&paths);
    let mut reply = if live || (paths.is_empty() && !checks.data.is_given()) {
        overrides.ask(import_live::run, connection.into())
    } else {
        overrides.ask(import::run, checks)
    };
    terminal::print(&calicogen::inventory_to_yaml(&reply.answer_or(Status::Findings)?))?;
    Ok(Status::Clean)
}
