//! How the `nets` and `notNets` of one rule go together.

use crate::calico::Resource;
use crate::calico::kind::Kind;
use crate::checks::check::{Check, Reporter};
use crate::codes::policies as codes;

pub(super) const CHECKS: &[Check] = &[
    Check::resource(&codes::MIXED_ADDRESS_FAMILIES, Kind::POLICIES, mixed_address_families),
    Check::resource(&codes::NOT_NETS_EVERYTHING, Kind::POLICIES, not_nets_everything),
];

fn mixed_address_families(resource: &Resource, report: &mut Reporter) {
    for rule in &resource.rules {
        let Some((first, first_cidr)) = rule.cidrs().next() else { continue };
        let version = rule.field.get("ipVersion");
        let (family, set_by) = match rule.ip_version {
            Some(family) => (family, &version),
            None => (first_cidr.family(), &first.field),
        };
        if let Some((entry, cidr)) = rule.cidrs().find(|(_, cidr)| cidr.family() != family) {
            report
                .add(&entry.field, format!("`{cidr}` is {}, but this rule is for {family}", cidr.family()))
                .label_field(set_by, format!("this makes it a rule for {family}"))
                .help("write one rule for each family");
        }
    }
}

fn not_nets_everything(resource: &Resource, report: &mut Reporter) {
    for (entry, cidr) in resource.rules.iter().flat_map(|rule| rule.cidrs()) {
        if entry.negated && cidr.prefix_len() == 0 {
            report
                .add(&entry.field, format!("`notNets` with `{cidr}` leaves no address to match"))
                .help("remove the rule, or use `ipVersion` to keep it to one family");
        }
    }
}
