//! A pool's encapsulation against the rest of the Installation.

use super::shared::{cni_in_words, value_or_default};
use crate::calico::net::Family;
use crate::calico::operator::Installation;
use crate::calico::{Encapsulation, Pool};
use crate::checks::check::{Check, Reporter};
use crate::codes::{Release, installation_pools as codes};

pub(super) const CHECKS: &[Check] = &[
    Check::pool(&codes::IPIP_FOR_IPV6, ipip_for_ipv6),
    Check::pool(&codes::POOL_NEEDS_BGP, pool_needs_bgp),
    Check::pool(&codes::VXLAN_WITH_HOST_LOCAL, vxlan_with_host_local),
    Check::pool(&codes::ENCAPSULATION_WITH_CLOUD_CNI, encapsulation_with_cloud_cni),
    Check::installation(&codes::BGP_WITH_CLOUD_CNI, bgp_with_cloud_cni),
];

fn ipip_for_ipv6(_: &Installation<'_>, pool: &Pool<'_>, report: &mut Reporter) {
    if pool.family() == Some(Family::V6) && pool.encapsulation.is_some_and(Encapsulation::is_ipip) {
        report
            .add(pool.path("encapsulation"), "IPIP cannot carry an IPv6 pool")
            .help("use `VXLAN`, `VXLANCrossSubnet` or `None`");
    }
}

fn pool_needs_bgp(installation: &Installation<'_>, pool: &Pool<'_>, report: &mut Reporter) {
    let Some(encapsulation) = pool.encapsulation else { return };
    if installation.bgp() != "Disabled" || !installation.routes_pools() || !installation.routes_with_bgp(encapsulation)
    {
        return;
    }
    let bgp = installation.field("calicoNetwork.bgp");
    let encapsulation = value_or_default(&pool.field.get("encapsulation"), encapsulation);
    let message = format!("{pool} has the encapsulation {encapsulation}, which needs BGP for its routes");
    let felix = if installation.release() >= Release::V3_32 { ", or set `clusterRoutingMode: Felix`" } else { "" };
    let vxlan = if pool.allows("LoadBalancer") { "move the pool to an IPPool" } else { "use `encapsulation: VXLAN`" };

    let finding = report.add(pool.path("encapsulation"), message);
    finding.help(format!("set `bgp: Enabled`, or {vxlan}{felix}"));
    if bgp.is_present() {
        finding.label_field(bgp, "BGP is switched off here");
    } else {
        finding.label_field("spec.kubernetesProvider", "BGP is off by default on this provider");
    }
}

fn vxlan_with_host_local(installation: &Installation<'_>, pool: &Pool<'_>, report: &mut Reporter) {
    let is_vxlan = pool.encapsulation.is_some_and(Encapsulation::is_vxlan);
    if is_vxlan && installation.has_calico_cni() && installation.ipam() == "HostLocal" {
        report
            .add(pool.path("encapsulation"), "VXLAN does not work with HostLocal IPAM")
            .label_field("spec.cni.ipam.type", "HostLocal is chosen here")
            .help("use Calico's IPAM, or another encapsulation");
    }
}

fn encapsulation_with_cloud_cni(installation: &Installation<'_>, pool: &Pool<'_>, report: &mut Reporter) {
    if let Some(encapsulation) = pool.tunnel().filter(|_| installation.has_cloud_cni()) {
        let message = format!("{}, which cannot use {encapsulation}", cni_in_words(installation));
        report
            .add(pool.path("encapsulation"), message)
            .help("set `cni.type: Calico` for Calico networking, or use `encapsulation: None`");
    }
}

fn bgp_with_cloud_cni(installation: &Installation<'_>, report: &mut Reporter) {
    if installation.has_cloud_cni() && installation.bgp() == "Enabled" && !installation.pools().is_empty() {
        let message = format!("{}, whose pools cannot be routed with BGP", cni_in_words(installation));
        report
            .add("spec.calicoNetwork.bgp", message)
            .help("set `cni.type: Calico` for Calico networking, or leave `bgp` out");
    }
}
