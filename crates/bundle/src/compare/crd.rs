//! Compares two revisions of a CRD: its names, versions and storage.

use std::collections::BTreeMap;

use serde_json::Value;

use super::change::{Change, ChangeKind, ChangeLog, Effect};
use super::schema;
use crate::crd::{Crd, CrdVersion, items, text, texts};

/// Every change from the CRDs `old` to the CRDs `new`.
pub fn compare_all<'a>(old: impl IntoIterator<Item = &'a Crd>, new: impl IntoIterator<Item = &'a Crd>) -> Vec<Change> {
    let new: BTreeMap<&str, &Crd> = new.into_iter().map(|crd| (crd.name(), crd)).collect();
    let changes_of = |old: &Crd| match new.get(old.name()) {
        Some(new) => compare(old, new),
        None => vec![Change::new(old.name(), None, None, ChangeKind::CrdRemoved)],
    };
    old.into_iter().flat_map(changes_of).collect()
}

/// Every change between two revisions of one CRD.
pub fn compare(old: &Crd, new: &Crd) -> Vec<Change> {
    let mut log = ChangeLog { crd: old.name(), version: None, changes: Vec::new() };
    compare_identity(old, new, &mut log);
    for before in old.versions() {
        log.version = Some(before.name());
        match new.version(before.name()) {
            Some(after) => compare_version(before, after, &mut log),
            None if old.may_store(before.name()) => log.add(None, ChangeKind::VersionRemoved).effect = Effect::Refused,
            None => {
                log.add(None, ChangeKind::VersionRemoved);
            }
        }
    }
    compare_storage(old, new, &mut log);
    log.changes
}

fn compare_identity(old: &Crd, new: &Crd, log: &mut ChangeLog<'_>) {
    if old.is_namespaced() != new.is_namespaced() {
        log.add(None, ChangeKind::ScopeChanged).between(text(&old.spec()["scope"]), text(&new.spec()["scope"]));
    }
    if old.kind() != new.kind() {
        log.add(None, ChangeKind::KindChanged).between(old.kind(), new.kind());
    }
    if conversion(old) != conversion(new) {
        log.add(None, ChangeKind::ConversionChanged).between(conversion(old), conversion(new));
    }
    let kept = aliases(new);
    let removed: Vec<&str> = aliases(old).into_iter().filter(|alias| !kept.contains(alias)).collect();
    if !removed.is_empty() {
        log.add(None, ChangeKind::NameRemoved).with("removed", removed);
    }
    // Only a CRD first created through v1beta1 can have this, so it is met on clusters rather than in files.
    if old.spec()["preserveUnknownFields"] == true && new.spec()["preserveUnknownFields"] != true {
        log.add(None, ChangeKind::UnknownFieldsPruned);
    }
}

fn conversion(crd: &Crd) -> &str {
    crd.spec()["conversion"]["strategy"].as_str().unwrap_or("None")
}

fn aliases(crd: &Crd) -> Vec<&str> {
    let names = &crd.spec()["names"];
    texts(&names["shortNames"]).chain(texts(&names["categories"])).collect()
}

fn compare_version(old: CrdVersion<'_>, new: CrdVersion<'_>, log: &mut ChangeLog<'_>) {
    if old.is_served() && !new.is_served() {
        log.add(None, ChangeKind::VersionUnserved);
    }
    if old.has_subresource("status") != new.has_subresource("status") {
        let added = new.has_subresource("status");
        log.add(None, if added { ChangeKind::StatusSubresourceAdded } else { ChangeKind::StatusSubresourceRemoved });
    }
    if old.has_subresource("scale") && old.0["subresources"]["scale"] != new.0["subresources"]["scale"] {
        log.add(None, ChangeKind::ScaleSubresourceChanged);
    }
    let selectable: &[Value] = items(&new.0["selectableFields"]);
    for field in items(&old.0["selectableFields"]).iter().filter(|field| !selectable.contains(field)) {
        log.add(Some(text(&field["jsonPath"])), ChangeKind::SelectableFieldRemoved);
    }
    schema::compare("", old.schema(), new.schema(), log);
}

fn compare_storage<'a>(old: &Crd, new: &'a Crd, log: &mut ChangeLog<'a>) {
    let (before, after) = (old.storage_version(), new.storage_version());
    if before == after {
        return;
    }
    log.version = None;
    log.add(None, ChangeKind::StorageVersionChanged).between(before, after);
    // Without a webhook an object is only relabelled, so its next write drops what the new storage version lacks.
    if let (Some(stored), Some(storing), "None") = (old.version(before), new.version(after), conversion(new)) {
        let mut across = ChangeLog { crd: log.crd, version: Some(after), changes: Vec::new() };
        schema::compare("", stored.schema(), storing.schema(), &mut across);
        across.changes.retain(|change| change.effect == Effect::LosesData && !log.changes.contains(change));
        log.changes.append(&mut across.changes);
    }
}
