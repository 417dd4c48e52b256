//! Fields that hold an address or a range.

use crate::calico::Resource;
use crate::calico::field::Field;
use crate::calico::kind::Kind;
use crate::calico::net::{AddressError, Cidr, CidrError, Family, parse_address, parse_address_strict};
use crate::checks::check::{Check, Reporter};
use crate::codes::{Layer, Release, values as codes};
use crate::text::report::Finding;
use crate::text::wording::quoted;

pub(super) const CHECKS: &[Check] = &[
    Check::resource(&codes::INVALID_CIDR, Kind::OF_CALICO, invalid_cidr),
    Check::resource(&codes::CIDR_HOST_BITS, Kind::OF_CALICO, cidr_host_bits),
    Check::resource(&codes::INVALID_ADDRESS, Kind::OF_CALICO, invalid_address),
    Check::resource(
        &codes::WRONG_ADDRESS_FAMILY,
        &[Kind::BGPConfiguration, Kind::BGPFilter, Kind::FelixConfiguration],
        wrong_address_family,
    ),
];

/// The fields of BGP resources that hold a range without host bits, or a bare address.
fn networks(kind: Kind) -> &'static [&'static str] {
    match kind {
        Kind::BGPConfiguration => &[
            "serviceClusterIPs[].cidr",
            "serviceExternalIPs[].cidr",
            "serviceLoadBalancerIPs[].cidr",
            "prefixAdvertisements[].cidr",
        ],
        Kind::BGPFilter => &["*[].cidr"],
        _ => &[],
    }
}

/// The fields that hold any range or a bare address.
fn loose_ranges(kind: Kind) -> &'static [&'static str] {
    match kind {
        Kind::IPReservation => &["reservedCIDRs[]"],
        Kind::KubeControllersConfiguration => &["controllers.node.hostEndpoint.templates[].interfaceCIDRs[]"],
        Kind::FelixConfiguration => &["externalNodesList[]", "bpfDSROptoutCIDRs[]", "bpfExcludeCIDRsFromNAT[]"],
        _ => &[],
    }
}

fn invalid_cidr(resource: &Resource, report: &mut Reporter) {
    for entry in resource.rules.iter().flat_map(|rule| &rule.nets) {
        if let Err(error) = entry.parsed {
            not_a_cidr(resource, report, &entry.field, error);
        }
    }
    let texts =
        resource.set_texts(networks(resource.kind)).into_iter().chain(resource.set_texts(loose_ranges(resource.kind)));
    let in_fields = texts.filter_map(|(field, text)| Some((Cidr::parse_or_address(text).err()?, field)));
    let in_set =
        resource.nets.iter().filter_map(|&(index, net)| Some((net.err()?, resource.spec.get("nets").item(index))));
    for (error, field) in in_fields.chain(in_set) {
        let finding = not_a_cidr(resource, report, &field, error);
        // Go reads an empty text as no address, which only a check of the family then notices.
        if field.is("") && field.name() != "externalNodesList" {
            finding.only_a_lint();
        }
    }
    if resource.kind == Kind::IPPool
        && let Some(Err(error)) = super::pools::parse_cidr(resource)
    {
        not_a_cidr(resource, report, &resource.spec.get("cidr"), error).layer(resource.crd_since(Release::V3_33));
    }
}

fn not_a_cidr<'r>(resource: &Resource, report: &'r mut Reporter, field: &Field, error: CidrError) -> &'r mut Finding {
    let message = format!("{} is not a CIDR: {error}", quoted(field.as_str().unwrap_or_default()));
    report.add(field, message).help(match error {
        CidrError::NoPrefix(address) if resource.kind != Kind::IPPool => {
            format!("for this one address, write `{}`", Cidr::from(address))
        }
        _ => "write an address, a slash and a prefix length, such as `192.0.2.0/24` or `2001:db8::/64`".to_owned(),
    })
}

