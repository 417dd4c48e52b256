//! Gathers in one folder what an install needs on a site without the internet, apart from the images' layers.

use std::collections::BTreeMap;
use std::path::Path;

use calicogen_cluster::Mode;
use calicogen_host::files::{self, Access, WriteError};
use serde::Serialize;

use super::calicoctl::{self, Arch, Release, SUMS, digest_in, parse_sums};
use super::upstream::{self, Install};
use crate::download::{self, Downloader, Sha256};
use crate::images::Reference;
use crate::wording::counted;
use crate::{Diagnostic, Version};

/// Why no mirror was written. The folder is as it was.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Manifest(#[from] upstream::Error),
    #[error(transparent)]
    Calicoctl(#[from] calicoctl::Error),
    #[error(transparent)]
    Download(#[from] download::Error),
    #[error(transparent)]
    Write(#[from] WriteError),
}

/// What a run put in the folder, or in a dry run would.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Mirrored {
    /// Whether any file had other content before.
    pub changed: bool,
    /// Whether this was a dry run.
    pub dry_run: bool,
    /// All of this in one line.
    pub summary: String,
    /// The paths inside the folder.
    pub files: Vec<String>,
    /// The files that the source does not have, and that an install in the chosen mode can do without.
    pub left_out: Vec<String>,
}

/// What to mirror.
pub(crate) struct Options<'a> {
    pub(crate) version: Version,
    pub(crate) install: &'a Install,
    /// Without any: each for which the source has calicoctl.
    pub(crate) arches: &'a [Arch],
    pub(crate) images: &'a [Reference],
    pub(crate) downloader: &'a Downloader,
}

/// The files of a mirror, fetched and verified.
pub(crate) struct Mirror {
    version: Version,
    files: BTreeMap<String, (Vec<u8>, Access)>,
    /// The digest of each calicoctl, by its file's name.
    calicoctls: BTreeMap<String, Sha256>,
    left_out: Vec<String>,
    /// A warning, if the manifests come from a branch instead of a release.
    pub(crate) note: Option<Diagnostic>,
}

impl Mirror {
    /// Fetches everything before anything is written.
    pub(crate) fn fetch(options: &Options<'_>) -> Result<Self, Error> {
        let (files, calicoctls, left_out) = Default::default();
        let mut mirror = Self { version: options.version, files, calicoctls, left_out, note: None };
        mirror.add_manifests(options)?;
        mirror.add_calicoctl(options)?;
        let lines = |line: fn(&Reference) -> String| options.images.iter().map(line).collect::<String>();
        mirror.add("images.txt".to_owned(), lines(|each| format!("{}\n", each.image)));
        mirror.add("image-pairs.txt".to_owned(), lines(|each| format!("{} {}\n", each.source, each.image)));
        Ok(mirror)
    }

    fn add(&mut self, path: String, content: impl Into<Vec<u8>>) {
        self.files.insert(path, (content.into(), Access::Inherited));
    }

    /// No cluster is at hand to tell its layout, so the file of every layout is taken.
    fn add_manifests(&mut self, Options { version, install, downloader, .. }: &Options<'_>) -> Result<(), Error> {
        let needed = install.mode.unwrap_or(Mode::Operator).files_of_first_install(*version);
        for name in upstream::files() {
            let Some((file, note)) = install.digests.file(*version, name, needed.last() == Some(&name))? else {
                continue;
            };
            match downloader.fetch_release_file(&file, install.source.as_ref()) {
                Err(download::Error::NotInSource { .. }) if !needed.contains(&name) => self.left_out.push(name.into()),
                fetched => self.add(format!("v{version}/manifests/{name}"), fetched?),
            }
            self.note = self.note.take().or(note);
        }
        Ok(())
    }

    fn add_calicoctl(&mut self, options: &Options<'_>) -> Result<(), Error> {
        let Options { version, install, arches, downloader, .. } = *options;
        let release = Release::new(version, install.source.as_ref(), downloader)?;
        let is_optional = arches.is_empty() && install.source.is_some();
        let sums = match release.sums() {
            Err(calicoctl::Error::NoSums(download::Error::NotInSource { .. })) if is_optional => String::new(),
            sums => sums?,
        };
        for file in if arches.is_empty() { &Arch::ALL } else { arches }.iter().map(|arch| arch.file()) {
            match digest_in(&sums, &release.tag, &file) {
                Some(digest) => {
                    let binary = release.fetch(&file, Some(&digest))?;
                    self.files.insert(format!("v{version}/{file}"), (binary, Access::Mode(calicoctl::MODE)));
                    self.calicoctls.insert(file, digest);
                }
                None if is_optional => self.left_out.push(file),
                None => return Err(calicoctl::Error::NotListed(file).into()),
            }
        }
        Ok(())
    }

    /// Writes the files into `folder`. Those of other versions and processors stay, and so do their digests.
    pub(crate) fn write(mut self, folder: &Path, dry_run: bool) -> Result<Mirrored, Error> {
        // `calicoctl --source` looks here first, and so finds this version's digests among several.
        if !self.calicoctls.is_empty() {
            let tag = format!("v{}", self.version);
            let mut digests = listed_in(&folder.join(&tag));
            digests.append(&mut self.calicoctls);
            self.add(format!("{tag}/{SUMS}"), as_sums(&digests));
        }
        let mut digests = listed_in(folder);
        digests.extend(self.files.iter().map(|(path, (content, _))| (path.clone(), Sha256::of(content))));
        self.add(SUMS.to_owned(), as_sums(&digests));

        let contents = self.files.iter().map(|(path, (content, access))| (Path::new(path), &content[..], *access));
        let changed = if dry_run {
            contents.filter(|(path, content, _)| !files::holds(&folder.join(path), content)).count()
        } else {
            files::replace_below(folder, contents)?
        };
        let (all, verb) = (counted(self.files.len(), "file"), if dry_run { "would change" } else { "changed" });
        let summary = format!("Calico {} in {}: {all}, {changed} {verb}", self.version, folder.display());
        let (files, left_out) = (self.files.into_keys().collect(), self.left_out);
        Ok(Mirrored { changed: changed > 0, dry_run, summary, files, left_out })
    }
}

fn as_sums(digests: &BTreeMap<String, Sha256>) -> String {
    digests.iter().map(|(path, sum)| format!("{sum}  {path}\n")).collect()
}

/// The digests that the folder's `SHA256SUMS` has for files that are still there.
fn listed_in(folder: &Path) -> BTreeMap<String, Sha256> {
    let sums = std::fs::read_to_string(folder.join(SUMS)).unwrap_or_default();
    let is_there = |path: &str| path != SUMS && folder.join(path).is_file();
    parse_sums(&sums).filter(|(path, _)| is_there(path)).map(|(path, digest)| (path.to_owned(), digest)).collect()
}
