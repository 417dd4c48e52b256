//! Decides by its place whether a piece of the input is secret: a Secret's data, or a password.
//!
//! The text alone decides, since the file may not parse, and the Secret's `kind` may stand in another file. In doubt a
//! line counts as secret, which costs no more than its excerpt.

use std::ops::Range;

use serde_json::Value;

use crate::inventory::load::is_inventory_key;
use crate::text::node::{Entry, Node};
use crate::text::path::{Path, Step};

/// The keys that can follow a Secret's data, in the Secret itself or in what holds it.
const KEYS_AFTER_DATA: [&str; 7] = ["apiVersion", "kind", "metadata", "type", "immutable", "spec", "items"];

/// What is shown in the place of a secret.
pub(crate) const HIDDEN: &str = "(hidden)";

/// Whether an object is a Secret, or was meant to be one and has a slip in its `kind`.
pub fn may_be_secret(object: &Value) -> bool {
    object.get("kind").and_then(Value::as_str).is_some_and(is_secret_kind)
        || object.as_object().is_some_and(|fields| fields.keys().any(|key| is_string_data(key)))
}

fn is_within(slips: usize, word: &str, meant: &str) -> bool {
    word.len().abs_diff(meant.len()) <= slips && strsim::osa_distance(&word.to_ascii_lowercase(), meant) <= slips
}

fn is_secret_kind(kind: &str) -> bool {
    is_within(1, kind, "secret")
}

fn is_string_data(key: &str) -> bool {
    key.starts_with(['s', 'S']) && is_within(2, key, "stringdata")
}

fn is_data(key: &str) -> bool {
    key.eq_ignore_ascii_case("data") || is_string_data(key)
}

fn is_password(key: &str) -> bool {
    let ending = key.len().checked_sub("password".len()).and_then(|start| key.get(start..));
    ending.is_some_and(|ending| ending.eq_ignore_ascii_case("password")) || is_within(2, key, "password")
}

/// Whether the API server takes this as a key of a Secret's data.
pub(crate) fn is_valid_key(key: &str) -> bool {
    key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte))
}

fn data_step(path: &Path) -> Option<usize> {
    path.steps().iter().position(|step| matches!(step, Step::Key(key) if is_data(key)))
}

/// A path cut off below a Secret's own keys. A slip such as `{a:hunter2}` or `a: {hunter2}` makes a key of a value.
pub(crate) fn shown_path(path: &Path) -> Path {
    if let Some(at) = path.steps().iter().position(|step| matches!(step, Step::Key(key) if joins_password(key))) {
        return hidden_from(path, at);
    }
    let Some(data) = data_step(path) else { return path.clone() };
    let has_key = matches!(path.steps().get(data + 1), Some(Step::Key(key)) if is_valid_key(key));
    path.steps()[..=data + usize::from(has_key)].iter().cloned().collect()
}

/// If `path` leads from `root` into a Secret's data, as much of it as may be shown.
pub(crate) fn path_into_data(root: &Node, path: &Path) -> Option<Path> {
    let data = data_step(path)?;
    let follow = |steps: &[Step]| steps.iter().try_fold(root, |node, step| Some(node.child(step)?.1));
    let kind = follow(&path.steps()[..data])?.get("kind").and_then(Node::as_str);
    if !kind.is_some_and(is_secret_kind) && path.steps()[data] != Step::from("stringData") {
        return None;
    }
    let mut shown = shown_path(path);
    // A key without a value is the second half of a value with a comma in it.
    if shown.steps().len() > data + 1 && follow(shown.steps()).is_some_and(Node::is_null) {
        shown.pop();
    }
    Some(shown)
}

/// Whether a password has run into its key, as in `password:hunter2`, `password hunter2` or `password=hunter2`.
fn joins_password(key: &str) -> bool {
    key.split_once([':', ' ', '\t', '=']).is_some_and(|(word, rest)| is_password(word) && !rest.trim().is_empty())
}

fn hidden_from(path: &Path, at: usize) -> Path {
    path.steps()[..at].iter().cloned().chain([Step::from(HIDDEN)]).collect()
}

/// If a slip has made a key on `path` of a password or a piece of one, that key and the path that may be shown.
pub(crate) fn password_in_key<'p>(root: &Node, path: &'p Path) -> Option<(&'p str, Path)> {
    let mut node = root;
    for (at, step) in path.steps().iter().enumerate() {
        if let Step::Key(key) = step
            && (joins_password(key) || continues_password(node, key))
        {
            return Some((key.as_str(), hidden_from(path, at)));
        }
        node = node.child(step)?.1;
    }
    None
}

/// In flow style each comma in a password starts a key without a value.
fn continues_password(map: &Node, key: &str) -> bool {
    let entries = map.as_map().unwrap_or_default();
    // Few maps are wide and have a password, and searching every wide map would be slow.
    if entries.len() > 64 {
        return false;
    }
    let has_password =
        |entry: &Entry| joins_password(&entry.key) || (is_password(&entry.key) && entry.value.as_map().is_none());
    let mut from_password = entries.iter().skip_while(|entry| !has_password(entry)).skip(1);
    from_password.any(|entry| entry.key == key && entry.value.is_null())
}

/// Whether the value at `path` is a password.
pub(crate) fn is_password_path(path: &Path) -> bool {
    path.last_key().is_some_and(is_password)
}

/// A URL of any scheme without its user and password. Text without a scheme stays as it is.
pub fn strip_credentials(url: &str) -> String {
    let Some((scheme, rest)) = url.split_once("://") else { return url.to_owned() };
    let authority = rest.split(['/', '?']).next().unwrap_or_default();
    format!("{scheme}://{}", &rest[authority.rfind('@').map_or(0, |at| at + 1)..])
}

/// A URL of any scheme without its user, password and query, any of which may be a secret.
pub fn strip_url(url: &str) -> String {
    let mut url = strip_credentials(url);
    if let Some((scheme, rest)) = url.split_once("://") {
        let port = rest.split(['/', '?']).next().and_then(|authority| Some(authority.rsplit_once(':')?.1));
        // A password with a bare `/` or `?` in it looks like a bad port, and reaches as far as the last `@`.
        if port.is_some_and(|port| !port.ends_with(']') && port.parse::<u16>().is_err()) {
            url = format!("{scheme}://{}", rest.rsplit('@').next().unwrap_or_default());
        }
    }
    url.split('?').next().unwrap_or_default().to_owned()
}

/// The lines of one text that no excerpt may show.
#[derive(Debug, Default)]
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
                    column > key || !(KEYS_AFTER_DATA.contains(&first_key) || is_inventory_key(first_key))
                }
                Block::Password(key) => is_blank || (column > key && !is_reference(content)),
            });
            other_kind = other_kind
                .filter(|&kind| !starts_document && (is_blank || column > kind || (column == kind && !starts_item)));

            let mut is_secret = block.is_some() || is_password(content.split(' ').next().unwrap_or_default());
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
                } else if is_password(key) && !is_reference(value) {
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
        (&before[before.trim_end_matches(is_in_word).len()..], line[colon + 1..].trim_start())
    })
}

/// Whether a password's value is `secretKeyRef`, in any spelling, and so no secret itself.
fn is_reference(value: &str) -> bool {
    let word = first_word(value);
    value.contains(':') && is_within(3, &word.replace('_', ""), "secretkeyref")
}
