//! Finds the policies whose pods include, or may share some with, those of another, without comparing every pair.

use std::sync::LazyLock;

use calicogen_core::selector::{Operator, Selector};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::facts::Facts;
use crate::model::Order;
use crate::objects::{Stage, keys};

/// How many policies one is compared with. Past it a lint stays silent, and the time stays linear.
const MOST_COMPARISONS: usize = 512;

/// What holds for every pod.
static POD: LazyLock<[Selector; 3]> = LazyLock::new(|| {
    let orchestrator =
        Selector::Compare { key: keys::ORCHESTRATOR.into(), operator: Operator::Equals, value: "k8s".into() };
    [orchestrator, Selector::Has(keys::NAMESPACE.into()), Selector::Has(keys::ACCOUNT.into())]
});

/// A subject's namespace and one more of its certain labels, each where it has one.
type Anchor<'a> = (Option<&'a str>, Option<(&'a str, &'a str)>);

/// Whom each policy applies to.
pub(super) struct Subjects<'a> {
    order: &'a Order,
    facts: Vec<Facts<'a>>,
    by_anchor: FxHashMap<Anchor<'a>, SmallVec<[usize; 2]>>,
}

/// Some of the policies, by the namespace that they are confined to.
pub(super) struct Shelf<'a> {
    all: Vec<usize>,
    by_namespace: FxHashMap<Option<&'a str>, Vec<usize>>,
}

impl<'a> Subjects<'a> {
    pub(super) fn new(order: &'a Order) -> Self {
        let facts: Vec<_> = order.policies.iter().map(|placed| Facts::of(&placed.policy.subject)).collect();
        let mut by_anchor: FxHashMap<_, SmallVec<_>> = FxHashMap::default();
        by_anchor.reserve(facts.len());
        for (number, placed) in order.policies.iter().enumerate() {
            if placed.tier != Order::BUILT_IN && placed.policy.stage == Stage::Normal {
                let facts = &facts[number];
                by_anchor.entry((facts.namespace(), own_labels(facts).next())).or_default().push(number);
            }
        }
        Self { order, facts, by_anchor }
    }

    pub(super) fn facts(&self, policy: usize) -> &Facts<'a> {
        &self.facts[policy]
    }

    /// The other policies that select all that `policy` selects, first to last.
    pub(super) fn covering(&self, policy: usize) -> Vec<usize> {
        let facts = &self.facts[policy];
        let mut found = Vec::new();
        for namespace in [None].into_iter().chain(facts.namespace().map(Some)) {
            for label in [None].into_iter().chain(own_labels(facts).map(Some)) {
                let candidates = self.by_anchor.get(&(namespace, label)).into_iter().flatten();
                found.extend(candidates.take(MOST_COMPARISONS).filter(|&&other| other != policy));
            }
        }
        if !found.is_empty() {
            let known = Facts::of(&self.order.policy(policy).subject);
            // Only pods have a namespace, so a subject that needs one is sure to be pods.
            let known = if known.decide(&POD[1]) == Some(true) { known.and(&*POD) } else { known };
            found.retain(|&other: &usize| known.imply(&self.facts[other]));
            found.sort_unstable();
            found.dedup();
        }
        found
    }

    pub(super) fn shelve(&self, policies: impl Iterator<Item = usize>) -> Shelf<'a> {
        let mut shelf = Shelf { all: policies.collect(), by_namespace: FxHashMap::default() };
        for &number in &shelf.all {
            shelf.by_namespace.entry(self.facts[number].namespace()).or_default().push(number);
        }
        shelf
    }

    /// Whether a shelved policy for which `matters` holds may select one of the pods that `policy` selects.
    pub(super) fn may_overlap(&self, policy: usize, shelf: &Shelf<'a>, matters: impl Fn(usize) -> bool) -> bool {
        let facts = &self.facts[policy];
        let shelved = |namespace| shelf.by_namespace.get(&namespace).map_or(&[][..], Vec::as_slice);
        let candidates = match facts.namespace() {
            None => [&shelf.all[..], &[]],
            namespace => [shelved(namespace), shelved(None)],
        };
        let mut candidates = candidates.into_iter().flatten().enumerate();
        candidates
            .any(|(count, &other)| count >= MOST_COMPARISONS || (matters(other) && !facts.exclude(&self.facts[other])))
    }
}

fn own_labels<'a>(facts: &Facts<'a>) -> impl Iterator<Item = (&'a str, &'a str)> {
    facts.equalities().filter(|&(key, _)| key != keys::NAMESPACE && key != keys::ORCHESTRATOR)
}
