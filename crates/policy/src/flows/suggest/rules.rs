//! Writes the rules of one direction of a policy, in an inventory's shorthands.

use std::collections::BTreeMap;

use calicogen_core::net::Protocol;
use calicogen_core::selector::{Operator, Selector};
use serde_json::{Map, Value, json};

use super::groups::{Group, Peer, one_of};
use crate::flows::ends::Network;
use crate::lints::implies;
use crate::objects::{Direction, all_of, keys};
use crate::sets::reserved::RFC_1918;
use crate::sets::{Addresses, Traffic};

/// What holds for all rules.
pub(super) struct Writer<'a> {
    pub(super) groups: &'a [Group],
    /// Where pods are; empty if that is not known.
    pub(super) pod_addresses: Addresses,
    pub(super) has_ipv6: bool,
}

impl Writer<'_> {
    /// Peers with the same ports share a rule, and so do namespaces with the same peers.
    /// No rule denies pods the `spared` traffic.
    pub(super) fn rules(
        &self,
        namespace: &str,
        direction: Direction,
        peers: &[(Peer, Traffic)],
        spared: &Traffic,
    ) -> Vec<Value> {
        let mut by_ports: BTreeMap<(&Traffic, &str), Vec<&Group>> = BTreeMap::new();
        let mut networks = Vec::new();
        let peers = self.without_repeats(peers);
        for (peer, traffic) in peers.iter().filter(|(_, traffic)| !traffic.is_empty()) {
            match *peer {
                Peer::Group(group) => {
                    by_ports.entry((traffic, &self.groups[group].namespace)).or_default().push(&self.groups[group]);
                }
                Peer::Network(network) => networks.push((network, traffic)),
            }
        }
        let mut by_selector: BTreeMap<_, Vec<&str>> = BTreeMap::new();
        for ((traffic, theirs), groups) in by_ports {
            let place = (theirs.is_empty(), theirs != namespace);
            by_selector.entry((place, traffic, any_of(&groups))).or_default().push(theirs);
        }
        let mut written = Vec::new();
        for ((place, traffic, selector), namespaces) in by_selector {
            let peer = match place {
                (true, _) => json!({"namespaceSelector": "global()", "selector": shorthand(&selector)}),
                (false, true) => in_namespaces(namespaces, &selector),
                (false, false) => json!({"selector": shorthand(&selector)}),
            };
            written.extend(rules("Allow", direction, &peer, traffic));
        }
        written.extend(self.network_rules(direction, &networks, spared));
        written
    }

    /// Takes from each peer what another is allowed whose selector includes it.
    fn without_repeats(&self, peers: &[(Peer, Traffic)]) -> BTreeMap<Peer, Traffic> {
        let mut left: BTreeMap<Peer, Traffic> = peers.iter().cloned().collect();
        for wide in peers.iter().filter_map(|(peer, _)| peer.group()) {
            let group = &self.groups[wide];
            for &narrow in group.overlaps.iter().filter(|&&it| implies(&self.groups[it].selector(), &group.selector()))
            {
                let allowed = left[&Peer::Group(wide)].clone();
                left.entry(Peer::Group(narrow)).and_modify(|traffic| *traffic = still_needed(traffic, &allowed));
            }
        }
        left
    }

    /// The rules for public and private addresses. Such a range may hold pods too, and in a namespace's policy no
    /// `notSelector` can take them all out, so a rule that denies pods goes first.
    fn network_rules(&self, direction: Direction, networks: &[(Network, &Traffic)], spared: &Traffic) -> Vec<Value> {
        let may_hold_pods =
            |network: Network| self.pod_addresses.is_empty() || network.addresses().overlaps(&self.pod_addresses);
        let with_pods = networks.iter().filter(|(network, _)| may_hold_pods(*network));
        let pods = json!({"namespaceSelector": "all()", "selector": {keys::ORCHESTRATOR: "k8s"}});
        let denied: Traffic = with_pods.map(|&(_, traffic)| traffic.clone()).collect();
        let mut written = rules("Deny", direction, &pods, &denied.without(&spared.union(&split_by(&denied, spared))));
        for &(network, traffic) in networks {
            let of_ipv4 = traffic.without(&Traffic::protocol(Protocol::ICMPV6));
            let ipv4 = match network {
                Network::Public => json!({"nets": ["0.0.0.0/0"], "notNets": RFC_1918}),
                Network::Private => json!({"nets": RFC_1918}),
            };
            written.extend(rules("Allow", direction, &ipv4, &of_ipv4));
            if network == Network::Public && self.has_ipv6 {
                let of_ipv6 = traffic.without(&Traffic::protocol(Protocol::ICMP));
                written.extend(rules("Allow", direction, &json!({"nets": ["::/0"]}), &of_ipv6));
            }
        }
        written
    }
}

