//! Installs the CNI plugins. Each is replaced by one rename, so a container that starts meanwhile always finds them.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Read};
use std::path::{Component, Path};

use calicogen_host::files::{self, Access, WriteError};
use calicogen_nomad::site::Plugins;
use flate2::read::GzDecoder;
use serde::{Deserialize, Serialize};

use crate::download::{self, Downloader, Location, Sha256};
use crate::wording::{counted, quoted};

/// Says which release is installed, since the plugins' own `--version` need not.
const RECEIPT: &str = ".calicogen.json";
/// The plugins that the conflists name.
const NEEDED: [&str; 6] = ["bridge", "firewall", "host-local", "loopback", "macvlan", "portmap"];
/// A release unpacks to about a tenth of this.
const MAX_UNPACKED: u64 = 1 << 30;

/// Why the plugins were not installed. Unless writing failed, the installed ones are untouched.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum Error {
    #[error("the CNI plugins are installed for amd64 and arm64, not for {}", quoted(.0))]
    Architecture(String),

    #[error(transparent)]
    Download(#[from] download::Error),

    #[error("{0} does not start with a sha256; give the archive's digest as `plugins.sha256`")]
    Checksum(String),

    #[error("{location} is not a release of the CNI plugins: {cause}")]
    Archive { location: String, cause: io::Error },

    #[error(transparent)]
    Write(#[from] WriteError),
}

/// What an installation did, or would do.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Installed {
    /// Whether the folder was not as wanted.
    pub changed: bool,
    /// One line for a log.
    pub summary: String,
}

#[derive(Debug, Default, Deserialize, Serialize)]
struct Receipt {
    archive: String,
    sha256: String,
    /// Each file's sha256, by name.
    files: BTreeMap<String, String>,
}

struct Unpacked {
    name: String,
    content: Vec<u8>,
    is_program: bool,
}

/// Makes `folder` hold the release, beside whatever else is there. If it already does, nothing is fetched.
///
/// `architecture` is this machine's, unless given.
pub fn install(
    release: &Plugins,
    architecture: Option<&str>,
    folder: &Path,
    dry_run: bool,
    downloader: &Downloader,
) -> Result<Installed, Error> {
    let given = architecture.unwrap_or(std::env::consts::ARCH);
    let architecture = download::architecture(given).ok_or_else(|| Error::Architecture(given.to_owned()))?;
    let name = format!("cni-plugins-linux-{architecture}-v{}.tgz", release.version);
    let pinned: Option<Sha256> = release.sha256.get(architecture).map(|digest| digest.parse()).transpose()?;
    let what = format!("the CNI plugins {} for {architecture} in {}", release.version, folder.display());

    let old = Receipt::read(folder);
    let is_same_release = old.archive == name && pinned.is_none_or(|digest| digest.to_string() == old.sha256);
    if is_same_release && old.files.keys().all(|file| old.is_intact(folder, file)) {
        return Ok(Installed { changed: false, summary: format!("found {what}") });
    }
    if dry_run {
        return Ok(Installed { changed: true, summary: format!("would install {what}") });
    }

    let source = Location::parse(&release.base_url)?.join(&format!("v{}", release.version));
    let sha256 = match pinned {
        Some(digest) => digest,
        None => published_digest(&source.join(&format!("{name}.sha256")), downloader)?,
    };
    let location = source.join(&name);
    let plugins = unpack(&downloader.fetch(&location, Some(&sha256))?)
        .map_err(|cause| Error::Archive { location: location.to_string(), cause })?;
    let digests = plugins.iter().map(|plugin| (plugin.name.clone(), Sha256::of(&plugin.content).to_string()));
    let new = Receipt { archive: name, sha256: sha256.to_string(), files: digests.collect() };
    replace(folder, &plugins, &old, &new)?;
    Ok(Installed { changed: true, summary: format!("installed {what}: {}", counted(plugins.len(), "file")) })
}

fn published_digest(location: &Location, downloader: &Downloader) -> Result<Sha256, Error> {
    let listing = downloader.fetch(location, None)?;
    let digest = String::from_utf8_lossy(&listing).split_whitespace().next().and_then(|word| word.parse().ok());
    digest.ok_or_else(|| Error::Checksum(location.to_string()))
}

/// The files of an archive, which must be flat and hold every plugin that we use.
fn unpack(archive: &[u8]) -> io::Result<Vec<Unpacked>> {
    let mut files = Vec::new();
    for entry in tar::Archive::new(GzDecoder::new(archive).take(MAX_UNPACKED)).entries()? {
        let mut entry = entry?;
        let path = entry.path()?.into_owned();
        let parts: Vec<Component> = path.components().filter(|part| *part != Component::CurDir).collect();
        let name = match parts[..] {
            [] => continue,
            [Component::Normal(name)] if entry.header().entry_type().is_file() => name.to_string_lossy().into_owned(),
            _ => return Err(io::Error::other(format!("{} is not a plain file at its top", path.display()))),
        };
        let mut content = Vec::new();
        if entry.read_to_end(&mut content)? as u64 != entry.size() {
            return Err(io::Error::other(format!("{name} is cut short")));
        }
        files.push(Unpacked { name, content, is_program: entry.header().mode()? & 0o100 != 0 });
    }
    match NEEDED.iter().find(|needed| !files.iter().any(|file| file.name == **needed && file.is_program)) {
        Some(missing) => Err(io::Error::other(format!("it has no program `{missing}`"))),
        None => Ok(files),
    }
}

fn replace(folder: &Path, plugins: &[Unpacked], old: &Receipt, new: &Receipt) -> Result<(), WriteError> {
    let access = |plugin: &Unpacked| Access::Mode(if plugin.is_program { 0o755 } else { 0o644 });
    files::replace_together(folder, plugins.iter().map(|plugin| (&*plugin.name, &*plugin.content, access(plugin))))?;
    for dropped in old.files.keys().filter(|name| !new.files.contains_key(*name) && old.is_intact(folder, name)) {
        let path = folder.join(dropped);
        fs::remove_file(&path).map_err(|source| WriteError::Io { path, source })?;
    }
    files::write(&folder.join(RECEIPT), format!("{:#}\n", serde_json::json!(new)).as_bytes())
}

impl Receipt {
    /// A receipt that is missing or damaged vouches for nothing.
    fn read(folder: &Path) -> Self {
        fs::read(folder.join(RECEIPT)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }

    fn is_intact(&self, folder: &Path, name: &str) -> bool {
        let path = folder.join(name);
        #[cfg(unix)]
        if NEEDED.contains(&name)
            && path.metadata().is_ok_and(|file| std::os::unix::fs::MetadataExt::mode(&file) & 0o100 == 0)
        {
            return false;
        }
        fs::read(path).is_ok_and(|content| self.files.get(name) == Some(&Sha256::of(&content).to_string()))
    }
}
