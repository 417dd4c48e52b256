//! One source of a spec: where its CRDs come from, which are taken, and which labels and annotations they get.

use std::collections::BTreeMap;

use calicogen_core::codes::input::INVALID_VALUE;
use calicogen_core::wording::{did_you_mean, first_few, quoted};
use calicogen_core::{Diagnostic, Node, Origin, Path, Place, Rule, names};
use serde_json::json;
use wildmatch::WildMatch;

use super::location::{FieldError, Location};
use super::raw;
use crate::crd::Crd;
use crate::rules;

/// How many of a source's CRDs a message lists.
const NAMES_SHOWN: usize = 8;

/// One source of a spec.
#[derive(Clone, Debug)]
pub struct Source {
    /// Its key under `sources`.
    pub name: String,
    /// Where its CRDs come from.
    pub location: Location,
    /// The digest that its one file must have, in lower case.
    pub sha256: Option<String>,
    include: Vec<String>,
    exclude: Vec<String>,
    labels: BTreeMap<String, String>,
    annotations: BTreeMap<String, String>,
    spec: Origin,
}

impl Source {
    pub(super) fn new(name: &str, mut written: raw::Source, spec: &Origin) -> Result<Self, Vec<Diagnostic>> {
        let placed =
            |(key, message): FieldError| Diagnostic::new(&INVALID_VALUE, message).at(place(spec, name, key.into()));
        let values = spec.written(&path(name, &"helm.values".into())).filter(|values| !values.is_null());
        let values = values.map_or_else(|| json!({}), Node::to_value);
        let location = Location::new(&mut written, values).map_err(|fault| vec![placed(fault)])?;
        let sha256 = written.sha256.map(|text| digest(&text, &location)).transpose();
        let sha256 = sha256.map_err(|fault| vec![placed(fault)])?;
        let raw::Source { include, exclude, labels, annotations, .. } = written;
        let source =
            Self { name: name.to_owned(), location, sha256, include, exclude, labels, annotations, spec: spec.clone() };
        let diagnostics = source.check_metadata();
        if diagnostics.is_empty() { Ok(source) } else { Err(diagnostics) }
    }

    /// Keeps the CRDs that `include` and `exclude` ask for. A pattern that matches nothing is an error.
    pub(crate) fn select(&self, mut crds: Vec<Crd>) -> Result<Vec<Crd>, Vec<Diagnostic>> {
        if crds.is_empty() {
            let help = match self.location {
                Location::Helm(_) => "many charts need a value such as `crds.enabled: true`",
                _ => "only objects of the kind CustomResourceDefinition are taken from a source",
            };
            return Err(vec![self.fault(&rules::NO_CRDS, format!("{} holds no CRD", self.location)).help(help)]);
        }
        let names: Vec<&str> = crds.iter().map(Crd::name).collect();
        let mut diagnostics = self.unmatched_patterns("include", &self.include, &names);
        diagnostics.extend(self.unmatched_patterns("exclude", &self.exclude, &names));
        let any =
            |patterns: &[String], crd: &Crd| patterns.iter().any(|pattern| WildMatch::new(pattern).matches(crd.name()));
        crds.retain(|crd| (self.include.is_empty() || any(&self.include, crd)) && !any(&self.exclude, crd));
        if crds.is_empty() && diagnostics.is_empty() {
            diagnostics.push(self.fault(&rules::NO_CRDS, "`exclude` leaves no CRD"));
        }
        if diagnostics.is_empty() { Ok(crds) } else { Err(diagnostics) }
    }

    /// A finding at this source's name in the spec.
    pub fn fault(&self, rule: &Rule, message: impl AsRef<str>) -> Diagnostic {
        let message = format!("source `{}`: {}", self.name, message.as_ref());
        Diagnostic::new(rule, message).at(place(&self.spec, &self.name, Path::root()))
    }

    /// The finding that this source is no longer what the lock says. `reason` follows its name.
    pub fn stale(&self, reason: &str) -> Diagnostic {
        let message = format!("the lock is stale: the source `{}` {reason}", self.name);
        let place = place(&self.spec, &self.name, Path::root());
        Diagnostic::new(&rules::STALE_LOCK, message).at(place).help(rules::UPDATE_HELP)
    }

