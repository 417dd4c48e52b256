//! Calico itself: its published objects, with the inventory's settings carried into them.

pub(crate) mod manifest;
pub(crate) mod workload;

use calicogen_core::operator::images::Naming;
use calicogen_core::{Release, Version};
use serde_json::Value;

use crate::object::{Object, text};
use crate::survey::{CalicoApi, Mode, Survey, version_of_operator};

/// The name of the operator's Deployment, and of its namespace.
pub(crate) const OPERATOR: &str = "tigera-operator";
/// Holds the version on a workload whose image tag does not tell it.
pub(crate) const VERSION_ANNOTATION: &str = "calicogen/version";

impl Survey {
    /// The published files to apply for `version`, in order. The last is the main one.
    ///
    /// From 3.30 the operator keeps its own CRDs, so they are brought only to a cluster that is getting this version.
    /// From 3.33 they are left to it altogether: `operator-crds.yaml` would choose the aggregated server for it.
    pub fn files_to_install(&self, mode: Mode, version: Version) -> &'static [&'static str] {
        let runs_it = self.operator.is_some() && self.version == Some(version) && self.api.is_some();
        let has_own_file = (Release::V3_30..=Release::V3_32).contains(&version.release());
        match mode {
            Mode::Manifest => &["calico.yaml"],
            Mode::Operator if has_own_file && !runs_it && self.api != Some(CalicoApi::Native) => {
                &["operator-crds.yaml", "tigera-operator.yaml"]
            }
            Mode::Operator => &["tigera-operator.yaml"],
        }
    }
}

/// How an Installation's `spec` names images.
pub(crate) fn naming(spec: &Value) -> Naming<'_> {
    let custom = |key| Some(text(&spec[key])).filter(|text| !matches!(*text, "" | "UseDefault"));
    Naming { registry: custom("registry"), path: custom("imagePath"), prefix: custom("imagePrefix") }
}

/// Has the operator's own image pulled the way that the Installation's `spec` has Calico's pulled.
pub(crate) fn configure_operator(deployment: &mut Value, spec: &Value, version: Version) {
    let naming = naming(spec);
    for container in workload::containers_mut(deployment) {
        container["image"] = naming.rewrite(text(&container["image"]), version.release()).into();
    }
    workload::set_pull_secrets(deployment, spec.list_at("/imagePullSecrets"));
}

/// Notes the version on a workload of a release branch, whose tag names none.
pub(crate) fn note_version(object: &mut Value, version: Version) {
    let tag = workload::tag(object);
    let tells_version = version_of_operator(tag) == Some(version) || tag.parse() == Ok(version);
    if !tells_version && [OPERATOR, manifest::NODE].contains(&object.name()) {
        object.set_entry("/metadata/annotations", VERSION_ANNOTATION, Some(&version.to_string()));
    }
}
