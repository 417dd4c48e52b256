//! `cargo xtask manifests`: the digests of Calico's published manifests, and of each setting in them.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use calicogen::download::{ReleaseFile, Sha256};
use calicogen::files::File;
use calicogen::{Release, yaml};
use calicogen_cluster::{Layout, setting_digests};

use crate::task::{Result, root};
use crate::{generated, process};

/// The first release whose repository holds its manifests. An upgrade may start from there.
const OLDEST_MINOR: u32 = 24;
/// The files that have a digest beside the main one of each layout.
const OTHER_FILES: [&str; 3] = ["custom-resources.yaml", "operator-crds.yaml", "v3_projectcalico_org.yaml"];
const DIGESTS_PER_ROW: usize = 5;

const RELEASES_HEADER: &str = "\
# Calico's published manifests. Written by `cargo xtask manifests` from the repository projectcalico/calico.
# A file lies at https://raw.githubusercontent.com/projectcalico/calico/REVISION/manifests/FILE.
# A version whose REVISION is a commit had no tag yet, and stands for that commit of its release branch.
# Oldest version first.
#
# VERSION REVISION FILE SHA256
";
const SETTINGS_HEADER: &str = "\
# The settings of Calico's published manifests. Written by `cargo xtask manifests`.
# Each digest is that of a setting's place, followed by that of its value.
#
# FILE FIRST-VERSION-WITH-THEM FIRST-VERSION-WITHOUT DIGEST...
";

/// The minor and patch numbers of a version.
type Numbers = (u32, u32);

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// A clone of projectcalico/calico, with its tags
    repository: PathBuf,

    /// Write nothing, and fail if a table is stale
    #[arg(long)]
    check: bool,
}

pub(crate) fn run(args: &Args) -> Result {
    let revisions = revisions(&args.repository)?;
    let read = |revision: &str, name: &str| read_manifest(&args.repository, revision, name);
    let manifests = || Layout::PUBLISHED.iter().filter_map(|layout| layout.manifest());

    let mut releases = RELEASES_HEADER.to_owned();
    for (&version, revision) in revisions.range((Release::OLDEST.minor(), 0)..) {
        for name in manifests().chain(OTHER_FILES).collect::<BTreeSet<_>>() {
            if let Some(text) = read(revision, name)? {
                writeln!(releases, "{} {revision} {name} {}", show(version), Sha256::of(text.as_bytes()))?;
            }
        }
    }
    let mut settings = SETTINGS_HEADER.to_owned();
    for name in manifests() {
        let mut history = Vec::new();
        for (&version, revision) in &revisions {
            if let Some(text) = read(revision, name)? {
                history.push((version, digests(name, &text)?));
            }
        }
        for ((since, until), digests) in spans(&history) {
            for row in digests.chunks(DIGESTS_PER_ROW) {
                writeln!(settings, "{name} {} {} {}", show(since), until.map_or("-".to_owned(), show), row.join(" "))?;
            }
        }
    }
    let file = |path: &str, content| File { path: path.into(), content, secret: false };
    for (folder, table) in [
        ("crates/host/src/download", file("releases.txt", releases)),
        ("crates/cluster/src/install/local", file("published.txt", settings)),
    ] {
        generated::update(&root().join(folder), &[table], args.check, "manifests")?;
    }
    Ok(())
}

/// Each release's tag, and the commits that stand in for versions without one.
fn revisions(repository: &Path) -> Result<BTreeMap<Numbers, String>> {
    let numbers = |version: &str| {
        let (minor, patch) = version.strip_prefix("3.")?.split_once('.')?;
        Some((minor.parse().ok()?, patch.parse().ok()?))
    };
    let known = ReleaseFile::all().filter_map(|file| Some((numbers(&file.version)?, file.revision)));
    let tags = git(repository, &["tag", "--list", "v3.*"])?;
    let tagged = tags.lines().filter_map(|tag| Some((numbers(&tag[1..])?, tag.to_owned())));
    let supported = OLDEST_MINOR..=Release::NEWEST.minor();
    Ok(known.chain(tagged).filter(|((minor, _), _)| supported.contains(minor)).collect())
}

fn digests(name: &str, manifest: &str) -> Result<BTreeSet<String>> {
    // CRDs hold no settings, and are most of the text.
    let documents: Vec<&str> =
        manifest.split("\n---\n").filter(|document| !document.contains("\nkind: CustomResourceDefinition\n")).collect();
    let objects = yaml::read_values(name, documents.join("\n---\n").into_bytes()).map_err(|fault| fault.to_string())?;
    Ok(setting_digests(&objects))
}

/// The digests by the version in which they appear, and the one in which they are gone again.
fn spans(history: &[(Numbers, BTreeSet<String>)]) -> BTreeMap<(Numbers, Option<Numbers>), Vec<&str>> {
    let mut spans: BTreeMap<_, Vec<&str>> = BTreeMap::new();
    for (index, (since, digests)) in history.iter().enumerate() {
        for digest in digests.iter().filter(|digest| index == 0 || !history[index - 1].1.contains(*digest)) {
            let until = history[index..].iter().find(|(_, later)| !later.contains(digest)).map(|(version, _)| *version);
            spans.entry((*since, until)).or_default().push(digest);
        }
    }
    spans
}

fn show((minor, patch): Numbers) -> String {
    format!("3.{minor}.{patch}")
}

/// `None` if that revision has no such manifest. A revision that the clone lacks is an error.
fn read_manifest(repository: &Path, revision: &str, name: &str) -> Result<Option<String>> {
    let path = format!("manifests/{name}");
    let listed = git(repository, &["ls-tree", revision, "--", &path])?;
    (!listed.is_empty()).then(|| git(repository, &["show", &format!("{revision}:{path}")])).transpose()
}

fn git(repository: &Path, arguments: &[&str]) -> Result<String> {
    process::output(Command::new("git").arg("-C").arg(repository).args(arguments))
}

#[test]
fn a_missing_revision_is_not_taken_for_a_missing_manifest() {
    let clone = tempfile::tempdir().unwrap();
    std::fs::create_dir(clone.path().join("manifests")).unwrap();
    std::fs::write(clone.path().join("manifests/calico.yaml"), "kind: Tier\n").unwrap();
    git(clone.path(), &["init", "--quiet"]).unwrap();
    git(clone.path(), &["add", "."]).unwrap();
    let tree = git(clone.path(), &["write-tree"]).unwrap();

    assert_eq!(read_manifest(clone.path(), tree.trim(), "calico.yaml").unwrap().as_deref(), Some("kind: Tier\n"));
    assert_eq!(read_manifest(clone.path(), tree.trim(), "canal.yaml").unwrap(), None);
    assert!(read_manifest(clone.path(), "v3.0.0", "calico.yaml").is_err());
}
