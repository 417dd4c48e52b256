//! Takes a set of packets through the tiers of one endpoint, as Felix takes one.
//!
//! A rule that only may match is followed both ways. A packet is undecided if it can end as allowed and as denied.

use calicogen_core::net::Family;

use super::doubt::Doubt;
use super::end::{End, Matches};
use super::order::{Order, TierEnd};
use super::plan::{Cause, Plan, TierPolicies};
use super::resolved::Model;
use crate::objects::{Action, Direction, Profiles, Rule};
use crate::sets::Traffic;

/// The first packets of some connections.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Packets<'a> {
    pub(crate) source: &'a End,
    pub(crate) destination: &'a End,
    pub(crate) family: Family,
    pub(crate) traffic: &'a Traffic,
    pub(crate) source_port: Option<u16>,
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
