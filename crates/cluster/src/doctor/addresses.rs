//! The allocated addresses against those in use, as `calicoctl ipam check` compares them.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::net::IpAddr;

use calicogen_core::calico::node::Nodes;
use calicogen_core::codes::health as rules;
use calicogen_core::net::parse_address;
use calicogen_core::wording::counted;
use serde_json::Value;

use super::blocks::{self, Allocation, Block, Holder};
use super::findings::{Findings, some_of};
use super::pods::Pod;
use super::usage::LivePools;
use crate::error::Result;
use crate::lister::Lister;
use crate::object::{Object, text};

/// `blocks` must have been read before the pods, nodes and Services.
pub(super) async fn check(
    lister: &Lister<'_>,
    pools: &mut LivePools<'_>,
    blocks: &[Block],
    pods: &[Pod],
    nodes: &Nodes,
    services: Option<&[Value]>,
    findings: &mut Findings,
) -> Result<()> {
    let of_pods = pods.iter().flat_map(|pod| pod.addresses().iter().map(|&address| (address, pod.name.as_str())));
    let of_tunnels =
        nodes.iter().flat_map(|node| node.tunnel_addresses.iter().map(|&(_, address)| (address, node.name.as_str())));
    let in_use: HashMap<IpAddr, &str> = of_pods.chain(of_tunnels).collect();
    let starting: HashSet<&str> =
        pods.iter().filter(|pod| pod.addresses().is_empty()).map(|pod| pod.name.as_str()).collect();
    let balancers = services.map(load_balancers);

    let is_leaked = |Allocation { address, holder }: &&Allocation| match holder {
        _ if in_use.contains_key(address) => false,
        Holder::Pod(name) => !starting.contains(name.as_str()),
        Holder::Other(_) => balancers.as_ref().is_some_and(|balancers| !balancers.contains(address)),
        Holder::VirtualMachine | Holder::Windows | Holder::Nobody => false,
    };
    let mut leaked: Vec<&Allocation> = allocations(blocks).filter(is_leaked).collect();
    let is_in_open_pool = |address| pools.position(address).is_some_and(|index| !pools.all[index].usage.disabled);
    let mut unrecorded = in_use.clone();
    allocations(blocks).for_each(|allocation| _ = unrecorded.remove(&allocation.address));
    unrecorded.retain(|&address, _| is_in_open_pool(address));

    // Pods came and went while they were listed. A fault is one that the blocks show both before and after.
    if !leaked.is_empty() || !unrecorded.is_empty() {
        let later = blocks::list(lister).await?.unwrap_or_default();
        let later: HashSet<&Allocation> = allocations(&later).collect();
        leaked.retain(|allocation| later.contains(allocation));
        later.iter().for_each(|allocation| _ = unrecorded.remove(&allocation.address));
    }
    report_leaks(leaked, pools, findings);
    if !unrecorded.is_empty() {
        let users = BTreeMap::from_iter(unrecorded).into_iter().map(|(address, user)| format!("{address} ({user})"));
        let message = format!("Calico has no record of {} in use: {}", addresses(users.len()), some_of(users));
        let help = "restart those pods, or on a node calico-node, before the addresses are handed out again";
        findings.add(&rules::UNRECORDED_ADDRESS, None, message, help);
    }
    check_blocks_have_nodes(blocks, nodes, findings);
    Ok(())
}

fn allocations(blocks: &[Block]) -> impl Iterator<Item = &Allocation> {
    blocks.iter().flat_map(|block| &block.allocations)
}

fn addresses(count: usize) -> String {
    if count == 1 { "1 address".to_owned() } else { format!("{count} addresses") }
}

fn load_balancers(services: &[Value]) -> HashSet<IpAddr> {
    let entries = services.iter().flat_map(|service| service.list_at("/status/loadBalancer/ingress"));
    entries.filter_map(|entry| parse_address(text(&entry["ip"])).ok()).collect()
}

fn report_leaks(mut leaked: Vec<&Allocation>, pools: &mut LivePools<'_>, findings: &mut Findings) {
    leaked.sort_by_key(|allocation| allocation.address);
    let mut by_pool: BTreeMap<Option<usize>, Vec<&Allocation>> = BTreeMap::new();
    leaked.into_iter().for_each(|leak| by_pool.entry(pools.position(leak.address)).or_default().push(leak));
    for (index, pool) in pools.all.iter_mut().enumerate() {
        pool.usage.leaked = Some(by_pool.get(&Some(index)).map_or(0, Vec::len));
    }
    for (index, leaked) in by_pool {
        let pool = index.map(|index| &pools.all[index]);
        let place = pool.map_or_else(|| "a deleted pool".to_owned(), |pool| pool.describe());
        let shown = leaked.iter().map(|Allocation { address, holder }| match holder {
            Holder::Pod(name) | Holder::Other(name) if !name.is_empty() => format!("{address} (for {name})"),
            _ => address.to_string(),
        });
        let message = format!("{place} has {} allocated and not in use: {}", addresses(leaked.len()), some_of(shown));
        let help = "calico-kube-controllers frees those of pods after 15 minutes; release what stays with `calicoctl ipam \
                    release`";
        findings.add(&rules::LEAKED_ADDRESS, pool.map(|pool| pool.settings.document.resource()), message, help);
    }
}

fn check_blocks_have_nodes(blocks: &[Block], nodes: &Nodes, findings: &mut Findings) {
    let orphan = |block: &Block| {
        let node = block.node.as_deref().filter(|node| nodes.named(node).is_none())?;
        Some(format!("{} ({node})", block.cidr))
    };
    let orphans: Vec<String> = blocks.iter().filter_map(orphan).collect();
    if !orphans.is_empty() {
        let message = format!("nodes that are gone hold {}: {}", counted(orphans.len(), "block"), some_of(orphans));
        findings.add(&rules::BLOCK_WITHOUT_NODE, None, message, "see that calico-kube-controllers runs, and its log");
    }
}

/// Pods in a disabled pool or in none, and pods that share an address.
pub(super) fn check_pods(pools: &LivePools<'_>, pods: &[Pod], findings: &mut Findings) {
    let mut stranded: BTreeMap<Option<usize>, Vec<&str>> = BTreeMap::new();
    let mut first_with: HashMap<IpAddr, &str> = HashMap::new();
    let mut shared = Vec::new();
    for pod in pods.iter().filter(|pod| !pod.is_terminating) {
        for &address in pod.addresses() {
            let pool = pools.position(address);
            if pool.is_none_or(|index| pools.all[index].usage.disabled) {
                stranded.entry(pool).or_default().push(&pod.name);
            }
            let other = first_with.insert(address, &pod.name);
            shared.extend(other.map(|other| format!("{address} ({other} and {})", pod.name)));
        }
    }
    for (index, mut names) in stranded {
        names.dedup();
        let (count, names) = (counted(names.len(), "pod"), some_of(&names));
        if let Some(pool) = index.map(|index| &pools.all[index]) {
            let message = format!("{} is disabled, and still has {count}: {names}", pool.describe());
            let resource = Some(pool.settings.document.resource());
            findings.add(&rules::PODS_IN_DISABLED_POOL, resource, message, "restart them before the pool is deleted");
        } else {
            let message = format!("no pool holds the address of {count}: {names}");
            let help = "restart them, or bring their pool back as disabled";
            findings.add(&rules::PODS_OUTSIDE_POOLS, None, message, help);
        }
    }
    if !shared.is_empty() {
        let message = format!("pods share {}: {}", addresses(shared.len()), some_of(shared));
        findings.add(&rules::DUPLICATE_ADDRESS, None, message, "restart one pod of each pair");
    }
}
