//! The lines of a file that no excerpt may show: a Secret's data, a password, or a URL with secrets.
//!
//! The text alone decides, since the file may not parse, and the Secret's `kind` may stand in another file. In doubt a
//! line counts as secret, which costs no more than its excerpt.

use std::ops::Range;

use super::keys::{
    assigns_credential, is_data, is_password, is_secret_kind, is_string_data, is_within_typos, joins_password,
};
use super::url::has_secret_url;

/// The keys that can follow a Secret's data, in the Secret itself or in what holds it.
const KEYS_AFTER_DATA: [&str; 7] = ["apiVersion", "kind", "metadata", "type", "immutable", "spec", "items"];

/// The top-level keys of an inventory, which end a Secret's data too. A test holds this list to the loader's.
#[rustfmt::skip]
pub(crate) const INVENTORY_KEYS: &[&str] = &[
    "installation", "api_server", "imageset", "goldmane", "whisker", "network_policies", "global_network_policies",
    "network_sets", "global_network_sets", "ip_pools", "bgp_peers", "bgp_configurations", "tiers", "host_endpoints",
    "bgp_filters", "felix_configurations", "ip_reservations", "version", "cluster", "checks", "name", "allow",
    "namespace", "manifests", "workloads", "expect", "nodes", "gateway_api", "istio", "kube_controllers", "ipam",
];

/// In values of the operator's chart: the private keys, and a registry's credentials.
const CHART_SECRETS: [&str; 2] = ["certs", "auths"];

/// The lines of one text that no excerpt may show.
#[derive(Debug, Clone, Default)]
pub(crate) struct SecretLines {
    /// From 1, in order.
    ranges: Vec<Range<usize>>,
    holds_secret: bool,
}

/// The lines below a key whose value is secret.
#[derive(Clone, Copy)]
enum Block {
    /// It lasts until a known key stands at or left of this column, so that a line which has slipped left stays in it.
    Data(usize),
    /// It lasts while lines stand right of this column.
    Password(usize),
}

impl SecretLines {
    pub(crate) fn of<'a>(lines: impl Iterator<Item = &'a str>) -> Self {
        let mut found = Self::default();
        let mut block = None;
        // The column of the `kind` of the object that is being read, if that is not a Secret.
        let mut other_kind = None;
        for (number, line) in (1..).zip(lines) {
            let content = line.trim_start_matches([' ', '\t', '-']);
            let column = line.len() - content.len();
            let (first_key, _) = keys(content).next().filter(|(key, _)| starts_with(content, key)).unwrap_or_default();
            let is_blank = content.is_empty() || content.starts_with('#');
            let starts_document = line.starts_with("---");
            let starts_item = line[..column].contains('-');
            block = block.filter(|&block| match block {
                _ if starts_document => false,
                Block::Data(key) => {
                    column > key || !(KEYS_AFTER_DATA.contains(&first_key) || INVENTORY_KEYS.contains(&first_key))
                }
                Block::Password(key) => is_blank || (column > key && !is_reference(content)),
            });
            other_kind = other_kind
                .filter(|&kind| !starts_document && (is_blank || column > kind || (column == kind && !starts_item)));

            let mut is_secret = block.is_some()
                || has_secret_url(content)
                || content.split_whitespace().any(assigns_credential)
                || is_password(content.split(' ').next().unwrap_or_default());
            is_secret |= content.split(['{', '[', ',']).any(|piece| {
                let key = piece.split(':').next().unwrap_or_default();
                joins_password(key.trim_start())
            });
            for (key, value) in keys(content) {
                if key.eq_ignore_ascii_case("kind") && is_secret_kind(first_word(value)) {
                    found.holds_secret = true;
                    // In flow style the data may stand on this line too, under a misspelt key.
                    is_secret |= content.contains('{');
                } else if key == "kind" && key == first_key {
                    other_kind = Some(column);
                } else if is_string_data(key) || (is_data(key) && other_kind.is_none_or(|kind| kind > column)) {
                    (found.holds_secret, is_secret) = (true, true);
                    block = block.or(Some(Block::Data(column)));
                } else if (is_password(key)
                    || key.to_ascii_lowercase().contains("passw")
                    || key.ends_with("_pass")
                    || CHART_SECRETS.contains(&key))
                    && !is_reference(value)
                {
                    is_secret |= !value.is_empty();
                    block = block.or(Some(Block::Password(column)));
                }
            }
            // A key that has lost its colon.
            if is_string_data(content.trim_end()) {
                found.holds_secret = true;
                block = Some(Block::Data(column));
            }
            match found.ranges.last_mut() {
                Some(last) if is_secret && last.end == number => last.end += 1,
                _ if is_secret => found.ranges.push(number..number + 1),
                _ => {}
            }
        }
        found
    }

    /// Whether the text has a Secret, or a Secret's data, anywhere.
    pub(crate) fn holds_secret(&self) -> bool {
        self.holds_secret
    }

    pub(crate) fn contains(&self, line: usize) -> bool {
        let after = self.ranges.partition_point(|range| range.end <= line);
        self.ranges.get(after).is_some_and(|range| range.contains(&line))
    }
}

fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

fn first_word(text: &str) -> &str {
    let text = text.trim_start_matches(|c: char| c.is_whitespace() || "\"'\\{".contains(c));
    text.split(|c| !is_in_word(c)).next().unwrap_or_default()
}

fn starts_with(content: &str, key: &str) -> bool {
    first_word(content) == key
}

/// Each word that a colon follows, with the rest of the line.
fn keys(line: &str) -> impl Iterator<Item = (&str, &str)> {
    line.match_indices(':').map(|(colon, _)| {
        let before = line[..colon].trim_end_matches([' ', '\t', '"', '\'', '\\']);
        let (rest, word) = before.split_at(before.trim_end_matches(is_in_word).len());
        // In a document between double quotes, a key follows the escape `\n`.
        let key = word.strip_prefix('n').filter(|_| rest.ends_with('\\')).unwrap_or(word);
        (key, line[colon + 1..].trim_start())
    })
}

/// Whether a password's value is `secretKeyRef`, in any spelling, and so no secret itself.
fn is_reference(value: &str) -> bool {
    let word = first_word(value);
    value.contains(':') && is_within_typos(3, &word.replace('_', ""), "secretkeyref")
}
