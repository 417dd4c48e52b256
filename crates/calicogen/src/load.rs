//! Collects inputs from files, folders and standard input.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use calicogen_core::load::Inputs;
use calicogen_core::{MAX_BYTES, Source};
use walkdir::{DirEntry, WalkDir};

const EXTENSIONS: [&str; 3] = ["yml", "yaml", "json"];

/// An input that could not be opened or read.
#[derive(Debug, thiserror::Error)]
#[error("cannot read {}: {source}", path.display())]
pub struct ReadError {
    /// The file or folder.
    pub path: PathBuf,
    /// Why.
    pub source: io::Error,
}

/// Reads each path: a file, `-` for standard input, or a folder's YAML and JSON files in path order.
pub fn paths(paths: &[PathBuf]) -> Result<Inputs, ReadError> {
    let mut inputs = Inputs::default();
    for path in paths {
        if path.is_dir() {
            for file in inputs_under(path)? {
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

/// The YAML and JSON files in and below a folder, in path order.
pub(crate) fn inputs_under(folder: &Path) -> Result<Vec<PathBuf>, ReadError> {
    files_under(folder, |path| {
        path.extension().is_some_and(|found| EXTENSIONS.iter().any(|known| found.eq_ignore_ascii_case(known)))
    })
}

/// The wanted files in and below a folder, in path order.
pub(crate) fn files_under(folder: &Path, is_wanted: fn(&Path) -> bool) -> Result<Vec<PathBuf>, ReadError> {
    // Hidden entries are `.git`, editors' lock files, and the second copy that a mounted ConfigMap keeps.
    let is_visible = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_visible) {
        match entry {
            Ok(entry) if entry.file_type().is_file() && is_wanted(entry.path()) => files.push(entry.into_path()),
            Ok(_) => {}
            Err(error) => {
                let path = error.path().unwrap_or(folder).to_owned();
                // A link that loops, or that dangles and is no input, hides nothing.
                let hides_input = |source: &io::Error| source.kind() != io::ErrorKind::NotFound || is_wanted(&path);
                if let Some(source) = error.into_io_error().filter(hides_input) {
                    return Err(ReadError { path, source });
                }
            }
        }
    }
    Ok(files)
}
