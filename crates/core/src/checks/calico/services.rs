//! A rule's `services` match.

use crate::calico::field::Field;
use crate::calico::kind::Kind;
use crate::calico::{PolicyRule, Resource, Side};
use crate::checks::check::{Check, Reporter};
use crate::codes::{Release, policies as codes, policy_lints};

pub(super) const CHECKS: &[Check] = &[
    Check::resource(&codes::SERVICE_WITHOUT_NAME, Kind::POLICIES, service_without_name),
    Check::resource(&codes::SERVICE_WITH_OTHER_MATCH, Kind::POLICIES, service_with_other_match),
    Check::resource(&codes::SERVICE_ON_WRONG_SIDE, Kind::POLICIES, service_on_wrong_side),
    Check::resource(&codes::SERVICE_WITHOUT_NAMESPACE, Kind::GLOBAL_POLICIES, service_without_namespace),
    Check::resource(&policy_lints::SERVICE_IN_NO_NAMESPACE, Kind::POLICIES, service_in_no_namespace),
];

/// Each `services` of the policy, with its rule and side.
fn services<'r, 'a>(resource: &'r Resource<'a>) -> impl Iterator<Item = (&'r PolicyRule<'a>, Side, Field<'a>)> {
    let of_rule = |rule: &'r PolicyRule<'a>| {
        rule.service_sides.iter().map(move |&side| (rule, side, rule.side(side).get("services")))
    };
    resource.rules.iter().flat_map(of_rule).filter(|(.., services)| services.as_map().is_some())
}

fn service_without_name(resource: &Resource, report: &mut Reporter) {
    for name in services(resource).map(|(.., services)| services.get("name")).filter(|name| !name.is_set()) {
        report.add(&name, "`services` needs the `name` of a Service").layer(resource.crd_since(Release::V3_33));
    }
}

fn service_with_other_match(resource: &Resource, report: &mut Reporter) {
    for (rule, side, services) in services(resource) {
        for (key, field) in rule.side(side).entries() {
            let since = match key {
                "serviceAccounts" => Release::V3_33,
                "selector" | "notSelector" | "namespaceSelector" | "nets" | "notNets" if field.is_set() => {
                    Release::V3_33
                }
                "ports" | "notPorts" if field.is_set() && side == Side::Destination => Release::V3_32,
                _ => continue,
            };
            report.clash(&field, &services).layer(resource.crd_since(since)).help(match key {
                "namespaceSelector" => "give the Service's namespace as `services.namespace`",
                "ports" | "notPorts" => "remove the ports: those of the Service apply",
                _ => "keep one of the two, or write two rules",
            });
        }
    }
}

fn service_on_wrong_side(resource: &Resource, report: &mut Reporter) {
    for (rule, side, services) in services(resource).filter(|&(rule, side, _)| side != rule.peer_side()) {
        let message = format!("`services` is not allowed in the {} of an {} rule", side.key(), rule.field.name());
        report.add(&services, message).help("the policy's `selector` picks the pods on this side");
    }
}

fn service_without_namespace(resource: &Resource, report: &mut Reporter) {
    for (.., services) in services(resource).filter(|&(rule, side, _)| side == rule.peer_side()) {
        let namespace = services.get("namespace");
        if !namespace.is_set() {
            report.add(&namespace, "a global policy must give the Service's `namespace`");
        }
    }
}

fn service_in_no_namespace(resource: &Resource, report: &mut Reporter) {
    let of_peers =
        services(resource).filter(|&(rule, side, _)| resource.kind.is_namespaced() && side == rule.peer_side());
    for (.., services) in of_peers.filter(|(.., it)| it.get("name").is_set() && !it.get("namespace").is_set()) {
        let own = resource.document.namespace().unwrap_or("default");
        report
            .add(&services, "without a `namespace`, Felix finds no Service and the rule matches nothing")
            .help(format!("add `namespace: {own}`"));
    }
}
