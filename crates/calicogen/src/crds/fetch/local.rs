//! Files and folders beside the spec. They are read on every run, so an edit makes the lock stale.

use std::path::{Path, PathBuf};

use calicogen_bundle::{Fetched, LockedFile, sha256};

use super::source::{Fetch, File};
use crate::crds::Result;
use crate::download::Location;
use crate::load;

impl Fetch<'_> {
    pub(super) fn local_files(&self, written: &str) -> Result<Fetched> {
        let root = self.folder.join(written);
        if !root.is_dir() {
            return self.read_files(vec![self.local_file(written)?], None);
        }
        self.refuse_sha256_of_folder()?;
        let paths = load::inputs_under(&root).map_err(|error| self.unavailable(error.to_string()))?;
        let read = |path: &PathBuf| {
            let location = format!("{}/{}", written.trim_end_matches('/'), portable(path, &root));
            Ok(File { location, bytes: self.read(path)? })
        };
        let files = paths.iter().map(read).collect::<Result<Vec<File>>>()?;
        self.verify_local(&files.iter().map(File::locked).collect::<Vec<_>>())?;
        self.read_files(files, None)
    }

    pub(super) fn local_file(&self, written: &str) -> Result<File> {
        let expected = self.source.sha256.as_deref().map(|text| self.digest(text)).transpose()?;
        let bytes = self.download(&Location::Path(self.folder.join(written)), expected)?;
        let file = File { location: written.to_owned(), bytes };
        self.verify_local(&[file.locked()])?;
        Ok(file)
    }

    /// One record for all the files that a tool reads from the folder `written`.
    pub(super) fn local_tree(&self, written: &str, paths: &[PathBuf]) -> Result<Vec<LockedFile>> {
        self.refuse_sha256_of_folder()?;
        let root = self.folder.join(written);
        let line = |path: &PathBuf| Ok(format!("{}  {}\n", sha256(self.read(path)?), portable(path, &root)));
        let listing = paths.iter().map(line).collect::<Result<String>>()?;
        let tree =
            vec![LockedFile { location: format!("{}/", written.trim_end_matches('/')), sha256: sha256(listing) }];
        self.verify_local(&tree)?;
        Ok(tree)
    }

    pub(super) fn read(&self, path: &Path) -> Result<Vec<u8>> {
        self.download(&Location::Path(path.to_owned()), None)
    }

    fn refuse_sha256_of_folder(&self) -> Result<()> {
        if self.source.sha256.is_some() {
            let message = "`sha256` pins one file; a folder is pinned by the lock alone";
            return Err(self.source.fault(&calicogen_core::codes::input::INVALID_VALUE, message).into());
        }
        Ok(())
    }

    fn verify_local(&self, now: &[LockedFile]) -> Result<()> {
        let Some(pins) = self.pins else { return Ok(()) };
        let is_locked = |file: &LockedFile| pins.files.iter().any(|locked| locked.location == file.location);
        let changed = now.iter().find(|file| !pins.files.contains(file));
        let reason = match (changed, pins.files.iter().find(|locked| !now.contains(locked))) {
            (Some(file), _) if is_locked(file) => format!("has changed in {}", self.shown(&file.location)),
            (Some(file), _) => format!("has a new file, {}", self.shown(&file.location)),
            (None, Some(gone)) => format!("has lost the file {}", self.shown(&gone.location)),
            (None, None) => return Ok(()),
        };
        Err(self.source.stale(&reason).into())
    }
}

/// The way from `root` to `path`, written the same on every machine.
fn portable(path: &Path, root: &Path) -> String {
    let parts = path.strip_prefix(root).unwrap_or(path).iter().map(|part| part.to_string_lossy());
    parts.collect::<Vec<_>>().join("/")
}
