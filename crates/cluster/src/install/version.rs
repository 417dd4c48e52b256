//! Which version a workload runs, by its image tag or by our annotation.

use calicogen_core::Version;
use calicogen_core::calico::releases::operator_version;
use serde_json::Value;

use super::image::Image;
use super::names::{NODE, OPERATOR, OPERATOR_VERSION_VARIABLE};
use super::workload;
use crate::object::Object;

/// Holds the version on a workload whose image tag does not tell it.
const VERSION_ANNOTATION: &str = "calicogen/version";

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
        if workload::entry(container, OPERATOR_VERSION_VARIABLE)["value"].is_string() {
            workload::set_variable(container, OPERATOR_VERSION_VARIABLE, Some(tag));
        }
    }
}

/// Notes the version on a workload whose tag does not name it, as that of an operator newer than this build.
pub(crate) fn note_version(object: &mut Value, version: Version) {
    if workload::image(object).version() != Some(version) && [OPERATOR, NODE].contains(&object.name()) {
        object.set_annotation(VERSION_ANNOTATION, Some(&version.to_string()));
    }
}
