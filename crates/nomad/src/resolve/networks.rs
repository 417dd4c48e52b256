//! Networks: their subnets, ids and members.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::successors;

use ipnet::Ipv4Net;

use super::hosts::Underlay;
use super::names::{is_known, listed};
use super::{cni_version, slots, values};
use crate::ids::{self, MAX_VNI};
use crate::reporter::Reporter;
use crate::rules::{CONNECT_WITHOUT_ROUTE, ID_CLASH, MACVLAN_WITHOUT_INGRESS, OVERLAPPING_NETWORKS};
use crate::site::{Member, Network, Site};
use crate::spec::{Attachment, NetworkSpec, Spec};

pub(super) fn networks(spec: &Spec, underlay: &Underlay, reporter: &mut Reporter) -> Vec<Network> {
    let mut networks: Vec<Network> = Vec::new();
    // The first network that has each subnet, and each id.
    let (mut subnets, mut vnis) = (BTreeMap::new(), BTreeMap::new());
    for (name, written) in &spec.networks {
        let Some(network) = network(spec, name, written, reporter) else { continue };
        check_overlaps(&network, &subnets, underlay, reporter);
        check_id(&network, written, vnis.get(&network.vni).and_then(|&index| networks.get(index)), reporter);
        subnets.entry(network.cidr).or_insert(name.as_str());
        vnis.entry(network.vni).or_insert(networks.len());
        networks.push(network);
    }
    slots::report_unpinned(spec, &networks, reporter);
    networks.sort_by(|left, right| left.name.cmp(&right.name));
    networks
}

fn network(spec: &Spec, name: &str, written: &NetworkSpec, reporter: &mut Reporter) -> Option<Network> {
    check_name(name, reporter);
    let cidr = values::subnet(&written.cidr, &["networks", name, "cidr"], reporter);
    let interface = values::interface(written.interface.as_deref(), &["networks", name, "interface"], reporter);
    let peers = written.peers.iter().flatten();
    let peers = peers.filter_map(|peer| values::tunnel_end(peer, &["networks", name, "peers"], reporter)).collect();
    let cni_proto_version = cni_version::written(name, written.cni_proto_version.as_deref(), reporter);
    let taken = slots::assign(spec, name, &member_names(spec, name, written, reporter), reporter);
    let members = members(spec, name, written, &taken, reporter);

    let cidr = cidr?;
    let (slots, slot_size) = slots::divide(spec, name, cidr, &taken, reporter).unwrap_or_default();
    Some(Network {
        name: name.to_owned(),
        cidr,
        vni: written.vni.unwrap_or_else(|| ids::vni(cidr)),
        slots,
        slot_size,
        members,
        peers,
        interface,
        learning: written.learning.unwrap_or(true),
        cni_proto_version,
    })
}

fn check_name(name: &str, reporter: &mut Reporter) {
    values::name(name, "network", &["networks", name], reporter);
    if ["all", "default", "public_v4", "public_v6"].contains(&name) {
        let help = "pick another: `all` stands for every network, and the others name Nomad's host networks";
        reporter.invalid(&["networks", name], format!("the name `{name}` is reserved"), help);
    }
}

fn member_names<'a>(
    spec: &'a Spec,
    name: &str,
    written: &'a NetworkSpec,
    reporter: &mut Reporter,
) -> BTreeSet<&'a str> {
    let all = spec.hosts.keys().map(String::as_str);
    let Some(chosen) = &written.hosts else { return all.collect() };
    let at = ["networks", name, "hosts"];
    let mut names = BTreeSet::new();
    for host in chosen {
        let known = spec.hosts.contains_key(host) || is_known(host, "host", all.clone(), &at, reporter);
        if known && !names.insert(host.as_str()) {
            reporter.invalid(&at, format!("`{host}` is listed twice"), "a host has one slot in a network");
        }
    }
    names
}

