//! Checks that look at several resources together, or at a resource and what is known of the cluster.
//!
//! Each takes time in proportion to the input, or a sort of it. What the input does not define may exist in the
//! cluster already, so nothing that is merely missing is an error.

mod bgp;
mod clusters;
mod duplicates;
mod failsafes;
mod felix;
mod hosts;
mod ipam_annotations;
mod mtu;
mod namespace_labels;
mod pool_clashes;
mod pool_ranges;
mod pool_supply;
mod ranges;
mod references;
mod secrets;
mod services;
mod underlay;

use super::check::Check;

pub(super) const CHECKS: &[&[Check]] = &[
    duplicates::CHECKS,
    pool_clashes::CHECKS,
    pool_ranges::CHECKS,
    pool_supply::CHECKS,
    ipam_annotations::CHECKS,
    namespace_labels::CHECKS,
    underlay::CHECKS,
    references::CHECKS,
    secrets::CHECKS,
    bgp::CHECKS,
    felix::CHECKS,
    hosts::CHECKS,
    failsafes::CHECKS,
    mtu::CHECKS,
    services::CHECKS,
];
