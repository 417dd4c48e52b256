//! One object, defined twice.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::clusters;
use crate::calico::document::{Document, Provenance, Role};
use crate::calico::kind::Kind;
use crate::calico::project::Project;
use crate::checks::check::{Check, ProjectReporter};
use crate::codes::{Release, metadata as codes};
use crate::text::wording::counted;

pub(super) const CHECKS: &[Check] = &[Check::project(&codes::DUPLICATE_RESOURCE, duplicate_resource)];

/// The API group, kind, namespace and name.
type Identity<'a> = (&'a str, &'a str, Option<&'a str>, &'a str);

/// What names an object in the cluster, for the documents that calicogen would send there.
fn identity(document: &Document, release: Release) -> Option<Identity<'_>> {
    let group = match (document.provenance, document.calico_kind()) {
        _ if document.is_made_by_chart() => return None,
        (Provenance::Implied, _) | (Provenance::Manifest, None) => return None,
        (_, Some(kind)) => kind.api_version(),
        (_, None) => document.api_version().split_once('/').map_or("", |(group, _)| group),
    };
    let name_has_tier = release < Release::V3_32 && document.calico_kind().is_some_and(Kind::is_policy);
    let name = document.name();
    let name = name.strip_prefix("default.").filter(|_| name_has_tier).unwrap_or(name);
    // An object that names no namespace is applied to `default`.
    let namespace = document.namespace().filter(|namespace| *namespace != "default");
    (!name.is_empty()).then(|| (group, document.kind_name(), namespace, name))
}

fn duplicate_resource(project: &Project, report: &mut ProjectReporter) {
    // For each object, its first definition and its latest.
    let mut seen = FxHashMap::with_capacity_and_hasher(project.documents.len(), Default::default());
    let (mut pairs, mut apart) = (Vec::new(), Vec::new());
    for document in &project.documents {
        let Some(identity) = identity(document, project.release()) else { continue };
        let (first, latest) = match seen.entry(identity) {
            Entry::Vacant(free) => {
                free.insert((document, document));
                continue;
            }
            Entry::Occupied(known) => known.into_mut(),
        };
        if are_alternatives(latest, document) {
            apart.push((*latest, document));
            *first = document;
        } else {
            pairs.push((*first, document));
        }
        *latest = document;
    }
    if let Some(&(first, second)) = apart.iter().find(|(first, second)| first.value != second.value) {
        let paths = clusters::paths(apart.iter().copied());
        let more =
            if apart.len() > 1 { format!(" ({})", counted(apart.len() - 1, "more such pair")) } else { String::new() };
        let places = if clusters::are_in_different_folders(first, second) { "folders" } else { "files" };
        let help = format!("if they are for different clusters, check each by itself: {}", clusters::command(&paths));
        report
            .add(
                second,
                "metadata.name",
                format!("{} is defined twice, in different {places}{more}", second.resource()),
            )
            .label(first.place("metadata.name"), "defined here first")
            .help(help);
        report.report.separate_clusters(paths, Some(&codes::DUPLICATE_RESOURCE));
    } else {
        pairs.extend(apart);
        // Values in several folders are for several clusters or are laid over each other, and neither is a fault.
        let charts: Vec<&Document> = project.of_kind(Kind::Installation).filter(|it| it.is_made_by_chart()).collect();
        let neighbours = charts.windows(2).map(|pair| (pair[0], pair[1]));
        let paths =
            clusters::paths(neighbours.filter(|(first, second)| clusters::are_in_different_folders(first, second)));
        report.report.separate_clusters(paths, None);
    }
    pairs.into_iter().for_each(|(first, second)| report_pair(first, second, report));
}

/// Whether two definitions may each be for a cluster of its own: in different folders, or in different files of a
/// repository for a kind that a cluster has once.
fn are_alternatives(first: &Document, second: &Document) -> bool {
    let is_single = second.role == Role::InRepository && second.calico_kind().is_some_and(Kind::has_single_section);
    !may_differ(first, second)
        && (clusters::are_in_different_folders(first, second)
            || (is_single && clusters::diverging_paths(first, second).is_some()))
}

/// kustomize, Helm or `kubectl -n` may yet give a manifest another namespace.
fn may_differ(first: &Document, second: &Document) -> bool {
    let may_move = |document: &Document| {
        document.provenance == Provenance::Manifest
            && document.namespace().is_none()
            && document.calico_kind().is_none_or(Kind::is_namespaced)
    };
    (may_move(first) || may_move(second))
        && (first.namespace() != second.namespace()
            || (first.role == Role::InRepository && clusters::are_in_different_folders(first, second)))
}

fn report_pair(first: &Document, second: &Document, report: &mut ProjectReporter) {
    let (is_copy, may_differ) = (first.value == second.value, may_differ(first, second));
    let how = match (is_copy, may_differ) {
        (true, _) => "with the same content",
        (_, true) if first.namespace() == second.namespace() => "unless the two are applied to different namespaces",
        (_, true) => "unless the one without a namespace is applied to another than `default`",
        _ => "and only one of the two can take effect",
    };
    let finding = report.add(second, "metadata.name", format!("{} is defined twice, {how}", second.resource()));
    finding.label(first.place("metadata.name"), "defined here first").help("remove one, or give it another name");
    if is_copy || may_differ {
        finding.only_a_lint();
    } else if let Some(files) = clusters::diverging_paths(first, second) {
        finding.help(format!(
            "remove one, or give it another name; if they are alternatives, run {}",
            clusters::command(&files)
        ));
    }
}
