//! Writing, checking and updating a lock.

use std::collections::{BTreeMap, BTreeSet};

use calicogen_bundle::compare::{Change, ChangeKind, Upgrade, compare};
use calicogen_bundle::spec::Source;
use calicogen_bundle::{Crd, Lock, LockedSource, rules};
use calicogen_core::wording::{counted, did_you_mean, listed, quoted};
use calicogen_core::{Diagnostic, Severity};

use super::error::hide_secrets;
use super::fetch::Fetched;
use super::{Error, Result, SpecFile};

/// Which sources of an existing lock may change.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Update {
    /// None. The lock is verified, and the cache filled.
    #[default]
    Nothing,
    /// All of them.
    All,
    /// These. The others keep their pins.
    Only(Vec<String>),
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

impl Update {
    fn covers(&self, source: &str) -> bool {
        match self {
            Self::Nothing => false,
            Self::All => true,
            Self::Only(names) => names.iter().any(|name| name == source),
        }
    }
}

impl SpecFile<'_> {
    /// Fetches every source into the cache and works out the lock. [`SpecFile::write_lock`] writes it.
    pub fn lock(&self, update: &Update) -> Result<Locking> {
        let mut warnings = Vec::new();
        let old = match self.read_lock() {
            Err(Error::Findings(faults)) if *update == Update::All && is_replaceable(&faults) => {
                let message = "the old lock cannot be read, so nothing is compared with it";
                let name = self.lock_path().display().to_string();
                warnings.push(Diagnostic::new(&rules::OLD_CRDS_UNAVAILABLE, message).in_file(&name));
                None
            }
            other => other?,
        };
        if let Some(old) = &old {
            self.refuse_other_changes(old, update)?;
        }
        let pins = |source: &Source| old.as_ref()?.sources.get(&source.name).filter(|_| !update.covers(&source.name));
        let fetched = self.fetch(self.spec.sources.values(), pins)?;
        let lock = Lock::new(fetched.iter().map(|(name, fetched)| (name.clone(), fetched.locked.clone())).collect());
        warnings.extend(self.conflicts(&fetched));
        let changed = old.as_ref() != Some(&lock);
        let replaced = old.filter(|_| changed);
        let steps = replaced.as_ref().map(|old| steps(old, &lock)).unwrap_or_default();
        let upgrade = replaced.map(|old| self.judge(&old, &fetched, &mut warnings));
        warnings.iter_mut().for_each(hide_secrets);
        Ok(Locking { lock, changed, steps, upgrade, warnings })
    }

    /// Replaces the lock file in one step.
    pub fn write_lock(&self, lock: &Lock) -> Result<()> {
        Ok(crate::files::write(&self.lock_path(), lock.to_yaml().as_bytes())?)
    }

    /// The sources that the update leaves alone must still fit the lock.
    fn refuse_other_changes(&self, old: &Lock, update: &Update) -> Result<()> {
        if let Update::Only(names) = update {
            let known = || self.spec.sources.keys().chain(old.sources.keys()).map(String::as_str);
            if let Some(name) = names.iter().find(|name| !known().any(|known| known == *name)) {
                let mut fault = Diagnostic::new(&rules::UNKNOWN_TARGET, format!("there is no source {}", quoted(name)));
                fault.help = did_you_mean(name, known());
                return Err(fault.into());
            }
        }
        let (mut lock, mut spec) = (old.clone(), self.spec.clone());
        lock.sources.retain(|name, _| !update.covers(name));
        spec.sources.retain(|name, _| !update.covers(name));
        let stale = lock.staleness(&spec);
        if stale.is_empty() { Ok(()) } else { Err(stale.into()) }
    }

    /// Only warnings: a spec may hold two versions of a source for different stages, and never build `all`.
    fn conflicts(&self, fetched: &BTreeMap<String, Fetched>) -> Vec<Diagnostic> {
        let mut seen = BTreeSet::new();
        let mut warnings = Vec::new();
        for target in self.spec.targets() {
            let sources = self.spec.sources_of(target).unwrap_or_default();
            let crds = |source: &&Source| Some((source.name.clone(), fetched.get(&source.name)?.crds.clone()));
            let faults = self.spec.assemble(sources.iter().filter_map(crds).collect()).err().unwrap_or_default();
            if let Some(mut first) = faults.into_iter().next().filter(|first| seen.insert(first.message.clone())) {
                first.message = format!("the target `{target}` cannot be built: {}", first.message);
                first.severity = Severity::Warning;
                warnings.push(first);
            }
        }
        warnings
    }

    /// Compares each old CRD with its source's new one, or with another source's if it has moved there.
    fn judge(&self, old: &Lock, new: &BTreeMap<String, Fetched>, warnings: &mut Vec<Diagnostic>) -> Upgrade {
        let mut changes: Vec<Change> = Vec::new();
        let mut compared = BTreeSet::new();
        for (source, locked) in &old.sources {
            let mut pairs = Vec::new();
            for (name, before) in &locked.crds {
                let after = successor(name, source, new);
                let digests = (&before.sha256, after.map(|(_, digest)| digest));
                if digests.1 == Some(digests.0) || !compared.insert(digests) {
                    continue;
                }
                match after {
                    Some((crd, _)) => pairs.push((before, crd)),
                    None => changes.push(Change::new(name, None, None, ChangeKind::CrdRemoved)),
                }
            }
            let wanted: Vec<&str> = pairs.iter().map(|(before, _)| before.sha256.as_str()).collect();
            // A source that was renamed or removed has no settings left, and any other's do for its cache and URLs.
            let Some(settings) = self.spec.sources.get(source).or(self.spec.sources.values().next()) else { continue };
            let recalled = self.fetch_of(settings, None).recall(locked, &wanted);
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
            warnings.extend(not_compared(settings, &missing));
        }
        Upgrade::new(changes, &self.spec.exceptions)
    }
}

/// A lock with a merge conflict in it can be written anew; one from a later calicogen must not be.
fn is_replaceable(faults: &[Diagnostic]) -> bool {
    faults.iter().all(|fault| fault.code != rules::UNKNOWN_LOCK_FORMAT.code)
}

/// The CRD of this name and its digest, from `source` if that still has it.
fn successor<'a>(name: &str, source: &str, new: &'a BTreeMap<String, Fetched>) -> Option<(&'a Crd, &'a String)> {
    let find = |fetched: &'a Fetched| {
        Some((fetched.crds.iter().find(|crd| crd.name() == name)?, &fetched.locked.crds.get(name)?.sha256))
    };
    new.get(source).and_then(find).or_else(|| new.values().find_map(find))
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
