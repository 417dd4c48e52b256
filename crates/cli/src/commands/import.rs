//! `calicogen import`.

use std::path::PathBuf;

use clap::ValueHint;

use super::cluster::{self, Connection};
use crate::input::OverrideArgs;
use crate::{Outcome, Status, terminal};

/// Each of these reads a cluster instead of files.
const LIVE: [&str; 3] = ["live", "kubeconfig", "context"];

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Manifests and inventories in YAML or JSON: files, folders, or `-` for standard input
    #[arg(value_name = "INPUT", value_hint = ValueHint::AnyPath)]
    #[arg(required_unless_present_any = LIVE, conflicts_with_all = LIVE)]
    paths: Vec<PathBuf>,

    /// Read a cluster instead, without what Calico and the operator add by themselves
    #[arg(long, help_heading = "Cluster")]
    live: bool,

    #[command(flatten)]
    connection: Connection,

    #[command(flatten)]
    overrides: OverrideArgs,
}

pub(super) fn run(args: &Args) -> Outcome {
    if args.live || args.paths.is_empty() {
        return cluster::import(&args.connection);
    }
    let (checked, passed_over) = args.overrides.check(&args.paths)?;
    terminal::diagnostics(&checked.diagnostics);
    passed_over.of(&checked).show();
    if checked.has_errors() {
        return Ok(Status::Findings);
    }
    terminal::print(&calicogen::inventory_to_yaml(&checked.to_inventory()))?;
    Ok(Status::Clean)
}
