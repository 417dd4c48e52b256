//! Names, labels and API groups, where Calico asks for more than Kubernetes does.

use crate::calico::kind::{CALICO_API, Kind, STORAGE_API};
use crate::calico::{Resource, annotations};
use crate::checks::check::{Check, Reporter};
use crate::codes::{Release, metadata as codes};
use crate::text::wording::quoted;

pub(super) const CHECKS: &[Check] = &[
    Check::resource(&codes::INVALID_CALICO_NAME, Kind::OF_CALICO, invalid_calico_name),
    Check::resource(&codes::NAME_WITHOUT_TIER, Kind::POLICIES, name_without_tier),
    Check::resource(&codes::RESERVED_LABEL, &[Kind::NetworkSet, Kind::GlobalNetworkSet], reserved_label),
    Check::resource(&codes::INVALID_RULE_ANNOTATION, Kind::POLICIES, invalid_rule_annotation),
    Check::resource(&codes::CONFIG_NEVER_READ, &[Kind::BGPConfiguration, Kind::FelixConfiguration], config_never_read),
    Check::resource(&codes::INTERNAL_API_GROUP, Kind::OF_CALICO, internal_api_group),
];

/// The name prefixes of the policies that Calico derives from Kubernetes' and OpenStack's.
const CONVERTED_PREFIXES: [&str; 2] = ["knp.default.", "ossg.default."];
/// A tier's name has to fit a label's value.
const MAX_TIER_NAME: usize = 63;

fn invalid_calico_name(resource: &Resource, report: &mut Reporter) {
    let name = resource.document.name();
    let dots = name.matches('.').count();
    let is_converted =
        || resource.kind.is_namespaced() && CONVERTED_PREFIXES.iter().any(|start| name.starts_with(start));
    let (message, help) = match resource.kind {
        Kind::Tier if dots > 0 => ("a tier's name cannot have a dot", "use dashes instead"),
        Kind::Tier if name.len() > MAX_TIER_NAME => ("a tier's name has at most 63 characters", "shorten it"),
        Kind::StagedNetworkPolicy if resource.release < Release::V3_32 && name.starts_with("knp.default.") => (
            "this name is kept for the policies of Kubernetes",
            "stage one of those as a StagedKubernetesNetworkPolicy",
        ),
        kind if dots > 1 && kind.is_policy() && !is_converted() => {
            ("a policy's name has at most one dot", "use dashes instead")
        }
        _ => return,
    };
    report.add("metadata.name", message).help(help);
}

fn name_without_tier(resource: &Resource, report: &mut Reporter) {
    let name = resource.document.name();
    let tier = resource.policy().tier();
    let (named_tier, own_name) = name.split_once('.').unwrap_or(("default", name));
    if named_tier == tier || name.is_empty() || name.starts_with("knp.default.") || name.starts_with("ossg.") {
        return;
    }
    let message =
        format!("in Calico {} the name of a policy begins with its tier, here {}", resource.release, quoted(tier));
    let renamed = quoted(&format!("{tier}.{own_name}"));
    report.add("metadata.name", message).help(if name.contains('.') {
        format!("name it {renamed}, or set `tier` to {}", quoted(named_tier))
    } else {
        format!("name it {renamed}")
    });
}

fn reserved_label(resource: &Resource, report: &mut Reporter) {
    let (labels, key) = (resource.document.metadata().get("labels"), "projectcalico.org/namespace");
    // Go reads a null as an empty value, so the key alone counts.
    if labels.as_map().is_some_and(|labels| labels.contains_key(key)) {
        report
            .add(labels.get(key), format!("only Calico may set the label `{key}`"))
            .at_key()
            .help("remove it; a NetworkSet belongs to the namespace that it is created in");
    }
}

fn invalid_rule_annotation(resource: &Resource, report: &mut Reporter) {
    for rule in resource.detailed_rules() {
        for (field, message) in annotations::faults(&rule.field.dig("metadata.annotations")) {
            report.add(field, message).at_key();
        }
    }
}

/// Whether Calico finds a configuration by its name.
pub(super) fn is_found_by_name(name: &str) -> bool {
    name == "default" || name.starts_with("node.")
}

fn config_never_read(resource: &Resource, report: &mut Reporter) {
    let name = resource.document.name();
    if name.is_empty() || is_found_by_name(name) || resource.spec.get("nodeSelector").is_present() {
        return;
    }
    let takes_selector = resource.kind == Kind::FelixConfiguration && resource.release >= Release::V3_32;
    let or_selector = if takes_selector { "; or give it a `nodeSelector`" } else { "" };
    report
        .add("metadata.name", format!("Calico never reads a {} named {}", resource.kind, quoted(name)))
        .help(format!("name it `default` for the cluster or `node.NODE` for one node{or_selector}"));
}

fn internal_api_group(resource: &Resource, report: &mut Reporter) {
    if resource.document.api_version() == STORAGE_API {
        report
            .add("apiVersion", format!("`{STORAGE_API}` skips Calico's defaults and validation"))
            .help(format!("use `{CALICO_API}`"));
    }
}
