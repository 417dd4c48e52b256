//! Gathering a package's files, and moving the finished package into place.

use std::fs;
use std::path::Path;

use walkdir::WalkDir;

use crate::task::{Result, root};

/// The folder that holds this machine's binary inside a module or collection.
pub(super) fn platform() -> String {
    let system = std::env::consts::OS.replace("macos", "darwin");
    let processor = match std::env::consts::ARCH {
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        other => other,
    };
    format!("{system}-{processor}")
}

/// Copies a file or a folder, following symbolic links and making the folders above `to`.
pub(super) fn copy(from: &Path, to: &Path) -> Result {
    let entries = WalkDir::new(from).follow_links(true).into_iter();
    for entry in entries.filter_entry(|entry| entry.file_name() != "__pycache__") {
        let entry = entry?;
        if entry.file_type().is_dir() {
            continue;
        }
        let mut target = to.to_owned();
        target.extend(entry.path().strip_prefix(from)?);
        if let Some(folder) = target.parent() {
            fs::create_dir_all(folder)?;
        }
        fs::copy(entry.path(), &target).map_err(|error| format!("cannot copy {}: {error}", entry.path().display()))?;
    }
    Ok(())
}

/// Copies a folder of the checkout, and the licence into it.
pub(super) fn sources(folder: &str, to: &Path) -> Result {
    copy(&root().join(folder), to)?;
    copy(&root().join("LICENSE"), &to.join("LICENSE"))
}

/// Moves everything in `built` to `dist`, in place of other versions of the same packages.
pub(super) fn publish(built: &Path, dist: &Path) -> Result {
    for entry in fs::read_dir(built)? {
        let entry = entry?;
        for old in fs::read_dir(dist)? {
            let old = old?;
            if unversioned(&old.path()) == unversioned(&entry.path()) {
                remove(&old.path())?;
            }
        }
        let target = dist.join(entry.file_name());
        fs::rename(entry.path(), &target)?;
        println!("{}", target.display());
    }
    Ok(())
}

/// What stays the same in a package's file name from one version and platform to the next.
fn unversioned(path: &Path) -> (String, String) {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let before_version = name.split(|c: char| c.is_ascii_digit()).next();
    let after_version = name.rsplit(|c: char| c.is_ascii_digit()).next();
    (before_version.unwrap_or_default().to_owned(), after_version.unwrap_or_default().to_owned())
}

fn remove(path: &Path) -> std::io::Result<()> {
    if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn publishing_replaces_only_other_versions_of_the_same_package() {
        let (built, dist) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let new = "calicogen-0.2.0-cp39-abi3-manylinux_2_28_x86_64.whl";
        let old = "calicogen-0.1.0-cp39-abi3-linux_x86_64.whl";
        let others = ["calicogen", "calicogen-0.1.0-x86_64-linux.gem", "notes.txt"];
        fs::write(built.path().join(new), "").unwrap();
        for name in others.iter().chain([&old]) {
            fs::write(dist.path().join(name), "").unwrap();
        }

        publish(built.path(), dist.path()).unwrap();

        assert!(dist.path().join(new).exists());
        assert!(!dist.path().join(old).exists());
        assert!(others.iter().all(|name| dist.path().join(name).exists()));
    }
}
