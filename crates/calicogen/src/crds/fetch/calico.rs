//! A file of a Calico release, whose digest is built in.

use calicogen_bundle::Fetched;

use super::source::{Fetch, File};
use crate::crds::{Error, Result};
use crate::download::{Location, ReleaseFile};

impl Fetch<'_> {
    pub(super) fn calico(&self, version: &str, manifest: &str, mirror: Option<&str>) -> Result<Fetched> {
        let mirror: Option<Location> = match self.mirror {
            Some(given) => Some(given.clone()),
            None => mirror.map(|written| self.locate(written)).transpose()?,
        };
        let candidates = self.candidates(version, manifest)?;
        let cached = match candidates.first() {
            Some(newest) => self.cached(newest.sha256)?.map(|bytes| (newest, bytes)),
            None => None,
        };
        let (release_file, bytes) = match cached {
            Some(found) => found,
            None => self.downloader.fetch_newest(&candidates, mirror.as_ref()).map_err(|error| self.failed(&error))?,
        };
        self.keep(&bytes)?;
        self.read_files(vec![File { location: release_file.url(), bytes }], Some(release_file.version.clone()))
    }

    /// The files that would do, newest first. A mirror need not have a release's newest patch.
    fn candidates(&self, version: &str, manifest: &str) -> Result<Vec<ReleaseFile>> {
        let version = self.pins.and_then(|pins| pins.version.as_deref()).unwrap_or(version);
        let mut known = ReleaseFile::matching(version, manifest);
        let Some(digest) = self.expected(0)? else {
            return match ReleaseFile::known(version, manifest) {
                Ok(_) => Ok(known),
                Err(unknown) => Err(self.unknown_release(&unknown.to_string())),
            };
        };
        known.retain(|file| file.sha256 == digest);
        match version.split('.').count() {
            _ if !known.is_empty() => Ok(known),
            3 => Ok(vec![ReleaseFile::pinned(version, manifest, digest)]),
            _ => Err(self.unknown_release(&format!("no known patch of Calico {version} has that sha256"))),
        }
    }

    fn unknown_release(&self, message: &str) -> Error {
        let fault = self.source.fault(&calicogen_core::codes::input::INVALID_VALUE, message);
        fault.help("any other release needs its exact version and the file's `sha256`").into()
    }
}
