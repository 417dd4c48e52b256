//! Tells inventories, manifests, lists and other people's files apart.

use serde_json::Value;

use super::resemblance;
use super::unlabelled::{Context, shows_itself_an_inventory};
use crate::text::ciphertext::Cipher;
use crate::text::node::{Entry, Node};

pub(super) enum Class {
    /// A list, or a `List` object with its items under `key`.
    List {
        key: Option<&'static str>,
    },
    Manifest,
    Inventory,
    /// Something else that was found in a folder.
    Foreign,
    /// Something else that the user named.
    Unusable,
}

/// `found` is given for a file that was found in a folder, where a document counts as an inventory only if its content
/// or its name says so.
pub(super) fn classify(node: &Node, in_list_object: bool, found: Option<Context<'_>>) -> Class {
    if node.as_list().is_some() {
        return Class::List { key: None };
    }
    if node.as_map().is_none() {
        // A typo in the first key makes one text of a whole document.
        let is_ours =
            |context: Context<'_>| !context.in_list && node.as_str().is_some_and(resemblance::text_is_like_ours);
        return if found.is_none_or(is_ours) && !node.is_null() { Class::Unusable } else { Class::Foreign };
    }
    let kind = node.get("kind").and_then(Node::as_str);
    // To kubectl any object with a list of `items` is a List.
    if let Some((kind, items)) = kind.zip(node.entry("items"))
        && (kind.ends_with("List") || items.value.as_list().is_some())
    {
        return Class::List { key: Some("items") };
    }
    let names_type = |entry: &Entry| ["apiVersion", "kind"].iter().any(|key| entry.key.eq_ignore_ascii_case(key));
    if in_list_object || node.pairs().iter().any(names_type) {
        return Class::Manifest;
    }
    if found.is_none_or(|context| shows_itself_an_inventory(node, context)) { Class::Inventory } else { Class::Foreign }
}

/// The API server leaves `apiVersion` and `kind` off the items of a typed list.
pub(super) fn inherit_kind(item: &mut Value, list: &Node) {
    let text = |key| list.get(key).and_then(Node::as_str);
    let kind = text("kind").and_then(|kind| kind.strip_suffix("List")).filter(|kind| !kind.is_empty());
    if let (Some(item), Some(api_version), Some(kind)) = (item.as_object_mut(), text("apiVersion"), kind) {
        item.entry("apiVersion").or_insert_with(|| api_version.into());
        item.entry("kind").or_insert_with(|| kind.into());
    }
}

/// Why a whole document was read as one text.
pub(super) fn why_no_map(text: &str) -> Option<&'static str> {
    if let Some(cipher) = Cipher::of(text) {
        return Some(cipher.help());
    }
    if text.contains('\u{a0}') {
        return Some("it holds a non-breaking space, which YAML does not count as a space");
    }
    text.contains([':', '=']).then_some("a key needs a colon and a space after it")
}
