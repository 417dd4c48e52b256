//! Turns the peers and ports of one Kubernetes rule into rules of Calico's form.

use crate::objects::{Direction, Ports, Rule, Side};
use crate::sets::Traffic;

/// A protocol, or all of them, and some of its ports.
pub(super) type PortEntry = (Traffic, Ports);

pub(super) fn peers_key(direction: Direction) -> &'static str {
    if direction == Direction::Ingress { "from" } else { "to" }
}

/// One rule for each peer and each group of ports. No peers is any address, and no ports is any protocol.
pub(super) fn combine(base: &Rule, direction: Direction, mut peers: Vec<Side>, ports: Vec<PortEntry>) -> Vec<Rule> {
    if peers.is_empty() {
        peers.push(Side::default());
    }
    let groups = port_groups(ports);
    let mut rules = Vec::with_capacity(peers.len() * groups.len());
    for peer in peers {
        for (protocols, ports) in &groups {
            let mut rule = Rule { traffic: protocols.clone(), ..base.clone() };
            rule.families = peer.nets.as_ref().map_or(rule.families, |nets| nets.families());
            *rule.peer_mut(direction) = peer.clone();
            ports.clone().narrow(&mut rule);
            rules.push(rule);
        }
    }
    rules
}

/// All numbers go in one group. A name holds for its own protocol only, so each protocol's names make another.
fn port_groups(entries: Vec<PortEntry>) -> Vec<PortEntry> {
    let numbered = |numbers| (Traffic::everything(), Ports::any_of(numbers, Vec::new()));
    if entries.is_empty() {
        return vec![numbered(Traffic::everything())];
    }
    let numbers: Traffic = entries.iter().map(|(_, ports)| ports.numbers.clone()).collect();
    let mut groups: Vec<PortEntry> = Vec::new();
    for (protocols, ports) in entries.into_iter().filter(|(_, ports)| !ports.names.is_empty()) {
        match groups.iter_mut().find(|(earlier, _)| *earlier == protocols) {
            Some((_, group)) => group.names.extend(ports.names),
            None => groups.push((protocols, ports)),
        }
    }
    groups.extend((!numbers.is_empty()).then(|| numbered(numbers)));
    groups
}
