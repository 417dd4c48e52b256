//! Manifest mode: no operator reads the Installation, so its settings are written into calico.yaml's objects.

use calicogen_core::{Kind, Path, Version};
use serde_json::{Value, json};

use super::{naming, workload};
use crate::object::{Object, text};
use crate::pools;
use crate::survey::Survey;

pub(crate) const NAMESPACE: &str = "kube-system";
pub(crate) const NODE: &str = "calico-node";
pub(crate) const CONFIG: &str = "calico-config";
pub(crate) const CONTROLLERS: &str = "calico-kube-controllers";
/// The objects that hold settings, as `apiVersion`, kind and name.
pub(crate) const CONFIGURED: [(&str, &str, &str); 3] =
    [("v1", "ConfigMap", CONFIG), ("apps/v1", "DaemonSet", NODE), ("apps/v1", "Deployment", CONTROLLERS)];

/// The ranges of the pools that were made from an Installation.
const POOLS_ANNOTATION: &str = "calicogen/pools";
/// Where the images were before an Installation moved them, such as `docker.io/calico`.
const PUBLISHED_ANNOTATION: &str = "calicogen/published-at";
/// On the pod template, because pods read the MTU from the ConfigMap only when they start.
const MTU_ANNOTATION: &str = "calicogen/mtu";
const IMAGE_NAMES: [&str; 4] = ["kube-controllers", "node", "cni", "calico"];
const IPAM: &str = r#""type": "calico-ipam""#;

/// Fields that take effect with any value.
const CARRIED: [&str; 9] = [
    "spec.registry",
    "spec.imagePath",
    "spec.imagePrefix",
    "spec.imagePullSecrets",
    "spec.calicoNetwork.ipPools",
    "spec.calicoNetwork.mtu",
    "spec.calicoNetwork.bgp",
    "spec.calicoNetwork.nodeAddressAutodetectionV4",
    "spec.calicoNetwork.nodeAddressAutodetectionV6",
];
/// Fields that may only say what the plain manifest does anyway.
const FIXED: [(&str, &str); 10] = [
    ("spec.variant", "Calico"),
    ("spec.kubernetesProvider", ""),
    ("spec.cni.type", "Calico"),
    ("spec.cni.ipam.type", "Calico"),
    ("spec.cni.binDir", "/opt/cni/bin"),
    ("spec.cni.confDir", "/etc/cni/net.d"),
    ("spec.calicoNetwork.linuxDataplane", "Iptables"),
    ("spec.calicoNetwork.windowsDataplane", "Disabled"),
    ("spec.calicoNetwork.hostPorts", "Enabled"),
    ("spec.calicoNetwork.multiInterfaceMode", "None"),
];
/// Each field of an address detection, and how calico-node's variable begins for it.
const DETECTIONS: [(&str, &str); 3] =
    [("interface", "interface="), ("skipInterface", "skip-interface="), ("canReach", "can-reach=")];

