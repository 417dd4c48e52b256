//! Tells from objects that are defined twice that the inputs describe several clusters.

use std::collections::BTreeSet;
use std::path::{Path as FilePath, PathBuf};

use crate::calico::document::Document;
use crate::text::path::Path;
use crate::text::wording::shell_word;

/// At most this many paths are spelt out in a command.
const MOST_PATHS: usize = 40;

/// For two documents in different files: their paths up to and including the first component that differs.
pub(super) fn diverging_paths(first: &Document, second: &Document) -> Option<[PathBuf; 2]> {
    // A name such as `<stdin>` is no path.
    let file = |document: &Document| document.place(Path::root()).file.filter(|name| !name.starts_with('<'));
    let files = [file(first)?, file(second)?];
    let [one, other] = [&files[0], &files[1]].map(|file| FilePath::new(file).components());
    let shared = one.clone().zip(other.clone()).position(|(one, other)| one != other)?;
    Some([one, other].map(|components| components.take(shared + 1).collect()))
}

/// Whether two documents lie in different folders.
pub(super) fn are_in_different_folders(first: &Document, second: &Document) -> bool {
    let folder = |document: &Document| Some(FilePath::new(&document.place(Path::root()).file?).parent()?.to_owned());
    folder(first).zip(folder(second)).is_some_and(|(one, other)| one != other)
        && diverging_paths(first, second).is_some()
}

/// The [`diverging_paths`] of all the pairs, without the folders that contain another of those paths.
pub(super) fn paths<'a>(pairs: impl Iterator<Item = (&'a Document, &'a Document)>) -> Vec<PathBuf> {
    let all: BTreeSet<PathBuf> = pairs.filter_map(|(first, second)| diverging_paths(first, second)).flatten().collect();
    let all = Vec::from_iter(all);
    // What lies in a folder sorts right after it.
    let holds_next = |at: usize| all.get(at + 1).is_some_and(|next| next.starts_with(&all[at]));
    (0..all.len()).filter(|&at| !holds_next(at)).map(|at| all[at].clone()).collect()
}

/// The command that checks each of `paths` by itself.
pub(super) fn command(paths: &[PathBuf]) -> String {
    let words = paths.iter().take(MOST_PATHS).map(|path| shell_word(&path.display().to_string()));
    let rest = if paths.len() > MOST_PATHS { " ..." } else { "" };
    format!("`calicogen validate --each {}{rest}`", words.collect::<Vec<_>>().join(" "))
}
