//! A Helm chart, from a repository, a URL or the disk, rendered by `helm template`.

use calicogen_host::process::Output;
use std::fs;
use std::path::Path;
use std::process::Command;

use calicogen_bundle::spec::Chart;
use calicogen_bundle::{Crd, Fetched, IndexedChart, read_crds};
use calicogen_core::secret;
use calicogen_host::download::{self, Location, Sha256};

use super::source::{Fetch, File};
use super::tool::scratch;
use crate::crds::{Error, Result};
use crate::load::files_under;

impl Fetch<'_> {
    pub(super) fn chart(&self, chart: &Chart) -> Result<Fetched> {
        let archive = match (&chart.repo, self.locate(&chart.chart)?) {
            (Some(repo), _) => self.archive_from_repository(repo, chart)?,
            (None, Location::Path(folder)) if folder.is_dir() => return self.chart_in_folder(chart, &folder),
            (None, Location::Path(_)) => self.local_file(&chart.chart)?,
            (None, url) => self.remote_file(&url, 0)?,
        };
        let render = || self.render_archive(chart, &archive.bytes);
        self.cached_or(|| self.finish(render()?, chart.version.clone(), vec![archive.locked()]))
    }

    fn chart_in_folder(&self, chart: &Chart, folder: &Path) -> Result<Fetched> {
        let paths = files_under(folder, |_| true).map_err(|error| self.unavailable(error.to_string()))?;
        let tree = self.local_tree(&chart.chart, &paths)?;
        self.cached_or(|| self.finish(self.render(chart, folder)?, None, tree))
    }

    pub(super) fn render_archive(&self, chart: &Chart, bytes: &[u8]) -> Result<Vec<Crd>> {
        let folder = scratch()?;
        let path = folder.path().join("chart.tgz");
        fs::write(&path, bytes).map_err(|cause| Error::cannot("write", &path, cause))?;
        self.render(chart, &path)
    }

    /// Only `template --include-crds` finds both the CRDs under `crds/` and those under `templates/`.
    fn render(&self, chart: &Chart, path: &Path) -> Result<Vec<Crd>> {
        let folder = scratch()?;
        let values = folder.path().join("values.json");
        fs::write(&values, chart.values.to_string()).map_err(|cause| Error::cannot("write", &values, cause))?;
        let path = std::path::absolute(path).map_err(|cause| Error::cannot("find", path, cause))?;
        let mut helm = Command::new("helm");
        helm.args(["template", "--include-crds", "--skip-tests", "--namespace", &chart.namespace]);
        helm.args(chart.kube_version.iter().flat_map(|version| ["--kube-version", version]));
        helm.arg("--values").arg(values).args(["--", &chart.release]).arg(path);
        Ok(read_crds(&format!("<helm template of {}>", self.source.name), self.run_tool(helm)?.stdout)?)
    }

    fn archive_from_repository(&self, repo: &str, chart: &Chart) -> Result<File> {
        let expected = self.expected(0)?;
        if let Some(locked) = self.pins.and_then(|pins| pins.files.first())
            && let Some(bytes) = self.cached(self.digest(&locked.sha256)?)?
        {
            return Ok(File { location: locked.location.clone(), bytes });
        }
        let version = chart.version.as_deref().unwrap_or_default();
        let archive = if repo.starts_with("oci://") {
            self.pull(&format!("{}/{}:{version}", repo.trim_end_matches('/'), chart.chart), expected)?.0
        } else {
            self.download_listed(repo, &chart.chart, version, expected)?
        };
        self.keep(&archive.bytes)?;
        Ok(archive)
    }

    fn download_listed(&self, repo: &str, name: &str, version: &str, expected: Option<Sha256>) -> Result<File> {
        let root = self.locate(repo)?;
        let index = root.join("index.yaml");
        let listing = self.downloader.fetch_uncached(&index).map_err(|error| self.failed(&error))?;
        let entry = IndexedChart::find(listing, name, version)
            .map_err(|reason| self.unavailable(format!("{index} {reason}")))?;
        let listed_digest: Option<Sha256> =
            entry.digest.and_then(|digest| digest.trim_start_matches("sha256:").parse().ok());
        if entry.url.starts_with("oci://") {
            let is_tagged = entry.url.rsplit('/').next().is_some_and(|name| name.contains(':'));
            let reference = if is_tagged { entry.url } else { format!("{}:{version}", entry.url) };
            let (File { location, bytes }, report) = self.pull(&reference, expected)?;
            // An index may give the digest of the registry's manifest, which helm verifies and prints.
            let of_archive = listed_digest.filter(|digest| !report.contains(&format!("Digest: sha256:{digest}")));
            let bytes = download::verify(bytes, &location, of_archive.filter(|_| expected.is_none()).as_ref());
            return Ok(File { location, bytes: bytes.map_err(|error| self.failed(&error))? });
        }
        let (location, written) = match (self.locate(&entry.url)?, &root) {
            (Location::Url(url), Location::Url(root)) => (Location::Url(url.with_credentials_of(root)), None),
            (url @ Location::Url(_), Location::Path(_)) => (url, None),
            (Location::Path(_), Location::Url(root)) => (Location::Url(root.resolve(&entry.url)), None),
            (Location::Path(_), Location::Path(_)) => {
                (root.join(&entry.url), Some(format!("{}/{}", repo.trim_end_matches('/'), entry.url)))
            }
        };
        let bytes = self.download(&location, expected.or(listed_digest))?;
        Ok(File { location: written.unwrap_or_else(|| location.to_string()), bytes })
    }

    /// The archive at `oci://HOST/PATH:TAG`, and what helm printed. Helm uses the logins that it has stored.
    pub(super) fn pull(&self, reference: &str, expected: Option<Sha256>) -> Result<(File, String)> {
        let location = secret::strip_url(reference);
        self.need_network(&location)?;
        let folder = scratch()?;
        let mut helm = Command::new("helm");
        helm.args(["pull", "--destination"]).arg(folder.path());
        // Older releases of helm take no tag in the reference. A tag has `_` where its version has `+`.
        let tagged = reference.rsplit_once(':').filter(|(name, _)| !name.ends_with("@sha256"));
        helm.args(tagged.map(|(_, tag)| format!("--version={}", tag.replace('_', "+"))));
        let reference = tagged.map_or(reference, |(name, _)| name);
        // As for container images, a registry on this machine needs no TLS.
        let as_http = Location::parse(&reference.replacen("oci", "http", 1));
        if matches!(as_http, Ok(Location::Url(url)) if url.is_loopback()) {
            helm.arg("--plain-http");
        }
        helm.args(["--", reference]);
        let Output { stdout, stderr, .. } = self.run_tool(helm)?;
        let pulled = files_under(folder.path(), |_| true).ok().and_then(|mut paths| paths.pop());
        let bytes = self.read(&pulled.ok_or_else(|| self.unavailable("`helm pull` wrote no archive"))?)?;
        let bytes = download::verify(bytes, &location, expected.as_ref()).map_err(|error| self.failed(&error))?;
        Ok((File { location, bytes }, String::from_utf8_lossy(&[stdout, stderr].concat()).into_owned()))
    }
}
