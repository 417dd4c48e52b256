//! A new lock, and what going to it from the old one would break.

use std::collections::{BTreeMap, BTreeSet};

use calicogen_core::wording::{counted, did_you_mean, listed, quoted};
use calicogen_core::{Diagnostic, Severity};

use crate::compare::{Change, ChangeKind, Upgrade, compare};
use crate::crd::Crd;
use crate::lock::{Fetched, Lock, LockedSource};
use crate::rules;
use crate::spec::{Source, Spec};

/// Which sources of an existing lock may change.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Update {
    /// No source changes. The lock is verified, and the cache filled.
    #[default]
    Nothing,
    /// Every source is fetched anew.
    All,
    /// The named sources are fetched anew. The others keep their pins.
    Only(Vec<String>),
}

impl Update {
    /// Whether this source is fetched anew.
    pub fn covers(&self, source: &str) -> bool {
        match self {
            Self::Nothing => false,
            Self::All => true,
            Self::Only(names) => names.iter().any(|name| name == source),
        }
    }

    /// Refuses an update that names no source, or that leaves alone one which no longer fits the lock.
    pub fn check(&self, spec: &Spec, old: &Lock) -> Result<(), Vec<Diagnostic>> {
        if let Self::Only(names) = self {
            let known = || spec.sources.keys().chain(old.sources.keys()).map(String::as_str);
            if let Some(name) = names.iter().find(|name| !known().any(|known| known == *name)) {
                let mut fault = Diagnostic::new(&rules::UNKNOWN_TARGET, format!("there is no source {}", quoted(name)));
                fault.help = did_you_mean(name, known());
                return Err(vec![fault]);
            }
        }
        let (mut lock, mut spec) = (old.clone(), spec.clone());
        lock.sources.retain(|name, _| !self.covers(name));
        spec.sources.retain(|name, _| !self.covers(name));
        let stale = lock.staleness(&spec);
        if stale.is_empty() { Ok(()) } else { Err(stale) }
    }
}

/// A lock that is ready to be written.
#[derive(Debug)]
pub struct Locking {
    /// The new lock.
    pub lock: Lock,
    /// Whether it differs from the file.
    pub changed: bool,
    /// One line for each source that an update adds, changes or removes.
    pub steps: Vec<String>,
    /// What going from the old lock to the new one would break, if an old one is replaced.
    pub upgrade: Option<Upgrade>,
    /// Targets that cannot be built, and comparisons that could not be made.
    pub warnings: Vec<Diagnostic>,
}

/// Finds, by digest, as many as it can of the CRDs that an old record of a source pinned.
pub type Recall<'a> = dyn Fn(&Source, &LockedSource, &[&str]) -> BTreeMap<String, Crd> + 'a;

impl Locking {
    /// The lock of what each source of `spec` gave, judged against the `old` one.
    pub fn new(spec: &Spec, old: Option<&Lock>, fetched: &BTreeMap<String, Fetched>, recall: &Recall<'_>) -> Self {
        let lock = Lock::new(fetched.iter().map(|(name, fetched)| (name.clone(), fetched.locked.clone())).collect());
        let changed = old != Some(&lock);
        let replaced = old.filter(|_| changed);
        let mut comparison =
            LockComparison { spec, fetched, recall, compared: BTreeSet::new(), warnings: conflicts(spec, fetched) };
        let upgrade = replaced.map(|old| comparison.upgrade_from(old));
        let steps = replaced.map(|old| steps(old, &lock)).unwrap_or_default();
        Self { lock, changed, steps, upgrade, warnings: comparison.warnings }
    }
}

/// Only warnings: a spec may hold two versions of a source for different stages, and never build `all`.
fn conflicts(spec: &Spec, fetched: &BTreeMap<String, Fetched>) -> Vec<Diagnostic> {
    let mut seen = BTreeSet::new();
    let mut warnings = Vec::new();
    for target in spec.targets() {
        let sources = spec.sources_of(target).unwrap_or_default();
        let crds = |source: &&Source| Some((source.name.clone(), fetched.get(&source.name)?.crds.clone()));
        let faults = spec.assemble(sources.iter().filter_map(crds).collect()).err().unwrap_or_default();
        if let Some(mut first) = faults.into_iter().next().filter(|first| seen.insert(first.message.clone())) {
            first.message = format!("the target `{target}` cannot be built: {}", first.message);
            first.severity = Severity::Warning;
            warnings.push(first);
        }
    }
    warnings
}

struct LockComparison<'a> {
    spec: &'a Spec,
    fetched: &'a BTreeMap<String, Fetched>,
    recall: &'a Recall<'a>,
    /// The digests before and after. Several sources may hold the same CRD.
    compared: BTreeSet<(&'a str, Option<&'a str>)>,
    warnings: Vec<Diagnostic>,
}

