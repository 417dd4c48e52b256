//! Installs the calicoctl binary of one Calico version.

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::{fs, io};

use calicogen_host::files::{self, Access};
use serde::Serialize;

use super::Observer;
use crate::Version;
use crate::download::{self, Downloader, Location, Sha256};
use crate::wording::quoted;

/// Where calicoctl goes unless another place is named.
pub const USUAL_PATH: &str = "/usr/local/bin/calicoctl";
const RELEASES: &str = "https://github.com/projectcalico/calico/releases/download";
pub(super) const SUMS: &str = "SHA256SUMS";
pub(super) const MODE: u32 = 0o755;

/// A processor that calicoctl is installed for, as Calico's file names spell it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Arch(&'static str);

/// What to install.
#[derive(Clone)]
pub struct Options {
    /// The exact Calico version.
    pub version: Version,
    /// The file to write.
    pub dest: PathBuf,
    /// Without one: this machine's.
    pub arch: Option<Arch>,
    /// A mirror or folder, in place of the release's URL.
    pub source: Option<Location>,
    /// Without one: the file's line in the release's `SHA256SUMS`.
    pub sha256: Option<Sha256>,
    /// Whether only to say if the file would change.
    pub dry_run: bool,
    /// Who is told of the progress.
    pub observer: Option<Observer>,
}

/// What was done.
#[derive(Debug, Clone, Serialize)]
pub struct Installed {
    /// Whether the file was written, or in a dry run would be.
    pub changed: bool,
    /// Whether this was a dry run.
    pub dry_run: bool,
    /// All of this in one line.
    pub summary: String,
    /// Where calicoctl is, or in a dry run would be.
    pub path: PathBuf,
    /// The digest that it was checked against.
    pub sha256: String,
}

/// Why calicoctl was not installed. The file that was there is untouched.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum Error {
    #[error("installing calicoctl needs an exact version such as {0}.0, not {0}")]
    InexactVersion(Version),
    #[error("calicoctl is installed for amd64 and arm64, not for {}", quoted(.0))]
    UnknownArch(String),
    #[error(transparent)]
    Download(#[from] download::Error),
    #[error("{0}; without that file, give calicoctl's digest with --sha256")]
    NoSums(download::Error),
    #[error("the release's SHA256SUMS has no line for {0}; give its digest with --sha256")]
    NotListed(String),
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
}

impl Arch {
    pub(super) const ALL: [Self; 2] = [Self("amd64"), Self("arm64")];

    /// The name of the binary in a release.
    pub(super) fn file(self) -> String {
        format!("calicoctl-linux-{}", self.0)
    }
}

impl FromStr for Arch {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        download::architecture(name).map(Self).ok_or_else(|| Error::UnknownArch(name.to_owned()))
    }
}

/// Puts calicoctl in place, unless the file there has the right digest and mode already.
pub fn install(options: &Options) -> Result<Installed, Error> {
    let Options { version, dest, dry_run, .. } = options;
    if version.patch.is_none() {
        return Err(Error::InexactVersion(*version));
    }
    let arch = options.arch.map_or_else(|| std::env::consts::ARCH.parse(), Ok)?;
    let downloader = super::downloader(options.observer.clone());
    let (release, file) = (Release::new(*version, options.source.as_ref(), &downloader)?, arch.file());
    let cached = release.digest_cache(&file);
    let remembered: Option<Sha256> = cached.as_ref().and_then(|path| fs::read_to_string(path).ok()?.parse().ok());
    let digest = match options.sha256.or(remembered) {
        Some(digest) => digest,
        None => digest_in(&release.sums()?, &release.tag, &file).ok_or_else(|| Error::NotListed(file.clone()))?,
    };

    let present = fs::read(dest).ok().filter(|present| Sha256::of(present) == digest);
    let changed = present.is_none() || !has_mode(dest);
    if changed && !dry_run {
        let binary = present.map_or_else(|| release.fetch(&file, Some(&digest)), Ok)?;
        replace(dest, &binary).map_err(|cause| Error::Write { path: dest.clone(), cause })?;
    }
    if let Some(path) = cached.filter(|_| options.sha256.or(remembered).is_none() && !(changed && *dry_run)) {
        // Without a cache that can be written, the next run just asks again.
        let _ = fs::create_dir_all(files::folder_of(&path));
        let _ = files::write(&path, digest.to_string().as_bytes());
    }
    let what = format!("calicoctl {version} for {}", arch.0);
    let summary = match (changed, dry_run) {
        (false, _) => format!("no changes; {} is {what}", dest.display()),
        (true, true) => format!("would install {what} as {}", dest.display()),
        (true, false) => format!("installed {what} as {}", dest.display()),
    };
    Ok(Installed { changed, dry_run: *dry_run, summary, path: dest.clone(), sha256: digest.to_string() })
}

