//! For an import: the Installation that says what the variables of a manifest install do.

use serde_json::{Value, json};

use super::passed_over::{Category, PassedOver};
use crate::calico::document::{Document, Provenance, Role};
use crate::calico::kind::{Kind, OPERATOR_API};
use crate::calico::manifest_install::{
    self, BACKEND, CalicoNode, detection_of, image_fields, pool_variable, switch, tunnel_mode,
};
use crate::calico::net::Family;
use crate::calico::project::ClusterFacts;
use crate::text::path::Path;

/// The only calico-node of the input, unless the operator is in charge.
fn node(documents: &[Document]) -> Option<CalicoNode<'_>> {
    let has_installation = documents.iter().any(|document| document.calico_kind() == Some(Kind::Installation));
    let mut nodes = CalicoNode::all(documents);
    nodes.retain(CalicoNode::is_whole);
    nodes.pop().filter(|_| nodes.is_empty() && !has_installation)
}

/// Adds the Installation, and makes the endpoint's ConfigMap a part of the inventory.
pub(super) fn import(documents: &mut Vec<Document>, cluster: &ClusterFacts, passed_over: &mut Vec<PassedOver>) {
    for document in documents.iter_mut().filter(|document| document.name() == manifest_install::ENDPOINT) {
        document.provenance = Provenance::PassedThrough;
    }
    let Some(node) = node(documents).filter(|node| node.text(BACKEND) != Some("none")) else {
        return;
    };
    let pools: Vec<Value> = Family::BOTH.into_iter().filter_map(|family| pool(&node, family, cluster)).collect();
    let lacks_pool = pools.is_empty() && node.text("CALICO_IPV4POOL_CIDR") != Some("none");
    let value = json!({
        "apiVersion": OPERATOR_API, "kind": "Installation", "metadata": {"name": "default"}, "spec": spec(&node, pools),
    });
    let variables = node.container.get("env").path().to_string();
    let origin = node.document.origin.with_fixed_moves(&[("", &variables)]);

    let place = node.document.place(Path::root());
    drop(node);
    let pool =
        if lacks_pool { "; the pool too, since no variable names its range and no `--pod-cidr` does" } else { "" };
    let reason = format!("the inventory has calico-node's images, pools, addresses and MTU, and lacks the rest{pool}");
    passed_over.push(PassedOver::at(place, Category::Foreign, reason));
    for document in documents.iter_mut().filter(|document| manifest_install::configures_calico(document)) {
        document.role = Role::HoldsSettings;
    }
    documents.push(Document::new(value, origin, Provenance::Manifest));
}

fn spec(node: &CalicoNode<'_>, pools: Vec<Value>) -> Value {
    let mtu = node.text("FELIX_IPINIPMTU").and_then(|mtu| mtu.parse::<u32>().ok()).filter(|&mtu| mtu > 0);
    let detection = |name| node.text(name).and_then(detection_of);
    let network = [
        ("ipPools", (!pools.is_empty()).then(|| pools.into())),
        ("mtu", mtu.map(Value::from)),
        ("bgp", (node.text(BACKEND) == Some("vxlan")).then(|| "Disabled".into())),
        ("linuxDataplane", (node.text("FELIX_BPFENABLED").and_then(switch) == Some(true)).then(|| "BPF".into())),
        ("nodeAddressAutodetectionV4", detection("IP_AUTODETECTION_METHOD")),
        ("nodeAddressAutodetectionV6", detection("IP6_AUTODETECTION_METHOD")),
    ];
    let mut spec = image_fields(node.container.get("image").as_str().unwrap_or_default(), false);
    if network.iter().any(|(_, value)| value.is_some()) {
        spec["calicoNetwork"] = present(network);
    }
    if let Some(secrets) = node.document.spec().dig("template.spec.imagePullSecrets").value() {
        spec["imagePullSecrets"] = secrets.clone();
    }
    spec
}

/// The pool that calico-node makes in a cluster that has none of the family.
fn pool(node: &CalicoNode<'_>, family: Family, cluster: &ClusterFacts) -> Option<Value> {
    let is_v4 = family == Family::V4;
    let text = |part: &str| node.text(&pool_variable(family, part)).filter(|text| !text.is_empty());
    let is_off = node.makes_no_pools() || (!is_v4 && node.text("FELIX_IPV6SUPPORT").and_then(switch) == Some(false));
    let declared =
        || cluster.pod_cidrs.iter().find(|range| Family::of(range.addr()) == family).map(ToString::to_string);
    let cidr = text("CIDR").map(str::to_owned).or_else(declared).filter(|cidr| cidr != "none" && !is_off)?;
    let tunnel = |name| {
        let mode = text(name).and_then(tunnel_mode).filter(|mode| *mode != "Never")?;
        Some(format!("{name}{}", mode.trim_start_matches("Always")))
    };
    let encapsulation = tunnel("VXLAN").or_else(|| tunnel("IPIP").filter(|_| is_v4)).unwrap_or_else(|| "None".into());
    let is_on = |part| text(part).map(|text| switch(text) != Some(false));
    let nat_outgoing = if is_on("NAT_OUTGOING").unwrap_or(is_v4) { "Enabled" } else { "Disabled" };
    Some(present([
        ("cidr", Some(cidr.into())),
        ("encapsulation", Some(encapsulation.into())),
        ("natOutgoing", Some(nat_outgoing.into())),
        ("blockSize", text("BLOCK_SIZE").and_then(|size| size.parse::<u32>().ok()).map(Value::from)),
        ("nodeSelector", text("NODE_SELECTOR").map(Value::from)),
        ("disableBGPExport", is_on("DISABLE_BGP_EXPORT").filter(|&is_on| is_on).map(Value::from)),
    ]))
}

fn present<const N: usize>(fields: [(&str, Option<Value>); N]) -> Value {
    fields.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
}
