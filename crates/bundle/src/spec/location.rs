//! Where a source's CRDs come from.

use std::fmt;

use calicogen_core::secret::{self, strip_credentials};
use serde_json::{Value, json};

use super::raw::{self, TextOr};

/// The file of a Calico release that holds the CRDs of the operator and of Calico's storage.
pub const CALICO_MANIFEST: &str = "operator-crds.yaml";

/// Where a source's CRDs come from. Paths start at the spec's folder. It prints without credentials.
#[derive(Clone, Debug, PartialEq)]
pub enum Location {
    /// A file, or the YAML and JSON files of a folder and those below it.
    Path(String),
    /// One or more URLs.
    Urls(Vec<String>),
    /// The CRDs that `helm template` renders from a chart.
    Helm(Chart),
    /// A kustomize base.
    Kustomize(Base),
    /// A file of a Calico release.
    Calico {
        /// Such as `3.32` or `3.32.1`.
        version: String,
        /// The file's name under `manifests/` in the release.
        manifest: String,
        /// A URL or folder to take it from. The digest pins the file, so this is no part of the lock.
        mirror: Option<String>,
    },
}

/// A Helm chart and how it is rendered.
#[derive(Clone, Debug, PartialEq)]
pub struct Chart {
    /// An HTTP or OCI repository. Without one, `chart` is a folder, or the path or URL of an archive.
    pub repo: Option<String>,
    /// Its name in the repository.
    pub chart: String,
    /// Its exact version in the repository.
    pub version: Option<String>,
    /// A map, with sorted keys.
    pub values: Value,
    /// The Helm release name that templates see.
    pub release: String,
    /// The namespace that templates see.
    pub namespace: String,
    /// The Kubernetes version that templates see.
    pub kube_version: Option<String>,
}

/// A kustomize base.
#[derive(Clone, Debug, PartialEq)]
pub enum Base {
    /// A folder on this machine, relative to the spec's.
    Local(String),
    /// A folder in a git repository.
    Git {
        /// The repository, as git takes it.
        repository: String,
        /// A commit, or a tag or branch that the lock pins to one.
        revision: String,
        /// The folder within the repository.
        path: String,
    },
}

