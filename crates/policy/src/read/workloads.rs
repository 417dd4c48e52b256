//! Reads pods and their templates, namespaces, service accounts and the backends of Services.

use std::net::IpAddr;

use calicogen_core::net::{Cidr, Family, Protocol, parse_address};
use calicogen_core::{Document, Field};

use super::fields::{labels, namespaced_name, number};
use crate::objects::{EndpointSlice, Labelled, Labels, Name, NamedPort, Object, Pod, PodNetwork};
use crate::sets::Traffic;

pub(super) fn object(document: &Document) -> Option<Object> {
    let labelled = |name| Labelled { name, labels: labels(&document.metadata().get("labels")) };
    match (document.api_version(), document.kind_name()) {
        ("v1", "Pod") => Some(Object::Pod(pod(document))),
        ("v1", "Namespace") => Some(Object::Namespace(labelled(Name::global(document.name())))),
        ("v1", "ServiceAccount") => Some(Object::ServiceAccount(labelled(namespaced_name(document)))),
        ("discovery.k8s.io/v1", "EndpointSlice") => slice(document).map(Object::EndpointSlice),
        _ => template(document).map(Object::Pod),
    }
}

/// Where in `spec` a workload describes its pods.
pub(super) fn template_path(document: &Document) -> Option<&'static str> {
    // A ReplicaSet or a Job that has a controller repeats that controller's template.
    let stands_alone = || controller(&document.metadata()).is_none();
    match (document.api_version(), document.kind_name()) {
        ("apps/v1", "Deployment" | "StatefulSet" | "DaemonSet") => Some("template"),
        ("apps/v1", "ReplicaSet") | ("batch/v1", "Job") if stands_alone() => Some("template"),
        ("batch/v1", "CronJob") => Some("jobTemplate.spec.template"),
        _ => None,
    }
}

fn template(document: &Document) -> Option<Pod> {
    let template = document.spec().dig(template_path(document)?);
    template.is_present().then(|| Pod { is_template: true, ..described(document, &template) })
}

fn pod(document: &Document) -> Pod {
    let (metadata, status) = (document.metadata(), document.root().get("status"));
    let mut pod = described(document, &document.root());
    if let Some(workload) = workload(&metadata, &pod.labels) {
        pod.workload = workload.into();
    }
    if matches!(status.get("phase").as_str(), Some("Succeeded" | "Failed")) {
        pod.network = PodNetwork::Finished;
    }
    pod.node_addresses = addresses(&status, "hostIPs", "hostIP");
    pod.addresses = addresses(&status, "podIPs", "podIP");
    if pod.addresses.is_empty() {
        pod.addresses = annotated_addresses(&metadata.get("annotations"));
    }
    pod.addresses.sort_by_key(|&address| Family::of(address));
    pod.addresses.dedup_by_key(|address| Family::of(*address));
    pod
}

/// What the `metadata` and `spec` under `top` say, for a pod and a template alike.
fn described(document: &Document, top: &Field<'_>) -> Pod {
    let spec = top.get("spec");
    let mut pod = Pod::new(namespaced_name(document));
    pod.labels = labels(&top.get("metadata").get("labels"));
    let accounts = ["serviceAccountName", "serviceAccount"].map(|key| spec.get(key).as_str());
    if let Some(account) = accounts.into_iter().flatten().find(|name| !name.is_empty()) {
        pod.service_account = account.into();
    }
    pod.node = spec.get("nodeName").as_str().unwrap_or_default().into();
    if spec.get("hostNetwork").is_true() {
        pod.network = PodNetwork::Host;
    }
    for container in containers(&spec) {
        pod.ports.extend(container.get("ports").items().filter_map(|port| named_port(&port)));
    }
    pod.ports.sort();
    pod
}

/// The name of a pod or template, and every port that its containers declare.
pub(crate) fn container_ports(document: &Document) -> Option<(Name, Traffic)> {
    pod_spec(document).map(|spec| (namespaced_name(document), declared_ports(&spec, "containerPort")))
}

