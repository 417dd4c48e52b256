//! Values that only a real Puppet or Ansible run could know, such as a template or a ciphertext.
//!
//! One stands in a tree as a text that starts with a noncharacter and goes on with the reason. So it merges like any
//! other value, and keeps its place.

use crate::text::node::{Data, Node, Span};
use crate::text::path::Path;

const MARK: char = '\u{fdd0}';

/// An unknown value. `why` is a clause such as "this value is encrypted".
pub(crate) fn value(why: &str, span: Span) -> Node {
    Node::text(&format!("{MARK}{why}"), span)
}

/// An unknown value that needs no note, because it has an error of its own or was never written.
pub(crate) fn quiet(span: Span) -> Node {
    value("", span)
}

/// Why a value is unknown, if it is.
pub(crate) fn why(node: &Node) -> Option<&str> {
    node.as_str()?.strip_prefix(MARK)
}

pub(crate) fn is(node: &Node) -> bool {
    why(node).is_some()
}

/// Whether a value is unknown or has an unknown part.
pub(crate) fn is_within(node: &Node) -> bool {
    match &node.data {
        Data::List(items) => items.iter().any(is_within),
        Data::Map(entries) => entries.iter().any(|entry| is_within(&entry.value)),
        _ => is(node),
    }
}

/// Each unknown value in a tree, with its path.
pub(crate) fn all(root: &Node) -> Vec<(Path, &Node)> {
    let mut found = Vec::new();
    root.visit(&mut Path::root(), &mut |path, node| found.extend(is(node).then(|| (path.clone(), node))));
    found
}
