//! A Tier, the tiers that Calico and the operator make themselves, and the tier of a policy.

use serde_json::Value;

use super::field::{Field, lookup};
use crate::codes::{Release, Releases};

/// The tier of a policy that names none.
pub const DEFAULT_TIER: &str = "default";
/// The label in which Calico repeats a policy's tier.
pub const TIER_LABEL: &str = "projectcalico.org/tier";
/// The order of the tier `default`, and of every tier that has none. See libcalico-go/lib/resources/tier.go.
pub const DEFAULT_ORDER: f64 = 1e6;

/// The settings of a Tier that someone wrote.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Tier<'a> {
    /// Lower orders come first. Calico stores [`DEFAULT_ORDER`] for a tier that has none.
    pub order: Option<f64>,
    /// What becomes of the packets that none of its policies decides: `Deny` or `Pass`.
    pub default_action: &'a str,
}

impl<'a> Tier<'a> {
    /// The tier with this `spec`.
    pub fn of(spec: &Field<'a>) -> Self {
        Self { order: spec.get("order").as_f64(), default_action: spec.get("defaultAction").as_str().unwrap_or("Deny") }
    }
}

/// A tier that exists without any user writing it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct BuiltIn {
    /// Its name.
    pub name: &'static str,
    /// Its fixed `order`.
    pub order: f64,
    /// Its fixed `defaultAction`.
    pub default_action: &'static str,
    /// The releases that have it.
    pub releases: Releases,
}

const fn tier(name: &'static str, order: f64, default_action: &'static str, releases: Releases) -> BuiltIn {
    BuiltIn { name, order, default_action, releases }
}

/// The tiers that Calico makes, in every supported release.
pub const BUILT_IN: &[BuiltIn] = &[
    tier(DEFAULT_TIER, DEFAULT_ORDER, "Deny", Releases::ALL),
    tier("adminnetworkpolicy", 1e3, "Pass", Releases::until(Release::V3_31)),
    tier("baselineadminnetworkpolicy", 1e7, "Pass", Releases::between(Release::V3_30, Release::V3_31)),
    tier("kube-admin", 1e3, "Pass", Releases::since(Release::V3_32)),
    tier("kube-baseline", 1e7, "Pass", Releases::since(Release::V3_32)),
];

/// The tier in which the operator keeps the policies of Calico's own pods.
pub const OF_THE_OPERATOR: &[BuiltIn] = &[
    tier("allow-tigera", 100.0, "Deny", Releases::until(Release::V3_31)),
    tier("calico-system", 100.0, "Deny", Releases::since(Release::V3_32)),
];

/// The tiers that Calico makes in one release.
pub fn built_in(release: Release) -> impl Iterator<Item = &'static BuiltIn> {
    BUILT_IN.iter().filter(move |tier| tier.releases.contains(release))
}

/// Whether Calico makes a tier of this name in any release. It refuses to delete those.
pub fn is_built_in(name: &str) -> bool {
    BUILT_IN.iter().any(|tier| tier.name == name)
}

/// Whether the operator makes a tier of this name in any release.
pub fn is_the_operators(name: &str) -> bool {
    OF_THE_OPERATOR.iter().any(|tier| tier.name == name)
}

/// The tier that a policy is in.
pub fn tier_of(policy: &Value) -> &str {
    let tier = lookup(policy, "spec").and_then(|spec| lookup(spec, "tier")?.as_str());
    tier.filter(|tier| !tier.is_empty()).unwrap_or(DEFAULT_TIER)
}
