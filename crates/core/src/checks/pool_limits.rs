//! The limits that hold for every pool. An IPPool and a pool of an Installation each have a rule for them, because
//! different parts object.

use std::net::{Ipv4Addr, Ipv6Addr};

use crate::calico::net::{Cidr, Family};
use crate::calico::{Pool, PoolSource, block_sizes, default_block_size};
use crate::checks::check::Reporter;
use crate::text::report::Finding;

/// The range must stay out of the link-local one.
pub(super) fn link_local<'r>(pool: &Pool<'_>, report: &'r mut Reporter) -> Option<&'r mut Finding> {
    let cidr = pool.cidr?;
    let link_local = match cidr.family() {
        Family::V4 => Cidr::new(Ipv4Addr::new(169, 254, 0, 0).into(), 16)?,
        Family::V6 => Cidr::new(Ipv6Addr::new(0xfe80, 0, 0, 0, 0, 0, 0, 0).into(), 10)?,
    };
    if !link_local.overlaps(cidr) {
        return None;
    }
    let message = format!("{pool} overlaps the link-local range {link_local}");
    let help = "choose a private range, such as one in 10.0.0.0/8 or fd00::/8";
    Some(report.add(pool.path("cidr"), message).help(help))
}

/// A block has at most 4096 addresses.
pub(super) fn block_size<'r>(pool: &Pool<'_>, report: &'r mut Reporter) -> Option<&'r mut Finding> {
    let (family, size) = (pool.family()?, pool.block_size()?);
    let sizes = block_sizes(family);
    if sizes.contains(&size) {
        return None;
    }
    let message = format!("an {family} `blockSize` is from {} to {}, not {size}", sizes.start(), sizes.end());
    let help =
        format!("it is a prefix length: the default, {}, gives blocks of 64 addresses", default_block_size(family));
    Some(report.add(pool.path("blockSize"), message).help(help))
}

/// The range must hold one block. Calico exempts a disabled pool, and the operator does not.
pub(super) fn room_for_a_block<'r>(pool: &Pool<'_>, report: &'r mut Reporter) -> Option<&'r mut Finding> {
    let (cidr, size) = (pool.cidr?, pool.block_size()?);
    let is_exempt = pool.source == PoolSource::IpPool && pool.is_disabled();
    if is_exempt || i64::from(cidr.prefix_len()) <= size || !block_sizes(cidr.family()).contains(&size) {
        return None;
    }
    let by_default = if pool.field.get("blockSize").is_present() { "" } else { ", the default size" };
    let message = format!("{pool} cannot hold one /{size} block{by_default}");
    let help = format!("use a larger range, or a `blockSize` of {} or more", cidr.prefix_len());
    Some(report.add(pool.path("cidr"), message).help(help))
}
