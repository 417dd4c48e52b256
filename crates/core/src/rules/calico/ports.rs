//! Ports and protocols.

use super::{CALICO_ERROR, EVERY_KIND};
use crate::check::{Check, Report, Resource, Rule, Side};
use crate::field::Field;
use crate::kind::Kind;
use crate::net::{Port, PortError, Protocol, ProtocolError, check_port_name};
use crate::release::Release;
use crate::wording::{quoted, shown};

pub(super) const RULES: &[&Rule] = &[&INVALID_PORT, &INVALID_PROTOCOL, &PORTS_WITHOUT_PROTOCOL, &PROTOCOL_HAS_NO_PORTS];

const INVALID_PORT: Rule = Rule {
    code: "invalid-port",
    summary: "A port is not a number from 1 to 65535, a range or a valid name.",
    explanation: "A range is written `8000:8080`; with a dash it is read as a name. A name has up to 15 lower-case \
                  letters, digits and single inner dashes, and at least one letter. The CRDs check none of this. \
                  Where they store a port that does not decode, such as 70000, Calico can no longer list any object \
                  of that kind.",
    fires: ingress!("action: Allow", "protocol: TCP", "destination: {ports: ['8000-8080']}"),
    passes: ingress!("action: Allow", "protocol: TCP", "destination: {ports: ['8000:8080']}"),
    check: Check::Resource(EVERY_KIND, invalid_port),
    ..CALICO_ERROR
};

fn invalid_port(resource: &Resource, report: &mut Report) {
    for entry in resource.rules.iter().flat_map(|rule| &rule.ports) {
        check_port(resource, report, &entry.field, &entry.parsed);
    }
    match resource.kind {
        Kind::FelixConfiguration => felix_ports(resource, report),
        Kind::StagedKubernetesNetworkPolicy => kubernetes_ports(resource, report),
        Kind::HostEndpoint => {
            resource.texts(&["ports[].name"]).for_each(|(field, name)| check_name(resource, report, &field, name));
        }
        _ => {}
    }
}

fn check_port(resource: &Resource, report: &mut Report, field: &Field, port: &Result<Port, PortError>) {
    let error = match port {
        Ok(Port::Name(name)) => return check_name(resource, report, field, name),
        Ok(Port::Number(0) | Port::Range(0, _)) => PortError::OutOfRange,
        Ok(_) => return,
        Err(error) => *error,
    };
    not_a_port(resource, report, field, error);
}

fn not_a_port(resource: &Resource, report: &mut Report, field: &Field, error: PortError) {
    let written = field.value().map(shown).unwrap_or_default();
    let text = field.as_str().unwrap_or_default();
    let help = if text.contains(',') {
        Some("give each port an entry of its own")
    } else {
        text.contains('/').then_some("the protocol goes in the rule's `protocol`")
    };
    report.add(resource.document, field, format!("{written} is not a port: {error}")).help_if(help);
}

fn check_name(resource: &Resource, report: &mut Report, field: &Field, name: &str) {
    let Err(error) = check_port_name(name) else { return };
    let as_range = Port::parse(&name.replace('-', ":")).ok().filter(|port| matches!(port, Port::Range(..)));
    report
        .add(resource.document, field, format!("{} is not a port name: {error}", quoted(name)))
        .help_if(as_range.map(|range| format!("a range is written `\"{range}\"`")));
}

fn felix_ports(resource: &Resource, report: &mut Report) {
    for field in resource.fields(&["natPortRange", "bpfPSNATPorts", "kubeNodePortRanges[]"]) {
        match field.value().map(Port::from_value) {
            Some(Ok(Port::Name(name))) if field.name() == "kubeNodePortRanges" && check_port_name(&name).is_ok() => {
                report
                    .add(resource.document, &field, format!("{} is a name, but node ports go by number", quoted(&name)))
                    .help("write a range such as `\"30000:32767\"`");
            }
            Some(port) => check_port(resource, report, &field, &port),
            None => {}
        }
    }
}

/// Calico joins `port` and `endPort` into one of its own ranges, and asks only that this decodes.
fn kubernetes_ports(resource: &Resource, report: &mut Report) {
    for entry in resource.fields(&["ingress[].ports[]", "egress[].ports[]"]) {
        let (first, last) = (entry.get("port"), entry.get("endPort"));
        match (first.value().map(Port::from_value), last.as_i64()) {
            // As text, a negative number passes for a name.
            (Some(Err(_)), None) if first.as_i64().is_some_and(|number| number < 0) => {}
            (Some(Err(error)), _) => {
                not_a_port(resource, report, &first, error);
            }
            (Some(Ok(port)), Some(end)) => {
                if let Err(error) = Port::parse(&format!("{port}:{end}")) {
                    report.add(
                        resource.document,
                        &last,
                        format!("`{port}` to `{end}` is not a range of ports: {error}"),
                    );
                }
            }
            _ => {}
        }
    }
}

