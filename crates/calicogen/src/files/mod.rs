//! Writes files so that a reader sees the old content or the new, and never a part.

mod staging;

use std::collections::HashSet;
use std::fs;
use std::io::{self, Write as _};
use std::path::{Component, Path, PathBuf};

use serde::Serialize;
pub(crate) use staging::Staging;
use tempfile::{NamedTempFile, TempPath};

/// A file to write inside a folder.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct File {
    /// Relative to the folder, with `/` between its parts.
    pub path: String,
    /// The whole content.
    pub content: String,
    /// Whether only its owner may read it, and diffs must not show it.
    pub secret: bool,
}

/// Why files were not written.
#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    /// A path would leave the folder.
    #[error("refusing to write {}: it would lie outside the output folder", .0.display())]
    Outside(PathBuf),
    /// Two files have one path.
    #[error("two objects would be written to {}", .0.display())]
    Twice(PathBuf),
    /// The system refused.
    #[error("cannot write {}: {source}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// Why.
        source: io::Error,
    },
}

fn at(path: &Path) -> impl FnOnce(io::Error) -> WriteError {
    let path = path.to_owned();
    move |source| WriteError::Io { path, source }
}

/// Replaces one file and syncs it to disk. An existing file keeps its owner and mode.
pub fn write(path: &Path, content: &[u8]) -> Result<(), WriteError> {
    let staging = Staging::begin(folder_of(path));
    persist(stage(&staging, path, content, false).map_err(at(path))?, path)
}

/// Like [`write`], but only this user may read the file, whatever it replaces.
#[cfg(feature = "cluster")]
pub(crate) fn write_private(path: &Path, content: &[u8]) -> Result<(), WriteError> {
    let staging = Staging::begin(folder_of(path));
    let mut staged = staging.builder().tempfile_in(folder_of(path)).map_err(at(path))?;
    staged.write_all(content).map_err(at(path))?;
    persist(staged, path)
}

fn persist(staged: NamedTempFile, path: &Path) -> Result<(), WriteError> {
    staged.as_file().sync_all().map_err(at(path))?;
    staged.persist(path).map(drop).map_err(|refused| at(path)(refused.error))
}

/// Checks that the paths are distinct and relative, with no `..` in them.
pub fn check_paths(files: &[File]) -> Result<(), WriteError> {
    let mut seen = HashSet::new();
    for path in files.iter().map(|file| Path::new(&file.path)) {
        if path.file_name().is_none() || !path.components().all(|part| matches!(part, Component::Normal(_))) {
            return Err(WriteError::Outside(path.to_owned()));
        }
        if !seen.insert(path) {
            return Err(WriteError::Twice(path.to_owned()));
        }
    }
    Ok(())
}

/// Writes files inside `folder`, and returns how many had other content before.
///
/// No file is replaced until all are ready beside their targets. Other files in the folder are left alone.
pub fn write_all(folder: &Path, files: &[File]) -> Result<usize, WriteError> {
    check_paths(files)?;
    fs::create_dir_all(folder).map_err(at(folder))?;
    let targets: Vec<PathBuf> =
        files.iter().map(|file| make_way(folder, Path::new(&file.path))).collect::<Result<_, _>>()?;
    let folders: HashSet<&Path> = targets.iter().map(|target| folder_of(target)).chain([folder]).collect();
    let staging = Staging::begin_below(folder, folders);
    let mut staged: Vec<(TempPath, PathBuf)> = Vec::new();
    for (file, target) in files.iter().zip(targets) {
        if fs::read(&target).is_ok_and(|present| present == file.content.as_bytes()) {
            continue;
        }
        let ready = stage(&staging, &target, file.content.as_bytes(), file.secret).map_err(at(&target))?;
        staged.push((ready.into_temp_path(), target));
    }
    let changed = staged.len();
    for (ready, target) in staged {
        ready.persist(&target).map_err(|refused| at(&target)(refused.error))?;
    }
    Ok(changed)
}

/// Makes the folders above a file, and refuses to go through a link that leads out of `folder`.
fn make_way(folder: &Path, relative: &Path) -> Result<PathBuf, WriteError> {
    let mut parent = folder.to_owned();
    for part in relative.parent().into_iter().flat_map(Path::components) {
        parent.push(part);
        if parent.is_symlink() {
            let resolved = parent.canonicalize().map_err(at(&parent))?;
            if !resolved.starts_with(folder.canonicalize().map_err(at(folder))?) {
                return Err(WriteError::Outside(folder.join(relative)));
            }
        }
        fs::create_dir_all(&parent).map_err(at(&parent))?;
    }
    Ok(folder.join(relative))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Gives a new file the owner and group of the one that it replaces, as far as this user may give files away.
#[cfg(unix)]
pub(crate) fn keep_owner(file: &fs::File, replaced: &fs::Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    let group = Some(replaced.gid());
    let _ = fchown(file, Some(replaced.uid()), group).or_else(|_| fchown(file, None, group));
}

/// A temporary file beside `target` that holds `content`.
fn stage(staging: &Staging, target: &Path, content: &[u8], secret: bool) -> io::Result<NamedTempFile> {
    let existing = match fs::symlink_metadata(target) {
        Ok(existing) if existing.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
        existing => existing.ok().filter(fs::Metadata::is_file),
    };
    let mut builder = staging.builder();
    #[cfg(unix)]
    if !secret && existing.is_none() {
        // The umask narrows this, as it does for any new file.
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    }
    let mut file = builder.tempfile_in(folder_of(target))?;
    file.write_all(content)?;
    if let Some(existing) = existing {
        // A change of owner clears the set-user-ID bit, so it comes first.
        #[cfg(unix)]
        keep_owner(file.as_file(), &existing);
        file.as_file().set_permissions(existing.permissions())?;
    }
    Ok(file)
}
