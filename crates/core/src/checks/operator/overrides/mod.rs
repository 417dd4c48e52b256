//! Overrides of the Deployments and DaemonSets that the operator renders. Kubernetes' own rules hold for them.

mod resources;
mod scheduling;
mod validator;

use validator::Validator;

use crate::calico::document::Document;
use crate::calico::kind::Kind;
use crate::checks::check::{Check, Reporter};
use crate::codes::components as codes;

pub(super) const CHECKS: &[Check] = &[
    Check::document(&codes::INVALID_OVERRIDE, &[Kind::Installation, Kind::APIServer], invalid_override),
    Check::document(&codes::BOTH_BPF_INIT_CONTAINERS, &[Kind::Installation], both_bpf_init_containers),
    Check::document(&codes::PORT_OF_OTHER_CONTAINER, &[Kind::APIServer], port_of_other_container),
    Check::document(&codes::WORKLOAD_WOULD_BE_REFUSED, Kind::COMPONENTS, workload_would_be_refused),
];

/// The overrides that the operator checks before it renders anything.
const CHECKED_FIRST: [&str; 7] = [
    "calicoNodeDaemonSet",
    "calicoNodeWindowsDaemonSet",
    "calicoKubeControllersDeployment",
    "typhaDeployment",
    "csiNodeDriverDaemonSet",
    "apiServerDeployment",
    "calicoWebhooksDeployment",
];

fn invalid_override(document: &Document, report: &mut Reporter) {
    let mut validator = Validator { report };
    for (_, workload) in document.spec().entries().filter(|(key, _)| CHECKED_FIRST.contains(key)) {
        validator.workload(&workload);
    }
}

fn both_bpf_init_containers(document: &Document, report: &mut Reporter) {
    let containers = document.spec().dig("calicoNodeDaemonSet.spec.template.spec.initContainers");
    let named = |name| containers.items().find(|item| item.get("name").is(name) && item.get("resources").is_present());
    if let (Some(old), Some(new)) = (named("mount-bpffs"), named("ebpf-bootstrap")) {
        report
            .add(old.get("name"), "`mount-bpffs` is the old name of `ebpf-bootstrap`, and both are overridden")
            .label_field(new.get("name"), "the same container")
            .help("keep `ebpf-bootstrap`");
    }
}

fn port_of_other_container(document: &Document, report: &mut Reporter) {
    for container in document.spec().dig("apiServerDeployment.spec.template.spec.containers").items() {
        for port in container.get("ports").items().map(|port| port.get("name")) {
            let owner = match port.as_str() {
                Some("apiserver") => "calico-apiserver",
                Some("queryserver") => "tigera-queryserver",
                Some("l7admctrl") => "calico-l7-admission-controller",
                _ => continue,
            };
            if container.get("name").as_str().is_some_and(|name| name != owner) {
                report.add(port, format!("this port belongs to the container `{owner}`"));
            }
        }
    }
}

fn workload_would_be_refused(document: &Document, report: &mut Reporter) {
    let mut validator = Validator { report };
    for (key, field) in document.spec().entries() {
        match key {
            "goldmaneDeployment" | "whiskerDeployment" | "guardianDeployment" => validator.workload(&field),
            "gatewayControllerDeployment" | "gatewayCertgenJob" => validator.workload(&field),
            "istiod" | "istioCNI" | "ztunnel" => validator.workload(&field),
            "gatewayClasses" => {
                let workloads =
                    field.items().flat_map(|class| ["gatewayDeployment", "gatewayDaemonSet"].map(|key| class.get(key)));
                workloads.for_each(|workload| validator.workload(&workload));
            }
            "controlPlaneTolerations" => validator.tolerations(&field),
            "controlPlaneNodeSelector" => validator.labels(&field),
            "componentResources" => {
                field.items().for_each(|item| validator.resources(&item.get("resourceRequirements")))
            }
            "typhaAffinity" => validator.affinity(&field),
            "nodeUpdateStrategy" => validator.rolling_update(&field.get("rollingUpdate"), 1),
            _ => {}
        }
    }
}
