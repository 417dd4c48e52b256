//! Takes a set of packets through the tiers of one endpoint, as Felix takes one.
//!
//! A rule that only may match is followed both ways. A packet is undecided if it can end as allowed and as denied.

use std::sync::Arc;

use calicogen_core::net::Family;

use super::doubt::Doubt;
use super::end::{End, Matches};
use super::order::{Order, TierEnd};
use super::resolved::Model;
use super::selectable::Selectable;
use crate::objects::{Action, Direction, Policy, Profiles, Rule, Stage};
use crate::sets::Traffic;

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
    last: Cause,
}

/// The first packets of some connections.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Packets<'a> {
    pub(crate) source: &'a End,
    pub(crate) destination: &'a End,
    pub(crate) family: Family,
    pub(crate) traffic: &'a Traffic,
    pub(crate) source_port: Option<u16>,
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

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Step {
    pub(crate) cause: Cause,
    pub(crate) action: Action,
    pub(crate) traffic: Traffic,
    pub(crate) doubt: Option<Doubt>,
}

/// What may become of some packets. Those in both sets are undecided.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Outcome {
    pub(crate) maybe_allowed: Traffic,
    pub(crate) maybe_denied: Traffic,
}

impl Outcome {
    pub(super) fn allowing(traffic: &Traffic) -> Self {
        Self { maybe_allowed: traffic.clone(), maybe_denied: Traffic::default() }
    }

    /// The outcome for packets that meet both, one after the other.
    pub(crate) fn then(&self, next: &Self) -> Self {
        let maybe_allowed = self.maybe_allowed.intersection(&next.maybe_allowed);
        Self { maybe_allowed, maybe_denied: self.maybe_denied.union(&next.maybe_denied) }
    }

    /// The outcome for packets that may meet either.
    pub(crate) fn or(&self, other: &Self) -> Self {
        Self { maybe_allowed: self.maybe_allowed.union(&other.maybe_allowed), ..self.then(other) }
    }
}

/// The trace of some packets through the policies of one end.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Walk {
    pub(crate) steps: Vec<Step>,
    pub(crate) outcome: Outcome,
}

impl Walk {
    /// Restates the walk of one packet for the `traffic` that was asked about, which DNAT or a tunnel has since changed.
    pub(super) fn restate_for(&mut self, traffic: &Traffic) {
        let Outcome { maybe_allowed, maybe_denied } = &mut self.outcome;
        let parts = self.steps.iter_mut().map(|step| &mut step.traffic).chain([maybe_allowed, maybe_denied]);
        parts.filter(|part| !part.is_empty()).for_each(|part| *part = traffic.clone());
    }

    /// Records a step that may just as well have the opposite action, because of a `doubt`.
    pub(super) fn record_undecided(&mut self, cause: Cause, action: Action, traffic: Traffic, doubt: Doubt) {
        self.outcome = self.outcome.or(&Outcome { maybe_allowed: traffic.clone(), maybe_denied: traffic.clone() });
        self.record(cause, action, traffic, Some(doubt));
    }

    pub(super) fn record(&mut self, cause: Cause, action: Action, traffic: Traffic, doubt: Option<Doubt>) {
        match action {
            _ if traffic.is_empty() => return,
            Action::Allow => self.outcome.maybe_allowed = self.outcome.maybe_allowed.union(&traffic),
            Action::Deny => self.outcome.maybe_denied = self.outcome.maybe_denied.union(&traffic),
            Action::Pass | Action::Log => {}
        }
        match self.steps.last_mut() {
            // A written rule may have been converted to several.
            Some(last) if (&last.cause, last.action, last.doubt) == (&cause, action, doubt) => {
                last.traffic = last.traffic.union(&traffic);
            }
            _ => self.steps.push(Step { cause, action, traffic, doubt }),
        }
    }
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

