//! Finds the policies whose pods include, or may share some with, those of another, without comparing every pair.

use std::cell::OnceCell;
use std::ops::Range;
use std::sync::LazyLock;

use calicogen_core::selector::Selector;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::requirements::Requirements;
use super::rule_index::RuleIndex;
use crate::group::{Grouped, grouped};
use crate::model::Order;
use crate::objects::{Direction, Stage, equals, keys};

/// How many policies one is compared with. Past it a lint stays silent, and the time stays linear.
const MOST_COMPARISONS: usize = 512;

/// What holds for every pod.
static POD: LazyLock<[Selector; 3]> = LazyLock::new(|| {
    [equals(keys::ORCHESTRATOR, "k8s"), Selector::Has(keys::NAMESPACE.into()), Selector::Has(keys::ACCOUNT.into())]
});

/// The namespace that a subject is confined to and one label that it requires, each if there is one.
type SubjectKey<'a> = (Option<&'a str>, Option<(&'a str, &'a str)>);

/// Whom each policy applies to.
pub(super) struct Subjects<'a> {
    order: &'a Order,
    requirements: Vec<Requirements<'a>>,
    by_key: FxHashMap<SubjectKey<'a>, Bucket<'a>>,
}

/// The policies for pods whose subjects have one key, first to last.
#[derive(Default)]
struct Bucket<'a> {
    policies: SmallVec<[usize; 2]>,
    /// Their rules, by direction.
    rules: [OnceCell<Box<RuleIndex<'a>>>; 2],
}

/// The search for the other policies that select all the pods that one policy selects.
pub(super) struct Covering<'s, 'a> {
    subjects: &'s Subjects<'a>,
    policy: usize,
    /// A policy that covers this one is in one of these.
    buckets: SmallVec<[&'s Bucket<'a>; 4]>,
    /// What holds for each of its pods.
    known: OnceCell<Requirements<'a>>,
}

/// Some of the policies, by the namespace that they are confined to.
pub(super) struct ByNamespace<'a> {
    all: Vec<usize>,
    by_namespace: Grouped<Option<&'a str>, usize>,
}

impl<'a> Subjects<'a> {
    pub(super) fn new(order: &'a Order) -> Self {
        let requirements: Vec<_> = order.numbered().map(|(_, policy)| Requirements::of(&policy.subject)).collect();
        let mut by_key: FxHashMap<_, Bucket<'a>> = FxHashMap::default();
        by_key.reserve(requirements.len());
        for (number, ordered) in order.policies.iter().enumerate() {
            if ordered.tier != Order::BUILT_IN && ordered.policy.stage == Stage::Normal {
                let key = (requirements[number].namespace(), requirements[number].own_labels().next());
                by_key.entry(key).or_default().policies.push(number);
            }
        }
        Self { order, requirements, by_key }
    }

    pub(super) fn requirements(&self, policy: usize) -> &Requirements<'a> {
        &self.requirements[policy]
    }

    pub(super) fn covering(&self, policy: usize) -> Covering<'_, 'a> {
        let (requirements, mut buckets) = (&self.requirements[policy], SmallVec::new());
        if self.order.policy(policy).stage == Stage::Normal {
            for namespace in [None].into_iter().chain(requirements.namespace().map(Some)) {
                let labels = [None].into_iter().chain(requirements.own_labels().map(Some));
                buckets.extend(labels.filter_map(|label| self.by_key.get(&(namespace, label))));
            }
        }
        Covering { subjects: self, policy, buckets, known: OnceCell::new() }
    }

    pub(super) fn by_namespace(&self, numbers: impl Iterator<Item = usize>) -> ByNamespace<'a> {
        let all: Vec<usize> = numbers.collect();
        ByNamespace { by_namespace: grouped(all.iter().map(|&it| (self.requirements[it].namespace(), it))), all }
    }

    /// Whether one of `policies` for which `matters` holds may select one of the pods that `policy` selects.
    pub(super) fn may_overlap(
        &self,
        policy: usize,
        policies: &ByNamespace<'a>,
        matters: impl Fn(usize) -> bool,
    ) -> bool {
        let requirements = &self.requirements[policy];
        let in_namespace = |namespace| policies.by_namespace.get(&namespace).map_or(&[][..], Vec::as_slice);
        let candidates = match requirements.namespace() {
            None => [&policies.all[..], &[]],
            namespace => [in_namespace(namespace), in_namespace(None)],
        };
        let mut candidates = candidates.into_iter().flatten().enumerate();
        candidates.any(|(count, &other)| {
            count >= MOST_COMPARISONS || (matters(other) && !requirements.exclude(&self.requirements[other]))
        })
    }
}

impl<'s, 'a> Covering<'s, 'a> {
    /// Whether `other` is another policy, and selects all of this one's pods.
    pub(super) fn includes(&self, other: usize) -> bool {
        let known = || {
            let known = Requirements::of(&self.subjects.order.policy(self.policy).subject);
            // Only pods have a namespace, so a subject that needs one is sure to be pods.
            if known.decide(&POD[1]) == Some(true) { known.and(&*POD) } else { known }
        };
        other != self.policy && self.known.get_or_init(known).imply(&self.subjects.requirements[other])
    }

    /// The first such policy with a number in `range` for which `matters` holds.
    pub(super) fn first(&self, range: Range<usize>, matters: impl Fn(usize) -> bool) -> Option<usize> {
        let first_in = |bucket: &&Bucket<'a>| {
            let from_start = &bucket.policies[bucket.policies.partition_point(|&other| other < range.start)..];
            let mut candidates =
                from_start.iter().copied().take(MOST_COMPARISONS).take_while(|&other| other < range.end);
            candidates.find(|&other| matters(other) && self.includes(other))
        };
        self.buckets.iter().filter_map(first_in).min()
    }

    /// The rules of the earlier policies that [`Covering::includes`], among others.
    pub(super) fn earlier_rules(&self, direction: Direction) -> impl Iterator<Item = &'s RuleIndex<'a>> {
        let order = self.subjects.order;
        let rules = move |&policy: &usize| order.policy(policy).rules(direction).iter().map(move |rule| (policy, rule));
        let has_earlier = |bucket: &&Bucket<'a>| bucket.policies.first().is_some_and(|&first| first < self.policy);
        self.buckets.iter().copied().filter(has_earlier).map(move |bucket| {
            &**bucket.rules[direction as usize]
                .get_or_init(|| Box::new(RuleIndex::new(bucket.policies.iter().flat_map(rules))))
        })
    }
}
