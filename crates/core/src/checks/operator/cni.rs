//! The CNI plugin against its IPAM, the provider, and the settings that only Calico's plugin has.

use super::quantity::Quantity;
use super::shared::cni_in_words;
use crate::calico::operator::{CLOUD_CNIS, Installation};
use crate::checks::check::{Check, Reporter};
use crate::codes::installation as codes;
use crate::text::wording::listed;

pub(super) const CHECKS: &[Check] = &[
    Check::installation(&codes::CNI_ON_WRONG_PROVIDER, cni_on_wrong_provider),
    Check::installation(&codes::IPAM_NOT_FOR_CNI, ipam_not_for_cni),
    Check::installation(&codes::NEEDS_CALICO_CNI, needs_calico_cni),
    Check::installation(&codes::INVALID_CNI_LOG_LIMIT, invalid_cni_log_limit),
];

fn cni_on_wrong_provider(installation: &Installation<'_>, report: &mut Reporter) {
    let (cni, provider) = (installation.cni(), installation.provider());
    let Some((home, _)) = CLOUD_CNIS.into_iter().find(|(_, own)| *own == cni) else { return };
    if !provider.is_empty() && !provider.eq_ignore_ascii_case(home) {
        report
            .add("spec.cni.type", format!("the {cni} plugin belongs to {home}, and the provider is another"))
            .label_field("spec.kubernetesProvider", "the provider")
            .help("leave `cni` out to get the provider's own plugin, or use `Calico`");
    }
}

fn ipam_not_for_cni(installation: &Installation<'_>, report: &mut Reporter) {
    let field = installation.field("cni.ipam.type");
    let Some(ipam) = field.as_str() else { return };
    let allowed: &[&str] = match installation.cni() {
        "Calico" => &["Calico", "HostLocal"],
        "GKE" => &["HostLocal"],
        "AmazonVPC" => &["AmazonVPC"],
        "AzureVNET" => &["AzureVNET"],
        _ => return,
    };
    if !allowed.contains(&ipam) {
        report
            .add(field, format!("{}, which cannot use {ipam} IPAM", cni_in_words(installation)))
            .help(format!("use {}, or leave `ipam` out", listed(allowed, "or")));
    }
}

fn needs_calico_cni(installation: &Installation<'_>, report: &mut Reporter) {
    const SETTINGS: [&str; 6] = [
        "cni.specVersion",
        "calicoNetwork.hostPorts",
        "calicoNetwork.multiInterfaceMode",
        "calicoNetwork.containerIPForwarding",
        "calicoNetwork.linuxPodInterfaceType",
        "logging.cni",
    ];
    if !installation.has_cloud_cni() {
        return;
    }
    for keys in SETTINGS {
        let field = installation.field(keys);
        if field.is_present() && (field.name() != "hostPorts" || field.is("Enabled")) {
            let message = format!("`{keys}` is for Calico's CNI plugin, and {}", cni_in_words(installation));
            report.add(field, message).help("remove it, or set `cni.type` to `Calico`");
        }
    }
}

fn invalid_cni_log_limit(installation: &Installation<'_>, report: &mut Reporter) {
    let log = installation.field("logging.cni");
    if !log.is_present() || installation.has_cloud_cni() {
        return;
    }
    for key in ["logFileMaxCount", "logFileMaxAgeDays"] {
        if log.get(key).as_i64() == Some(0) {
            report.add(log.get(key), format!("`{key}` must be at least 1")).help("leave it out for the default");
        }
    }
    let size = log.get("logFileMaxSize");
    if Quantity::of(&size).is_some_and(|size| !size.is_binary || size.nanos <= 0) {
        report
            .add(size, "the operator takes only a positive size with a binary suffix here")
            .help("write it as `100Mi`, with `Ki`, `Mi` or `Gi`");
    }
}
