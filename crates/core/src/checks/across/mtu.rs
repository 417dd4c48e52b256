//! The MTU against the headers that encapsulation adds.

use crate::calico::Pool;
use crate::calico::document::Document;
use crate::calico::field::Field;
use crate::calico::kind::Kind;
use crate::calico::lookup::{felix_setting, pools};
use crate::calico::net::Family;
use crate::calico::operator::Installation;
use crate::calico::project::Project;
use crate::checks::check::{Check, ProjectReporter};
use crate::codes::hosts as codes;

pub(super) const CHECKS: &[Check] = &[
    Check::project(&codes::NEGATIVE_MTU, negative_mtu),
    Check::project(&codes::MTU_LEAVES_NO_ROOM, mtu_leaves_no_room),
    Check::project(&codes::MTU_OUT_OF_RANGE, mtu_out_of_range),
];

/// A header that a tunnel adds, and Felix's field for that tunnel's MTU.
#[derive(Debug, Clone, Copy)]
struct Header {
    tunnel: &'static str,
    bytes: i64,
    felix_key: &'static str,
}

const IPIP: Header = Header { tunnel: "IPIP", bytes: 20, felix_key: "ipipMTU" };
const VXLAN: Header = Header { tunnel: "VXLAN", bytes: 50, felix_key: "vxlanMTU" };
const VXLAN_V6: Header = Header { tunnel: "VXLAN over IPv6", bytes: 70, felix_key: "vxlanMTUV6" };
const WIREGUARD: Header = Header { tunnel: "WireGuard", bytes: 60, felix_key: "wireguardMTU" };
const WIREGUARD_V6: Header = Header { tunnel: "WireGuard over IPv6", bytes: 80, felix_key: "wireguardMTUV6" };

/// The MTU of Ethernet, and of jumbo frames in general and on AWS.
const USUAL_NETWORKS: [i64; 3] = [1500, 9000, 9001];

/// The Installation's `mtu`, and the document that sets it.
fn installation_mtu(project: &Project) -> Option<(&Document, Field<'_>)> {
    Some(Installation::in_force(project)?.overlaid("calicoNetwork.mtu")).filter(|(_, field)| field.is_present())
}

fn negative_mtu(project: &Project, report: &mut ProjectReporter) {
    if let Some((document, field)) = installation_mtu(project)
        && field.as_i64().is_some_and(i64::is_negative)
    {
        report
            .add(document, &field, "an MTU cannot be negative")
            .help("leave the field out, and Calico works the MTU out by itself");
    }
}

fn mtu_leaves_no_room(project: &Project, report: &mut ProjectReporter) {
    if let Some((document, field)) = installation_mtu(project)
        && let Some(header) = largest_header(project)
    {
        check_room(document, &field, header, report);
    }
    for felix in project.of_kind(Kind::FelixConfiguration) {
        for header in [IPIP, VXLAN, VXLAN_V6, WIREGUARD, WIREGUARD_V6] {
            check_room(felix, &felix.spec().get(header.felix_key), header, report);
        }
    }
}

/// WireGuard replaces a pool's tunnel instead of wrapping it, so headers do not add up.
fn largest_header(project: &Project) -> Option<Header> {
    let is_on = |key| felix_setting(project, key).is_some_and(|field| field.is_true());
    let encrypted =
        [is_on("wireguardEnabled").then_some(WIREGUARD), is_on("wireguardEnabledV6").then_some(WIREGUARD_V6)];
    pools(project).iter().map(header_of).chain(encrypted).flatten().max_by_key(|header| header.bytes)
}

fn header_of(pool: &Pool<'_>) -> Option<Header> {
    match (pool.encapsulation?, pool.family()?) {
        (encapsulation, _) if encapsulation.is_ipip() => Some(IPIP),
        (encapsulation, Family::V4) if encapsulation.is_vxlan() => Some(VXLAN),
        (encapsulation, Family::V6) if encapsulation.is_vxlan() => Some(VXLAN_V6),
        _ => None,
    }
}

fn check_room(
    document: &Document,
    field: &Field<'_>,
    Header { tunnel, bytes, .. }: Header,
    report: &mut ProjectReporter,
) {
    let Some(mtu) = field.as_i64() else { return };
    let fits_exactly = USUAL_NETWORKS.iter().any(|network| network - bytes == mtu);
    let too_small = USUAL_NETWORKS.into_iter().find(|network| (network - bytes + 1..=*network).contains(&mtu));
    if let Some(network) = too_small.filter(|_| !fits_exactly) {
        let message = format!("{tunnel} adds {bytes} bytes, so this needs a network that carries {}", mtu + bytes);
        let help = format!("use {} on a network with an MTU of {network}, or leave the field out", network - bytes);
        report.add(document, field, message).help(help);
    }
}

fn mtu_out_of_range(project: &Project, report: &mut ProjectReporter) {
    let Some((document, field)) = installation_mtu(project) else { return };
    let Some(mtu) = field.as_i64().filter(|mtu| !matches!(mtu, i64::MIN..=0 | 1280..=65535)) else { return };
    let has_ipv6 = pools(project).iter().any(|pool| pool.family() == Some(Family::V6));
    let (family, least) = if has_ipv6 { (Family::V6, 1280) } else { (Family::V4, 576) };
    if !(least..=65535).contains(&mtu) {
        report
            .add(document, field, format!("pods with {family} need an MTU of {least} to 65535, not {mtu}"))
            .help("leave the field out, and Calico works the MTU out by itself");
    }
}
