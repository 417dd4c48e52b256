//! Reads the files that a hiera.yaml names for one node.

use std::path::{Path, PathBuf};

use calicogen_core::inventory::data::{Facts, File, Given, Hierarchy, Location, hiera};
use glob::{MatchOptions, Pattern};

use super::read::{Error, Result, file};
use crate::load::ReadError;
use crate::wording::quoted;

/// What `calicogen::install` gets from the hierarchy at `config` on the node that has these `facts`.
pub(crate) fn given(config: &Path, facts: &Facts, lookup_key: Option<&str>) -> Result<Given> {
    let config = if config.is_dir() { config.join("hiera.yaml") } else { config.to_owned() };
    let hierarchy = match Hierarchy::read(file(&config)?, facts) {
        Ok(hierarchy) => hierarchy,
        Err(diagnostics) => return Ok(Given::refused(diagnostics)),
    };
    let folder = config.parent().unwrap_or(Path::new(""));
    let mut levels = Vec::new();
    for level in &hierarchy.levels {
        let paths = level.iter().map(|location| existing(folder, location)).collect::<Result<Vec<_>>>()?;
        levels.push(paths.iter().flatten().map(|path| file(path)).collect::<Result<Vec<File>>>()?);
    }
    Ok(hiera::given(hierarchy, levels, facts, lookup_key))
}

fn existing(folder: &Path, Location { datadir, path, is_glob }: &Location) -> Result<Vec<PathBuf>> {
    let datadir = folder.join(datadir);
    if !is_glob {
        let path = datadir.join(path);
        let exists = path.try_exists().or_else(|source| match source.kind() {
            std::io::ErrorKind::NotADirectory => Ok(false),
            _ => Err(ReadError { path: path.clone(), source }),
        });
        return Ok(exists?.then_some(path).into_iter().collect());
    }
    let (datadir, mut found) = (PathBuf::from(Pattern::escape(&datadir.to_string_lossy())), Vec::new());
    for pattern in alternatives(path) {
        let options = MatchOptions { require_literal_leading_dot: true, ..MatchOptions::new() };
        let matches = glob::glob_with(&datadir.join(pattern).to_string_lossy(), options);
        let matches = matches.map_err(|error| Error::Glob(quoted(path), error.msg))?;
        let unreadable = |error: glob::GlobError| ReadError { path: error.path().to_owned(), source: error.into() };
        let mut paths = matches.collect::<std::result::Result<Vec<_>, _>>().map_err(unreadable)?;
        paths.sort();
        found.extend(paths.into_iter().filter(|path| !path.is_dir()));
    }
    Ok(found)
}

/// The patterns that Ruby makes of one with braces, such as `*.{yaml,eyaml}`.
fn alternatives(pattern: &str) -> Vec<String> {
    let Some((before, (inside, after))) =
        pattern.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?)))
    else {
        return vec![pattern.to_owned()];
    };
    let rests = alternatives(after);
    inside.split(',').flat_map(|choice| rests.iter().map(move |rest| format!("{before}{choice}{rest}"))).collect()
}
