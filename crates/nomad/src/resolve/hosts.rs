//! Agents and ingress hosts.

use std::collections::BTreeMap;
use std::net::Ipv4Addr;

use calicogen_core::wording::quoted;
use ipnet::{IpNet, Ipv4Net, Ipv6Net};
use serde_json::Value;

use super::names::is_known;
use super::values;
use crate::ids;
use crate::reporter::Reporter;
use crate::rules::{ADDRESS_CLASH, AGENT_AS_INGRESS};
use crate::site::{Agent, Ingress};
use crate::spec::{IngressSpec, Spec};

/// keepalived silently cuts a longer password short.
const MAX_PASSWORD: usize = 8;

/// Who has each address on the uplinks, in words for a message.
pub(super) type Underlay = BTreeMap<Ipv4Addr, String>;

pub(super) fn agents(spec: &Spec, reporter: &mut Reporter) -> BTreeMap<String, Agent> {
    let ingress_hosts = spec.ingress.as_ref().and_then(|ingress| ingress.hosts.as_ref());
    let mut agents = BTreeMap::new();
    for (name, host) in &spec.hosts {
        values::name(name, "host", &["hosts", name], reporter);
        if ingress_hosts.is_some_and(|hosts| hosts.contains_key(name)) {
            reporter.add(
                &AGENT_AS_INGRESS,
                &["hosts", name],
                format!("`{name}` is both an agent and an ingress host"),
                "an ingress host runs no containers: list it in one place only",
            );
        }
        for network in host.network_slots.iter().flat_map(|slots| slots.keys()) {
            let known = spec.networks.keys().map(String::as_str);
            is_known(network, "network", known, &["hosts", name, "network_slots", network], reporter);
        }
        let interface = values::interface(host.interface.as_deref(), &["hosts", name, "interface"], reporter);
        let public = public_networks(host.public.as_deref().unwrap_or_default(), &["hosts", name, "public"], reporter);
        if let Some(address) = values::tunnel_end(&host.address, &["hosts", name, "address"], reporter) {
            agents.insert(name.clone(), Agent { address, interface, public });
        }
    }
    agents
}

fn public_networks(texts: &[String], at: &[&str], reporter: &mut Reporter) -> Vec<IpNet> {
    let mut networks: Vec<IpNet> = Vec::new();
    for text in texts {
        match text.parse::<IpNet>() {
            Ok(network) if networks.iter().any(|other| other.addr().is_ipv4() == network.addr().is_ipv4()) => {
                let message = format!("`{text}` is the second network of its family");
                reporter.invalid(at, message, "give at most one IPv4 and one IPv6 network");
            }
            Ok(network) => networks.push(network.trunc()),
            Err(_) => {
                let message = format!("{} is not a network", quoted(text));
                reporter.invalid(at, message, "write a CIDR such as `10.90.0.0/24`");
            }
        }
    }
    networks.sort();
    networks
}

pub(super) fn ingress(spec: &IngressSpec, reporter: &mut Reporter) -> Option<Ingress> {
    let vip = vip(&spec.vip, reporter);
    let vip6 = spec.vip6.as_deref().and_then(|text| vip6(text, reporter));
    let mut hosts = BTreeMap::new();
    for (name, host) in spec.hosts.iter().flatten() {
        values::name(name, "host", &["ingress", "hosts", name], reporter);
        let interface =
            values::interface(host.interface.as_deref(), &["ingress", "hosts", name, "interface"], reporter);
        if let Some(address) = values::tunnel_end(&host.address, &["ingress", "hosts", name, "address"], reporter) {
            hosts.insert(name.clone(), Agent { address, interface, public: Vec::new() });
        }
    }
    let router_id = router_id(spec, reporter);
    let password = password(spec, reporter);
    let options = options(spec, reporter);
    Some(Ingress { vip: vip?, vip6, hosts, router_id, password, options })
}

fn vip(text: &str, reporter: &mut Reporter) -> Option<Ipv4Net> {
    match values::address_or_prefix(text) {
        Some(IpNet::V4(vip)) if values::is_unicast(vip.addr()) => Some(vip),
        _ => {
            let message = format!("{} cannot be the virtual IP", quoted(text));
            let help = "write a free IPv4 address of the uplink's network, such as `10.90.0.20/24`";
            reporter.invalid(&["ingress", "vip"], message, help);
            None
        }
    }
}

