//! A list of changes, worst first, with the recorded exceptions set aside.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use calicogen_core::printable;
use serde::{Deserialize, Serialize};
use wildmatch::WildMatch;

use super::change::{Change, ChangeKind, Effect};

/// A summary lists the changes of one kind if there are at most this many, and otherwise counts them.
const FEW: usize = 5;

/// Changes that someone has looked at and accepted, as recorded in a spec.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Exception {
    /// A CRD's name, or a pattern with `*` and `?`.
    pub crd: String,
    /// Limits the exception to this version of the CRD.
    pub version: Option<String>,
    /// Limits the exception to this field and those below it.
    pub path: Option<String>,
    /// Limits the exception to this kind of change.
    pub change: Option<ChangeKind>,
    /// Why it is acceptable.
    pub reason: Option<String>,
}

impl Exception {
    /// What the API server refuses cannot be accepted.
    fn covers(&self, change: &Change) -> bool {
        let within = |top: &String| change.path.as_ref().is_some_and(|path| is_within(path, top));
        change.effect != Effect::Refused
            && WildMatch::new(&self.crd).matches(&change.crd)
            && (self.version.is_none() || self.version == change.version)
            && self.path.as_ref().is_none_or(within)
            && self.change.is_none_or(|kind| kind == change.change)
    }
}

fn is_within(path: &str, top: &str) -> bool {
    let top = top.trim_start_matches('.');
    let below = path.trim_start_matches('.').strip_prefix(top);
    top.is_empty() || below.is_some_and(|below| below.is_empty() || below.starts_with(['.', '[']))
}

/// A change that an exception covers.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Excepted {
    /// The change that would otherwise be reported.
    #[serde(flatten)]
    pub change: Change,
    /// The exception's reason.
    pub reason: Option<String>,
}

/// All that an upgrade changes, worst first.
///
/// It prints as a summary; with `{:#}`, every change is listed.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Upgrade {
    /// The changes that no exception covers.
    pub changes: Vec<Change>,
    /// The changes that an exception covers.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub excepted: Vec<Excepted>,
}

impl Upgrade {
    /// Ranks `changes`, and sets aside those that `exceptions` cover.
    pub fn new(mut changes: Vec<Change>, exceptions: &[Exception]) -> Self {
        fn rank(change: &Change) -> impl Ord + '_ {
            (change.effect, &change.crd, &change.version, &change.path, change.change)
        }
        changes.sort_by(|one, other| rank(one).cmp(&rank(other)));
        let mut upgrade = Self::default();
        for change in changes {
            match exceptions.iter().find(|exception| exception.covers(&change)) {
                Some(exception) => upgrade.excepted.push(Excepted { change, reason: exception.reason.clone() }),
                None => upgrade.changes.push(change),
            }
        }
        upgrade
    }

    /// Whether a change has this effect, or a worse one.
    pub fn reaches(&self, effect: Effect) -> bool {
        self.changes.iter().any(|change| change.effect <= effect)
    }
}

impl fmt::Display for Upgrade {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut totals = Vec::new();
        let mut summed_up = false;
        for group in self.changes.chunk_by(|one, next| one.effect == next.effect) {
            let effect = group[0].effect;
            writeln!(f, "{} ({})", heading(effect), group.len())?;
            summed_up |= write_group(f, group, f.alternate() || effect <= Effect::LosesData)?;
            writeln!(f)?;
            totals.push(format!("{} {}", group.len(), effect.name()));
        }
        if !self.excepted.is_empty() {
            totals.push(format!("{} excepted", self.excepted.len()));
            if f.alternate() {
                writeln!(f, "Excepted in the spec ({})", self.excepted.len())?;
                write_list(f, self.excepted.iter().map(|excepted| &excepted.change))?;
                writeln!(f)?;
            }
        }
        match (self.changes.len(), totals.join(", ")) {
            (0, totals) if totals.is_empty() => writeln!(f, "Nothing breaks."),
            (0, totals) => writeln!(f, "Nothing else breaks: {totals}."),
            (_, totals) => {
                writeln!(f, "In all: {totals}.{}", if summed_up { " `crds diff --all` lists each." } else { "" })
            }
        }
    }
}

fn heading(effect: Effect) -> &'static str {
    match effect {
        Effect::Refused => "Refused: the API server rejects the new CRD",
        Effect::LosesData => "Loses data: stored values vanish or cannot be read",
        Effect::Tightens => "Tightens: objects that pass today can be refused",
        Effect::ChangesBehaviour => "Changes behaviour",
    }
}

/// Lists the rare kinds of change and counts the common ones. Returns whether any were only counted.
fn write_group(f: &mut fmt::Formatter<'_>, group: &[Change], in_full: bool) -> Result<bool, fmt::Error> {
    let mut common: BTreeMap<ChangeKind, Vec<&Change>> = BTreeMap::new();
    for change in group {
        common.entry(change.change).or_default().push(change);
    }
    common.retain(|_, changes| !in_full && changes.len() > FEW);
    write_list(f, group.iter().filter(|change| !common.contains_key(&change.change)))?;
    for (kind, changes) in &common {
        let crds: BTreeSet<&str> = changes.iter().map(|change| change.crd.as_str()).collect();
        match crds.first() {
            Some(only) if crds.len() == 1 => {
                writeln!(f, "  {} x {kind}, in {}", changes.len(), printable::inline(only))?
            }
            _ => writeln!(f, "  {} x {kind}, in {} CRDs", changes.len(), crds.len())?,
        }
    }
    Ok(!common.is_empty())
}

fn write_list<'a>(f: &mut fmt::Formatter<'_>, changes: impl Iterator<Item = &'a Change>) -> fmt::Result {
    let mut current = None;
    for change in changes {
        if current.replace(&change.crd) != Some(&change.crd) {
            writeln!(f, "  {}", printable::inline(&change.crd))?;
        }
        let place = change.place();
        let separator = if place.is_empty() { "" } else { ": " };
        // Field names and values come from the CRDs, and must not reach a terminal as control sequences.
        let line = format!("{place}{separator}{}", change.describe()).replace(printable::is_unprintable, "\u{fffd}");
        writeln!(f, "    {line} [{}]", change.change)?;
    }
    Ok(())
}
