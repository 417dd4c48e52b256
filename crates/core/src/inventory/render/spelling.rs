//! The snake_case spelling of a schema's field.

use crate::schema::Shape;

/// `serviceClusterIPs` gives `service_cluster_ips`, and `localASNumber` gives `local_as_number`.
pub fn snake_case(field: &str) -> String {
    let field = field.replace("IPv", "Ipv").replace("IPV", "Ipv").replace("MTUV6", "MtuV6");
    let letters = field.as_bytes();
    let lower = |at: usize| letters.get(at).is_some_and(u8::is_ascii_lowercase);
    let mut snake = String::with_capacity(field.len() + 4);
    for (at, letter) in field.char_indices() {
        if letter.is_ascii_uppercase() && at > 0 {
            let plural = letters.get(at + 1) == Some(&b's') && !lower(at + 2);
            if !letters[at - 1].is_ascii_uppercase() || (lower(at + 1) && !plural) {
                snake.push('_');
            }
        }
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}

/// The field of `parent` that a snake_case key stands for.
///
/// Where a field has an acronym, people differ on where its words end, so there the underscores may stand anywhere.
pub fn field_for<'s>(key: &str, parent: &'s Shape) -> Option<&'s str> {
    let same_letters =
        |field: &&str| key.bytes().filter(|&b| b != b'_').eq(field.bytes().map(|b| b.to_ascii_lowercase()));
    let has_acronym = |field: &str| field.as_bytes().windows(2).any(|pair| pair.iter().all(u8::is_ascii_uppercase));
    let spelled = |field: &&str| has_acronym(field) || key == snake_case(field);
    let as_it_is = parent.property_name(key).filter(|field| same_letters(field));
    as_it_is.or_else(|| parent.property_names().filter(same_letters).find(spelled))
}

/// A guess at the field for a key that no known release has.
pub(super) fn camel_case(key: &str) -> String {
    let mut words = key.split('_');
    let mut camel = words.next().unwrap_or_default().to_owned();
    for word in words {
        let mut letters = word.chars();
        camel.extend(letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters));
    }
    camel
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spells_acronyms_as_words() {
        let pairs = [
            ("serviceCIDRs", "service_cidrs"),
            ("serviceLoadBalancerIPs", "service_load_balancer_ips"),
            ("localASNumber", "local_as_number"),
            ("disableBGPExport", "disable_bgp_export"),
            ("preDNAT", "pre_dnat"),
            ("peerIP", "peer_ip"),
            ("exportV4", "export_v4"),
            ("localWorkloadPeeringIPV4", "local_workload_peering_ipv4"),
            ("deviceRouteSourceAddressIPv6", "device_route_source_address_ipv6"),
            ("bpfExcludeCIDRsFromNAT", "bpf_exclude_cidrs_from_nat"),
            ("bpfL3IfacePattern", "bpf_l3_iface_pattern"),
            ("vxlanMTUV6", "vxlan_mtu_v6"),
        ];
        for (field, key) in pairs {
            assert_eq!(snake_case(field), key);
        }
    }
}
