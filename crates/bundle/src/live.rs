//! A CRD as a cluster has it: who manages it, and what applying another revision would do.

use calicogen_core::Diagnostic;
use serde_json::{Value, json};

use crate::compare::{Effect, Upgrade};
use crate::crd::{Crd, KIND, MANAGED_BY, Malformed, entries, items, text};
use crate::protect::Protection;
use crate::rules;

/// The field manager of a bundle's CRDs. `install` has another, so that neither removes what the other set.
pub const MANAGER: &str = "calicogen-crds";

/// The marks by which Helm, and Flux's helm-controller, know an object as part of a release.
const RELEASE_MARKS: [(&str, &str); 4] = [
    ("annotations", "meta.helm.sh/release-name"),
    ("annotations", "meta.helm.sh/release-namespace"),
    ("labels", "helm.toolkit.fluxcd.io/name"),
    ("labels", "helm.toolkit.fluxcd.io/namespace"),
];

/// A CRD that was read from a cluster.
#[derive(Clone, Debug)]
pub struct LiveCrd {
    object: Value,
    crd: Crd,
}

impl LiveCrd {
    /// Takes the object as the API server gave it.
    pub fn new(object: Value) -> Result<Self, Malformed> {
        let mut document = object.clone();
        // A CRD that was first created through v1beta1 may have no schema, and then keeps every field.
        let versions = document.pointer_mut("/spec/versions").and_then(Value::as_array_mut).into_iter().flatten();
        for version in versions.filter(|version| version.is_object() && version["schema"].is_null()) {
            let anything = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
            version["schema"] = json!({"openAPIV3Schema": anything});
        }
        Ok(Self { crd: Crd::new(document)?, object })
    }

    /// The CRD without what the server and other tools added.
    pub fn crd(&self) -> &Crd {
        &self.crd
    }

    /// Whether someone has deleted it, and the cluster is still removing its objects.
    pub fn is_terminating(&self) -> bool {
        !self.object["metadata"]["deletionTimestamp"].is_null()
    }

    /// Whether its objects can be used.
    pub fn is_established(&self) -> bool {
        self.condition("Established")["status"] == "True"
    }

    /// `None` until the server has looked at its names; then its objection, if another CRD has one of them.
    pub fn names_verdict(&self) -> Option<Result<(), &str>> {
        let condition = self.condition("NamesAccepted");
        match text(&condition["status"]) {
            "True" => Some(Ok(())),
            "False" => Some(Err(text(&condition["message"]))),
            _ => None,
        }
    }

    /// Whether applying `desired` would surely change nothing. `false` may be wrong, which a dry run then shows.
    pub fn already_is(&self, desired: &Crd) -> bool {
        let has_metadata = |section: &str| {
            let live = &self.object["metadata"][section];
            let is_desired = |key: &str| desired.metadata(section).any(|(desired, _)| desired == key);
            desired.metadata(section).all(|(key, value)| live[key] == value) && self.applied(section).all(is_desired)
        };
        has_metadata("labels") && has_metadata("annotations") && self.crd.defaulted_spec() == desired.defaulted_spec()
    }

    /// The object without the marks of a Helm release, if it has them.
    ///
    /// It is also marked to be kept, since Helm deletes what a later revision of the chart no longer holds.
    pub fn released_from_helm(&self) -> Option<Value> {
        let by_helm = self.object["metadata"]["labels"][MANAGED_BY] == "Helm";
        if !by_helm && self.object["metadata"]["annotations"][RELEASE_MARKS[0].1].is_null() {
            return None;
        }
        let mut object = self.object.clone();
        for (section, key) in RELEASE_MARKS.into_iter().chain(by_helm.then_some(("labels", MANAGED_BY))) {
            if let Some(marks) = object["metadata"].get_mut(section).and_then(Value::as_object_mut) {
                marks.shift_remove(key);
            }
        }
        let (key, value) = Protection::Helm.annotation();
        object["metadata"]["annotations"][key] = value.into();
        Some(object)
    }

    /// What other tools may still do to it after a change.
    pub fn warnings(&self) -> impl Iterator<Item = Diagnostic> {
        self.warning_of_helm().into_iter().chain(self.warning_of_other_manager())
    }

    fn warning_of_helm(&self) -> Option<Diagnostic> {
        let annotations = &self.object["metadata"]["annotations"];
        let (key, value) = Protection::Helm.annotation();
        let release = annotations[RELEASE_MARKS[0].1].as_str().filter(|_| annotations[key] != value)?;
        let message = format!("`helm uninstall {release}` would still delete {}", self.crd.name());
        Some(Diagnostic::new(&rules::CRD_IN_HELM_RELEASE, message).help("first upgrade that release without the CRD"))
    }

    fn warning_of_other_manager(&self) -> Option<Diagnostic> {
        let metadata = &self.object["metadata"];
        let marks = [
            ("Flux", &metadata["labels"]["kustomize.toolkit.fluxcd.io/name"]),
            ("Argo CD", &metadata["annotations"]["argocd.argoproj.io/tracking-id"]),
        ];
        let (tool, _) = marks.into_iter().find(|(_, mark)| mark.is_string())?;
        let message = format!("{tool} manages {}, and will undo this change", self.crd.name());
        Some(Diagnostic::new(&rules::CRD_MANAGED_ELSEWHERE, message).help("to bootstrap only, use `--create-only`"))
    }

    fn condition(&self, name: &str) -> &Value {
        let conditions = items(&self.object["status"]["conditions"]);
        conditions.iter().find(|condition| condition["type"] == name).unwrap_or(&Value::Null)
    }

    /// The keys of the `labels` or `annotations` that the last apply of a bundle set.
    fn applied<'a>(&'a self, section: &str) -> impl Iterator<Item = &'a str> {
        let is_ours = |entry: &&Value| entry["manager"] == MANAGER && entry["operation"] == "Apply";
        let ours = items(&self.object["metadata"]["managedFields"]).iter().find(is_ours).unwrap_or(&Value::Null);
        entries(&ours["fieldsV1"]["f:metadata"][format!("f:{section}")]).filter_map(|(key, _)| key.strip_prefix("f:"))
    }
}

/// The changes of an upgrade that must stop an apply before its first write.
pub fn objections(upgrade: &Upgrade, allow_data_loss: bool) -> Vec<Diagnostic> {
    let mut objections = Vec::new();
    for change in &upgrade.changes {
        let (rule, verdict, help) = match change.effect {
            Effect::Refused => (&rules::CRD_UPGRADE_REFUSED, "the API server would refuse", None),
            Effect::LosesData if !allow_data_loss => {
                let help = "accept it under `exceptions` in the spec, or allow `data-loss`";
                (&rules::GUARD_DATA_LOSS, "data would be lost in", Some(help.to_owned()))
            }
            _ => continue,
        };
        let subject = format!("{} {}", change.crd, change.place());
        let message = format!("{verdict} {}: {}", subject.trim_end(), change.describe());
        let resource = Some(format!("{KIND}/{}", change.crd));
        objections.push(Diagnostic { help, resource, ..Diagnostic::new(rule, message) });
    }
    objections
}
