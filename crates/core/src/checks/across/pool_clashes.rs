//! Pools against each other.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::calico::lookup::{own_pools, pools, split_by_source};
use crate::calico::net::Cidr;
use crate::calico::operator::Installation;
use crate::calico::project::Project;
use crate::calico::{Pool, PoolSource};
use crate::checks::check::{Check, ProjectReporter};
use crate::codes::{Layer, Severity, pools as codes};
use crate::text::wording::quoted;

pub(super) const CHECKS: &[Check] = &[
    Check::project(&codes::OVERLAPPING_POOLS, overlapping_pools),
    Check::project(&codes::POOL_DEFINED_TWICE, pool_defined_twice),
    Check::project(&codes::DEFAULT_POOL_BESIDE_OWN, default_pool_beside_own),
];

fn overlapping_pools(project: &Project, report: &mut ProjectReporter) {
    let pools = pools(project);
    let (listed, _) = split_by_source(&pools);

    // Two descriptions under one name are one pool, and other rules report them.
    let mut names = FxHashSet::default();
    let distinct = pools.iter().enumerate().filter(|(_, pool)| names.insert(pool.name(listed)));
    let mut by_address: Vec<(Cidr, usize)> =
        distinct.filter_map(|(position, pool)| Some((pool.cidr?, position))).collect();
    by_address.sort_by_key(|&(cidr, position)| (cidr.first(), cidr.prefix_len(), position));

    // CIDRs nest, so once they are sorted each pool need only be compared with the last outermost one.
    let mut outermost: Option<(Cidr, usize)> = None;
    for (cidr, position) in by_address {
        match outermost {
            Some((outer, other)) if outer.contains(cidr) => {
                report_overlap(&pools[position.min(other)], &pools[position.max(other)], report);
            }
            _ => outermost = Some((cidr, position)),
        }
    }
}

fn report_overlap(earlier: &Pool<'_>, later: &Pool<'_>, report: &mut ProjectReporter) {
    let other = earlier.cidr.map(|cidr| cidr.to_string()).unwrap_or_default();
    let message = format!("{later} overlaps {other} of {}", earlier.document.resource());
    let finding = report.add(later.document, later.path("cidr"), message);
    finding
        .label(earlier.document.place(earlier.path("cidr")), "the other pool")
        .help("give each pool a range of its own");
    if later.source != PoolSource::IpPool {
        finding.only_a_lint();
    }
}

fn pool_defined_twice(project: &Project, report: &mut ProjectReporter) {
    let pools = pools(project);
    let (listed, ip_pools) = split_by_source(&pools);
    if listed.is_empty() || ip_pools.is_empty() {
        return;
    }
    let by_name: FxHashMap<_, _> = listed.iter().filter_map(|pool| Some((pool.name(listed)?, pool))).collect();
    for pool in ip_pools {
        let Some(original) = by_name.get(pool.document.name()) else { continue };
        let Some(key) = first_difference(pool, original) else { continue };
        let message = format!("the operator manages the pool {}, with another `{key}`", quoted(pool.document.name()));
        let finding = report.add(pool.document, pool.path(key), message);
        finding.label(original.document.place(&original.field), "the Installation's pool");
        finding.help("describe the pool in one place only");
        if key == "cidr" {
            finding.layer(Layer::Operator).severity(Severity::Error);
        }
    }
}

/// The first field of the IPPool `pool` that says something else than `original`.
fn first_difference(pool: &Pool<'_>, original: &Pool<'_>) -> Option<&'static str> {
    let is_vxlan = |pool: &Pool<'_>| pool.encapsulation.is_some_and(|encapsulation| encapsulation.is_vxlan());
    let uses = |pool: &Pool<'_>| Pool::USES.map(|usage| pool.allows(usage));
    let differences = [
        ("cidr", pool.cidr.map(Cidr::masked) != original.cidr.map(Cidr::masked)),
        ("blockSize", pool.block_size() != original.block_size()),
        (if is_vxlan(pool) { "vxlanMode" } else { "ipipMode" }, pool.encapsulation != original.encapsulation),
        ("natOutgoing", pool.masquerades() != original.masquerades()),
        ("nodeSelector", pool.node_selector() != original.node_selector()),
        ("allowedUses", uses(pool) != uses(original)),
        ("assignmentMode", pool.is_manual() != original.is_manual()),
        ("disabled", pool.is_disabled() != original.is_disabled()),
        ("disableBGPExport", pool.disables_bgp_export() != original.disables_bgp_export()),
    ];
    differences.into_iter().find(|(_, differs)| *differs).map(|(key, _)| key)
}

fn default_pool_beside_own(project: &Project, report: &mut ProjectReporter) {
    if let Some(pool) = own_pools(project).find(|pool| pool.serves_by_default("Workload"))
        && let Some(installation) = Installation::in_force(project)
        && installation.leaves_pools_open()
        && installation.ipam() == "Calico"
    {
        let message = "without `ipPools`, the operator adds a default pool of its own on a fresh cluster";
        report
            .add(installation.document, "spec.calicoNetwork.ipPools", message)
            .label(pool.document.place(pool.path("cidr")), "a pool of yours")
            .help("set `calicoNetwork.ipPools: []` to have only your IPPools");
    }
}
