//! The CRDs of several sources as one set, and that set as a stream or a kustomize folder.

use std::collections::BTreeMap;

use calicogen_core::{Diagnostic, Path, yaml};
use serde_json::{Value, json};

use crate::crd::{Crd, entries, text, texts};
use crate::rules;

/// The first line of each file in an output folder. It marks the files that a later build may remove.
pub const HEADER: &str = "# Written by `calicogen crds build`. Change the spec, not this file.\n";
/// The file that lists an output folder's CRDs.
pub const KUSTOMIZATION: &str = "kustomization.yaml";
/// Every name that kustomize takes for that file.
pub const KUSTOMIZATIONS: [&str; 3] = [KUSTOMIZATION, "kustomization.yml", "Kustomization"];

/// CRDs that can be on one cluster together, sorted by name.
#[derive(Clone, Debug, Default)]
pub struct Bundle {
    members: BTreeMap<String, Member>,
}

#[derive(Clone, Debug)]
struct Member {
    crd: Crd,
    /// The names of the sources that have this CRD; at least one.
    sources: Vec<String>,
}

/// Two CRDs that cannot be on one cluster together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Conflict {
    /// The sources of the two, which may be one and the same.
    pub sources: [String; 2],
    /// What they disagree on. It names both sources.
    pub message: String,
}

impl Conflict {
    /// The finding, without a place.
    pub fn diagnostic(&self) -> Diagnostic {
        Diagnostic::new(&rules::CRD_CONFLICT, &self.message)
    }
}

impl Bundle {
    /// Merges the CRDs of named sources. Equal duplicates become one, with the labels and annotations of all;
    /// where those differ, the earlier source's hold.
    pub fn merge(sources: impl IntoIterator<Item = (String, Vec<Crd>)>) -> Result<Self, Vec<Conflict>> {
        let mut bundle = Self::default();
        let mut conflicts = Vec::new();
        for (source, crds) in sources {
            conflicts.extend(crds.into_iter().filter_map(|crd| bundle.add(&source, crd).err()));
        }
        conflicts.extend(bundle.name_clashes());
        if conflicts.is_empty() { Ok(bundle) } else { Err(conflicts) }
    }

    /// The CRDs, by name.
    pub fn crds(&self) -> impl ExactSizeIterator<Item = &Crd> {
        self.members.values().map(|member| &member.crd)
    }

    /// Each CRD with the sources that have it.
    pub(crate) fn crds_mut(&mut self) -> impl Iterator<Item = (&mut Crd, &[String])> {
        self.members.values_mut().map(|member| (&mut member.crd, member.sources.as_slice()))
    }

    /// All CRDs as one YAML stream.
    pub fn to_yaml(&self) -> String {
        yaml::write_stream(self.crds().map(Crd::value))
    }

    /// The name and content of each file of a self-contained kustomize folder. The list of the others comes last.
    pub fn files(&self) -> Vec<(String, String)> {
        let file = |name: String, value: &Value| (name, format!("{HEADER}{}", yaml::write(value)));
        let mut files: Vec<_> = self.crds().map(|crd| file(format!("{}.yaml", crd.name()), crd.value())).collect();
        let mut resources: Vec<&str> = files.iter().map(|(name, _)| name.as_str()).collect();
        resources.sort_unstable();
        let list =
            json!({"apiVersion": "kustomize.config.k8s.io/v1beta1", "kind": "Kustomization", "resources": resources});
        files.push(file(KUSTOMIZATION.to_owned(), &list));
        files
    }

    fn add(&mut self, source: &str, crd: Crd) -> Result<(), Conflict> {
        let Some(member) = self.members.get_mut(crd.name()) else {
            self.members.insert(crd.name().to_owned(), Member { crd, sources: vec![source.to_owned()] });
            return Ok(());
        };
        let mut path = Path::parse("spec");
        if differ(&member.crd.defaulted_spec(), &crd.defaulted_spec(), &mut path) {
            let (name, first) = (crd.name(), &member.sources[0]);
            let message = if first == source {
                format!("`{source}` holds two different CRDs named {name}; the first difference is at {path}")
            } else {
                format!("`{first}` and `{source}` disagree on the CRD {name}; the first difference is at {path}")
            };
            return Err(Conflict { sources: [first.clone(), source.to_owned()], message });
        }
        for section in ["labels", "annotations"] {
            for (key, value) in crd.metadata(section) {
                if !member.crd.metadata(section).any(|(known, _)| known == key) {
                    member.crd.set_metadata(section, key, value);
                }
            }
        }
        member.sources.push(source.to_owned());
        Ok(())
    }

    /// The API server accepts a CRD whose kind or short name is taken in its group, and never establishes it.
    fn name_clashes(&self) -> Vec<Conflict> {
        let mut claims: BTreeMap<(&str, &str, String), &Member> = BTreeMap::new();
        let mut conflicts = Vec::new();
        for member in self.members.values() {
            let mut clash = None;
            for (what, name) in claimed_names(&member.crd) {
                let first = *claims.entry((member.crd.group(), what, name.clone())).or_insert(member);
                if first.crd.name() != member.crd.name() {
                    clash.get_or_insert_with(|| name_clash(first, member, what, &name));
                }
            }
            conflicts.extend(clash);
        }
        conflicts
    }
}

fn claimed_names(crd: &Crd) -> Vec<(&'static str, String)> {
    let names = crd.defaulted_names();
    let kinds = ["kind", "listKind"].map(|key| ("kind", text(&names[key])));
    let resources = ["plural", "singular"].map(|key| ("name", text(&names[key])));
    let short_names = texts(&names["shortNames"]).map(|name| ("name", name));
    kinds.into_iter().chain(resources).chain(short_names).map(|(what, name)| (what, name.to_owned())).collect()
}

fn name_clash(first: &Member, second: &Member, what: &str, name: &str) -> Conflict {
    let [one, other] = [first, second].map(|member| format!("{} from `{}`", member.crd.name(), member.sources[0]));
    Conflict {
        sources: [first.sources[0].clone(), second.sources[0].clone()],
        message: format!("{one} and {other} both claim the {what} `{name}`, so one would never be established"),
    }
}

/// Whether two values differ. If so, `path` is left at the first difference.
fn differ(one: &Value, other: &Value, path: &mut Path) -> bool {
    fn differ_below(step: calicogen_core::Step, one: &Value, other: &Value, path: &mut Path) -> bool {
        path.push(step);
        let differs = differ(one, other, path);
        if !differs {
            path.pop();
        }
        differs
    }
    match (one, other) {
        (Value::Object(map), Value::Object(_)) => {
            let mut keys = entries(one).chain(entries(other).filter(|(key, _)| !map.contains_key(*key)));
            keys.any(|(key, _)| differ_below(key.as_str().into(), &one[key], &other[key], path))
        }
        (Value::Array(list), Value::Array(other_list)) => (0..list.len().max(other_list.len()))
            .any(|index| differ_below(index.into(), &one[index], &other[index], path)),
        _ => one != other,
    }
}
