//! Tells a file that is empty or cut off, whose missing objects a prune would delete.

use super::passed_over::{Category, PassedOver};
use crate::inventory::render::Section;
use crate::text::node::Node;
use crate::text::source::Source;
use crate::text::yaml::Tree;

/// How a file is empty, if it is. A file that the user named may say so on purpose, with `{}` or `[]`.
pub(super) fn emptiness(trees: &[Tree], text: &str, in_folder: bool) -> Option<&'static str> {
    fn has_no_values(node: &Node) -> bool {
        node.is_null()
            || node.as_map().is_some_and(|map| !map.is_empty() && map.iter().all(|entry| has_no_values(&entry.value)))
    }
    let is_empty = |node: &Node| node.is_empty() && node.as_str().is_none();
    if trees.iter().all(|tree| in_folder && is_empty(&tree.root)) {
        Some(if trees.is_empty() && text.contains('#') { "it holds only comments" } else { "it is empty" })
    } else {
        trees.iter().all(|tree| has_no_values(&tree.root)).then_some("its keys have no values")
    }
}

/// The entry for a file that may be cut off, because it ends at a section's key.
pub(crate) fn cut_off(source: &Source) -> Option<PassedOver> {
    let (line, section) = bare_section_at_end(source.text())?;
    let reason = format!("it ends at `{section}:` and may be cut off; a section without entries is `{{}}`");
    let entry = PassedOver::file(source.name(), Category::Unread, reason);
    Some(PassedOver { line: Some(line), may_be_cut_off: true, ..entry })
}

/// The line and key of a section of entries, if the text has nothing after its colon, not even a comment.
fn bare_section_at_end(text: &str) -> Option<(u32, &str)> {
    let text = text.trim_end();
    let key = text.lines().next_back()?.trim_start().strip_suffix(':')?;
    let has_entries =
        key == "manifests" || Section::with_key(key).is_some_and(|section| !section.kind.has_single_section());
    has_entries.then(|| (u32::try_from(text.lines().count()).unwrap_or(u32::MAX), key))
}
