//! Lists the files under `schemas/`, so that a new release needs no edit to a table.

use std::fmt::Write as _;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn sorted_children(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut children: Vec<_> = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?;
    children.sort();
    Ok(children)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let schemas = Path::new("../../schemas");
    println!("cargo::rerun-if-changed={}", schemas.display());

    let mut table = String::from("&[\n");
    for release in sorted_children(schemas)? {
        let Some(minor) = release.file_name().and_then(|name| name.to_str()?.strip_prefix("3.")) else { continue };
        for file in sorted_children(&release)? {
            let Some(kind) = file.file_stem().and_then(|stem| stem.to_str()) else { continue };
            // The indentation is for reviewers, and would be half of what is built in.
            let compact: String = fs::read_to_string(&file)?.lines().map(str::trim_start).collect();
            let name = format!("{minor}-{kind}.json");
            fs::write(out.join(&name), compact)?;
            writeln!(table, "({minor}, Kind::{kind}, include_str!(concat!(env!(\"OUT_DIR\"), \"/{name}\"))),")?;
        }
    }
    Ok(fs::write(out.join("schemas.rs"), table + "]\n")?)
}
