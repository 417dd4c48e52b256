//! What an upgrade from one set of CRDs to another does to a cluster.

mod change;
mod keywords;
mod schema;
mod upgrade;

use std::collections::BTreeMap;

use serde_json::Value;

pub use change::{Change, ChangeKind, Effect};
pub use upgrade::{Excepted, Exception, Upgrade};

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
    let mut found = Findings { crd: old.name(), version: None, changes: Vec::new() };
    compare_identity(old, new, &mut found);
    for before in old.versions() {
        found.version = Some(before.name());
        match new.version(before.name()) {
            Some(after) => compare_version(before, after, &mut found),
            None if old.may_store(before.name()) => {
                found.add(None, ChangeKind::VersionRemoved).effect = Effect::Refused
            }
            None => {
                found.add(None, ChangeKind::VersionRemoved);
            }
        }
    }
    compare_storage(old, new, &mut found);
    found.changes
}

/// The changes found so far, and where the comparison stands.
struct Findings<'a> {
    crd: &'a str,
    version: Option<&'a str>,
    changes: Vec<Change>,
}

impl Findings<'_> {
    fn add(&mut self, path: Option<&str>, kind: ChangeKind) -> &mut Change {
        let path = path.map(|path| if path.is_empty() { "." } else { path });
        self.changes.push_mut(Change::new(self.crd, self.version, path, kind))
    }
}

fn compare_identity(old: &Crd, new: &Crd, found: &mut Findings<'_>) {
    if old.is_namespaced() != new.is_namespaced() {
        found.add(None, ChangeKind::ScopeChanged).between(text(&old.spec()["scope"]), text(&new.spec()["scope"]));
    }
    if old.kind() != new.kind() {
        found.add(None, ChangeKind::KindChanged).between(old.kind(), new.kind());
    }
    if conversion(old) != conversion(new) {
        found.add(None, ChangeKind::ConversionChanged).between(conversion(old), conversion(new));
    }
    let kept = aliases(new);
    let removed: Vec<&str> = aliases(old).into_iter().filter(|alias| !kept.contains(alias)).collect();
    if !removed.is_empty() {
        found.add(None, ChangeKind::NameRemoved).with("removed", removed);
    }
    // Only a CRD first created through v1beta1 can have this, so it is met on clusters rather than in files.
    if old.spec()["preserveUnknownFields"] == true && new.spec()["preserveUnknownFields"] != true {
        found.add(None, ChangeKind::UnknownFieldsPruned);
    }
}

fn conversion(crd: &Crd) -> &str {
    crd.spec()["conversion"]["strategy"].as_str().unwrap_or("None")
}

fn aliases(crd: &Crd) -> Vec<&str> {
    let names = &crd.spec()["names"];
    texts(&names["shortNames"]).chain(texts(&names["categories"])).collect()
}

fn compare_version(old: CrdVersion<'_>, new: CrdVersion<'_>, found: &mut Findings<'_>) {
    if old.is_served() && !new.is_served() {
        found.add(None, ChangeKind::VersionUnserved);
    }
    if old.has_subresource("status") != new.has_subresource("status") {
        let added = new.has_subresource("status");
        found.add(None, if added { ChangeKind::StatusSubresourceAdded } else { ChangeKind::StatusSubresourceRemoved });
    }
    if old.has_subresource("scale") && old.0["subresources"]["scale"] != new.0["subresources"]["scale"] {
        found.add(None, ChangeKind::ScaleSubresourceChanged);
    }
    let selectable: &[Value] = items(&new.0["selectableFields"]);
    for field in items(&old.0["selectableFields"]).iter().filter(|field| !selectable.contains(field)) {
        found.add(Some(text(&field["jsonPath"])), ChangeKind::SelectableFieldRemoved);
    }
    schema::compare("", old.schema(), new.schema(), found);
}

fn compare_storage<'a>(old: &Crd, new: &'a Crd, found: &mut Findings<'a>) {
    let (before, after) = (old.storage_version(), new.storage_version());
    if before == after {
        return;
    }
    found.version = None;
    found.add(None, ChangeKind::StorageVersionChanged).between(before, after);
    // Without a webhook an object is only relabelled, so its next write drops what the new storage version lacks.
    if let (Some(stored), Some(storing), "None") = (old.version(before), new.version(after), conversion(new)) {
        let mut across = Findings { crd: found.crd, version: Some(after), changes: Vec::new() };
        schema::compare("", stored.schema(), storing.schema(), &mut across);
        across.changes.retain(|change| change.effect == Effect::LosesData && !found.changes.contains(change));
        found.changes.append(&mut across.changes);
    }
}
