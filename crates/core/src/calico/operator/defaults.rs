//! The defaults that the API server and the operator write into a stored Installation, and the way back.

use ipnet::IpNet;
use serde_json::{Map, Value, json};

use super::installation::Installation;
use crate::calico::defaults::{DEFAULT_NODE_SELECTOR, DEFAULT_POOL_USES};
use crate::calico::document::Document;
use crate::calico::net::Family;
use crate::calico::pool::Pool;
use crate::calico::releases::{has_backport, is_at_least};
use crate::codes::{Release, Version};
use crate::text::path::{Path, Step};

/// An Installation's `spec` as it is stored once the operator has settled, on a fresh cluster that declares the ranges
/// `pod_cidrs`. To follow a live cluster, put its detected `kubernetesProvider` into `spec` first; a pool without a
/// name takes that of a live pool with the same range, if there is one.
pub fn with_defaults(spec: &Value, version: Version, pod_cidrs: &[IpNet]) -> Value {
    let document = Document::unwritten(json!({"metadata": {"name": "default"}, "spec": spec}));
    let installation = Installation::new(&document, version, pod_cidrs);
    let mut filled = Defaulter(if spec.is_object() { spec.clone() } else { json!({}) });

    fill_general(&installation, &mut filled);
    fill_cni(&installation, &mut filled);
    fill_for_provider(&installation, &mut filled);
    fill_network(&installation, &mut filled);
    filled.0
}

/// The shortest `spec` that [`with_defaults`] completes to the same as `spec`. The list of pools stays, because its
/// default depends on the cluster.
pub fn without_defaults(spec: &Value, version: Version) -> Value {
    let mut shortest = spec.clone();
    if let Some(fields) = shortest.as_object_mut() {
        fields.retain(|_, value| value != "");
    }
    let complete = with_defaults(&shortest, version, &[]);
    let pools = shortest.pointer("/calicoNetwork/ipPools").map(|pools| pools.as_array().map(Vec::len));
    let means_the_same = |shorter: &Value| {
        let keeps_pools =
            shorter.pointer("/calicoNetwork/ipPools").map(|pools| pools.as_array().map(Vec::len)) == pools;
        keeps_pools && has_required_types(shorter) && with_defaults(shorter, version, &[]) == complete
    };

    // The innermost fields go first, so that a map which they leave empty can go too.
    for path in defaultable_paths(spec, &Path::root()) {
        let mut shorter = shortest.clone();
        if remove(&mut shorter, path.steps()).is_some() && means_the_same(&shorter) {
            shortest = shorter;
        }
    }
    shortest
}

/// The schema demands a `type` in `cni` and in `cni.ipam`, although the operator would default it.
fn has_required_types(spec: &Value) -> bool {
    ["/cni", "/cni/ipam"].iter().all(|at| spec.pointer(at).is_none_or(|map| map.get("type").is_some()))
}

/// The path of each key that might hold a default, inner ones first. No default lies deeper than a pool's fields.
fn defaultable_paths(value: &Value, at: &Path) -> Vec<Path> {
    const DEEPEST: usize = 4;
    let mut paths = Vec::new();
    match value {
        _ if at.steps().len() == DEEPEST => {}
        Value::Object(fields) => {
            for (key, field) in fields {
                let path = at.join(key.as_str());
                paths.extend(defaultable_paths(field, &path));
                paths.push(path);
            }
        }
        Value::Array(items) if at.last_key() == Some("ipPools") => {
            paths.extend(items.iter().enumerate().flat_map(|(index, item)| defaultable_paths(item, &at.join(index))));
        }
        _ => {}
    }
    paths
}

fn remove(value: &mut Value, steps: &[Step]) -> Option<Value> {
    match steps {
        [Step::Key(key)] => value.as_object_mut()?.shift_remove(key.as_str()),
        [Step::Key(key), rest @ ..] => remove(value.get_mut(key.as_str())?, rest),
        [Step::Index(index), rest @ ..] => remove(value.get_mut(index)?, rest),
        [] => None,
    }
}

/// Writes defaults into a map.
struct Defaulter(Value);

