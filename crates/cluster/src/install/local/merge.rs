//! The three-way merge of a live object with what the old and the new version publish.

use calicogen_core::Version;
use serde_json::Value;

use super::images::{self, ImageSource};
use super::published::{self, Published};
use super::tree::{self, follows_the_version};
use crate::compare::same;
use crate::install::managed::{self, field, item};
use crate::install::names::MTU_ANNOTATION;
use crate::install::{Layout, workload};
use crate::object::Object;

/// Fields that an Installation may set in manifest mode. `manifest::Settings` resets those, and the merge does not.
const CONFIGURABLE: [&str; 6] = ["env", "veth_mtu", "calico_backend", "imagePullSecrets", MTU_ANNOTATION, tree::BIRD];

/// A move from one version of a published manifest to another, or to the same.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Upgrade {
    pub(crate) layout: Layout,
    pub(crate) from: Version,
    pub(crate) to: Version,
}

impl Upgrade {
    /// Whether what the running version published is known.
    pub(crate) fn is_known(self) -> bool {
        published::covers(self.layout, self.from)
    }

    /// Gives `object`, as the new version publishes it, the local settings of `live`. Returns those that cannot be
    /// kept, each in words; `object` has the published value there.
    pub(crate) fn keep_settings(self, object: &mut Value, live: &Value, source: ImageSource) -> Vec<String> {
        let mut lost = merge(object, live, &Published::of(self.layout, self.from));
        if workload::is_workload(object) {
            lost.extend(images::keep(object, live, self.from, self.to, source));
        }
        lost
    }
}

/// Makes `stored`, which is the result of applying `desired`, hold no more than `desired` does.
///
/// An apply leaves in what another manager once set, such as an init container that has since been renamed. `desired`
/// has every local setting, so whatever else is there is a leftover of an older version.
pub(crate) fn drop_leftovers(stored: &mut Value, desired: &Value) {
    let key = if workload::is_workload(desired) { "spec" } else { "data" };
    if let (Some(actual), Some(expected)) = (tree::of(stored), tree::of(desired))
        && !same(&actual[key], &expected[key])
    {
        stored[key] = desired[key].clone();
    }
}

fn merge(object: &mut Value, live: &Value, published: &Published) -> Vec<String> {
    let (Some(old), Some(new)) = (tree::of(live), tree::of(object)) else { return Vec::new() };
    let mut merge = Merge { title: object.title(), live, published, path: Vec::new(), lost: Vec::new() };
    let merged = merge.value(Some(&old), Some(&new)).unwrap_or_default();
    let merged = tree::into_fields(merged, [live, object]);
    new.entries_at("").for_each(|(key, _)| drop(object.remove("", key)));
    merged.entries_at("").for_each(|(key, value)| object[key] = value.clone());
    merge.lost
}

struct Merge<'a> {
    title: String,
    live: &'a Value,
    published: &'a Published,
    path: Vec<String>,
    lost: Vec<String>,
}

