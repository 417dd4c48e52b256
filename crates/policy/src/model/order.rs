//! The order in which tiers and policies are visited.

use std::collections::BTreeMap;
use std::sync::Arc;

use calicogen_core::calico::tiers::{BUILT_IN, BuiltIn, DEFAULT_ORDER, OF_THE_OPERATOR};
use calicogen_core::net::Protocol;
use calicogen_core::{Origin, Release};
use compact_str::CompactString;

use crate::objects::{
    Action, Name, Policy, PolicyKey, PolicyKind, Rule, Selection, Settings, State, Tier, keys, selector_has,
};
use crate::sets::Traffic;

pub(super) const IPIP: Protocol = Protocol::from_number(4);

/// What becomes of a packet that reaches the end of a tier.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum TierEnd {
    Deny,
    Pass,
    /// The input does not define the tier. Felix puts such a tier last and ends it with Deny.
    Unknown,
}

#[derive(Debug)]
pub(crate) struct OrderedPolicy {
    pub(crate) policy: Arc<Policy>,
    pub(crate) tier: usize,
}

/// The tiers and the enforced policies, first to last.
#[derive(Debug)]
pub(crate) struct Order {
    pub(crate) tiers: Vec<(CompactString, TierEnd)>,
    pub(crate) policies: Vec<OrderedPolicy>,
}

impl Order {
    /// The tier of what Felix does ahead of all policy.
    pub(crate) const BUILT_IN: usize = 0;
    pub(crate) const BUILT_IN_NAME: &str = "(built in)";

    pub(crate) fn new(state: &State) -> Self {
        let enforced: Vec<&Arc<Policy>> = state.policies.values().filter(|policy| counts(policy, state)).collect();
        let tiers = tiers(state, &enforced);
        let numbered = tiers.iter().enumerate().skip(1);
        let numbers: BTreeMap<&str, usize> = numbered.map(|(number, (name, _))| (name.as_str(), number)).collect();

        let place = |policy: &Arc<Policy>| {
            let ordered = OrderedPolicy { policy: policy.clone(), tier: numbers[policy.tier.as_str()] };
            (ordered, tie_break(policy, state.settings.release))
        };
        let mut ordered: Vec<(OrderedPolicy, String)> = enforced.into_iter().map(place).collect();
        ordered.sort_by(|(a, a_name), (b, b_name)| {
            a.tier.cmp(&b.tier).then(a.policy.order.total_cmp(&b.policy.order)).then_with(|| a_name.cmp(b_name))
        });
        let built_in = [OrderedPolicy { policy: Arc::new(encapsulation_guard(&state.settings)), tier: Self::BUILT_IN }];
        Self { policies: built_in.into_iter().chain(ordered.into_iter().map(|(ordered, _)| ordered)).collect(), tiers }
    }

    /// The policies, each with its number.
    pub(crate) fn numbered(&self) -> impl Iterator<Item = (usize, &Policy)> {
        self.policies.iter().map(|ordered| &*ordered.policy).enumerate()
    }

    /// The numbers of the policies for which `holds` does.
    pub(super) fn numbers_where(&self, holds: impl Fn(&Policy) -> bool) -> Vec<usize> {
        self.numbered().filter(|(_, policy)| holds(policy)).map(|(number, _)| number).collect()
    }

    pub(crate) fn policy(&self, number: usize) -> &Policy {
        &self.policies[number].policy
    }
}

/// A staged policy counts only on request, and then in place of the enforced policy of the same name.
fn counts(policy: &Policy, state: &State) -> bool {
    match (policy.key.staged, state.settings.staged) {
        (true, requested) => requested && !policy.is_staged_deletion,
        (false, true) => !state.policies.contains_key(&PolicyKey { staged: true, ..policy.key.clone() }),
        (false, false) => true,
    }
}

fn tiers(state: &State, policies: &[&Arc<Policy>]) -> Vec<(CompactString, TierEnd)> {
    let end = |passes| if passes { TierEnd::Pass } else { TierEnd::Deny };
    let named = policies.iter().map(|policy| (policy.tier.as_str(), f64::INFINITY, TierEnd::Unknown));
    let order = |tier: &Tier| if tier.order.is_finite() { tier.order } else { DEFAULT_ORDER };
    let defined = state.tiers.values().map(|tier| (tier.name.as_str(), order(tier), end(tier.passes)));
    // Up to 3.31 these can get another default action, so a definition in the input goes after them, and wins.
    let exists = |tier: &&BuiltIn| !state.names_release || tier.releases.contains(state.settings.release);
    let calicos_own = BUILT_IN
        .iter()
        .chain(OF_THE_OPERATOR)
        .filter(exists)
        .map(|tier| (tier.name, tier.order, end(tier.default_action == "Pass")));
    let mut by_name = BTreeMap::new();
    for (name, order, end) in named.chain(calicos_own).chain(defined) {
        by_name.insert(name, (order, end));
    }
    let mut tiers: Vec<_> = by_name.into_iter().collect();
    tiers.sort_by(|(_, a), (_, b)| (a.1 == TierEnd::Unknown).cmp(&(b.1 == TierEnd::Unknown)).then(a.0.total_cmp(&b.0)));
    let tiers = tiers.into_iter().map(|(name, (_, end))| (name.into(), end));
    [(Order::BUILT_IN_NAME.into(), TierEnd::Pass)].into_iter().chain(tiers).collect()
}

/// Felix compares policies of one order by this single text, which is not the same as comparing its parts.
fn tie_break(policy: &Policy, release: Release) -> String {
    let PolicyKey { name: Name { namespace, name }, kind, .. } = &policy.key;
    if release >= Release::V3_32 {
        return [name, "/", namespace, "/", kind.as_str()].concat();
    }
    let prefix = match kind {
        PolicyKind::Kubernetes => "knp.default.".to_owned(),
        _ => format!("{}.", policy.tier),
    };
    let separator = if namespace.is_empty() { "" } else { "/" };
    [namespace, separator, &prefix, name.strip_prefix(prefix.as_str()).unwrap_or(name)].concat()
}

/// Felix keeps pods from forging encapsulated packets.
fn encapsulation_guard(settings: &Settings) -> Policy {
    let subject = Selection { rest: Some(selector_has(keys::ACCOUNT)), ..Selection::default() };
    let traffic = settings.blocked_egress();
    let egress = (!traffic.is_empty()).then(|| vec![Rule { traffic, ..Rule::new(Action::Deny, 0) }]);
    let key = PolicyKey { name: Name::global("no-encapsulation"), kind: PolicyKind::BuiltIn, staged: false };
    Policy { subject, egress, ..Policy::new(key, Origin::unwritten()) }
}

impl Settings {
    /// What no pod may send.
    pub(crate) fn blocked_egress(&self) -> Traffic {
        let vxlan = self.blocked_vxlan_port.map(|port| Traffic::port(Protocol::UDP, port));
        vxlan.into_iter().chain(self.blocks_ipip.then(|| Traffic::protocol(IPIP))).collect()
    }
}
