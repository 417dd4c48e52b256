//! Collects inputs from files, folders and standard input.

use std::collections::HashSet;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use calicogen_core::load::Inputs;
pub use calicogen_core::load::{Advice, Category, PassedOver, PassedOverLog, Purpose};
use calicogen_core::{MAX_BYTES, Source};
use glob::{MatchOptions, Pattern, PatternError};
use walkdir::{DirEntry, WalkDir};

const EXTENSIONS: [&str; 3] = ["yml", "yaml", "json"];
const TEMPLATE_EXTENSIONS: [&str; 9] = ["j2", "jinja", "erb", "epp", "tpl", "tmpl", "tftpl", "gotmpl", "template"];

/// An input that could not be opened or read.
#[derive(Debug, thiserror::Error)]
#[error("cannot read {}: {source}", path.display())]
pub struct ReadError {
    /// The file or folder.
    pub path: PathBuf,
    /// Why.
    pub source: io::Error,
}

/// A glob for files and folders to leave out of a folder. `*` stays within a name, and `**` stands for any folders.
///
/// It matches a whole path as it is shown, or one below the folder that was named. Unless it starts with `/` or `./`, it
/// matches at any depth.
#[derive(Debug, Clone)]
pub struct Exclusion {
    pattern: Pattern,
    is_anchored: bool,
}

impl FromStr for Exclusion {
    type Err = PatternError;

    fn from_str(text: &str) -> Result<Self, PatternError> {
        let pattern = Pattern::new(text.trim_start_matches("./").trim_end_matches('/'))?;
        Ok(Self { pattern, is_anchored: text.starts_with('/') || text.starts_with("./") })
    }
}

impl Exclusion {
    fn covers(&self, path: &Path, folder: &Path) -> bool {
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        let matches = |path: &Path| self.pattern.matches_path_with(path, options);
        let mut inner = path.strip_prefix(folder).unwrap_or(path).components();
        let mut is_match = matches(path.strip_prefix(".").unwrap_or(path)) || matches(inner.as_path());
        while !is_match && !self.is_anchored && inner.next().is_some() {
            is_match = matches(inner.as_path());
        }
        is_match
    }
}

/// Reads each path: a file, `-` for standard input, or a folder's YAML and JSON files in path order.
///
/// What is found in a folder and is named too counts once, as named.
pub fn paths(paths: &[PathBuf]) -> Result<Inputs, ReadError> {
    paths_into(Inputs::default(), paths, &[])
}

/// Like [`paths`], added to `inputs`, and without what is `excluded` from the folders.
pub fn paths_into(mut inputs: Inputs, paths: &[PathBuf], excluded: &[Exclusion]) -> Result<Inputs, ReadError> {
    let named: HashSet<PathBuf> =
        paths.iter().filter(|path| *path != Path::new("-")).filter_map(|path| path.canonicalize().ok()).collect();
    let is_named = |found: &Path| paths.len() > 1 && found.canonicalize().is_ok_and(|found| named.contains(&found));
    for path in paths {
        if path.is_dir() {
            let files = walk(path, is_input, excluded, &mut |skipped, why| {
                if !is_named(skipped) {
                    inputs.pass_over(why.entry(skipped));
                }
            })?;
            if files.is_empty() {
                inputs.pass_over(PassedOver::file(
                    &name_of(path),
                    Category::Unread,
                    "the folder has no YAML or JSON file",
                ));
            }
            for file in files.into_iter().filter(|file| !is_named(file)) {
                add(&mut inputs, &file, Inputs::add_found_file)?;
            }
        } else {
            add(&mut inputs, path, Inputs::add_file)?;
        }
    }
    Ok(inputs)
}

/// The name that diagnostics call a path by.
pub fn name_of(path: &Path) -> String {
    if path == Path::new("-") { "<stdin>".to_owned() } else { path.display().to_string() }
}

/// The bytes of a file, or of standard input for `-`. Past the size limit it is a `FileTooLarge` error.
pub fn bytes(path: &Path) -> Result<Vec<u8>, ReadError> {
    let read = || {
        let (reader, size): (Box<dyn Read>, u64) = if path == Path::new("-") {
            (Box::new(io::stdin().lock()), 0)
        } else {
            let file = fs::File::open(path)?;
            let size = file.metadata()?.len();
            (Box::new(file), size)
        };
        let too_large = || io::Error::new(io::ErrorKind::FileTooLarge, "it is larger than 1 GiB");
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(usize::try_from(size).ok().filter(|_| size <= MAX_BYTES).ok_or_else(too_large)?)?;
        if reader.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_BYTES {
            Err(too_large())
        } else {
            Ok(bytes)
        }
    };
    read().map_err(|source| ReadError { path: name_of(path).into(), source })
}

fn add(inputs: &mut Inputs, path: &Path, add: fn(&mut Inputs, &str, Vec<u8>)) -> Result<(), ReadError> {
    match bytes(path) {
        Ok(bytes) => add(inputs, &name_of(path), bytes),
        Err(error) if error.source.kind() == io::ErrorKind::FileTooLarge => {
            inputs.add_refusal(Source::too_large(&name_of(path)));
        }
        Err(error) => return Err(error),
    }
    Ok(())
}

