//! The operator reads one object of each kind, by a fixed name.

use crate::calico::document::Document;
use crate::calico::kind::Kind;
use crate::calico::project::Project;
use crate::checks::check::{Check, ProjectReporter, Reporter};
use crate::codes::{Layer, Release, installation as codes};
use crate::text::wording::quoted;

pub(super) const CHECKS: &[Check] = &[
    Check::project(&codes::NAME_NOT_DEFAULT, name_not_default),
    Check::project(&codes::TWO_API_SERVERS, two_api_servers),
    Check::document(&codes::INSTALLATION_NEVER_READ, &[Kind::Installation], installation_never_read),
    Check::project(&codes::WHISKER_WITHOUT_GOLDMANE, whisker_without_goldmane),
];

/// The older name of these objects, which the operator still reads for some kinds.
const LEGACY_NAME: &str = "tigera-secure";

fn name_not_default(project: &Project, report: &mut ProjectReporter) {
    let is_component =
        |document: &&Document| document.calico_kind().is_some_and(|kind| Kind::COMPONENTS.contains(&kind));
    for document in project.documents.iter().filter(is_component).filter(|document| !has_known_name(document)) {
        let message = format!("the operator reads no {} named {}", document.kind_name(), quoted(document.name()));
        let layer = if project.release() < Release::V3_32 { Layer::Operator } else { Layer::Crd };
        report.add(document, "metadata.name", message).layer(layer).help("name it `default`");
    }
}

fn has_known_name(document: &Document) -> bool {
    match (document.calico_kind(), document.name()) {
        (_, "default") | (Some(Kind::Installation), "overlay") => true,
        (
            Some(Kind::Installation | Kind::APIServer | Kind::GatewayAPI | Kind::ManagementClusterConnection),
            LEGACY_NAME,
        ) => true,
        // The metadata check reports a name that is missing; one from `generateName` is never `default`.
        (_, "") => !document.metadata().get("generateName").is_set(),
        _ => false,
    }
}

fn two_api_servers(project: &Project, report: &mut ProjectReporter) {
    let named = |name| project.of_kind(Kind::APIServer).find(|document| document.name() == name);
    if let Some(legacy) = named(LEGACY_NAME)
        && let Some(default) = named("default")
    {
        report
            .add(legacy, "metadata.name", "with two APIServers the operator deploys neither")
            .label(default.place("metadata.name"), "the other one")
            .help("remove the one named `tigera-secure`");
    }
}

fn installation_never_read(document: &Document, report: &mut Reporter) {
    if document.name() == LEGACY_NAME {
        report
            .add("metadata.name", "this Installation is stored, but the operator installs nothing from it")
            .help("name it `default`");
    }
}

fn whisker_without_goldmane(project: &Project, report: &mut ProjectReporter) {
    if let Some(whisker) = project.of_kind(Kind::Whisker).next()
        && project.of_kind(Kind::Goldmane).next().is_none()
    {
        report
            .add(whisker, "kind", "Whisker stays Degraded without a Goldmane, and the input has none")
            .help("add a Goldmane (`goldmane: {}` in an inventory), unless the cluster has one already");
    }
}
