//! Splits all addresses into classes whose members no rule can tell apart.

use std::net::IpAddr;

use calicogen_core::net::Family;
use rustc_hash::FxHashMap;

use super::index::Numbered;
use crate::sets::{Addresses, Point};

#[derive(Debug)]
pub(crate) struct Classes {
    /// The first address of each run. A run ends where the next begins, or with its family.
    starts: Vec<IpAddr>,
    class_of_run: Vec<usize>,
}

impl Classes {
    /// Two addresses share a class if they have one family and each of `lists` holds both or neither.
    pub(crate) fn new(lists: &[&Addresses]) -> Self {
        let families = [Family::V4, Family::V6].map(Addresses::of_family);
        let lists: Numbered<&Addresses> = families.iter().chain(lists.iter().copied()).collect();
        let ranges = lists.iter().flat_map(|list| list.ranges());
        let mut starts: Vec<IpAddr> = ranges.flat_map(|&(first, last)| [Some(first), last.next()]).flatten().collect();
        starts.sort_unstable();
        starts.dedup();

        let mut classes = Self { class_of_run: vec![0; starts.len()], starts };
        let mut count = 1;
        for list in lists {
            let mut split = FxHashMap::default();
            for &(first, last) in list.ranges() {
                let runs = classes.run(first)..=classes.run(last);
                for class in &mut classes.class_of_run[runs] {
                    let fresh = count + split.len();
                    *class = *split.entry(*class).or_insert(fresh);
                }
            }
            count += split.len();
        }
        classes
    }

    pub(crate) fn of(&self, address: IpAddr) -> usize {
        self.class_of_run[self.run(address)]
    }

    /// The classes of one family, by their lowest address.
    pub(crate) fn members(&self, family: Family) -> Vec<Addresses> {
        let whole = Addresses::of_family(family).ranges()[0];
        let mut classes = Numbered::default();
        let mut members: Vec<Vec<(IpAddr, IpAddr)>> = Vec::new();
        for run in self.run(whole.0)..=self.run(whole.1) {
            let last = self.starts.get(run + 1).and_then(|next| next.previous()).unwrap_or(whole.1);
            let (class, _) = classes.insert_full(self.class_of_run[run]);
            members.resize_with(classes.len(), Vec::new);
            members[class].push((self.starts[run], last));
        }
        members.into_iter().map(Addresses::from_iter).collect()
    }

    fn run(&self, address: IpAddr) -> usize {
        self.starts.partition_point(|&start| start <= address) - 1
    }
}
