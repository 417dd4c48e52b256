//! Runs the checks of `validate` over a cluster's own objects.

use std::collections::{BTreeMap, HashSet};

use calicogen_core::calico::node::Nodes;
use calicogen_core::checks::{depends_on_nodes, run_on_nodes};
use calicogen_core::codes::pools::OUTSIDE_POD_RANGE;
use calicogen_core::{Diagnostic, Document, Kind, Layer, Project, Release, Report, Settings, Severity};
use calicogen_policy::LIVE_KINDS;
use serde_json::Value;

use super::findings::Findings;
use crate::compare::content;
use crate::error::Result;
use crate::lister::Lister;
use crate::object::Object;
use crate::survey::Survey;
use crate::{import, pools};

/// No check needs EndpointSlices, and the others have been read already.
const LEFT_OUT: [&str; 4] = ["Node", "Pod", "Service", "EndpointSlice"];

/// Returns the objects that were checked.
pub(super) async fn check(
    lister: &Lister<'_>,
    survey: &Survey,
    already_read: Vec<Value>,
    checks: &BTreeMap<String, Option<Severity>>,
    findings: &mut Findings,
) -> Result<Vec<Document>> {
    let of_calico = Kind::ALL.iter().map(|kind| (kind.api_version(), kind.name()));
    let is_kubernetes = |&(api_version, kind): &(&str, &str)| Kind::of(api_version, kind).is_none();
    let of_kubernetes = LIVE_KINDS.iter().copied().filter(is_kubernetes).filter(|(_, kind)| !LEFT_OUT.contains(kind));
    let (mut live, mut is_complete) = (Vec::new(), true);
    for (api_version, kind) in of_calico.chain(of_kubernetes) {
        let found = lister.objects(api_version, kind).await?;
        is_complete &= found.is_some() || is_kubernetes(&(api_version, kind));
        live.extend(found.into_iter().flatten());
    }
    live.retain(|object| !pools::is_listed(object, survey.installation().list_at(pools::POOLS)));

    // What Calico and the operator made is there for the other objects' sake, and is not the user's to mend.
    let calicos: HashSet<String> =
        live.iter().filter(|object| import::is_calicos_own(object)).map(Object::title).collect();
    let version = survey.version.unwrap_or_else(|| Release::NEWEST.into());
    let checkable = |object: Value| match object.calico_kind() {
        Some(_) if !import::is_calicos_own(&object) => import::as_written(&object, version),
        _ => Some(content(&object)),
    };
    let documents = live.into_iter().filter_map(checkable).chain(already_read);
    let settings = Settings { version: survey.version, cluster: survey.facts.clone(), ..Settings::default() };
    let mut project =
        Project { documents: documents.map(Document::unwritten).collect(), settings, ..Project::default() };
    let mut report = Report::default();
    calicogen_policy::check_all(&project, &mut report);

    let mut found = report.finish(checks);
    if survey.node.is_some() {
        // The plain manifest's calico-node says whether BIRD runs. It is Calico's own, so only these checks see it.
        let (nodes, mut report) = (Nodes::of(&project), Report::default());
        project.documents.extend(survey.node.iter().chain(&survey.config).cloned().map(Document::unwritten));
        run_on_nodes(&project, &nodes, &mut report);
        found.retain(|finding| !depends_on_nodes(finding.code));
        found.extend(report.finish(checks));
    }
    found.retain(|finding| finding.resource.as_ref().is_none_or(|resource| !calicos.contains(resource)));
    if !is_complete {
        found.retain(|finding| finding.layer != Layer::Lint);
        findings.skip("the lints, which compare objects of several kinds");
    }
    findings.diagnostics.extend(found.into_iter().map(|finding| about_a_cluster(finding, survey)));
    Ok(project.documents)
}

fn about_a_cluster(mut finding: Diagnostic, survey: &Survey) -> Diagnostic {
    // The operator compares pools with the declared range only while the cluster has none.
    if finding.code == OUTSIDE_POD_RANGE.code && survey.has_pools() {
        finding.severity = Severity::Warning;
    }
    Diagnostic { message: finding.message.replace("in the input", "in the cluster"), ..finding }
}
