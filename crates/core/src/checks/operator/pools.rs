//! The operator's checks on each of an Installation's pools.

use rustc_hash::FxHashMap;

use super::shared::{cni_in_words, value_or_default};
use crate::calico::Pool;
use crate::calico::net::{Cidr, Family};
use crate::calico::operator::Installation;
use crate::checks::check::{Check, Reporter};
use crate::checks::pool_limits;
use crate::codes::{Release, installation_pools as codes};
use crate::text::wording::quoted;

pub(super) const CHECKS: &[Check] = &[
    Check::pool(&codes::INVALID_CIDR, invalid_cidr),
    Check::installation(&codes::REPEATED_POOL, repeated_pool),
    Check::pool(&codes::INVALID_BLOCK_SIZE, |_, pool, report| _ = pool_limits::block_size(pool, report)),
    Check::pool(&codes::SMALLER_THAN_BLOCK, |_, pool, report| _ = pool_limits::room_for_a_block(pool, report)),
    Check::pool(&codes::LOAD_BALANCER_POOL, load_balancer_pool),
    Check::pool(&codes::SELECTOR_WITH_CLOUD_CNI, selector_with_cloud_cni),
];

fn invalid_cidr(_: &Installation<'_>, pool: &Pool<'_>, report: &mut Reporter) {
    let Some(text) = pool.field.get("cidr").as_str() else { return };
    let message = match Cidr::parse(text) {
        Err(error) => format!("{} is not a CIDR: {error}", quoted(text)),
        // The operator gives such a pool the defaults of IPv4 and then the checks of IPv6.
        Ok(cidr) if cidr.family() == Family::V4 && text.contains(':') => {
            format!("the operator cannot use an IPv4 range in IPv6 notation; write it as `{cidr}`")
        }
        Ok(_) => return,
    };
    report.add(pool.path("cidr"), message);
}

fn repeated_pool(installation: &Installation<'_>, report: &mut Reporter) {
    let pools = installation.pools();
    let (mut by_range, mut by_name) = (FxHashMap::default(), FxHashMap::default());
    for pool in &pools {
        let range = pool.field.get("cidr").as_str().filter(|_| pool.cidr.is_some());
        if let Some(earlier) = range.and_then(|range| by_range.insert(range, pool)) {
            report
                .add(pool.path("cidr"), format!("{pool} is listed twice"))
                .label_field(earlier.path("cidr"), "listed here too");
        } else if let Some(name) = pool.name(&pools)
            && let Some(earlier) = by_name.insert(name.clone(), pool)
        {
            report
                .add(pool.path("name"), format!("two pools are named {}", quoted(&name)))
                .label_field(earlier.path("name"), "the other one")
                .help("give each pool a name of its own");
        }
    }
}

fn load_balancer_pool(installation: &Installation<'_>, pool: &Pool<'_>, report: &mut Reporter) {
    if !pool.allows("LoadBalancer") {
        return;
    }
    let mut refuse = |key, fault: &str, help: &str| {
        report.add(pool.path(key), format!("a pool for load balancers {fault}")).help(help);
    };
    if pool.allows("Workload") || pool.allows("Tunnel") {
        return refuse("allowedUses", "can have no other use", "list one pool for pods and another for load balancers");
    }
    if pool.node_selector() != "all()" {
        refuse("nodeSelector", "must select `all()` nodes", "leave `nodeSelector` out");
    }
    if let Some(encapsulation) = pool.tunnel() {
        let encapsulation = value_or_default(&pool.field.get("encapsulation"), encapsulation);
        refuse("encapsulation", &format!("cannot use {encapsulation}"), "write `encapsulation: None`");
    }
    if pool.disables_bgp_export() {
        refuse("disableBGPExport", "must be exported over BGP", "leave `disableBGPExport` out");
    }
    if installation.release() == Release::V3_30 && pool.cidr.is_some() && !pool.masquerades() {
        refuse("natOutgoing", "must have `natOutgoing` Enabled in 3.30", "write `natOutgoing: Enabled`");
    }
}

fn selector_with_cloud_cni(installation: &Installation<'_>, pool: &Pool<'_>, report: &mut Reporter) {
    if pool.node_selector() != "all()" && installation.has_cloud_cni() {
        let message = format!("{}, which cannot pick a pool by node", cni_in_words(installation));
        report.add(pool.path("nodeSelector"), message).help("leave `nodeSelector` out");
    }
}
