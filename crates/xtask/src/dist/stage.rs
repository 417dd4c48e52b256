//! Gathering a package's files, and moving the finished package into place.

use std::fs;
use std::path::Path;
use std::process::Command;

use walkdir::WalkDir;

use super::build::Builder;
use crate::process;
use crate::task::{Result, VERSION, root};
use crate::version::{self, Field};

const CHECKSUMS: &str = "SHA256SUMS";
const REPOSITORY: [Field; 2] = [
    Field { file: "ansible/galaxy.yml", before: "repository: \"" },
    Field { file: "puppet/metadata.json", before: "  \"source\": \"" },
];

/// Copies a file or a folder, following symbolic links and making the folders above `to`.
pub(super) fn copy(from: &Path, to: &Path) -> Result {
    copy_with_values(from, to, &[])
}

/// Copies a folder of the checkout, adds the licence, and fills in the version and the repository.
pub(super) fn sources(builder: &Builder, folder: &str, to: &Path) -> Result {
    let versions = version::COPIES.iter().map(|field| (field, VERSION));
    let repositories = REPOSITORY.iter().filter_map(|field| Some((field, builder.repository.as_deref()?)));
    copy_with_values(&root().join(folder), to, &versions.chain(repositories).collect::<Vec<_>>())?;
    copy(&root().join("LICENSE"), &to.join("LICENSE"))
}

/// Like [`copy`], and each field gets its value in the copy of its file, also where a link leads to that file.
fn copy_with_values(from: &Path, to: &Path, values: &[(&Field, &str)]) -> Result {
    let checkout = root().canonicalize()?;
    let entries = WalkDir::new(from).follow_links(true).into_iter();
    for entry in entries.filter_entry(|entry| entry.file_name() != "__pycache__") {
        let entry = entry?;
        if entry.file_type().is_dir() {
            continue;
        }
        let mut target = to.to_owned();
        target.extend(entry.path().strip_prefix(from)?);
        if let Some(folder) = target.parent() {
            fs::create_dir_all(folder)?;
        }
        let original = entry.path().canonicalize()?;
        fs::copy(&original, &target).map_err(|error| format!("cannot copy {}: {error}", original.display()))?;
        for (field, value) in values.iter().filter(|(field, _)| checkout.join(field.file) == original) {
            fs::write(&target, field.replaced(&target, value)?)?;
        }
    }
    Ok(())
}

/// Builds the command for each platform, into a folder of that platform's name.
pub(super) fn binaries(builder: &Builder, folder: &Path) -> Result {
    for &platform in &builder.platforms {
        copy(&builder.binary(platform)?, &folder.join(format!("{platform}/calicogen")))?;
    }
    Ok(())
}

/// Packs these entries of `folder`, in the one format that `puppet module install` reads.
pub(super) fn tarball(builder: &Builder, folder: &Path, entries: &[String], tarball: &Path) -> Result {
    let gzip = if builder.debug { "gzip -1" } else { "gzip" };
    let mut tar = Command::new("tar");
    tar.current_dir(folder).args(["--create", "--format=ustar", "--owner=0", "--group=0", "--mode=go+rX"]);
    process::output(tar.args(["--use-compress-program", gzip, "--file"]).arg(tarball).args(entries))?;
    Ok(())
}

/// Moves everything in `built` to `dist`, in place of the same packages of other versions or platforms.
pub(super) fn publish(built: &Path, dist: &Path) -> Result {
    let (new, old) = (names(built)?, names(dist)?);
    for name in old {
        if name == CHECKSUMS || new.iter().any(|new| unversioned(new) == unversioned(&name)) {
            remove(&dist.join(name))?;
        }
    }
    for name in new {
        fs::rename(built.join(&name), dist.join(&name))?;
        println!("{}", dist.join(name).display());
    }
    Ok(())
}

/// Lists the files that a release publishes, as `sha256sum --check` reads them.
pub(super) fn write_checksums(dist: &Path) -> Result {
    let mut packages = names(dist)?;
    packages.retain(|name| name.starts_with("calicogen-") && dist.join(name).is_file());
    let sums = process::output(Command::new("sha256sum").current_dir(dist).args(packages))?;
    Ok(fs::write(dist.join(CHECKSUMS), sums)?)
}

/// The entries of a folder, sorted.
pub(super) fn names(folder: &Path) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder)? {
        names.push(entry?.file_name().to_string_lossy().into_owned());
    }
    names.sort();
    Ok(names)
}

/// What stays the same in a package's file name from one version and platform to the next.
fn unversioned(name: &str) -> (&str, &str) {
    let before_version = name.split(|c: char| c.is_ascii_digit()).next().unwrap_or_default();
    let format = [".whl", ".gem", ".tar.gz"].into_iter().find(|format| name.ends_with(format));
    (before_version, format.unwrap_or_default())
}

fn remove(path: &Path) -> std::io::Result<()> {
    if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_version_reaches_every_copy_also_through_a_link() {
        let module = tempfile::tempdir().unwrap();
        let values: Vec<_> = version::COPIES.iter().map(|field| (field, "99.0.0")).collect();

        copy_with_values(&root().join("puppet"), module.path(), &values).unwrap();

        for file in ["metadata.json", "lib/puppet_x/calicogen/gem/calicogen/version.rb"] {
            assert!(fs::read_to_string(module.path().join(file)).unwrap().contains("99.0.0"), "{file}");
        }
    }

    #[test]
    fn publishing_replaces_only_other_versions_of_the_same_package() {
        let (built, dist) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let new = ["calicogen-0.2.0-aarch64-linux.gem", "calicogen-0.2.0-x86_64-linux.gem"];
        let old = ["calicogen-0.1.0-x86_64-linux-gnu.gem", "SHA256SUMS"];
        let others = ["calicogen", "calicogen-0.1.0-linux-amd64", "calicogen-0.1.0-source.tar.gz", "notes.txt"];
        for name in new {
            fs::write(built.path().join(name), "").unwrap();
        }
        for name in others.iter().chain(&old) {
            fs::write(dist.path().join(name), "").unwrap();
        }

        publish(built.path(), dist.path()).unwrap();

        let mut left = [&new[..], &others].concat();
        left.sort_unstable();
        assert_eq!(names(dist.path()).unwrap(), left);
    }
}
