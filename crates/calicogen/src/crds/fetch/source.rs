//! One source being fetched, and the cache and digest checks that all kinds of source share.

use std::path::Path;

use calicogen_bundle::spec::{Base, Location as SourceLocation, Source};
use calicogen_bundle::{Crd, Fetched, LockedFile, LockedSource, read_crds, rules};

use crate::crds::{Error, Result};
use crate::download::{self, Downloader, Location, Sha256};

/// One source, and all that is needed to fetch it.
pub(in crate::crds) struct Fetch<'a> {
    pub(in crate::crds) source: &'a Source,
    /// What it must give. Without this, whatever it gives now is taken.
    pub(in crate::crds) pins: Option<&'a LockedSource>,
    /// The spec's folder.
    pub(in crate::crds) folder: &'a Path,
    pub(in crate::crds) downloader: &'a Downloader,
    /// Replaces the `mirror` of a Calico source.
    pub(in crate::crds) mirror: Option<&'a Location>,
    /// Whether a damaged cache entry is fetched again, rather than reported.
    pub(in crate::crds) repair: bool,
}

/// A file's place as the lock writes it, and its content.
pub(super) struct File {
    pub(super) location: String,
    pub(super) bytes: Vec<u8>,
}

impl File {
    pub(super) fn locked(&self) -> LockedFile {
        LockedFile { location: self.location.clone(), sha256: Sha256::of(&self.bytes).to_string() }
    }
}

