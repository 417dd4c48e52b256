//! The pairs of a map whose verdict depends on nodes: those with a host, and all if hosts filter what they forward.

use calicogen_core::net::Family;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;

use super::parties::{FamilyMap, Party, PartyKind};
use crate::model::{End, Model, Numbered, Outcome, PathFinder, Query, QueryEnd, Walk};
use crate::objects::{Direction, Side};
use crate::sets::Traffic;

/// How many paths are tried for one pair. Past that, what they all allow or deny is undecided.
const MOST_PATHS: usize = 1_000;

/// Pairs with one key have the same outcome, if their own policies treat them alike too. It holds the kinds of the two
/// parties, whether they share a node, and whether they are the same.
pub(super) type PairKey = (usize, usize, bool, bool);

pub(super) struct Paths<'a, 'm> {
    finder: &'a PathFinder<'m>,
    family: Family,
    query_ends: Vec<QueryEnd<'m>>,
    /// For each party: a number for all that nodes can tell about it.
    kinds: Vec<usize>,
    /// For each party: its nodes.
    nodes: Vec<BTreeSet<Option<usize>>>,
}

impl<'a, 'm> Paths<'a, 'm> {
    pub(super) fn new(finder: &'a PathFinder<'m>, FamilyMap { family, parties, ends, .. }: &FamilyMap) -> Self {
        let model = finder.model;
        let query_ends = query_ends(model, parties, ends);
        let policies = finder.forwarding_policies.iter().map(|&number| model.order.policy(number));
        let sides: Numbered<&Side> = policies.flat_map(|policy| policy.sides()).filter(|side| !side.is_any()).collect();
        let nodes: Vec<_> = query_ends.iter().map(|query_end| finder.nodes_of(query_end)).collect();
        let failsafe_nets: Vec<_> = model.failsafe_nets().collect();
        let mut distinct = Numbered::default();
        let kinds = query_ends.iter().zip(ends).zip(&nodes).map(|((query_end, end), nodes)| {
            let matches: Vec<_> = sides.iter().map(|side| model.match_with_service(side, end)).collect();
            let classes: BTreeSet<_> = nodes.iter().map(|node| node.map(|node| finder.class_of(node))).collect();
            let pool =
                end.address().map(|at| model.state.network.pools.iter().position(|it| it.cidr.contains_address(at)));
            let own = match query_end {
                // A host is told by its node, and by which of the node's addresses it has.
                &QueryEnd::Address(address) => Err(finder.rank_of_address(address)),
                QueryEnd::Pods(pods) => {
                    let scheduling = model.pod(pods[0]).and_then(|pod| model.state.network.scheduling(pod));
                    Ok(scheduling.map(|it| &it.node_selector))
                }
                _ => Err(None),
            };
            let spread = (nodes.len().min(2), Vec::from_iter(failsafe_nets.iter().map(|net| end.overlaps(net))));
            distinct.insert_full((matches, classes, spread, pool, own)).0
        });
        let kinds = kinds.collect();
        Self { finder, family: *family, query_ends, kinds, nodes }
    }

    /// `None` if the policies of the two ends alone decide.
    pub(super) fn key(&self, from: usize, to: usize) -> Option<PairKey> {
        let is_host = |party: usize| matches!(self.query_ends[party], QueryEnd::Address(_));
        let has_host = is_host(from) || is_host(to);
        if !has_host && self.finder.forwarding_policies.is_empty() {
            return None;
        }
        // A host's policies, and a pod's for a host whose address changes on the way, can tell any two parties apart.
        let kind = |party| if has_host && !is_host(party) { self.kinds.len() + party } else { self.kinds[party] };
        let shares_a_node = self.nodes[from].iter().any(|node| node.is_some() && self.nodes[to].contains(node));
        // A pod's packet to itself meets nothing, so that pair cannot stand for another.
        Some((kind(from), kind(to), shares_a_node, from == to))
    }

    /// What may become of a pair's packets on any path, and the steps before and after they leave the source's node.
    pub(super) fn evaluate(&self, from: usize, to: usize) -> (Outcome, [Walk; 2]) {
        let (from, to, traffic) = (&self.query_ends[from], &self.query_ends[to], &Traffic::everything());
        let query = Query { from, to, family: self.family, traffic, source_port: None, shortlist: None };
        let (mut outcome, mut walks) = <(Outcome, [Walk; 2])>::default();
        let mut shown = FxHashSet::default();
        for (count, path) in self.finder.paths(&query).enumerate() {
            if count == MOST_PATHS {
                return (Outcome { maybe_allowed: traffic.clone(), maybe_denied: traffic.clone() }, walks);
            }
            outcome = outcome.or(&path.outcome(traffic));
            // Each distinct step is shown once, so a cell that is undecided has the reasons for both verdicts.
            for leg in path.legs {
                let walk = &mut walks[usize::from(leg.side == Direction::Ingress)];
                walk.steps.extend(leg.walk.steps.into_iter().filter(|step| shown.insert((leg.side, step.clone()))));
                walk.outcome = walk.outcome.or(&leg.walk.outcome);
            }
        }
        (outcome, walks)
    }
}

fn query_ends<'m>(model: &Model<'m>, parties: &[Party], ends: &[End]) -> Vec<QueryEnd<'m>> {
    let pods = model.pods().filter(|(_, pod)| !pod.is_template);
    let numbers: FxHashMap<_, _> =
        pods.map(|(number, pod)| ((pod.name.namespace(), pod.name.name.as_str()), number)).collect();
    let query_end = |(party, end): (&Party, &End)| match (party.kind, end.address()) {
        (PartyKind::Host, Some(address)) => QueryEnd::Address(address),
        (PartyKind::Outside, Some(address)) => QueryEnd::Outside(address),
        (PartyKind::Pods, _) => {
            let number = |name: &String| numbers.get(&(party.namespace.as_deref(), name.as_str())).copied();
            QueryEnd::Pods(party.pods.iter().filter_map(number).collect())
        }
        _ => QueryEnd::Pods(end.endpoint.into_iter().collect()),
    };
    parties.iter().zip(ends).map(query_end).collect()
}
