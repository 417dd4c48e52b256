//! Container networks for Nomad hosts.
//!
//! ```
//! let spec = "hosts: {nomad01: {address: 10.90.0.11, slot: 0}}\nnetworks: {cni1: {cidr: 192.168.3.0/24, slots: 8}}";
//! let checked = calicogen::nomad::read("nomad.yml", spec.into()).unwrap();
//!
//! let files = checked.files(&checked.host("nomad01").unwrap(), &Default::default());
//! assert!(files.iter().any(|file| file.path == "/opt/cni/config/cni1.conflist"));
//! ```

#[doc(hidden)]
pub mod parameters;
#[cfg(feature = "download")]
pub mod plugins;

use std::fs;
use std::path::Path;

pub use calicogen_nomad::*;

use crate::files::{self, WriteError};

/// Writes a host's files at their real paths under `root`, and removes those that an earlier spec left there.
///
/// Returns how many files were written or removed.
pub fn write(root: &Path, host: &site::Host, rendered: &[render::File]) -> Result<usize, WriteError> {
    let relative = |file: &render::File| files::File {
        path: file.path.trim_start_matches('/').to_owned(),
        content: file.content.clone(),
        secret: file.secret,
    };
    let wanted: Vec<files::File> = rendered.iter().map(relative).collect();
    // A replaced file keeps its mode, and keepalived's package may have left a readable one.
    #[cfg(unix)]
    for path in wanted.iter().filter(|file| file.secret).map(|file| root.join(&file.path)) {
        if path.symlink_metadata().is_ok_and(|existing| existing.is_file()) {
            let private = std::os::unix::fs::PermissionsExt::from_mode(0o600);
            fs::set_permissions(&path, private).map_err(|source| WriteError::Io { path, source })?;
        }
    }
    let written = files::write_all(root, &wanted)?;
    let stale = host::stale_files(host, root);
    for path in &stale {
        fs::remove_file(path).map_err(|source| WriteError::Io { path: path.clone(), source })?;
    }
    Ok(written + stale.len())
}
