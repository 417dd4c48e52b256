//! A rule's ICMP fields.

use crate::calico::Resource;
use crate::calico::field::Field;
use crate::calico::kind::Kind;
use crate::calico::net::{Family, Protocol};
use crate::checks::check::{Check, Reporter};
use crate::codes::{Layer, Release, policies as codes};

pub(super) const CHECKS: &[Check] = &[
    Check::resource(&codes::ICMP_WITHOUT_PROTOCOL, Kind::POLICIES, icmp_without_protocol),
    Check::resource(&codes::ICMP_CODE_WITHOUT_TYPE, Kind::POLICIES, icmp_code_without_type),
    Check::resource(&codes::ICMP_WRONG_IP_VERSION, Kind::POLICIES, icmp_wrong_ip_version),
];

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

fn icmp_without_protocol(resource: &Resource, report: &mut Reporter) {
    for rule in resource.detailed_rules() {
        let (icmp, protocol) = (rule.field.get("icmp"), rule.field.get("protocol"));
        if icmp.is_present() && recognised_icmp(&protocol, resource.release).is_none() {
            report
                .add(&protocol, "a rule with `icmp` needs `protocol: ICMP` or `protocol: ICMPv6`")
                .label_field(&icmp, "`icmp` is set here")
                .layer(resource.crd_since(Release::V3_33));
        }
    }
}

fn icmp_code_without_type(resource: &Resource, report: &mut Reporter) {
    for icmp in resource.detailed_rules().flat_map(|rule| [rule.field.get("icmp"), rule.field.get("notICMP")]) {
        if icmp.get("code").is_present() && !icmp.get("type").is_present() {
            report
                .add(icmp.get("code"), "an ICMP `code` needs a `type`")
                .layer(resource.crd_since(Release::V3_32))
                .help("add the type that the code belongs to");
        }
    }
}

fn icmp_wrong_ip_version(resource: &Resource, report: &mut Reporter) {
    for rule in resource.detailed_rules() {
        let version = rule.field.get("ipVersion");
        let Some(family) = rule.ip_version else { continue };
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
                    .add(&field, format!("{protocol} does not exist in {family}"))
                    .label_field(&version, "the IP version is set here")
                    .layer(layer)
                    .help(format!("use `{other}`, or `ipVersion: {}`", family_of(protocol).version()));
            }
        }
    }
}
