//! BGPConfiguration.

use rustc_hash::FxHashSet;

use crate::calico::Resource;
use crate::calico::kind::Kind;
use crate::checks::check::{Check, Reporter};
use crate::codes::{Release, bgp as codes};
use crate::text::scalar::is_digits;
use crate::text::wording::{did_you_mean, quoted};

pub(super) const CHECKS: &[Check] = &[
    Check::resource(&codes::MESH_SETTING_WITHOUT_MESH, CONFIGURATIONS, mesh_setting_without_mesh),
    Check::resource(&codes::CLUSTER_SETTING_ON_NODE, CONFIGURATIONS, cluster_setting_on_node),
    Check::resource(&codes::INVALID_COMMUNITY, CONFIGURATIONS, invalid_community),
    Check::resource(&codes::UNUSED_COMMUNITIES, CONFIGURATIONS, unused_communities),
];

const CONFIGURATIONS: &[Kind] = &[Kind::BGPConfiguration];
const MESH_SETTINGS: &[&str] = &["nodeMeshPassword", "nodeMeshMaxRestartTime"];

fn mesh_setting_without_mesh(resource: &Resource, report: &mut Reporter) {
    let mesh = resource.spec.get("nodeToNodeMeshEnabled");
    for field in resource.fields(MESH_SETTINGS).iter().filter(|_| mesh.as_bool() == Some(false)) {
        report
            .add(field, format!("`{}` needs the node mesh", field.name()))
            .label_field(&mesh, "the mesh is switched off here")
            .layer(resource.crd_since(Release::V3_32))
            .help("remove it, and set `password` or `maxRestartTime` on the BGP peers");
    }
}

fn cluster_setting_on_node(resource: &Resource, report: &mut Reporter) {
    if resource.document.name() == "default" {
        return;
    }
    for (key, field) in resource.spec.entries() {
        let is_cluster_wide = match key {
            "asNumber" | "nodeToNodeMeshEnabled" => true,
            "serviceClusterIPs" | "serviceExternalIPs" | "serviceLoadBalancerIPs" => field.is_set(),
            _ => MESH_SETTINGS.contains(&key),
        };
        if is_cluster_wide {
            let for_node = "move it to `default`; for one node, annotate the Node with `projectcalico.org/ASNumber`";
            report
                .add(&field, format!("only the BGPConfiguration named `default` may set `{key}`"))
                .help(if key == "asNumber" { for_node } else { "move it to `default`" });
        }
    }
}

/// Whether the numbers of a community fit; `None` for a text that is not two or three numbers.
fn community_fits(text: &str) -> Option<bool> {
    let parts: Vec<&str> = text.split(':').collect();
    let all_digits = parts.iter().all(|part| is_digits(part));
    match parts.len() {
        2 if all_digits => Some(parts.iter().all(|part| part.parse::<u16>().is_ok())),
        3 if all_digits => Some(parts.iter().all(|part| part.parse::<u32>().is_ok())),
        _ => None,
    }
}

fn invalid_community(resource: &Resource, report: &mut Reporter) {
    let names: Vec<&str> = resource.texts(&["communities[].name"]).map(|(_, name)| name).collect();
    let defined: FxHashSet<&str> = names.iter().copied().collect();
    for (field, text) in resource.texts(&["communities[].value", "prefixAdvertisements[].communities[]"]) {
        match community_fits(text) {
            Some(false) => {
                report
                    .add(&field, format!("a number in the community {} is too large", quoted(text)))
                    .help("`A:B` takes numbers up to 65535, and `A:B:C` up to 4294967295");
            }
            // The schema's pattern covers the form of a `value`.
            None if field.name() == "communities" && !defined.contains(text) => {
                let help = did_you_mean(text, names.iter().copied());
                report.add(&field, format!("no community is named {}", quoted(text))).help(
                    help.as_deref().unwrap_or("define it under `communities`, or write a value such as `64512:100`"),
                );
            }
            _ => {}
        }
    }
}

fn unused_communities(resource: &Resource, report: &mut Reporter) {
    let communities = resource.spec.get("communities");
    if communities.is_set() && !resource.spec.get("prefixAdvertisements").is_set() {
        report
            .add(&communities, "`communities` needs `prefixAdvertisements` to use them")
            .at_key()
            .layer(resource.crd_since(Release::V3_33))
            .help("add an advertisement with a `cidr` and these communities, or remove them");
    }
}
