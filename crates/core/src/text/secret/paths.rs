//! How much of a field's path may be shown. A typo can turn a secret value into a key.

use super::keys::{HIDDEN, is_data, is_password, is_secret_kind, is_valid_key, joins_password};
use crate::text::node::{Entry, Node};
use crate::text::path::{Path, Step};

pub(super) fn data_step(path: &Path) -> Option<usize> {
    path.steps().iter().position(|step| matches!(step, Step::Key(key) if is_data(key)))
}

/// A path cut off below a Secret's own keys. A typo such as `{a:hunter2}` or `a: {hunter2}` makes a key of a value.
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
    let kind = root.at(&path.steps()[..data])?.get("kind").and_then(Node::as_str);
    if !kind.is_some_and(is_secret_kind) && path.steps()[data] != Step::from("stringData") {
        return None;
    }
    let mut shown = shown_path(path);
    // A key without a value is the second half of a value with a comma in it.
    if shown.steps().len() > data + 1 && root.at(shown.steps()).is_some_and(Node::is_null) {
        shown.pop();
    }
    Some(shown)
}

pub(super) fn hidden_from(path: &Path, at: usize) -> Path {
    path.steps()[..at].iter().cloned().chain([Step::from(HIDDEN)]).collect()
}

/// If a typo has made a key on `path` of a password or a piece of one, that key and the path that may be shown.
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
pub(super) fn continues_password(map: &Node, key: &str) -> bool {
    let entries = map.pairs();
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
