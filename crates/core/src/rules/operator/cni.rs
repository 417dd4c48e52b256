//! The CNI plugin against its IPAM, the provider, and the settings that only Calico's plugin has.

use super::quantity::Quantity;
use super::{DEGRADED, cni_in_words, each_installation};
use crate::check::{Check, Report, Rule};
use crate::operator::Installation;
use crate::wording::listed;

pub(super) const RULES: &[&Rule] =
    &[&CNI_ON_WRONG_PROVIDER, &IPAM_NOT_FOR_CNI, &NEEDS_CALICO_CNI, &INVALID_CNI_LOG_LIMIT];

const CNI_ON_WRONG_PROVIDER: Rule = Rule {
    code: "cni-on-wrong-provider",
    summary: "A cloud's CNI plugin is named together with another provider.",
    explanation: "`AmazonVPC` runs on EKS, `AzureVNET` on AKS and `GKE` on GKE. Each may also be used with no \
                  provider, for a cluster that you run yourself. With any other the operator turns Degraded.",
    fires: "installation:\n  kubernetes_provider: GKE\n  cni: {type: AmazonVPC}\n",
    passes: "installation:\n  kubernetes_provider: EKS\n  cni: {type: AmazonVPC}\n",
    check: Check::Project(|project, report| each_installation(project, report, cni_on_wrong_provider)),
    ..DEGRADED
};

fn cni_on_wrong_provider(installation: &Installation<'_>, report: &mut Report) {
    let (cni, provider) = (installation.cni(), installation.provider());
    let home = match cni {
        "AmazonVPC" => "EKS",
        "AzureVNET" => "AKS",
        "GKE" => "GKE",
        _ => return,
    };
    if !provider.is_empty() && !provider.eq_ignore_ascii_case(home) {
        let document = installation.document;
        report
            .add(document, "spec.cni.type", format!("the {cni} plugin belongs to {home}, and the provider is another"))
            .label(document.place("spec.kubernetesProvider"), "the provider")
            .help("leave `cni` out to get the provider's own plugin, or use `Calico`");
    }
}

const IPAM_NOT_FOR_CNI: Rule = Rule {
    code: "ipam-not-for-cni",
    summary: "The IPAM plugin does not work with the CNI plugin.",
    explanation: "Calico's plugin takes `Calico` or `HostLocal` IPAM, `GKE` takes `HostLocal`, and `AmazonVPC` and \
                  `AzureVNET` take their own. With any other pair the operator turns Degraded.",
    fires: "installation:\n  cni: {type: Calico, ipam: {type: AmazonVPC}}\n",
    passes: "installation:\n  cni: {type: Calico, ipam: {type: HostLocal}}\n",
    check: Check::Project(|project, report| each_installation(project, report, ipam_not_for_cni)),
    ..DEGRADED
};

fn ipam_not_for_cni(installation: &Installation<'_>, report: &mut Report) {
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
            .add(installation.document, field, format!("{}, which cannot use {ipam} IPAM", cni_in_words(installation)))
            .help(format!("use {}, or leave `ipam` out", listed(allowed, "or")));
    }
}

const NEEDS_CALICO_CNI: Rule = Rule {
    code: "needs-calico-cni",
    summary: "A setting of Calico's CNI plugin is given, and another plugin is in use.",
    explanation: "`cni.specVersion`, `logging.cni`, `hostPorts: Enabled`, `multiInterfaceMode`, \
                  `containerIPForwarding` and `linuxPodInterfaceType` configure Calico's own plugin, and with another \
                  the operator turns Degraded. On AKS, EKS and GKE the default is the cloud's plugin.",
    fires: "installation:\n  kubernetes_provider: EKS\n  calico_network: {host_ports: Enabled}\n",
    passes: "installation:\n  kubernetes_provider: EKS\n  calico_network: {host_ports: Disabled}\n",
    check: Check::Project(|project, report| each_installation(project, report, needs_calico_cni)),
    ..DEGRADED
};

fn needs_calico_cni(installation: &Installation<'_>, report: &mut Report) {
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
            report.add(installation.document, field, message).help("remove it, or set `cni.type` to `Calico`");
        }
    }
}

const INVALID_CNI_LOG_LIMIT: Rule = Rule {
    code: "invalid-cni-log-limit",
    summary: "A limit on the CNI plugin's log is not positive, or its size has no binary suffix.",
    explanation: "The number of files, their age and their size must be above zero, and the size must end in `Ki`, \
                  `Mi` or a larger binary suffix. Otherwise the operator turns Degraded.",
    fires: "installation:\n  logging:\n    cni: {logFileMaxSize: 50M}\n",
    passes: "installation:\n  logging:\n    cni: {logFileMaxSize: 50Mi}\n",
    check: Check::Project(|project, report| each_installation(project, report, invalid_cni_log_limit)),
    ..DEGRADED
};

fn invalid_cni_log_limit(installation: &Installation<'_>, report: &mut Report) {
    let (document, log) = (installation.document, installation.field("logging.cni"));
    if !log.is_present() || installation.has_cloud_cni() {
        return;
    }
    for key in ["logFileMaxCount", "logFileMaxAgeDays"] {
        if log.get(key).as_i64() == Some(0) {
            report
                .add(document, log.get(key), format!("`{key}` must be at least 1"))
                .help("leave it out for the default");
        }
    }
    let size = log.get("logFileMaxSize");
    if Quantity::of(&size).is_some_and(|size| !size.is_binary || size.nanos <= 0) {
        report
            .add(document, size, "the operator takes only a positive size with a binary suffix here")
            .help("write it as `100Mi`, with `Ki`, `Mi` or `Gi`");
    }
}
