//! The layout of the Calico on a cluster: which of the published manifests it follows, if any, and who installed it.

use std::fmt;

use calicogen_core::{Release, Version};
use serde::Serialize;
use serde_json::Value;

use super::names::{CONFIG, NAMESPACE, NODE, OPERATOR, TYPHA};
use super::{installer, managed, workload};
use crate::object::{Object, text};
use crate::route::CalicoApi;
use crate::survey::{Mode, Survey};

/// The words of `CLUSTER_TYPE` that Calico's own manifests and calico-node use.
const USUAL_CLUSTER_TYPES: [&str; 5] = ["k8s", "bgp", "kdd", "typha", "kubeadm"];

/// The shape of an install.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Layout {
    /// The Tigera operator.
    Operator,
    /// The default manifest, calico.yaml: IP-in-IP and BGP.
    Plain,
    /// calico-vxlan.yaml: VXLAN, without BGP.
    Vxlan,
    /// calico-bpf.yaml: the eBPF dataplane.
    Ebpf,
    /// calico-typha.yaml: Typha between the nodes and the API server.
    Typha,
    /// calico-policy-only.yaml: Calico enforces policy and routes no traffic.
    PolicyOnly,
    /// calico-v3-crds.yaml: CRDs serve `projectcalico.org/v3`.
    NativeCrds,
    /// Calico keeps its data in etcd instead of Kubernetes.
    Etcd,
    /// Calico enforces policy, and flannel carries the traffic.
    Canal,
    /// An installer's own workloads.
    Custom,
}

/// How Calico was installed on a cluster.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct Origin {
    /// The shape of the install. `None` without Calico.
    pub layout: Option<Layout>,
    /// The product or tool that installed it, if it left a trace.
    pub installer: Option<String>,
    /// The published file that `install` upgrades it with. `None` for a foreign install.
    pub manifest: Option<&'static str>,
    /// Why the install is foreign, which means that no published file reproduces it.
    pub foreign: Option<String>,
}

impl Layout {
    /// The layouts that `install` upgrades.
    pub const PUBLISHED: &[Self] =
        &[Self::Operator, Self::Plain, Self::Vxlan, Self::Ebpf, Self::Typha, Self::PolicyOnly, Self::NativeCrds];

    /// The file that Calico publishes for this layout, if `install` can upgrade it.
    pub fn manifest(self) -> Option<&'static str> {
        self.files().first().copied()
    }

    pub(super) fn files(self) -> &'static [&'static str] {
        match self {
            Self::Operator => &["tigera-operator.yaml"],
            Self::Plain => &["calico.yaml"],
            Self::Vxlan => &["calico-vxlan.yaml"],
            Self::Ebpf => &["calico-bpf.yaml"],
            Self::Typha => &["calico-typha.yaml"],
            Self::PolicyOnly => &["calico-policy-only.yaml"],
            Self::NativeCrds => &["calico-v3-crds.yaml"],
            Self::Etcd | Self::Canal | Self::Custom => &[],
        }
    }

    /// Whether this is calico.yaml with other values. That file then upgrades it too, as it does any edited copy.
    pub fn is_variant_of_plain(self) -> bool {
        matches!(self, Self::Vxlan | Self::Ebpf)
    }

    /// The layout that a published manifest installs.
    pub(crate) fn of_manifest(objects: &[Value]) -> Self {
        let find = |kind, name| objects.iter().find(|object| object.kind() == kind && object.name() == name);
        let Some(node) = find("DaemonSet", NODE) else { return Self::Operator };
        let is_native = find("CustomResourceDefinition", "ippools.projectcalico.org").is_some();
        let config = find("ConfigMap", CONFIG).unwrap_or(&Value::Null);
        Self::of_node(node, config, find("Deployment", TYPHA).is_some(), is_native)
    }

    /// Where an install mixes layouts, the one that brings more objects wins, and the rest are its local settings.
    fn of_node(node: &Value, config: &Value, has_typha: bool, is_native: bool) -> Self {
        let variable = |name| workload::resolved(node, name, config);
        let is_on = |name| workload::is_on(node, name, config);
        if uses_etcd(node, config) {
            Self::Etcd
        } else if is_canal(node, config) {
            Self::Canal
        } else if is_native {
            Self::NativeCrds
        } else if variable("CALICO_NETWORKING_BACKEND") == Some("none") && is_on("USE_POD_CIDR") {
            Self::PolicyOnly
        } else if has_typha {
            Self::Typha
        } else if is_on("FELIX_BPFENABLED") {
            Self::Ebpf
        } else if variable("CALICO_NETWORKING_BACKEND") == Some("vxlan") && !managed::owns_key(config, "calico_backend")
        {
            // If calicogen set the backend, this is calico.yaml with `bgp: Disabled`.
            Self::Vxlan
        } else {
            Self::Plain
        }
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(text(&serde_json::to_value(self).map_err(|_| fmt::Error)?))
    }
}

impl Survey {
    /// The layout of the cluster's Calico, who installed it, and whether `install` can upgrade it.
    pub fn origin(&self) -> Origin {
        let config = self.config();
        // An operator that was put on top of an etcd install or of Canal does not make that install its own.
        let node = self
            .node
            .as_ref()
            .filter(|node| self.mode == Some(Mode::Manifest) || uses_etcd(node, config) || is_canal(node, config));
        let (layout, workload, deviation) = match (node, self.mode) {
            (Some(node), _) => {
                let has_typha = self.deployments.iter().any(|workload| workload.name() == TYPHA);
                let layout = Layout::of_node(node, config, has_typha, self.api == Some(CalicoApi::Native));
                (layout, node, self.deviation_of_node(node, layout, has_typha))
            }
            (None, Some(_)) => {
                (Layout::Operator, self.operator.as_ref().unwrap_or(&Value::Null), self.deviation_of_operator())
            }
            (None, None) => return Origin::default(),
        };
        let distribution = installer::distribution(workload, config);
        let foreign = distribution.map(|name| format!("it is managed by {name}")).or(deviation);
        let is_custom = foreign.is_some() && layout != Layout::Operator && layout.manifest().is_some();
        Origin {
            layout: Some(if is_custom { Layout::Custom } else { layout }),
            installer: distribution.map(str::to_owned).or_else(|| installer::tool(workload)),
            manifest: layout.manifest().filter(|_| foreign.is_none()),
            foreign,
        }
    }