/// The protocols that `traffic` has whole and `part` has only some of. Nothing is subtracted from those: for ICMP,
/// what remains would take thousands of rules.
fn split_by(traffic: &Traffic, part: &Traffic) -> Traffic {
    part.whole_protocols(|&protocol| traffic.has_whole(protocol) && !part.has_whole(protocol))
}

/// What a rule has to allow of `traffic`, beside one for `allowed`.
pub(super) fn still_needed(traffic: &Traffic, allowed: &Traffic) -> Traffic {
    traffic.without(allowed).union(&split_by(traffic, allowed))
}

pub(super) fn in_namespaces<'a>(namespaces: impl IntoIterator<Item = &'a str>, selector: &Selector) -> Value {
    let namespaces = one_of(keys::METADATA_NAME, namespaces, false);
    json!({"namespaceSelector": shorthand(&namespaces), "selector": shorthand(selector)})
}

/// Groups whose tests differ only in the value of the last become one `in`.
fn any_of(groups: &[&Group]) -> Selector {
    let mut values: BTreeMap<(&[Selector], Option<&str>), Vec<&str>> = BTreeMap::new();
    for group in groups {
        match group.tests.split_last() {
            Some((Selector::Compare { key, operator: Operator::Equals, value }, first)) => {
                values.entry((first, Some(key))).or_default().push(value);
            }
            _ => drop(values.insert((&group.tests, None), Vec::new())),
        }
    }
    let selector = |((first, key), values): ((&[Selector], Option<&str>), Vec<&str>)| {
        all_of([first, key.map(|key| one_of(key, values, false)).as_slice()].concat()).unwrap_or(Selector::All)
    };
    let mut selectors: Vec<Selector> = values.into_iter().map(selector).collect();
    if selectors.len() == 1 { selectors.remove(0) } else { Selector::Or(selectors) }
}

/// A map of labels if the selector only asks for those, and else its text.
pub(super) fn shorthand(selector: &Selector) -> Value {
    let tests = if let Selector::And(tests) = selector { tests } else { std::slice::from_ref(selector) };
    let label = |test: &Selector| match test {
        Selector::Compare { key, operator: Operator::Equals, value } => Some((key.to_string(), value.as_str().into())),
        _ => None,
    };
    tests.iter().map(label).collect::<Option<Map<_, _>>>().map_or_else(|| selector.to_string().into(), Value::Object)
}

/// One rule for all the ports, and one for each other protocol or ICMP message.
pub(super) fn rules(action: &str, direction: Direction, peer: &Value, traffic: &Traffic) -> Vec<Value> {
    let (mut ports, mut matches) = (Vec::new(), Vec::new());
    for protocol in traffic.protocols() {
        let name = protocol.name().map_or_else(|| json!(protocol.number()), Value::from);
        if traffic.has_whole(protocol) {
            matches.push(json!({"protocol": name}));
        } else if protocol.is_icmp() {
            let messages = traffic.details(protocol).flat_map(|(first, last)| first..=last).map(u16::to_be_bytes);
            matches.extend(messages.map(|message| json!({"protocol": name, "icmp": icmp(message)})));
        } else {
            ports.extend(traffic.details(protocol).flat_map(|range| port_texts(protocol, range)));
        }
    }
    let rule = |matched: Value| {
        let mut rule = Map::new();
        rule.insert("action".to_owned(), action.into());
        rule.insert(direction.own_and_peer("source", "destination").1.to_owned(), peer.clone());
        rule.extend(matched.as_object().cloned().unwrap_or_default());
        Value::Object(rule)
    };
    (!ports.is_empty()).then(|| json!({"ports": ports})).into_iter().chain(matches).map(rule).collect()
}

/// An echo request has no other code than 0. With a code, Felix writes a rule that nft 1.0.6 refuses.
fn icmp(message: [u8; 2]) -> Value {
    match message {
        [8, 0] => json!({"type": 8}),
        [kind, code] => json!({"type": kind, "code": code}),
    }
}

/// Two neighbours read better as two ports than as a range.
fn port_texts(protocol: Protocol, (first, last): (u16, u16)) -> Vec<Value> {
    let text = |ports: String| match protocol.name().filter(|_| protocol != Protocol::TCP) {
        Some(name) => format!("{ports}/{name}").into(),
        None => ports.parse::<u16>().map_or_else(|_| ports.into(), Value::from),
    };
    match last - first {
        0 | 1 => (first..=last).map(|port| text(port.to_string())).collect(),
        _ => vec![text(format!("{first}:{last}"))],
    }
}
