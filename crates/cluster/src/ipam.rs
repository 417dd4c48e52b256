//! The addresses that Calico has handed out of a pool, and the blocks that nodes hold in it.

use std::net::IpAddr;
use std::time::Duration;

use calicogen_core::STORAGE_API;
use calicogen_core::net::Cidr;

use serde_json::Value;

use crate::client::{Api, Filter, Resource, WriteOptions, concurrently};
use crate::error::{Error, Result, unless};
use crate::object::{Object, text};
use crate::pools;

/// The handle of the addresses that each block of a Windows node sets aside.
pub(crate) const RESERVED_FOR_WINDOWS: &str = "windows-reserved-ipam-handle";
/// How long an allocation that has already chosen the pool is given to finish.
const LAST_ALLOCATIONS: Duration = Duration::from_millis(500);

/// How many addresses of `range` are in use: by the blocks in `api_version`, or else by the pods themselves, since
/// other IPAM plugins keep no blocks.
pub(crate) async fn addresses_in_use(api: &Api, api_version: &'static str, range: Cidr) -> Result<usize> {
    let allocated = inside(api, &blocks(api_version), range).await?.iter().map(allocations).sum();
    if allocated > 0 {
        return Ok(allocated);
    }
    let pods = api.list(&Resource::PODS, Filter::default()).await?;
    let has_own_address = |pod: &&Value| {
        pod.at("/spec/hostNetwork") != true && !matches!(pod.text_at("/status/phase"), "Succeeded" | "Failed")
    };
    let entries = pods.iter().filter(has_own_address).flat_map(|pod| pod.list_at("/status/podIPs"));
    let addresses = entries.filter_map(|entry| text(&entry["ip"]).parse::<IpAddr>().ok());
    Ok(addresses.filter(|&address| range.contains_address(address)).count())
}

/// Deletes a pool of the storage group as calicoctl does: it is disabled, and its blocks are released first. If the
/// deletion fails, the pool is enabled again.
pub(crate) async fn delete_pool(api: &Api, resource: &Resource, pool: &Value) -> Result<()> {
    let was_enabled = pool.at("/spec/disabled") != true;
    if was_enabled {
        set(api, resource, pool, "/spec/disabled", true).await?;
        tokio::time::sleep(LAST_ALLOCATIONS).await;
    }
    let deleted = async {
        release_blocks(api, pool).await?;
        api.delete(resource, pool).await
    };
    let deleted = deleted.await;
    if deleted.is_err() && was_enabled {
        // The first failure is the one to report.
        let _ = enable(api, resource, pool).await;
    }
    deleted
}

async fn enable(api: &Api, resource: &Resource, pool: &Value) -> Result<()> {
    match api.get(resource, "", pool.name()).await?.filter(|live| live.uid() == pool.uid()) {
        Some(live) => set(api, resource, &live, "/spec", pool["spec"].clone()).await,
        None => Ok(()),
    }
}

/// Takes a pool's blocks from the nodes, which would otherwise go on announcing them. A block that still has addresses
/// in use stays, and belongs to no node.
async fn release_blocks(api: &Api, pool: &Value) -> Result<()> {
    let Some(range) = pools::range(&pool["spec"]) else { return Ok(()) };
    let block_resource = blocks(STORAGE_API);
    let affinity_resource = Resource::known(STORAGE_API, "BlockAffinity", "blockaffinities", false);
    let affinities = inside(api, &affinity_resource, range).await?;
    let mut held = inside(api, &block_resource, range).await?;
    held.retain(|block| !block.text_at("/spec/affinity").is_empty());

    for_each(&affinities, async |affinity| {
        set(api, &affinity_resource, affinity, "/spec/state", "pendingDeletion").await
    })
    .await?;
    for_each(&held, async |block| release(api, &block_resource, block).await).await?;
    for_each(&affinities, async |affinity| api.delete(&affinity_resource, affinity).await).await
}

async fn release(api: &Api, resource: &Resource, block: &Value) -> Result<()> {
    if allocations(block) > 0 {
        let mut released = block.clone();
        released.remove("/spec", "affinity");
        return api.update(resource, &released, WriteOptions::default()).await.map(drop).map_err(Error::from);
    }
    // The mark is refused if an address was taken meanwhile, and keeps Calico from taking one afterwards.
    set(api, resource, block, "/spec/deleted", true).await?;
    api.delete(resource, block).await
}

pub(crate) fn blocks(api_version: &'static str) -> Resource {
    Resource::known(api_version, "IPAMBlock", "ipamblocks", false)
}

/// The blocks, or the block affinities, that lie in `range`.
async fn inside(api: &Api, resource: &Resource, range: Cidr) -> Result<Vec<Value>> {
    let mut objects = unless(&[404], api.list(resource, Filter::default()).await)?;
    objects.retain(|object| pools::range(&object["spec"]).is_some_and(|block| range.contains(block)));
    Ok(objects)
}

/// Each taken slot of a block holds an index into its `attributes`.
fn allocations(block: &Value) -> usize {
    let taken = block.list_at("/spec/allocations").iter().filter_map(|slot| usize::try_from(slot.as_u64()?).ok());
    taken.filter(|&index| block["spec"]["attributes"][index]["handle_id"] != RESERVED_FOR_WINDOWS).count()
}

async fn set(api: &Api, resource: &Resource, live: &Value, pointer: &str, value: impl Into<Value>) -> Result<()> {
    let mut changed = live.clone();
    *changed.make(pointer) = value.into();
    api.update(resource, &changed, WriteOptions::default()).await.map(drop).map_err(Error::from)
}

async fn for_each(objects: &[Value], write: impl AsyncFn(&Value) -> Result<()>) -> Result<()> {
    concurrently(objects.iter().map(|object| write(object))).await.map(drop)
}
