//! Calico itself: its published objects, with the cluster's local settings and the inventory's carried into them.

mod cni;
pub(crate) mod find;
pub(crate) mod image;
mod installer;
mod layout;
pub(crate) mod local;
mod managed;
pub(crate) mod manifest;
pub(crate) mod operator;
pub(crate) mod workload;

use calicogen_core::operator::images::Naming;
use calicogen_core::operator::operator_version;
use calicogen_core::{Release, Version};
use image::Image;
pub use layout::{Layout, Origin};
use serde_json::Value;

use crate::object::{Object, text};
use crate::survey::{CalicoApi, Mode, Survey};

/// The name of the operator's Deployment, and of its namespace.
pub(crate) const OPERATOR: &str = "tigera-operator";
/// Holds the version on a workload whose image tag does not tell it.
const VERSION_ANNOTATION: &str = "calicogen/version";
/// Repeats the tag of the operator's image.
const OPERATOR_VERSION_VARIABLE: &str = "TIGERA_OPERATOR_INIT_IMAGE_VERSION";

impl Survey {
    /// The published files to apply for `version`, in order. The last is the main one.
    ///
    /// From 3.30 the operator keeps its own CRDs, so they are brought only to a cluster that is getting this version.
    /// From 3.33 they are left to it altogether: `operator-crds.yaml` would choose the aggregated server for it.
    pub fn files_to_install(&self, mode: Mode, version: Version) -> &'static [&'static str] {
        let runs_it = self.operator.is_some() && self.version == Some(version) && self.api.is_some();
        let has_own_file = (Release::V3_30..=Release::V3_32).contains(&version.release());
        if mode == Mode::Operator && has_own_file && !runs_it && self.api != Some(CalicoApi::Native) {
            return &["operator-crds.yaml", "tigera-operator.yaml"];
        }
        self.layout_to_install(mode).files()
    }
}

/// How an Installation's `spec` names images.
pub(crate) fn naming(spec: &Value) -> Naming<'_> {
    let custom = |key| Some(text(&spec[key])).filter(|text| !matches!(*text, "" | "UseDefault"));
    Naming { registry: custom("registry"), path: custom("imagePath"), prefix: custom("imagePrefix") }
}

/// The version that a workload runs, by its image or else by our note.
pub(crate) fn deployed_version(live: &Value) -> Option<Version> {
    let noted: Option<Version> = live.annotation(VERSION_ANNOTATION).and_then(|noted| noted.parse().ok());
    match workload::image(live).version() {
        Some(tagged) if tagged.patch.is_some() || noted.is_none_or(|noted| noted.minor != tagged.minor) => Some(tagged),
        _ => noted,
    }
}

/// Replaces the moving tags of a manifest from a release branch with the tags of the release.
pub(crate) fn pin_images(object: &mut Value, version: Version) {
    let release = format!("v{version}");
    let operator = operator_version(version).or_else(|| operator_version(Version { patch: None, ..version }));
    for container in workload::containers_mut(object) {
        let image = Image::parse(container.text_at("/image"));
        let tag = if image.name == "operator" { operator } else { Some(release.as_str()) };
        let Some(tag) = tag.filter(|_| image.is_moving()) else { continue };
        container["image"] = Image { tag, ..image }.to_string().into();
        if workload::variable(container, OPERATOR_VERSION_VARIABLE).is_some() {
            workload::set_variable(container, OPERATOR_VERSION_VARIABLE, Some(tag));
        }
    }
}

/// Notes the version on a workload whose tag does not name it, as that of an operator newer than this build.
pub(crate) fn note_version(object: &mut Value, version: Version) {
    if workload::image(object).version() != Some(version) && [OPERATOR, manifest::NODE].contains(&object.name()) {
        object.set_entry("/metadata/annotations", VERSION_ANNOTATION, Some(&version.to_string()));
    }
}
