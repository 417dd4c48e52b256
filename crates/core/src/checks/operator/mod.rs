//! Checks about the Tigera operator's kinds: the Installation, its companions and the ImageSet.
//!
//! The operator defaults an Installation, checks it, defaults its pools, checks those, and then checks the whole again.
//! The checks read [`crate::operator::Installation`], which has the defaults, so one pass finds what either round would.

mod autodetection;
mod cni;
mod dataplane;
mod image_sets;
mod names;
mod numbers;
mod overrides;
mod pool_as_ip_pool;
mod pool_encapsulation;
mod pools;
mod quantity;
mod registry;
mod settings;
mod shared;

use super::check::Check;

/// The checks, in the order in which the operator would find their faults.
pub(super) const CHECKS: &[&[Check]] = &[
    names::CHECKS,
    numbers::CHECKS,
    cni::CHECKS,
    autodetection::CHECKS,
    dataplane::CHECKS,
    settings::CHECKS,
    overrides::CHECKS,
    pools::CHECKS,
    pool_encapsulation::CHECKS,
    pool_as_ip_pool::CHECKS,
    image_sets::CHECKS,
    registry::CHECKS,
];
