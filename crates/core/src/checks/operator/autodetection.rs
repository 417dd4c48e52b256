//! How each node finds its own address.

use super::shared::check_cidrs;
use crate::calico::Pool;
use crate::calico::field::Field;
use crate::calico::go::check_regex;
use crate::calico::kind::Kind;
use crate::calico::net::{Cidr, Family, parse_address};
use crate::calico::operator::Installation;
use crate::calico::project::Project;
use crate::checks::check::{Check, ProjectReporter, Reporter};
use crate::codes::{Layer, Release, installation as codes};
use crate::text::wording::{listed, quoted};

pub(super) const CHECKS: &[Check] = &[
    Check::installation(&codes::SEVERAL_METHODS, several_methods),
    Check::installation(&codes::INVALID_AUTODETECTION_CIDR, invalid_autodetection_cidr),
    Check::project(&codes::BPF_WITHOUT_IPV6_AUTODETECTION, bpf_without_ipv6_autodetection),
    Check::project(&codes::AUTODETECTION_FINDS_NOTHING, autodetection_finds_nothing),
];

fn by_family<'a>(installation: &Installation<'a>) -> impl Iterator<Item = (Family, Field<'a>)> {
    let network = installation.field("calicoNetwork");
    [(Family::V4, "nodeAddressAutodetectionV4"), (Family::V6, "nodeAddressAutodetectionV6")]
        .into_iter()
        .map(move |(family, key)| (family, network.get(key)))
        .filter(|(_, field)| field.is_present())
}

/// The methods that are switched on. `firstFound: false` and an empty text or list are none.
fn methods(field: &Field<'_>) -> Vec<&'static str> {
    let is_on =
        |key: &&'static str| if *key == "firstFound" { field.get(key).is_true() } else { field.get(key).is_set() };
    ["firstFound", "kubernetes", "interface", "skipInterface", "canReach", "cidrs"].into_iter().filter(is_on).collect()
}

fn several_methods(installation: &Installation<'_>, report: &mut Reporter) {
    for (family, field) in by_family(installation) {
        let methods = methods(&field);
        if methods.len() > 1 {
            let methods = listed(methods.into_iter().map(quoted), "and");
            let message = format!("a node finds its {family} address by one method, but {methods} are set");
            let finding = report.add(field, message).help("keep one of them");
            if installation.release() < Release::V3_33 {
                finding.layer(Layer::Operator);
            }
        }
    }
}

fn invalid_autodetection_cidr(installation: &Installation<'_>, report: &mut Reporter) {
    for (_, field) in by_family(installation) {
        check_cidrs(&field.get("cidrs"), report);
    }
}

fn bpf_without_ipv6_autodetection(project: &Project, report: &mut ProjectReporter) {
    let is_ipv6 = |pool: &Pool<'_>| pool.family() == Some(Family::V6);
    for installation in Installation::all(project).filter(|installation| !installation.is_overlay()) {
        let field = installation.field("calicoNetwork.nodeAddressAutodetectionV6");
        if installation.dataplane() != "BPF" || field.is_present() || installation.leaves_pools_open() {
            continue;
        }
        let has_live_pool = || project.of_kind(Kind::IPPool).map(Pool::of_ip_pool).any(|pool| is_ipv6(&pool));
        if let Some(pool) = installation.pools().into_iter().find(is_ipv6).filter(|_| !has_live_pool()) {
            report
                .about(installation.document)
                .add(field, "BPF with an IPv6 pool needs `nodeAddressAutodetectionV6` written out")
                .label_field(pool.path("cidr"), "the IPv6 pool")
                .help("add `nodeAddressAutodetectionV6: {firstFound: true}`, or another method");
        }
    }
}

fn autodetection_finds_nothing(project: &Project, report: &mut ProjectReporter) {
    for installation in Installation::all(project) {
        for (family, field) in by_family(&installation) {
            let (at, fault) = match methods(&field).as_slice() {
                [] => (field.clone(), fault_of_no_method(&installation, family, &field)),
                ["cidrs"] => (field.get("cidrs"), fault_of_ranges(project, family, &field.get("cidrs"))),
                ["canReach"] => (field.get("canReach"), fault_of_target(family, &field.get("canReach"))),
                [key @ ("interface" | "skipInterface")] => (field.get(key), fault_of_patterns(&field.get(key))),
                _ => continue,
            };
            if let Some(fault) = fault {
                report.add(installation.document, at, fault);
            }
        }
    }
}

fn fault_of_no_method(installation: &Installation<'_>, family: Family, field: &Field<'_>) -> Option<String> {
    // `{}` is the documented way to set addresses by hand. Any other key is misspelled, and has been reported.
    let names_no_method = field.as_map()?.keys().eq(["firstFound"]);
    let has_pool = installation.pools().iter().any(|pool| pool.family() == Some(family) && pool.allows("Workload"));
    (names_no_method && has_pool && installation.has_calico_cni()).then(|| {
        format!("no method is switched on, so the nodes get no {family} address to route the {family} pool by")
    })
}

fn fault_of_ranges(project: &Project, family: Family, field: &Field<'_>) -> Option<String> {
    let ranges: Vec<Cidr> = field.items().map(|entry| Cidr::parse(entry.as_str()?).ok()).collect::<Option<_>>()?;
    if ranges.iter().all(|range| range.family() != family) {
        return Some(format!("none of these ranges is {family}, so no node finds its {family} address in them"));
    }
    let nodes = project.settings.cluster.node_cidrs.iter().map(|&nodes| Cidr::from(nodes));
    let nodes: Vec<Cidr> = nodes.filter(|nodes| nodes.family() == family).collect();
    let is_missed = !nodes.is_empty() && !nodes.iter().any(|&nodes| ranges.iter().any(|range| range.overlaps(nodes)));
    is_missed.then(|| format!("these ranges hold none of the nodes' addresses, which are in {}", listed(nodes, "and")))
}

fn fault_of_target(family: Family, field: &Field<'_>) -> Option<String> {
    let target = field.as_str()?;
    match parse_address(target) {
        Ok(address) if Family::of(address) != family => Some(format!("no {family} address has a route to {address}")),
        Err(_) if target.contains(['/', '=', ',', ' ']) => {
            Some(format!("`canReach` takes one address or host name, and {} is neither", quoted(target)))
        }
        _ => None,
    }
}

fn fault_of_patterns(field: &Field<'_>) -> Option<String> {
    field.as_str()?.split(',').map(str::trim).find_map(|pattern| {
        if pattern.contains('=') {
            Some(format!("no interface is named {}; write only the name or pattern", quoted(pattern)))
        } else if check_regex(pattern).is_err() {
            Some(format!("{} is not a regular expression; any run of characters is `.*`", quoted(pattern)))
        } else {
            None
        }
    })
}
