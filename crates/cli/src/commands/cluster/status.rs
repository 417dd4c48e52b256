//! `calicogen status`.

use std::path::PathBuf;

use calicogen::cluster::{self, CalicoApi, Changes, Layout};
use calicogen::ops::common::Checks;
use calicogen::ops::status::{self, Answer, Request};
use clap::ValueHint;
use serde_json::json;

use crate::input::{ConnectionArgs, OverrideArgs, TextOrJson};
use crate::outcome::{Outcome, Status};
use crate::terminal;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Inventories and manifests, to see also whether the cluster has drifted from them
    #[arg(value_name = "INPUT", value_hint = ValueHint::AnyPath)]
    paths: Vec<PathBuf>,

    /// Who owns the applied objects [default: the inventory's `name`]
    #[arg(long, value_name = "NAME")]
    name: Option<String>,

    /// Wait until Calico is ready
    #[arg(long)]
    wait: bool,

    /// The format of the result
    #[arg(short, long, value_enum, value_name = "FORMAT", default_value_t = TextOrJson::Text)]
    output: TextOrJson,

    #[command(flatten)]
    connection: ConnectionArgs,

    #[command(flatten)]
    overrides: OverrideArgs,
}

pub(crate) fn run(Args { paths, name, wait, output, connection, overrides }: Args) -> Outcome {
    let request = Request { checks: Checks { name, ..overrides.checks(&paths) }, connection: connection.into(), wait };
    let mut reply = overrides.ask(status::run, request);
    let Answer { report, drift } = reply.answer_or(Status::Failed)?;
    if output == TextOrJson::Json {
        // Unlike the protocol, the command has always had `drift`, if only as null.
        let mut result = json!(report);
        result["drift"] = json!(drift);
        terminal::print_json(&reply.json(&result)?)?;
    } else {
        terminal::print_lines(table(&report, drift.as_ref()))?;
    }
    Ok(Status::findings_if(!report.status.ready || drift.is_some_and(|drift| drift.changed)))
}

fn table(report: &cluster::Report, drift: Option<&Changes>) -> Vec<String> {
    let cluster::Report { status, origin, .. } = report;
    let api = match status.api {
        _ if origin.layout == Some(Layout::Etcd) => "none: Calico reads its resources from etcd",
        Some(CalicoApi::Native) => "projectcalico.org/v3, as CRDs",
        Some(CalicoApi::Aggregated) => "projectcalico.org/v3, through Calico's API server",
        Some(CalicoApi::Storage) => "crd.projectcalico.org/v1, written as calicoctl does",
        None => "none",
    };
    let layout = origin.layout.map(|layout| match (origin.manifest, &origin.foreign) {
        (Some(file), _) => format!("{layout} ({file})"),
        (None, reason) => format!("{layout}, which `install` leaves alone: {}", reason.as_deref().unwrap_or_default()),
    });
    let mut rows = Vec::from_iter(layout.as_deref().map(|layout| ("layout", layout)));
    rows.extend(origin.layout.map(|_| ("installer", origin.installer.as_deref().unwrap_or("unknown"))));
    rows.push(("API", api));
    rows.extend(status.components.iter().map(|component| (component.name.as_str(), component.message.as_str())));
    rows.extend(drift.map(|drift| ("drift", drift.summary.as_str())));
    let width = rows.iter().map(|(name, _)| name.len()).max().unwrap_or_default();
    let rows = rows.iter().map(|(name, value)| format!("  {name:width$}  {value}"));
    std::iter::once(status.summary.clone()).chain(rows).collect()
}
