//! A host's packet filter, as one list of rules that both providers write out.

pub(crate) mod iptables;
pub(crate) mod nftables;
mod order;

use std::collections::BTreeSet;
use std::net::Ipv4Addr;

use ipnet::Ipv4Net;
use md5::{Digest, Md5};

pub use order::RuleOrder;

use crate::site::{Endpoint, Host, Network};

/// nomad_cni's fixed numbers: established traffic first, what an ingress host forwards last.
const ESTABLISHED: &str = "003";
const FORWARDING: &str = "200";
/// Multicast and everything above it, the broadcast address included.
const NOT_UNICAST: Ipv4Net = Ipv4Net::new_assert(Ipv4Addr::new(224, 0, 0, 0), 3);

/// Where a rule is evaluated.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Chain {
    Input,
    /// Forwarding, ahead of the filter table, where Docker and the CNI plugins put their accepts first.
    Isolation,
    Forward,
    Postrouting,
}

impl Chain {
    pub(crate) const ALL: [Self; 4] = [Self::Input, Self::Isolation, Self::Forward, Self::Postrouting];
}

/// One condition. A list matches any of its items.
#[derive(Debug, Clone)]
pub(crate) enum Match {
    InDevice(Vec<String>),
    OutDevice(Vec<String>),
    Source(Vec<Ipv4Net>),
    Destination(Vec<Ipv4Net>),
    UdpPort(u16),
    Vrrp,
    Ping,
    Established,
    /// The connection was made to a mapped port.
    Published,
}

