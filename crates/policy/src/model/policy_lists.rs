//! Which policies select each identity.

use super::index::{Index, Numbered};
use super::order::Order;
use crate::group::grouped;
use crate::objects::Selection;

#[derive(Debug)]
pub(super) struct PolicyLists {
    /// The distinct lists of policies, each in the order of evaluation.
    lists: Vec<Vec<usize>>,
    list_of_identity: Vec<usize>,
}

impl PolicyLists {
    /// Lists the policies whose subject `is_wanted`. Policies with the same subject are looked up once.
    pub(super) fn new(order: &Order, index: &Index<'_>, is_wanted: impl Fn(&Selection) -> bool) -> Self {
        let subjects = grouped(order.numbered().map(|(number, policy)| (&policy.subject, number)));
        let mut subjects_of = vec![Vec::new(); index.identities.len()];
        for (number, subject) in subjects.keys().enumerate().filter(|(_, subject)| is_wanted(subject)) {
            for identity in index.select(subject) {
                subjects_of[identity].push(number);
            }
        }
        let mut distinct = Numbered::default();
        let list_of_identity = subjects_of.into_iter().map(|list| distinct.insert_full(list).0).collect();
        let policies = |list: Vec<usize>| {
            let mut policies: Vec<usize> = list.into_iter().flat_map(|subject| &subjects[subject]).copied().collect();
            policies.sort();
            policies
        };
        Self { lists: distinct.into_iter().map(policies).collect(), list_of_identity }
    }

    /// The number of an identity's list, and the list.
    pub(super) fn of(&self, identity: usize) -> (usize, &[usize]) {
        (self.list_of_identity[identity], &self.lists[self.list_of_identity[identity]])
    }
}
