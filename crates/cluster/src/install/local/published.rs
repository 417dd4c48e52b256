//! What each of Calico's manifests said in each version, as digests.
//!
//! An upgrade must tell a local setting from one that the running version published. The digests answer that without
//! the old manifest, which a mirror rarely keeps.

use std::collections::{BTreeSet, HashMap};

use calicogen_core::Version;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::tree;
use crate::install::Layout;
use crate::object::Object;

const TABLE: &str = include_str!("published.txt");
/// How many hexadecimal digits stand for a setting's place, and as many again for its value.
const DIGITS: usize = 8;

/// The settings of one manifest in one version: the digest of each value, by the digest of its place.
#[derive(Debug, Default)]
pub(super) struct Published(HashMap<String, String>);

/// One row of the table: settings that a file had from one version up to, but not including, another.
struct Row {
    since: (u32, u32),
    until: Option<(u32, u32)>,
    digests: &'static str,
}

impl Published {
    /// A version that the table lacks gets the last before it, or the oldest. One without a patch gets its newest.
    pub(super) fn of(layout: Layout, version: Version) -> Self {
        let version = (version.minor, version.patch.unwrap_or(u32::MAX)).max(oldest(layout));
        let rows = rows(layout).filter(|row| row.since <= version && row.until.is_none_or(|until| version < until));
        Self::from_digests(rows.flat_map(|row| row.digests.split(' ')))
    }

    pub(super) fn from_digests<'a>(digests: impl Iterator<Item = &'a str>) -> Self {
        let halves = digests.filter_map(|digest| digest.split_at_checked(DIGITS));
        Self(halves.map(|(place, value)| (place.to_owned(), value.to_owned())).collect())
    }

    /// Whether the object with this title had anything at `path`.
    pub(super) fn has(&self, title: &str, path: &[String]) -> bool {
        self.0.contains_key(&place(title, path))
    }

    /// Whether the published object had exactly `value` at `path`. `None` asks whether it had nothing there.
    pub(super) fn says(&self, title: &str, path: &[String], value: Option<&Value>) -> bool {
        self.0.get(&place(title, path)) == value.map(|value| digest(&tree::canonical(value))).as_ref()
    }
}

/// Whether the table reaches back to `version`.
pub(super) fn covers(layout: Layout, version: Version) -> bool {
    version.minor >= oldest(layout).0
}

/// The digests of the settings of a published manifest's objects, for `cargo xtask manifests`.
#[doc(hidden)]
pub fn setting_digests(objects: &[Value]) -> BTreeSet<String> {
    fn visit(title: &str, path: &mut Vec<String>, value: &Value, found: &mut BTreeSet<String>) {
        let parts = tree::parts(path, value);
        let is_single = parts.is_none() && !tree::follows_the_version(path);
        found.insert(place(title, path) + &digest(&if is_single { tree::canonical(value) } else { String::new() }));
        for (step, part) in parts.into_iter().flatten() {
            path.push(step);
            visit(title, path, part, found);
            path.pop();
        }
    }
    let mut found = BTreeSet::new();
    for (object, tree) in objects.iter().filter_map(|object| Some((object, tree::of(object)?))) {
        visit(&object.title(), &mut Vec::new(), &tree, &mut found);
    }
    found
}

fn oldest(layout: Layout) -> (u32, u32) {
    rows(layout).map(|row| row.since).min().unwrap_or_default()
}

fn rows(layout: Layout) -> impl Iterator<Item = Row> {
    let numbers = |version: &str| {
        let (minor, patch) = version.strip_prefix("3.")?.split_once('.')?;
        Some((minor.parse().ok()?, patch.parse().ok()?))
    };
    TABLE.lines().filter_map(move |line| {
        let mut columns = line.strip_prefix(layout.manifest()?)?.trim_start().splitn(3, ' ');
        Some(Row { since: numbers(columns.next()?)?, until: numbers(columns.next()?), digests: columns.next()? })
    })
}

fn place(title: &str, path: &[String]) -> String {
    digest(&format!("{title}\n{}", path.join("\n")))
}

fn digest(text: &str) -> String {
    hex::encode(&Sha256::digest(text)[..DIGITS / 2])
}
