//! Ports and protocols.

use crate::calico::field::Field;
use crate::calico::kind::Kind;
use crate::calico::net::{Port, PortError, Protocol, ProtocolError, check_port_name};
use crate::calico::{Resource, Side};
use crate::checks::check::{Check, Reporter};
use crate::codes::{Release, values as codes};
use crate::text::wording::{quoted, shown};

pub(super) const CHECKS: &[Check] = &[
    Check::resource(&codes::INVALID_PORT, Kind::OF_CALICO, invalid_port),
    Check::resource(&codes::INVALID_PROTOCOL, Kind::OF_CALICO, invalid_protocol),
    Check::resource(&codes::PORTS_WITHOUT_PROTOCOL, Kind::POLICIES, ports_without_protocol),
    Check::resource(&codes::PROTOCOL_HAS_NO_PORTS, Kind::OF_CALICO, protocol_has_no_ports),
];

fn invalid_port(resource: &Resource, report: &mut Reporter) {
    for entry in resource.rules.iter().flat_map(|rule| &rule.ports) {
        check_port(report, &entry.field, &entry.parsed);
    }
    match resource.kind {
        Kind::FelixConfiguration => felix_ports(resource, report),
        Kind::StagedKubernetesNetworkPolicy => kubernetes_ports(resource, report),
        Kind::HostEndpoint => {
            resource.texts(&["ports[].name"]).for_each(|(field, name)| check_name(report, &field, name));
        }
        _ => {}
    }
}

fn check_port(report: &mut Reporter, field: &Field, port: &Result<Port, PortError>) {
    let error = match port {
        Ok(Port::Name(name)) => return check_name(report, field, name),
        Ok(Port::Number(0) | Port::Range(0, _)) => PortError::OutOfRange,
        Ok(_) => return,
        Err(error) => *error,
    };
    not_a_port(report, field, error);
}

fn not_a_port(report: &mut Reporter, field: &Field, error: PortError) {
    let written = field.value().map(shown).unwrap_or_default();
    let text = field.as_str().unwrap_or_default();
    let help = if text.contains(',') {
        Some("give each port an entry of its own")
    } else {
        text.contains('/').then_some("the protocol goes in the rule's `protocol`")
    };
    report.add(field, format!("{written} is not a port: {error}")).help_if(help);
}

fn check_name(report: &mut Reporter, field: &Field, name: &str) {
    let Err(error) = check_port_name(name) else { return };
    let as_range = Port::parse(&name.replace('-', ":")).ok().filter(|port| matches!(port, Port::Range(..)));
    report
        .add(field, format!("{} is not a port name: {error}", quoted(name)))
        .help_if(as_range.map(|range| format!("a range is written `\"{range}\"`")));
}

fn felix_ports(resource: &Resource, report: &mut Reporter) {
    for field in resource.fields(&["natPortRange", "bpfPSNATPorts", "kubeNodePortRanges[]"]) {
        match field.value().map(Port::from_value) {
            Some(Ok(Port::Name(name))) if field.name() == "kubeNodePortRanges" && check_port_name(&name).is_ok() => {
                report
                    .add(&field, format!("{} is a name, but node ports go by number", quoted(&name)))
                    .help("write a range such as `\"30000:32767\"`");
            }
            Some(port) => check_port(report, &field, &port),
            None => {}
        }
    }
}

/// Calico joins `port` and `endPort` into one of its own ranges, and asks only that this decodes.
fn kubernetes_ports(resource: &Resource, report: &mut Reporter) {
    for entry in resource.fields(&["ingress[].ports[]", "egress[].ports[]"]) {
        let (first, last) = (entry.get("port"), entry.get("endPort"));
        match (first.value().map(Port::from_value), last.as_i64()) {
            // Calico would take a negative number in quotes for the name of a port.
            (Some(Err(_)), None) if first.as_i64().is_some_and(|number| number < 0) => {}
            (Some(Err(error)), _) => not_a_port(report, &first, error),
            (Some(Ok(port)), Some(end)) => {
                if let Err(error) = Port::parse(&format!("{port}:{end}")) {
                    report.add(&last, format!("`{port}` to `{end}` is not a range of ports: {error}"));
                }
            }
            _ => {}
        }
    }
}

fn invalid_protocol(resource: &Resource, report: &mut Reporter) {
    let mut check = |field: Field| {
        let Some(value) = field.value() else { return };
        let Err(error) = Protocol::from_value(value) else { return };
        let is_any = error == ProtocolError::Unknown && ["any", "all", "*", ""].iter().any(|word| field.is(word));
        report
            .add(&field, format!("{} is not a protocol: {error}", shown(value)))
            .help_if(is_any.then_some("a rule without `protocol` matches every protocol"));
    };
    for rule in &resource.rules {
        if rule.protocol.is_none() && rule.written_protocol.is_some() {
            check(rule.field.get("protocol"));
        }
        if rule.has_more {
            check(rule.field.get("notProtocol"));
        }
    }
    if resource.kind == Kind::HostEndpoint {
        resource.fields(&["ports[].protocol"]).into_iter().for_each(check);
    }
}

fn ports_without_protocol(resource: &Resource, report: &mut Reporter) {
    let needs_protocol = |port: &Port| port.name().is_none() || resource.release < Release::V3_32;
    for rule in resource.rules.iter().filter(|rule| rule.written_protocol.is_none()) {
        let Some(entry) = rule.ports.iter().find(|entry| entry.parsed.as_ref().is_ok_and(needs_protocol)) else {
            continue;
        };
        // Beside `services`, ports are an error of their own: `service-with-other-match`.
        if entry.side == Side::Destination && rule.service_sides.contains(&Side::Destination) {
            continue;
        }
        report
            .add(rule.field.get("protocol"), "this rule has ports but no `protocol`")
            .label_field(&entry.field, "this port needs one")
            .help("add `protocol: TCP`, `UDP` or `SCTP`");
    }
}

fn protocol_has_no_ports(resource: &Resource, report: &mut Reporter) {
    let message = |protocol: Protocol| format!("Calico matches no ports for protocol {protocol}");
    for rule in &resource.rules {
        if let Some(protocol) = rule.protocol.filter(|protocol| !protocol.has_ports())
            && let Some(entry) = rule.ports.first()
        {
            let help = if protocol.is_icmp() { "use `icmp: {type: N}` instead" } else { "remove the ports" };
            report
                .add(rule.side(entry.side).get(entry.field.name()), message(protocol))
                .label_field(rule.field.get("protocol"), "the protocol is set here")
                .help(format!("{help}, or make the protocol TCP, UDP or SCTP"));
        }
    }
    if resource.kind == Kind::HostEndpoint {
        for field in resource.fields(&["ports[].protocol"]) {
            if let Some(Ok(protocol)) = field.value().map(Protocol::from_value)
                && !protocol.has_ports()
            {
                report.add(&field, message(protocol)).help("use TCP, UDP or SCTP");
            }
        }
    }
}
