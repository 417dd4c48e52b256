//! What one policy may legally say, and almost never means.

use super::{icmp, policies};
use crate::calico::document::Document;
use crate::calico::field::Field;
use crate::calico::kind::Kind;
use crate::calico::net::{Port, Protocol};
use crate::calico::project::Project;
use crate::calico::{Action, Direction, PolicyRule, Resource, Side, pod_scope};
use crate::checks::check::{Check, ProjectReporter, Reporter};
use crate::codes::policy_lints as codes;

pub(super) const CHECKS: &[Check] = &[
    Check::project(&codes::TYPES_OMIT_RULES, types_omit_rules),
    Check::resource(&codes::BLANK_MATCH, Kind::POLICIES, blank_match),
    Check::resource(&codes::BLANK_SELECTOR, Kind::POLICIES, blank_selector),
    Check::resource(&codes::AMBIGUOUS_TYPES, Kind::POLICIES, ambiguous_types),
    Check::resource(&codes::RULE_NEVER_MATCHES, Kind::POLICIES, rule_never_matches),
    Check::resource(&codes::SOURCE_PORTS_ONLY, Kind::POLICIES, source_ports_only),
    Check::resource(&codes::HOST_OPTION_ON_PODS, Kind::GLOBAL_POLICIES, host_option_on_pods),
];

/// Past this many entries in one rule, comparing each with each would take too long for a lint.
const MAX_COMPARED: usize = 1024;

fn types_omit_rules(project: &Project, report: &mut ProjectReporter) {
    for policy in &project.documents {
        if let Some(key) = key_of_types(policy) {
            check_types(policy, &policy.spec().get(key), report);
        }
    }
}

/// Where a policy lists its directions, if the document is one.
fn key_of_types(document: &Document) -> Option<&'static str> {
    match document.calico_kind() {
        Some(Kind::StagedKubernetesNetworkPolicy) => Some("policyTypes"),
        Some(kind) => kind.is_policy().then_some("types"),
        None => document.is("networking.k8s.io/v1", "NetworkPolicy").then_some("policyTypes"),
    }
}

fn check_types(policy: &Document, types: &Field<'_>, report: &mut ProjectReporter) {
    let listed = types.as_list();
    if listed.is_empty() || listed.iter().any(|entry| entry != "Ingress" && entry != "Egress") {
        return;
    }
    for (key, direction) in [("ingress", "Ingress"), ("egress", "Egress")] {
        let rules = policy.spec().get(key);
        if rules.is_set() && !listed.iter().any(|entry| entry == direction) {
            report
                .add(policy, types, format!("`{}` lacks {direction}, so the {key} rules are ignored", types.name()))
                .label(policy.origin.key_place(&rules.path()), "these rules have no effect")
                .help(format!("add `{direction}`, or remove the rules"));
        }
    }
}

fn ambiguous_types(resource: &Resource, report: &mut Reporter) {
    let policy = resource.policy();
    let ambiguous = policy.ambiguous_directions(resource.release);
    let direction = [Direction::Egress, Direction::Ingress].into_iter().find(|&it| ambiguous.contains(it));
    if let Some(direction) = direction {
        let message = format!("without `types`, the empty `{direction}` shuts that direction only with native CRDs");
        let help =
            format!("give `types`; as it is, calicoctl and `calicogen apply` write {}", policy.directions().to_value());
        report.add(resource.spec.get(direction.key()), message).help(help);
    }
}

fn blank_selector(resource: &Resource, report: &mut Reporter) {
    if let Some(field) = resource.fatal_blank_selector() {
        report
            .add(field, "a selector of only spaces makes Felix ignore the whole policy")
            .help("write `all()`, or leave the field out");
    }
}

fn blank_match(resource: &Resource, report: &mut Reporter) {
    for rule in &resource.rules {
        for field in &rule.blanks {
            let unrestricted = match field.name() {
                "nets" if rule.service_sides.is_empty() => "every address",
                "ports" if rule.service_sides.is_empty() => "every port",
                "source" => "every source",
                "destination" => "every destination",
                "selector" => "endpoints with any labels",
                _ => continue,
            };
            report
                .add(field, format!("an empty `{}` matches {unrestricted}", field.name()))
                .at_key()
                .help("fill it in; remove the field if that is meant, or the rule if nothing should match");
        }
    }
}

