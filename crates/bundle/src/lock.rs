//! The lock file: what each source of a spec gave when it was last updated.
//!
//! This is a stored format. `tests/fixtures` holds a file of each version, which must always be read the same way.

use std::collections::BTreeMap;

use calicogen_core::wording::listed;
use calicogen_core::{Diagnostic, Path, typed};
use serde::{Deserialize, Serialize};

use crate::bundle::{Bundle, Conflict};
use crate::compare::{Change, ChangeKind, Effect};
use crate::crd::Crd;
use crate::digest::sha256;
use crate::rules;
use crate::spec::{Location, Source, Spec};

/// The version of the format that is read and written.
const FORMAT: u32 = 1;
const HEADER: &str = "# Written by `calicogen crds lock`. Commit it; `--update` changes it.\n";

/// The pins of every source. It is sorted and holds no time, so the same inputs give the same bytes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lock {
    version: u32,
    /// By the source's name.
    pub sources: BTreeMap<String, LockedSource>,
}

/// What one source gave.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LockedSource {
    /// Where it comes from, as a reader is shown it. No digest covers this.
    pub from: String,
    /// The digest of those settings in the spec that decide which CRDs it gives.
    pub settings_sha256: String,
    /// The exact Calico version, chart version or git commit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    /// The digest of a chart's values.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub values_sha256: Option<String>,
    /// What was read or downloaded.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<LockedFile>,
    /// The CRDs that `include` and `exclude` leave, by name.
    pub crds: BTreeMap<String, LockedCrd>,
}

/// A file, or a folder that a tool reads as a whole.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LockedFile {
    /// A URL without credentials, or a path from the spec's folder.
    pub location: String,
    /// The digest of its content.
    pub sha256: String,
}

/// One CRD, as its source has it: before the spec's labels, annotations and protection.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LockedCrd {
    /// The versions that clients can use.
    pub served: Vec<String>,
    /// The version that objects are written in.
    pub storage: String,
    /// The digest of [`Crd::canonical`].
    pub sha256: String,
}

/// What a source gave, and the record of that for the lock.
#[derive(Debug)]
pub struct Fetched {
    /// The CRDs that `include` and `exclude` leave, by name.
    pub crds: Vec<Crd>,
    /// What the lock records of them.
    pub locked: LockedSource,
}

impl Fetched {
    /// Takes from the `crds` that were found in `files` those that `source` asks for, each once.
    pub fn new(
        source: &Source,
        version: Option<String>,
        files: Vec<LockedFile>,
        crds: Vec<Crd>,
    ) -> Result<Self, Vec<Diagnostic>> {
        let fault = |conflict: &Conflict| source.fault(&rules::CRD_CONFLICT, &conflict.message);
        let merged = Bundle::merge([(source.name.clone(), source.select(crds)?)])
            .map_err(|conflicts| conflicts.iter().map(fault).collect::<Vec<_>>())?;
        let crds: Vec<Crd> = merged.crds().cloned().collect();
        Ok(Self { locked: LockedSource::new(source, version, files, &crds), crds })
    }

    /// The finding that `source` gave other CRDs than `pins` has, if it did.
    pub fn departure_from(&self, pins: &LockedSource, source: &Source) -> Option<Diagnostic> {
        let now = &self.locked.crds;
        let changed = pins.crds.keys().filter(|name| now.get(*name) != pins.crds.get(*name));
        let added = now.keys().filter(|name| !pins.crds.contains_key(*name));
        let message = format!("it no longer gives what the lock says for {}", listed(changed.chain(added), "and"));
        (*now != pins.crds).then(|| source.fault(&rules::WRONG_DIGEST, message).help(rules::UPDATE_HELP))
    }

    /// The CRD of this name, and its digest.
    pub(crate) fn crd(&self, name: &str) -> Option<(&Crd, &str)> {
        Some((self.crds.iter().find(|crd| crd.name() == name)?, &self.locked.crds.get(name)?.sha256))
    }
}

impl Lock {
    /// A lock in the current format.
    pub(crate) fn new(sources: BTreeMap<String, LockedSource>) -> Self {
        Self { version: FORMAT, sources }
    }