/// The `spec` of a pod, or of a workload's template.
pub(super) fn pod_spec(document: &Document) -> Option<Field<'_>> {
    let is_pod = (document.api_version(), document.kind_name()) == ("v1", "Pod");
    if is_pod { Some(document.spec()) } else { template_path(document).map(|it| document.spec().dig(it).get("spec")) }
}

/// The numbers under `key` in the ports of a pod's containers.
pub(super) fn declared_ports(spec: &Field<'_>, key: &'static str) -> Traffic {
    let ports = containers(spec).flat_map(|container| container.get("ports").items());
    ports.filter_map(|port| Some(Traffic::port(protocol(&port)?, number(&port.get(key))?))).collect()
}

fn containers<'a>(spec: &Field<'a>) -> impl Iterator<Item = Field<'a>> + use<'a> {
    spec.get("containers").items().chain(spec.get("initContainers").items())
}

fn named_port(port: &Field<'_>) -> Option<NamedPort> {
    let name = port.get("name").as_str()?.into();
    Some(NamedPort { name, protocol: protocol(port)?, port: number(&port.get("containerPort"))? })
}

pub(super) fn protocol(port: &Field<'_>) -> Option<Protocol> {
    port.get("protocol").as_str().map_or(Some(Protocol::TCP), |name| Protocol::parse_any_case(name).ok())
}

fn controller<'a>(metadata: &Field<'a>) -> Option<Field<'a>> {
    metadata.get("ownerReferences").items().find(|owner| owner.get("controller").is_true())
}

/// The name of the pod's controller. A ReplicaSet's, without its hash, is its Deployment's.
fn workload<'a>(metadata: &Field<'a>, labels: &Labels) -> Option<&'a str> {
    // A static pod belongs to its node, which is no workload.
    let name = controller(metadata).filter(|owner| !owner.get("kind").is("Node"))?.get("name").as_str()?;
    let deployment = labels.get("pod-template-hash").and_then(|hash| name.strip_suffix(hash)?.strip_suffix('-'));
    Some(deployment.unwrap_or(name))
}

pub(super) fn address(field: &Field<'_>) -> Option<IpAddr> {
    parse_address(field.as_str()?).ok()
}

fn addresses(status: &Field<'_>, list: &'static str, single: &'static str) -> Vec<IpAddr> {
    let listed: Vec<_> = status.get(list).items().filter_map(|item| address(&item.get("ip"))).collect();
    if listed.is_empty() { address(&status.get(single)).into_iter().collect() } else { listed }
}

/// The CNI plugin notes a pod's addresses before the kubelet does.
fn annotated_addresses(annotations: &Field<'_>) -> Vec<IpAddr> {
    let keys = ["cni.projectcalico.org/podIPs", "cni.projectcalico.org/podIP", "vpc.amazonaws.com/pod-ips"];
    let text = keys.into_iter().find_map(|key| annotations.get(key).as_str().filter(|text| !text.is_empty()));
    let nets = text.unwrap_or_default().split(',').filter_map(|net| Cidr::parse_or_address(net.trim()).ok());
    nets.map(Cidr::address).collect()
}

fn slice(document: &Document) -> Option<EndpointSlice> {
    let root = document.root();
    let addresses = root.get("endpoints").items().flat_map(|endpoint| endpoint.get("addresses").items());
    Some(EndpointSlice {
        name: namespaced_name(document),
        service: document.metadata().get("labels").get("kubernetes.io/service-name").as_str()?.into(),
        addresses: addresses.filter_map(|item| address(&item)).collect(),
        ports: slice_ports(&root).map(|(_, port)| port).collect(),
    })
}

/// The ports of an EndpointSlice, each with the name of the Service's port.
pub(super) fn slice_ports<'a>(slice: &Field<'a>) -> impl Iterator<Item = (&'a str, Traffic)> + use<'a> {
    slice.get("ports").items().filter_map(|port| {
        let name = port.get("name").as_str().unwrap_or_default();
        Some((name, Traffic::port(protocol(&port)?, number(&port.get("port"))?)))
    })
}