const INVALID_PROTOCOL: Rule = Rule {
    code: "invalid-protocol",
    summary: "A protocol is neither a known name nor a number from 1 to 255.",
    explanation: "The names are TCP, UDP, ICMP, ICMPv6, SCTP and UDPLite, in exactly that letter case. Any other \
                  protocol goes by its number, such as 47 for GRE or 112 for VRRP. Native CRDs store `tcp` and it \
                  works there, but Calico's API server and calicoctl refuse it.",
    fires: ingress!("action: Allow", "protocol: tcp"),
    passes: ingress!("action: Allow", "protocol: TCP"),
    check: Check::Resource(EVERY_KIND, invalid_protocol),
    ..CALICO_ERROR
};

fn invalid_protocol(resource: &Resource, report: &mut Report) {
    let mut check = |field: Field| {
        let Some(value) = field.value() else { return };
        let Err(error) = Protocol::from_value(value) else { return };
        let is_any = error == ProtocolError::Unknown && ["any", "all", "*", ""].iter().any(|word| field.is(word));
        report
            .add(resource.document, &field, format!("{} is not a protocol: {error}", shown(value)))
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

const PORTS_WITHOUT_PROTOCOL: Rule = Rule {
    code: "ports-without-protocol",
    summary: "A rule has ports and no protocol.",
    explanation: "Calico's API server and calicoctl refuse the policy. Native CRDs store it, and then Felix ignores \
                  the whole policy. From 3.32 on, a rule whose ports are all names may leave the protocol out. For \
                  both TCP and UDP, write two rules.",
    fires: ingress!("action: Allow", "destination: {ports: [8080]}"),
    passes: ingress!("action: Allow", "protocol: TCP", "destination: {ports: [8080]}"),
    check: Check::Resource(Kind::POLICIES, ports_without_protocol),
    ..CALICO_ERROR
};

fn ports_without_protocol(resource: &Resource, report: &mut Report) {
    let needs_protocol = |port: &Port| port.name().is_none() || resource.release < Release::V3_32;
    for rule in resource.rules.iter().filter(|rule| rule.written_protocol.is_none()) {
        let Some(entry) = rule.ports.iter().find(|entry| entry.parsed.as_ref().is_ok_and(needs_protocol)) else {
            continue;
        };
        // There the ports have to go, and `service-with-other-match` says so.
        if entry.side == Side::Destination && rule.service_sides.contains(&Side::Destination) {
            continue;
        }
        report
            .add(resource.document, rule.field.get("protocol"), "this rule has ports but no `protocol`")
            .label(resource.document.place(&entry.field), "this port needs one")
            .help("add `protocol: TCP`, `UDP` or `SCTP`");
    }
}

const PROTOCOL_HAS_NO_PORTS: Rule = Rule {
    code: "protocol-has-no-ports",
    summary: "Ports are given for a protocol other than TCP, UDP and SCTP.",
    explanation: "Calico matches ports for these three only, by name or as 6, 17 and 132. That holds for rules and \
                  for the ports of a host endpoint. ICMP is narrowed with `icmp: {type: 8}` instead.",
    fires: ingress!("action: Allow", "protocol: ICMP", "destination: {ports: [8]}"),
    passes: ingress!("action: Allow", "protocol: ICMP", "icmp: {type: 8}"),
    check: Check::Resource(EVERY_KIND, protocol_has_no_ports),
    ..CALICO_ERROR
};

fn protocol_has_no_ports(resource: &Resource, report: &mut Report) {
    let message = |protocol: Protocol| format!("Calico matches no ports for protocol {protocol}");
    for rule in &resource.rules {
        if let Some(protocol) = rule.protocol.filter(|protocol| !protocol.has_ports())
            && let Some(entry) = rule.ports.first()
        {
            let help = if protocol.is_icmp() { "use `icmp: {type: N}` instead" } else { "remove the ports" };
            report
                .add(resource.document, rule.side(entry.side).get(entry.field.name()), message(protocol))
                .label(resource.document.place(rule.field.get("protocol")), "the protocol is set here")
                .help(format!("{help}, or make the protocol TCP, UDP or SCTP"));
        }
    }
    if resource.kind == Kind::HostEndpoint {
        for field in resource.fields(&["ports[].protocol"]) {
            if let Some(Ok(protocol)) = field.value().map(Protocol::from_value)
                && !protocol.has_ports()
            {
                report.add(resource.document, &field, message(protocol)).help("use TCP, UDP or SCTP");
            }
        }
    }
}
