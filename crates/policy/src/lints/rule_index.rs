//! Finds the first rule that shadows another, without trying every earlier one.

use std::cell::OnceCell;
use std::net::IpAddr;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::requirements::Requirements;
use super::shadowing::{can_be_shadowed, decides, shadows};
use crate::objects::Rule;

/// Up to this many rules are simply tried one by one.
const FEW_RULES: usize = 16;
/// How many rules with one key a rule is compared with. Past it the lint stays silent, and the time stays linear.
const MOST_CANDIDATES: usize = 4096;

/// A rule, after the number of its policy.
pub(super) type PolicyRule<'a> = (usize, &'a Rule);

/// The rules that can shadow another, in the order of evaluation.
pub(super) struct RuleIndex<'a> {
    rules: SmallVec<[PolicyRule<'a>; 4]>,
    by_key: OnceCell<Box<ByKey<'a>>>,
}

#[derive(Default)]
struct ByKey<'a> {
    /// The positions of the rules. Each is under one key only.
    lists: FxHashMap<Key<'a>, SmallVec<[usize; 2]>>,
    /// The sizes of the blocks among the keys.
    block_sizes: Vec<(Axis, u32)>,
}

/// One thing that a rule demands of every packet, and so of every rule that it shadows.
#[derive(PartialEq, Eq, Hash)]
enum Key<'a> {
    /// The source (0) or the destination (1) has this label.
    Label(usize, (&'a str, &'a str)),
    /// A number is in an aligned block, as in a CIDR: given by how many low bits are free, and the bits above them.
    Block(Axis, u32, u128),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Axis {
    /// The IPv4 address of the source (0) or of the destination (1).
    Ipv4(usize),
    Ipv6(usize),
    /// The protocol and port.
    Traffic,
}

impl<'a> RuleIndex<'a> {
    pub(super) fn new(rules: impl Iterator<Item = PolicyRule<'a>>) -> Self {
        Self { rules: rules.filter(|(_, rule)| decides(rule)).collect(), by_key: OnceCell::new() }
    }

    /// The first rule that shadows `later` and that `counts`, among those at the start for which `is_earlier` holds.
    pub(super) fn first_shadowing(
        &self,
        later: &'a Rule,
        is_earlier: impl Fn(PolicyRule<'a>) -> bool,
        counts: impl Fn(usize) -> bool,
    ) -> Option<PolicyRule<'a>> {
        if !can_be_shadowed(later) {
            return None;
        }
        let earlier = self.rules.partition_point(|&rule| is_earlier(rule));
        let is_match = |&position: &usize| shadows(self.rules[position].1, later) && counts(self.rules[position].0);
        // Where `notNets` leaves no address, any nets cover the rule's, so no key narrows the search.
        let has_no_address = || later.sides().iter().any(|side| side.nets.as_ref().is_some_and(|nets| nets.is_empty()));
        if earlier <= FEW_RULES || has_no_address() {
            return (0..earlier.min(MOST_CANDIDATES)).find(is_match).map(|position| self.rules[position]);
        }
        let by_key = self.by_key.get_or_init(|| Box::new(ByKey::new(&self.rules)));
        let lists = by_key.keys_around(later).into_iter().filter_map(|key| by_key.lists.get(&key));
        let first_in = |list: &SmallVec<[usize; 2]>| {
            list.iter().copied().take(MOST_CANDIDATES).take_while(|&position| position < earlier).find(is_match)
        };
        lists.filter_map(first_in).min().map(|position| self.rules[position])
    }
}

impl<'a> ByKey<'a> {
    fn new(rules: &[PolicyRule<'a>]) -> Self {
        let mut index = Self::default();
        for (position, &(_, rule)) in rules.iter().enumerate() {
            // Of the rule's keys, the one with the fewest rules so far keeps the lists short.
            let blocks =
                spans(rule).map(|(axis, first, last)| block(axis, u128::BITS - (first ^ last).leading_zeros(), first));
            let keys = labels(rule).into_iter().chain(blocks);
            let Some(key) = keys.min_by_key(|key| index.lists.get(key).map_or(0, SmallVec::len)) else { continue };
            if let Key::Block(axis, size, _) = key
                && !index.block_sizes.contains(&(axis, size))
            {
                index.block_sizes.push((axis, size));
            }
            index.lists.entry(key).or_default().push(position);
        }
        index
    }

    /// Every key that a rule which shadows `later` may be under.
    fn keys_around(&self, later: &'a Rule) -> SmallVec<[Key<'a>; 8]> {
        let mut keys = labels(later);
        for (axis, first, _) in spans(later) {
            let sizes = self.block_sizes.iter().filter(|&&(of, _)| of == axis);
            keys.extend(sizes.map(|&(_, size)| block(axis, size, first)));
        }
        keys
    }
}

fn block<'a>(axis: Axis, size: u32, member: u128) -> Key<'a> {
    Key::Block(axis, size, member.checked_shr(size).unwrap_or(0))
}

fn labels(rule: &Rule) -> SmallVec<[Key<'_>; 8]> {
    let mut keys = SmallVec::new();
    for (side, selection) in rule.sides().map(|side| side.selection.as_ref()).into_iter().enumerate() {
        if let Some(selection) = selection {
            keys.extend(Requirements::of(selection).own_labels().map(|label| Key::Label(side, label)));
        }
    }
    keys
}

/// The lowest and the highest number that a rule matches on each axis that it limits. Nets of both families have none.
fn spans(rule: &Rule) -> impl Iterator<Item = (Axis, u128, u128)> {
    let of_nets = rule.sides().into_iter().enumerate().filter_map(|(number, side)| {
        let ranges = side.nets.as_ref()?.ranges();
        match (ranges.first()?.0, ranges.last()?.1) {
            (IpAddr::V4(first), IpAddr::V4(last)) => {
                Some((Axis::Ipv4(number), first.to_bits().into(), last.to_bits().into()))
            }
            (IpAddr::V6(first), IpAddr::V6(last)) => Some((Axis::Ipv6(number), first.to_bits(), last.to_bits())),
            _ => None,
        }
    });
    let ranges = rule.traffic.ranges();
    of_nets.chain(ranges.first().zip(ranges.last()).map(|(first, last)| (Axis::Traffic, first.0.into(), last.1.into())))
}
