//! Tells inventories, manifests, lists and other people's files apart.

use serde_json::Value;

use super::merge;
use super::settings::{SETTING_KEYS, is_inventory_key};
use crate::node::{Entry, Node};
use crate::release::Version;
use crate::render::{SECTIONS, Section};
use crate::wording::nearest;

pub(super) enum Class<'a> {
    /// A list, or a `List` object with its items under `key`.
    Several {
        items: &'a [Node],
        key: Option<&'static str>,
    },
    Manifest,
    Inventory,
    /// Something else that lay in a folder.
    Foreign,
    /// Something else that the user named.
    Unusable,
}

/// `found` is the file's name if it was found in a folder, where only what shows itself to be ours counts.
pub(super) fn classify<'a>(node: &'a Node, in_list_object: bool, found: Option<&str>) -> Class<'a> {
    if let Some(items) = node.as_list() {
        return Class::Several { items, key: None };
    }
    if node.as_map().is_none() {
        return if found.is_some() || node.is_null() { Class::Foreign } else { Class::Unusable };
    }
    let kind = node.get("kind").and_then(Node::as_str);
    // To kubectl any object with a list of `items` is a List.
    if let Some((kind, items)) = kind.zip(node.entry("items"))
        && (kind.ends_with("List") || items.value.as_list().is_some())
    {
        return Class::Several { items: items.value.as_list().unwrap_or_default(), key: Some("items") };
    }
    let names_type = |entry: &Entry| ["apiVersion", "kind"].iter().any(|key| entry.key.eq_ignore_ascii_case(key));
    if in_list_object || node.as_map().unwrap_or_default().iter().any(names_type) {
        return Class::Manifest;
    }
    if found.is_none_or(|name| shows_itself_an_inventory(node, name)) { Class::Inventory } else { Class::Foreign }
}

fn shows_itself_an_inventory(node: &Node, file: &str) -> bool {
    let keys = || node.as_map().unwrap_or_default().iter().map(|entry| entry.key.as_str());
    let has_strangers = !keys().all(is_inventory_key);
    // The operator's chart has `installation`, `goldmane` and `whisker` among its values.
    let file = file.rsplit(['/', '\\']).next().unwrap_or(file);
    if has_strangers && file.contains("values") {
        return false;
    }
    let is_telling = |key: &str| is_inventory_key(key) && !SETTING_KEYS.contains(&key);
    // Other people's files have a `version` too.
    let is_slip = |key: &str| nearest(key, SECTIONS.iter().map(|section| section.key)).is_some();
    let version = node.get("version").and_then(Node::as_str);
    merge::kapitan_sections(node).is_some()
        || keys().any(is_telling)
        || (version.is_some_and(|version| version.parse::<Version>().is_ok())
            && (!has_strangers || keys().any(is_slip)))
        || (!has_strangers && version.is_none() && keys().next().is_some())
}

/// Whether a file that cannot be parsed looks as if it has to do with Calico.
pub(super) fn may_be_ours(text: &str) -> bool {
    let starts_section = |line: &str| {
        let key = line.trim_start().split(':').next().unwrap_or_default();
        ["calico", "workloads", "expect"].contains(&key) || Section::is_key(key)
    };
    ["projectcalico.org", "tigera.io", "NetworkPolicy"].iter().any(|word| text.contains(word))
        || text.lines().any(starts_section)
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
    if text.contains('\u{a0}') {
        return Some("it holds a non-breaking space, which YAML does not count as a space");
    }
    text.contains([':', '=']).then_some("a key needs a colon and a space after it")
}