/// The published files of one version.
pub(super) struct Release<'a> {
    root: Location,
    pub(super) tag: String,
    downloader: &'a Downloader,
}

impl<'a> Release<'a> {
    pub(super) fn new(version: Version, source: Option<&Location>, downloader: &'a Downloader) -> Result<Self, Error> {
        let root = source.cloned().map_or_else(|| Location::parse(RELEASES), Ok)?;
        Ok(Self { root, tag: format!("v{version}"), downloader })
    }

    pub(super) fn fetch(&self, name: &str, digest: Option<&Sha256>) -> Result<Vec<u8>, download::Error> {
        let places = [self.root.join(&format!("{}/{name}", self.tag)), self.root.join(name)];
        for place in &places {
            match self.downloader.fetch(place, digest) {
                Err(error) if error.is_absence() => {}
                settled => return settled,
            }
        }
        Err(download::Error::NotInSource {
            file: name.to_owned(),
            tried: places.iter().map(Location::to_string).collect(),
        })
    }

    /// The text of its `SHA256SUMS`.
    pub(super) fn sums(&self) -> Result<String, Error> {
        Ok(String::from_utf8_lossy(&self.fetch(SUMS, None).map_err(Error::NoSums)?).into_owned())
    }

    /// Where the digest of `file` is kept once it has proved right. A release never changes, so later runs need no
    /// network to learn it.
    fn digest_cache(&self, file: &str) -> Option<PathBuf> {
        let key = Sha256::of(format!("{} {} {file}", self.root, self.tag).as_bytes());
        let cache = self.downloader.cache().filter(|_| matches!(self.root, Location::Url(_)))?;
        Some(cache.root().join("calicoctl").join(key.to_string()))
    }
}

/// The paths and digests in the output of `sha256sum`, where a path has a space or a `*` before it.
pub(super) fn parse_sums(sums: &str) -> impl Iterator<Item = (&str, Sha256)> {
    let lines = sums.lines().filter_map(|line| line.trim().split_once(' '));
    lines.filter_map(|(digest, path)| Some((path.trim_start_matches([' ', '*']), digest.parse().ok()?)))
}

/// The digest of `file`, in any folder. A mirror lists the files of other versions too, each in the folder of its tag.
pub(super) fn digest_in(sums: &str, tag: &str, file: &str) -> Option<Sha256> {
    let is_meant = |path: &str| {
        let mut parts = path.rsplit('/');
        parts.next() == Some(file) && parts.all(|folder| folder == tag || !folder.starts_with("v3."))
    };
    parse_sums(sums).find(|(path, _)| is_meant(path)).map(|(_, digest)| digest)
}

#[cfg(unix)]
fn has_mode(path: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    fs::metadata(path).is_ok_and(|metadata| metadata.permissions().mode() & 0o7777 == MODE)
}

#[cfg(not(unix))]
fn has_mode(_: &Path) -> bool {
    true
}

/// The file is whole and executable before it takes the name, so a running calicoctl is not disturbed.
fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    fs::create_dir_all(files::folder_of(path))?;
    files::replace(path, content, Access::Mode(MODE))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_a_file_in_each_form_of_sha256sums() {
        let (right, wrong) = (Sha256::of(b"right"), Sha256::of(b"wrong"));
        for name in [" calicoctl-linux-amd64", "*calicoctl-linux-amd64", " ./bin/calicoctl-linux-amd64\r"] {
            let sums =
                format!("{wrong}  calicoctl-linux-amd64.sig\n{wrong}  v3.30.7/calicoctl-linux-amd64\n{right} {name}");
            assert_eq!(digest_in(&sums, "v3.31.7", "calicoctl-linux-amd64"), Some(right), "{name}");
        }
        assert_eq!(digest_in("<html>", "v3.31.7", "calicoctl-linux-amd64"), None);
    }
}
