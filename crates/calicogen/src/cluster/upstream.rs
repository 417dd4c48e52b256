//! Gets Calico's own manifests for an install, each verified by its digest.

use std::collections::BTreeMap;

use calicogen_cluster::{Layout, Mode, Survey, Upstream, rules};

use crate::download::{self, Downloader, Location, ReleaseFile, Sha256};
use crate::wording::{listed, quoted};
use crate::{Diagnostic, Settings, Version, yaml};

const OPERATOR_CRDS: &str = "operator-crds.yaml";
const PLAIN: &str = "calico.yaml";

/// How to install Calico.
#[derive(Debug, Clone, Default)]
pub struct Install {
    /// Without one: the mode that the cluster runs, else the operator.
    pub mode: Option<Mode>,
    /// A mirror or folder, in place of the release's URL.
    pub source: Option<Location>,
    /// Digests beside, or in place of, those built in.
    pub digests: Digests,
    /// A node that must be registered first.
    pub wait_for_node: Option<String>,
}

/// The digests that a user gives.
#[derive(Debug, Clone, Default)]
pub struct Digests {
    /// Of the main file: `tigera-operator.yaml`, or in manifest mode that of the cluster's layout.
    main: Option<Sha256>,
    by_file: BTreeMap<String, Sha256>,
}

/// Why Calico's manifests could not be had.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Download(#[from] download::Error),
    #[error("{0}; for any other version, give its digest with --sha256 {1}=DIGEST")]
    NoDigest(download::Error, &'static str),
    #[error("cannot use {0}: {1}")]
    Unusable(&'static str, String),
}

impl Error {
    /// Whether the file is not to be had, rather than that something failed.
    fn is_absence(&self) -> bool {
        use download::Error::{NotInSource, Offline, WrongDigest};
        matches!(self, Self::NoDigest(..) | Self::Download(NotInSource { .. } | Offline { .. } | WrongDigest { .. }))
    }
}

impl Digests {
    /// Adds the digest of `file`, or without one of the main file.
    pub fn add(&mut self, file: Option<&str>, digest: &str) -> Result<(), String> {
        let digest = digest.parse().map_err(|error: download::Error| error.to_string())?;
        match file {
            None => self.main = Some(digest),
            Some(file) if files().any(|known| known == file) => drop(self.by_file.insert(file.to_owned(), digest)),
            Some(file) => {
                return Err(format!("an install reads no file {}, only {}", quoted(file), listed(files(), "and")));
            }
        }
        Ok(())
    }

    /// The file `name` of `version` with its digest, and a warning if it comes from a branch instead of a release.
    ///
    /// Only the main file must have a digest. The operator can bring its CRDs itself, so one digest is all that a newer
    /// patch release needs.
    pub(super) fn file(
        &self,
        version: Version,
        name: &'static str,
        is_main: bool,
    ) -> Result<Option<(ReleaseFile, Option<Diagnostic>)>, Error> {
        if let Some(digest) = self.by_file.get(name).copied().or(self.main.filter(|_| is_main)) {
            return Ok(Some((ReleaseFile::pinned(&version.to_string(), name, digest), None)));
        }
        let file = match ReleaseFile::known(&version.to_string(), name) {
            Ok(known) => known,
            Err(unknown) if is_main => return Err(Error::NoDigest(unknown, name)),
            Err(_) => return Ok(None),
        };
        let message = format!(
            "Calico {version} was not tagged when this calicogen was built, so this is the manifest of its release \
             branch, with the image tags that the release is to have"
        );
        let help = format!("for the tagged release, give the digest of its {name} with --sha256");
        let note = (!file.is_tagged()).then(|| Diagnostic::new(&rules::VERSION_NOTE, message).help(help));
        Ok(Some((file, note)))
    }
}

/// Every file that an install may read.
pub(super) fn files() -> impl Iterator<Item = &'static str> {
    Layout::PUBLISHED.iter().filter_map(|layout| layout.manifest()).chain([OPERATOR_CRDS])
}

/// The version to suggest: the newest that Calico has tagged, of the `wanted` release if that has any.
pub(super) fn suggested_version(wanted: Option<Version>) -> String {
    let tagged = ReleaseFile::all().filter(ReleaseFile::is_tagged).filter_map(|file| file.version.parse().ok());
    let newest =
        tagged.max_by_key(|version: &Version| (wanted.is_some_and(|wanted| wanted.minor == version.minor), *version));
    newest.map(|version| version.to_string()).unwrap_or_default()
}

/// The objects to install, and a warning if they come from a branch instead of a release.
///
/// A run that a guard refuses anyway goes on without them if they are of no use or not to be had, so that the user
/// hears of the guard and not of a download.
pub(super) fn fetch(
    install: &Install,
    settings: &Settings,
    version: Version,
    survey: &Survey,
    downloader: &Downloader,
) -> Result<(Upstream, Option<Diagnostic>), Error> {
    let mode = install.mode.or(survey.mode).unwrap_or(Mode::Operator);
    let guards = survey.install_guards(settings, mode, version);
    let nothing = || (Upstream { version, mode, objects: Vec::new() }, None);
    if guards.iter().any(|guard| guard.code == rules::FOREIGN_INSTALL.code) {
        return Ok(nothing());
    }
    let fetch = |names| fetch_files(install, mode, version, names, downloader);
    let mut fetched = fetch(survey.files_to_install(mode, version));
    if fetched.as_ref().is_err_and(Error::is_absence) && survey.layout_to_install(mode).is_variant_of_plain() {
        // Such a cluster may well be an edited calico.yaml, with a mirror or a digest for that file alone.
        fetched = fetch(&[PLAIN]).or(fetched);
    }
    fetched.or_else(|error| if guards.is_empty() { Err(error) } else { Ok(nothing()) })
}

fn fetch_files(
    install: &Install,
    mode: Mode,
    version: Version,
    names: &[&'static str],
    downloader: &Downloader,
) -> Result<(Upstream, Option<Diagnostic>), Error> {
    let (mut objects, mut note) = (Vec::new(), None);
    for &name in names {
        let is_main = Some(&name) == names.last();
        let Some((file, untagged)) = install.digests.file(version, name, is_main)? else { continue };
        note = untagged.or(note);
        let bytes = downloader.fetch_release_file(&file, install.source.as_ref())?;
        let mut documents = yaml::read_values(name, bytes).map_err(|fault| Error::Unusable(name, fault.to_string()))?;
        documents.retain(|document| !document.is_null());
        if is_main && !documents.iter().any(|object| installs_calico(object, mode)) {
            return Err(Error::Unusable(name, format!("it is not Calico's manifest for the {mode} mode")));
        }
        objects.append(&mut documents);
    }
    Ok((Upstream { version, mode, objects }, note))
}

fn installs_calico(object: &serde_json::Value, mode: Mode) -> bool {
    let (kind, name) = match mode {
        Mode::Operator => ("Deployment", "tigera-operator"),
        Mode::Manifest => ("DaemonSet", "calico-node"),
    };
    object["kind"] == kind && object["metadata"]["name"] == name
}
