//! The Installation's smaller settings.

use super::shared::check_cidrs;
use crate::calico::document::Document;
use crate::calico::kind::Kind;
use crate::calico::operator::Installation;
use crate::calico::releases::refuses_non_privileged;
use crate::checks::check::{Check, Reporter};
use crate::codes::{Release, components as codes};
use crate::text::wording::{did_you_mean, quoted};

pub(super) const CHECKS: &[Check] = &[
    Check::installation(&codes::BUDGET_WITH_BOTH_BOUNDS, budget_with_both_bounds),
    Check::installation(&codes::RELATIVE_VOLUME_PATH, relative_volume_path),
    Check::installation(&codes::UNSUPPORTED_UPDATE_STRATEGY, unsupported_update_strategy),
    Check::installation(&codes::CONTROL_PLANE_NOT_ON_LINUX, control_plane_not_on_linux),
    Check::installation(&codes::NO_CONTROL_PLANE_REPLICAS, no_control_plane_replicas),
    Check::installation(&codes::UNSUPPORTED_COMPONENT, unsupported_component),
    Check::installation(&codes::NON_PRIVILEGED_UNSUPPORTED, non_privileged_unsupported),
    Check::installation(&codes::FIPS_UNSUPPORTED, fips_unsupported),
    Check::installation(&codes::AZURE_WITHOUT_AKS, azure_without_aks),
    Check::document(
        &codes::NEITHER_ENABLED_NOR_DISABLED,
        &[Kind::Installation, Kind::Whisker],
        neither_enabled_nor_disabled,
    ),
    Check::installation(&codes::INVALID_SERVICE_CIDR, invalid_service_cidr),
    Check::installation(&codes::SETTING_WITHOUT_EFFECT, setting_without_effect),
];

fn budget_with_both_bounds(installation: &Installation<'_>, report: &mut Reporter) {
    let budget = installation.field("typhaPodDisruptionBudget.spec");
    if budget.get("minAvailable").is_present() && budget.get("maxUnavailable").is_present() {
        report.add(budget, "a budget has `minAvailable` or `maxUnavailable`, not both").help("keep one of them");
    }
}

fn relative_volume_path(installation: &Installation<'_>, report: &mut Reporter) {
    for field in ["flexVolumePath", "kubeletVolumePluginPath"].map(|key| installation.field(key)) {
        if let Some(path) = field.as_str().filter(|path| !matches!(*path, "" | "None") && !path.starts_with('/')) {
            let help = did_you_mean(path, ["None"]);
            report
                .add(field, format!("{} is not an absolute path", quoted(path)))
                .help(help.unwrap_or_else(|| "begin it with `/`, or write `None` to switch the driver off".into()));
        }
    }
}

fn unsupported_update_strategy(installation: &Installation<'_>, report: &mut Reporter) {
    let field = installation.field("nodeUpdateStrategy.type");
    if let Some(strategy) = field.as_str().filter(|strategy| !matches!(*strategy, "" | "RollingUpdate")) {
        report
            .add(field, format!("the operator cannot update calico-node by {}", quoted(strategy)))
            .help("use `RollingUpdate`; `rollingUpdate.maxUnavailable` sets the pace");
    }
}

fn control_plane_not_on_linux(installation: &Installation<'_>, report: &mut Reporter) {
    let selector = installation.field("controlPlaneNodeSelector");
    for field in ["kubernetes.io/os", "beta.kubernetes.io/os"].map(|label| selector.get(label)) {
        if let Some(system) = field.as_str().filter(|system| *system != "linux") {
            let message = format!("Calico's control plane runs on `linux`, not on {}", quoted(system));
            report.add(field, message);
        }
    }
}

fn no_control_plane_replicas(installation: &Installation<'_>, report: &mut Reporter) {
    let field = installation.field("controlPlaneReplicas");
    if field.as_i64().is_some_and(|replicas| replicas < 1) {
        report.add(field, "the control plane needs at least 1 replica").help("the default is 2");
    }
}

fn unsupported_component(installation: &Installation<'_>, report: &mut Reporter) {
    for field in installation.field("componentResources").items().map(|item| item.get("componentName")) {
        if let Some(name) = field.as_str().filter(|name| !matches!(*name, "Node" | "Typha" | "KubeControllers")) {
            report
                .add(field, format!("the operator takes no resources for {} here", quoted(name)))
                .help("set them on the containers of `calicoNodeWindowsDaemonSet`");
        }
    }
}

fn non_privileged_unsupported(installation: &Installation<'_>, report: &mut Reporter) {
    let field = installation.field("nonPrivileged");
    let message = match installation.version {
        _ if !field.is("Enabled") => return,
        version if refuses_non_privileged(version) => {
            "the non-privileged mode was withdrawn in 3.30.7, 3.31.5 and 3.32"
        }
        _ if installation.dataplane() == "BPF" => "the BPF dataplane cannot run without privileges",
        _ if installation.is_enterprise() => "Calico Enterprise cannot run without privileges",
        _ => return,
    };
    report.add(field, message).help("remove the field");
}

fn fips_unsupported(installation: &Installation<'_>, report: &mut Reporter) {
    let field = installation.field("fipsMode");
    let message = match installation.release() {
        _ if !field.is("Enabled") => return,
        release if release >= Release::V3_33 => "FIPS mode ended with Calico 3.32",
        _ if installation.is_enterprise() => "Calico Enterprise has no FIPS mode",
        _ => return,
    };
    report.add(field, message).help("remove the field");
}

fn azure_without_aks(installation: &Installation<'_>, report: &mut Reporter) {
    let (field, provider) = (installation.field("azure"), installation.provider());
    let is_open = provider.is_empty() && installation.is_overlay();
    if field.is_present() && !provider.eq_ignore_ascii_case("AKS") && !is_open {
        report
            .add(field, "`azure` is refused unless the provider is AKS")
            .help("set `kubernetesProvider: AKS`, or remove it");
    }
}

fn neither_enabled_nor_disabled(document: &Document, report: &mut Reporter) {
    let key = if document.calico_kind() == Some(Kind::Whisker) { "notifications" } else { "nonPrivileged" };
    let field = document.spec().get(key);
    if let Some(value) = field.as_str().filter(|value| !matches!(*value, "Enabled" | "Disabled")) {
        report
            .add(field, format!("`{key}` is `Enabled` or `Disabled`, and {} is neither", quoted(value)))
            .help_if(did_you_mean(value, ["Enabled", "Disabled"]));
    }
}

fn invalid_service_cidr(installation: &Installation<'_>, report: &mut Reporter) {
    check_cidrs(&installation.field("serviceCIDRs"), report);
}

fn setting_without_effect(installation: &Installation<'_>, report: &mut Reporter) {
    let management = installation.field("calicoNetwork.kubeProxyManagement");
    if management.is("Enabled") && installation.has_bpf() == Some(false) {
        report
            .add(management, "the operator switches kube-proxy off only for the BPF dataplane")
            .help("set `linuxDataplane: BPF`; once a cluster has left BPF and kube-proxy is back, remove this field");
    }
    let windows = installation.field("calicoNodeWindowsDaemonSet");
    if windows.is_set() && installation.windows_dataplane() == "Disabled" {
        report
            .add(windows, "there is no Windows DaemonSet while the Windows dataplane is off")
            .help("set `calicoNetwork.windowsDataplane: HNS`, or remove it");
    }
}
