//! Networks: their subnets, ids and members.

use std::collections::{BTreeMap, BTreeSet};

use ipnet::Ipv4Net;

use super::hosts::Underlay;
use super::{cni_version, is_known, listed, slots, values};
use crate::fault::Faults;
use crate::ids::{self, MAX_VNI};
use crate::rules::{CONNECT_WITHOUT_ROUTE, ID_CLASH, INVALID_VALUE, MACVLAN_WITHOUT_INGRESS, OVERLAPPING_NETWORKS};
use crate::site::{Member, Network, Site};
use crate::spec::{Attachment, NetworkSpec, Spec};

pub(super) fn networks(spec: &Spec, underlay: &Underlay, faults: &mut Faults) -> Vec<Network> {
    let mut networks: Vec<Network> = Vec::new();
    for (name, written) in &spec.networks {
        let Some(network) = network(spec, name, written, faults) else { continue };
        check_overlaps(&network, &networks, underlay, faults);
        check_id(&network, written, &networks, faults);
        networks.push(network);
    }
    slots::report_unpinned(spec, &networks, faults);
    networks.sort_by(|left, right| left.name.cmp(&right.name));
    networks
}

fn network(spec: &Spec, name: &str, written: &NetworkSpec, faults: &mut Faults) -> Option<Network> {
    check_name(name, faults);
    let cidr = values::subnet(&written.cidr, &["networks", name, "cidr"], faults);
    let interface = values::interface(written.interface.as_deref(), &["networks", name, "interface"], faults);
    let peers = written.peers.iter().flatten();
    let peers = peers.filter_map(|peer| values::tunnel_end(peer, &["networks", name, "peers"], faults)).collect();
    let cni_proto_version = cni_version::written(name, written.cni_proto_version.as_deref(), faults);
    let taken = slots::assign(spec, name, &member_names(spec, name, written, faults), faults);
    let members = members(spec, name, written, &taken, faults);

    let cidr = cidr?;
    let (slots, slot_size) = slots::divide(spec, name, cidr, &taken, faults).unwrap_or_default();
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

fn check_name(name: &str, faults: &mut Faults) {
    values::name(name, "network", &["networks", name], faults);
    if ["all", "default", "public_v4", "public_v6"].contains(&name) {
        let help = "pick another: `all` stands for every network, and the others name Nomad's host networks";
        faults.add(&INVALID_VALUE, &["networks", name], format!("the name `{name}` is reserved"), help);
    }
}

fn member_names<'a>(spec: &'a Spec, name: &str, written: &'a NetworkSpec, faults: &mut Faults) -> BTreeSet<&'a str> {
    let all = spec.hosts.keys().map(String::as_str);
    let Some(chosen) = &written.hosts else { return all.collect() };
    let at = ["networks", name, "hosts"];
    let mut names = BTreeSet::new();
    for host in chosen {
        let known = spec.hosts.contains_key(host) || is_known(host, "host", all.clone(), &at, faults);
        if known && !names.insert(host.as_str()) {
            faults.add(&INVALID_VALUE, &at, format!("`{host}` is listed twice"), "a host has one slot in a network");
        }
    }
    names
}

fn members(
    spec: &Spec,
    name: &str,
    written: &NetworkSpec,
    taken: &BTreeMap<&str, u32>,
    faults: &mut Faults,
) -> BTreeMap<String, Member> {
    let mut members = BTreeMap::new();
    for (&host, &slot) in taken {
        let own = spec.hosts.get(host).and_then(|host| host.attachment);
        let attachment = own.or(written.attachment).or(spec.attachment).unwrap_or_default();
        members.insert(host.to_owned(), Member { slot, attachment });
    }
    if spec.ingress.is_none() && members.values().any(|member| member.attachment == Attachment::Macvlan) {
        faults.add(
            &MACVLAN_WITHOUT_INGRESS,
            &["networks", name],
            format!("the macvlan containers of `{name}` would have no gateway"),
            "add an `ingress` section, or use `attachment: bridge`, which needs none",
        );
    }
    members
}

fn check_overlaps(network: &Network, earlier: &[Network], underlay: &Underlay, faults: &mut Faults) {
    let Network { name, cidr, .. } = network;
    let at = ["networks", name, "cidr"];
    for other in earlier.iter().filter(|other| other.cidr.contains(cidr) || cidr.contains(&other.cidr)) {
        let message = format!("network `{name}` ({cidr}) overlaps network `{}` ({})", other.name, other.cidr);
        faults.add(&OVERLAPPING_NETWORKS, &at, message, "give each network a range of its own");
    }
    if let Some((address, owner)) = underlay.range(cidr.network()..=cidr.broadcast()).next() {
        let message = format!("network `{name}` ({cidr}) holds the address of {owner}, {address}");
        faults.add(&OVERLAPPING_NETWORKS, &at, message, "the tunnel cannot run inside itself: pick another range");
    }
}

fn check_id(network: &Network, written: &NetworkSpec, earlier: &[Network], faults: &mut Faults) {
    let Network { name, vni, .. } = network;
    let at = ["networks", name, if written.vni.is_some() { "vni" } else { "cidr" }];
    if !(1..=MAX_VNI).contains(vni) {
        faults.add(&INVALID_VALUE, &at, format!("{vni} is no VXLAN id"), format!("use 1 to {MAX_VNI}"));
    }
    // Equal subnets give equal ids, and are already reported as an overlap.
    if let Some(other) = earlier.iter().find(|other| other.vni == *vni && other.cidr != network.cidr) {
        faults.add(
            &ID_CLASH,
            &at,
            format!("networks `{}` and `{name}` share the VXLAN id {vni}, so they would be one network", other.name),
            "give the newer one a `vni` of its own; `calicogen nomad plan` picks one for a network that has none",
        );
    }
}

pub(super) fn check_connections(site: &Site, faults: &mut Faults) {
    for group in &site.firewall.connect {
        let connected = || site.networks.iter().filter(|network| group.contains(&network.name));
        for (from, to) in connected().flat_map(|from| connected().map(move |to| (from, to))) {
            let routers = from.members.iter().filter(|(_, member)| member.attachment == Attachment::Bridge);
            let stranded = routers.map(|(host, _)| host.as_str()).filter(|host| !to.members.contains_key(*host));
            if stranded.clone().next().is_some() {
                faults.add(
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
