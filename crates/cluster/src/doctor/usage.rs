//! How much of each pool is in use, counted as `calicoctl ipam show` counts it.

use std::collections::BTreeMap;
use std::net::IpAddr;

use calicogen_core::Document;
use calicogen_core::calico::Pool;
use calicogen_core::net::Cidr;
use calicogen_policy::sets::Addresses;
use serde::Serialize;

use super::blocks::{Block, Holder};
use crate::object::Object;

/// One IP pool's addresses and blocks.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct PoolUsage {
    /// The IPPool's name.
    pub name: String,
    /// Its range.
    pub cidr: Cidr,
    /// Whether it hands out no new addresses.
    pub disabled: bool,
    /// How many addresses it has.
    pub size: u128,
    /// Those that Calico has handed out.
    pub allocated: u128,
    /// Those that an IPReservation covers, allocated or not.
    pub reserved: u128,
    /// Those that are neither allocated nor reserved.
    pub free: u128,
    /// Those that are allocated and that nothing uses, unless the user may not list what could.
    pub leaked: Option<usize>,
    /// How many blocks it has room for.
    pub blocks: u128,
    /// How many of them exist.
    pub blocks_claimed: usize,
    /// The nodes that it serves and that can get no more addresses, from it or any other pool.
    pub exhausted_nodes: Vec<String>,
}

impl PoolUsage {
    /// How much of what the pool can hand out is allocated, from 0 to 100.
    pub fn percent(&self) -> f64 {
        if self.free == 0 { 100.0 } else { 100.0 * self.allocated as f64 / (self.allocated as f64 + self.free as f64) }
    }
}

/// A live pool, and the room that is left in it.
pub(super) struct LivePool<'a> {
    pub(super) settings: Pool<'a>,
    pub(super) usage: PoolUsage,
    /// Whether it has an address that is free, or will be once it has cooled down.
    pub(super) has_room: bool,
    /// Whether a node can claim a block in it: a new one, or an empty one of another node.
    pub(super) has_spare_block: bool,
    /// Each block that a node holds: the node, and whether the block has room.
    pub(super) held: Vec<(&'a str, bool)>,
}

/// The pools of a cluster.
pub(super) struct LivePools<'a> {
    pub(super) all: Vec<LivePool<'a>>,
    by_first_address: BTreeMap<IpAddr, usize>,
}

impl<'a> LivePools<'a> {
    pub(super) fn new(pools: &'a [Document], blocks: &'a [Block], reserved: &Addresses) -> Self {
        let all: Vec<_> = pools.iter().filter_map(|pool| LivePool::unused(pool, reserved)).collect();
        let by_first_address = all.iter().enumerate().map(|(index, pool)| (pool.usage.cidr.first(), index)).collect();
        let mut pools = Self { all, by_first_address };
        let mut outside_blocks: Vec<u128> = pools.all.iter().map(|pool| pool.usage.free).collect();
        for block in blocks {
            if let Some(index) = pools.position(block.cidr.first()) {
                let usable = Addresses::of_nets([block.cidr.net()]).without(reserved);
                outside_blocks[index] = outside_blocks[index].saturating_sub(usable.size());
                pools.all[index].add(block, &usable);
            }
        }
        for (pool, outside_blocks) in pools.all.iter_mut().zip(outside_blocks) {
            pool.has_room |= outside_blocks > 0;
            pool.has_spare_block |= outside_blocks > 0;
        }
        pools
    }

    /// Which pool holds an address.
    pub(super) fn position(&self, address: IpAddr) -> Option<usize> {
        // Pools rarely overlap, so the nearest one nearly always is it.
        let mut nearest_first = self.by_first_address.range(..=address).rev().map(|(_, &index)| index);
        nearest_first.find(|&index| self.all[index].usage.cidr.contains_address(address))
    }
}

impl<'a> LivePool<'a> {
    fn unused(document: &'a Document, reserved: &Addresses) -> Option<Self> {
        let (settings, pool) = (Pool::of_ip_pool(document), &document.value);
        let cidr = settings.cidr?.masked();
        let addresses = Addresses::of_nets([cidr.net()]);
        let (size, reserved) = (addresses.size(), addresses.intersection(reserved).size());
        let bits_of_blocks = u32::try_from(settings.block_size()? - i64::from(cidr.prefix_len())).unwrap_or(0);
        let usage = PoolUsage {
            name: document.name().to_owned(),
            cidr,
            disabled: settings.is_disabled()
                || pool.is_being_deleted()
                || pool.condition("Allocatable")["status"] == "False",
            size,
            allocated: 0,
            reserved,
            free: size - reserved,
            leaked: None,
            blocks: 2u128.saturating_pow(bits_of_blocks),
            blocks_claimed: 0,
            exhausted_nodes: Vec::new(),
        };
        Some(Self { settings, usage, has_room: false, has_spare_block: false, held: Vec::new() })
    }

    /// `usable` are the block's addresses that are not reserved.
    fn add(&mut self, block: &'a Block, usable: &Addresses) {
        let taken = || block.allocations.iter().filter(|allocation| usable.contains(allocation.address));
        let has_room = (taken().filter(|taken| taken.holder != Holder::Nobody).count() as u128) < usable.size();
        let is_empty = block.allocations.iter().all(|taken| matches!(taken.holder, Holder::Windows | Holder::Nobody));
        self.usage.allocated += block.allocations.len() as u128;
        self.usage.free = self.usage.free.saturating_sub(taken().count() as u128);
        self.usage.blocks_claimed += 1;
        self.has_room |= has_room;
        self.has_spare_block |= has_room && is_empty;
        self.held.extend(block.node.as_deref().map(|node| (node, has_room)));
    }

    /// Whether pods get addresses from it without asking for it by name.
    pub(super) fn serves_pods(&self) -> bool {
        !self.usage.disabled && self.settings.serves_by_default("Workload")
    }

    /// "the pool `pods` (10.48.0.0/16)", for messages.
    pub(super) fn describe(&self) -> String {
        format!("the pool `{}` ({})", self.usage.name, self.usage.cidr)
    }
}
