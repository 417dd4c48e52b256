//! Reasons about selectors without any pods: whether one implies or excludes another. Where that is not certain, the
//! answer is no.

use calicogen_core::selector::{Operator, Selector};
use compact_str::CompactString;
use rustc_hash::FxHashSet;

use crate::objects::{Conjuncts, Selection, conjuncts, keys, required_values};

/// How many of a selection's tests are drawn on, so that a huge selector costs no more than linear time.
const MOST_REQUIREMENTS: usize = 32;
/// Up to this many values, a search through a list is faster than building a set of it.
const SHORT_LIST: usize = 8;

/// Whether everything that `narrow` selects is sure to be selected by `wide`.
pub(crate) fn implies(narrow: &Selector, wide: &Selector) -> bool {
    Requirements::of_term(narrow).imply(&Requirements::of_term(wide))
}

/// The tests that a selected object passes.
pub(super) struct Requirements<'a>(Conjuncts<'a>);

impl<'a> Requirements<'a> {
    pub(super) fn of(selection: &'a Selection) -> Self {
        Self(selection.conjuncts())
    }

    pub(super) fn of_term(term: &'a Selector) -> Self {
        Self(conjuncts([term]))
    }

    pub(super) fn are_impossible(&self) -> bool {
        self.known().any(|requirement| self.known().any(|test| follows(requirement, test) == Some(false)))
    }

    /// The same, for an object that is known to pass these tests too.
    pub(super) fn and(mut self, tests: &'a [Selector]) -> Self {
        self.0.extend(tests);
        self
    }

    /// Whether every object that meets these requirements meets the `other`.
    pub(super) fn imply(&self, other: &Requirements<'_>) -> bool {
        other.0.iter().all(|test| self.decide(test) == Some(true))
    }

    /// Whether no object meets both these requirements and the `other`.
    pub(super) fn exclude(&self, other: &Requirements<'_>) -> bool {
        let refute = |a: &Requirements<'_>, b: &Requirements<'_>| b.0.iter().any(|test| a.decide(test) == Some(false));
        refute(self, other) || refute(other, self)
    }

    /// The labels that have one certain value.
    pub(super) fn equalities(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.known().filter_map(|test| match (test.key()?, required_values(test)?) {
            (key, [value]) => Some((key, value.as_str())),
            _ => None,
        })
    }

    /// The [`Requirements::equalities`] that say more than that an object is a pod of some namespace.
    pub(super) fn own_labels(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.equalities().filter(|&(key, _)| key != keys::NAMESPACE && key != keys::ORCHESTRATOR)
    }

    pub(super) fn namespace(&self) -> Option<&'a str> {
        self.equalities().find(|&(key, _)| key == keys::NAMESPACE).map(|(_, namespace)| namespace)
    }

    fn known(&self) -> impl Iterator<Item = &'a Selector> {
        self.0.iter().copied().take(MOST_REQUIREMENTS)
    }

    /// The result of `test` for every object that meets these requirements, if it is the same for all.
    pub(super) fn decide(&self, test: &Selector) -> Option<bool> {
        let decided = match test {
            Selector::All | Selector::Global => Some(true),
            Selector::Not(inner) => self.decide(inner).map(|holds| !holds),
            Selector::And(parts) => self.decide_chain(parts, false),
            Selector::Or(parts) => self.decide_chain(parts, true),
            _ => self.known().find_map(|requirement| follows(requirement, test)),
        };
        decided.or_else(|| self.known().any(|requirement| requirement == test).then_some(true))
    }

    /// `settling` is false for `&&` and true for `||`: one part with that result decides, and otherwise all must be known.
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

/// For a test such as `!=` or `not in`, the only values that fail it.
fn exceptions(test: &Selector) -> Option<&[CompactString]> {
    match test {
        Selector::Compare { operator: Operator::NotEquals, value, .. } => Some(std::slice::from_ref(value)),
        Selector::In { values, negated: true, .. } => Some(values),
        Selector::Not(inner) => required_values(inner),
        _ => None,
    }
}

/// What one requirement says about a test of one label.
fn follows(requirement: &Selector, test: &Selector) -> Option<bool> {
    let (negated, unnegated) =
        if let Selector::Not(inner) = requirement { (true, &**inner) } else { (false, requirement) };
    if unnegated.key()? != test.key()? {
        return None;
    }
    let passes = |selector: &Selector, value: Option<&str>| selector.matches(&|_| value);
    if let Some(values) = required_values(requirement) {
        return common_result(test, values);
    }
    let ruled_out = |values: &[CompactString]| values.is_empty() || common_result(requirement, values) == Some(false);
    match (unnegated, test) {
        (Selector::Has(_), _) if negated => Some(passes(test, None)),
        (_, Selector::Has(_)) if !passes(requirement, None) => Some(true),
        _ if required_values(test).is_some_and(ruled_out) => Some(false),
        _ if exceptions(test).is_some_and(ruled_out) => Some(true),
        _ => (unnegated == test).then_some(!negated),
    }
}

/// The result of a test of one label, if it is the same for each of these values of that label.
fn common_result(test: &Selector, values: &[CompactString]) -> Option<bool> {
    // Comparing two long lists pair by pair would take quadratic time.
    let members: Option<(FxHashSet<&CompactString>, bool)> = match (required_values(test), exceptions(test)) {
        _ if values.len() <= SHORT_LIST => None,
        (Some(members), _) => Some((members.iter().collect(), true)),
        (_, members) => members.map(|members| (members.iter().collect(), false)),
    };
    let mut results = values.iter().map(|value| match &members {
        Some((members, is_wanted)) => members.contains(value) == *is_wanted,
        None => test.matches(&|_| Some(value)),
    });
    let first = results.next()?;
    results.all(|result| result == first).then_some(first)
}
