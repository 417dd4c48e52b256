//! IPPool.

use crate::calico::field::Field;
use crate::calico::kind::Kind;
use crate::calico::net::{AddressError, Cidr, CidrError, Family};
use crate::calico::{Pool, Resource};
use crate::checks::check::{Check, Reporter};
use crate::checks::pool_limits;
use crate::codes::{Layer, Release, pools as codes};
use crate::text::report::Finding;

pub(super) const CHECKS: &[Check] = &[
    Check::resource(&codes::POOL_LINK_LOCAL, POOLS, |pool, report| check_limit(pool, report, pool_limits::link_local)),
    Check::resource(&codes::POOL_BLOCK_SIZE, POOLS, |pool, report| check_limit(pool, report, pool_limits::block_size)),
    Check::resource(&codes::POOL_TOO_SMALL, POOLS, |pool, report| {
        check_limit(pool, report, pool_limits::room_for_a_block)
    }),
    Check::resource(&codes::POOL_TWO_ENCAPSULATIONS, POOLS, pool_two_encapsulations),
    Check::resource(&codes::POOL_IPV6_IPIP, POOLS, pool_ipv6_ipip),
    Check::resource(&codes::LOAD_BALANCER_POOL, POOLS, load_balancer_pool),
    Check::resource(&codes::TUNNEL_POOL_FOR_NAMESPACES, POOLS, tunnel_pool_for_namespaces),
];

const POOLS: &[Kind] = &[Kind::IPPool];

/// The pool's `cidr`, parsed as strictly as this release does: by the CRD from 3.33, and by Calico before.
pub(super) fn parse_cidr(pool: &Resource) -> Option<Result<Cidr, CidrError>> {
    let text = pool.spec.get("cidr").as_str()?;
    Some(match Cidr::parse_strict(text) {
        // Calico parses an IPv4-mapped range, and then finds its prefix too long for any block.
        Err(error @ CidrError::Address(AddressError::Mapped)) if !pool.spec.get("disabled").is_true() => Err(error),
        Err(_) if pool.release < Release::V3_33 => Cidr::parse(text),
        parsed => parsed,
    })
}

/// `ipipMode` or `vxlanMode`, if it is on.
fn encapsulation<'a>(pool: &Resource<'a>, key: &'a str) -> Option<Field<'a>> {
    Some(pool.spec.get(key)).filter(|mode| mode.is("Always") || mode.is("CrossSubnet"))
}

fn allowed_use<'a>(pool: &Resource<'a>, name: &str) -> Option<Field<'a>> {
    pool.spec.get("allowedUses").items().find(|entry| entry.is(name))
}

type Limit = for<'r> fn(&Pool<'_>, &'r mut Reporter) -> Option<&'r mut Finding>;

fn check_limit(resource: &Resource, report: &mut Reporter, limit: Limit) {
    let pool = Pool { cidr: parse_cidr(resource).and_then(Result::ok), ..Pool::of_ip_pool(resource.document) };
    if let Some(finding) = limit(&pool, report) {
        finding.layer(resource.crd_since(Release::V3_33));
    }
}

fn pool_two_encapsulations(pool: &Resource, report: &mut Reporter) {
    if let (Some(ipip), Some(vxlan)) = (encapsulation(pool, "ipipMode"), encapsulation(pool, "vxlanMode")) {
        report.clash(&vxlan, &ipip).layer(pool.crd_since(Release::V3_32)).help("set one of them to `Never`");
    }
}

fn pool_ipv6_ipip(pool: &Resource, report: &mut Reporter) {
    let is_ipv6 = match pool.release {
        // The CEL rule of this release only looks for a colon.
        Release::V3_32 => pool.spec.get("cidr").as_str().is_some_and(|text| text.contains(':')),
        _ => matches!(parse_cidr(pool), Some(Ok(cidr)) if cidr.family() == Family::V6),
    };
    if let Some(ipip) = encapsulation(pool, "ipipMode").filter(|_| is_ipv6) {
        report
            .add(&ipip, "IP-in-IP cannot carry an IPv6 pool")
            .layer(pool.crd_since(Release::V3_32))
            .help("use `vxlanMode` instead");
    }
}

fn load_balancer_pool(pool: &Resource, report: &mut Reporter) {
    let Some(load_balancer) = allowed_use(pool, "LoadBalancer") else { return };
    // Calico fills in an empty selector; the CRD's default fills in only an absent one.
    let narrows = |text: &str| text != "all()" && (!text.is_empty() || pool.release >= Release::V3_33);
    let selector = Some(pool.spec.get("nodeSelector")).filter(|field| field.as_str().is_some_and(narrows));
    let no_export = Some(pool.spec.get("disableBGPExport")).filter(Field::is_true);
    for (field, fault, since) in [
        (allowed_use(pool, "Workload").or(allowed_use(pool, "Tunnel")), "cannot have another use", Release::V3_32),
        (encapsulation(pool, "ipipMode"), "cannot be encapsulated", Release::V3_32),
        (encapsulation(pool, "vxlanMode"), "cannot be encapsulated", Release::V3_32),
        (selector, "needs `nodeSelector: all()`", Release::V3_33),
        (no_export, "must be exported over BGP", Release::V3_33),
    ] {
        if let Some(field) = field {
            report
                .add(&field, format!("a LoadBalancer pool {fault}"))
                .label_field(&load_balancer, "this makes it one")
                .layer(pool.crd_since(since));
        }
    }
}

fn tunnel_pool_for_namespaces(pool: &Resource, report: &mut Reporter) {
    let selector = pool.spec.get("namespaceSelector");
    let (layer, how) = match allowed_use(pool, "Tunnel") {
        _ if !selector.is_set() => return,
        Some(_) => (pool.crd_since(Release::V3_33), "lists"),
        None if !pool.spec.get("allowedUses").is_set() => (Layer::Calico, "by default includes"),
        None => return,
    };
    report
        .add(&selector, format!("this pool cannot have a `namespaceSelector`: `allowedUses` {how} Tunnel"))
        .layer(layer)
        .help("set `allowedUses: [Workload]`");
}
