//! Heuristics for a key, a text or a manifest that is not valid input, and was probably meant to be.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::settings::{SETTING_KEYS, inventory_keys};
use crate::calico::document::Document;
use crate::calico::kind::{API_VERSIONS, Kind, api_group};
use crate::calico::node;
use crate::codes::Release;
use crate::inventory::render::{SECTIONS, Section, spelling};
use crate::schema::Schema;
use crate::text::ciphertext;
use crate::text::node::{Entry, Node};
use crate::text::wording::{nearest, quoted};

/// The sections whose keys other tools are unlikely to have, which `tiers` and `installation` are not.
fn distinctive_keys() -> impl Iterator<Item = &'static str> {
    let sections = SECTIONS.iter().filter(|section| !section.kind.has_single_section());
    sections.map(|section| section.key).filter(|key| key.contains('_'))
}

/// Whether a section's key is a word that many other tools have among their own top-level keys.
pub(super) fn is_shared_with_other_tools(key: &str) -> bool {
    matches!(key, "ipam" | "istio" | "gateway_api")
}

/// Whether a word is the key of a distinctive section, or within a typo of one.
fn is_distinctive(word: &str) -> bool {
    word.contains('_')
        && distinctive_keys().any(|key| key.len().abs_diff(word.len()) <= 2 && strsim::osa_distance(word, key) <= 2)
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// Whether a key is one of an inventory's but for letter case, `_`, `-` and at most one typo.
pub(super) fn is_nearly_inventory_key(key: &str) -> bool {
    let folded = |text: &str| text.replace(['_', '-'], "").to_lowercase();
    let is_one_typo = |known: &str| strsim::osa_distance(&folded(key), &folded(known)) <= 1;
    is_distinctive(key) || nearest(key, inventory_keys().filter(|&key| key != node::SECTION)).is_some_and(is_one_typo)
}

/// Whether a value maps names to entries that have a node's BGP settings, or no keys but a node's.
pub(super) fn is_like_nodes(value: &Node) -> bool {
    let entries = value.pairs().iter();
    let keys = || entries.clone().flat_map(|entry| entry.value.pairs()).map(|pair| &*pair.key);
    keys().any(|key| node::ENTRY_KEYS.contains(&key) && key.contains('_'))
        || (keys().next().is_some() && keys().all(|key| node::ENTRY_KEYS.contains(&key)))
}

/// Whether a comment or a pasted character has run into a section's key, as in `// note "ip_pools"`.
pub(super) fn is_garbled_section(key: &str) -> bool {
    let is_garbled =
        key.starts_with('/') || key.ends_with(|c: char| !c.is_ascii()) || !key.starts_with(|c: char| c.is_ascii());
    is_garbled && words(key).next_back().is_some_and(|word| Section::is_key(word) || word == "manifests")
}

/// Whether a pair is a section by what it holds, under a key that is that section's or near to it.
pub(super) fn is_like_section(entry: &Entry) -> bool {
    let value = &entry.value;
    if let Some(items) = value.as_list() {
        let is_manifest = |item: &Node| item.get("apiVersion").is_some();
        return items.iter().any(is_manifest) && nearest(&entry.key, ["manifests"]).is_some();
    }
    let Some(inner) = value.as_map() else { return false };
    let section = nearest(&entry.key, SECTIONS.iter().map(|section| section.key)).and_then(Section::with_key);
    let Some(section) = section else { return false };
    let has_fields = |body: &Node| {
        let Some(schema) = Schema::of(Release::NEWEST, section.kind) else { return false };
        let is_field = |field: &Entry| field.key == "spec" || spelling::field_for(&field.key, schema.spec()).is_some();
        body.pairs().iter().any(is_field)
    };
    if section.kind.has_single_section() {
        return has_fields(value);
    }
    inner.iter().any(|named| has_fields(&named.value) || (named.value.as_map().is_some() && is_distinctive(&entry.key)))
}

/// Whether a pair is a section that no other tool would have written.
pub(super) fn is_our_section(entry: &Entry) -> bool {
    (is_distinctive(&entry.key) || ["tiers", "manifests"].contains(&entry.key.as_str())) && is_like_section(entry)
}

/// Whether a pair is a Calico policy's list of rules.
pub(super) fn is_rule_list(entry: &Entry) -> bool {
    let is_rule =
        |rule: &Node| matches!(rule.get("action").and_then(Node::as_str), Some("Allow" | "Deny" | "Pass" | "Log"));
    matches!(entry.key.as_str(), "ingress" | "egress") && entry.value.items().iter().any(is_rule)
}

/// The first pair at any depth for which `is_wanted` holds.
pub(super) fn find_pair<'a>(node: &'a Node, is_wanted: &impl Fn(&Entry) -> bool) -> Option<&'a Entry> {
    if let Some(items) = node.as_list() {
        return items.iter().find_map(|item| find_pair(item, is_wanted));
    }
    node.as_map()?
        .iter()
        .find_map(|entry| if is_wanted(entry) { Some(entry) } else { find_pair(&entry.value, is_wanted) })
}

