//! Which pools are running out, and which nodes can get no more addresses.
//!
//! This follows `autoAssign` in libcalico-go/lib/ipam/ipam.go: a node uses its own blocks, then claims another, and only
//! then borrows from other nodes' blocks.

use std::collections::{BTreeMap, HashMap};

use calicogen_core::Severity;
use calicogen_core::calico::node::Node;
use calicogen_core::codes::health as rules;
use calicogen_core::net::Family;
use calicogen_core::selector::Selector;
use calicogen_core::wording::counted;

use super::blocks::Limits;
use super::findings::{Findings, some_of};
use super::usage::{LivePool, LivePools};

/// The share of a pool, in percent, above which it is reported if the user names none.
const NEARLY_FULL: f64 = 80.0;

/// Why a node's next pod does not get an address from a block of the node's own.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Shortage {
    PoolsFull,
    BlockLimit,
    MayNotBorrow,
    NoPool,
    Borrows,
}

pub(super) fn check_pools(pools: &LivePools<'_>, fail_above: Option<f64>, findings: &mut Findings) {
    let is_fallback = |pool: &&LivePool<'_>| {
        pool.serves_pods() && pool.has_room && !pool.settings.field.get("namespaceSelector").is_set()
    };
    let with_room: Vec<Family> = pools.all.iter().filter(is_fallback).map(|pool| pool.usage.cidr.family()).collect();
    for pool in pools.all.iter().filter(|pool| !pool.usage.disabled && !pool.settings.is_idle()) {
        let (usage, resource) = (&pool.usage, Some(pool.settings.document.resource()));
        let family = usage.cidr.family();
        let is_above_limit = fail_above.is_some_and(|limit| usage.percent() > limit);
        let help = "add a pool; Calico cannot enlarge one";
        if !pool.has_room && pool.serves_pods() && !with_room.contains(&family) {
            let message = format!("{} is full, and no other has {family} addresses for new pods", pool.describe());
            findings.add(&rules::POOL_EXHAUSTED, resource, message, help);
        } else if is_above_limit || usage.percent() > NEARLY_FULL {
            let limit = fail_above.filter(|_| is_above_limit).map(|limit| format!(", above the limit of {limit}%"));
            let message = format!(
                "{} is {}% full{}: {} allocated, {} free",
                pool.describe(),
                (usage.percent() * 10.0).floor() / 10.0,
                limit.unwrap_or_default(),
                usage.allocated,
                usage.free
            );
            findings.add(&rules::POOL_NEARLY_FULL, resource, message, help).severity =
                if is_above_limit { Severity::Error } else { Severity::Warning };
        }
    }
}

pub(super) fn check_nodes(pools: &mut LivePools<'_>, nodes: &[&Node], limits: &Limits, findings: &mut Findings) {
    for family in [Family::V4, Family::V6] {
        let mut short: BTreeMap<Shortage, Vec<&str>> = BTreeMap::new();
        for (node, shortage, serving) in shortages(&pools.all, family, nodes, limits) {
            short.entry(shortage).or_default().push(&node.name);
            if shortage != Shortage::Borrows {
                serving.into_iter().for_each(|index| pools.all[index].usage.exhausted_nodes.push(node.name.clone()));
            }
        }
        short.into_iter().for_each(|(shortage, nodes)| report(shortage, &nodes, family, limits, findings));
    }
}

/// Each node that is short of addresses, with the indices of the pools that serve it.
fn shortages<'n>(
    pools: &[LivePool<'_>],
    family: Family,
    nodes: &[&'n Node],
    limits: &Limits,
) -> Vec<(&'n Node, Shortage, Vec<usize>)> {
    let mut for_pods = Vec::new();
    let mut held: HashMap<&str, Vec<(usize, bool)>> = HashMap::new();
    for (index, pool) in pools.iter().enumerate().filter(|(_, pool)| pool.usage.cidr.family() == family) {
        for_pods.extend(pool.serves_pods().then(|| (index, Selector::parse(pool.settings.node_selector()).ok())));
        pool.held.iter().for_each(|&(node, has_room)| held.entry(node).or_default().push((index, has_room)));
    }
    let shortage = |&node: &&'n Node| {
        let selecting = for_pods.iter().filter(|(_, selector)| selector.as_ref().is_none_or(|it| node.matches(it)));
        let serving: Vec<usize> = selecting.map(|&(index, _)| index).collect();
        let own = || held.get(node.name.as_str()).into_iter().flatten().filter(|(pool, _)| serving.contains(pool));
        let any = |test: fn(&LivePool<'_>) -> bool| serving.iter().any(|&index| test(&pools[index]));
        let shortage = match () {
            () if for_pods.is_empty() || own().any(|&(_, has_room)| has_room) => return None,
            () if serving.is_empty() => Shortage::NoPool,
            () if !any(|pool| pool.has_room) => Shortage::PoolsFull,
            () if own().count() >= limits.blocks_per_node => Shortage::BlockLimit,
            () if any(|pool| pool.has_spare_block) => return None,
            () if limits.strict_affinity => Shortage::MayNotBorrow,
            () => Shortage::Borrows,
        };
        Some((node, shortage, serving))
    };
    nodes.iter().filter_map(shortage).collect()
}

fn report(shortage: Shortage, nodes: &[&str], family: Family, limits: &Limits, findings: &mut Findings) {
    let (cause, help) = match shortage {
        Shortage::PoolsFull => ("every pool that selects them is full".to_owned(), "add a pool that selects them"),
        Shortage::BlockLimit if limits.blocks_per_node == 0 => {
            ("they may claim no block".to_owned(), "set `autoAllocateBlocks` in the IPAMConfiguration")
        }
        Shortage::BlockLimit => (
            format!("they have filled the {} that a node may hold", counted(limits.blocks_per_node, "block")),
            "raise `maxBlocksPerHost` in the IPAMConfiguration, or add a pool with larger blocks",
        ),
        Shortage::MayNotBorrow => (
            "every block is claimed, and `strictAffinity` forbids borrowing".to_owned(),
            "add a pool that selects them",
        ),
        Shortage::NoPool => {
            ("no automatic pool selects them".to_owned(), "label them, or widen a pool's `nodeSelector`")
        }
        Shortage::Borrows => ("every block is claimed".to_owned(), "add a pool that selects them"),
    };
    let (rule, outcome) = match shortage {
        Shortage::Borrows => (&rules::NODE_BORROWS_ADDRESSES, "must borrow"),
        _ => (&rules::NODE_WITHOUT_ADDRESSES, "can get no more"),
    };
    let count = counted(nodes.len(), "node");
    let message = format!("{count} ({}) {outcome} {family} addresses: {cause}", some_of(nodes));
    let finding = findings.add(rule, None, message, help);
    if shortage == Shortage::NoPool {
        // Their pods may all name a pool, or use the node's network.
        finding.severity = Severity::Warning;
    }
}