    pub(crate) fn settings_sha256(&self) -> String {
        let settings = json!({"exclude": self.exclude, "include": self.include, "location": self.location.settings()});
        crate::digest::sha256(settings.to_string())
    }

    pub(super) fn add_metadata(&self, crd: &mut Crd) {
        for (section, entries) in self.metadata() {
            for (key, value) in entries {
                crd.set_metadata(section, key, value);
            }
        }
    }

    fn metadata(&self) -> [(&'static str, &BTreeMap<String, String>); 2] {
        [("labels", &self.labels), ("annotations", &self.annotations)]
    }

    fn check_metadata(&self) -> Vec<Diagnostic> {
        let mut diagnostics = Vec::new();
        for (section, entries) in self.metadata() {
            for (key, value) in entries {
                let at = Path::parse(section).join(key.as_str());
                let is_null = self.spec.written(&path(&self.name, &at)).is_some_and(Node::is_null);
                let message = match (names::check_qualified(key), names::check_label_value(value)) {
                    _ if is_null => format!("{} has no value; for an empty one, write \"\"", quoted(key)),
                    (Err(error), _) => format!("{} cannot be a key of `{section}`: {error}", quoted(key)),
                    (_, Err(error)) if section == "labels" => format!("{} cannot be a label: {error}", quoted(value)),
                    _ => continue,
                };
                diagnostics.push(Diagnostic::new(&INVALID_VALUE, message).at(place(&self.spec, &self.name, at)));
            }
        }
        diagnostics
    }

    fn unmatched_patterns(&self, key: &str, patterns: &[String], names: &[&str]) -> Vec<Diagnostic> {
        let is_unmatched = |pattern: &str| !names.iter().any(|name| WildMatch::new(pattern).matches(name));
        let fault = |(index, pattern): (usize, &String)| {
            let message = format!("{} matches no CRD of the source `{}`", quoted(pattern), self.name);
            let place = place(&self.spec, &self.name, Path::parse(key).join(index));
            Diagnostic::new(&rules::PATTERN_MATCHES_NOTHING, message).at(place).help(suggestion(pattern, names))
        };
        patterns.iter().enumerate().filter(|(_, pattern)| is_unmatched(pattern)).map(fault).collect()
    }
}

fn path(source: &str, within: &Path) -> Path {
    Path::parse("sources").join(source).concat(within.steps())
}

fn place(spec: &Origin, source: &str, within: Path) -> Place {
    spec.place(&path(source, &within))
}

fn digest(text: &str, location: &Location) -> Result<String, FieldError> {
    let is_one_file = match location {
        Location::Urls(urls) => urls.len() == 1,
        Location::Kustomize(_) => false,
        Location::Path(_) | Location::Helm(_) | Location::Calico { .. } => true,
    };
    let hex = text.strip_prefix("sha256:").unwrap_or(text);
    if !is_one_file {
        return Err(("sha256", "`sha256` pins one file; this source is pinned by the lock alone".to_owned()));
    }
    if hex.len() != 64 || !hex.bytes().all(|digit| digit.is_ascii_hexdigit()) {
        return Err(("sha256", "a sha256 digest is 64 hexadecimal digits".to_owned()));
    }
    Ok(hex.to_lowercase())
}

fn suggestion(pattern: &str, names: &[&str]) -> String {
    if names.iter().any(|name| WildMatch::new(&format!("{pattern}.*")).matches(name)) {
        return format!("a pattern covers the group too: write `{pattern}.*`");
    }
    let plurals: Vec<String> =
        names.iter().map(|name| format!("{}.*", name.split('.').next().unwrap_or_default())).collect();
    let candidates = names.iter().copied().chain(plurals.iter().map(String::as_str));
    did_you_mean(pattern, candidates)
        .unwrap_or_else(|| format!("a pattern covers a whole name; the source has {}", first_few(names, NAMES_SHOWN)))
}
