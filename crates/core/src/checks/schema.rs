//! What kube-apiserver refuses from the kind, the metadata and the schema alone.

use crate::calico::document::{Document, Provenance};
use crate::calico::kind::{API_VERSIONS, CALICO_API, Kind, OPERATOR_API, api_group};
use crate::calico::project::Project;
use crate::checks::check::{Check, ProjectReporter};
use crate::codes::schema as codes;
use crate::schema::{Schema, metadata, releases_where};
use crate::text::path::Path;
use crate::text::report::Report;
use crate::text::wording::{did_you_mean, listed, quoted};

/// One pass raises every rule of its subject, and comes before every other check of its layer.
pub(super) const CHECKS: &[Check] = &[Check::project(&codes::UNKNOWN_KIND, check)];

/// Calico's kinds before 3.0, under `apiVersion: v1`. Old guides still show them.
const FIRST_API_KINDS: [&str; 5] = ["policy", "profile", "ipPool", "bgpPeer", "hostEndpoint"];

fn check(project: &Project, ProjectReporter { report, .. }: &mut ProjectReporter) {
    let version = project.settings.version_or_newest();
    for document in &project.documents {
        let Some(kind) = document.calico_kind() else {
            check_foreign(document, report);
            continue;
        };
        if let Some(schema) = Schema::of(project.release(), kind) {
            metadata::check(document, kind.is_namespaced(), report);
            schema.check(document, Some(version), report);
        } else {
            let others = listed(releases_where(kind, |_| true), "and");
            let message = format!("Calico {} has no {kind}; Calico {others} have it", project.release());
            report.raise(&codes::UNKNOWN_KIND, document, "kind", message);
        }
    }
}

/// Finds the manifest that was meant to be Calico's and would otherwise be passed over in silence.
fn check_foreign(document: &Document, report: &mut Report) {
    let (api_version, kind_name) = (document.api_version(), document.kind_name());
    let group = api_group(api_version).to_lowercase();
    let ours = API_VERSIONS.iter().any(|known| api_group(known) == group);
    let passed_through = document.provenance == Provenance::PassedThrough;
    let kind = Kind::from_name(kind_name);
    let names_us =
        document.root().entries().any(|(_, field)| matches!(field.as_str(), Some(CALICO_API | OPERATOR_API)));

    if let Some((key, meant)) = miscased_key(document).filter(|_| ours || kind.is_some() || names_us) {
        let (path, message) = (Path::root().join(key), format!("unknown field {}", quoted(key)));
        report.raise(&codes::UNKNOWN_FIELD, document, path, message).at_key().help_if(did_you_mean(key, [meant]));
    } else if let Some(kind) = kind.filter(|&kind| ours || is_meant_for(kind, api_version)) {
        let message = match api_version {
            "" => format!("this {kind} has no `apiVersion`"),
            _ => format!("there is no {kind} in {}", quoted(api_version)),
        };
        let case = if api_version.eq_ignore_ascii_case(kind.api_version()) { ". Letter case matters" } else { "" };
        let help = format!("write `{}`{case}", kind.api_version());
        report.raise(&codes::UNKNOWN_KIND, document, "apiVersion", message).help(help);
    } else if api_version == "v1" && FIRST_API_KINDS.contains(&kind_name) {
        let message = format!("{} is a kind of Calico 2, which no supported release reads", quoted(kind_name));
        report.raise(&codes::UNKNOWN_KIND, document, "kind", message).help(format!("write it anew for `{CALICO_API}`"));
    } else if (ours || passed_through) && (kind_name.is_empty() || api_version.is_empty()) {
        let field = if kind_name.is_empty() { "kind" } else { "apiVersion" };
        report.raise(&codes::MISSING_FIELD, document, field, format!("this manifest has no `{field}`"));
    } else if ours && is_typo(kind_name) {
        let help = did_you_mean(kind_name, Kind::ALL.iter().map(|kind| kind.name()));
        let message = format!("there is no kind {} in {}", quoted(kind_name), quoted(api_version));
        report.raise(&codes::UNKNOWN_KIND, document, "kind", message).help_if(help);
    } else if passed_through {
        metadata::check_foreign(document, report);
    }
}

/// A key that is `apiVersion` or `kind` in another letter case, and the one that it stands for.
fn miscased_key(document: &Document) -> Option<(&str, &'static str)> {
    let object = document.value.as_object()?;
    let mut missing = ["apiVersion", "kind"].into_iter().filter(|&meant| !object.contains_key(meant));
    missing.find_map(|meant| Some((object.keys().find(|key| key.eq_ignore_ascii_case(meant))?.as_str(), meant)))
}

/// Whether an `apiVersion` that is not Calico's cannot be another project's with a kind of the same name.
fn is_meant_for(kind: Kind, api_version: &str) -> bool {
    let Some((group, _)) = api_version.split_once('/') else { return true };
    strsim::osa_distance(group, api_group(kind.api_version())) <= 4
        || group == "calico.org"
        || (group == "networking.k8s.io" && kind != Kind::NetworkPolicy)
}

/// Whether a name is within a typo of a checked kind, or is its plural.
fn is_typo(name: &str) -> bool {
    let name = name.to_lowercase();
    Kind::ALL.iter().any(|kind| name == kind.plural() || strsim::osa_distance(&name, &kind.name().to_lowercase()) <= 2)
}
