//! The names that the class and the role take, and the keys that only nearly spell one.

use super::files::Files;
use crate::codes::data::UNKNOWN_PARAMETER;
use crate::inventory::load::{CLASS_PREFIX, ROLE_PREFIX};
use crate::inventory::unknown;
use crate::text::diagnostic::Diagnostic;
use crate::text::node::{Data, Entry, Node};
use crate::text::scalar::is_digits;
use crate::text::wording::{nearest, quoted};

/// The role merges every variable that starts so into its inventory.
pub(super) const SUFFIXED: &str = "calicogen_inventory__";

/// What Puppet lets through for a parameter. The checks of the inventory say the rest.
#[derive(Debug, Clone, Copy)]
pub(super) enum Type {
    Version,
    Text,
    Integer,
    Boolean,
    List,
    Inventory,
}

/// The parameters of `calicogen::install`. Those that have no bearing on the manifests are not read, and have no type.
#[rustfmt::skip]
pub(super) const CLASS: [(&str, Option<Type>); 33] = [
    ("version", Some(Type::Version)), ("mtu", Some(Type::Integer)), ("operator", Some(Type::Boolean)),
    ("api_server_name", Some(Type::Text)), ("installation_name", Some(Type::Text)),
    ("installation_registry", Some(Type::Text)), ("block_size", Some(Type::Integer)), ("cidr", Some(Type::Text)),
    ("encapsulation", Some(Type::Text)), ("nat_outgoing", Some(Type::Text)), ("ip_autodetection_cidrs", Some(Type::List)),
    ("inventory", Some(Type::Inventory)), ("inventory_name", Some(Type::Text)), ("lookup_key", Some(Type::Text)),
    ("apply_only", Some(Type::Boolean)),
    ("node_name", None), ("calicoctl", None), ("operator_version", None), ("kubeconfig", None), ("context", None),
    ("allow", None), ("prune", None), ("wait", None), ("backup", None), ("atomic", None), ("timeout", None),
    ("source", None), ("sha256", None), ("calicoctl_source", None), ("calicoctl_sha256", None), ("calicoctl_path", None),
    ("config_dir", None), ("custom_resources_path", None),
];

/// The variables of the role that have a bearing on the manifests, without their prefix and beside `inventory`.
#[rustfmt::skip]
pub(super) const ROLE: [&str; 11] = [
    "version", "operator", "cidr", "block_size", "encapsulation", "nat_outgoing", "mtu", "registry",
    "ip_autodetection_cidrs", "inventory_name", "apply_only",
];

/// The other variables that the collection's roles take or set.
#[rustfmt::skip]
const OTHER_VARIABLES: [&str; 21] = [
    "inventory", "kubeconfig", "context", "node_name", "allow", "prune", "wait", "backup", "atomic", "timeout", "source",
    "sha256", "calicoctl", "calicoctl_source", "calicoctl_sha256", "calicoctl_path", "config_dir",
    "custom_resources_path", "binary", "binary_source", "result",
];

impl Type {
    /// Why Puppet refuses `value` for the parameter under `key`, if it does.
    pub(super) fn objection(self, key: &str, value: &Node) -> Option<String> {
        let is_exact = |text: &str| text.strip_prefix('v').unwrap_or(text).split('.').map(is_digits).eq([true; 3]);
        let wanted = match (self, &value.data) {
            _ if unknown::is(value) => return None,
            (Self::Version, Data::Text(text)) if is_exact(text) => return None,
            (Self::Integer, Data::Number(number)) if !number.is_f64() => return None,
            (Self::Text, Data::Text(text)) if text.is_empty() => return Some(format!("`{key}` must not be empty")),
            (Self::Text | Self::Inventory, Data::Text(_))
            | (Self::Boolean, Data::Bool(_))
            | (Self::List | Self::Inventory, Data::List(_))
            | (Self::Inventory, Data::Map(_)) => return None,
            (Self::Version, _) => return Some(format!("`{key}` takes a version with its patch, such as \"3.31.7\"")),
            (Self::Text, _) => "text",
            (Self::Integer, _) => "a whole number",
            (Self::Boolean, _) => "true or false",
            (Self::List, _) => "a list",
            (Self::Inventory, _) => "a map, YAML text or a list of those",
        };
        Some(format!("`{key}` takes {wanted}, and Hiera gives {}", value.describe()))
    }
}

fn is_nearly(word: &str, meant: &str) -> bool {
    word.len().abs_diff(meant.len()) <= 1 && strsim::osa_distance(&word.to_lowercase(), meant) <= 1
}

/// Whether a variable's name starts like those of the role, but for a typo.
pub(super) fn is_nearly_ours(name: &str) -> bool {
    name.split_once(['_', '-']).is_some_and(|(prefix, _)| is_nearly(prefix, "calicogen"))
}

/// A warning about a key of Hiera that was meant for the class, and does not reach it.
pub(super) fn misspelt_key(files: &Files, pair: &Entry) -> Option<Diagnostic> {
    let names = || CLASS.iter().map(|(name, _)| *name);
    if pair.key.strip_prefix(CLASS_PREFIX).is_some_and(|name| names().any(|known| known == name)) {
        return None;
    }
    let parts: Vec<&str> = pair.key.split(':').filter(|part| !part.is_empty()).collect();
    let meant = match parts[..] {
        [module, class, name] if is_nearly(module, "calicogen") && is_nearly(class, "install") => {
            let of_role = (name == "registry").then_some("installation_registry");
            nearest(name, names()).or(of_role)
        }
        // The class `calicogen` has a `source` of its own, and `calicogen::inventory` may be a key to look up.
        ["calicogen", name] if !matches!(name, "source" | "inventory") => Some(names().find(|known| *known == name)?),
        _ => return None,
    };
    let message = format!("the class has no parameter that {} sets, so Puppet passes over it", quoted(&pair.key));
    let found = files.diagnostic(&UNKNOWN_PARAMETER, pair.key_span, message);
    Some(Diagnostic { help: meant.map(|name| format!("did you mean `{CLASS_PREFIX}{name}`?")), ..found })
}

/// A warning about a variable that is nearly one of the role's, unless one of `texts` makes use of it.
pub(super) fn misspelt_variable<'t>(
    files: &Files,
    pair: &Entry,
    mut texts: impl Iterator<Item = &'t str>,
) -> Option<Diagnostic> {
    let (_, name) = pair.key.split_once(['_', '-']).filter(|_| is_nearly_ours(&pair.key))?;
    let names = || ROLE.into_iter().chain(OTHER_VARIABLES);
    let is_known = pair.key.strip_prefix(ROLE_PREFIX).is_some_and(|name| names().any(|known| known == name));
    if is_known || pair.key.starts_with(SUFFIXED) {
        return None;
    }
    let suffixed = || {
        let (_, suffix) = name.split_once('_').filter(|(first, _)| is_nearly(first, "inventory"))?;
        pair.value.as_map().map(|_| format!("inventory__{}", suffix.trim_start_matches('_')))
    };
    let of_class = (name == "installation_registry").then_some("registry");
    let meant = suffixed().or_else(|| nearest(name, names()).or(of_class).map(str::to_owned))?;
    let is_use = |line: &str| line.split_once("{{").is_some_and(|(_, template)| template.contains(pair.key.as_str()));
    if texts.any(|text| text.lines().any(is_use)) {
        return None;
    }
    let message = format!("the role has no variable {}, so it has no effect", quoted(&pair.key));
    let found = files.diagnostic(&UNKNOWN_PARAMETER, pair.key_span, message);
    Some(found.help(format!("did you mean `{ROLE_PREFIX}{meant}`?")))
}