/// Whether a text that cannot be parsed looks as if it has to do with Calico.
pub(super) fn text_is_like_ours(text: &str) -> bool {
    let suggests_ours = |key: &str| {
        ["calico", "workloads", "expect", "manifests"].contains(&key)
            || (Section::is_key(key) && !is_shared_with_other_tools(key))
    };
    let starts_section = |line: &str| suggests_ours(line.trim_start().split(':').next().unwrap_or_default());
    // JSON has its keys in quotes, and perhaps all on one line.
    let json_starts_with_section = text.trim_start().starts_with('{') && words(text).next().is_some_and(suggests_ours);
    let keys = text.split(':').filter_map(|before| words(before).next_back());
    ["projectcalico.org", "tigera.io", "NetworkPolicy"].iter().any(|word| text.contains(word))
        || json_starts_with_section
        || text.lines().any(starts_section)
        || keys.into_iter().any(is_distinctive)
}

/// Whether a text that cannot be parsed is one of Calico's manifests or an inventory, and does not just mention one.
pub(super) fn text_declares_ours(text: &str) -> bool {
    text.lines().filter_map(|line| line.split_once(':')).any(|(key, value)| {
        let group = value.trim_start_matches([' ', '"', '\'']).split('/').next().unwrap_or_default();
        let is_our_group = group.ends_with("projectcalico.org") || group.ends_with("tigera.io");
        (words(key).next_back() == Some("apiVersion") && is_our_group)
            || is_distinctive(key.trim_start())
            || ["installation", "api_server", "tiers", "manifests", "parameters"].contains(&key)
    })
}

/// Whether a text has keys, and none that an inventory or a manifest would have. This is far cheaper than parsing it.
pub(super) fn has_only_foreign_keys(text: &str) -> bool {
    fn folded(key: &str) -> String {
        key.replace('_', "").to_lowercase()
    }
    static OURS: LazyLock<FxHashSet<String>> = LazyLock::new(|| {
        let of_objects = ["apiVersion", "kind", "calico", "spec", "ingress", "egress", "nets"];
        inventory_keys().filter(|key| !SETTING_KEYS.contains(key)).chain(of_objects).map(folded).collect()
    });
    let mut keys = FxHashSet::default();
    let has_ours = text
        .split_inclusive(':')
        .filter_map(|piece| words(piece.strip_suffix(':')?).next_back())
        .any(|key| keys.insert(key) && (is_distinctive(key) || OURS.contains(&folded(key))));
    !has_ours && !keys.is_empty() && !["projectcalico.org", "tigera.io", "ENC["].iter().any(|word| text.contains(word))
}

/// Why a manifest that is of none of Calico's kinds may have been meant as one, or as an inventory.
pub(super) fn why_manifest_may_be_ours(document: &Document) -> Option<String> {
    let (node, api_version, kind) = (document.origin.node(), document.api_version(), document.kind_name());
    let entries = node.pairs();
    if let Some(section) = entries.iter().find(|entry| is_our_section(entry) && entry.key != "manifests") {
        return Some(format!("its `apiVersion` or `kind` makes it a manifest, yet it has {}", quoted(&section.key)));
    }
    if ciphertext::Cipher::of(kind).is_some() {
        return Some("it is encrypted".to_owned());
    }
    if kind.ends_with("List") && document.name().is_empty() {
        return Some("this List has no `items`".to_owned());
    }
    let lower_case = api_version.to_lowercase();
    let group = api_group(&lower_case);
    let is_our_group = ["calico", "tigera"].iter().any(|word| group.contains(word))
        || API_VERSIONS.iter().any(|known| strsim::osa_distance(group, api_group(known)) <= 4);
    if kind.is_empty() || api_version.is_empty() {
        let is_manifest_key = |entry: &Entry| nearest(&entry.key, ["apiVersion", "kind", "metadata", "spec"]).is_some();
        let is_cut_off = kind != "Kustomization" && entries.iter().all(is_manifest_key);
        return (is_our_group || is_cut_off).then(|| "this manifest lacks its `apiVersion` or `kind`".to_owned());
    }
    let is_meant = if is_our_group {
        let names = || Kind::ALL.iter().map(|kind| kind.name());
        let is_near = |name: &str| {
            name.starts_with(kind) || strsim::osa_distance(&name.to_lowercase(), &kind.to_lowercase()) <= 3
        };
        let has_rules = node.get("spec").and_then(Node::as_map).unwrap_or_default().iter().any(is_rule_list);
        // Of Calico's kinds that are not rendered, these two would be taken for typos.
        !["Node", "Profile"].contains(&kind) && (has_rules || names().any(is_near))
    } else {
        // Other projects have a Tier, an IPPool or a NetworkPolicy too, each in a group of its own.
        let has_no_group_of_its_own = !api_version.contains('/') || group == "networking.k8s.io";
        Kind::from_name(kind).is_some_and(|known| {
            (has_no_group_of_its_own && (known != Kind::NetworkPolicy || group != "networking.k8s.io"))
                || known.is_staged()
                || matches!(known, Kind::GlobalNetworkPolicy | Kind::GlobalNetworkSet | Kind::FelixConfiguration)
        })
    };
    is_meant.then(|| format!("{} in {} is nearly one of Calico's kinds", quoted(kind), quoted(api_version)))
}
