//! Builds in the files under `schemas/`, so that a new release needs no edit to a table.

use std::fmt::Write as _;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn sorted_children(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut children: Vec<_> = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?;
    children.sort();
    Ok(children)
}

/// A longer field of `spec` is kept apart, so that reading an Installation does not scan the pod templates that it does
/// not use.
const LONGEST_INLINE: usize = 2000;

/// The importer indents by one space a level, so the fields of `spec` stand at four.
const FIELD_INDENT: &str = "    ";

/// A file without its indentation, and with a reference into `parts` in place of each long field.
fn compact(text: &str, parts: &mut Vec<String>) -> String {
    let mut whole = String::new();
    let mut lines = text.lines();
    while let Some(line) = lines.next() {
        let opening = line.strip_prefix(FIELD_INDENT).filter(|rest| rest.starts_with('"'));
        let Some(key) = opening.and_then(|rest| rest.strip_suffix('{')) else {
            whole.push_str(line.trim_start());
            continue;
        };
        let (mut field, mut after) = (String::from("{"), "");
        for line in lines.by_ref() {
            if let Some(rest) = line.strip_prefix(FIELD_INDENT).and_then(|rest| rest.strip_prefix('}')) {
                after = rest;
                break;
            }
            field.push_str(line.trim_start());
        }
        field.push('}');
        if field.len() > LONGEST_INLINE {
            let index = parts.iter().position(|known| *known == field).unwrap_or(parts.len());
            if index == parts.len() {
                parts.push(field);
            }
            field = format!("\"part {index}\"");
        }
        whole.extend([key, &field, after]);
    }
    whole
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let schemas = Path::new("../../schemas");
    println!("cargo::rerun-if-changed={}", schemas.display());

    let mut parts = Vec::new();
    let mut code = String::from("pub(super) const FILES: &[(u32, Kind, &str)] = &[\n");
    for release in sorted_children(schemas)? {
        let Some(minor) = release.file_name().and_then(|name| name.to_str()?.strip_prefix("3.")) else { continue };
        for file in sorted_children(&release)? {
            let Some(kind) = file.file_stem().and_then(|stem| stem.to_str()) else { continue };
            writeln!(code, "({minor}, Kind::{kind}, {:?}),", compact(&fs::read_to_string(&file)?, &mut parts))?;
        }
    }
    writeln!(code, "];\nconst PARTS: &[&str] = &{parts:?};")?;
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("schemas.rs"), code)?)
}
