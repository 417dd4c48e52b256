//! Groups of kinds that several checks look at.

use crate::calico::kind::Kind;

/// Every kind of projectcalico.org.
pub(super) const EVERY_KIND: &[Kind] = &[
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

pub(super) const GLOBAL_POLICIES: &[Kind] = &[Kind::GlobalNetworkPolicy, Kind::StagedGlobalNetworkPolicy];

pub(super) const STAGED_POLICIES: &[Kind] =
    &[Kind::StagedNetworkPolicy, Kind::StagedGlobalNetworkPolicy, Kind::StagedKubernetesNetworkPolicy];

pub(super) const FELIX: &[Kind] = &[Kind::FelixConfiguration];