fn cidr_host_bits(resource: &Resource, report: &mut Reporter) {
    let mut check = |field: &Field, cidr: Cidr, layer: Layer| {
        if cidr.has_host_bits() {
            let one = Cidr::from(cidr.address());
            let or_one =
                if resource.kind == Kind::IPPool { String::new() } else { format!(", or `{one}` for one address") };
            report
                .add(field, format!("`{cidr}` has host bits set"))
                .layer(layer)
                .help(format!("write `{}` for the whole range{or_one}", cidr.masked()));
        }
    };
    for (entry, cidr) in resource.rules.iter().flat_map(|rule| rule.cidrs()) {
        check(&entry.field, cidr, Layer::Calico);
    }
    for (field, text) in resource.texts(networks(resource.kind)) {
        if let Ok(cidr) = Cidr::parse(text) {
            check(&field, cidr, Layer::Calico);
        }
    }
    if resource.kind == Kind::IPPool
        && let Some(Ok(cidr)) = super::pools::parse_cidr(resource)
    {
        check(&resource.spec.get("cidr"), cidr, resource.crd_since(Release::V3_33));
    }
}

/// The fields that hold one address.
fn addresses(kind: Kind) -> &'static [&'static str] {
    match kind {
        Kind::BGPPeer => &["reachableBy"],
        Kind::BGPConfiguration => &["localWorkloadPeeringIPV4", "localWorkloadPeeringIPV6"],
        Kind::HostEndpoint => &["expectedIPs[]"],
        Kind::FelixConfiguration => &["natOutgoingAddress", "deviceRouteSourceAddress", "deviceRouteSourceAddressIPv6"],
        _ => &[],
    }
}

/// Felix's three address fields are the only ones with a CEL rule.
fn address_layer(resource: &Resource, field: &Field) -> Layer {
    let has_cel = resource.kind == Kind::FelixConfiguration && addresses(resource.kind).contains(&field.name());
    if has_cel { resource.crd_since(Release::V3_33) } else { Layer::Calico }
}

fn invalid_address(resource: &Resource, report: &mut Reporter) {
    for (field, text) in resource.set_texts(addresses(resource.kind)) {
        let layer = address_layer(resource, &field);
        let parsed = if layer == Layer::Crd { parse_address_strict(text) } else { parse_address(text) };
        if let Err(error) = parsed {
            not_an_address(report, &field, error).layer(layer);
        }
    }
}

pub(super) fn not_an_address<'r>(report: &'r mut Reporter, field: &Field, error: AddressError) -> &'r mut Finding {
    let text = field.as_str().unwrap_or_default();
    let bare = text.split_once('/').filter(|_| error == AddressError::HasPrefix);
    report
        .add(field, format!("{} is not an IP address: {error}", quoted(text)))
        .help_if(bare.map(|(address, _)| format!("write `{address}`")))
}

fn of_one_family(kind: Kind, family: Family) -> &'static [&'static str] {
    match (kind, family) {
        (Kind::BGPConfiguration, Family::V4) => &["localWorkloadPeeringIPV4"],
        (Kind::BGPConfiguration, Family::V6) => &["localWorkloadPeeringIPV6"],
        (Kind::BGPFilter, Family::V4) => &["importV4[].cidr", "exportV4[].cidr"],
        (Kind::BGPFilter, Family::V6) => &["importV6[].cidr", "exportV6[].cidr"],
        (Kind::FelixConfiguration, Family::V4) => {
            &["natOutgoingAddress", "deviceRouteSourceAddress", "externalNodesList[]"]
        }
        (Kind::FelixConfiguration, Family::V6) => &["deviceRouteSourceAddressIPv6"],
        _ => &[],
    }
}

fn wrong_address_family(resource: &Resource, report: &mut Reporter) {
    for wanted in Family::BOTH {
        for (field, text) in resource.texts(of_one_family(resource.kind, wanted)) {
            if let Some(family) = Cidr::parse_or_address(text).ok().map(Cidr::family).filter(|&found| found != wanted) {
                report
                    .add(&field, format!("{} is {family}, but only {wanted} goes here", quoted(text)))
                    .layer(address_layer(resource, &field));
            }
        }
    }
}
