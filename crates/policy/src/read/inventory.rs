//! Reads an inventory's `workloads`. Its scalars count as the text that was written.

use std::net::IpAddr;

use calicogen_core::codes::input::{INVALID_VALUE, UNKNOWN_KEY};
use calicogen_core::net::{Family, check_port_name, parse_address};
use calicogen_core::wording::{did_you_mean, listed, quoted};
use calicogen_core::{Origin, Path, Report};

use crate::objects::{Labelled, Labels, Name, NamedPort, Object, Pod, PodNetwork, State};
use crate::sets::Traffic;

const WORKLOAD_KEYS: Keys =
    Keys(&["labels", "ports", "service_account", "addresses", "namespace", "namespace_labels", "node", "host_network"]);

/// The keys that a map of the inventory may have.
pub(crate) struct Keys(pub(crate) &'static [&'static str]);

impl Keys {
    /// Reports every other key. Gives false if `origin` is no map at all.
    pub(crate) fn check(&self, origin: &Origin, report: &mut Report) -> bool {
        for (key, _) in origin.entries().filter(|(key, _)| !self.0.contains(key)) {
            let all = || format!("the keys here are {}", listed(self.0.iter().map(|key| quoted(key)), "and"));
            let help = did_you_mean(key, self.0.iter().copied()).unwrap_or_else(all);
            let message = format!("unknown key {}", quoted(key));
            report.raise_at(&UNKNOWN_KEY, origin, Path::root().join(key), message).at_key().help(help);
        }
        is_map(origin, report)
    }
}

pub(super) fn read_workloads(section: &Origin, state: &mut State, report: &mut Report) {
    is_map(section, report);
    for (key, origin) in section.entries() {
        if !WORKLOAD_KEYS.check(&origin, report) {
            continue;
        }
        let Some(name) = name(key, &origin, report) else { continue };
        if let Some(added) = origin.get("namespace_labels") {
            let (added, known) = (labels(&added, report), state.namespaces.get(&name.namespace));
            let labels = added.iter().chain(known.into_iter().flat_map(Labels::iter)).collect();
            state.put(Object::Namespace(Labelled { name: Name::global(&name.namespace), labels }));
        }
        state.put(Object::Pod(workload(name, &origin, report)));
    }
}

fn name(key: &str, origin: &Origin, report: &mut Report) -> Option<Name> {
    let written = origin.get("namespace").and_then(|namespace| text_of(&namespace, report));
    let (namespace, name) = key.split_once('/').unwrap_or((written.as_deref().unwrap_or("default"), key));
    let message = if namespace.is_empty() || name.is_empty() || name.contains('/') {
        format!("{} is not of the form NAMESPACE/NAME", quoted(key))
    } else if written.as_ref().is_some_and(|written| written != namespace) {
        format!("the key {} and `namespace` name different namespaces", quoted(key))
    } else {
        return Some(Name::new(namespace, name));
    };
    report.raise_at(&INVALID_VALUE, origin, Path::root(), message).at_key();
    None
}

fn workload(name: Name, origin: &Origin, report: &mut Report) -> Pod {
    let mut pod = Pod { is_template: true, ..Pod::new(name) };
    if let Some(map) = origin.get("labels") {
        pod.labels = labels(&map, report);
    }
    if let Some(account) = origin.get("service_account").and_then(|account| text_of(&account, report)) {
        pod.service_account = account.into();
    }
    if let Some(map) = origin.get("ports").filter(|map| is_map(map, report)) {
        pod.ports = map.entries().filter_map(|(name, port)| named_port(name, &port, report)).collect();
        pod.ports.sort();
    }
    if let Some(list) = origin.get("addresses") {
        pod.addresses = addresses(&list, report);
    }
    if let Some(node) = origin.get("node").and_then(|node| text_of(&node, report)) {
        pod.node = node.into();
    }
    if let Some(flag) = origin.get("host_network") {
        match flag.node().as_bool() {
            Some(true) => pod.network = PodNetwork::Host,
            Some(false) => {}
            None => {
                let message = format!("expected true or false, found {}", flag.node().describe());
                report.raise_at(&INVALID_VALUE, &flag, Path::root(), message);
            }
        }
    }
    pod
}

fn labels(map: &Origin, report: &mut Report) -> Labels {
    is_map(map, report);
    map.entries().filter_map(|(key, value)| Some((key, text_of(&value, report)?))).collect()
}

fn named_port(name: &str, origin: &Origin, report: &mut Report) -> Option<NamedPort> {
    if let Err(error) = check_port_name(name) {
        let message = format!("{} is not a port name: {error}", quoted(name));
        report.raise_at(&INVALID_VALUE, origin, Path::root(), message).at_key();
    }
    let text = text_of(origin, report)?;
    let port = text.parse::<Traffic>().ok().and_then(|traffic| {
        let protocol = traffic.protocols().pop().filter(|protocol| protocol.has_ports())?;
        let (port, _) = traffic.details(protocol).next().filter(|(first, last)| first == last)?;
        Some(NamedPort { name: name.into(), protocol, port })
    });
    if port.is_none() {
        let finding = report.raise_at(&INVALID_VALUE, origin, Path::root(), format!("{} is not a port", quoted(&text)));
        finding.help("write a number from 1 to 65535 for TCP, or udp/53 or sctp/9000");
    }
    port
}

fn addresses(origin: &Origin, report: &mut Report) -> Vec<IpAddr> {
    let items = if origin.node().as_list().is_some() { origin.items().collect() } else { vec![origin.clone()] };
    let mut addresses: Vec<IpAddr> = Vec::new();
    for item in items {
        let Some(text) = text_of(&item, report) else { continue };
        let message = match parse_address(&text) {
            Err(error) => format!("{} is not an address: {error}", quoted(&text)),
            Ok(address) if addresses.iter().any(|&other| Family::of(other) == Family::of(address)) => {
                format!("a pod has only one {} address", Family::of(address))
            }
            Ok(address) => {
                addresses.push(address);
                continue;
            }
        };
        report.raise_at(&INVALID_VALUE, &item, Path::root(), message);
    }
    addresses.sort();
    addresses
}

/// Whether the value is a map, or null for an empty one. Anything else is reported.
fn is_map(origin: &Origin, report: &mut Report) -> bool {
    let node = origin.node();
    let is_map = node.is_null() || node.as_map().is_some();
    if !is_map {
        report.raise_at(&INVALID_VALUE, origin, Path::root(), format!("expected a map, found {}", node.describe()));
    }
    is_map
}

/// A scalar as it was written. Anything else is reported.
pub(crate) fn text_of(origin: &Origin, report: &mut Report) -> Option<String> {
    let node = origin.node();
    let text = node.scalar_text().map(Into::into);
    if text.is_none() {
        report.raise_at(&INVALID_VALUE, origin, Path::root(), format!("expected text, found {}", node.describe()));
    }
    text
}
