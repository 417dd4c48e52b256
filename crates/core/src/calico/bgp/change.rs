//! What a change does to a cluster's routes and sessions.

use std::collections::{BTreeMap, BTreeSet};

use super::group::End;
use super::routes::Routes;
use super::topology::{LinkState, Topology};
use crate::calico::failsafe::BGP_PORT;
use crate::calico::net::Family;

/// Routes that some nodes had, or may have had, and surely lack after a change.
#[derive(Debug, Clone)]
pub struct Loss<'a> {
    /// The pool, as messages name it.
    pub pool: String,
    /// The nodes that lose routes.
    pub nodes: BTreeSet<&'a str>,
    /// The nodes whose pods they lose them to.
    pub from: BTreeSet<&'a str>,
}

/// The names of the nodes that both sides have, by their group before and their group afterwards.
fn cohorts<'a>(before: &Topology<'_>, after: &Topology<'a>) -> BTreeMap<(usize, usize), Vec<&'a str>> {
    let mut cohorts: BTreeMap<_, Vec<&str>> = BTreeMap::new();
    for (node, &group) in after.nodes.iter().zip(&after.group_of) {
        if let Some(earlier) = before.nodes.position(&node.name) {
            cohorts.entry((before.group_of[earlier], group)).or_default().push(&node.name);
        }
    }
    cohorts
}

/// For each pool, the routes that the change takes away. Those of a pool that is new to a node are not lost.
pub fn lost_routes<'a>(before: &Topology<'_>, after: &Topology<'a>) -> Vec<Loss<'a>> {
    let routes = Routes::of(after);
    if routes.gaps.is_empty() {
        return Vec::new();
    }
    let (earlier, cohorts) = (Routes::of(before), cohorts(before, after));
    let mut losses: BTreeMap<usize, [BTreeSet<(usize, usize)>; 2]> = BTreeMap::new();
    for (&source, senders) in &cohorts {
        for gap in routes.from(source.1) {
            let pool = &after.pools[gap.pool];
            let is_same = |&&old: &&usize| {
                let old = &before.pools[old];
                old.family == pool.family && old.cidr().zip(pool.cidr()).is_none_or(|(old, new)| old == new)
            };
            let sender = &before.groups[source.0];
            let Some(&old) = sender.traits.pools.iter().find(is_same).filter(|_| sender.speaks(pool.family)) else {
                continue;
            };
            let old_gap = earlier.from(source.0).iter().find(|gap| gap.pool == old);
            for &target in cohorts.keys().filter(|&&target| target != source || senders.len() > 1) {
                let had =
                    before.groups[target.0].speaks(pool.family) && !old_gap.is_some_and(|gap| gap.lacking[target.0]);
                if had && gap.lacking[target.1] {
                    let [targets, sources] = losses.entry(gap.pool).or_default();
                    targets.insert(target);
                    sources.insert(source);
                }
            }
        }
    }
    let loss = |(pool, sides): (usize, [BTreeSet<(usize, usize)>; 2])| {
        let [nodes, from] = sides.map(|side| side.iter().flat_map(|cohort| &cohorts[cohort]).copied().collect());
        Loss { pool: after.pools[pool].to_string(), nodes, from }
    };
    losses.into_iter().map(loss).collect()
}

/// Whether the change restarts every session, because each one that remains gets another AS number, address, port or
/// password.
///
/// Sessions that are only replaced by others, as in a move to reflectors, are no reset. Nor are those that carry nothing.
pub fn resets_every_session(before: &Topology<'_>, after: &Topology<'_>) -> bool {
    let terms = |end: End| (end.local_as, end.remote_as, end.port.unwrap_or(BGP_PORT), end.has_password);
    let (mut is_any_reset, mut kept) = (false, BTreeMap::<usize, BTreeMap<usize, usize>>::new());
    let mut carries_routes = before.pools.iter().any(|pool| pool.needs_bgp);
    for (old, node) in before.nodes.iter().enumerate() {
        let Some(new) = after.nodes.position(&node.name) else { continue };
        let moved = |family| node.address(family) != after.nodes[new].address(family);
        if before.groups[before.group_of[old]].traits.families.iter().copied().all(moved) {
            is_any_reset |= before.nodes.len() > 1;
        } else {
            *kept.entry(before.group_of[old]).or_default().entry(after.group_of[new]).or_default() += 1;
        }
        for (router, end) in before.outside_sessions(old) {
            carries_routes = true;
            for (_, later) in after.outside_sessions(new).filter(|(other, _)| other.address == router.address) {
                if terms(later) == terms(end) && !moved(Family::of(router.address)) {
                    return false;
                }
                is_any_reset = true;
            }
        }
    }
    for (&group, successors) in &kept {
        for link in before.links(group, true).into_iter().filter(|link| link.state == LinkState::Mutual) {
            for (&near, &count) in successors {
                let is_another = |&&far: &&usize| (link.peer, far) != (group, near) || count > 1;
                for &far in kept.get(&link.peer).into_iter().flat_map(BTreeMap::keys).filter(is_another) {
                    let back = after.ends(far, near, link.family);
                    let old_back = before.ends(link.peer, group, link.family);
                    let stays = back.iter().any(|&end| old_back.iter().any(|&old| terms(old) == terms(end)));
                    for end in after.ends(near, far, link.family) {
                        if stays && terms(end) == terms(link.end) {
                            return false;
                        }
                        is_any_reset |= end.peering.is_some() == link.end.peering.is_some();
                    }
                }
            }
        }
    }
    is_any_reset && carries_routes
}
