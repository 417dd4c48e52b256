//! A choice of objects by their labels, with Calico's implied terms written out.

use calicogen_core::selector::{Operator, Selector};
use compact_str::CompactString;
use std::fmt;
use std::sync::Arc;

use super::labels::{Identity, keys};

/// A selector over an [`Identity`]. Policies that spell one alike share it.
pub(crate) type Term = Arc<Selector>;

pub(crate) type Conjuncts<'s> = smallvec::SmallVec<[&'s Selector; 4]>;

/// The objects that match every term. The terms are kept apart because lints point at the field behind each.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Selection {
    /// From `namespaceSelector`, or else the policy's own namespace.
    pub(crate) scope: Option<Term>,
    /// From `selector` or `podSelector`.
    pub(crate) labels: Option<Term>,
    /// From service accounts and `notSelector`, and the test that keeps Kubernetes' selectors to pods.
    pub(crate) rest: Option<Term>,
}

impl Selection {
    pub(crate) fn matches(&self, identity: &Identity<'_>) -> bool {
        self.terms().all(|term| term.matches(&|key| identity.label(key)))
    }

    pub(crate) fn terms(&self) -> impl Iterator<Item = &Selector> {
        [&self.scope, &self.labels, &self.rest].into_iter().flatten().map(Arc::as_ref)
    }

    pub(crate) fn conjuncts(&self) -> Conjuncts<'_> {
        conjuncts(self.terms())
    }

    /// Whether any test reads a key for which `wanted` holds.
    pub(crate) fn reads(&self, wanted: impl Fn(&str) -> bool) -> bool {
        self.terms().any(|term| reads(term, &wanted))
    }

    /// Whether any test reads a label of the namespace, other than its name.
    pub(crate) fn reads_namespace_labels(&self) -> bool {
        self.reads(|key| key.starts_with(keys::NAMESPACE_PREFIX))
    }
}

impl fmt::Display for Selection {
    /// One selector, with its tests sorted, so that selections which differ only in their order print alike.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut tests: Vec<Selector> = self.conjuncts().into_iter().cloned().collect();
        tests.sort();
        tests.dedup();
        all_of(tests).unwrap_or(Selector::All).fmt(f)
    }
}

/// Whether any test in a selector reads a key for which `wanted` holds.
pub(crate) fn reads(selector: &Selector, wanted: impl Fn(&str) -> bool) -> bool {
    selector.any_part(&mut |part| part.key().is_some_and(&wanted))
}

/// The values of which a test such as `==` or `in` demands one.
pub(crate) fn required_values(test: &Selector) -> Option<&[CompactString]> {
    match test {
        Selector::Compare { operator: Operator::Equals, value, .. } => Some(std::slice::from_ref(value)),
        Selector::In { values, negated: false, .. } => Some(values),
        _ => None,
    }
}

pub(crate) fn equals(key: &str, value: &str) -> Selector {
    Selector::Compare { key: key.into(), operator: Operator::Equals, value: value.into() }
}

/// The selector that holds when all `tests` do; `None` if there are none.
pub(crate) fn all_of(mut tests: Vec<Selector>) -> Option<Selector> {
    if tests.len() > 1 { Some(Selector::And(tests)) } else { tests.pop() }
}

/// The term `has(key)`.
pub(crate) fn selector_has(key: &'static str) -> Term {
    Arc::new(Selector::Has(CompactString::const_new(key)))
}

/// The tests that must all hold: the terms, with `&&` taken apart and `all()` left out.
pub(crate) fn conjuncts<'s>(terms: impl IntoIterator<Item = &'s Selector>) -> Conjuncts<'s> {
    fn collect<'s>(selector: &'s Selector, found: &mut Conjuncts<'s>) {
        match selector {
            Selector::All => {}
            Selector::And(parts) => parts.iter().for_each(|part| collect(part, found)),
            _ => found.push(selector),
        }
    }
    let mut found = Conjuncts::new();
    terms.into_iter().for_each(|term| collect(term, &mut found));
    found
}
