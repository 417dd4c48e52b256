//! A rule's ICMP fields.

use super::CRD_ERROR;
use crate::check::{Check, Report, Resource, Rule};
use crate::diagnostic::Layer;
use crate::field::Field;
use crate::kind::Kind;
use crate::net::{Family, Protocol};
use crate::release::Release;

pub(super) const RULES: &[&Rule] = &[&ICMP_WITHOUT_PROTOCOL, &ICMP_CODE_WITHOUT_TYPE, &ICMP_WRONG_IP_VERSION];

/// The kind of ICMP that a field names in a way the release recognises: by name, or from 3.33 on by a bare number.
fn recognised_icmp(field: &Field, release: Release) -> Option<Protocol> {
    let protocol = Protocol::from_value(field.value()?).ok().filter(|protocol| protocol.is_icmp())?;
    let by_number = release >= Release::V3_33 && field.as_i64().is_some();
    (by_number || field.as_str() == protocol.name()).then_some(protocol)
}

/// The family that a kind of ICMP belongs to.
pub(super) fn family_of(icmp: Protocol) -> Family {
    if icmp == Protocol::ICMPV6 { Family::V6 } else { Family::V4 }
}

const ICMP_WITHOUT_PROTOCOL: Rule = Rule {
    code: "icmp-without-protocol",
    summary: "A rule has `icmp`, and its protocol is not ICMP or ICMPv6.",
    explanation: "The two protocols number their messages differently, so a type means nothing without one of them. \
                  The numbers 1 and 58 are accepted for them from 3.33 on.",
    fires: ingress!("action: Allow", "icmp: {type: 8}"),
    passes: ingress!("action: Allow", "protocol: ICMP", "icmp: {type: 8}"),
    check: Check::Resource(Kind::POLICIES, icmp_without_protocol),
    ..CRD_ERROR
};

fn icmp_without_protocol(resource: &Resource, report: &mut Report) {
    for rule in resource.detailed_rules() {
        let (icmp, protocol) = (rule.field.get("icmp"), rule.field.get("protocol"));
        if icmp.is_present() && recognised_icmp(&protocol, resource.release).is_none() {
            report
                .add(resource.document, &protocol, "a rule with `icmp` needs `protocol: ICMP` or `protocol: ICMPv6`")
                .label(resource.document.place(&icmp), "`icmp` is set here")
                .layer(resource.crd_since(Release::V3_33));
        }
    }
}

const ICMP_CODE_WITHOUT_TYPE: Rule = Rule {
    code: "icmp-code-without-type",
    summary: "`icmp` or `notICMP` has a code and no type.",
    explanation: "Each ICMP type has codes of its own, so a code alone names no message.",
    fires: ingress!("action: Allow", "protocol: ICMP", "icmp: {code: 4}"),
    passes: ingress!("action: Allow", "protocol: ICMP", "icmp: {type: 3, code: 4}"),
    check: Check::Resource(Kind::POLICIES, icmp_code_without_type),
    ..CRD_ERROR
};

fn icmp_code_without_type(resource: &Resource, report: &mut Report) {
    for icmp in resource.detailed_rules().flat_map(|rule| [rule.field.get("icmp"), rule.field.get("notICMP")]) {
        if icmp.get("code").is_present() && !icmp.get("type").is_present() {
            report
                .add(resource.document, icmp.get("code"), "an ICMP `code` needs a `type`")
                .layer(resource.crd_since(Release::V3_32))
                .help("add the type that the code belongs to");
        }
    }
}

const ICMP_WRONG_IP_VERSION: Rule = Rule {
    code: "icmp-wrong-ip-version",
    summary: "A rule names ICMP with `ipVersion: 6`, or ICMPv6 with `ipVersion: 4`.",
    explanation: "ICMP travels in IPv4 only and ICMPv6 in IPv6 only. The same holds for `notProtocol`.",
    fires: ingress!("action: Allow", "ipVersion: 6", "protocol: ICMP"),
    passes: ingress!("action: Allow", "ipVersion: 6", "protocol: ICMPv6"),
    check: Check::Resource(Kind::POLICIES, icmp_wrong_ip_version),
    ..CRD_ERROR
};

fn icmp_wrong_ip_version(resource: &Resource, report: &mut Report) {
    for rule in resource.detailed_rules() {
        let version = rule.field.get("ipVersion");
        let Some(family) = version.as_i64().and_then(Family::from_version) else { continue };
        for field in [rule.field.get("protocol"), rule.field.get("notProtocol")] {
            let Some(Ok(protocol)) = field.value().map(Protocol::from_value) else { continue };
            let layer = match recognised_icmp(&field, resource.release) {
                Some(_) => resource.crd_since(Release::V3_33),
                // Calico's API server turns "1" into 1 before the CRD sees it.
                None if protocol.is_icmp() && resource.release >= Release::V3_33 => Layer::Calico,
                None => continue,
            };
            if family_of(protocol) != family {
                let other = if family == Family::V6 { Protocol::ICMPV6 } else { Protocol::ICMP };
                report
                    .add(resource.document, &field, format!("{protocol} does not exist in {family}"))
                    .label(resource.document.place(&version), "the IP version is set here")
                    .layer(layer)
                    .help(format!("use `{other}`, or `ipVersion: {}`", family_of(protocol).version()));
            }
        }
    }
}
