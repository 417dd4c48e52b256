//! `calicogen bgp`.

use std::mem::ManuallyDrop;
use std::path::PathBuf;

use calicogen::ops::bgp_map::{self, Format, Request};
use calicogen::ops::common::Connection;
use clap::{Subcommand, ValueHint};

use crate::input::{OverrideArgs, one_of};
use crate::outcome::{Outcome, Status};
use crate::terminal;

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// Show each node's sessions, and the pod routes that it cannot learn
    Map(MapArgs),
}

#[derive(Debug, clap::Args)]
pub(crate) struct MapArgs {
    /// Inventories and manifests in YAML or JSON: files, folders, or `-` for standard input
    #[arg(value_name = "INPUT", value_hint = ValueHint::AnyPath)]
    paths: Vec<PathBuf>,

    /// The format of the map. Only JSON lists a full mesh pair by pair
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    #[arg(value_parser = one_of::<Format>(&["text", "json", "dot"]))]
    output: Format,

    /// Read the nodes and BGP of this cluster; the inputs replace its objects of the same name
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = "Cluster")]
    kubeconfig: Option<PathBuf>,

    /// The kubeconfig's context. Without --kubeconfig, it is looked up in $KUBECONFIG or ~/.kube/config
    #[arg(long, value_name = "NAME", help_heading = "Cluster")]
    context: Option<String>,

    #[command(flatten)]
    overrides: OverrideArgs,
}

pub(super) fn run(Command::Map(MapArgs { paths, output, kubeconfig, context, overrides }): Command) -> Outcome {
    let connection = Connection { kubeconfig, context, timeout: None };
    let request = Request { checks: overrides.checks(&paths), connection, format: Some(output) };
    // The process ends soon, which is quicker than freeing every node.
    let answer = ManuallyDrop::new(overrides.ask(bgp_map::run, request).answer_or(Status::Findings)?);
    terminal::stream(|out| answer.write(out))?;
    Ok(Status::Clean)
}
