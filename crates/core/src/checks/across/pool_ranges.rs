//! Pools against the cluster's pod, Service and node ranges.

use super::ranges::Ranges;
use super::services;
use crate::calico::lookup::pools;
use crate::calico::net::Cidr;
use crate::calico::operator::Installation;
use crate::calico::project::Project;
use crate::calico::{Pool, PoolSource};
use crate::checks::check::{Check, ProjectReporter};
use crate::codes::pools as codes;
use crate::text::wording::listed;

pub(super) const CHECKS: &[Check] = &[
    Check::project(&codes::OUTSIDE_POD_RANGE, outside_pod_range),
    Check::project(&codes::OVERLAPS_SERVICES, |project, report| {
        report_overlaps(project, report, &services::ranges(project), |pool| !pool.is_idle(), "the Service range");
    }),
    Check::project(&codes::OVERLAPS_NODES, overlaps_nodes),
    Check::project(&codes::IN_RESERVED_RANGE, |project, report| {
        let reserved = ["0.0.0.0/8", "127.0.0.0/8", "224.0.0.0/4", "::/127", "ff00::/8"];
        let reserved = reserved.into_iter().flat_map(Cidr::parse).collect();
        report_overlaps(project, report, &reserved, |pool| !pool.is_disabled(), "the reserved range");
    }),
];

fn outside_pod_range(project: &Project, report: &mut ProjectReporter) {
    let declared = &project.settings.cluster.pod_cidrs;
    if declared.is_empty() {
        return;
    }
    let ranges: Ranges = declared.iter().copied().collect();
    let operator_checks = Installation::in_force(project).is_some_and(|installation| installation.has_calico_cni());
    for pool in pools(project) {
        let is_refused = pool.source == PoolSource::Listed && operator_checks;
        let matters = is_refused || (pool.source == PoolSource::IpPool && serves_pods(&pool));
        if !matters || pool.cidr.and_then(|cidr| ranges.containing(cidr)).is_some() {
            continue;
        }
        let message = format!("{pool} is not inside the cluster's pod range, {}", listed(declared, "or"));
        let finding = report.add(pool.document, pool.path("cidr"), message);
        if pool.allows("LoadBalancer") {
            finding.help("describe a pool for load balancers as an IPPool, which the operator does not compare");
        } else {
            finding.help("take the pool from the range that the cluster was created with");
        }
        if !is_refused {
            finding.only_a_lint();
        }
    }
}

fn serves_pods(pool: &Pool<'_>) -> bool {
    pool.serves("Workload") || pool.serves("Tunnel")
}

/// Reports each pool that `matters` and shares addresses with `ranges`, which `name` describes.
fn report_overlaps(
    project: &Project,
    report: &mut ProjectReporter,
    ranges: &Ranges,
    matters: fn(&Pool<'_>) -> bool,
    name: &str,
) {
    if ranges.is_empty() {
        return;
    }
    for pool in pools(project).into_iter().filter(matters) {
        if let Some(range) = pool.cidr.and_then(|cidr| ranges.overlapping(cidr)) {
            let help = match pool.source {
                PoolSource::Implied => "list a pool with another range under `calicoNetwork.ipPools`",
                _ => "give the pool a range that nothing else uses",
            };
            report.add(pool.document, pool.path("cidr"), format!("{pool} overlaps {name} {range}")).help(help);
        }
    }
}

fn overlaps_nodes(project: &Project, report: &mut ProjectReporter) {
    let declared = &project.settings.cluster.node_cidrs;
    let nodes = match Installation::in_force(project) {
        Some(installation) if installation.has_cloud_cni() => return,
        Some(installation) if declared.is_empty() => searched_ranges(project, &installation),
        _ => declared.iter().copied().collect(),
    };
    report_overlaps(project, report, &nodes, serves_pods, "the node range");
}

/// The ranges in which the nodes look for their addresses, where they lie inside a pool that someone wrote. A wider one
/// says little about where the nodes are.
fn searched_ranges(project: &Project, installation: &Installation<'_>) -> Ranges {
    let written: Ranges =
        pools(project).iter().filter(|pool| pool.source != PoolSource::Implied).filter_map(|pool| pool.cidr).collect();
    ["calicoNetwork.nodeAddressAutodetectionV4.cidrs", "calicoNetwork.nodeAddressAutodetectionV6.cidrs"]
        .into_iter()
        .flat_map(|keys| installation.overlaid(keys).1.items())
        .filter_map(|entry| Cidr::parse(entry.as_str()?).ok())
        .filter(|&range| written.containing(range).is_some())
        .collect()
}
