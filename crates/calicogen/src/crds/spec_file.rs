//! A spec on disk, with its lock beside it.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use calicogen_bundle::spec::Source;
use calicogen_bundle::{Bundle, Fetched, Lock, LockedSource, Locking, Spec, Update, rules};
use calicogen_core::Diagnostic;

use super::fetch::Fetch;
use super::fetcher::Fetcher;
use super::{Error, Result};
use crate::download::{self, Location};

/// A bundle spec that has been read and checked.
pub struct SpecFile<'a> {
    pub(super) spec: Spec,
    fetcher: &'a Fetcher,
    path: PathBuf,
}

impl<'a> SpecFile<'a> {
    /// Reads the spec at `path`. Its sources will be fetched by `fetcher`.
    pub fn open(path: &Path, fetcher: &'a Fetcher) -> Result<Self> {
        let bytes = fetcher.read(&Location::Path(path.to_owned()))?;
        Self::from_bytes(path, bytes, fetcher)
    }

    pub(super) fn from_bytes(path: &Path, bytes: Vec<u8>, fetcher: &'a Fetcher) -> Result<Self> {
        Ok(Self { spec: Spec::read(&path.display().to_string(), bytes)?, fetcher, path: path.to_owned() })
    }

    /// `SPEC.lock`.
    pub fn lock_path(&self) -> PathBuf {
        self.path.with_added_extension("lock")
    }

    /// The CRDs of a target, exactly as the lock pins them. Only that target's sources are fetched.
    pub fn build(&self, target: &str) -> Result<Bundle> {
        let sources = self.spec.sources_of(target).map_err(|fault| *fault)?;
        let Some(lock) = self.read_lock()? else {
            let message = format!("the spec is not locked: there is no {}", self.lock_path().display());
            let fault = Diagnostic::new(&rules::STALE_LOCK, message).in_file(&self.path.display().to_string());
            return Err(fault.help("run `calicogen crds lock`, and commit the lock file").into());
        };
        let stale = lock.staleness(&self.spec);
        if !stale.is_empty() {
            return Err(stale.into());
        }
        let fetched = self.fetch(sources, |source| lock.sources.get(&source.name))?;
        Ok(self.spec.assemble(fetched.into_iter().map(|(name, fetched)| (name, fetched.crds)).collect())?)
    }

    /// Fetches every source into the cache and works out the lock. [`SpecFile::write_lock`] writes it.
    pub fn lock(&self, update: &Update) -> Result<Locking> {
        let (old, unreadable) = match self.read_lock() {
            Err(Error::Findings(faults)) if *update == Update::All && is_replaceable(&faults) => {
                let message = "the old lock cannot be read, so nothing is compared with it";
                let warning = Diagnostic::new(&rules::OLD_CRDS_UNAVAILABLE, message);
                (None, Some(warning.in_file(&self.lock_path().display().to_string())))
            }
            other => (other?, None),
        };
        if let Some(old) = &old {
            update.check(&self.spec, old)?;
        }
        let pins = |source: &Source| old.as_ref()?.sources.get(&source.name).filter(|_| !update.covers(&source.name));
        let fetched = self.fetch(self.spec.sources.values(), pins)?;
        let recall =
            |source: &Source, old: &LockedSource, wanted: &[&str]| self.fetch_of(source, None).recall(old, wanted);
        let mut locking = Locking::new(&self.spec, old.as_ref(), &fetched, &recall);
        locking.warnings.extend(unreadable);
        Ok(locking)
    }

    /// Replaces the lock file in one step.
    pub fn write_lock(&self, lock: &Lock) -> Result<()> {
        Ok(crate::files::write(&self.lock_path(), lock.to_yaml().as_bytes())?)
    }

    fn read_lock(&self) -> Result<Option<Lock>> {
        let path = self.lock_path();
        match self.fetcher.downloader.fetch(&Location::Path(path.clone()), None) {
            Ok(bytes) => Ok(Some(Lock::read(&path.display().to_string(), bytes)?)),
            Err(download::Error::Read { cause, .. }) if cause.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(Error::failed(error)),
        }
    }

    /// Fetches each source, held to its pins if it has any, and reports the faults of all.
    fn fetch<'s>(
        &'s self,
        sources: impl IntoIterator<Item = &'s Source>,
        pins: impl Fn(&Source) -> Option<&'s LockedSource>,
    ) -> Result<BTreeMap<String, Fetched>> {
        let fetch = |source: &'s Source| Ok((source.name.clone(), self.fetch_of(source, pins(source)).run()?));
        Ok(Error::gather(sources.into_iter().map(fetch))?.into_iter().collect())
    }

    fn fetch_of<'s>(&'s self, source: &'s Source, pins: Option<&'s LockedSource>) -> Fetch<'s> {
        let Fetcher { downloader, mirror, repair } = self.fetcher;
        let folder = self.path.parent().unwrap_or(Path::new(""));
        Fetch { source, pins, folder, downloader, mirror: mirror.as_ref(), repair: *repair }
    }
}

/// A lock with a merge conflict in it can be written anew; one from a later calicogen must not be.
fn is_replaceable(faults: &[Diagnostic]) -> bool {
    faults.iter().all(|fault| fault.code != rules::UNKNOWN_LOCK_FORMAT.code)
}