fn rule_never_matches(resource: &Resource, report: &mut Reporter) {
    for rule in &resource.rules {
        let contradiction = excluded_protocol(rule)
            .or_else(|| icmp_of_other_family(rule))
            .or_else(|| Side::BOTH.into_iter().find_map(|side| excluded_nets(rule, side)))
            .or_else(|| Side::BOTH.into_iter().find_map(|side| excluded_ports(rule, side)));
        if let Some((field, cause)) = contradiction {
            report.add(&field, format!("this rule matches no packet: {cause}"));
        }
    }
}

type Contradiction<'a> = Option<(Field<'a>, String)>;

fn excluded_protocol<'a>(rule: &PolicyRule<'a>) -> Contradiction<'a> {
    let protocol = rule.protocol.filter(|_| rule.protocol == rule.not_protocol)?;
    Some((rule.field.get("notProtocol"), format!("its protocol is {protocol} too")))
}

fn icmp_of_other_family<'a>(rule: &PolicyRule<'a>) -> Contradiction<'a> {
    let protocol = rule.protocol.filter(|protocol| protocol.is_icmp())?;
    let (entry, cidr) = rule.cidrs().find(|(_, cidr)| cidr.family() != icmp::family_of(protocol))?;
    Some((entry.field.clone(), format!("{protocol} does not exist in {}", cidr.family())))
}

fn excluded_nets<'a>(rule: &PolicyRule<'a>, side: Side) -> Contradiction<'a> {
    let of = |negated| rule.cidrs().filter(move |(entry, _)| (entry.side, entry.negated) == (side, negated));
    // `not-nets-everything` has reported a whole address space.
    let is_excluded = |net| of(true).any(|(_, excluded)| excluded.prefix_len() > 0 && excluded.contains(net));
    let all =
        rule.nets.len() <= MAX_COMPARED && of(false).next().is_some() && of(false).all(|(_, net)| is_excluded(net));
    all.then(|| (rule.side(side).get("notNets"), "`notNets` covers all of `nets`".to_owned()))
}

fn excluded_ports<'a>(rule: &PolicyRule<'a>, side: Side) -> Contradiction<'a> {
    let of = |negated| {
        let entries = rule.ports.iter().filter(move |entry| (entry.side, entry.negated) == (side, negated));
        entries.filter_map(|entry| entry.parsed.as_ref().ok())
    };
    let covers = |outer: &Port, inner: &Port| match (outer.numbers(), inner.numbers()) {
        (Some(outer), Some(inner)) => outer.contains(inner.start()) && outer.contains(inner.end()),
        _ => outer == inner,
    };
    let is_excluded = |port| of(true).any(|excluded| covers(excluded, port));
    let all = rule.ports.len() <= MAX_COMPARED && of(false).next().is_some() && of(false).all(is_excluded);
    all.then(|| (rule.side(side).get("notPorts"), "`notPorts` covers all of `ports`".to_owned()))
}

fn source_ports_only(resource: &Resource, report: &mut Reporter) {
    // On a host, an untracked policy makes the replies to its connections need such rules.
    if !resource.kind.is_namespaced() && pod_scope(&resource.spec_selectors).is_none() {
        return;
    }
    for rule in resource.rules.iter().filter(|rule| rule.protocol == Some(Protocol::TCP) && !rule.ports.is_empty()) {
        // A range is more likely to be about the ports that clients pick.
        let single_source_ports = rule.ports.iter().all(|entry| {
            entry.side == Side::Source && !entry.negated && matches!(entry.parsed, Ok(Port::Number(_) | Port::Name(_)))
        });
        if single_source_ports && rule.service_sides.is_empty() && rule.action == Some(Action::Allow) {
            report
                .add(rule.field.dig("source.ports"), "these are the client's ports, which it picks at random")
                .help("move the server's ports to `destination.ports`");
        }
    }
}

fn host_option_on_pods(resource: &Resource, report: &mut Reporter) {
    let Some(option) = policies::host_option(resource) else { return };
    if let Some(selector) = pod_scope(&resource.spec_selectors) {
        report
            .add(selector, format!("`{}` picks pods, but `{}` applies to hosts only", selector.name(), option.name()))
            .label_field(&option, format!("`{}` is set here", option.name()))
            .help("pick host endpoints with `selector` alone");
    }
}