impl Defaulter {
    /// Sets the field under `keys`, unless it has a value. As in Go, an empty text is none.
    fn default(&mut self, keys: &str, default: impl Into<Value>) {
        if let Some(field) = self.field(keys).filter(|field| field.is_null() || *field == "") {
            *field = default.into();
        }
    }

    /// The field under `keys`, with the maps on the way to it made.
    fn field(&mut self, keys: &str) -> Option<&mut Value> {
        keys.split('.').try_fold(&mut self.0, |value, key| {
            if value.is_null() {
                *value = Map::new().into();
            }
            Some(value.as_object_mut()?.entry(key).or_insert(Value::Null))
        })
    }
}

fn fill_general(installation: &Installation<'_>, spec: &mut Defaulter) {
    let (version, release) = (installation.version, installation.release());
    spec.default("variant", "Calico");
    spec.default("controlPlaneReplicas", 2);
    spec.default("kubeletVolumePluginPath", "/var/lib/kubelet");
    spec.default("nodeUpdateStrategy.type", "RollingUpdate");
    spec.default("nodeUpdateStrategy.rollingUpdate.maxUnavailable", 1);

    if !is_at_least(version, Release::V3_31, 6) && !has_backport(version, Release::V3_30, 7) {
        spec.default("nonPrivileged", "Disabled");
    }
    let registry = installation.text_or("registry", || "");
    if release <= Release::V3_30 && !matches!(registry, "" | "UseDefault") && !registry.ends_with('/') {
        spec.0["registry"] = format!("{registry}/").into();
    }
    if release >= Release::V3_33 {
        spec.default("calicoLibHostPath", "/var/lib/calico");
        spec.default("calicoRunHostPath", "/var/run/calico");
        if installation.field("networkPolicy").is_present() {
            spec.default("networkPolicy.managePolicies", "Enabled");
        }
    }
}

fn fill_cni(installation: &Installation<'_>, spec: &mut Defaulter) {
    let (version, release) = (installation.version, installation.release());
    spec.default("cni.type", installation.cni());
    spec.default("cni.ipam.type", installation.ipam());
    if release >= Release::V3_33 {
        spec.default("cni.installMode", "All");
    }
    if !installation.has_calico_cni() {
        return;
    }

    if release >= Release::V3_33 || has_backport(version, Release::V3_31, 7) {
        spec.default("cni.specVersion", "Auto");
    }
    if installation.dataplane() == "Iptables" {
        spec.default("calicoNetwork.linuxPolicySetupTimeoutSeconds", 0);
    }
    spec.default("calicoNetwork.hostPorts", "Enabled");
    spec.default("calicoNetwork.multiInterfaceMode", "None");
    spec.default("logging.cni.logSeverity", "Info");
    spec.default("logging.cni.logFileMaxCount", 10);
    spec.default("logging.cni.logFileMaxAgeDays", 30);
    spec.default("logging.cni.logFileMaxSize", "100Mi");
}

fn fill_for_provider(installation: &Installation<'_>, spec: &mut Defaulter) {
    let provider = installation.provider();
    let flex_volumes = match provider {
        "OpenShift" => "/etc/kubernetes/kubelet-plugins/volume/exec/",
        "GKE" => "/home/kubernetes/flexvolume/",
        "AKS" => "/etc/kubernetes/volumeplugins/",
        "RKE2" => "/var/lib/kubelet/volumeplugins/",
        _ => "/usr/libexec/kubernetes/kubelet-plugins/volume/exec/",
    };
    spec.default("flexVolumePath", flex_volumes);

    if installation.release() >= Release::V3_31 {
        let (binaries, configuration) = match provider {
            "OpenShift" => ("/var/lib/cni/bin", "/var/run/multus/cni/net.d"),
            "GKE" => ("/home/kubernetes/bin", "/etc/cni/net.d"),
            _ => ("/opt/cni/bin", "/etc/cni/net.d"),
        };
        spec.default("cni.binDir", binaries);
        spec.default("cni.confDir", configuration);
    }
    if installation.windows_dataplane() == "HNS" {
        let (binaries, configuration) = match provider {
            "AKS" => ("/k/azurecni/bin", "/k/azurecni/netconf"),
            "EKS" => ("/Program Files/Amazon/EKS/cni", "/Program Files/Amazon/EKS/cni/config"),
            _ => ("/opt/cni/bin", "/etc/cni/net.d"),
        };
        spec.default("windowsNodes.cniBinDir", binaries);
        spec.default("windowsNodes.cniConfigDir", configuration);
        spec.default("windowsNodes.cniLogDir", "/var/log/calico/cni");
    }
    if provider == "AKS" {
        fill_for_aks(installation, spec);
    }
}