impl<'a> LockComparison<'a> {
    fn upgrade_from(&mut self, old: &'a Lock) -> Upgrade {
        let changes = old.sources.iter().flat_map(|(source, locked)| self.changes_of(source, locked)).collect();
        Upgrade::new(changes, &self.spec.exceptions)
    }

    fn changes_of(&mut self, source: &str, old: &'a LockedSource) -> Vec<Change> {
        let mut changes = Vec::new();
        let mut pairs = Vec::new();
        for (name, before) in &old.crds {
            let after = self.successor(name, source);
            let (old_digest, new_digest) = (before.sha256.as_str(), after.map(|(_, digest)| digest));
            if new_digest == Some(old_digest) || !self.compared.insert((old_digest, new_digest)) {
                continue;
            }
            match after {
                Some((crd, _)) => pairs.push((before, crd)),
                None => changes.push(Change::new(name, None, None, ChangeKind::CrdRemoved)),
            }
        }
        // A source that was renamed or removed has no settings left, and any other's do for its cache and URLs.
        let Some(settings) = self.spec.sources.get(source).or(self.spec.sources.values().next()) else {
            return changes;
        };
        let digests: Vec<&str> = pairs.iter().map(|(before, _)| before.sha256.as_str()).collect();
        let recalled = (self.recall)(settings, old, &digests);
        let mut missing = Vec::new();
        for (before, after) in pairs {
            match recalled.get(&before.sha256) {
                Some(before) => changes.extend(compare(before, after)),
                None => {
                    changes.extend(before.changes_to(after));
                    missing.push(after.name());
                }
            }
        }
        self.warnings.extend(not_compared(settings, &missing));
        changes
    }

    /// The CRD that takes the place of `source`'s, and its digest: its own, or another source's if it has moved there.
    fn successor(&self, crd: &str, source: &str) -> Option<(&'a Crd, &'a str)> {
        let all_fetched = self.fetched;
        let from = |source: &str| all_fetched.get(source)?.crd(crd);
        if let Some(own) = from(source) {
            return Some(own);
        }
        // What only another stage still has is gone from this one.
        let loses_it = |sources: Vec<&Source>| {
            sources.iter().any(|member| member.name == source)
                && sources.iter().all(|member| from(&member.name).is_none())
        };
        if self.spec.targets().filter_map(|target| self.spec.sources_of(target).ok()).any(loses_it) {
            return None;
        }
        all_fetched.values().find_map(|fetched| fetched.crd(crd))
    }
}

fn not_compared(source: &Source, missing: &[&str]) -> Option<Diagnostic> {
    let which = match missing {
        [] => return None,
        [only] => (*only).to_owned(),
        several => counted(several.len(), "CRD"),
    };
    let message = format!("the locked revision of {which} can no longer be had, so fields were not compared");
    let warning = source.fault(&rules::OLD_CRDS_UNAVAILABLE, message);
    Some(warning.help("run `calicogen crds diff` on the old and the new file"))
}

fn steps(old: &Lock, new: &Lock) -> Vec<String> {
    let names: BTreeSet<&String> = old.sources.keys().chain(new.sources.keys()).collect();
    let step = |name: &String| match (old.sources.get(name), new.sources.get(name)) {
        (Some(before), Some(after)) if before != after => Some(format!("{name}: {}", difference(before, after))),
        (None, Some(after)) => Some(format!("{name}: added, with {}", counted(after.crds.len(), "CRD"))),
        (Some(_), None) => Some(format!("{name}: removed")),
        _ => None,
    };
    names.into_iter().filter_map(step).collect()
}

fn difference(before: &LockedSource, after: &LockedSource) -> String {
    let missing_from = |one: &LockedSource, other: &LockedSource| {
        other.crds.keys().filter(|name| !one.crds.contains_key(*name)).count()
    };
    let changed = after.crds.iter().filter(|(name, crd)| before.crds.get(*name).is_some_and(|old| old != *crd));
    let counts = [
        (missing_from(before, after), "added"),
        (changed.count(), "changed"),
        (missing_from(after, before), "removed"),
    ];
    let counts = counts.iter().filter(|(count, _)| *count > 0);
    let crds = match listed(counts.map(|(count, verb)| format!("{} {verb}", counted(*count, "CRD"))), "and") {
        none if none.is_empty() => "the same CRDs".to_owned(),
        some => some,
    };
    match (&before.version, &after.version) {
        (Some(old), Some(new)) if old != new => format!("{old} -> {new}; {crds}"),
        _ => crds,
    }
}
