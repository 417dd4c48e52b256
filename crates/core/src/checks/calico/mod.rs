//! The checks of one projectcalico.org resource: the CEL rules of its CRD, Calico's own validator, and lints.
//!
//! Calico has been moving checks from its validator into CEL, release by release. A fault keeps one code throughout;
//! [`crate::calico::Resource::crd_since`] gives each finding the layer that objects first in the release at hand.

mod addresses;
mod bgp_configuration;
mod bgp_filters;
mod bgp_peers;
mod controllers;
mod felix;
mod formats;
mod host_endpoints;
mod http;
mod icmp;
mod kinds;
mod metadata;
mod policies;
mod policy_lints;
mod pools;
mod ports;
mod rule_nets;
mod selectors;
mod services;
mod tiers;
mod values;

use super::check::Check;

/// The checks of each subject. Those about one value come first, so that the others pass over a field that has failed.
pub(super) const CHECKS: &[&[Check]] = &[
    selectors::CHECKS,
    addresses::CHECKS,
    ports::CHECKS,
    formats::CHECKS,
    values::CHECKS,
    metadata::CHECKS,
    policies::CHECKS,
    http::CHECKS,
    icmp::CHECKS,
    rule_nets::CHECKS,
    services::CHECKS,
    policy_lints::CHECKS,
    pools::CHECKS,
    bgp_peers::CHECKS,
    bgp_configuration::CHECKS,
    bgp_filters::CHECKS,
    host_endpoints::CHECKS,
    felix::CHECKS,
    controllers::CHECKS,
    tiers::CHECKS,
];
