//! The texts of the schemas under `schemas/`, which the build script embeds.

use crate::calico::kind::Kind;

// `FILES` has the minor release, the kind and the text of each schema. `PARTS` has the texts of their long fields.
include!(concat!(env!("OUT_DIR"), "/schemas.rs"));

/// The text of the long field that `json` refers to, if it is such a reference.
pub(super) fn part(json: &str) -> Option<&'static str> {
    let index: usize = json.strip_prefix("\"part ")?.strip_suffix('"')?.parse().ok()?;
    PARTS.get(index).copied()
}
