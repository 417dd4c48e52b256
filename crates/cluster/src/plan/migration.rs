//! Hands a plain manifest's workloads over to the operator, which migrates none that has an annotation it does not know.

use serde_json::Value;

use super::change::Change;
use super::order::Stage;
use crate::client::Api;
use crate::error::Result;
use crate::install::names::{CONTROLLERS, NAMESPACE, NODE, TYPHA};
use crate::job::Job;
use crate::object::Object;
use crate::route::Route;
use crate::survey::{Mode, Survey};
use crate::write::Write;

const WORKLOADS: [(&str, &str); 3] = [("DaemonSet", NODE), ("Deployment", CONTROLLERS), ("Deployment", TYPHA)];
const OUR_PREFIX: &str = "calicogen/";

/// The updates that take calicogen's annotations off those workloads, if the run installs the operator over them.
pub(super) async fn changes<'a>(api: &Api, job: &Job<'_>, survey: &Survey) -> Result<Vec<Change<'a>>> {
    let mut changes = Vec::new();
    if survey.node.is_none() || job.upstream.is_none_or(|upstream| upstream.mode != Mode::Operator) {
        return Ok(changes);
    }
    for (kind, name) in WORKLOADS {
        let Some(route) = Route::to(api, survey.api, "apps/v1", kind).await? else { continue };
        let Some(live) = route.get(api, NAMESPACE, name).await? else { continue };
        let after = without_our_annotations(&live.raw);
        if after != live.raw {
            let write = Write::Apply { route, update: Some(after.clone()), body: None };
            changes.push(Change { is_calico: true, ..Change::of_live(&live.raw, Some(after), write, Stage::Operator) });
        }
    }
    Ok(changes)
}

fn without_our_annotations(workload: &Value) -> Value {
    let mut stripped = workload.clone();
    for pointer in ["/metadata/annotations", "/spec/template/metadata/annotations"] {
        for (key, _) in workload.entries_at(pointer).filter(|(key, _)| key.starts_with(OUR_PREFIX)) {
            stripped.set_entry(pointer, key, None);
        }
    }
    stripped
}
