//! Which tiers and policies an endpoint's packets meet, and what else may decide about them.

use std::sync::Arc;

use super::order::{Order, TierEnd};
use super::resolved::Model;
use super::selectable::Selectable;
use crate::objects::{Direction, Policy, Profiles, Rule, Stage};

/// The policies of one tier that select an endpoint.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct TierPolicies {
    pub(crate) tier: usize,
    pub(crate) policies: Arc<[usize]>,
    pub(crate) end: TierEnd,
    /// Whether it drops the rest only if its policies, which have no `types`, turn out to govern this direction.
    pub(super) is_ambiguous: bool,
}

/// One of the lists of policies that Felix gives a host endpoint. A pod has only the normal one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Chain {
    Untracked,
    PreDnat,
    /// The normal policies that have `applyOnForward`.
    Forward,
    Normal,
}

impl Chain {
    /// Whether a policy that selects an endpoint is in this chain of it.
    pub(super) fn holds(self, policy: &Policy, direction: Direction) -> bool {
        let is_of_stage = match self {
            Self::Untracked => policy.stage == Stage::Untracked,
            Self::PreDnat => policy.stage == Stage::PreDnat,
            Self::Forward => policy.stage == Stage::Normal && policy.applies_on_forward,
            Self::Normal => policy.stage == Stage::Normal,
        };
        is_of_stage && (policy.governs(direction) || policy.ambiguous.contains(direction))
    }
}

/// The tiers and policies that one endpoint's packets meet in one direction.
#[derive(Debug, Clone)]
pub(crate) struct Plan {
    pub(crate) direction: Direction,
    pub(crate) tiers: Vec<TierPolicies>,
    /// What decides after the last tier.
    pub(super) last: Cause,
}

/// Why something happened to packets. [`Model::reason`] words the first three, which depend on the policies.
#[derive(Debug, Clone, PartialEq, Eq, Hash, strum::Display)]
pub(crate) enum Cause {
    Rule {
        policy: usize,
        direction: Direction,
        position: usize,
    },
    EndOfTier(TierPolicies),
    HostProfiles(Profiles),
    #[strum(to_string = "no policy selects the pod in this direction")]
    Unselected,
    #[strum(to_string = "every tier passed, and a pod's profile allows the rest")]
    PassedEveryTier,
    #[strum(to_string = "this end is no Calico endpoint, so no policy applies")]
    NoEndpoint,
    #[strum(to_string = "traffic between a node and its own pod does not meet this end's policy")]
    OwnNode,
    #[strum(to_string = "traffic to a pod's own address never leaves the pod")]
    OwnAddress,
    #[strum(to_string = "a node's traffic to itself meets only a host endpoint for `*` or `lo`")]
    Loopback,
    /// The end of a host endpoint's untracked, pre-DNAT or forward policies.
    #[strum(to_string = "no rule decides here, so the packet goes on")]
    EndOfChain,
    #[strum(
        to_string = "policies may select it, and its node's labels are not in the input; add the Nodes, or name the node"
    )]
    UnseenEndpoint,
    #[strum(to_string = "an earlier policy has accepted it on this node")]
    AlreadyAccepted,
    #[strum(to_string = "Calico keeps a host's failsafe ports open, ahead of all policy")]
    Failsafe,
    #[strum(to_string = "Calico lets its nodes' tunnel packets through, ahead of this policy")]
    TunnelOfNodes,
    #[strum(to_string = "Calico drops tunnel packets that come from none of its nodes")]
    ForeignTunnel,
    #[strum(to_string = "a pod may always send neighbour discovery to its node")]
    NeighbourDiscovery,
    #[strum(to_string = "this ICMP message opens no connection, so alone it is dropped as invalid")]
    NoConnection,
    #[strum(to_string = "on nftables, what a node sends outside any connection meets no normal policy")]
    UnknownToConntrack,
    #[strum(to_string = "an untracked packet is not translated, so it never reaches a backend")]
    Untranslated,
    #[strum(to_string = "the Service has no such port")]
    NoSuchPort,
    #[strum(to_string = "the Service has no ready backend for this port")]
    NoBackend,
    #[strum(to_string = "the Service's traffic policy is Local, and this node has no backend")]
    NoLocalBackend,
    #[strum(to_string = "there is no telling where the connection goes")]
    UnknownBackends,
    #[strum(to_string = "the Service is only another name for a host; ask for that host's address")]
    ExternalName,
    #[strum(to_string = "a pod's `hostPort` may take the connection, which is not modelled; ask for that pod")]
    HostPort,
    #[strum(to_string = "the source is not in the Service's `loadBalancerSourceRanges`")]
    SourceRanges,
}

impl Model<'_> {
    pub(crate) fn plan(&self, endpoint: Option<usize>, direction: Direction) -> Plan {
        let Some(endpoint) = endpoint else { return Plan { direction, tiers: Vec::new(), last: Cause::NoEndpoint } };
        self.plan_of_chain(endpoint, Chain::Normal, direction, self.policy_list(endpoint).1)
    }

    /// The plan for one chain of an endpoint that `policies` select. They are in the order of evaluation.
    pub(super) fn plan_of_chain(
        &self,
        endpoint: usize,
        chain: Chain,
        direction: Direction,
        policies: &[usize],
    ) -> Plan {
        let tiers = self.tiers(policies, direction, chain);
        let last = match self.selectables[endpoint] {
            _ if chain != Chain::Normal => Cause::EndOfChain,
            Selectable::Host(host) => Cause::HostProfiles(host.profiles),
            _ if tiers.iter().any(|in_tier| in_tier.tier != Order::BUILT_IN) => Cause::PassedEveryTier,
            _ => Cause::Unselected,
        };
        Plan { direction, tiers, last }
    }

    fn tiers(&self, policies: &[usize], direction: Direction, chain: Chain) -> Vec<TierPolicies> {
        let applies = |&number: &usize| chain.holds(self.order.policy(number), direction);
        let policies: Vec<usize> = policies.iter().copied().filter(applies).collect();
        let tier_of = |policy: usize| self.order.policies[policy].tier;
        let in_tier = |policies: &[usize]| {
            let (tier, each) = (tier_of(policies[0]), || policies.iter().map(|&policy| self.order.policy(policy)));
            // A host's earlier chains have no end-of-tier Deny.
            let has_end = matches!(chain, Chain::Normal | Chain::Forward) && self.order.tiers[tier].1 != TierEnd::Pass;
            let is_closed = has_end && each().any(|policy| policy.governs(direction));
            let is_ambiguous = has_end && each().all(|policy| policy.ambiguous.contains(direction));
            let end = if is_closed { self.order.tiers[tier].1 } else { TierEnd::Pass };
            TierPolicies { tier, policies: policies.into(), end, is_ambiguous }
        };
        policies.chunk_by(|&a, &b| tier_of(a) == tier_of(b)).map(in_tier).collect()
    }

    /// The rules that a plan visits.
    pub(crate) fn rules<'a>(&'a self, plan: &'a Plan) -> impl Iterator<Item = &'a Rule> {
        let policies = plan.tiers.iter().flat_map(|in_tier| in_tier.policies.iter());
        policies.flat_map(|&policy| self.order.policy(policy).rules(plan.direction))
    }
}
