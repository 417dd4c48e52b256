//! Finds the few policies that can decide one connection, among many that select the same pod.

use std::collections::BTreeMap;

use calicogen_core::selector::{Operator, Selector};
use rustc_hash::FxHashMap;

use super::end::End;
use super::plan::{Chain, Plan};
use super::policy_lists::PolicyLists;
use super::resolved::Model;
use crate::objects::{Direction, Label, Selection, Stage, keys, label_key};

/// Gives plans that lead to the same verdicts as [`Model::plan`], though not to the same reasons.
#[derive(Debug)]
pub(crate) struct Shortlist<'m> {
    model: &'m Model<'m>,
    /// The policies whose subject names a label's value. Each selects few pods, so they are listed for each pod.
    narrow: PolicyLists,
    /// The other policies, such as those for `all()` or `app != 'web'`, by where a packet meets them.
    broad: BTreeMap<(Direction, Stage, usize), BroadPolicies<'m>>,
}

#[derive(Debug, Default)]
struct BroadPolicies<'m> {
    all: Vec<usize>,
    /// Each policy under a label that the peer of one of its rules must have, or under `None` if any peer may do.
    by_peer: FxHashMap<Option<Label<'m>>, Vec<usize>>,
}

impl<'m> Shortlist<'m> {
    pub(crate) fn new(model: &'m Model<'m>) -> Self {
        let is_narrow = |subject: &Selection| model.index.narrows(subject);
        let mut broad: BTreeMap<_, BroadPolicies<'m>> = BTreeMap::new();
        for (number, ordered) in model.order.policies.iter().enumerate() {
            let policy = &*ordered.policy;
            let is_listed = |&direction: &Direction| {
                (policy.governs(direction) || policy.ambiguous.contains(direction)) && !is_narrow(&policy.subject)
            };
            for direction in Direction::BOTH.into_iter().filter(is_listed) {
                let policies = broad.entry((direction, policy.stage, ordered.tier)).or_default();
                if policy.ambiguous.contains(direction) {
                    policies.by_peer.entry(None).or_default().push(number);
                    continue;
                }
                policies.all.push(number);
                for rule in policy.rules(direction) {
                    let label = rule.peer(direction).selection.as_ref().and_then(required_label);
                    let listed = policies.by_peer.entry(label).or_default();
                    listed.extend((listed.last() != Some(&number)).then_some(number));
                }
            }
        }
        Self { model, narrow: PolicyLists::new(&model.order, &model.index, is_narrow), broad }
    }

    /// What the packets between an endpoint and one `peer` meet at the endpoint.
    pub(crate) fn plan(&self, endpoint: Option<usize>, direction: Direction, peer: &End) -> Plan {
        let model = self.model;
        let Some(endpoint) = endpoint else { return model.plan(None, direction) };
        let selects = |&&policy: &&usize| model.order.policy(policy).subject.matches(model.identity(endpoint));
        let mut found = self.narrow.of(model.identity_of[endpoint]).1.to_vec();
        for (_, policies) in self.broad.iter().filter(|((of, ..), _)| *of == direction) {
            // Any one policy that selects the endpoint brings the tier's default action into play.
            found.extend(policies.all.iter().find(selects));
            let labels = peer.selectables().flat_map(|object| model.identity(object).labels()).map(Some);
            let candidates = labels.chain([None]).filter_map(|label| policies.by_peer.get(&label));
            found.extend(candidates.flatten().filter(selects));
        }
        found.sort_unstable();
        found.dedup();
        model.plan_of_chain(endpoint, Chain::Normal, direction, &found)
    }
}

/// A label that all selected objects have: by preference one that says more than where they are.
fn required_label(selection: &Selection) -> Option<Label<'_>> {
    let required = selection.conjuncts().into_iter().filter_map(|test| match test {
        Selector::Compare { key, operator: Operator::Equals, value } => Some((label_key(key)?, value.as_str())),
        _ => None,
    });
    required.min_by_key(|&((_, key), _)| (key == keys::ORCHESTRATOR, key == keys::NAMESPACE))
}
