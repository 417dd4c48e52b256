//! `calicogen status`.

use std::path::PathBuf;

use calicogen::Overrides;
use calicogen::cluster::{self, CalicoApi, Changes, Layout, Options};
use clap::ValueHint;
use serde_json::json;

use super::Connection;
use crate::commands::TextOrJson;
use crate::input::OverrideArgs;
use crate::{Outcome, Status, progress, terminal};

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
    connection: Connection,

    #[command(flatten)]
    overrides: OverrideArgs,
}

pub(crate) fn run(args: &Args) -> Outcome {
    let target = args.connection.target();
    let (mut drift, mut about_inputs) = (None, json!({}));
    if !args.paths.is_empty() {
        let (inputs, passed_over) = args.overrides.read(&args.paths)?;
        let overrides = Overrides { name: args.name.clone(), ..args.overrides.to_overrides() };
        let options = Options { target: target.clone(), overrides, dry_run: true, ..Options::default() };
        let run = progress::during(|observer| cluster::converge(inputs, &Options { observer, ..options }));
        terminal::diagnostics(&run.checked.diagnostics);
        let omitted = passed_over.of(&run.checked);
        omitted.show();
        about_inputs = omitted.added_to(about_inputs);
        drift = match (run.error, run.changes) {
            (Some(error), _) => return Err(error.into()),
            (None, None) => return Ok(Status::Failed),
            (None, changes) => changes,
        };
    }
    let report = progress::during(|observer| cluster::report(&cluster::connect(&target, observer)?, args.wait))?;
    if args.output == TextOrJson::Json {
        let mut result = serde_json::to_value(&report)?;
        result["drift"] = serde_json::to_value(&drift)?;
        if let Some(passed_over) = about_inputs.get("passed_over") {
            result["passed_over"] = passed_over.clone();
        }
        terminal::print_json(&result)?;
    } else {
        terminal::print_lines(table(&report, drift.as_ref()))?;
    }
    Ok(if report.status.ready && !drift.is_some_and(|drift| drift.changed) { Status::Clean } else { Status::Findings })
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
