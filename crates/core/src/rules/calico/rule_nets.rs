//! How the `nets` and `notNets` of one rule go together.

use super::CALICO_ERROR;
use crate::check::{Check, Report, Resource, Rule};
use crate::kind::Kind;
use crate::net::Family;

pub(super) const RULES: &[&Rule] = &[&MIXED_ADDRESS_FAMILIES, &NOT_NETS_EVERYTHING];

const MIXED_ADDRESS_FAMILIES: Rule = Rule {
    code: "mixed-address-families",
    summary: "A rule has both IPv4 and IPv6 ranges, or ranges of another family than its `ipVersion`.",
    explanation: "A packet has one family, and Calico wants all of a rule's `nets` and `notNets`, on both sides, to \
                  agree on it. Write a rule for each family, or put the ranges in a network set, which may hold both.",
    fires: ingress!("action: Allow", "source: {nets: [192.0.2.0/24, '2001:db8::/64']}"),
    passes: ingress!("action: Allow", "source: {nets: [192.0.2.0/24, 198.51.100.0/24]}"),
    check: Check::Resource(Kind::POLICIES, mixed_address_families),
    ..CALICO_ERROR
};

fn mixed_address_families(resource: &Resource, report: &mut Report) {
    for rule in &resource.rules {
        let Some((first, first_cidr)) = rule.cidrs().next() else { continue };
        let version = rule.field.get("ipVersion");
        let (family, set_by) = match version.as_i64().and_then(Family::from_version) {
            Some(family) => (family, &version),
            None => (first_cidr.family(), &first.field),
        };
        if let Some((entry, cidr)) = rule.cidrs().find(|(_, cidr)| cidr.family() != family) {
            report
                .add(
                    resource.document,
                    &entry.field,
                    format!("`{cidr}` is {}, but this rule is for {family}", cidr.family()),
                )
                .label(resource.document.place(set_by), format!("this makes it a rule for {family}"))
                .help("write one rule for each family");
        }
    }
}

const NOT_NETS_EVERYTHING: Rule = Rule {
    code: "not-nets-everything",
    summary: "`notNets` holds `0.0.0.0/0` or `::/0`.",
    explanation: "The rule could match no packet, so Calico refuses it. To keep a rule to one family, use `ipVersion`.",
    fires: ingress!("action: Allow", "source: {notNets: [0.0.0.0/0]}"),
    passes: ingress!("action: Allow", "source: {notNets: [10.0.0.0/8]}"),
    check: Check::Resource(Kind::POLICIES, not_nets_everything),
    ..CALICO_ERROR
};

fn not_nets_everything(resource: &Resource, report: &mut Report) {
    for (entry, cidr) in resource.rules.iter().flat_map(|rule| rule.cidrs()) {
        if entry.negated && cidr.prefix_len() == 0 {
            report
                .add(resource.document, &entry.field, format!("`notNets` with `{cidr}` leaves no address to match"))
                .help("remove the rule, or use `ipVersion` to keep it to one family");
        }
    }
}
