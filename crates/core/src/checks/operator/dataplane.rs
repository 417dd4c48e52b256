//! What the VPP, BPF and Windows dataplanes need.

use super::shared::{cni_in_words, value_or_default};
use crate::calico::Encapsulation;
use crate::calico::net::Family;
use crate::calico::operator::Installation;
use crate::checks::check::{Check, Reporter};
use crate::codes::{Release, installation as codes};

pub(super) const CHECKS: &[Check] = &[
    Check::installation(&codes::UNSUPPORTED_WITH_VPP, unsupported_with_vpp),
    Check::installation(&codes::INVALID_POLICY_SETUP_TIMEOUT, invalid_policy_setup_timeout),
    Check::installation(&codes::BOOTSTRAP_WITHOUT_BPF, bootstrap_without_bpf),
    Check::installation(&codes::WINDOWS_WITHOUT_SERVICE_CIDRS, windows_without_service_cidrs),
    Check::installation(&codes::WINDOWS_POOL_ENCAPSULATION, windows_pool_encapsulation),
    Check::installation(&codes::WINDOWS_NODES_WITHOUT_DATAPLANE, windows_nodes_without_dataplane),
];

fn unsupported_with_vpp(installation: &Installation<'_>, report: &mut Reporter) {
    if installation.dataplane() != "VPP" {
        return;
    }
    let mut refuse = |keys, message: String| {
        report
            .add(installation.field(keys), message)
            .label_field("spec.calicoNetwork.linuxDataplane", "VPP is chosen here");
    };
    if installation.is_enterprise() {
        refuse("variant", "Calico Enterprise has no VPP dataplane".into());
    }
    if installation.has_cloud_cni() {
        refuse("cni.type", format!("VPP needs Calico's CNI plugin, and {}", cni_in_words(installation)));
    } else if installation.bgp() == "Disabled" {
        let bgp = value_or_default(&installation.field("calicoNetwork.bgp"), "Disabled");
        refuse("calicoNetwork.bgp", format!("VPP needs BGP, which is {bgp}"));
    }
    if installation.field("calicoNetwork.hostPorts").is("Disabled") {
        refuse("calicoNetwork.hostPorts", "host ports cannot be switched off with VPP".into());
    }
}

fn invalid_policy_setup_timeout(installation: &Installation<'_>, report: &mut Reporter) {
    let field = installation.field("calicoNetwork.linuxPolicySetupTimeoutSeconds");
    let Some(seconds) = field.as_i64() else { return };
    let message = match installation.dataplane() {
        _ if seconds < 0 => "a timeout cannot be negative",
        "VPP" => "the VPP dataplane has no policy setup timeout",
        "Nftables" if installation.release() < Release::V3_31 => {
            "Nftables has a policy setup timeout only from 3.31 on"
        }
        _ => return,
    };
    report.add(field, message).help("remove the field");
}

fn bootstrap_without_bpf(installation: &Installation<'_>, report: &mut Reporter) {
    let field = installation.field("calicoNetwork.bpfNetworkBootstrap");
    if field.is("Enabled") && installation.has_bpf() == Some(false) {
        let dataplane = value_or_default(&installation.field("calicoNetwork.linuxDataplane"), installation.dataplane());
        report
            .add(field, format!("the bootstrap is for BPF, and the dataplane is {dataplane}"))
            .help("set `linuxDataplane: BPF`, or remove this field");
    }
}

/// Whether Calico itself connects pods on Windows nodes. An `overlay` Installation may leave those settings to `default`.
fn networks_windows(installation: &Installation<'_>) -> bool {
    installation.windows_dataplane() == "HNS" && installation.has_calico_cni() && !installation.is_overlay()
}

fn windows_without_service_cidrs(installation: &Installation<'_>, report: &mut Reporter) {
    if networks_windows(installation) && !installation.field("serviceCIDRs").is_set() {
        report
            .add("spec.serviceCIDRs", "Calico for Windows needs `serviceCIDRs`")
            .label_field("spec.calicoNetwork.windowsDataplane", "Windows is switched on here")
            .help("list the ranges of kube-apiserver's `--service-cluster-ip-range`");
    }
}

fn windows_pool_encapsulation(installation: &Installation<'_>, report: &mut Reporter) {
    if networks_windows(installation)
        && let Some(pool) = installation.pools().into_iter().find(|pool| pool.family() == Some(Family::V4))
        && let Some(encapsulation) = pool.encapsulation
        && !matches!(encapsulation, Encapsulation::Vxlan | Encapsulation::None)
    {
        let encapsulation = value_or_default(&pool.field.get("encapsulation"), encapsulation);
        report
            .add(pool.path("encapsulation"), format!("{pool} uses {encapsulation}, which Windows lacks"))
            .help("give the pool `encapsulation: VXLAN`, or `None` with BGP");
    }
}

fn windows_nodes_without_dataplane(installation: &Installation<'_>, report: &mut Reporter) {
    let field = installation.field("windowsNodes");
    if field.is_present() && installation.windows_dataplane() == "Disabled" {
        report
            .add(field, "`windowsNodes` is refused while the Windows dataplane is off")
            .help("set `calicoNetwork.windowsDataplane: HNS`, or remove it");
    }
}
