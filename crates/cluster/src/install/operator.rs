//! The operator's own Deployment, whose image is pulled the way that the Installation has Calico's pulled.

use calicogen_core::Version;
use calicogen_core::operator::images::Naming;
use serde_json::Value;

use super::image::Image;
use super::local::{ImageSource, LOCAL_ANNOTATION};
use super::{managed, workload};
use crate::object::Object;

/// Who decides where the image of the `live` operator comes from. `specs` are the Installation's, before and after.
///
/// A registry is local if someone else chose it and no Installation explains it, as with the Helm chart's
/// `tigeraOperator.registry`.
pub(crate) fn image_source(live: &Value, specs: [&Value; 2], version: Version) -> ImageSource {
    let image = workload::image(live);
    let explains = |spec| {
        Image::parse(&Naming::of_spec(spec).rewrite("quay.io/tigera/operator", version.release())).stem == image.stem
    };
    let is_others = live.annotation(LOCAL_ANNOTATION) == Some(image.stem) || !managed::owns_image(live);
    if !live.is_null() && is_others && !image.is_published(version) && !specs.into_iter().any(explains) {
        ImageSource::Local
    } else {
        ImageSource::Installation
    }
}

/// Carries the Installation's `spec` into the operator's Deployment. `live` is the one that runs, or null.
pub(crate) fn configure(deployment: &mut Value, live: &Value, spec: &Value, source: ImageSource, version: Version) {
    managed::set_pull_secrets(deployment, spec.list_at("/imagePullSecrets"), live);
    if source == ImageSource::Local {
        // Once we have written the image, its field manager no longer shows that its registry is someone else's choice.
        let needs_note =
            workload::image(deployment) != workload::image(live) || live.annotation(LOCAL_ANNOTATION).is_some();
        deployment.set_annotation(LOCAL_ANNOTATION, needs_note.then_some(workload::image(live).stem));
    } else if let Some(container) = workload::main_container_mut(deployment) {
        container["image"] = Naming::of_spec(spec).rewrite(container.text_at("/image"), version.release()).into();
    }
}

/// Whether the operator has been told to leave the CRDs to someone else.
pub(crate) fn leaves_crds_alone(deployment: &Value) -> bool {
    let arguments = workload::main_container(deployment).list_at("/args");
    arguments.iter().filter_map(Value::as_str).any(|word| word.trim_start_matches('-') == "manage-crds=false")
}
