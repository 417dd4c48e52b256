//! The top-level keys of an inventory that render nothing.

use std::collections::BTreeMap;

use ipnet::IpNet;

use super::merge;
use crate::calico::kind::Kind;
use crate::calico::names;
use crate::calico::net::Cidr;
use crate::calico::project::{ClusterFacts, Settings};
use crate::codes::{Release, Rule, Severity, Version, input, inventory};
use crate::inventory::render::{SECTIONS, Section, spelling};
use crate::schema::Schema;
use crate::text::diagnostic::{Diagnostic, Place};
use crate::text::node::{Data, Entry};
use crate::text::origin::Origin;
use crate::text::path::Path;
use crate::text::placeholder;
use crate::text::report::Report;
use crate::text::wording::{did_you_mean, listed, quoted};

/// The top-level keys that hold a setting.
pub const SETTING_KEYS: [&str; 6] = ["version", "cluster", "checks", "name", "allow", "namespace"];

const OTHER_KEYS: [&str; 4] = ["manifests", "workloads", "expect", "nodes"];
pub(super) const CLUSTER_KEYS: [&str; 3] = ["pod_cidrs", "service_cidrs", "node_cidrs"];

/// What a caller sets on top of the inventory.
#[derive(Debug, Clone, Default)]
pub struct Overrides {
    /// Replaces `version`.
    pub version: Option<Version>,
    /// Each list that is not empty replaces the inventory's.
    pub cluster: ClusterFacts,
    /// Rules to switch off.
    pub ignore: Vec<String>,
    /// Replaces `name`.
    pub name: Option<String>,
    /// Adds to `allow`.
    pub allow: Vec<String>,
}

pub(super) fn inventory_keys() -> impl Iterator<Item = &'static str> {
    SECTIONS.iter().map(|section| section.key).chain(SETTING_KEYS).chain(OTHER_KEYS)
}

pub(super) fn is_inventory_key(key: &str) -> bool {
    inventory_keys().any(|known| known == key)
}

/// `installed` is the version that a chart or an image names, and its place.
pub(super) fn read(
    inventory: Option<&Origin>,
    overrides: &Overrides,
    installed: Option<(Version, Place)>,
    rules: &[&Rule],
    report: &mut Report,
) -> Settings {
    let mut settings = inventory.map(|inventory| written(inventory, rules, report)).unwrap_or_default();
    settings.version = overrides.version.or(settings.version).or(installed.as_ref().map(|(version, _)| *version));
    settings.name = overrides.name.clone().or(settings.name);
    settings.allow.extend(overrides.allow.iter().cloned());
    settings.checks.extend(overrides.ignore.iter().map(|code| (code.clone(), None)));
    let (facts, given) = (&mut settings.cluster, &overrides.cluster);
    let lists = [
        (&mut facts.pod_cidrs, &given.pod_cidrs),
        (&mut facts.service_cidrs, &given.service_cidrs),
        (&mut facts.node_cidrs, &given.node_cidrs),
    ];
    for (list, given) in lists.into_iter().filter(|(_, given)| !given.is_empty()) {
        list.clone_from(given);
    }

    if let Some(warning) = settings.version.and_then(unsupported) {
        let written =
            inventory.filter(|_| overrides.version.is_none()).map(|inventory| inventory.place(&"version".into()));
        report.push(warning.at(written.or(installed.map(|(_, place)| place)).unwrap_or_default()));
    }
    settings
}

/// The warning for a version that is checked as another.
fn unsupported(version: Version) -> Option<Diagnostic> {
    let (rule, age, help) = if version.is_unknown() {
        (
            &inventory::NEWER_RELEASE,
            "newer than this calicogen",
            "upgrade calicogen; until then unknown fields are only warnings",
        )
    } else if version.is_too_old() {
        (
            &inventory::OLDER_RELEASE,
            "older than every supported release",
            "a field that came later passes, and your Calico lacks it",
        )
    } else {
        return None;
    };
    let message = format!("Calico {version} is {age}, so it is checked as {}", version.release());
    Some(Diagnostic::new(rule, message).help(help))
}

/// The namespace of the entries that name none.
pub(super) fn namespace(inventory: &Origin, parameters: Option<&Origin>, report: &mut Report) -> String {
    let candidates = [Some(inventory), parameters].into_iter().flatten().filter_map(|holder| holder.get("namespace"));
    let mut candidates = candidates.filter(|origin| origin.node().as_str() != Some(""));
    let is_needed =
        SECTIONS.iter().any(|section| section.kind.is_namespaced() && inventory.node().get(section.key).is_some());
    let valid = |origin: Origin| {
        let namespace = text(&origin, report)?;
        let Err(error) = names::check_label(&namespace) else { return Some(namespace) };
        let message = format!("{} cannot be a namespace: {error}", quoted(&namespace));
        report.raise_on(&crate::codes::schema::INVALID_NAME, &origin, message);
        None
    };
    candidates.next().filter(|_| is_needed).and_then(valid).unwrap_or_else(|| "default".to_owned())
}

fn written(inventory: &Origin, rules: &[&Rule], report: &mut Report) -> Settings {
    known_keys(inventory, &inventory_keys().collect::<Vec<_>>(), misplaced, report);
    Settings {
        version: inventory.get("version").and_then(|origin| version(&origin, report)),
        cluster: inventory.get("cluster").map(|origin| cluster(&origin, report)).unwrap_or_default(),
        checks: inventory.get("checks").map(|origin| checks(&origin, rules, report)).unwrap_or_default(),
        name: inventory.get("name").and_then(|origin| text(&origin, report)),
        allow: one_or_many(inventory.get("allow")).iter().filter_map(|origin| text(origin, report)).collect(),
    }
}

