//! Keeps the registry of each image through an upgrade, and notices the images that cannot follow it.

use calicogen_core::Version;
use serde_json::Value;

use super::tree;
use crate::install::image::Image;
use crate::install::workload;
use crate::object::{Object, text};

/// On the operator's Deployment: its image comes from a registry that no Installation names.
pub(crate) const LOCAL_ANNOTATION: &str = "calicogen/local-registry";

/// Who decides where a workload's images come from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ImageSource {
    /// Whoever set them on the cluster.
    Local,
    /// The Installation, starting from the published images.
    Installation,
}

/// Returns the images that cannot be kept, in words.
pub(super) fn keep(object: &mut Value, live: &Value, from: Version, to: Version, source: ImageSource) -> Vec<String> {
    let is_same_version = from == to;
    let mut lost = Vec::new();
    for container in workload::containers_mut(object) {
        let name = container.text_at("/name").to_owned();
        let old_name = if name == tree::RENAMED.1 { tree::RENAMED.0 } else { &name };
        let counterpart = [name.as_str(), old_name]
            .map(|name| workload::container(live, name))
            .into_iter()
            .find(|counterpart| !counterpart.is_null());
        let Some(running) = counterpart.map(|counterpart| text(&counterpart["image"])) else { continue };
        let (old, new) = (Image::parse(running), Image::parse(container.text_at("/image")));
        if !workload::CONTAINERS.contains(&name.as_str()) {
            if !is_same_version && old.tag == workload::tag(live) {
                lost.push(format!("the added container `{name}` would stay at {running}"));
            }
            continue;
        }
        let is_usual = !old.name.is_empty() && old.is_plain();
        if !is_usual && !is_same_version {
            lost.push(format!(
                "the container `{name}` runs {running}, whose counterpart in the new version is not known"
            ));
            continue;
        }
        let stem = if source == ImageSource::Local && !old.is_published(from) { old.stem } else { new.stem };
        container["image"] = match (is_same_version, source) {
            (true, ImageSource::Local) if !old.is_moving() => running.to_owned(),
            (true, ImageSource::Installation) if !is_usual => Image { stem, name: new.name, ..old }.to_string(),
            _ => Image { stem, ..new }.to_string(),
        }
        .into();
    }
    lost
}