fn members(
    spec: &Spec,
    name: &str,
    written: &NetworkSpec,
    taken: &BTreeMap<&str, u32>,
    reporter: &mut Reporter,
) -> BTreeMap<String, Member> {
    let mut members = BTreeMap::new();
    for (&host, &slot) in taken {
        let own = spec.hosts.get(host).and_then(|host| host.attachment);
        let attachment = own.or(written.attachment).or(spec.attachment).unwrap_or_default();
        members.insert(host.to_owned(), Member { slot, attachment });
    }
    if spec.ingress.is_none() && members.values().any(|member| member.attachment == Attachment::Macvlan) {
        reporter.add(
            &MACVLAN_WITHOUT_INGRESS,
            &["networks", name],
            format!("the macvlan containers of `{name}` would have no gateway"),
            "add an `ingress` section, or use `attachment: bridge`, which needs none",
        );
    }
    members
}

fn check_overlaps(network: &Network, earlier: &BTreeMap<Ipv4Net, &str>, underlay: &Underlay, reporter: &mut Reporter) {
    let Network { name, cidr, .. } = network;
    let at = ["networks", name, "cidr"];
    let around = successors(cidr.supernet(), Ipv4Net::supernet).filter_map(|outer| earlier.get_key_value(&outer));
    let inside = earlier.range(cidr..).take_while(|(inner, _)| cidr.contains(*inner));
    for (subnet, other) in around.chain(inside) {
        let message = format!("network `{name}` ({cidr}) overlaps network `{other}` ({subnet})");
        reporter.add(&OVERLAPPING_NETWORKS, &at, message, "give each network a range of its own");
    }
    if let Some((address, owner)) = underlay.range(cidr.network()..=cidr.broadcast()).next() {
        let message = format!("network `{name}` ({cidr}) holds the address of {owner}, {address}");
        reporter.add(&OVERLAPPING_NETWORKS, &at, message, "the tunnel cannot run inside itself: pick another range");
    }
}

fn check_id(network: &Network, written: &NetworkSpec, same_id: Option<&Network>, reporter: &mut Reporter) {
    let Network { name, vni, .. } = network;
    let at = ["networks", name, if written.vni.is_some() { "vni" } else { "cidr" }];
    if !(1..=MAX_VNI).contains(vni) {
        reporter.invalid(&at, format!("{vni} is no VXLAN id"), format!("use 1 to {MAX_VNI}"));
    }
    // Equal subnets give equal ids, and are already reported as an overlap.
    if let Some(other) = same_id.filter(|other| other.cidr != network.cidr) {
        reporter.add(
            &ID_CLASH,
            &at,
            format!("networks `{}` and `{name}` share the VXLAN id {vni}, so they would be one network", other.name),
            "give the newer one a `vni` of its own; `calicogen nomad plan` picks one for a network that has none",
        );
    }
}

pub(super) fn check_connections(site: &Site, reporter: &mut Reporter) {
    for group in &site.firewall.connect {
        let connected = || site.networks.iter().filter(|network| group.contains(&network.name));
        for (from, to) in connected().flat_map(|from| connected().map(move |to| (from, to))) {
            let routers = from.members.iter().filter(|(_, member)| member.attachment == Attachment::Bridge);
            let stranded = routers.map(|(host, _)| host.as_str()).filter(|host| !to.members.contains_key(*host));
            if stranded.clone().next().is_some() {
                reporter.add(
                    &CONNECT_WITHOUT_ROUTE,
                    &["firewall", "connect"],
                    format!("containers of `{}` have no route to `{}` on {}", from.name, to.name, listed(stranded)),
                    format!("let those hosts carry `{}` too", to.name),
                );
            }
        }
    }
}

/// An id for each network that pins none: its usual one, or the next that is free. Earlier networks choose first.
pub(crate) fn free_vnis(spec: &Spec) -> Vec<(String, u32)> {
    let mut taken: BTreeSet<u32> = spec.networks.values().filter_map(|network| network.vni).collect();
    let mut chosen = Vec::new();
    for (name, network) in spec.networks.iter().filter(|(_, network)| network.vni.is_none()) {
        let Ok(cidr) = network.cidr.parse::<Ipv4Net>() else { continue };
        let mut vni = ids::vni(cidr);
        while !taken.insert(vni) {
            vni = vni % MAX_VNI + 1;
        }
        chosen.push((name.clone(), vni));
    }
    chosen
}
