//! The files that Calico publishes with each release, and their digests.

use super::digest::Sha256;
use super::error::Error;
use super::location::Location;

const TABLE: &str = include_str!("releases.txt");
const REPOSITORY: &str = "https://raw.githubusercontent.com/projectcalico/calico";

/// One file under `manifests/` in one Calico release.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReleaseFile {
    /// The exact version, such as `3.32.1`.
    pub version: String,
    /// The tag or commit that holds the file.
    pub revision: String,
    /// The file's name, such as `operator-crds.yaml`.
    pub name: String,
    /// The digest of its content.
    pub sha256: Sha256,
}

impl ReleaseFile {
    /// Every file whose digest is built in, oldest version first.
    pub fn all() -> impl Iterator<Item = Self> {
        TABLE.lines().filter(|line| !line.starts_with('#')).filter_map(Self::from_row)
    }

    /// The known copies of `name`, newest first, for a version such as `3.32`, `3.32.1` or `v3.32.1`.
    pub fn matching(version: &str, name: &str) -> Vec<Self> {
        let version = version.trim_start_matches('v');
        let mut files: Vec<Self> = Self::all()
            .filter(|file| file.name == name && (file.version == version || file.minor() == version))
            .collect();
        files.reverse();
        files
    }

    /// The file `name` of `version`. Without a patch number, that is the newest patch known.
    pub fn known(version: &str, name: &str) -> Result<Self, Error> {
        Self::matching(version, name).into_iter().next().ok_or_else(|| Error::UnknownReleaseFile {
            version: version.to_owned(),
            file: name.to_owned(),
            known: known_versions(name),
        })
    }

    /// A file of the exact `version`, pinned by a digest that the user gave.
    pub fn pinned(version: &str, name: &str, sha256: Sha256) -> Self {
        let version = version.trim_start_matches('v').to_owned();
        let known = Self::all().find(|file| file.version == version && file.sha256 == sha256);
        let revision = known.map_or_else(|| format!("v{version}"), |file| file.revision);
        Self { version, revision, name: name.to_owned(), sha256 }
    }

    /// Whether the file is that of a tagged release, and not of a branch before its tag.
    pub fn is_tagged(&self) -> bool {
        self.revision.starts_with('v')
    }

    /// Where Calico publishes the file.
    pub fn url(&self) -> String {
        format!("{REPOSITORY}/{}/manifests/{}", self.revision, self.name)
    }

    /// Where a mirror or folder may keep the file, in the order tried:
    /// `v3.32.1/manifests/`, `v3.32.1/`, `layouts/v3.32.1/`, `calico-3.32/`, `manifests/` and the root itself.
    pub fn places_under(&self, root: &Location) -> Vec<Location> {
        let tag = format!("v{}", self.version);
        let mut folders = vec![format!("{tag}/manifests/"), format!("{tag}/"), format!("layouts/{tag}/")];
        if self.revision != tag {
            folders.push(format!("{}/manifests/", self.revision));
        }
        folders.extend([format!("calico-{}/", self.minor()), "manifests/".to_owned(), String::new()]);
        folders.iter().map(|folder| root.join(&format!("{folder}{}", self.name))).collect()
    }

    /// The version without its patch number.
    pub fn minor(&self) -> &str {
        self.version.rsplit_once('.').map_or(&self.version, |(minor, _)| minor)
    }

    fn from_row(row: &str) -> Option<Self> {
        let mut columns = row.split(' ').map(str::to_owned);
        Some(Self {
            version: columns.next()?,
            revision: columns.next()?,
            name: columns.next()?,
            sha256: columns.next()?.parse().ok()?,
        })
    }
}

fn known_versions(name: &str) -> String {
    let files: Vec<ReleaseFile> = ReleaseFile::all().filter(|file| file.name == name).collect();
    let spans: Vec<String> = files
        .chunk_by(|one, next| one.minor() == next.minor())
        .map(|patches| match patches {
            [first, .., last] => format!("{} to {}", first.version, last.version),
            single => single.iter().map(|file| file.version.as_str()).collect(),
        })
        .collect();
    if spans.is_empty() {
        return "no known release has a file of that name".to_owned();
    }
    format!("it is known for {}", spans.join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_of_the_table_is_read() {
        assert_eq!(ReleaseFile::all().count(), TABLE.lines().filter(|line| !line.starts_with('#')).count());
    }

    #[test]
    fn every_supported_patch_has_its_manifests_and_its_operator() {
        use calicogen_core::calico::releases::{exact_version, operator_version};

        for release in calicogen_core::Release::supported() {
            let newest = ReleaseFile::known(&release.to_string(), "tigera-operator.yaml").unwrap();
            assert_eq!(newest.version, exact_version(release.into()).to_string());
        }
        for version in ReleaseFile::all().filter_map(|file| file.version.parse().ok()) {
            assert!(operator_version(version).is_some(), "{version}");
        }
    }

    #[test]
    fn a_minor_means_its_newest_patch() {
        assert_eq!(ReleaseFile::known("3.31", "calico.yaml").unwrap().version, "3.31.7");
        assert_eq!(
            ReleaseFile::known("v3.29.2", "calico.yaml").unwrap().url(),
            "https://raw.githubusercontent.com/projectcalico/calico/v3.29.2/manifests/calico.yaml"
        );
    }

    #[test]
    fn an_unknown_version_lists_the_known_ones() {
        let message = ReleaseFile::known("3.3", "v3_projectcalico_org.yaml").unwrap_err().to_string();
        assert!(message.ends_with("it is known for 3.32.0 to 3.32.1, 3.33.0"), "{message}");
    }
}
