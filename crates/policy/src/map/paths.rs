//! The pairs of a map that nodes have a say in: those with a host, and all where host endpoints filter what they forward.

use calicogen_core::net::Family;
use rustc_hash::{FxHashMap, FxHashSet};

use super::parties::{Party, PartyKind};
use crate::model::{End, Model, Numbered, Query, Router, Terminal, Walk};
use crate::objects::{Direction, Side};
use crate::sets::Traffic;

/// How many routes are tried for one pair. Past that, what they all allow or deny is undecided.
const MOST_ROUTES: usize = 1_000;

/// What a pair's packets meet on their way.
pub(super) struct Passage {
    /// The hops of one route, up to and from the wire.
    pub(super) egress: Walk,
    pub(super) ingress: Walk,
    /// What may get through, and what may be dropped, on any route.
    pub(super) maybe_allowed: Traffic,
    pub(super) maybe_denied: Traffic,
}

/// Pairs with one key have the same passage, if their own policies treat them alike too.
pub(super) type PairKey = (usize, usize, bool, bool);

pub(super) struct Paths<'a, 'm> {
    model: &'m Model<'m>,
    router: &'a Router<'m>,
    family: Family,
    terminals: Vec<Terminal<'m>>,
    /// For each party: a number for all that nodes can tell about it.
    kinds: Vec<usize>,
    /// For each party: its nodes, sorted.
    nodes: Vec<Vec<usize>>,
}

impl<'a, 'm> Paths<'a, 'm> {
    pub(super) fn new(
        (model, router): (&'m Model<'m>, &'a Router<'m>),
        family: Family,
        parties: &[Party],
        ends: &[End],
    ) -> Self {
        let terminals = terminals(model, parties, ends);
        let policies = router.forwarding_policies().iter().map(|&number| model.order.policy(number));
        let rules = policies.flat_map(|policy| Direction::BOTH.into_iter().flat_map(|it| policy.rules(it)));
        let sides: Numbered<&Side> = rules.flat_map(|rule| rule.sides()).filter(|side| !side.is_any()).collect();
        let nodes: Vec<Vec<Option<usize>>> = terminals.iter().map(|terminal| nodes_of(router, terminal)).collect();
        let failsafe_nets: Vec<_> = model.failsafe_nets().collect();
        let mut distinct = Numbered::default();
        let kinds = terminals.iter().zip(ends).zip(&nodes).map(|((terminal, end), nodes)| {
            let fit = |side: &&Side| {
                (model.match_side(side, end), side.service.as_ref().map(|name| model.match_service(name, end)))
            };
            let mut classes: Vec<_> = nodes.iter().map(|node| node.map(|node| router.class_of(node))).collect();
            classes.sort_unstable();
            classes.dedup();
            let pool =
                end.address().map(|at| model.state.network.pools.iter().position(|it| it.cidr.contains_address(at)));
            let own = match terminal {
                // A host is told by its node, and by which of the node's addresses it has.
                &Terminal::Address(address) => Err(router.rank_of_address(address)),
                Terminal::Pods(pods) => {
                    let scheduling = router.pod(pods[0]).and_then(|pod| model.state.network.scheduling.get(&pod.name));
                    Ok(scheduling.map(|it| &it.node_selector))
                }
                _ => Err(None),
            };
            let spread = (nodes.len().min(2), Vec::from_iter(failsafe_nets.iter().map(|net| end.overlaps(net))));
            distinct.insert_full((sides.iter().map(fit).collect::<Vec<_>>(), classes, spread, pool, own)).0
        });
        let kinds = kinds.collect();
        let nodes = nodes.into_iter().map(|nodes| nodes.into_iter().flatten().collect()).collect();
        Self { model, router, family, terminals, kinds, nodes }
    }

    /// `None` if only the policies of the two ends have a say.
    pub(super) fn key(&self, from: usize, to: usize) -> Option<PairKey> {
        let is_host = |party: usize| matches!(self.terminals[party], Terminal::Address(_));
        let has_host = is_host(from) || is_host(to);
        if !has_host && self.router.forwarding_policies().is_empty() {
            return None;
        }
        // A host's policies, and a pod's for a host whose address changes on the way, can tell any two parties apart.
        let kind = |party| if has_host && !is_host(party) { self.kinds.len() + party } else { self.kinds[party] };
        let shares_a_node = self.nodes[from].iter().any(|node| self.nodes[to].binary_search(node).is_ok());
        // A pod's packet to itself meets nothing, so that pair cannot stand for another.
        Some((kind(from), kind(to), shares_a_node, from == to))
    }

    pub(super) fn passage(&self, from: usize, to: usize) -> Passage {
        let traffic = &Traffic::everything();
        let plan = &|own: &End, direction, _: &End| self.model.plan(own.endpoint, direction);
        let (from, to) = (&self.terminals[from], &self.terminals[to]);
        let query = Query { from, to, family: self.family, traffic, source_port: None, plan };
        let (egress, ingress, maybe_allowed, maybe_denied) = Default::default();
        let mut passage = Passage { egress, ingress, maybe_allowed, maybe_denied };
        let mut shown = FxHashSet::default();
        for (count, route) in self.router.routes(&query).enumerate() {
            if count == MOST_ROUTES {
                (passage.maybe_allowed, passage.maybe_denied) = (traffic.clone(), traffic.clone());
                break;
            }
            let (allowed, denied) = route.outcome(traffic);
            passage.maybe_allowed = passage.maybe_allowed.union(&allowed);
            passage.maybe_denied = passage.maybe_denied.union(&denied);
            // Each distinct step is shown once, so a cell that is undecided has the reasons for both verdicts.
            for leg in route.legs {
                let walk = if leg.side == Direction::Egress { &mut passage.egress } else { &mut passage.ingress };
                walk.steps.extend(leg.walk.steps.into_iter().filter(|step| shown.insert((leg.side, step.clone()))));
                walk.maybe_allowed = walk.maybe_allowed.union(&leg.walk.maybe_allowed);
                walk.maybe_denied = walk.maybe_denied.union(&leg.walk.maybe_denied);
            }
        }
        passage
    }
}

/// `None` stands for a node that the input does not name.
fn nodes_of(router: &Router<'_>, terminal: &Terminal<'_>) -> Vec<Option<usize>> {
    let mut nodes: Vec<_> = match terminal {
        Terminal::Pods(pods) => pods.iter().map(|&pod| router.node_of(router.pod(pod)?)).collect(),
        &Terminal::Address(address) => vec![router.node_at(address)],
        _ => Vec::new(),
    };
    nodes.sort_unstable();
    nodes.dedup();
    nodes
}

fn terminals<'m>(model: &Model<'m>, parties: &[Party], ends: &[End]) -> Vec<Terminal<'m>> {
    let pods = model.pods().filter(|(_, pod)| !pod.is_template);
    let numbers: FxHashMap<_, _> =
        pods.map(|(number, pod)| ((pod.name.namespace(), pod.name.name.as_str()), number)).collect();
    let terminal = |(party, end): (&Party, &End)| match (party.kind, end.address()) {
        (PartyKind::Host, Some(address)) => Terminal::Address(address),
        (PartyKind::Outside, Some(address)) => Terminal::Outside(address),
        (PartyKind::Pods, _) => {
            let number = |name: &String| numbers.get(&(party.namespace.as_deref(), name.as_str())).copied();
            Terminal::Pods(party.pods.iter().filter_map(number).collect())
        }
        _ => Terminal::Pods(end.endpoint.into_iter().collect()),
    };
    parties.iter().zip(ends).map(terminal).collect()
}
