//! What follows about an object from its being selected. Every answer is certain; where it cannot be, there is none.

use calicogen_core::selector::{Operator, Selector};
use compact_str::CompactString;

use crate::objects::{Conjuncts, Selection, conjuncts, keys};

/// How many of a selection's tests are drawn on, so that a huge selector costs no more than linear time.
const MOST_FACTS: usize = 32;

/// The tests that a selected object passes.
pub(super) struct Facts<'a>(Conjuncts<'a>);

impl<'a> Facts<'a> {
    pub(super) fn of(selection: &'a Selection) -> Self {
        Self(selection.conjuncts())
    }

    pub(super) fn of_term(term: &'a Selector) -> Self {
        Self(conjuncts([term]))
    }

    pub(super) fn are_impossible(&self) -> bool {
        self.known().any(|fact| self.known().any(|test| follows(fact, test) == Some(false)))
    }

    /// The same, for an object that is known to pass these tests too.
    pub(super) fn and(mut self, tests: &'a [Selector]) -> Self {
        self.0.extend(tests);
        self
    }

    /// Whether every object with these facts has the `other`.
    pub(super) fn imply(&self, other: &Facts<'_>) -> bool {
        other.0.iter().all(|test| self.decide(test) == Some(true))
    }

    /// Whether no object has both these facts and the `other`.
    pub(super) fn exclude(&self, other: &Facts<'_>) -> bool {
        let refute = |a: &Facts<'_>, b: &Facts<'_>| b.0.iter().any(|test| a.decide(test) == Some(false));
        refute(self, other) || refute(other, self)
    }

    /// The labels that have one certain value.
    pub(super) fn equalities(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.known().filter_map(|test| match (test.key()?, choices(test)?) {
            (key, [value]) => Some((key, value.as_str())),
            _ => None,
        })
    }

    pub(super) fn namespace(&self) -> Option<&'a str> {
        self.equalities().find(|&(key, _)| key == keys::NAMESPACE).map(|(_, namespace)| namespace)
    }

    fn known(&self) -> impl Iterator<Item = &'a Selector> {
        self.0.iter().copied().take(MOST_FACTS)
    }

    /// The result of `test` for every object with these facts, if it is the same for all.
    pub(super) fn decide(&self, test: &Selector) -> Option<bool> {
        let decided = match test {
            Selector::All | Selector::Global => Some(true),
            Selector::Not(inner) => self.decide(inner).map(|holds| !holds),
            Selector::And(parts) => self.decide_chain(parts, false),
            Selector::Or(parts) => self.decide_chain(parts, true),
            _ => self.known().find_map(|fact| follows(fact, test)),
        };
        decided.or_else(|| self.known().any(|fact| fact == test).then_some(true))
    }

    /// One part with the `settling` result settles the chain; otherwise all must be known.
    fn decide_chain(&self, parts: &[Selector], settling: bool) -> Option<bool> {
        let mut result = Some(!settling);
        for part in parts {
            match self.decide(part) {
                Some(holds) if holds == settling => return Some(settling),
                Some(_) => {}
                None => result = None,
            }
        }
        result
    }
}

/// The values of which a test demands one.
fn choices(test: &Selector) -> Option<&[CompactString]> {
    match test {
        Selector::Compare { operator: Operator::Equals, value, .. } => Some(std::slice::from_ref(value)),
        Selector::In { values, negated: false, .. } => Some(values),
        _ => None,
    }
}

/// The values that alone fail a test.
fn exceptions(test: &Selector) -> Option<&[CompactString]> {
    match test {
        Selector::Compare { operator: Operator::NotEquals, value, .. } => Some(std::slice::from_ref(value)),
        Selector::In { values, negated: true, .. } => Some(values),
        Selector::Not(inner) => choices(inner),
        _ => None,
    }
}

/// What one fact says about a test of one label.
fn follows(fact: &Selector, test: &Selector) -> Option<bool> {
    let (negated, plain_fact) = if let Selector::Not(inner) = fact { (true, &**inner) } else { (false, fact) };
    if plain_fact.key()? != test.key()? {
        return None;
    }
    let passes = |selector: &Selector, value: Option<&str>| selector.matches(&|_| value);
    if let Some(values) = choices(fact) {
        let first = passes(test, Some(values.first()?));
        return values.iter().all(|value| passes(test, Some(value)) == first).then_some(first);
    }
    let ruled_out = |values: &[CompactString]| values.iter().all(|value| !passes(fact, Some(value)));
    match (plain_fact, test) {
        (Selector::Has(_), _) if negated => Some(passes(test, None)),
        (_, Selector::Has(_)) if !passes(fact, None) => Some(true),
        _ if choices(test).is_some_and(ruled_out) => Some(false),
        _ if exceptions(test).is_some_and(ruled_out) => Some(true),
        _ => (plain_fact == test).then_some(!negated),
    }
}