    /// Reads a lock file.
    pub fn read(name: &str, bytes: Vec<u8>) -> Result<Self, Vec<Diagnostic>> {
        #[derive(Deserialize)]
        struct AnyFormat {
            version: u32,
        }
        let with_help = |faults: Vec<Diagnostic>| -> Vec<Diagnostic> {
            let help = "restore the lock file, or write it anew with `calicogen crds lock --update`";
            faults.into_iter().map(|fault| fault.help(help)).collect()
        };
        // serde_yaml copies what each alias stands for, so it only gets a text that has passed the core's limits.
        let file = typed::read::<AnyFormat>(name, bytes.clone()).map_err(with_help)?;
        if file.value.version != FORMAT {
            let message = format!("the lock has format {}, and this calicogen reads {FORMAT}", file.value.version);
            let place = file.origin.place(&Path::parse("version"));
            return Err(vec![
                Diagnostic::new(&rules::UNKNOWN_LOCK_FORMAT, message).at(place).help("upgrade calicogen"),
            ]);
        }
        let source = calicogen_core::Source::decode(name, bytes).map_err(|fault| vec![*fault])?;
        serde_yaml::from_str(source.text()).map_err(|error| {
            // The tree can name the key and its line as in every other file.
            let placed = typed::from_origin::<Self>(file.origin).err();
            let unplaced =
                || Diagnostic::new(&calicogen_core::codes::input::INVALID_VALUE, error.to_string()).in_file(name);
            with_help(placed.unwrap_or_else(|| vec![unplaced()]))
        })
    }

    /// The file's text.
    pub fn to_yaml(&self) -> String {
        // A lock holds only text, numbers, lists and maps, so writing it cannot fail.
        format!("{HEADER}{}", serde_yaml::to_string(self).unwrap_or_default())
    }

    /// The ways in which `spec` has changed since this lock was written. Files are not looked at.
    pub fn staleness(&self, spec: &Spec) -> Vec<Diagnostic> {
        let changed = spec.sources.values().filter_map(|source| {
            let reason = match self.sources.get(&source.name) {
                Some(locked) => locked.staleness(source)?,
                None => "is not in the lock".to_owned(),
            };
            Some(source.stale(&reason))
        });
        let removed = self.sources.keys().filter(|name| !spec.sources.contains_key(*name)).map(|name| {
            let message = format!("the lock is stale: it still holds the source `{name}`");
            Diagnostic::new(&rules::STALE_LOCK, message).at(spec.place("sources")).help(rules::UPDATE_HELP)
        });
        changed.chain(removed).collect()
    }
}

impl LockedSource {
    /// The record of `source`, which gave `crds` from `files`.
    pub fn new(source: &Source, version: Option<String>, files: Vec<LockedFile>, crds: &[Crd]) -> Self {
        Self {
            from: source.location.to_string(),
            settings_sha256: source.settings_sha256(),
            version,
            values_sha256: match &source.location {
                Location::Helm(chart) => Some(sha256(chart.values.to_string())),
                _ => None,
            },
            files,
            crds: crds.iter().map(|crd| (crd.name().to_owned(), LockedCrd::of(crd))).collect(),
        }
    }

    fn staleness(&self, source: &Source) -> Option<String> {
        if self.settings_sha256 != source.settings_sha256() {
            let moved = self.from != source.location.to_string();
            return Some(if moved { format!("was locked as {}", self.from) } else { "has other settings".to_owned() });
        }
        let (pinned, locked) = (source.sha256.as_ref()?, &self.files.first()?.sha256);
        (pinned != locked).then(|| format!("asks for the sha256 {pinned}, and the lock has {locked}"))
    }
}

impl LockedCrd {
    fn of(crd: &Crd) -> Self {
        Self {
            served: crd.served_versions().into_iter().map(str::to_owned).collect(),
            storage: crd.storage_version().to_owned(),
            sha256: sha256(crd.canonical()),
        }
    }

    /// The changes to `new` that show without the old CRD itself: those to its versions.
    pub(crate) fn changes_to(&self, new: &Crd) -> Vec<Change> {
        let mut changes = Vec::new();
        for name in &self.served {
            let change = |kind| Change::new(new.name(), Some(name), None, kind);
            match new.version(name) {
                Some(version) if version.is_served() => {}
                Some(_) => changes.push(change(ChangeKind::VersionUnserved)),
                None if *name == self.storage => {
                    changes.push(Change { effect: Effect::Refused, ..change(ChangeKind::VersionRemoved) });
                }
                None => changes.push(change(ChangeKind::VersionRemoved)),
            }
        }
        if self.storage != new.storage_version() {
            let moved = changes.push_mut(Change::new(new.name(), None, None, ChangeKind::StorageVersionChanged));
            moved.between(self.storage.as_str(), new.storage_version());
        }
        changes
    }
}