fn vip6(text: &str, reporter: &mut Reporter) -> Option<Ipv6Net> {
    if let Some(IpNet::V6(vip)) = values::address_or_prefix(text) {
        return Some(vip);
    }
    let message = format!("{} is not an IPv6 address", quoted(text));
    reporter.invalid(&["ingress", "vip6"], message, "write one such as `2001:db8::20/64`");
    None
}

fn router_id(spec: &IngressSpec, reporter: &mut Reporter) -> u8 {
    let Some(id) = spec.router_id else {
        return ids::router_id(spec.environment.as_deref().unwrap_or("production"));
    };
    u8::try_from(id).ok().filter(|id| *id != 0).unwrap_or_else(|| {
        reporter.invalid(&["ingress", "router_id"], format!("{id} is no VRRP router id"), "use 1 to 255");
        1
    })
}

/// Whether keepalived reads `text` as it stands. It has comments, quotes, blocks and `$` substitutions.
fn is_literal(text: &str) -> bool {
    text.chars().all(|letter| letter == ' ' || (letter.is_ascii_graphic() && !"#!\"'\\{}$".contains(letter)))
}

fn password(spec: &IngressSpec, reporter: &mut Reporter) -> Option<String> {
    let password = spec.password.as_ref()?;
    if password.is_empty() || password.len() > MAX_PASSWORD || password.contains(' ') || !is_literal(password) {
        reporter.invalid(
            &["ingress", "password"],
            "keepalived would not use the VRRP password as it is written",
            format!("use 1 to {MAX_PASSWORD} ASCII characters, without spaces, quotes or any of `# ! \\ {{ }} $`"),
        );
    }
    Some(password.clone())
}

fn options(spec: &IngressSpec, reporter: &mut Reporter) -> BTreeMap<String, String> {
    let mut options = BTreeMap::new();
    for (keyword, value) in spec.options.iter().flatten() {
        let text = match value {
            Value::Bool(false) | Value::Null => continue,
            Value::Bool(true) => Some(String::new()),
            Value::Number(number) => Some(number.to_string()),
            Value::String(text) => Some(text.clone()).filter(|text| is_literal(text)),
            Value::Array(_) | Value::Object(_) => None,
        };
        let is_keyword =
            !keyword.is_empty() && keyword.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
        match text.filter(|_| is_keyword) {
            Some(text) => {
                options.insert(keyword.clone(), text);
            }
            None => reporter.invalid(
                &["ingress", "options", keyword],
                format!("{} does not make one plain line of keepalived's configuration", quoted(keyword)),
                "give a keyword with a number, `true`, or text without quotes, braces, `#`, `!` or `$`",
            ),
        }
    }
    options
}

/// Collects the uplinks' addresses, and reports those that are used twice.
pub(super) fn underlay(
    spec: &Spec,
    agents: &BTreeMap<String, Agent>,
    ingress: Option<&Ingress>,
    reporter: &mut Reporter,
) -> Underlay {
    let mut owners = Underlay::new();
    let mut claim = |address: Ipv4Addr, owner: String, at: &[&str]| match owners.get(&address) {
        Some(first) => {
            let message = format!("{owner} has the same address as {first}: {address}");
            reporter.add(&ADDRESS_CLASH, at, message, "give each host, and the virtual IP, an address of its own");
        }
        None => {
            owners.insert(address, owner);
        }
    };
    for (name, agent) in agents {
        claim(agent.address, format!("host `{name}`"), &["hosts", name, "address"]);
    }
    if let Some(ingress) = ingress {
        for (name, host) in &ingress.hosts {
            claim(host.address, format!("ingress host `{name}`"), &["ingress", "hosts", name, "address"]);
        }
        claim(ingress.vip.addr(), "the virtual IP".to_owned(), &["ingress", "vip"]);
    }
    // A peer may serve several networks, and be a host of the spec in another.
    for (name, network) in &spec.networks {
        for peer in network.peers.iter().flatten().filter_map(|peer| peer.parse().ok()) {
            owners.entry(peer).or_insert_with(|| format!("a peer of `{name}`"));
        }
    }
    owners
}