impl Fetch<'_> {
    pub(in crate::crds) fn run(&self) -> Result<Fetched> {
        let fetched = match &self.source.location {
            SourceLocation::Path(path) => self.local_files(path),
            SourceLocation::Urls(urls) => self.urls(urls),
            SourceLocation::Calico { version, manifest, mirror } => self.calico(version, manifest, mirror.as_deref()),
            SourceLocation::Helm(chart) => self.chart(chart),
            SourceLocation::Kustomize(Base::Local(path)) => self.local_base(path),
            SourceLocation::Kustomize(Base::Git { repository, revision, path }) => {
                self.git_base(repository, revision, path)
            }
        }?;
        if let Some(fault) = self.pins.and_then(|pins| fetched.departure_from(pins, self.source)) {
            return Err(fault.into());
        }
        for crd in &fetched.crds {
            self.keep(crd.canonical().as_bytes())?;
        }
        Ok(fetched)
    }

    fn urls(&self, urls: &[String]) -> Result<Fetched> {
        let files = urls.iter().enumerate().map(|(index, url)| self.remote_file(&self.locate(url)?, index));
        self.read_files(files.collect::<Result<_>>()?, None)
    }

    /// The source's file at `index`, from the cache or else downloaded into it.
    pub(super) fn remote_file(&self, url: &Location, index: usize) -> Result<File> {
        let (expected, location) = (self.expected(index)?, url.to_string());
        if let Some(digest) = expected
            && let Some(bytes) = self.cached(digest)?
        {
            return Ok(File { location, bytes });
        }
        let bytes = self.download(url, expected)?;
        self.keep(&bytes)?;
        Ok(File { location, bytes })
    }

    pub(super) fn read_files(&self, files: Vec<File>, version: Option<String>) -> Result<Fetched> {
        let locked = files.iter().map(File::locked).collect();
        let read = |file: File| Ok(read_crds(&self.shown(&file.location), file.bytes)?);
        let crds = Error::gather(files.into_iter().map(read))?.into_iter().flatten().collect();
        self.finish(crds, version, locked)
    }

    pub(super) fn finish(&self, crds: Vec<Crd>, version: Option<String>, files: Vec<LockedFile>) -> Result<Fetched> {
        Ok(Fetched::new(self.source, version, files, crds)?)
    }

    /// The pinned CRDs if the cache has them all, and else what `render` makes with helm or kustomize.
    pub(super) fn cached_or(&self, render: impl FnOnce() -> Result<Fetched>) -> Result<Fetched> {
        let Some(pins) = self.pins else { return render() };
        let cached = pins.crds.values().map(|pinned| self.cached_crd(&pinned.sha256));
        let Some(crds) = cached.map(Result::transpose).collect::<Option<Result<Vec<Crd>>>>().transpose()? else {
            return render();
        };
        Ok(Fetched { locked: LockedSource::new(self.source, pins.version.clone(), pins.files.clone(), &crds), crds })
    }

    /// The digest that the source's file at `index` must have: the lock's, or else the spec's.
    pub(super) fn expected(&self, index: usize) -> Result<Option<Sha256>> {
        let pinned = self.pins.and_then(|pins| pins.files.get(index)).map(|file| &file.sha256);
        pinned.or(self.source.sha256.as_ref()).map(|text| self.digest(text)).transpose()
    }

    pub(super) fn digest(&self, text: &str) -> Result<Sha256> {
        text.parse().map_err(|error| self.failed(&error))
    }

    pub(super) fn locate(&self, text: &str) -> Result<Location> {
        Ok(Location::parse(text).map_err(|error| self.failed(&error))?.relative_to(self.folder))
    }

    /// A location of the lock as the user would write it from the working folder.
    pub(super) fn shown(&self, location: &str) -> String {
        self.locate(location).map_or_else(|_| location.to_owned(), |location| location.to_string())
    }

    pub(super) fn download(&self, location: &Location, expected: Option<Sha256>) -> Result<Vec<u8>> {
        self.downloader.fetch(location, expected.as_ref()).map_err(|error| self.failed(&error))
    }

    pub(super) fn cached(&self, digest: Sha256) -> Result<Option<Vec<u8>>> {
        match self.downloader.cache().map_or(Ok(None), |cache| cache.get(&digest)) {
            Err(_) if self.repair => Ok(None),
            found => found.map_err(|error| self.failed(&error)),
        }
    }

    pub(super) fn cached_crd(&self, digest: &str) -> Result<Option<Crd>> {
        let bytes = self.cached(self.digest(digest)?)?;
        // A float of many digits may not read back as it was written. Such a CRD is made anew instead.
        let read = |bytes: Vec<u8>| {
            Crd::new(serde_json::from_slice(&bytes).ok()?).ok().filter(|crd| crd.canonical().as_bytes() == bytes)
        };
        Ok(bytes.and_then(read))
    }

    /// Puts bytes into the cache. That may fail, except while a new lock is made, which promises offline builds.
    pub(super) fn keep(&self, bytes: &[u8]) -> Result<()> {
        let is_needed = self.pins.is_none() && !matches!(self.source.location, SourceLocation::Path(_));
        match self.downloader.cache().map(|cache| cache.put(bytes)) {
            Some(Err(error)) if is_needed => Err(Error::failed(error)),
            None if is_needed => Err(Error::Failed("there is no folder for the cache: set CALICOGEN_CACHE_DIR".into())),
            _ => Ok(()),
        }
    }

    pub(super) fn need_network(&self, what: &str) -> Result<()> {
        if self.downloader.is_offline() {
            return Err(self.failed(&download::Error::Offline { location: what.to_owned() }));
        }
        Ok(())
    }

    pub(super) fn unavailable(&self, message: impl AsRef<str>) -> Error {
        self.source.fault(&rules::SOURCE_UNAVAILABLE, message).into()
    }

    pub(super) fn failed(&self, error: &download::Error) -> Error {
        use download::Error::{DamagedCache, NotRepaired, Offline, WrongDigest};
        let (rule, help) = match error {
            WrongDigest { .. } if self.source.sha256.is_none() && self.pins.is_some() => {
                (&rules::WRONG_DIGEST, "if you expect the change, accept it with `calicogen crds lock --update`")
            }
            WrongDigest { .. } => (&rules::WRONG_DIGEST, "find out why before you trust the new digest"),
            DamagedCache { .. } | NotRepaired { .. } => {
                (&rules::DAMAGED_CACHE, "`calicogen crds lock` fetches it again, where the source can be reached")
            }
            Offline { .. } => (&rules::SOURCE_UNAVAILABLE, "`calicogen crds lock` fills the cache"),
            _ => return self.unavailable(error.to_string()),
        };
        self.source.fault(rule, error.to_string()).help(help).into()
    }
}
