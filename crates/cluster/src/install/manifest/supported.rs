//! Which settings of an Installation can take effect without the operator, in the layout that the cluster runs.

use calicogen_core::Path;
use serde_json::Value;

use crate::install::{cni, workload};
use crate::object::{Object, text};
use crate::survey::Survey;

/// Fields that take effect with any value, in every layout.
const IMAGES: [&str; 4] = ["spec.registry", "spec.imagePath", "spec.imagePrefix", "spec.imagePullSecrets"];
/// Those that do where Calico carries the pods' traffic.
const NETWORKING: [&str; 3] = [
    "spec.calicoNetwork.ipPools",
    "spec.calicoNetwork.nodeAddressAutodetectionV4",
    "spec.calicoNetwork.nodeAddressAutodetectionV6",
];
const MTU: &str = "spec.calicoNetwork.mtu";
const BGP: &str = "spec.calicoNetwork.bgp";

/// The fields of an Installation that cannot take effect, each with the one value that it may have, if there is one.
pub(crate) fn unsupported<'a>(installation: &Value, survey: &'a Survey) -> Vec<(Path, Option<&'a str>)> {
    let (node, config) = (survey.node(), survey.config());
    let mut supported = IMAGES.to_vec();
    supported.extend(NETWORKING.into_iter().filter(|_| has_networking(survey)));
    supported.extend(reads_mtu(survey).then_some(MTU));
    supported.extend((node.is_null() || reads(node, "CALICO_NETWORKING_BACKEND", "calico_backend")).then_some(BGP));
    let mut found = Vec::new();
    visit(&installation["spec"], Path::parse("spec"), &supported, &fixed(node, config), &mut found);
    found
}

/// Whether Calico gives the pods their addresses and routes. It does not in policy-only and Canal.
pub(super) fn has_networking(survey: &Survey) -> bool {
    !survey.is_switched_on("USE_POD_CIDR")
}

/// Whether the ConfigMap's `veth_mtu` reaches the CNI configuration.
pub(super) fn reads_mtu(survey: &Survey) -> bool {
    let (node, config) = (survey.node(), survey.config());
    let has_placeholder = config.is_null() || text(&config["data"][cni::KEY]).contains(cni::MTU);
    node.is_null() || (reads(node, "CNI_MTU", "veth_mtu") && has_placeholder)
}

fn reads(node: &Value, variable: &str, key: &str) -> bool {
    workload::containers(node).any(|container| workload::source(container, variable).is_some_and(|from| from.1 == key))
}

/// The fields that manifest mode cannot change, each with the value that the workloads have. Without a live `node`,
/// those are the values of calico.yaml.
fn fixed<'a>(node: &'a Value, config: &'a Value) -> Vec<(&'static str, &'a str)> {
    let variable = |name| workload::resolved(node, name, config);
    let host_path = |name, usual| {
        let volume = workload::volumes(node).iter().find(|volume| volume["name"] == name);
        volume.map_or(usual, |volume| volume.text_at("/hostPath/path"))
    };
    let network = text(&config["data"][cni::KEY]);
    let dataplane = match variable("FELIX_NFTABLESMODE") {
        _ if workload::is_on(node, "FELIX_BPFENABLED", config) => "BPF",
        Some("Enabled") => "Nftables",
        _ => "Iptables",
    };
    let has_bird = matches!(variable("CALICO_NETWORKING_BACKEND"), None | Some("bird"));
    vec![
        ("spec.variant", "Calico"),
        ("spec.kubernetesProvider", ""),
        ("spec.cni.type", "Calico"),
        ("spec.cni.ipam.type", if network.contains("host-local") { "HostLocal" } else { "Calico" }),
        ("spec.cni.binDir", host_path("cni-bin-dir", "/opt/cni/bin")),
        ("spec.cni.confDir", host_path("cni-net-dir", "/etc/cni/net.d")),
        (BGP, if has_bird { "Enabled" } else { "Disabled" }),
        ("spec.calicoNetwork.linuxDataplane", dataplane),
        ("spec.calicoNetwork.windowsDataplane", "Disabled"),
        (
            "spec.calicoNetwork.hostPorts",
            if network.is_empty() || network.contains("portmap") { "Enabled" } else { "Disabled" },
        ),
        ("spec.calicoNetwork.multiInterfaceMode", "None"),
    ]
}

fn visit<'a>(
    value: &Value,
    path: Path,
    supported: &[&str],
    fixed: &[(&str, &'a str)],
    found: &mut Vec<(Path, Option<&'a str>)>,
) {
    let written = path.to_string();
    let is_above = |known: &str| known.strip_prefix(&written).is_some_and(|rest| rest.starts_with('.'));
    if value.is_null() || supported.contains(&written.as_str()) {
        return;
    }
    if let Some(&(_, only)) = fixed.iter().find(|(fixed, _)| *fixed == written) {
        found.extend((value != only).then_some((path, Some(only))));
    } else if fixed.iter().any(|(fixed, _)| is_above(fixed)) {
        value.entries_at("").for_each(|(key, inner)| visit(inner, path.join(key.as_str()), supported, fixed, found));
    } else {
        found.push((path, None));
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn names_each_setting_that_needs_the_operator() {
        let network = json!({"mtu": 1400, "linuxDataplane": "BPF", "hostPorts": "Enabled", "sysctl": []});
        let spec = json!({"cni": {"type": "Calico"}, "calicoNetwork": network, "logging": {"cni": {}}});
        let mut found = Vec::new();
        visit(&spec, Path::parse("spec"), &[MTU], &fixed(&Value::Null, &Value::Null), &mut found);
        let found: Vec<_> = found.into_iter().map(|(path, only)| (path.to_string(), only)).collect();
        let expected = [
            ("spec.calicoNetwork.linuxDataplane", Some("Iptables")),
            ("spec.calicoNetwork.sysctl", None),
            ("spec.logging", None),
        ];
        assert_eq!(found, expected.map(|(path, only)| (path.to_owned(), only)));
    }
}
