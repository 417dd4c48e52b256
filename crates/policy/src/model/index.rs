//! Finds what a selection selects without trying every identity.

use calicogen_core::selector::Selector;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::objects::{Identity, LabelKey, Selection, label_key, required_values};

/// A set that numbers its members in the order they came.
pub(crate) type Numbered<T> = IndexSet<T, FxBuildHasher>;

/// Distinct identities, which go by their number.
#[derive(Debug)]
pub(crate) struct Index<'s> {
    pub(super) identities: Numbered<Identity<'s>>,
    /// The identities that have each label. It may list too many, since every candidate is still tried.
    by_label: FxHashMap<LabelKey<'s>, FxHashMap<&'s str, Vec<usize>>>,
}

impl<'s> Index<'s> {
    pub(crate) fn new(identities: Numbered<Identity<'s>>) -> Self {
        let mut by_label: FxHashMap<_, FxHashMap<_, Vec<_>>> = FxHashMap::default();
        for (number, identity) in identities.iter().enumerate() {
            for (key, value) in identity.labels() {
                by_label.entry(key).or_default().entry(value).or_default().push(number);
            }
        }
        Self { identities, by_label }
    }

    /// The numbers of the matching identities, in ascending order.
    pub(crate) fn select(&self, selection: &Selection) -> Vec<usize> {
        let (identities, conjuncts) = (&self.identities, selection.conjuncts());
        let size = |lists: &Vec<&[usize]>| lists.iter().map(|list| list.len()).sum::<usize>();
        let exact = conjuncts.iter().filter_map(|test| self.by_value(test)).min_by_key(size);
        let narrowest = exact.or_else(|| conjuncts.iter().filter_map(|test| self.by_key(test)).min_by_key(size));
        let mut candidates = narrowest.map_or_else(|| (0..identities.len()).collect(), |lists| lists.concat());
        candidates.sort_unstable();
        candidates.dedup();
        candidates.retain(|&identity| selection.matches(&identities[identity]));
        candidates
    }

    /// Whether a selection names a value that its objects have, so that few identities need to be tried.
    pub(super) fn narrows(&self, selection: &Selection) -> bool {
        selection.conjuncts().iter().any(|test| self.by_value(test).is_some())
    }

    /// The candidates for a test that names its values.
    fn by_value<'a>(&'a self, test: &'a Selector) -> Option<Vec<&'a [usize]>> {
        if let Selector::Or(parts) = test {
            return Some(parts.iter().map(|part| self.by_value(part)).collect::<Option<Vec<_>>>()?.concat());
        }
        let values = required_values(test)?;
        let postings = self.by_label.get(&label_key(test.key()?)?);
        Some(values.iter().filter_map(|value| postings?.get(value.as_str())).map(Vec::as_slice).collect())
    }

    /// The candidates for any other test that needs its label to be there.
    fn by_key<'a>(&'a self, test: &'a Selector) -> Option<Vec<&'a [usize]>> {
        let key = label_key(test.key().filter(|_| !test.matches(&|_| None))?)?;
        let postings = self.by_label.get(&key).into_iter().flatten();
        Some(postings.filter(|(value, _)| test.matches(&|_| Some(**value))).map(|(_, list)| list.as_slice()).collect())
    }
}
