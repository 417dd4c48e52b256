//! Decides whether a document that was found in a folder, and has no `kind`, is an inventory, another tool's, or
//! unclear.

use super::merge;
use super::passed_over::Category;
use super::resemblance::{self, find_pair, is_garbled_section, is_like_section, is_nearly_inventory_key};
use super::settings::{CLUSTER_KEYS, SETTING_KEYS, is_inventory_key};
use crate::calico::kind::{CALICO_API, OPERATOR_API, STORAGE_API};
use crate::calico::node;
use crate::codes::{Version, cluster};
use crate::inventory::render::SECTIONS;
use crate::text::node::{Entry, Node};
use crate::text::wording::{listed, nearest, quoted};

/// The names, without extension, of other tools' files that may hold a `name`, a `namespace` or a `version` alone.
const OTHER_TOOLS: [&str; 8] =
    ["kustomization", "chart", "helmfile", "requirements", "skaffold", "galaxy", "package", "composer"];

/// With one of these words in its name, a file that holds only `name` or `namespace` is ours.
const SETTINGS_FILES: [&str; 11] = [
    "settings",
    "inventory",
    "calico",
    "calicogen",
    "cluster",
    "site",
    "base",
    "common",
    "defaults",
    "name",
    "namespace",
];

/// What is known of a document beside its content.
#[derive(Debug, Clone, Copy)]
pub(super) struct Context<'a> {
    /// The file's name, with its folders.
    pub(super) file: &'a str,
    /// The file's text.
    pub(super) text: &'a str,
    /// Whether another document of the file is an inventory.
    pub(super) beside_inventory: bool,
    /// Whether it is an item of a list, as the tasks of a playbook are.
    pub(super) in_list: bool,
    /// Whether the text has a word that values of the operator's chart, or what holds them, would have.
    pub(super) may_hold_values: bool,
    /// The codes that `checks` may name.
    pub(super) codes: &'a [&'static str],
}

impl<'a> Context<'a> {
    pub(super) fn new(file: &'a str, text: &'a str, codes: &'a [&'static str]) -> Self {
        Self { file, text, beside_inventory: false, in_list: false, may_hold_values: false, codes }
    }

    fn stem(&self) -> String {
        let name = self.file.rsplit(['/', '\\']).next().unwrap_or(self.file);
        name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_lowercase()
    }

    pub(super) fn is_chart_values(&self) -> bool {
        self.stem().contains("values")
    }

    fn is_another_tools(&self) -> bool {
        let stem = self.stem();
        // `values-cluster.yaml` is Helm's way to name a file, and `cluster-values.yml` is anybody's.
        stem.starts_with("values")
            || (self.is_chart_values() && !self.is_settings_file())
            || OTHER_TOOLS.contains(&stem.as_str())
    }

    /// Whether a file that cannot be parsed has the name and the keys of a file with our settings.
    pub(super) fn is_broken_settings_file(&self) -> bool {
        let sets_one = |line: &str| ["name:", "namespace:"].iter().any(|key| line.starts_with(key));
        !self.is_another_tools() && self.is_settings_file() && self.text.lines().any(sets_one)
    }

    fn is_settings_file(&self) -> bool {
        self.stem().split(|c: char| !c.is_alphabetic()).any(|word| SETTINGS_FILES.contains(&word))
            || self.says_it_is_ours()
    }

    pub(super) fn says_it_is_ours(&self) -> bool {
        self.text.lines().any(|line| line.starts_with('#') && line.contains("calicogen"))
    }
}

/// The pairs of a map, without those that only keep anchors.
fn pairs(node: &Node) -> impl Iterator<Item = &Entry> {
    node.pairs().iter().filter(|entry| !entry.key.starts_with("x-"))
}

fn foreign_keys(node: &Node) -> impl Iterator<Item = &Entry> {
    pairs(node).filter(|entry| !is_inventory_pair(entry))
}

/// Many tools have a key `nodes`, so that one counts only by what it holds.
fn is_inventory_pair(entry: &Entry) -> bool {
    if entry.key == node::SECTION { resemblance::is_like_nodes(&entry.value) } else { is_inventory_key(&entry.key) }
}

pub(super) fn shows_itself_an_inventory(node: &Node, context: Context<'_>) -> bool {
    let has_foreign_keys = has_foreign_keys(node);
    // The operator's chart has `installation`, `goldmane` and `whisker` among its values.
    if has_foreign_keys && context.is_chart_values() {
        return false;
    }
    let is_section = |entry: &Entry| match entry.key.as_str() {
        key if super::resemblance::is_shared_with_other_tools(key) => {
            is_like_section(entry)
                || (!has_foreign_keys
                    && !context.is_another_tools()
                    && entry.value.as_map().is_none_or(<[Entry]>::is_empty))
        }
        key => is_inventory_pair(entry) && !SETTING_KEYS.contains(&key),
    };
    if merge::kapitan_sections(node).is_some()
        || pairs(node).any(|entry| is_section(entry) || is_garbled_section(&entry.key))
    {
        return true;
    }
    if context.beside_inventory {
        return (!has_foreign_keys && pairs(node).next().is_some())
            || foreign_keys(node).any(holds_objects_or_settings);
    }
    if context.is_another_tools() {
        return false;
    }
    if has_foreign_keys {
        let is_near_section = |entry: &Entry| nearest(&entry.key, SECTIONS.iter().map(|section| section.key)).is_some();
        return foreign_keys(node).all(is_like_section)
            || (!context.in_list && names_calico_version(node) && foreign_keys(node).any(is_near_section));
    }
    let is_named_settings = pairs(node).any(is_common) && context.is_settings_file();
    // Many tools have a `name` with a `version` or a `cluster`, which then holds something else than ours.
    let is_other_setting = |entry: &Entry| match entry.key.as_str() {
        "version" => entry.value.as_str().is_some_and(|text| text.trim_start_matches('v').starts_with("3.")),
        "cluster" => entry.value.as_map().is_some_and(<[_]>::is_empty),
        _ => !is_common(entry),
    };
    let has_more_settings = pairs(node).any(is_common) && pairs(node).any(is_other_setting);
    !context.in_list && (is_named_settings || has_more_settings || has_our_settings(node, context))
}