impl Match {
    fn is_impossible(&self) -> bool {
        match self {
            Self::InDevice(devices) | Self::OutDevice(devices) => devices.is_empty(),
            Self::Source(networks) | Self::Destination(networks) => networks.is_empty(),
            _ => false,
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Verdict {
    Accept,
    Drop,
    /// Leaves the packet to the host's other rules.
    Return,
    Masquerade,
}

impl Verdict {
    /// As nftables spells it. iptables has the same words in capitals.
    fn name(self) -> &'static str {
        match self {
            Self::Accept => "accept",
            Self::Drop => "drop",
            Self::Return => "return",
            Self::Masquerade => "masquerade",
        }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Rule {
    pub(crate) chain: Chain,
    number: String,
    purpose: &'static str,
    pub(crate) matches: Vec<Match>,
    pub(crate) verdict: Verdict,
}

impl Rule {
    /// The comment for this rule when written as `text`.
    ///
    /// Both tools list rules in a form of their own, which differs between releases. So the comment ends in a digest
    /// of the rule, and comparing comments tells whether the live rules are the desired ones.
    pub(crate) fn comment(&self, text: &str) -> String {
        let digest = hex::encode(&Md5::digest(text)[..4]);
        format!("{} calicogen {} {digest}", self.number, self.purpose)
    }
}

#[derive(Default)]
struct Rules(Vec<Rule>);

impl Rules {
    fn add(&mut self, chain: Chain, number: &str, purpose: &'static str, matches: &[Match], verdict: Verdict) {
        if !matches.iter().any(Match::is_impossible) {
            self.0.push(Rule { chain, number: number.to_owned(), purpose, matches: matches.to_vec(), verdict });
        }
    }
}

/// The rules of `host`, in order within each chain.
pub(crate) fn rules(host: &Host) -> Vec<Rule> {
    let mut rules = Rules::default();
    input(host, &mut rules);
    if host.site.firewall.cut_off {
        cut_off(host, &mut rules);
    }
    if host.site.firewall.vxlan {
        tunnel_guard(host, &mut rules);
    }
    forward(host, &mut rules);
    postrouting(host, &mut rules);
    rules.0
}

fn input(host: &Host, rules: &mut Rules) {
    let order = &host.site.firewall.order;
    let inside = Match::InDevice(all_devices(host));
    if host.site.firewall.vxlan && !host.endpoints.is_empty() {
        let tunnel = Match::UdpPort(host.site.port);
        let from_members = [Match::Source(tunnel_peers(host)), tunnel.clone()];
        rules.add(Chain::Input, &order.jump, "VXLAN from containers", &[inside.clone(), tunnel.clone()], Verdict::Drop);
        rules.add(Chain::Input, &order.accept, "VXLAN from members", &from_members, Verdict::Accept);
        rules.add(Chain::Input, &order.drop, "VXLAN from others", &[tunnel], Verdict::Drop);
    }
    rules.add(Chain::Input, FORWARDING, "mesh check", &[inside, Match::Ping], Verdict::Accept);
    let peers = Match::Source(host.vrrp_peers().into_iter().map(Ipv4Net::from).collect());
    rules.add(Chain::Input, FORWARDING, "VRRP from peers", &[peers, Match::Vrrp], Verdict::Accept);
}

/// Matches on the device that a packet came through, since a container can forge its source address.
fn cut_off(host: &Host, rules: &mut Rules) {
    let firewall = &host.site.firewall;
    let order = &firewall.order;
    rules.add(Chain::Isolation, &order.accept, "mapped ports", &[Match::Published], Verdict::Return);
    let reaches = |from: &Network, to: &Network| {
        let connects = |group: &BTreeSet<String>| group.contains(&from.name) && group.contains(&to.name);
        from.name == to.name || firewall.connect.iter().any(connects)
    };
    for (allowed, number, purpose, verdict) in
        [(true, &order.accept, "connected networks", Verdict::Return), (false, &order.drop, "cut-off", Verdict::Drop)]
    {
        for endpoint in &host.endpoints {
            let others = host.site.networks.iter().filter(|other| reaches(endpoint.network, other) == allowed);
            let matches = [Match::InDevice(devices(endpoint)), Match::Destination(subnets(others))];
            rules.add(Chain::Isolation, number, purpose, &matches, verdict);
        }
    }
}

/// NAT would give a container's VXLAN packet a member's address, and it could then carry a frame into any network.
fn tunnel_guard(host: &Host, rules: &mut Rules) {
    let number = &host.site.firewall.order.drop;
    let tunnel = Match::UdpPort(host.site.port);
    let inside = [Match::Destination(subnets(host.site.networks.iter())), tunnel.clone()];
    let outward = [Match::InDevice(all_devices(host)), tunnel];
    rules.add(Chain::Isolation, number, "VXLAN among containers", &inside, Verdict::Return);
    rules.add(Chain::Isolation, number, "VXLAN from containers", &outward, Verdict::Drop);
}

/// Lets the networks work on a host that drops forwarded traffic by default.
fn forward(host: &Host, rules: &mut Rules) {
    let inward = Match::OutDevice(all_devices(host));
    let mut accept = |number, purpose, matches: &[Match]| {
        rules.add(Chain::Forward, number, purpose, matches, Verdict::Accept);
    };
    accept(ESTABLISHED, "answers to containers", &[inward.clone(), Match::Established]);
    accept(FORWARDING, "from containers", &[Match::InDevice(all_devices(host))]);
    if host.ingress.is_some() {
        accept(FORWARDING, "from agents", &[inward, Match::Source(tunnel_peers(host))]);
    } else {
        accept(FORWARDING, "mapped ports", &[inward, Match::Published]);
    }
}

fn postrouting(host: &Host, rules: &mut Rules) {
    if !host.site.firewall.nat || host.endpoints.is_empty() {
        return;
    }
    let number = &host.site.firewall.order.jump;
    let mut inside = subnets(host.site.networks.iter());
    inside.push(NOT_UNICAST);
    let own = subnets(host.endpoints.iter().map(|endpoint| endpoint.network));
    rules.add(Chain::Postrouting, number, "no NAT inside", &[Match::Destination(inside)], Verdict::Return);
    rules.add(Chain::Postrouting, number, "NAT for containers", &[Match::Source(own)], Verdict::Masquerade);
}

fn subnets<'a>(networks: impl Iterator<Item = &'a Network>) -> Vec<Ipv4Net> {
    networks.map(|network| network.cidr).collect()
}

/// The devices through which a network's packets reach the host.
fn devices(endpoint: &Endpoint) -> Vec<String> {
    let shim = endpoint.has_shim().then(|| endpoint.network.shim());
    std::iter::once(endpoint.network.bridge()).chain(shim).collect()
}

pub(crate) fn all_devices(host: &Host) -> Vec<String> {
    host.endpoints.iter().flat_map(devices).collect()
}

/// Everyone who may send tunnel traffic to `host`.
pub(crate) fn tunnel_peers(host: &Host) -> Vec<Ipv4Net> {
    let mut peers: BTreeSet<Ipv4Addr> = host.endpoints.iter().flat_map(|endpoint| endpoint.peers.clone()).collect();
    // An ingress host that still runs nomad_cni masquerades its tunnel, which then comes from the host's own address.
    if let (Some(ingress), None) = (&host.site.ingress, host.ingress) {
        peers.extend(ingress.hosts.values().map(|ingress_host| ingress_host.address));
    }
    // iptables tries one rule after the other, so neighbouring addresses share one.
    Ipv4Net::aggregate(&peers.into_iter().map(Ipv4Net::from).collect())
}
