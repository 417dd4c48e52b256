//! Fetches a file from the cache, the disk or the network, and verifies it.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::cache::Cache;
use super::digest::Sha256;
use super::error::Error;
use super::http::{self, Limits, Observer, Progress};
use super::location::{Location, Url};
use super::releases::ReleaseFile;

/// Fetches files. It starts no thread that outlives a call.
pub struct Downloader {
    cache: Option<Cache>,
    offline: bool,
    limits: Limits,
    observer: Observer,
}

impl Default for Downloader {
    fn default() -> Self {
        Self::new()
    }
}

impl Downloader {
    /// A downloader with the user's cache (see [`Cache::from_env`]), offline if `CALICOGEN_OFFLINE` is `1` or `true`.
    pub fn new() -> Self {
        let offline = std::env::var("CALICOGEN_OFFLINE").is_ok_and(|value| matches!(value.as_str(), "1" | "true"));
        Self { cache: Cache::from_env(), offline, limits: Limits::default(), observer: Box::new(|_| {}) }
    }

    /// Uses this cache instead of the user's.
    pub fn with_cache(mut self, cache: Cache) -> Self {
        self.cache = Some(cache);
        self
    }

    /// With `true`, never uses the network: a URL that is not in the cache is an error.
    pub fn offline(mut self, offline: bool) -> Self {
        self.offline |= offline;
        self
    }

    /// Replaces the default bounds on time and size.
    pub fn with_limits(mut self, limits: Limits) -> Self {
        self.limits = limits;
        self
    }

    /// Reports each step of a download to `observer`.
    pub fn on_progress(mut self, observer: impl Fn(Progress<'_>) + Send + Sync + 'static) -> Self {
        self.observer = Box::new(observer);
        self
    }

    /// The cache in use. There is none when no folder for it is known.
    pub fn cache(&self) -> Option<&Cache> {
        self.cache.as_ref()
    }

    /// Whether the network is out of bounds.
    pub fn is_offline(&self) -> bool {
        self.offline
    }

    /// The file's bytes, which have the digest `expected` if one is given.
    ///
    /// A URL with a digest is answered from the cache when it can be; a damaged entry is downloaded again.
    /// A path is always read, so that an edit to it is noticed.
    pub fn fetch(&self, location: &Location, expected: Option<&Sha256>) -> Result<Vec<u8>, Error> {
        match location {
            Location::Path(path) => verify(self.read(path)?, location, expected),
            Location::Url(url) => self.fetch_url(url, expected),
        }
    }

    /// The file's bytes as they are now. For what changes too often to be worth keeping, such as an index.
    pub fn fetch_uncached(&self, location: &Location) -> Result<Vec<u8>, Error> {
        match location {
            Location::Path(path) => self.read(path),
            Location::Url(url) if self.offline => Err(Error::Offline { location: url.to_string() }),
            Location::Url(url) => http::get(url, &self.limits, &self.observer),
        }
    }

    /// The first of `candidates` that `source` has. They are copies of one file from several patch releases.
    pub fn fetch_newest<'a>(
        &self,
        candidates: &'a [ReleaseFile],
        source: Option<&Location>,
    ) -> Result<(&'a ReleaseFile, Vec<u8>), Error> {
        let mut first_failure = None;
        for file in candidates {
            match self.fetch_release_file(file, source) {
                Err(error @ (Error::NotInSource { .. } | Error::WrongDigest { .. })) if source.is_some() => {
                    first_failure.get_or_insert(error);
                }
                result => return result.map(|bytes| (file, bytes)),
            }
        }
        Err(first_failure.unwrap_or_else(|| Error::NotInSource { file: "a release's file".into(), tried: Vec::new() }))
    }

    /// One file of a Calico release, from `source` or else from the release's own URL.
    ///
    /// `source` is a mirror or a folder, in any of the layouts of [`ReleaseFile::places_under`].
    pub fn fetch_release_file(&self, file: &ReleaseFile, source: Option<&Location>) -> Result<Vec<u8>, Error> {
        let Some(root) = source else {
            return self.fetch(&Location::parse(&file.url())?, Some(&file.sha256));
        };
        let places = file.places_under(root);
        let mut wrong_file = None;
        for place in &places {
            match self.fetch(place, Some(&file.sha256)) {
                Err(error) if error.is_absence() => {}
                // A root may hold several releases, so the right file can still be at a later place.
                Err(error @ (Error::WrongDigest { .. } | Error::WebPage { .. })) => {
                    wrong_file.get_or_insert(error);
                }
                result => return result,
            }
        }
        Err(wrong_file.unwrap_or_else(|| Error::NotInSource {
            file: format!("{} of Calico {}", file.name, file.version),
            tried: places.iter().map(Location::to_string).collect(),
        }))
    }

    fn fetch_url(&self, url: &Url, expected: Option<&Sha256>) -> Result<Vec<u8>, Error> {
        let cached = match (&self.cache, expected) {
            (Some(cache), Some(digest)) => cache.get(digest),
            _ => Ok(None),
        };
        let damage = match cached {
            Ok(Some(bytes)) => return Ok(bytes),
            Ok(None) => None,
            Err(damage) => Some(damage),
        };
        if self.offline {
            return Err(damage.unwrap_or_else(|| Error::Offline { location: url.to_string() }));
        }
        let downloaded = http::get(url, &self.limits, &self.observer).map_err(|cause| match damage {
            Some(damage) => Error::NotRepaired { damage: Box::new(damage), cause: Box::new(cause) },
            None => cause,
        })?;
        let bytes = verify(downloaded, url, expected)?;
        if let Some(cache) = &self.cache {
            // A read-only home must not fail a good download. A caller that needs the entry uses `Cache::put`.
            let _ = cache.put(&bytes);
        }
        Ok(bytes)
    }

    fn read(&self, path: &Path) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(self.limits.bytes.saturating_add(1)).read_to_end(&mut bytes))
            .map_err(|cause| Error::Read { path: path.to_owned(), cause })?;
        if bytes.len() as u64 > self.limits.bytes {
            return Err(Error::TooLarge { location: path.display().to_string(), limit: self.limits.bytes });
        }
        Ok(bytes)
    }
}

/// Passes `bytes` on if they have the digest `expected`, or if none is expected.
pub fn verify(bytes: Vec<u8>, location: &impl ToString, expected: Option<&Sha256>) -> Result<Vec<u8>, Error> {
    let Some(&expected) = expected else { return Ok(bytes) };
    let actual = Sha256::of(&bytes);
    if actual != expected {
        return Err(Error::WrongDigest { location: location.to_string(), expected, actual, size: bytes.len() });
    }
    Ok(bytes)
}