fn expect_map(origin: &Origin, report: &mut Report) {
    if origin.node().as_map().is_none() {
        report.invalid(origin, format!("expected a map, and this is {}", origin.node().describe()));
    }
}

/// Reports each key of a map that is not among `keys`. `hint` may know more about one that is no misspelling.
fn known_keys(origin: &Origin, keys: &[&str], hint: fn(&Entry) -> Option<String>, report: &mut Report) {
    expect_map(origin, report);
    // As in Compose files, an `x-` key is a place to keep anchors.
    let is_unknown = |entry: &&Entry| !keys.contains(&entry.key.as_str()) && !entry.key.starts_with("x-");
    for entry in origin.node().pairs().iter().filter(is_unknown) {
        let near = did_you_mean(&entry.key, keys.iter().copied()).or_else(|| hint(entry));
        let help = near.unwrap_or_else(|| format!("the keys are {}", listed(keys, "and")));
        let (path, message) = (Path::root().join(entry.key.as_str()), format!("unknown key {}", quoted(&entry.key)));
        report.raise_at(&input::UNKNOWN_KEY, origin, path, message).at_key().help(help);
    }
}

/// Where an inventory's key belongs, if it stands a level too high or too low.
fn misplaced(entry: &Entry) -> Option<String> {
    let inner = entry.value.pairs();
    let installation = Schema::of(Release::NEWEST, Kind::Installation)?;
    Some(if merge::kapitan_sections(&entry.value).is_some() {
        "this is a Kapitan target: pick it with `kapitan inventory -t TARGET`".to_owned()
    } else if spelling::field_for(&entry.key, installation.spec()).is_some() {
        "it belongs under `installation`".to_owned()
    } else if inner.iter().any(|inner| inner.key == "calico" || Section::is_key(&inner.key)) {
        "the sections stand at the top level, or under `parameters.generators.calico`".to_owned()
    } else {
        return None;
    })
}

fn text(origin: &Origin, report: &mut Report) -> Option<String> {
    let node = origin.node();
    let Some(text) = node.as_str() else {
        let help = matches!(node.data, Data::Number(_) | Data::Bool(_)).then_some("write it in quotes");
        report.invalid(origin, format!("expected text, and this is {}", node.describe())).help_if(help);
        return None;
    };
    if let Some(found) = placeholder::find(text).filter(|_| origin.is_as_written(node.span)) {
        report.raise_on(&input::UNRENDERED_TEMPLATE, origin, found.message).help(found.help);
        return None;
    }
    Some(text.to_owned())
}

fn one_or_many(origin: Option<Origin>) -> Vec<Origin> {
    match origin {
        Some(list) if list.node().as_list().is_some() => list.items().collect(),
        single => single.into_iter().collect(),
    }
}

fn version(origin: &Origin, report: &mut Report) -> Option<Version> {
    if let Data::Number(number) = &origin.node().data {
        let message =
            format!("`version` must be text, and this is the number {number}: 3.30 and 3.3 are the same number");
        report.invalid(origin, message).help("write it in quotes");
        return None;
    }
    Version::parse_any(&text(origin, report)?).map_err(|error| report.invalid(origin, format!("{error}"))).ok()
}

fn cluster(origin: &Origin, report: &mut Report) -> ClusterFacts {
    known_keys(origin, &CLUSTER_KEYS, |_| None, report);
    let [pod_cidrs, service_cidrs, node_cidrs] =
        CLUSTER_KEYS.map(|key| one_or_many(origin.get(key)).iter().filter_map(|item| range(item, report)).collect());
    ClusterFacts { pod_cidrs, service_cidrs, node_cidrs }
}

fn range(origin: &Origin, report: &mut Report) -> Option<IpNet> {
    let parsed = Cidr::parse(&text(origin, report)?);
    parsed.map(|cidr| cidr.masked().net()).map_err(|error| report.invalid(origin, error.to_string())).ok()
}

fn checks(origin: &Origin, rules: &[&Rule], report: &mut Report) -> BTreeMap<String, Option<Severity>> {
    expect_map(origin, report);
    let mut checks = BTreeMap::new();
    for (code, level) in origin.entries().filter(|(_, level)| !level.node().is_null()) {
        let codes = rules.iter().map(|rule| rule.code);
        if codes.clone().all(|known| known != code) {
            let message = format!("there is no rule {}", quoted(code));
            let help = did_you_mean(code, codes);
            report.raise_on(&input::UNKNOWN_KEY, &level, message).at_key().help_if(help);
        } else if !input::is_adjustable(code) {
            let message = format!("`{code}` cannot be adjusted: it means that a part of the input was not read");
            report.invalid(&level, message);
        }
        let severity = match (level.node().as_bool(), level.node().as_str()) {
            (Some(false), _) | (_, Some("off")) => None,
            (_, Some("warning")) => Some(Severity::Warning),
            (_, Some("error")) => Some(Severity::Error),
            _ => {
                report.invalid(&level, "a check is set to `off`, `warning` or `error`");
                continue;
            }
        };
        checks.insert(code.to_owned(), severity);
    }
    checks
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use crate::text::secret::lines::INVENTORY_KEYS;

    #[test]
    fn every_key_of_an_inventory_ends_a_secrets_data() {
        assert_eq!(BTreeSet::from_iter(super::inventory_keys()), BTreeSet::from_iter(INVENTORY_KEYS.iter().copied()));
    }
}
