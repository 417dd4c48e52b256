//! Calico's record of the addresses that it has handed out. See libcalico-go/lib/ipam.

use std::net::IpAddr;

use calicogen_core::Kind;
use calicogen_core::net::Cidr;
use calicogen_policy::sets::Addresses;
use serde_json::Value;

use crate::client::Filter;
use crate::error::Result;
use crate::ipam::{self, RESERVED_FOR_WINDOWS};
use crate::lister::Lister;
use crate::object::{Object, text};
use crate::pools;
use crate::survey::crd_api;

/// How many blocks a node may hold if `maxBlocksPerHost` is not set.
const DEFAULT_BLOCK_LIMIT: usize = 20;

/// An IPAMBlock.
pub(super) struct Block {
    pub(super) cidr: Cidr,
    /// The node that has claimed it.
    pub(super) node: Option<String>,
    pub(super) allocations: Vec<Allocation>,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Allocation {
    pub(super) address: IpAddr,
    pub(super) holder: Holder,
}

/// Whom an address was handed out to.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Holder {
    /// `NAMESPACE/NAME`.
    Pod(String),
    /// A KubeVirt machine keeps its address while it is stopped.
    VirtualMachine,
    /// Each block of a Windows node sets four addresses aside.
    Windows,
    /// The address has been released, and waits out `ipCooldownSeconds`.
    Nobody,
    /// A tunnel, a load balancer or anything else, by the allocation's handle.
    Other(String),
}

/// What decides, beside the pools, which addresses a node can get.
pub(super) struct Limits {
    pub(super) reserved: Addresses,
    /// Whether nodes may not borrow from each other's blocks.
    pub(super) strict_affinity: bool,
    /// How many blocks a node may claim.
    pub(super) blocks_per_node: usize,
}

pub(super) async fn list(lister: &Lister<'_>) -> Result<Option<Vec<Block>>> {
    lister.list(&ipam::blocks(crd_api(lister.calico)), Filter::default(), |block| Block::of(&block["spec"])).await
}

impl Block {
    fn of(spec: &Value) -> Option<Self> {
        let cidr = pools::range(spec).filter(|_| spec["deleted"] != true)?;
        let allocation = |(ordinal, slot): (u32, &Value)| {
            let holder = Holder::of(&spec["attributes"][usize::try_from(slot.as_u64()?).ok()?]);
            let address = match cidr.first() {
                IpAddr::V4(first) => IpAddr::V4(first.to_bits().checked_add(ordinal)?.into()),
                IpAddr::V6(first) => IpAddr::V6(first.to_bits().checked_add(ordinal.into())?.into()),
            };
            cidr.contains_address(address).then_some(Allocation { address, holder })
        };
        Some(Self {
            cidr,
            node: text(&spec["affinity"]).strip_prefix("host:").map(str::to_owned),
            allocations: (0..).zip(spec.list_at("/allocations")).filter_map(allocation).collect(),
        })
    }
}

impl Holder {
    fn of(attributes: &Value) -> Self {
        let (handle, owner) = (text(&attributes["handle_id"]), &attributes["secondary"]);
        if !attributes["releasedAt"].is_null() {
            Self::Nobody
        } else if handle.eq_ignore_ascii_case(RESERVED_FOR_WINDOWS) {
            Self::Windows
        } else if owner["vmi-name"].is_string() || handle.contains(".vmi.") {
            Self::VirtualMachine
        } else if let Some(pod) = owner["pod"].as_str() {
            Self::Pod(format!("{}/{pod}", text(&owner["namespace"])))
        } else {
            Self::Other(handle.to_owned())
        }
    }
}

impl Limits {
    /// Where the configuration may not be read, the limits are those that keep no node from an address.
    pub(super) async fn read(lister: &Lister<'_>) -> Result<Self> {
        let reservations = lister.of_kind(Kind::IPReservation).await?.unwrap_or_default();
        let ranges = reservations.iter().flat_map(|reservation| reservation.list_at("/spec/reservedCIDRs"));
        let reserved = Addresses::of_nets(ranges.filter_map(|net| Some(Cidr::parse_or_address(text(net)).ok()?.net())));
        let Some(configurations) = lister.of_kind(Kind::IPAMConfiguration).await? else {
            return Ok(Self { reserved, strict_affinity: false, blocks_per_node: usize::MAX });
        };
        let spec = configurations.iter().find(|found| found.name() == "default").map_or(&Value::Null, |it| &it["spec"]);
        let blocks_per_node = match spec["maxBlocksPerHost"].as_u64() {
            _ if spec["autoAllocateBlocks"] == false => 0,
            None | Some(0) => DEFAULT_BLOCK_LIMIT,
            Some(limit) => limit.try_into().unwrap_or(usize::MAX),
        };
        Ok(Self { reserved, strict_affinity: spec["strictAffinity"] == true, blocks_per_node })
    }
}
