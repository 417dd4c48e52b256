//! What `doctor` keeps of each pod, of which there may be 150,000.

use std::collections::{BTreeMap, HashSet};
use std::net::IpAddr;

use calicogen_core::net::Cidr;
use serde_json::{Value, json};

use crate::client::{Filter, Resource};
use crate::error::Result;
use crate::install::names::NODE;
use crate::lister::Lister;
use crate::object::{Object, text};

/// Where the CNI plugin notes a pod's addresses before the kubelet does. It empties them when it takes them away.
const ANNOTATIONS: [&str; 2] = ["cni.projectcalico.org/podIPs", "cni.projectcalico.org/podIP"];
const CONTAINER_ID: &str = "cni.projectcalico.org/containerID";

/// A pod that has not finished.
pub(super) struct Pod {
    /// `NAMESPACE/NAME`.
    pub(super) name: String,
    pub(super) node: String,
    pub(super) is_terminating: bool,
    pub(super) role: Role,
}

pub(super) enum Role {
    /// It has a network of its own, and these addresses so far.
    Workload(Vec<IpAddr>),
    /// It is a calico-node, and if it is not ready, this is why.
    CalicoNode(Option<String>),
}

/// Also adds the pods to `samples`, for the checks of policies. Of replicas that those see as equal, one is enough.
pub(super) async fn list(lister: &Lister<'_>, samples: &mut Vec<Value>) -> Result<Option<Vec<Pod>>> {
    let mut seen = HashSet::new();
    let keep = |pod: Value| {
        let mut sample = as_checked(&pod);
        if !has_finished(&pod) && seen.insert(sample.to_string()) {
            *sample.make("/metadata/name") = pod.name().into();
            samples.push(sample);
        }
        Pod::of(&pod)
    };
    lister.list(&Resource::PODS, Filter::default(), keep).await
}

/// What policies and IPAM see of a pod, without what is particular to one replica.
fn as_checked(pod: &Value) -> Value {
    let is_asked_for = |key: &str| key.contains("calico") && !ANNOTATIONS.contains(&key) && key != CONTAINER_ID;
    let annotations = pod.entries_at("/metadata/annotations").filter(|(key, _)| is_asked_for(key));
    let ports: Vec<&Value> = pod.list_at("/spec/containers").iter().flat_map(|it| it.list_at("/ports")).collect();
    json!({
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {
            "namespace": pod.namespace(),
            "labels": pod["metadata"]["labels"],
            "annotations": annotations.collect::<BTreeMap<_, _>>(),
        },
        "spec": {
            "serviceAccountName": pod["spec"]["serviceAccountName"],
            "hostNetwork": pod["spec"]["hostNetwork"],
            "containers": [{"ports": ports}],
        },
    })
}

fn has_finished(pod: &Value) -> bool {
    matches!(pod.text_at("/status/phase"), "Succeeded" | "Failed")
        || (pod.is_being_deleted() && pod.annotation(ANNOTATIONS[1]) == Some(""))
}

impl Pod {
    fn of(pod: &Value) -> Option<Self> {
        let role = match () {
            () if has_finished(pod) => return None,
            () if is_calico_node(pod) => Role::CalicoNode(why_unready(pod)),
            () if pod.at("/spec/hostNetwork") == true => return None,
            () => Role::Workload(addresses(pod)),
        };
        let name = format!("{}/{}", pod.namespace(), pod.name());
        Some(Self {
            name,
            node: pod.text_at("/spec/nodeName").to_owned(),
            is_terminating: pod.is_being_deleted(),
            role,
        })
    }

    pub(super) fn addresses(&self) -> &[IpAddr] {
        match &self.role {
            Role::Workload(addresses) => addresses,
            Role::CalicoNode(_) => &[],
        }
    }
}

fn is_calico_node(pod: &Value) -> bool {
    matches!(pod.label("k8s-app"), Some(NODE | "calico-node-windows"))
        || pod.list_at("/spec/containers").iter().any(|container| container["name"] == NODE)
}

fn why_unready(pod: &Value) -> Option<String> {
    let containers =
        pod.list_at("/status/initContainerStatuses").iter().chain(pod.list_at("/status/containerStatuses"));
    let mut waiting = containers.filter_map(|container| container.at("/state/waiting/reason").as_str());
    let otherwise = if pod.at("/status/phase") == "Pending" { "Pending" } else { "not ready" };
    (pod.condition("Ready")["status"] != "True").then(|| waiting.next().unwrap_or(otherwise).to_owned())
}

/// As Calico finds them: in the status, or else in its own annotations.
fn addresses(pod: &Value) -> Vec<IpAddr> {
    let mut texts: Vec<&str> = pod.list_at("/status/podIPs").iter().map(|entry| text(&entry["ip"])).collect();
    if texts.is_empty() {
        let places = [pod.at("/status/podIP").as_str()].into_iter().chain(ANNOTATIONS.map(|key| pod.annotation(key)));
        texts.extend(places.flatten().find(|list| !list.is_empty()).into_iter().flat_map(|list| list.split(',')));
    }
    texts.into_iter().filter_map(|text| Some(Cidr::parse_or_address(text).ok()?.address())).collect()
}