/// An error in a source: the key that it is at, and the message.
pub(super) type FieldError = (&'static str, String);

impl Location {
    /// `values` are those under `helm`, if any.
    pub(super) fn new(source: &mut raw::Source, values: Value) -> Result<Self, FieldError> {
        let is_calico = source.calico.is_some();
        for (key, is_set) in [("manifest", source.manifest.is_some()), ("mirror", source.mirror.is_some())] {
            if is_set && !is_calico {
                return Err((key, format!("`{key}` goes only with `calico`")));
            }
        }
        let manifest = source.manifest.take().unwrap_or_else(|| CALICO_MANIFEST.to_owned());
        let written = [
            source.file.take().map(|path| Self::path("file", path)),
            source.folder.take().map(|path| Self::path("folder", path)),
            source.url.take().map(Self::urls),
            source.helm.take().map(|helm| Chart::new(helm, values).map(Self::Helm)),
            source.kustomize.take().map(|base| Base::new(base).map(Self::Kustomize)),
            source.calico.take().map(|version| Ok(Self::Calico { version, manifest, mirror: source.mirror.take() })),
        ];
        let mut locations = written.into_iter().flatten();
        match (locations.next(), locations.next()) {
            (Some(location), None) => location,
            _ => Err(("", "a source has exactly one of file, folder, url, helm, kustomize and calico".to_owned())),
        }
    }

    fn path(key: &'static str, path: String) -> Result<Self, FieldError> {
        match path.as_str() {
            "" => Err((key, format!("`{key}` is empty"))),
            url if url.contains("://") => Err((key, format!("`{key}` takes a path; a URL goes under `url`"))),
            _ => Ok(Self::Path(path)),
        }
    }

    fn urls(written: TextOr<Vec<String>>) -> Result<Self, FieldError> {
        let urls = match written {
            TextOr::Text(url) => vec![url],
            TextOr::Full(urls) => urls,
        };
        if urls.is_empty() || !urls.iter().all(|url| url.contains("://")) {
            return Err(("url", "`url` takes a URL such as https://example.org/crds.yaml, or a list of them".into()));
        }
        Ok(Self::Urls(urls))
    }

    /// All that decides which CRDs it gives. A lock holds a digest of this, so its shape must not change.
    /// It leaves credentials out, so that a new password does not make a lock stale.
    pub(super) fn settings(&self) -> Value {
        match self {
            Self::Path(path) => json!({"path": path}),
            Self::Urls(urls) => json!({"urls": urls.iter().map(|url| strip_credentials(url)).collect::<Vec<_>>()}),
            Self::Helm(chart) => json!({
                "chart": strip_credentials(&chart.chart),
                "kube_version": chart.kube_version,
                "namespace": chart.namespace,
                "release": chart.release,
                "repo": chart.repo.as_deref().map(strip_credentials),
                "values": chart.values,
                "version": chart.version,
            }),
            Self::Kustomize(Base::Local(path)) => json!({"kustomize": path}),
            Self::Kustomize(Base::Git { repository, revision, path }) => {
                json!({"git": strip_credentials(repository), "kustomize": path, "revision": revision})
            }
            Self::Calico { version, manifest, .. } => json!({"calico": version, "manifest": manifest}),
        }
    }
}

impl Chart {
    fn new(helm: raw::Helm, mut values: Value) -> Result<Self, FieldError> {
        let is_exact = |version: &String| {
            let numbers = version.trim_start_matches('v').split(['-', '+']).next().unwrap_or_default();
            numbers.split('.').all(|number| number.parse::<u64>().is_ok())
        };
        match (&helm.repo, &helm.version) {
            (Some(_), version) if !version.as_ref().is_some_and(is_exact) => {
                return Err((
                    "helm.version",
                    "a chart from a repository needs an exact `version`, such as 1.2.3".into(),
                ));
            }
            (None, _) if helm.chart.starts_with("oci://") => {
                return Err(("helm.chart", "write `repo: oci://HOST/PATH`, and only the name under `chart`".into()));
            }
            (None, Some(_)) => return Err(("helm.version", "`version` goes only with `repo`".into())),
            _ => {}
        }
        values.sort_all_objects();
        Ok(Self {
            repo: helm.repo,
            chart: helm.chart,
            version: helm.version,
            values,
            release: helm.release.unwrap_or_else(|| "crds".to_owned()),
            namespace: helm.namespace.unwrap_or_else(|| "default".to_owned()),
            kube_version: helm.kube_version,
        })
    }
}

impl Base {
    fn new(written: TextOr<raw::Kustomize>) -> Result<Self, FieldError> {
        let base = match written {
            TextOr::Text(path) => raw::Kustomize { git: None, commit: None, reference: None, path: Some(path) },
            TextOr::Full(base) => base,
        };
        let path = base.path.unwrap_or_else(|| ".".to_owned());
        if path.contains("://") || path.contains("?ref=") {
            return Err(("kustomize", "write a remote base as {git: URL, commit: COMMIT, path: FOLDER}".into()));
        }
        let is_commit = |text: &str| matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        let (repository, revision) = match (base.git, base.commit, base.reference) {
            (None, None, None) => return Ok(Self::Local(path)),
            (None, ..) => return Err(("kustomize", "`commit` and `ref` go only with `git`".into())),
            (Some(repository), Some(commit), None) if is_commit(&commit) => (repository, commit.to_lowercase()),
            (Some(_), Some(_), None) => {
                return Err(("kustomize.commit", "a commit is written in full; a tag goes under `ref`".into()));
            }
            (Some(repository), None, Some(reference)) => (repository, reference),
            (Some(_), ..) => return Err(("kustomize", "a base in git needs either `commit` or `ref`".into())),
        };
        if path.starts_with('/') || path.split('/').any(|part| part == "..") {
            return Err(("kustomize.path", "`path` must stay inside the repository".into()));
        }
        Ok(Self::Git { repository, revision, path })
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Path(path) => f.write_str(path),
            Self::Urls(urls) => match urls.as_slice() {
                [url] => f.write_str(&secret::strip_url(url)),
                _ => write!(f, "{} URLs", urls.len()),
            },
            Self::Helm(Chart { repo: Some(repo), chart, version: Some(version), .. }) => {
                write!(f, "chart {chart} {version} from {}", secret::strip_url(repo))
            }
            Self::Helm(chart) => write!(f, "chart {}", secret::strip_url(&chart.chart)),
            Self::Kustomize(Base::Local(path)) => write!(f, "kustomize base {path}"),
            Self::Kustomize(Base::Git { repository, revision, path }) => {
                write!(f, "kustomize base {path} of {} at {revision}", secret::strip_url(repository))
            }
            Self::Calico { version, manifest, .. } => write!(f, "{manifest} of Calico {version}"),
        }
    }
}
