//! BGPConfiguration.

use rustc_hash::FxHashSet;

use super::{CALICO_ERROR, CRD_ERROR};
use crate::check::{Check, Report, Resource, Rule};
use crate::kind::Kind;
use crate::release::Release;
use crate::wording::{did_you_mean, quoted};

pub(super) const RULES: &[&Rule] =
    &[&MESH_SETTING_WITHOUT_MESH, &CLUSTER_SETTING_ON_NODE, &INVALID_COMMUNITY, &UNUSED_COMMUNITIES];

const CONFIGURATIONS: &[Kind] = &[Kind::BGPConfiguration];
const MESH_SETTINGS: &[&str] = &["nodeMeshPassword", "nodeMeshMaxRestartTime"];

const MESH_SETTING_WITHOUT_MESH: Rule = Rule {
    code: "mesh-setting-without-mesh",
    summary: "The node mesh is off and has a password or a restart time.",
    explanation: "Both apply to the sessions of the mesh only. A BGPPeer has its own `password` and `maxRestartTime`.",
    fires: manifest!("BGPConfiguration", "default", "nodeToNodeMeshEnabled: false", "nodeMeshMaxRestartTime: 2m"),
    passes: manifest!("BGPConfiguration", "default", "nodeToNodeMeshEnabled: true", "nodeMeshMaxRestartTime: 2m"),
    check: Check::Resource(CONFIGURATIONS, mesh_setting_without_mesh),
    ..CRD_ERROR
};

fn mesh_setting_without_mesh(resource: &Resource, report: &mut Report) {
    let mesh = resource.spec.get("nodeToNodeMeshEnabled");
    for field in resource.fields(MESH_SETTINGS).iter().filter(|_| mesh.as_bool() == Some(false)) {
        report
            .add(resource.document, field, format!("`{}` needs the node mesh", field.name()))
            .label(resource.document.place(&mesh), "the mesh is switched off here")
            .layer(resource.crd_since(Release::V3_32))
            .help("remove it, and set `password` or `maxRestartTime` on the BGP peers");
    }
}

const CLUSTER_SETTING_ON_NODE: Rule = Rule {
    code: "cluster-setting-on-node",
    summary: "A BGPConfiguration other than `default` sets something that holds for the whole cluster.",
    explanation: "Only `default` may set `asNumber`, the three mesh fields and the three lists of Service addresses. \
                  Native CRDs store them elsewhere too, to no effect. A node's own AS number goes in its annotation \
                  `projectcalico.org/ASNumber`.",
    fires: manifest!("BGPConfiguration", "node.worker-1", "asNumber: 64600"),
    passes: manifest!("BGPConfiguration", "default", "asNumber: 64600"),
    check: Check::Resource(CONFIGURATIONS, cluster_setting_on_node),
    ..CALICO_ERROR
};

fn cluster_setting_on_node(resource: &Resource, report: &mut Report) {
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
                .add(resource.document, &field, format!("only the BGPConfiguration named `default` may set `{key}`"))
                .help(if key == "asNumber" { for_node } else { "move it to `default`" });
        }
    }
}

const INVALID_COMMUNITY: Rule = Rule {
    code: "invalid-community",
    summary: "A BGP community is neither a valid value nor a name that `communities` defines.",
    explanation: "A standard community is two numbers up to 65535, such as `64512:100`. A large one is three numbers \
                  up to 4294967295, and is the kind to use with a 32-bit AS number.",
    fires: manifest!(
        "BGPConfiguration",
        "default",
        "prefixAdvertisements:",
        "  - {cidr: 10.48.0.0/16, communities: ['4200000000:7']}"
    ),
    passes: manifest!(
        "BGPConfiguration",
        "default",
        "prefixAdvertisements:",
        "  - {cidr: 10.48.0.0/16, communities: ['4200000000:0:7']}"
    ),
    check: Check::Resource(CONFIGURATIONS, invalid_community),
    ..CALICO_ERROR
};

/// Whether the numbers of a community fit; `None` for a text that is not two or three numbers.
fn community_fits(text: &str) -> Option<bool> {
    let parts: Vec<&str> = text.split(':').collect();
    let all_digits = parts.iter().all(|part| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit()));
    match parts.len() {
        2 if all_digits => Some(parts.iter().all(|part| part.parse::<u16>().is_ok())),
        3 if all_digits => Some(parts.iter().all(|part| part.parse::<u32>().is_ok())),
        _ => None,
    }
}

fn invalid_community(resource: &Resource, report: &mut Report) {
    let names: Vec<&str> = resource.texts(&["communities[].name"]).map(|(_, name)| name).collect();
    let defined: FxHashSet<&str> = names.iter().copied().collect();
    for (field, text) in resource.texts(&["communities[].value", "prefixAdvertisements[].communities[]"]) {
        match community_fits(text) {
            Some(false) => {
                report
                    .add(resource.document, &field, format!("a number in the community {} is too large", quoted(text)))
                    .help("`A:B` takes numbers up to 65535, and `A:B:C` up to 4294967295");
            }
            // The schema's pattern covers the form of a `value`.
            None if field.name() == "communities" && !defined.contains(text) => {
                let help = did_you_mean(text, names.iter().copied());
                report.add(resource.document, &field, format!("no community is named {}", quoted(text))).help(
                    help.as_deref().unwrap_or("define it under `communities`, or write a value such as `64512:100`"),
                );
            }
            _ => {}
        }
    }
}

const UNUSED_COMMUNITIES: Rule = Rule {
    code: "unused-communities",
    summary: "Communities are defined and there is no prefix advertisement.",
    explanation: "`communities` only gives values a name. Routes carry them once `prefixAdvertisements` says which \
                  routes.",
    fires: manifest!("BGPConfiguration", "default", "communities: [{name: edge, value: '64512:7'}]"),
    passes: manifest!(
        "BGPConfiguration",
        "default",
        "communities: [{name: edge, value: '64512:7'}]",
        "prefixAdvertisements: [{cidr: 10.48.0.0/16, communities: [edge]}]"
    ),
    check: Check::Resource(CONFIGURATIONS, unused_communities),
    ..CRD_ERROR
};

fn unused_communities(resource: &Resource, report: &mut Report) {
    let communities = resource.spec.get("communities");
    if communities.is_set() && !resource.spec.get("prefixAdvertisements").is_set() {
        report
            .add(resource.document, &communities, "`communities` needs `prefixAdvertisements` to use them")
            .at_key()
            .layer(resource.crd_since(Release::V3_33))
            .help("add an advertisement with a `cidr` and these communities, or remove them");
    }
}
