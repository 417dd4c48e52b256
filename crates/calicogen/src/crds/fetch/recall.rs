//! The CRDs that a lock pinned before an update.

use std::collections::BTreeMap;

use calicogen_bundle::spec::{Base, Location as SourceLocation};
use calicogen_bundle::{Crd, LockedFile, LockedSource, read_crds, sha256};

use super::source::Fetch;
use crate::download::{Location, ReleaseFile};

impl Fetch<'_> {
    /// Those of the `old` CRDs that can still be had, by digest: from the cache, or by fetching the old pins again.
    ///
    /// Failures are not reported, since the caller sees what is missing. A CRD counts only if it has the old digest.
    pub(in crate::crds) fn recall(&self, old: &LockedSource, wanted: &[&str]) -> BTreeMap<String, Crd> {
        let cached = |digest: &&str| Some(((*digest).to_owned(), self.cached_crd(digest).ok()??));
        let mut found: BTreeMap<String, Crd> = wanted.iter().filter_map(cached).collect();
        if found.len() < wanted.len() {
            found.extend(self.fetch_again(old).into_iter().map(|crd| (sha256(crd.canonical()), crd)));
        }
        found
    }

    fn fetch_again(&self, old: &LockedSource) -> Vec<Crd> {
        let files = old.files.iter().filter_map(|file| self.old_file(old, file));
        match (&self.source.location, &old.version) {
            (SourceLocation::Kustomize(Base::Git { repository, path, .. }), Some(commit)) => {
                self.build_revision(repository, commit, path).map(|(_, crds)| crds).unwrap_or_default()
            }
            (SourceLocation::Helm(chart), _) => {
                files.flat_map(|archive| self.render_archive(chart, &archive).unwrap_or_default()).collect()
            }
            _ => files.flat_map(|bytes| read_crds("", bytes).unwrap_or_default()).collect(),
        }
    }

    fn old_file(&self, old: &LockedSource, file: &LockedFile) -> Option<Vec<u8>> {
        let digest = self.digest(&file.sha256).ok()?;
        if file.location.starts_with("oci://") {
            let cached = self.cached(digest).ok().flatten();
            return cached.or_else(|| Some(self.pull(&file.location, Some(digest)).ok()?.0.bytes));
        }
        let location = match (&self.source.location, self.locate(&file.location).ok()?) {
            (SourceLocation::Calico { mirror, .. }, _) if file.location.starts_with("https://") => {
                let name = file.location.rsplit('/').next()?;
                let mirror = self.mirror.cloned().or_else(|| self.locate(mirror.as_ref()?).ok());
                let release_file = ReleaseFile::pinned(old.version.as_ref()?, name, digest);
                return self.downloader.fetch_release_file(&release_file, mirror.as_ref()).ok();
            }
            (_, Location::Url(url)) => match self.current_url() {
                Some(Location::Url(current)) => Location::Url(url.with_credentials_of(&current)),
                _ => Location::Url(url),
            },
            (_, path) => path,
        };
        self.download(&location, Some(digest)).ok()
    }

    /// The lock holds no credentials, so an old URL borrows those of the spec.
    fn current_url(&self) -> Option<Location> {
        let written = match &self.source.location {
            SourceLocation::Urls(urls) => urls.first()?,
            SourceLocation::Helm(chart) => chart.repo.as_ref().unwrap_or(&chart.chart),
            _ => return None,
        };
        self.locate(written).ok()
    }
}
