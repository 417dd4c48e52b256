//! Derives an Installation from the live objects of a Calico in manifest mode.

use calicogen_core::calico::manifest_install::{detection_of, image_fields};
use calicogen_core::{OPERATOR_API, Release, Version};
use serde_json::Value;

use super::settings::ManifestSettings;
use crate::install::names::{MTU_ANNOTATION, PUBLISHED_ANNOTATION};
use crate::install::{managed, workload};
use crate::object::{Object, bare, text};
use crate::pools::POOLS;
use crate::survey::Survey;

const DETECTIONS: [(u8, &str); 2] = [(4, "IP_AUTODETECTION_METHOD"), (6, "IP6_AUTODETECTION_METHOD")];

/// The Installation that `import` prints, with the pools that calico-node made by itself too.
pub(crate) fn running_installation(survey: &Survey, version: Version) -> Value {
    let running = ManifestSettings::new(&Value::Null, &[], survey, version).running;
    let lists_pools = !running.is_empty() && super::supported::has_networking(survey);
    installation(survey, lists_pools.then_some(running), version)
}

/// The Installation for an input that has none: what earlier runs set, so that an upgrade keeps it. Local settings are
/// kept anyway, and stay out of it. `objects` are the input's.
pub(crate) fn kept_installation(survey: &Survey, objects: &[&Value], version: Version) -> Value {
    let ManifestSettings { running, made_pools, .. } = ManifestSettings::new(&Value::Null, objects, survey, version);
    let mut kept = installation(survey, made_pools.then_some(running), version);
    let (node, config) = (survey.node(), survey.config());
    if node.annotation(PUBLISHED_ANNOTATION).is_none() {
        ["registry", "imagePath", "imagePrefix"].iter().for_each(|key| drop(kept.remove("/spec", key)));
    }
    if let Some(Value::Array(secrets)) = kept.pointer_mut("/spec/imagePullSecrets") {
        secrets.retain(|secret| managed::owns_pull_secret(node, secret));
    }
    let was_noted = !node.at("/spec/template/metadata/annotations")[MTU_ANNOTATION].is_null();
    if !was_noted && !managed::owns_key(config, "veth_mtu") {
        kept.remove("/spec/calicoNetwork", "mtu");
    }
    if !managed::owns_key(config, "calico_backend") {
        kept.remove("/spec/calicoNetwork", "bgp");
    }
    for (family, _) in DETECTIONS.iter().filter(|(_, variable)| !managed::owns_variable(node, variable)) {
        kept.remove("/spec/calicoNetwork", &format!("nodeAddressAutodetectionV{family}"));
    }
    kept
}

fn installation(survey: &Survey, pools: Option<Vec<Value>>, version: Version) -> Value {
    let (node, config) = (survey.node(), survey.config());
    let mut installation = bare(OPERATOR_API, "Installation", "default");
    installation["spec"] = images(node);
    if let Some(mut pools) = pools {
        if version.release() < Release::V3_30 {
            pools.iter_mut().for_each(|pool| drop(pool.remove("", "assignmentMode")));
        }
        *installation.make(POOLS) = pools.into();
    }
    if let Ok(mtu @ 1..) = config.text_at("/data/veth_mtu").parse::<u32>()
        && super::supported::reads_mtu(survey)
    {
        *installation.make("/spec/calicoNetwork/mtu") = mtu.into();
    }
    if config.at("/data/calico_backend") == "vxlan" {
        *installation.make("/spec/calicoNetwork/bgp") = "Disabled".into();
    }
    for (family, variable) in DETECTIONS {
        // The kubelet expands `$(NAME)` on each node, which an Installation cannot say.
        let method = workload::variable(node, variable).filter(|text| !text.contains("$("));
        if let Some(detection) = method.and_then(detection_of) {
            *installation.make(&format!("/spec/calicoNetwork/nodeAddressAutodetectionV{family}")) = detection;
        }
    }
    installation
}

/// The fields of `spec` that say where the images come from.
fn images(node: &Value) -> Value {
    let is_moved = node.annotation(PUBLISHED_ANNOTATION).is_some();
    let mut spec = image_fields(text(&workload::main_container(node)["image"]), is_moved);
    if !workload::pull_secrets(node).is_empty() {
        spec["imagePullSecrets"] = workload::pull_secrets(node).into();
    }
    spec
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_image_stays_with_its_registry() {
        for (image, spec) in [
            ("docker.io/calico/node:v3.29.2", json!({})),
            ("ours/node:v3.29.2", json!({"registry": "docker.io/", "imagePath": "ours"})),
            ("registry.example.com/node:v3.29.2", json!({"registry": "registry.example.com/"})),
        ] {
            let node =
                json!({"spec": {"template": {"spec": {"containers": [{"name": "calico-node", "image": image}]}}}});
            assert_eq!(images(&node), spec, "{image}");
        }
    }
}
