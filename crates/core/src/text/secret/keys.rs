//! The keys and kinds that mark a value as secret. A misspelt one counts too, since its value is as secret.

use serde_json::Value;

/// What is shown in the place of a secret.
pub(crate) const HIDDEN: &str = "(hidden)";

/// Whether an object is a Secret, or was meant to be one and has a typo in its `kind`.
pub fn may_be_secret(object: &Value) -> bool {
    object.get("kind").and_then(Value::as_str).is_some_and(is_secret_kind)
        || object.as_object().is_some_and(|fields| fields.keys().any(|key| is_string_data(key)))
}

pub(super) fn is_within_typos(typos: usize, word: &str, meant: &str) -> bool {
    // Each finding asks this of every key around it, so the cheap tests go first.
    let is_missing = |letter: &u8| !word.bytes().any(|byte| byte.eq_ignore_ascii_case(letter));
    word.len().abs_diff(meant.len()) <= typos
        && meant.bytes().filter(is_missing).count() <= typos
        && strsim::osa_distance(&word.to_ascii_lowercase(), meant) <= typos
}

pub(super) fn is_secret_kind(kind: &str) -> bool {
    is_within_typos(1, kind, "secret")
}

pub(super) fn is_string_data(key: &str) -> bool {
    key.starts_with(['s', 'S']) && is_within_typos(2, key, "stringdata")
}

pub(super) fn is_data(key: &str) -> bool {
    key.eq_ignore_ascii_case("data") || is_string_data(key)
}

pub(super) fn is_password(key: &str) -> bool {
    let ending = key.len().checked_sub("password".len()).and_then(|start| key.get(start..));
    ending.is_some_and(|ending| ending.eq_ignore_ascii_case("password")) || is_within_typos(2, key, "password")
}

/// Whether the API server takes this as a key of a Secret's data.
pub(crate) fn is_valid_key(key: &str) -> bool {
    key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte))
}

/// Whether a password has run into its key, as in `password:hunter2`, `password hunter2` or `password=hunter2`.
pub(super) fn joins_password(key: &str) -> bool {
    key.split_once([':', ' ', '\t', '=']).is_some_and(|(word, rest)| is_password(word) && !rest.trim().is_empty())
}

/// Whether a Hiera key or an Ansible variable is named as a credential is, or is a part of one: `db::password`,
/// `apiToken`, `password_prod`, `secrets.db`.
pub(crate) fn names_credential(name: &str) -> bool {
    const PARTS: [&str; 7] = ["password", "passwd", "passphrase", "token", "secret", "credential", "creds"];
    // These are also parts of ordinary words, such as `bypass`.
    const WORDS: [&str; 5] = ["pass", "pw", "pwd", "key", "apikey"];
    let name = name.to_ascii_lowercase();
    let mut words = name.split(|c: char| !c.is_ascii_alphabetic());
    PARTS.iter().any(|part| name.contains(part)) || words.any(|word| WORDS.contains(&word) || is_password(word))
}

/// Whether a word sets a credential, as `ansible_become_pass=hunter2` does on a host's line in an Ansible inventory.
pub(super) fn assigns_credential(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, value)| {
        // To leave out a line costs less than to hide a value, so a part of a word is enough here.
        let name = name.to_ascii_lowercase();
        !value.starts_with('=') && (names_credential(&name) || name.contains("pass") || name.contains("_key"))
    })
}