    /// The published layout to install in `mode`: the one that runs, or else the nearest to it.
    pub fn layout_to_install(&self, mode: Mode) -> Layout {
        let running = self.origin().layout.filter(|layout| *layout != Layout::Operator);
        match (mode, running) {
            (Mode::Operator, _) => Layout::Operator,
            (Mode::Manifest, Some(layout)) if layout.manifest().is_some() => layout,
            // calico.yaml would add empty v1 CRDs, which Calico prefers to the native ones that hold its data.
            (Mode::Manifest, _) if self.api == Some(CalicoApi::Native) => Layout::NativeCrds,
            (Mode::Manifest, _) => Layout::Plain,
        }
    }

    /// The published files to apply for `version`, in order. The last is the main one.
    ///
    /// From 3.30 the operator keeps its own CRDs, so they are brought only to a cluster that is getting this version.
    pub fn files_to_install(&self, mode: Mode, version: Version) -> &'static [&'static str] {
        let runs_it = self.operator.is_some() && self.version == Some(version) && self.api.is_some();
        if mode == Mode::Operator && !runs_it && self.api != Some(CalicoApi::Native) {
            return mode.files_of_first_install(version);
        }
        self.layout_to_install(mode).files()
    }

    /// How calico-node departs from the structure that all published manifests share.
    fn deviation_of_node(&self, node: &Value, layout: Layout, has_typha: bool) -> Option<String> {
        let config = self.config();
        let installs_cni = workload::container(node, "install-cni");
        let lacks_key = |key: &&str| !config.is_null() && config["data"][key].is_null();
        Some(if layout == Layout::Etcd {
            "it keeps its data in etcd".to_owned()
        } else if layout == Layout::Canal {
            "it is part of Canal".to_owned()
        } else if (node.namespace(), node.name()) != (NAMESPACE, NODE) {
            format!("it runs as {}", node.title())
        } else if let Some(owner) = node.list_at("/metadata/ownerReferences").first() {
            format!("{NODE} belongs to {}/{}", owner.kind(), owner.text_at("/name"))
        } else if let Some(word) =
            installer::cluster_type(node, config).find(|word| !USUAL_CLUSTER_TYPES.contains(word))
        {
            format!("its CLUSTER_TYPE names `{word}`")
        } else if *node.at("/spec/selector") != serde_json::json!({"matchLabels": {"k8s-app": NODE}}) {
            format!("{NODE} has a selector of its own")
        } else if workload::container(node, NODE).is_null() {
            format!("its pods have no container named {NODE}")
        } else if workload::source(installs_cni, "CNI_NETWORK_CONFIG") != Some((CONFIG, "cni_network_config")) {
            format!("its CNI configuration does not come from the ConfigMap {CONFIG}")
        } else if let Some(key) = ["cni_network_config", "veth_mtu"].into_iter().find(lacks_key) {
            format!("the ConfigMap {CONFIG} has no `{key}`")
        } else if layout == Layout::NativeCrds && has_typha {
            "no published manifest has both native CRDs and Typha".to_owned()
        } else {
            return None;
        })
    }

    fn deviation_of_operator(&self) -> Option<String> {
        let variant = self.installation().text_at("/spec/variant");
        if !matches!(variant, "" | "Calico") && !self.operator.as_ref().is_some_and(managed::owns_image) {
            return Some(format!("its variant is {variant}"));
        }
        let operator = self.operator.as_ref()?;
        if (operator.namespace(), operator.name()) != (OPERATOR, OPERATOR) {
            return Some(format!("its operator runs as {}", operator.title()));
        }
        workload::container(operator, OPERATOR)
            .is_null()
            .then(|| format!("its operator has no container named {OPERATOR}"))
    }
}

fn is_canal(node: &Value, config: &Value) -> bool {
    workload::containers(node).any(|container| container.text_at("/name").contains("flannel"))
        || installer::cluster_type(node, config).any(|word| word == "canal")
}

/// Without `DATASTORE_TYPE`, Calico takes etcd if it is told where etcd is (libcalico-go/lib/apiconfig/load.go).
fn uses_etcd(node: &Value, config: &Value) -> bool {
    let container = workload::main_container(node);
    match workload::resolved(node, "DATASTORE_TYPE", config) {
        Some(datastore) if !datastore.is_empty() => datastore.starts_with("etcd"),
        _ => container.list_at("/env").iter().any(|variable| variable.text_at("/name").starts_with("ETCD_")),
    }
}

impl Mode {
    /// The published files for a cluster without Calico, in order. The last is the main one.
    ///
    /// From 3.33 the CRDs are left to the operator: `operator-crds.yaml` would choose the aggregated server for it.
    #[doc(hidden)]
    pub fn files_of_first_install(self, version: Version) -> &'static [&'static str] {
        match self {
            Self::Operator if (Release::V3_30..=Release::V3_32).contains(&version.release()) => {
                &["operator-crds.yaml", "tigera-operator.yaml"]
            }
            Self::Operator => Layout::Operator.files(),
            Self::Manifest => Layout::Plain.files(),
        }
    }
}
