//! The settings of calico-kube-controllers and of IPAM.

use rustc_hash::FxHashSet;

use super::kinds::CONTROLLERS;
use crate::calico::Resource;
use crate::calico::kind::Kind;
use crate::checks::check::{Check, Reporter};
use crate::codes::controllers as codes;
use crate::text::wording::quoted;

pub(super) const CHECKS: &[Check] = &[
    Check::resource(
        &codes::ONLY_DEFAULT_NAME,
        &[Kind::KubeControllersConfiguration, Kind::IPAMConfiguration],
        only_default_name,
    ),
    Check::resource(&codes::INVALID_HOST_ENDPOINT_TEMPLATE, CONTROLLERS, invalid_host_endpoint_template),
    Check::resource(&codes::IPAM_NEEDS_STRICT_AFFINITY, &[Kind::IPAMConfiguration], ipam_needs_strict_affinity),
];

fn only_default_name(resource: &Resource, report: &mut Reporter) {
    if !matches!(resource.document.name(), "" | "default") {
        let message = format!("Calico takes only the {} named `default`", resource.kind);
        report.add("metadata.name", message).help("name it `default`");
    }
}

fn invalid_host_endpoint_template(resource: &Resource, report: &mut Reporter) {
    let mut names = FxHashSet::default();
    for template in resource.fields(&["controllers.node.hostEndpoint.templates[]"]) {
        let name = template.get("generateName");
        match name.non_empty_str() {
            None => {
                report.add(&name, "a template needs a `generateName`");
            }
            Some(text) if !names.insert(text) => {
                report.add(&name, format!("two templates are named {}", quoted(text)));
            }
            Some(_) => {}
        }
        if !["interfaceCIDRs", "interfacePattern"].iter().any(|key| template.get(key).is_set()) {
            report
                .add(&template, "this template names no interfaces")
                .help("give it `interfaceCIDRs` or `interfacePattern`");
        }
    }
}

fn ipam_needs_strict_affinity(resource: &Resource, report: &mut Reporter) {
    let (limit, automatic) = (resource.spec.get("maxBlocksPerHost"), resource.spec.get("autoAllocateBlocks"));
    let (field, message) = match (limit.as_i64(), automatic.as_bool()) {
        _ if resource.spec.get("strictAffinity").is_true() => return,
        (Some(1..), _) => (limit, "`maxBlocksPerHost` is meant to go with `strictAffinity`"),
        (_, Some(false)) => (automatic, "`autoAllocateBlocks: false` is meant to go with `strictAffinity`"),
        _ => return,
    };
    report.add(field, message).help("set `strictAffinity: true`");
}
