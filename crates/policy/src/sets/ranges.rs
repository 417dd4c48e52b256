//! A set of ordered points as sorted, merged ranges.

use smallvec::SmallVec;

/// A value with neighbours. Values without one between them, such as the last IPv4 and the first IPv6 address, never
/// share a range.
pub trait Point: Copy + Ord {
    /// The value just above.
    fn next(self) -> Option<Self>;
    /// The value just below.
    fn previous(self) -> Option<Self>;
}

/// Inclusive ranges that are sorted and neither overlap nor touch, so equal sets compare equal.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Ranges<T>(SmallVec<[(T, T); 2]>);

impl<T> Default for Ranges<T> {
    fn default() -> Self {
        Self(SmallVec::new())
    }
}

impl<T: Point> Ranges<T> {
    /// The points from `first` to `last`; none if `last` is lower.
    pub fn between(first: T, last: T) -> Self {
        Self((first <= last).then_some((first, last)).into_iter().collect())
    }

    /// The ranges, lowest first.
    pub fn ranges(&self) -> &[(T, T)] {
        &self.0
    }

    /// Whether there is no point.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether `point` is in the set.
    pub fn contains(&self, point: T) -> bool {
        self.reaching(point).first().is_some_and(|&(first, _)| first <= point)
    }

    /// Whether every point of `other` is in the set.
    pub fn covers(&self, other: &Self) -> bool {
        other
            .0
            .iter()
            .all(|&(low, high)| self.reaching(low).first().is_some_and(|&(first, last)| first <= low && high <= last))
    }

    /// Whether the sets share a point.
    pub fn overlaps(&self, other: &Self) -> bool {
        let (few, many) = self.by_size(other);
        few.0.iter().any(|&(low, high)| many.within(low, high).next().is_some())
    }

    /// The points in either set.
    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        self.0.iter().chain(&other.0).copied().collect()
    }

    /// The points in both sets.
    #[must_use]
    pub fn intersection(&self, other: &Self) -> Self {
        let (few, many) = self.by_size(other);
        Self(few.0.iter().flat_map(|&(low, high)| many.within(low, high)).collect())
    }

    /// The points that `other` lacks.
    #[must_use]
    pub fn without(&self, other: &Self) -> Self {
        let mut kept = SmallVec::new();
        for &(low, high) in &self.0 {
            let mut start = Some(low);
            for (first, last) in other.within(low, high) {
                if let (Some(start), Some(end)) = (start, first.previous())
                    && start <= end
                {
                    kept.push((start, end));
                }
                start = last.next();
            }
            kept.extend(start.filter(|&start| start <= high).map(|start| (start, high)));
        }
        Self(kept)
    }

    /// The parts of the set from `low` to `high`.
    pub(crate) fn within(&self, low: T, high: T) -> impl Iterator<Item = (T, T)> {
        let touching = self.reaching(low).iter().take_while(move |&&(first, _)| first <= high);
        touching.map(move |&(first, last)| (first.max(low), last.min(high)))
    }

    /// The ranges that end at `point` or later.
    fn reaching(&self, point: T) -> &[(T, T)] {
        &self.0[self.0.partition_point(|&(_, last)| last < point)..]
    }

    fn by_size<'a>(&'a self, other: &'a Self) -> (&'a Self, &'a Self) {
        if self.0.len() <= other.0.len() { (self, other) } else { (other, self) }
    }
}

impl<T: Point> FromIterator<(T, T)> for Ranges<T> {
    fn from_iter<I: IntoIterator<Item = (T, T)>>(ranges: I) -> Self {
        let mut ranges: SmallVec<[(T, T); 2]> = ranges.into_iter().filter(|(first, last)| first <= last).collect();
        ranges.sort_unstable();
        ranges.dedup_by(|later, earlier| {
            let joins = later.0 <= earlier.1 || earlier.1.next() == Some(later.0);
            if joins {
                earlier.1 = earlier.1.max(later.1);
            }
            joins
        });
        Self(ranges)
    }
}

impl<T: Point> FromIterator<T> for Ranges<T> {
    fn from_iter<I: IntoIterator<Item = T>>(points: I) -> Self {
        points.into_iter().map(|point| (point, point)).collect()
    }
}

impl<T: Point> FromIterator<Ranges<T>> for Ranges<T> {
    fn from_iter<I: IntoIterator<Item = Self>>(sets: I) -> Self {
        sets.into_iter().flat_map(|set| set.0).collect()
    }
}