    /// Takes packets through a plan. `walk` has the steps so far, none of which has decided about them.
    pub(crate) fn walk(&self, mut walk: Walk, plan: &Plan, packets: &Packets<'_>) -> Walk {
        let mut remaining = packets.traffic.clone();
        let mut at_first_tier = remaining.clone();
        for in_tier in &plan.tiers {
            // A tier whose order is unknown may come before all others.
            let entering = if in_tier.end == TierEnd::Unknown { &at_first_tier } else { &remaining };
            let passed = self.walk_tier(in_tier, plan.direction, entering.clone(), packets, &mut walk);
            remaining = remaining.intersection(&passed);
            if in_tier.tier == Order::BUILT_IN {
                at_first_tier = remaining.clone();
            }
        }
        let last = plan.last.clone();
        match last {
            Cause::HostProfiles(Profiles::None) => walk.record(last, Action::Deny, remaining, None),
            Cause::HostProfiles(Profiles::Unknown) => {
                walk.record_undecided(last, Action::Allow, remaining, Doubt::Profile)
            }
            _ => walk.record(last, Action::Allow, remaining, None),
        }
        walk
    }

    /// Gives the packets that may go on to the next tier.
    fn walk_tier(
        &self,
        in_tier: &TierPolicies,
        direction: Direction,
        mut open: Traffic,
        packets: &Packets<'_>,
        walk: &mut Walk,
    ) -> Traffic {
        let mut passed = Traffic::default();
        for &policy in in_tier.policies.iter() {
            for rule in self.order.policy(policy).rules(direction) {
                let Some((traffic, doubt)) = self.matching(rule, &open, packets) else { continue };
                if doubt.is_none() && rule.action != Action::Log {
                    open = open.without(&traffic);
                }
                if rule.action == Action::Pass {
                    passed = passed.union(&traffic);
                }
                walk.record(Cause::Rule { policy, direction, position: rule.position }, rule.action, traffic, doubt);
            }
        }
        let cause = Cause::EndOfTier(in_tier.clone());
        match in_tier.end {
            _ if in_tier.is_ambiguous => walk.record(cause, Action::Deny, open.clone(), Some(Doubt::Unreadable)),
            TierEnd::Deny => walk.record(cause, Action::Deny, std::mem::take(&mut open), None),
            TierEnd::Unknown => walk.record(cause, Action::Deny, open.clone(), Some(Doubt::Tier)),
            TierEnd::Pass if in_tier.tier == Order::BUILT_IN => {}
            TierEnd::Pass => walk.record(cause, Action::Pass, open.clone(), None),
        }
        passed.union(&open)
    }

    /// The part of `open` that a rule matches, or may match for the given reason.
    fn matching(&self, rule: &Rule, open: &Traffic, packets: &Packets<'_>) -> Option<(Traffic, Option<Doubt>)> {
        if !rule.families.contains(packets.family) || !rule.traffic.overlaps(open) {
            return None;
        }
        let source = self.match_side(&rule.source, packets.source);
        let destination = self.match_side(&rule.destination, packets.destination);
        let mut holds = source.holds.min(destination.holds);
        let mut traffic = rule.traffic.intersection(open);
        let mut served = None;
        if let Some(service) = &rule.source.service {
            holds = holds.min(self.match_service(service, packets.source).holds);
        }
        if let Some(service) = &rule.destination.service {
            let fit = self.match_service(service, packets.destination);
            (holds, served) = (holds.min(fit.holds), fit.ports);
        }
        for ports in [destination.ports, served].iter().flatten() {
            traffic = traffic.intersection(ports);
        }
        if let Some(ports) = &source.ports {
            holds = holds.min(narrow_by_source_port(&mut traffic, ports, packets.source_port));
        }
        let doubt = match holds {
            Matches::No => return None,
            Matches::Maybe(doubt) => Some(doubt),
            Matches::Yes => rule.doubt(),
        };
        (!traffic.is_empty()).then_some((traffic, doubt))
    }
}

impl Rule {
    /// What keeps the rule from being certain whatever the ends are.
    pub(crate) fn doubt(&self) -> Option<Doubt> {
        self.is_unreadable.then_some(Doubt::Unreadable).or(self.has_http.then_some(Doubt::Http))
    }
}

/// Takes out the protocols for which no source port is among `ports`.
fn narrow_by_source_port(traffic: &mut Traffic, ports: &Traffic, known: Option<u16>) -> Matches {
    let mut holds = Matches::Yes;
    for protocol in traffic.protocols() {
        let whole = Traffic::protocol(protocol);
        let possible =
            known.filter(|_| protocol.has_ports()).map_or(whole.clone(), |port| Traffic::port(protocol, port));
        if !ports.overlaps(&possible) {
            *traffic = traffic.without(&whole);
        } else if !ports.covers(&possible) {
            holds = Matches::Maybe(Doubt::SourcePort);
        }
    }
    holds
}
