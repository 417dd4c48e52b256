//! Finds a kubeconfig's keys that are in the wrong letter case. kubectl passes over them, and then fails elsewhere.

use calicogen_core::Node;
use calicogen_core::wording::quoted;

const LISTS: [&str; 3] = ["clusters", "contexts", "users"];
/// The keys of an item of those lists, of the map inside it, and of a user's `exec`.
const KEYS: [&str; 24] = [
    "name",
    "cluster",
    "context",
    "user",
    "server",
    "certificate-authority",
    "certificate-authority-data",
    "insecure-skip-tls-verify",
    "proxy-url",
    "tls-server-name",
    "token",
    "tokenFile",
    "client-certificate",
    "client-certificate-data",
    "client-key",
    "client-key-data",
    "username",
    "password",
    "auth-provider",
    "exec",
    "apiVersion",
    "command",
    "args",
    "env",
];

/// A key in the wrong case.
pub(super) struct Miscased {
    /// The name of the cluster, context or user that it is in. Without one, it bears on the whole file.
    pub(super) within: Option<String>,
    pub(super) message: String,
}

/// All such keys of the document `root` in `file`.
pub(super) fn miscased(root: &Node, file: &str) -> Vec<Miscased> {
    let top_level = LISTS.into_iter().chain(["current-context"]).collect::<Vec<_>>();
    let mut found: Vec<_> =
        messages(root, &top_level, file).map(|message| Miscased { within: None, message }).collect();
    for item in LISTS.iter().filter_map(|list| root.get(list)?.as_list()).flatten() {
        let name = item.get("name").and_then(Node::as_str);
        let inner = ["cluster", "context", "user"].into_iter().find_map(|key| item.get(key));
        let maps = [Some(item), inner, inner.and_then(|inner| inner.get("exec"))];
        let messages = maps.into_iter().flatten().flat_map(|map| messages(map, &KEYS, file));
        found.extend(messages.map(|message| Miscased { within: name.map(str::to_owned), message }));
    }
    found
}

fn messages(map: &Node, known: &[&str], file: &str) -> impl Iterator<Item = String> {
    map.as_map().into_iter().flatten().filter_map(move |entry| {
        let meant = known.iter().find(|key| key.eq_ignore_ascii_case(&entry.key) && !has_key(map, key))?;
        Some(format!("{file}:{}: write {} as `{meant}`. Letter case matters", entry.key_span.line, quoted(&entry.key)))
    })
}

/// Unlike `Node::get`, this also finds a key whose value is null.
fn has_key(map: &Node, key: &str) -> bool {
    map.as_map().into_iter().flatten().any(|entry| entry.key == key)
}
