//! The rules about one projectcalico.org resource: the CEL rules of its CRD, Calico's own validator, and lints.
//!
//! Calico has been moving checks from its validator into CEL, release by release. A fault keeps one code throughout;
//! [`crate::check::Resource::crd_since`] gives each finding the layer that objects first in the release at hand.

/// An example for a rule: a manifest of a kind and name, with these lines as its `spec`.
macro_rules! manifest {
    ($kind:literal, $name:literal $(, $line:expr)+) => {
        concat!(
            "apiVersion: projectcalico.org/v3\nkind: ", $kind, "\nmetadata:\n  name: ", $name, "\nspec:\n"
            $(, "  ", $line, "\n")+
        )
    };
}

/// An example for a rule: a NetworkPolicy with these lines as its one ingress rule.
macro_rules! ingress {
    ($first:literal $(, $line:literal)*) => {
        manifest!("NetworkPolicy", "api", "selector: app == 'api'", "ingress:", concat!("  - ", $first) $(, concat!("    ", $line))*)
    };
}

mod addresses;
mod bgp_configuration;
mod bgp_filters;
mod bgp_peers;
mod felix;
mod formats;
mod host_endpoints;
mod http;
mod icmp;
mod metadata;
pub(super) mod policies;
mod policy_lints;
mod pools;
mod ports;
mod rule_nets;
mod selectors;
mod services;
mod tiers;
mod values;

use super::base::{CALICO_ERROR, CRD_ERROR, LINT, as_lint};
use crate::check::{Finding, Report, Resource, Rule};
use crate::field::Field;
use crate::kind::Kind;

/// The rules of each subject. Those about one value come first, so that the others pass over a field that has failed.
pub(super) const RULES: &[&[&Rule]] = &[
    selectors::RULES,
    addresses::RULES,
    ports::RULES,
    formats::RULES,
    values::RULES,
    metadata::RULES,
    policies::RULES,
    http::RULES,
    icmp::RULES,
    rule_nets::RULES,
    services::RULES,
    policy_lints::RULES,
    pools::RULES,
    bgp_peers::RULES,
    bgp_configuration::RULES,
    bgp_filters::RULES,
    host_endpoints::RULES,
    felix::RULES,
    tiers::RULES,
];

/// Every kind of projectcalico.org.
const EVERY_KIND: &[Kind] = &[
    Kind::NetworkPolicy,
    Kind::GlobalNetworkPolicy,
    Kind::StagedNetworkPolicy,
    Kind::StagedGlobalNetworkPolicy,
    Kind::StagedKubernetesNetworkPolicy,
    Kind::NetworkSet,
    Kind::GlobalNetworkSet,
    Kind::IPPool,
    Kind::IPReservation,
    Kind::BGPPeer,
    Kind::BGPConfiguration,
    Kind::BGPFilter,
    Kind::HostEndpoint,
    Kind::FelixConfiguration,
    Kind::Tier,
];

const GLOBAL_POLICIES: &[Kind] = &[Kind::GlobalNetworkPolicy, Kind::StagedGlobalNetworkPolicy];

const STAGED_POLICIES: &[Kind] =
    &[Kind::StagedNetworkPolicy, Kind::StagedGlobalNetworkPolicy, Kind::StagedKubernetesNetworkPolicy];

const FELIX: &[Kind] = &[Kind::FelixConfiguration];

/// Reports `field` as ruled out by `other`, and shows both.
fn clash<'r>(resource: &Resource, report: &'r mut Report, field: &Field, other: &Field) -> &'r mut Finding {
    let message = format!("`{}` cannot be combined with `{}`", field.name(), other.name());
    let label = format!("`{}` is set here", other.name());
    report.add(resource.document, field, message).label(resource.document.place(other), label)
}
