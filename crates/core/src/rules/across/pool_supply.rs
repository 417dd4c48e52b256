//! Whether the pools, taken together, give pods and nodes the addresses that they need.

use std::net::IpAddr;

use super::pools;
use super::ranges::Ranges;
use crate::check::{Check, Report, Rule};
use crate::kind::Kind;
use crate::net::{Cidr, Family};
use crate::operator::{Encapsulation, Installation, Pool};
use crate::project::Project;
use crate::rules::operator::LINT;

pub(super) const RULES: &[&Rule] =
    &[&NO_USABLE_POOL, &POOL_OF_ONE_BLOCK, &POOL_WITHOUT_NAT, &RESERVATION_OUTSIDE_POOLS];

/// The Installation in force, if it lists pools, or says that it has none, for Calico's IPAM.
fn installation_with_pools(project: &Project) -> Option<Installation<'_>> {
    Installation::in_force(project)
        .filter(|installation| installation.ipam() == "Calico" && !installation.leaves_pools_open())
}

fn is_open_to(pool: &Pool<'_>, usage: &str) -> bool {
    pool.allows(usage) && !pool.is_disabled() && !pool.is_manual()
}

const NO_USABLE_POOL: Rule = Rule {
    code: "no-usable-pool",
    summary: "No pool in the input gives addresses to pods, or to the tunnel devices that they need.",
    explanation: "A pod gets its address from a pool that is enabled, automatic and open to `Workload`, one for \
                  each family in `cluster.pod_cidrs`. With IPIP or VXLAN over IPv4, each node needs one more from a \
                  pool open to `Tunnel`, or calico-node does not start. With no enabled pool at all, the operator \
                  waits and installs nothing. This is a warning because the cluster may have other pools.",
    fires: "installation:\n  calico_network:\n    ip_pools: [{cidr: 10.48.0.0/16, allowedUses: [Workload]}]\n",
    passes: "installation:\n  calico_network:\n    ip_pools: [{cidr: 10.48.0.0/16, allowedUses: [Workload, Tunnel]}]\n",
    check: Check::Project(no_usable_pool),
    ..LINT
};

fn no_usable_pool(project: &Project, report: &mut Report) {
    let Some(installation) = installation_with_pools(project) else { return };
    let (list, pools) = (installation.field("calicoNetwork.ipPools"), pools(project));
    // A pool that cannot be read, or has a use that does not exist, has been reported already.
    let has_known_use =
        |pool: &&Pool<'_>| ["Workload", "Tunnel", "LoadBalancer"].iter().any(|usage| pool.allows(usage));
    let written = list.as_list().len() + project.of_kind(Kind::IPPool).count();
    if pools.iter().filter(has_known_use).count() < written {
        return;
    }

    let needs_tunnel =
        |pool: &&Pool<'_>| pool.family() == Some(Family::V4) && is_open_to(pool, "Workload") && is_encapsulated(pool);
    let has_tunnel_pool =
        pools.iter().any(|pool| pool.family() == Some(Family::V4) && pool.allows("Tunnel") && !pool.is_disabled());
    let is_unserved =
        |range: &Cidr| !pools.iter().any(|pool| pool.family() == Some(range.family()) && is_open_to(pool, "Workload"));
    if !pools.iter().any(|pool| is_open_to(pool, "Workload")) {
        report
            .add(installation.document, list, "no pool in the input hands out addresses to pods")
            .help("add a pool that is enabled, automatic and open to `Workload`, unless the cluster has one already");
    } else if let Some(range) =
        project.settings.cluster.pod_cidrs.iter().map(|&range| Cidr::from(range)).find(is_unserved)
    {
        let message =
            format!("the cluster declares the pod range {range}, and no pool gives pods {} addresses", range.family());
        report.add(installation.document, list, message).help("add a pool inside that range");
    } else if let Some(pool) = pools.iter().find(needs_tunnel).filter(|_| !has_tunnel_pool) {
        report
            .add(pool.document, pool.path("allowedUses"), "no pool in the input gives the nodes their tunnel addresses")
            .help("add `Tunnel` to `allowedUses`");
    }
}