fn fill_for_aks(installation: &Installation<'_>, spec: &mut Defaulter) {
    let terms = json!([{"matchExpressions": [
        {"key": "type", "operator": "NotIn", "values": ["virtual-node"]},
        {"key": "kubernetes.azure.com/cluster", "operator": "Exists"},
    ]}]);
    let required = json!({"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}});
    spec.default("typhaAffinity", json!({"nodeAffinity": required}));
    if is_at_least(installation.version, Release::V3_29, 2) {
        spec.default("azure.policyMode", "Default");
    }
}

fn fill_network(installation: &Installation<'_>, spec: &mut Defaulter) {
    spec.default("calicoNetwork.linuxDataplane", "Iptables");
    spec.default("calicoNetwork.windowsDataplane", "Disabled");
    spec.default("calicoNetwork.bgp", installation.bgp());

    let pools = installation.pools();
    let is_active = |family| pools.iter().any(|pool| pool.family() == Some(family) && !pool.is_disabled());
    if is_active(Family::V4) || installation.dataplane() == "BPF" {
        let method = match installation.provider() {
            "DockerEnterprise" => json!({"skipInterface": "^br-.*"}),
            "EKS" => json!({"canReach": "8.8.8.8"}),
            _ => json!({"firstFound": true}),
        };
        spec.default("calicoNetwork.nodeAddressAutodetectionV4", method);
    }
    if is_active(Family::V6) {
        spec.default("calicoNetwork.nodeAddressAutodetectionV6", json!({"firstFound": true}));
    }
    if let Some(list) = (!pools.is_empty()).then(|| spec.field("calicoNetwork.ipPools")).flatten() {
        *list = pools.iter().map(|pool| filled_pool(pool, &pools, installation.release())).collect();
    }
}

fn filled_pool(pool: &Pool<'_>, siblings: &[Pool<'_>], release: Release) -> Value {
    let mut filled = Defaulter(pool.field.value().cloned().unwrap_or_default());
    // The operator stops at a range that it cannot read, and stores no defaults.
    let Some(cidr) = pool.cidr else { return filled.0 };

    filled.default("name", pool.name(siblings));
    filled.default("cidr", cidr.to_string());
    filled.default("blockSize", pool.block_size());
    filled.default("encapsulation", pool.encapsulation.map(|encapsulation| encapsulation.as_str()));
    filled.default("natOutgoing", if pool.masquerades() { "Enabled" } else { "Disabled" });
    filled.default("nodeSelector", DEFAULT_NODE_SELECTOR);
    filled.default("disableBGPExport", false);
    filled.default("disableNewAllocations", false);
    if release >= Release::V3_30 {
        filled.default("assignmentMode", "Automatic");
    }
    if let Some(uses) = filled.field("allowedUses").filter(|_| !pool.field.get("allowedUses").is_set()) {
        *uses = DEFAULT_POOL_USES.into();
    }
    filled.0
}

#[cfg(test)]
mod tests {
    use super::*;

    fn newest() -> Version {
        Release::NEWEST.into()
    }

    fn pool_names(spec: &Value, pod_cidrs: &[IpNet]) -> Vec<String> {
        let filled = with_defaults(spec, newest(), pod_cidrs);
        let pools = filled["calicoNetwork"]["ipPools"].as_array().unwrap();
        pools.iter().map(|pool| pool["name"].as_str().unwrap().to_owned()).collect()
    }

    #[test]
    fn agrees_with_what_the_real_operator_stored() {
        let cases = include_str!("../../../../../tests/cases/operator.jsonl").lines();
        let cases = cases.map(|line| serde_json::from_str::<Value>(line).unwrap());
        let stored: Vec<Value> = cases.filter(|case| case.get("stored").is_some()).collect();
        assert!(!stored.is_empty());
        for case in stored {
            let version = case["release"].as_str().unwrap().parse().unwrap();
            let pod_cidrs: Option<Vec<IpNet>> = serde_json::from_value(case["pod_cidrs"].clone()).unwrap();
            let filled = with_defaults(&case["manifest"]["spec"], version, &pod_cidrs.unwrap_or_default());
            assert_eq!(filled, case["stored"], "{}", case["name"]);
        }
    }

    #[test]
    fn an_empty_installation_gets_an_ipip_pool() {
        let pool = json!({
            "name": "default-ipv4-ippool", "cidr": "192.168.0.0/16", "blockSize": 26, "encapsulation": "IPIP",
            "natOutgoing": "Enabled", "nodeSelector": "all()", "disableBGPExport": false,
            "disableNewAllocations": false, "assignmentMode": "Automatic", "allowedUses": ["Workload", "Tunnel"],
        });
        assert_eq!(with_defaults(&json!({}), newest(), &[])["calicoNetwork"]["ipPools"], json!([pool]));
    }

    #[test]
    fn pools_are_named_by_family_or_by_range() {
        let listing = |cidrs: &[&str]| json!({"calicoNetwork": {"ipPools": cidrs.iter().map(|cidr| json!({"cidr": cidr})).collect::<Value>()}});
        assert_eq!(
            pool_names(&listing(&["fd00::/64", "10.0.0.0/16"]), &[]),
            ["default-ipv6-ippool", "default-ipv4-ippool"]
        );
        assert_eq!(
            pool_names(&listing(&["fd00:1::/64", "fd00:2::1/64"]), &[]),
            ["fd00.0001.0000.0000.0000.0000.0000.0000-64", "fd00.0002.0000.0000.0000.0000.0000.0000-64"]
        );
        let declared = ["10.1.0.0/16".parse().unwrap(), "10.2.0.0/16".parse().unwrap()];
        assert_eq!(pool_names(&json!({}), &declared), ["default-ipv4-ippool", "10.2.0.0-16"]);
    }

    #[test]
    fn a_patch_release_can_change_the_defaults() {
        let spec_version = |version: &str| {
            with_defaults(&json!({}), version.parse().unwrap(), &[])["cni"].get("specVersion").is_some()
        };
        assert_eq!(["3.31.6", "3.31.7", "3.32.1", "3.33"].map(spec_version), [false, true, false, true]);
    }

    #[test]
    fn stripping_undoes_filling() {
        let written = [
            json!({"calicoNetwork": {"ipPools": [{"cidr": "192.168.0.0/16"}]}}),
            json!({"kubernetesProvider": "AKS", "controlPlaneReplicas": 3}),
            json!({"cni": {"type": "Calico", "ipam": {"type": "HostLocal"}}, "calicoNetwork": {"ipPools": []}}),
            json!({"kubernetesProvider": "EKS", "cni": {"type": "Calico"}, "calicoNetwork": {
                "bgp": "Enabled",
                "ipPools": [{"name": "pods", "cidr": "10.48.0.0/16", "encapsulation": "VXLAN"}, {"cidr": "fd00::/64"}],
            }}),
        ];
        for (spec, release) in written.iter().flat_map(|spec| Release::supported().map(move |release| (spec, release)))
        {
            let stored = with_defaults(spec, release.into(), &[]);
            assert_eq!(&without_defaults(&stored, release.into()), spec, "{release}");
        }
    }

    #[test]
    fn values_of_the_wrong_type_are_left_alone() {
        let filled = with_defaults(&json!({"cni": 1, "calicoNetwork": {"ipPools": ["x"]}}), newest(), &[]);
        assert_eq!((&filled["cni"], &filled["calicoNetwork"]["ipPools"]), (&json!(1), &json!(["x"])));
    }
}
