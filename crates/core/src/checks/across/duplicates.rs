//! One object, defined twice.

use crate::codes::{Release, metadata as codes};
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use crate::calico::document::{Document, Provenance};
use crate::calico::kind::Kind;
use crate::calico::project::Project;
use crate::checks::check::{Check, Reporter};

pub(super) const CHECKS: &[Check] = &[Check::project(&codes::DUPLICATE_RESOURCE, duplicate_resource)];

/// The API group, kind, namespace and name.
type Identity<'a> = (&'a str, &'a str, Option<&'a str>, &'a str);

/// What names an object in the cluster, for the documents that calicogen would send there.
fn identity(document: &Document, release: Release) -> Option<Identity<'_>> {
    let group = match (document.provenance, document.calico_kind()) {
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

fn duplicate_resource(project: &Project, report: &mut Reporter) {
    let mut first_of = FxHashMap::with_capacity_and_hasher(project.documents.len(), Default::default());
    for document in &project.documents {
        let Some(identity) = identity(document, project.release()) else { continue };
        match first_of.entry(identity) {
            Entry::Vacant(free) => drop(free.insert(document)),
            Entry::Occupied(first) => report_pair(first.get(), document, report),
        }
    }
}

fn report_pair(first: &Document, second: &Document, report: &mut Reporter) {
    let is_copy = first.value == second.value;
    // kustomize, Helm or `kubectl -n` may yet give a manifest another namespace.
    let may_move = |document: &Document| document.provenance == Provenance::Manifest && document.namespace().is_none();
    let may_differ = first.namespace() != second.namespace() && (may_move(first) || may_move(second));
    let how = match (is_copy, may_differ) {
        (true, _) => "with the same content",
        (_, true) => "unless the one without a namespace is applied to another than `default`",
        _ => "and only one of the two can take effect",
    };
    let finding = report.add(second, "metadata.name", format!("{} is defined twice, {how}", second.resource()));
    finding.label(first.place("metadata.name"), "defined here first").help("remove one, or give it another name");
    if is_copy || may_differ {
        finding.only_a_lint();
    }
}
