//! Fetching files from a URL or a path, verified by sha256 and cached by content.
//!
//! ```no_run
//! use calicogen::download::{Downloader, ReleaseFile};
//!
//! let file = ReleaseFile::known("3.32.1", "operator-crds.yaml")?;
//! let bytes = Downloader::new().fetch_release_file(&file, None)?;
//! # Ok::<(), calicogen::download::Error>(())
//! ```

pub use calicogen_host::download::{Cache, Downloader, Error, Limits, Location, Progress, ReleaseFile, Sha256, Url};

/// A processor as the names of released files spell it, given that name or Rust's.
pub(crate) fn architecture(name: &str) -> Option<&'static str> {
    match name {
        "amd64" | "x86_64" => Some("amd64"),
        "arm64" | "aarch64" => Some("arm64"),
        _ => None,
    }
}
