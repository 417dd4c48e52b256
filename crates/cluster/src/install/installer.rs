//! Who installed Calico, told by the traces that each installer leaves on its workload.

use serde_json::Value;

use super::{managed, workload};
use crate::client::MANAGER;
use crate::object::{Object, text};
use crate::ownership::BEFORE_FIRST_APPLY;

/// Something that only one installer puts on calico-node or on the operator.
#[derive(Debug, Clone, Copy)]
enum Fingerprint {
    /// A label or annotation whose key begins so.
    Mark(&'static str),
    /// A Helm release whose name begins so.
    Release(&'static str),
    /// An image whose reference has this text.
    Image(&'static str),
    /// A host path that has this text.
    HostPath(&'static str),
    /// A field manager of this name.
    Manager(&'static str),
    /// This word in calico-node's `CLUSTER_TYPE`.
    ClusterType(&'static str),
    /// An init container of this name.
    InitContainer(&'static str),
}

/// Products that bring a Calico of their own and upgrade it themselves. The first that matches names the installer.
const DISTRIBUTIONS: &[(&str, Fingerprint)] = &[
    ("MicroK8s", Fingerprint::HostPath("/microk8s/")),
    ("kubespray", Fingerprint::ClusterType("kubespray")),
    ("kubespray", Fingerprint::Mark("kubespray.")),
    ("k0s", Fingerprint::Mark("k0s.k0sproject.io/")),
    ("k0s", Fingerprint::Image("k0sproject/")),
    ("RKE2", Fingerprint::Release("rke2-")),
    ("RKE2", Fingerprint::Image("rancher/hardened-calico")),
    ("RKE2", Fingerprint::Image("rancher/mirrored-calico-operator")),
    ("RKE", Fingerprint::Image("rancher/mirrored-calico-node")),
    ("kOps", Fingerprint::Mark("addon.kops.k8s.io/")),
    ("kOps", Fingerprint::ClusterType("kops")),
    ("GKE", Fingerprint::Image("gke.gcr.io/")),
    ("GKE", Fingerprint::Image("/gke-release/")),
    ("GKE", Fingerprint::Image("-gke.")),
    ("GKE", Fingerprint::Mark("components.gke.io/")),
    ("AKS", Fingerprint::Mark("kubernetes.azure.com/managedby")),
    ("AKS", Fingerprint::Image("mcr.microsoft.com/")),
    ("EKS", Fingerprint::Manager("eks")),
    ("EKS", Fingerprint::Mark("eks.amazonaws.com/component")),
    ("Gardener", Fingerprint::Mark("resources.gardener.cloud/")),
    ("OpenShift", Fingerprint::InitContainer("create-initial-resources")),
    ("the addon manager", Fingerprint::Mark("addonmanager.kubernetes.io/mode")),
    ("Rancher's deploy controller", Fingerprint::Mark("objectset.rio.cattle.io/")),
];

/// Tools that apply whatever they are given, and so may well have applied one of Calico's own manifests.
const TOOLS: &[(&str, Fingerprint)] = &[
    ("Flux", Fingerprint::Mark("kustomize.toolkit.fluxcd.io/name")),
    ("Flux", Fingerprint::Mark("helm.toolkit.fluxcd.io/name")),
    ("Argo CD", Fingerprint::Mark("argocd.argoproj.io/")),
    ("Argo CD", Fingerprint::Manager("argocd-controller")),
    ("Helm", Fingerprint::Mark("meta.helm.sh/release-name")),
    (MANAGER, Fingerprint::Manager(MANAGER)),
    ("Helm", Fingerprint::Manager("helm")),
];

/// The product that installed `workload` as a part of itself. `config` is the workload's ConfigMap, or null.
pub(super) fn distribution(workload: &Value, config: &Value) -> Option<&'static str> {
    first_match(DISTRIBUTIONS, workload, config)
}

/// The tool that keeps `workload`: one that we know, or else the field manager that created it.
pub(super) fn tool(workload: &Value) -> Option<String> {
    let creator = || {
        let entries = workload.list_at("/metadata/managedFields").iter();
        let mut creators = entries.filter(|entry| !entry["fieldsV1"]["f:spec"]["f:selector"].is_null());
        let name = creators.next().map(|entry| text(&entry["manager"])).filter(|name| *name != BEFORE_FIRST_APPLY)?;
        Some(if name.starts_with("kubectl") { "kubectl" } else { name })
    };
    first_match(TOOLS, workload, &Value::Null).or_else(creator).map(str::to_owned)
}

/// The words by which calico-node tells the datastore what kind of install it belongs to.
pub(super) fn cluster_type<'a>(node: &'a Value, config: &'a Value) -> impl Iterator<Item = &'a str> {
    let words = workload::resolved(node, "CLUSTER_TYPE", config).unwrap_or_default();
    words.split(',').map(str::trim).filter(|word| !word.is_empty())
}

fn first_match(table: &[(&'static str, Fingerprint)], workload: &Value, config: &Value) -> Option<&'static str> {
    table.iter().find(|(_, fingerprint)| fingerprint.is_on(workload, config)).map(|&(name, _)| name)
}

impl Fingerprint {
    fn is_on(self, object: &Value, config: &Value) -> bool {
        match self {
            Self::Mark(start) => {
                let places = ["/metadata/labels", "/metadata/annotations", "/spec/template/metadata/annotations"];
                places.into_iter().flat_map(|place| object.entries_at(place)).any(|(key, _)| key.starts_with(start))
            }
            Self::Release(start) => {
                object.annotation("meta.helm.sh/release-name").is_some_and(|name| name.starts_with(start))
            }
            // An inventory may name any registry, so an image that we wrote tells nothing.
            Self::Image(part) => {
                workload::main_container(object).text_at("/image").contains(part) && !managed::owns_image(object)
            }
            Self::HostPath(part) => {
                workload::volumes(object).iter().any(|volume| volume.text_at("/hostPath/path").contains(part))
            }
            Self::Manager(name) => {
                object.list_at("/metadata/managedFields").iter().any(|entry| entry["manager"] == name)
            }
            Self::ClusterType(word) => cluster_type(object, config).any(|found| found == word),
            Self::InitContainer(name) => !workload::container(object, name).is_null(),
        }
    }
}
