//! A rule's `services` match.

use super::{CALICO_ERROR, CRD_ERROR, GLOBAL_POLICIES, clash};
use crate::check::{Check, PolicyRule, Report, Resource, Rule, Side};
use crate::field::Field;
use crate::kind::Kind;
use crate::release::Release;

pub(super) const RULES: &[&Rule] =
    &[&SERVICE_WITHOUT_NAME, &SERVICE_WITH_OTHER_MATCH, &SERVICE_ON_WRONG_SIDE, &SERVICE_WITHOUT_NAMESPACE];

/// Each `services` of the policy, with its rule and side.
fn services<'r, 'a>(resource: &'r Resource<'a>) -> impl Iterator<Item = (&'r PolicyRule<'a>, Side, Field<'a>)> {
    let of_rule = |rule: &'r PolicyRule<'a>| {
        rule.service_sides.iter().map(move |&side| (rule, side, rule.side(side).get("services")))
    };
    resource.rules.iter().flat_map(of_rule).filter(|(.., services)| services.as_map().is_some())
}

/// The side of a rule that is not the policy's own endpoints.
fn far_side(rule: &PolicyRule) -> Side {
    if rule.is_egress { Side::Destination } else { Side::Source }
}

const SERVICE_WITHOUT_NAME: Rule = Rule {
    code: "service-without-name",
    summary: "A rule's `services` has no `name`.",
    explanation: "`services` matches the endpoints of one Kubernetes Service. For all pods of a namespace, use \
                  `namespaceSelector`.",
    fires: ingress!("action: Allow", "source: {services: {namespace: shop}}"),
    passes: ingress!("action: Allow", "source: {services: {namespace: shop, name: web}}"),
    check: Check::Resource(Kind::POLICIES, service_without_name),
    ..CRD_ERROR
};

fn service_without_name(resource: &Resource, report: &mut Report) {
    for name in services(resource).map(|(.., services)| services.get("name")).filter(|name| !name.is_set()) {
        report
            .add(resource.document, &name, "`services` needs the `name` of a Service")
            .layer(resource.crd_since(Release::V3_33));
    }
}

const SERVICE_WITH_OTHER_MATCH: Rule = Rule {
    code: "service-with-other-match",
    summary: "One side of a rule has `services` and also selectors, service accounts, nets or ports.",
    explanation: "A Service already says which addresses are meant, and as a destination also which ports. Only a \
                  source may have ports beside it.",
    fires: ingress!("action: Allow", "source: {services: {name: web}, selector: has(public)}"),
    passes: ingress!("action: Allow", "source: {services: {name: web}}"),
    check: Check::Resource(Kind::POLICIES, service_with_other_match),
    ..CRD_ERROR
};

fn service_with_other_match(resource: &Resource, report: &mut Report) {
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
            clash(resource, report, &field, &services).layer(resource.crd_since(since)).help(match key {
                "namespaceSelector" => "give the Service's namespace as `services.namespace`",
                "ports" | "notPorts" => "remove the ports: those of the Service apply",
                _ => "keep one of the two, or write two rules",
            });
        }
    }
}

const SERVICE_ON_WRONG_SIDE: Rule = Rule {
    code: "service-on-wrong-side",
    summary: "`services` stands in the destination of an ingress rule or the source of an egress rule.",
    explanation: "That side is the policy's own endpoints, which its `selector` picks. `services` names the other end.",
    fires: ingress!("action: Allow", "destination: {services: {name: api}}"),
    passes: ingress!("action: Allow", "source: {services: {name: web}}"),
    check: Check::Resource(Kind::POLICIES, service_on_wrong_side),
    ..CALICO_ERROR
};

fn service_on_wrong_side(resource: &Resource, report: &mut Report) {
    for (rule, side, services) in services(resource).filter(|&(rule, side, _)| side != far_side(rule)) {
        let message = format!("`services` is not allowed in the {} of an {} rule", side.key(), rule.field.name());
        report.add(resource.document, &services, message).help("the policy's `selector` picks the pods on this side");
    }
}

const SERVICE_WITHOUT_NAMESPACE: Rule = Rule {
    code: "service-without-namespace",
    summary: "A global policy names a Service without its namespace.",
    explanation: "A NetworkPolicy looks for the Service in its own namespace. A global policy has none.",
    fires: manifest!(
        "GlobalNetworkPolicy",
        "web",
        "selector: has(web)",
        "ingress:",
        "  - {action: Allow, source: {services: {name: lb}}}"
    ),
    passes: manifest!(
        "GlobalNetworkPolicy",
        "web",
        "selector: has(web)",
        "ingress:",
        "  - {action: Allow, source: {services: {name: lb, namespace: edge}}}"
    ),
    check: Check::Resource(GLOBAL_POLICIES, service_without_namespace),
    ..CALICO_ERROR
};

fn service_without_namespace(resource: &Resource, report: &mut Report) {
    for (.., services) in services(resource).filter(|&(rule, side, _)| side == far_side(rule)) {
        let namespace = services.get("namespace");
        if !namespace.is_set() {
            report.add(resource.document, &namespace, "a global policy must give the Service's `namespace`");
        }
    }
}