fn is_encapsulated(pool: &Pool<'_>) -> bool {
    pool.encapsulation.is_some_and(|encapsulation| encapsulation != Encapsulation::None)
}

const POOL_OF_ONE_BLOCK: Rule = Rule {
    code: "pool-of-one-block",
    summary: "The only pool for pods is exactly one block.",
    explanation: "`blockSize` is the share of one node, not the size of the pool. The first node claims the only \
                  block, and every other must borrow single addresses from it, each with a route of its own. With \
                  strict affinity, which Windows needs, they get none.",
    fires: "ip_pools:\n  pods: {cidr: 10.48.0.0/24, block_size: 24}\n",
    passes: "ip_pools:\n  pods: {cidr: 10.48.0.0/16, block_size: 24}\n",
    check: Check::Project(pool_of_one_block),
    ..LINT
};

fn pool_of_one_block(project: &Project, report: &mut Report) {
    let pools = pools(project);
    for family in [Family::V4, Family::V6] {
        let mut for_pods = pools.iter().filter(|pool| pool.family() == Some(family) && is_open_to(pool, "Workload"));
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

const POOL_WITHOUT_NAT: Rule = Rule {
    code: "pool-without-nat",
    summary: "An encapsulated IPPool with private addresses leaves `natOutgoing` out.",
    explanation: "An IPPool has no NAT by default, unlike a pool of the Installation. The network around an overlay has \
                  no route to its addresses unless a BGPPeer tells it, so the pods get no answers from outside the \
                  cluster. Write `natOutgoing: false` where that is meant.",
    fires: "ip_pools:\n  pods: {cidr: 10.48.0.0/16, vxlan_mode: Always}\n",
    passes: "ip_pools:\n  pods: {cidr: 10.48.0.0/16, vxlan_mode: Always, nat_outgoing: true}\n",
    check: Check::Project(pool_without_nat),
    ..LINT
};

fn pool_without_nat(project: &Project, report: &mut Report) {
    let is_private =
        |pool: &Pool<'_>| matches!(pool.cidr.map(Cidr::first), Some(IpAddr::V4(first)) if first.is_private());
    // An API server leaves `natOutgoing: false` out of what it returns.
    let is_silent = |pool: &Pool<'_>| {
        !pool.field.get("natOutgoing").is_present() && !pool.document.metadata().get("uid").is_present()
    };
    if project.of_kind(Kind::BGPPeer).any(|peer| peer.spec().get("peerIP").is_set()) {
        return;
    }
    for pool in project.of_kind(Kind::IPPool).map(Pool::of_ip_pool) {
        if is_silent(&pool)
            && is_private(&pool)
            && is_encapsulated(&pool)
            && pool.allows("Workload")
            && !pool.is_disabled()
        {
            report
                .add(
                    pool.document,
                    pool.path("natOutgoing"),
                    "without NAT, these pods get no answers from outside the cluster",
                )
                .help("set `natOutgoing: true`, or `false` if the network routes this range");
        }
    }
}

const RESERVATION_OUTSIDE_POOLS: Rule = Rule {
    code: "reservation-outside-pools",
    summary: "An IPReservation holds back addresses that no pool in the input has.",
    explanation: "A reservation only keeps Calico's IPAM from handing out addresses of its own pools, so this entry \
                  does nothing. It is checked when the input has an Installation that lists its pools.",
    fires: "installation:\n  calico_network:\n    ip_pools: [{cidr: 10.48.0.0/16}]\n\
            ip_reservations:\n  gateways: {reserved_cidrs: [10.84.0.0/28]}\n",
    passes: "installation:\n  calico_network:\n    ip_pools: [{cidr: 10.48.0.0/16}]\n\
             ip_reservations:\n  gateways: {reserved_cidrs: [10.48.0.0/28]}\n",
    check: Check::Project(reservation_outside_pools),
    ..LINT
};

fn reservation_outside_pools(project: &Project, report: &mut Report) {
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