/// Whether it sets only `name` or `namespace`, in a file whose name does not tell whose it is.
pub(super) fn is_ambiguous(node: &Node, context: Context<'_>) -> bool {
    !context.is_another_tools() && pairs(node).any(is_common) && !has_foreign_keys(node)
}

/// Whether it has a section, in either form of an inventory.
pub(super) fn has_section(node: &Node) -> bool {
    let is_section = |entry: &Entry| is_inventory_pair(entry) && !SETTING_KEYS.contains(&entry.key.as_str());
    merge::kapitan_sections(node).is_some() || pairs(node).any(is_section)
}

/// Whether it has a key that no inventory has.
pub(super) fn has_foreign_keys(node: &Node) -> bool {
    foreign_keys(node).next().is_some()
}

/// Whether a key that no inventory has looks as if it was meant to be read.
pub(super) fn holds_objects_or_settings(entry: &Entry) -> bool {
    let is_ours = |entry: &Entry| resemblance::is_our_section(entry) || resemblance::is_rule_list(entry);
    is_nearly_inventory_key(&entry.key)
        || is_garbled_section(&entry.key)
        || is_like_section(entry)
        || find_pair(&entry.value, &is_ours).is_some()
}

fn names_calico_version(node: &Node) -> bool {
    node.get("version").and_then(Node::as_str).is_some_and(|version| version.parse::<Version>().is_ok())
}

/// Whether a setting has a value that only an inventory would give it.
fn has_our_settings(node: &Node, context: Context<'_>) -> bool {
    let under = |key| node.get(key).and_then(Node::as_map).unwrap_or_default().iter();
    let is_level = |check: &Entry| {
        matches!(check.value.as_str(), Some("off" | "warning" | "error"))
            || (check.key.contains('-') && check.value.as_bool() == Some(false))
    };
    let guards = || cluster::RULES.iter().filter_map(|rule| rule.code.strip_prefix("guard-"));
    let allowed = node.get("allow").map_or(&[][..], |allow| allow.one_or_many());
    names_calico_version(node)
        || under("cluster").any(|fact| nearest(&fact.key, CLUSTER_KEYS).is_some())
        || under("checks").any(|check| is_level(check) || context.codes.contains(&check.key.as_str()))
        || allowed.iter().filter_map(Node::as_str).any(|name| nearest(name, guards()).is_some())
}

/// Whether it is `name` or `namespace`, which the files of many tools have.
fn is_common(entry: &Entry) -> bool {
    matches!(entry.key.as_str(), "name" | "namespace")
}

/// Why a document that is neither an inventory nor a manifest is passed over.
pub(super) fn why_passed_over(node: &Node, context: Context<'_>) -> (Category, String) {
    if let Some(reason) = why_it_may_be_ours(node, context) {
        return (Category::Unread, reason);
    }
    let reason = if context.is_another_tools() {
        "it has the name of another tool's file"
    } else if is_ambiguous(node, context) {
        "it has a `name` or a `namespace`, as the files of many tools do, and no section"
    } else {
        NOTHING_OF_OURS
    };
    (Category::Foreign, reason.to_owned())
}

pub(super) const NOTHING_OF_OURS: &str = "it holds no inventory and no manifest";

fn why_it_may_be_ours(node: &Node, context: Context<'_>) -> Option<String> {
    if node.as_map().is_none() {
        let is_encrypted = node.as_str().and_then(crate::text::ciphertext::Cipher::of).is_some();
        let reason = if is_encrypted { "it is encrypted" } else { "it holds one value, and no keys" };
        return (!context.in_list).then(|| reason.to_owned());
    }
    let is_another_tools = context.is_another_tools();
    let is_ours = |entry: &Entry| {
        resemblance::is_our_section(entry)
            || (!is_another_tools && !context.in_list && resemblance::is_rule_list(entry))
    };
    if let Some(entry) = find_pair(node, &is_ours) {
        let (key, line) = (quoted(&entry.key), entry.key_span.line);
        return Some(format!("it is no inventory, yet {key} on line {line} looks like a part of one"));
    }
    if pairs(node).any(|entry| matches!(entry.value.as_str(), Some(CALICO_API | OPERATOR_API | STORAGE_API))) {
        return Some("it names Calico's API, and has no `apiVersion` and no `kind`".to_owned());
    }
    if context.in_list {
        return None;
    }
    if let Some(entry) = foreign_keys(node).find(|entry| !is_another_tools && is_like_section(entry)) {
        return Some(format!("it is no inventory, yet {} looks like a section", quoted(&entry.key)));
    }
    let keys = || listed(pairs(node).take(3).map(|entry| quoted(&entry.key)), "and");
    let is_settings = if has_foreign_keys(node) {
        let is_typo = |entry: &Entry| is_nearly_inventory_key(&entry.key) && entry.key != "tier";
        !is_another_tools && foreign_keys(node).all(is_typo)
    } else {
        let is_old_release = node
            .get("version")
            .and_then(Node::as_str)
            .is_some_and(|version| version.trim_start_matches('v').starts_with("3."));
        has_our_settings(node, context) || (!is_another_tools && is_old_release)
    };
    is_settings.then(|| format!("it has only {}, and may be another tool's; to read it, name it as an input", keys()))
}
