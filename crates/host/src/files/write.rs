//! Replaces one file, or several in a folder.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use serde::Serialize;
use tempfile::TempPath;

use super::staging::{Access, Staging};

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
    /// Reading or writing failed.
    #[error("cannot write {}: {source}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// What the operating system reported.
        source: io::Error,
    },
}

fn at(path: &Path) -> impl FnOnce(io::Error) -> WriteError {
    let path = path.to_owned();
    move |source| WriteError::Io { path, source }
}

/// Replaces one file and syncs it to disk.
pub fn replace(path: &Path, content: &[u8], access: Access) -> io::Result<()> {
    let staging = Staging::begin(folder_of(path));
    let staged = staging.stage(folder_of(path), path, content, access)?;
    staged.as_file().sync_all()?;
    staged.persist(path).map(drop).map_err(|refused| refused.error)
}

/// Replaces one file and syncs it to disk. An existing file keeps its owner and mode.
pub fn write(path: &Path, content: &[u8]) -> Result<(), WriteError> {
    replace(path, content, Access::Inherited).map_err(at(path))
}

/// Like [`write()`], but only this user may read the file, whatever it replaces.
pub fn write_private(path: &Path, content: &[u8]) -> Result<(), WriteError> {
    replace(path, content, Access::Private).map_err(at(path))
}

/// Replaces files directly inside `folder`, each given as its name, content and access, once all are synced to disk.
///
/// They are prepared in a subfolder, out of sight of a program such as Nomad that runs whatever it finds in `folder`.
pub fn replace_together<'a>(
    folder: &Path,
    files: impl IntoIterator<Item = (&'a str, &'a [u8], Access)>,
) -> Result<(), WriteError> {
    fs::create_dir_all(folder).map_err(at(folder))?;
    let staging = Staging::begin(folder);
    let subfolder = staging.subfolder(folder).map_err(at(folder))?;
    let mut staged = Vec::new();
    for (name, content, access) in files {
        let target = folder.join(name);
        let ready = staging.stage(subfolder.path(), &target, content, access).map_err(at(&target))?;
        ready.as_file().sync_all().map_err(at(&target))?;
        staged.push((ready.into_temp_path(), target));
    }
    rename_all(staged)
}

fn rename_all(staged: Vec<(TempPath, PathBuf)>) -> Result<(), WriteError> {
    staged
        .into_iter()
        .try_for_each(|(ready, target)| ready.persist(&target).map_err(|refused| at(&target)(refused.error)))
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
    let access = |file: &File| if file.secret { Access::InheritedOrPrivate } else { Access::Inherited };
    replace_below(folder, files.iter().map(|file| (Path::new(&file.path), file.content.as_bytes(), access(file))))
}

/// Whether `path` is a file with this content.
pub fn holds(path: &Path, content: &[u8]) -> bool {
    fs::read(path).is_ok_and(|present| present == content)
}

/// Like [`write_all`], for bytes at relative paths that no user chose.
pub fn replace_below<'a>(
    folder: &Path,
    files: impl Iterator<Item = (&'a Path, &'a [u8], Access)> + Clone,
) -> Result<usize, WriteError> {
    fs::create_dir_all(folder).map_err(at(folder))?;
    let targets: Vec<PathBuf> =
        files.clone().map(|(path, ..)| create_parents(folder, path)).collect::<Result<_, _>>()?;
    let folders: HashSet<&Path> = targets.iter().map(|target| folder_of(target)).chain([folder]).collect();
    let staging = Staging::begin_below(folder, folders);
    let mut staged: Vec<(TempPath, PathBuf)> = Vec::new();
    for ((_, content, access), target) in files.zip(targets) {
        if holds(&target, content) {
            continue;
        }
        let ready = staging.stage(folder_of(&target), &target, content, access).map_err(at(&target))?;
        staged.push((ready.into_temp_path(), target));
    }
    let changed = staged.len();
    rename_all(staged).map(|()| changed)
}

/// Makes the folders above a file, and refuses to go through a link that leads out of `folder`.
fn create_parents(folder: &Path, relative: &Path) -> Result<PathBuf, WriteError> {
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

/// The folder that holds `path`, which for a bare name is `.`.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
