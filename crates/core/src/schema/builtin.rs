//! The schemas of Calico's kinds, each parsed on first use.

use std::sync::OnceLock;

use super::definition::Schema;
use super::shape::Shape;
use super::texts::FILES;
use crate::calico::kind::Kind;
use crate::codes::Release;

static PARSED: [OnceLock<Option<Schema>>; FILES.len()] = [const { OnceLock::new() }; FILES.len()];

impl Schema {
    /// The schema of a kind, unless the release lacks that kind.
    pub fn of(release: Release, kind: Kind) -> Option<&'static Self> {
        let index = FILES.iter().rposition(|&(minor, of, _)| minor == release.minor() && of == kind)?;
        PARSED[index]
            .get_or_init(|| Shape::parse(FILES[index].2).ok().map(|root| Self { root, defaults_matter: false }))
            .as_ref()
    }

    /// The kind's schema in each release that has it: that of `release` first, then the newest first.
    pub fn starting_with(release: Release, kind: Kind) -> impl Iterator<Item = &'static Self> + Clone {
        let others = Release::supported().rev().filter(move |&other| other != release);
        std::iter::once(release).chain(others).filter_map(move |release| Self::of(release, kind))
    }
}

/// The releases that have the kind and whose schema for it passes `test`, oldest first.
pub fn releases_where(kind: Kind, test: impl Fn(&Shape) -> bool) -> Vec<Release> {
    let passes = |&release: &Release| Schema::of(release, kind).is_some_and(|schema| test(schema.root()));
    Release::supported().filter(passes).collect()
}

#[cfg(test)]
mod tests {
    use super::super::json_schema::{Depth, compile};
    use super::*;

    /// Checking passes over a part that does not parse or compile, so this is what vouches for the files.
    #[test]
    fn every_file_parses_and_compiles() {
        for &(minor, kind, text) in FILES {
            let root = Shape::parse(text).unwrap();
            root.parse_all().unwrap_or_else(|error| panic!("3.{minor} {kind}: {error}"));
            compile(&root, Depth::All).unwrap_or_else(|error| panic!("3.{minor} {kind}: {error}"));
        }
    }

    #[test]
    fn each_release_has_its_kinds() {
        assert!(Release::supported().eq(releases_where(Kind::Installation, |_| true)));
        assert!(Release::supported().skip(1).eq(releases_where(Kind::Whisker, |_| true)));
        assert!(Kind::ALL.iter().all(|&kind| Schema::of(Release::NEWEST, kind).is_some()));
    }
}