/// The fields of an Installation that cannot take effect, each with the one value that it may have, if there is one.
pub(crate) fn unsupported(installation: &Value) -> Vec<(Path, Option<&'static str>)> {
    fn visit(value: &Value, path: Path, found: &mut Vec<(Path, Option<&'static str>)>) {
        let written = path.to_string();
        let is_above = |known: &str| known.strip_prefix(&written).is_some_and(|rest| rest.starts_with('.'));
        if value.is_null() || CARRIED.contains(&written.as_str()) {
            return;
        }
        if let Some(&(_, only)) = FIXED.iter().find(|(fixed, _)| *fixed == written) {
            found.extend((value != only).then_some((path, Some(only))));
        } else if FIXED.iter().any(|(fixed, _)| is_above(fixed)) {
            value.entries_at("").for_each(|(key, inner)| visit(inner, path.join(key.as_str()), found));
        } else {
            found.push((path, None));
        }
    }
    let mut found = Vec::new();
    visit(&installation["spec"], Path::parse("spec"), &mut found);
    found
}

/// An Installation as manifest mode carries it out.
#[derive(Debug)]
pub(crate) struct Settings {
    spec: Value,
    /// The pools that the Installation lists, complete.
    pub(crate) listed: Option<Vec<Value>>,
    /// The pools that the cluster runs as its own, as items of `ipPools`.
    pub(crate) running: Vec<Value>,
    /// Whether an earlier run made those pools from an Installation.
    made_pools: bool,
    /// Whether the input has IPPools of its own, so that calico-node need not make any.
    other_pools: bool,
    version: Version,
}

impl Settings {
    /// `objects` are the input's other objects.
    pub(crate) fn new(installation: &Value, objects: &[&Value], survey: &Survey, version: Version) -> Self {
        let live: Vec<Value> = survey.pools.iter().map(pools::as_item).collect();
        let listed = pools::completed(installation, &live, version);
        let own_pools: Vec<&str> = objects
            .iter()
            .filter(|object| object.calico_kind() == Some(Kind::IPPool))
            .map(|pool| pool.name())
            .collect();
        let made = survey.node.as_ref().and_then(|node| node.annotation(POOLS_ANNOTATION));
        let is_running = |pool: &Value| {
            let is_listed = listed.iter().flatten().any(|listed| pools::range(listed) == pools::range(pool));
            let is_made = match made {
                Some(ranges) => ranges.split(',').any(|range| pool["cidr"] == range),
                None => is_default_pool(pool),
            };
            (is_listed || is_made) && !own_pools.contains(&text(&pool["name"]))
        };
        let running = match &survey.node {
            Some(node) if live.is_empty() => {
                first_pool(node, listed.as_deref().unwrap_or_default()).into_iter().collect()
            }
            _ => live.into_iter().filter(is_running).collect(),
        };
        let (spec, made_pools) = (installation["spec"].clone(), made.is_some());
        Self { spec, listed, running, made_pools, other_pools: !own_pools.is_empty(), version }
    }

    /// Writes the settings into one of calico.yaml's objects, as published or as it runs.
    pub(crate) fn configure(&self, object: &mut Value) {
        match (object.kind(), object.name()) {
            ("ConfigMap", CONFIG) => self.configure_map(object),
            ("DaemonSet", NODE) => {
                self.configure_images(object);
                self.configure_node(object);
            }
            ("Deployment", CONTROLLERS) => self.configure_images(object),
            _ => {}
        }
    }

    /// The Installation's pools after the run. `None` if it has never listed any, and so has no say in them.
    pub(crate) fn pools_afterwards(&self) -> Option<&[Value]> {
        self.listed.as_deref().or(self.made_pools.then_some(&[]))
    }

    /// The pools that the nodes are set up for, unless that is left to calico-node.
    fn pools(&self) -> Option<&[Value]> {
        match self.pools_afterwards() {
            Some(listed) => Some(listed),
            None if self.running.is_empty() => self.other_pools.then_some(&[]),
            None => Some(&self.running),
        }
    }

    /// Whether pods get IPv4 addresses, and whether they get IPv6 ones.
    fn families(&self) -> (bool, bool) {
        let pools = self.pools().unwrap_or_default();
        let v6 = pools.iter().any(pools::is_v6);
        (!v6 || !pools.iter().all(pools::is_v6), v6)
    }

    fn has_bgp(&self) -> bool {
        self.spec.at("/calicoNetwork/bgp") != "Disabled"
    }

    fn mtu(&self) -> Option<String> {
        self.spec.at("/calicoNetwork/mtu").as_f64().filter(|&mtu| mtu > 0.0).map(|mtu| mtu.to_string())
    }

    fn configure_map(&self, map: &mut Value) {
        map.set_entry("/data", "veth_mtu", Some(self.mtu().as_deref().unwrap_or("0")));
        map.set_entry("/data", "calico_backend", Some(if self.has_bgp() { "bird" } else { "vxlan" }));
        // The text is JSON only once its placeholders are filled, so it is edited as text.
        let network = map.text_at("/data/cni_network_config");
        let Some((before, rest)) = network.split_once(IPAM) else { return };
        let fields = rest[..rest.find('}').unwrap_or(0)].trim_end();
        let families = match self.families() {
            (v4, true) => format!(r#", "assign_ipv4": "{v4}", "assign_ipv6": "true""#),
            _ => String::new(),
        };
        let network = format!("{before}{IPAM}{families}{}", &rest[fields.len()..]);
        map.set_entry("/data", "cni_network_config", Some(&network));
    }

    fn configure_images(&self, object: &mut Value) {
        let image = text(&workload::main_container(object)["image"]);
        let location = image.rsplit_once('/').map_or("", |(location, _)| location);
        let published = object.annotation(PUBLISHED_ANNOTATION).unwrap_or(location).to_owned();
        let naming = naming(&self.spec);
        for container in workload::containers_mut(object) {
            let file = text(&container["image"]).rsplit('/').next().unwrap_or_default();
            let (name, tag) = file.split_at(file.find([':', '@']).unwrap_or(file.len()));
            if let Some(name) = IMAGE_NAMES.iter().find(|known| name.ends_with(*known)) {
                container["image"] = naming.rewrite(&format!("{published}/{name}{tag}"), self.version.release()).into();
            }
        }
        let moved = (naming != Default::default()).then_some(published.as_str());
        object.set_entry("/metadata/annotations", PUBLISHED_ANNOTATION, moved);
        workload::set_pull_secrets(object, self.spec.list_at("/imagePullSecrets"));
    }

    fn configure_node(&self, node: &mut Value) {
        let ranges = self.listed.as_ref().map(|listed| {
            listed.iter().filter_map(pools::range).map(|range| range.to_string()).collect::<Vec<_>>().join(",")
        });
        node.set_entry("/metadata/annotations", POOLS_ANNOTATION, ranges.as_deref());
        node.set_entry("/spec/template/metadata/annotations", MTU_ANNOTATION, self.mtu().as_deref());
        let Some(container) = workload::main_container_mut(node) else { return };
        if let Some(pools) = self.pools() {
            configure_pool(container, 4, pools.iter().find(|pool| !pools::is_v6(pool)));
            configure_pool(container, 6, pools.iter().find(|pool| pools::is_v6(pool)));
        }
        let (v4, v6) = self.families();
        let method =
            |family| detection_method(&self.spec["calicoNetwork"][format!("nodeAddressAutodetectionV{family}")]);
        let (method_v4, method_v6) = (method(4), method(6));
        let detects_v4 = v4 || method_v4.is_some();
        for (name, value) in [
            ("IP", Some(if detects_v4 { "autodetect" } else { "none" })),
            ("CALICO_ROUTER_ID", (!detects_v4).then_some("hash")),
            ("IP6", (v6 || method_v6.is_some()).then_some("autodetect")),
            ("FELIX_IPV6SUPPORT", Some(if v6 { "true" } else { "false" })),
            ("IP_AUTODETECTION_METHOD", method_v4.as_deref()),
            ("IP6_AUTODETECTION_METHOD", method_v6.as_deref()),
        ] {
            workload::set_variable(container, name, value);
        }
        probe_bird(container, self.has_bgp());
    }
}

/// The Installation's `spec` that says what the plain manifest's objects do.
pub(crate) fn as_installation(node: &Value, config: &Value, pools: &[Value]) -> Value {
    let mut spec = json!({});
    let container = workload::main_container(node);
    if let Some((location, file)) = text(&container["image"]).rsplit_once('/') {
        let (registry, path) = location.rsplit_once('/').unwrap_or(("docker.io", location));
        let prefix = file.split([':', '@']).next().and_then(|name| name.strip_suffix("node")).unwrap_or_default();
        let is_moved = node.annotation(PUBLISHED_ANNOTATION).is_some() || !["docker.io", "quay.io"].contains(&registry);
        spec.set_entry("", "registry", is_moved.then(|| format!("{registry}/")).as_deref());
        spec.set_entry("", "imagePath", Some(path).filter(|path| *path != "calico"));
        spec.set_entry("", "imagePrefix", Some(prefix).filter(|prefix| !prefix.is_empty()));
    }
    if !workload::pull_secrets(node).is_empty() {
        spec["imagePullSecrets"] = workload::pull_secrets(node).into();
    }
    *spec.make("/calicoNetwork/ipPools") = pools.into();
    let network = &mut spec["calicoNetwork"];
    if let Ok(mtu @ 1..) = config.text_at("/data/veth_mtu").parse::<u32>() {
        network["mtu"] = mtu.into();
    }
    if config.at("/data/calico_backend") == "vxlan" {
        network["bgp"] = "Disabled".into();
    }
    for (family, variable) in [(4, "IP_AUTODETECTION_METHOD"), (6, "IP6_AUTODETECTION_METHOD")] {
        if let Some(detection) = workload::variable(container, variable).and_then(detection_of) {
            network[format!("nodeAddressAutodetectionV{family}")] = detection;
        }
    }
    if pools.is_empty() {
        network.remove("", "ipPools");
    }
    spec
}

/// Whether calico-node made this pool on its first start.
fn is_default_pool(pool: &Value) -> bool {
    matches!(text(&pool["name"]), "default-ipv4-ippool" | "default-ipv6-ippool")
}

/// The IPv4 pool that calico-node is about to make. Unless its variables name a range, any of `listed` will do.
fn first_pool(node: &Value, listed: &[Value]) -> Option<Value> {
    let variable = |name| workload::variable(workload::main_container(node), &format!("CALICO_IPV4POOL_{name}"));
    let any_range = || listed.iter().find(|pool| !pools::is_v6(pool))?["cidr"].as_str();
    let is_off = |value: &str| ["false", "0", "no", "n", "f"].contains(&value.to_lowercase().as_str());
    Some(json!({
        "name": "default-ipv4-ippool",
        "cidr": variable("CIDR").or_else(any_range).filter(|range| *range != "none")?,
        "blockSize": variable("BLOCK_SIZE").and_then(|size| size.parse::<u32>().ok()).unwrap_or(26),
        "encapsulation": pools::encapsulation(variable("IPIP").unwrap_or(""), variable("VXLAN").unwrap_or("")),
        "natOutgoing": if variable("NAT_OUTGOING").is_some_and(is_off) { "Disabled" } else { "Enabled" },
    }))
}

/// calico-node makes this pool if the cluster has none of its family, so the variables must agree with the IPPools.
fn configure_pool(container: &mut Value, family: u8, pool: Option<&Value>) {
    let mut set =
        |name, value: Option<&str>| workload::set_variable(container, &format!("CALICO_IPV{family}POOL_{name}"), value);
    let range = pool.and_then(pools::range).map(|range| range.to_string());
    let (ipip, vxlan) = pool.map_or(("Never", "Never"), pools::modes);
    set("CIDR", range.as_deref().or((family == 4).then_some("none")));
    set("IPIP", (family == 4).then_some(ipip));
    set("VXLAN", Some(vxlan));
    set("BLOCK_SIZE", pool.and_then(|pool| pool["blockSize"].as_f64()).map(|size| size.to_string()).as_deref());
    set("NAT_OUTGOING", pool.map(|pool| if pool["natOutgoing"] == "Enabled" { "true" } else { "false" }));
}

/// Without BGP no BIRD runs, and a probe that asks for it never passes.
fn probe_bird(container: &mut Value, has_bgp: bool) {
    for probe in ["livenessProbe", "readinessProbe"] {
        let Some(Value::Array(command)) = container.pointer_mut(&format!("/{probe}/exec/command")) else { continue };
        command.retain(|word| !text(word).contains("-bird-"));
        let felix = command.iter().map(text).find(|word| word.contains("-felix-"));
        command.extend(felix.filter(|_| has_bgp).map(|word| Value::from(word.replace("-felix-", "-bird-"))));
    }
}

fn detection_method(detection: &Value) -> Option<String> {
    let ranges: Vec<&str> = detection.list_at("/cidrs").iter().map(text).collect();
    if !ranges.is_empty() {
        return Some(format!("cidr={}", ranges.join(",")));
    }
    if detection["kubernetes"] == "NodeInternalIP" {
        return Some("kubernetes-internal-ip".to_owned());
    }
    let (key, start) = DETECTIONS.iter().find(|(key, _)| !text(&detection[key]).is_empty())?;
    Some(format!("{start}{}", text(&detection[key])))
}

fn detection_of(method: &str) -> Option<Value> {
    if let Some(ranges) = method.strip_prefix("cidr=") {
        return Some(json!({"cidrs": ranges.split(',').collect::<Vec<_>>()}));
    }
    if method == "kubernetes-internal-ip" {
        return Some(json!({"kubernetes": "NodeInternalIP"}));
    }
    DETECTIONS.iter().find_map(|&(key, start)| Some(json!({key: method.strip_prefix(start)?})))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_each_setting_that_needs_the_operator() {
        let network = json!({"mtu": 1400, "linuxDataplane": "BPF", "hostPorts": "Enabled", "sysctl": []});
        let installation =
            json!({"spec": {"cni": {"type": "Calico"}, "calicoNetwork": network, "logging": {"cni": {}}}});
        let found: Vec<_> =
            unsupported(&installation).into_iter().map(|(path, only)| (path.to_string(), only)).collect();
        let expected = [
            ("spec.calicoNetwork.linuxDataplane", Some("Iptables")),
            ("spec.calicoNetwork.sysctl", None),
            ("spec.logging", None),
        ];
        assert_eq!(found, expected.map(|(path, only)| (path.to_owned(), only)));
    }

    #[test]
    fn each_address_detection_reads_back() {
        for detection in [
            json!({"cidrs": ["10.0.0.0/8", "192.0.2.0/24"]}),
            json!({"kubernetes": "NodeInternalIP"}),
            json!({"interface": "eth.*"}),
            json!({"skipInterface": "^br-"}),
            json!({"canReach": "192.0.2.1"}),
        ] {
            assert_eq!(detection_of(&detection_method(&detection).unwrap()), Some(detection));
        }
    }
}
