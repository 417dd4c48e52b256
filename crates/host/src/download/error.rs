//! The ways in which fetching a file fails. No message holds a URL's credentials.

use std::io;
use std::path::PathBuf;
use std::str::FromStr;

use super::digest::Sha256;

/// Why a file could not be had.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum Error {
    #[error("`{location}` is not a usable URL: {reason}")]
    InvalidUrl { location: String, reason: &'static str },

    #[error("`{text}` is not a sha256 digest, which is 64 hexadecimal digits")]
    InvalidDigest { text: String },

    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: io::Error },

    #[error("cannot download {location}: {reason}")]
    Connection { location: String, reason: String, passing: bool },

    #[error("cannot download {location}: the server answered {status} {reason}")]
    Status { location: String, status: u16, reason: &'static str },

    #[error("the download of {location} was cut short after {received}{} bytes", of_total(*total))]
    Truncated { location: String, received: u64, total: Option<u64> },

    #[error("{location} is a web page, not the file: an error page, a login page or a file browser is in the way")]
    WebPage { location: String },

    #[error("{location} is larger than the limit of {limit} bytes")]
    TooLarge { location: String, limit: u64 },

    #[error("{location} has the wrong sha256: expected {expected}, but its {size} bytes give {actual}")]
    WrongDigest { location: String, expected: Sha256, actual: Sha256, size: usize },

    #[error("{location} is not in the cache, and offline mode forbids fetching it")]
    Offline { location: String },

    #[error("the cache entry {} is damaged: its content no longer has that sha256", path.display())]
    DamagedCache { path: PathBuf },

    #[error("{damage}; fetching it again failed: {cause}")]
    NotRepaired { damage: Box<Error>, cause: Box<Error> },

    #[error("cannot write to the cache in {}: {cause}; CALICOGEN_CACHE_DIR names another folder", path.display())]
    WriteCache { path: PathBuf, cause: io::Error },

    #[error("no sha256 is built in for {file} of Calico {version}; {known}")]
    UnknownReleaseFile { version: String, file: String, known: String },

    #[error("cannot find {file}; looked for {}", tried.join(", "))]
    NotInSource { file: String, tried: Vec<String> },
}

impl FromStr for Sha256 {
    type Err = Error;

    /// Takes either letter case, and the `sha256:` prefix that registries and Ansible write.
    fn from_str(text: &str) -> Result<Self, Error> {
        Self::from_hex(text.strip_prefix("sha256:").unwrap_or(text))
            .ok_or_else(|| Error::InvalidDigest { text: text.to_owned() })
    }
}

impl TryFrom<String> for Sha256 {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

fn of_total(total: Option<u64>) -> String {
    total.map(|total| format!(" of {total}")).unwrap_or_default()
}

impl Error {
    /// Whether nothing is at the place asked for. Object stores answer 403 for a key that does not exist.
    pub fn is_absence(&self) -> bool {
        match self {
            Self::Read { cause, .. } => matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory),
            Self::Status { status, .. } => matches!(status, 403 | 404 | 410),
            Self::NotRepaired { cause, .. } => cause.is_absence(),
            _ => false,
        }
    }

    /// Whether the same request could succeed a moment later.
    pub(super) fn is_transient(&self) -> bool {
        match self {
            Self::Connection { passing, .. } => *passing,
            Self::Status { status, .. } => matches!(status, 408 | 429 | 500 | 502 | 503 | 504),
            Self::Truncated { .. } => true,
            _ => false,
        }
    }
}
