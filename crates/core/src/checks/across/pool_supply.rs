//! Whether the pools, taken together, give pods and nodes the addresses that they need.

use super::ranges::Ranges;
use crate::calico::Pool;
use crate::calico::kind::Kind;
use crate::calico::lookup::pools;
use crate::calico::net::{Cidr, Family};
use crate::calico::operator::Installation;
use crate::calico::project::Project;
use crate::checks::check::{Check, ProjectReporter};
use crate::codes::pools as codes;

pub(super) const CHECKS: &[Check] = &[
    Check::project(&codes::NO_USABLE_POOL, no_usable_pool),
    Check::project(&codes::POOL_OF_ONE_BLOCK, pool_of_one_block),
    Check::project(&codes::RESERVATION_OUTSIDE_POOLS, reservation_outside_pools),
];

/// The Installation in force, if it lists pools, or says that it has none, for Calico's IPAM.
fn installation_with_pools(project: &Project) -> Option<Installation<'_>> {
    Installation::in_force(project)
        .filter(|installation| installation.ipam() == "Calico" && !installation.leaves_pools_open())
}

fn no_usable_pool(project: &Project, report: &mut ProjectReporter) {
    let Some(installation) = installation_with_pools(project) else { return };
    let (list, pools) = (installation.field("calicoNetwork.ipPools"), pools(project));
    // A pool that cannot be read, or has a use that does not exist, has been reported already.
    let has_known_use = |pool: &&Pool<'_>| Pool::USES.iter().any(|usage| pool.allows(usage));
    let written = list.as_list().len() + project.of_kind(Kind::IPPool).count();
    if pools.iter().filter(has_known_use).count() < written {
        return;
    }

    let for_pods: Vec<_> = pools.iter().filter(|pool| pool.serves_by_default("Workload")).collect();
    let mut declared = project.settings.cluster.pod_cidrs.iter().map(|&range| Cidr::from(range));
    let unserved = declared.find(|range| !for_pods.iter().any(|pool| pool.family() == Some(range.family())));
    let is_ipv4 = |pool: &Pool<'_>| pool.family() == Some(Family::V4);
    if for_pods.is_empty() {
        report
            .add(installation.document, list, "no pool in the input hands out addresses to pods")
            .help("add a pool that is enabled, automatic and open to `Workload`, unless the cluster has one already");
    } else if let Some(range) = unserved {
        let message =
            format!("the cluster declares the pod range {range}, and no pool gives pods {} addresses", range.family());
        report.add(installation.document, list, message).help("add a pool inside that range");
    } else if let Some(pool) = for_pods.iter().find(|pool| is_ipv4(pool) && pool.tunnel().is_some())
        && !pools.iter().any(|pool| is_ipv4(pool) && pool.serves("Tunnel"))
    {
        report
            .add(pool.document, pool.path("allowedUses"), "no pool in the input gives the nodes their tunnel addresses")
            .help("add `Tunnel` to `allowedUses`");
    }
}

fn pool_of_one_block(project: &Project, report: &mut ProjectReporter) {
    // Only Calico's IPAM has blocks.
    if Installation::in_force(project).is_some_and(|installation| installation.ipam() != "Calico") {
        return;
    }
    let pools = pools(project);
    for family in Family::BOTH {
        let mut for_pods =
            pools.iter().filter(|pool| pool.family() == Some(family) && pool.serves_by_default("Workload"));
        if let (Some(pool), None) = (for_pods.next(), for_pods.next())
            && pool.block_size() == pool.cidr.map(|cidr| i64::from(cidr.prefix_len()))
            && pool.node_selector() == "all()"
            && !pool.field.get("namespaceSelector").is_set()
        {
            let key = if pool.field.get("blockSize").is_present() { "blockSize" } else { "cidr" };
            report
                .add(
                    pool.document,
                    pool.path(key),
                    format!("{pool} is a single block, which the first node will claim"),
                )
                .help("use a larger range, or a higher `blockSize`, so that each node can have a block");
        }
    }
}

fn reservation_outside_pools(project: &Project, report: &mut ProjectReporter) {
    let mut reservations = project.of_kind(Kind::IPReservation).peekable();
    if reservations.peek().is_none() || installation_with_pools(project).is_none() {
        return;
    }
    let ranges: Ranges = pools(project).iter().filter_map(|pool| pool.cidr).collect();
    for reservation in reservations.filter(|_| !ranges.is_empty()) {
        for entry in reservation.spec().get("reservedCIDRs").items() {
            let reserved = entry.as_str().and_then(|text| Cidr::parse_or_address(text).ok());
            if let Some(reserved) = reserved.filter(|&reserved| ranges.overlapping(reserved).is_none()) {
                report.add(
                    reservation,
                    entry,
                    format!("{reserved} is in none of the pools, so reserving it does nothing"),
                );
            }
        }
    }
}