impl Merge<'_> {
    /// What belongs at the current path, given what the cluster has there and what the new version publishes.
    fn value(&mut self, old: Option<&Value>, new: Option<&Value>) -> Option<Value> {
        let was_published = self.published.has(&self.title, &self.path);
        let Some(old) = old else {
            // Calico does not start without a permission that it needs, so those always come back.
            let is_permission = self.path.first() == Some(&field("rules"));
            return new.filter(|_| !was_published || is_permission || self.path.len() <= 1).cloned();
        };
        if follows_the_version(&self.path) {
            return new.cloned();
        }
        if new.is_none() && !was_published && tree::is_item(&self.path) {
            return (!self.is_ours()).then(|| old.clone());
        }
        let new_parts = new.map_or(Some(Vec::new()), |new| tree::parts(&self.path, new));
        match (tree::parts(&self.path, old), new_parts) {
            (Some(old_parts), Some(new_parts)) if new.is_none_or(|new| new.is_array() == old.is_array()) => {
                let parts = self.parts(&old_parts, &new_parts);
                if parts.is_empty() && !old_parts.is_empty() {
                    None
                } else if new.is_none() && tree::is_item(&self.path) {
                    self.edited_and_withdrawn(old)
                } else {
                    Some(tree::assemble(old, parts))
                }
            }
            _ => self.setting(old, new),
        }
    }

    fn setting(&mut self, old: &Value, new: Option<&Value>) -> Option<Value> {
        let was_published = |value| self.published.says(&self.title, &self.path, value);
        let is_old_name = self.path.last() == Some(&field("name")) && old == tree::RENAMED.0;
        if new.is_some_and(|new| same(old, new)) || was_published(Some(old)) || is_old_name || self.is_ours() {
            return new.cloned();
        }
        // A value means the same to the next version, but a command may name a program that the new image lacks.
        if tree::field_name(&self.path) == "command" && !was_published(new) {
            self.lost.push(format!("`{}` was edited, and the new version changes it too", tree::show(&self.path)));
            return new.cloned();
        }
        Some(old.clone())
    }

    /// An item that was edited locally, and that the new version no longer has.
    fn edited_and_withdrawn(&mut self, old: &Value) -> Option<Value> {
        if old["image"].is_null() {
            return Some(old.clone());
        }
        self.lost.push(format!("`{}` was edited, and the new version does without it", tree::show(&self.path)));
        None
    }

    /// The merged parts in the cluster's order. A new part follows the one that it follows in the new version.
    fn parts(&mut self, old: &[(String, &Value)], new: &[(String, &Value)]) -> Vec<(String, Value)> {
        let mut steps: Vec<&String> = old.iter().map(|(step, _)| step).collect();
        let mut next = 0;
        for (step, _) in new {
            let known = steps.iter().position(|known| *known == step);
            if known.is_none() {
                steps.insert(next, step);
            }
            next = known.unwrap_or(next) + 1;
        }
        let mut merged = Vec::new();
        for step in steps {
            let [old, new] = [old, new].map(|parts| parts.iter().find(|part| part.0 == *step).map(|part| part.1));
            self.path.push(step.clone());
            merged.extend(self.value(old, new).map(|value| (step.clone(), value)));
            self.path.pop();
        }
        merged
    }

    /// Whether an earlier run set this, so that it is no local setting even if it was never published.
    fn is_ours(&self) -> bool {
        // We wrote the renamed container anew, so its local settings have no other manager.
        let renamed = item("name", &tree::RENAMED.1.into());
        let is_exempt = |step: &String| *step == renamed || CONFIGURABLE.iter().any(|name| *step == field(name));
        !self.path.iter().any(is_exempt) && managed::owns(self.live, &self.path)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::install::local::published::setting_digests;

    fn workload(container: Value) -> Value {
        let mut object = json!({"kind": "DaemonSet", "metadata": {"name": "agent"}});
        *object.make("/spec/template/spec/containers") = json!([container]);
        object
    }

    fn merged(base: Value, live: Value, new: Value) -> (Value, Vec<String>) {
        let digests = setting_digests(&[workload(base)]);
        let mut object = workload(new);
        let lost = merge(&mut object, &workload(live), &Published::from_digests(digests.iter().map(String::as_str)));
        (workload::main_container(&object).clone(), lost)
    }

    fn with_variables(pairs: &[(&str, &str)]) -> Value {
        let variables: Vec<_> = pairs.iter().map(|(name, value)| json!({"name": name, "value": value})).collect();
        json!({"name": "agent", "env": variables})
    }

    #[test]
    fn local_edits_stay_and_all_else_follows_the_new_version() {
        let base = with_variables(&[("SAME", "1"), ("EDITED", "1"), ("REMOVED", "1"), ("WITHDRAWN", "1")]);
        let live = with_variables(&[("SAME", "1"), ("EDITED", "mine"), ("WITHDRAWN", "1"), ("ADDED", "mine")]);
        let new = with_variables(&[("SAME", "2"), ("NEW", "2"), ("EDITED", "2"), ("REMOVED", "2")]);
        let expected = with_variables(&[("SAME", "2"), ("NEW", "2"), ("EDITED", "mine"), ("ADDED", "mine")]);
        assert_eq!(merged(base.clone(), live, new.clone()), (expected.clone(), Vec::new()));
        // A run that stopped halfway merges the result again.
        assert_eq!(merged(base, expected.clone(), new).0, expected);
    }

    #[test]
    fn of_two_variables_with_one_name_the_last_stays() {
        let base = with_variables(&[("A", "1")]);
        let live = with_variables(&[("A", "1"), ("A", "mine")]);
        assert_eq!(merged(base.clone(), live, base).0, with_variables(&[("A", "mine")]));
    }

    #[test]
    fn a_command_that_both_sides_changed_is_named() {
        let [base, live, new] = ["old", "mine", "new"].map(|word| json!({"name": "agent", "command": [word]}));
        assert_eq!(merged(base.clone(), live.clone(), base.clone()), (live.clone(), Vec::new()));
        let (container, lost) = merged(base, live, new.clone());
        assert_eq!(container, new);
        assert!(lost[0].starts_with("`spec.template.spec.containers[agent].command`"), "{lost:?}");
    }

    #[test]
    fn a_probe_stays_without_bird_under_a_new_spelling() {
        let probe = |words: &[&str]| json!({"name": "agent", "livenessProbe": {"exec": {"command": words}}});
        let (base, new) = (probe(&["a", "-felix-live", "-bird-live"]), probe(&["b", "--felix-live", "--bird-live"]));
        assert_eq!(merged(base.clone(), base.clone(), new.clone()).0, new);
        assert_eq!(merged(base, probe(&["a", "-felix-live"]), new), (probe(&["b", "--felix-live"]), Vec::new()));
    }
}