fn is_input(path: &Path) -> bool {
    path.extension().is_some_and(|found| EXTENSIONS.iter().any(|known| found.eq_ignore_ascii_case(known)))
}

/// The YAML and JSON files in and below a folder, in path order.
#[cfg(feature = "bundle")]
pub(crate) fn inputs_under(folder: &Path) -> Result<Vec<PathBuf>, ReadError> {
    files_under(folder, is_input)
}

/// The wanted files in and below a folder, in path order.
#[cfg(feature = "bundle")]
pub(crate) fn files_under(folder: &Path, is_wanted: fn(&Path) -> bool) -> Result<Vec<PathBuf>, ReadError> {
    walk(folder, is_wanted, &[], &mut |_, _| {})
}

/// Why an entry of a folder is not opened.
#[derive(Debug, Clone, Copy)]
enum Skipped {
    Hidden,
    Excluded,
    OtherName,
    /// A pipe, a socket or a device.
    NoRegularFile,
    DanglingLink,
    /// It may be a submodule that is not checked out, or a mount that is missing.
    EmptyFolder,
}

impl Skipped {
    fn entry(self, path: &Path) -> PassedOver {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_renamed = name.split(['.', '~']).skip(1).any(|part| EXTENSIONS.contains(&part));
        let may_be_folder = path.extension().is_none_or(|extension| extension == "d");
        let (category, reason) = match self {
            Self::Hidden => (Category::NotAnInput, "it is hidden"),
            Self::Excluded => (Category::NotAnInput, "it is excluded"),
            Self::EmptyFolder => (Category::Unread, "the folder is empty; if it is meant to be, put a .gitkeep in it"),
            Self::NoRegularFile => (Category::Unread, "it is no regular file"),
            Self::DanglingLink if may_be_folder => {
                (Category::Unread, "it is a link to nothing, and may stand for a folder")
            }
            Self::OtherName | Self::DanglingLink => {
                let category = if is_renamed { Category::Foreign } else { Category::NotAnInput };
                (category, "its name does not end in .yml, .yaml or .json")
            }
        };
        let entry = PassedOver::file(&name_of(path), category, reason);
        let is_template = category == Category::Foreign
            && path.extension().is_some_and(|found| TEMPLATE_EXTENSIONS.iter().any(|known| found == *known))
            && ["calico", "tigera"].iter().any(|word| entry.file.contains(word));
        if is_template { entry.to_be_filled_in("template") } else { entry }
    }
}

/// The wanted files in and below a folder, in path order. `skip` is told of every other entry.
fn walk(
    folder: &Path,
    is_wanted: fn(&Path) -> bool,
    excluded: &[Exclusion],
    skip: &mut dyn FnMut(&Path, Skipped),
) -> Result<Vec<PathBuf>, ReadError> {
    // Hidden entries are `.git`, editors' lock files, and the second copy that a mounted ConfigMap keeps.
    let left_out = |path: &Path, depth: usize| match path.file_name().filter(|_| depth > 0) {
        Some(name) if name.as_encoded_bytes().starts_with(b".") => Some(Skipped::Hidden),
        Some(_) => excluded.iter().any(|exclusion| exclusion.covers(path, folder)).then_some(Skipped::Excluded),
        None => None,
    };
    let mut files = Vec::new();
    // The folder that was entered last, and its depth, until the next entry shows whether it holds anything.
    let mut entered: Option<(PathBuf, usize)> = None;
    let mut entries = WalkDir::new(folder)
        .follow_links(true)
        .sort_by(|a, b| a.path().as_os_str().cmp(b.path().as_os_str()))
        .into_iter();
    loop {
        let entry = entries.next();
        let depth =
            entry.as_ref().map_or(0, |entry| entry.as_ref().map_or_else(walkdir::Error::depth, DirEntry::depth));
        if let Some((empty, _)) = entered.take().filter(|&(_, outer)| depth <= outer) {
            skip(&empty, Skipped::EmptyFolder);
        }
        let Some(entry) = entry else { return Ok(files) };
        let path = entry.as_ref().map_or_else(|error| error.path().unwrap_or(folder), DirEntry::path);
        if let Some(why) = left_out(path, depth) {
            skip(path, why);
            if entry.is_ok_and(|entry| entry.file_type().is_dir()) {
                entries.skip_current_dir();
            }
            continue;
        }
        match entry {
            Ok(entry) if entry.file_type().is_dir() => entered = (depth > 0).then(|| (entry.into_path(), depth)),
            Ok(entry) if !is_wanted(entry.path()) => skip(entry.path(), Skipped::OtherName),
            Ok(entry) if entry.file_type().is_file() => files.push(entry.into_path()),
            Ok(entry) => skip(entry.path(), Skipped::NoRegularFile),
            Err(error) => {
                let path = error.path().unwrap_or(folder).to_owned();
                match error.into_io_error() {
                    Some(source) if source.kind() != io::ErrorKind::NotFound || is_wanted(&path) => {
                        return Err(ReadError { path, source });
                    }
                    Some(_) => skip(&path, Skipped::DanglingLink),
                    // A link that loops leads to files that are read anyway.
                    None => {}
                }
            }
        }
    }
}
