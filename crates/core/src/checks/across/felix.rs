//! FelixConfigurations against the Installation and the pools.

use serde_json::Value;

use crate::calico::bgp::pools::{ROUTING_MODE, imposed_routes};
use crate::calico::field::Field;
use crate::calico::kind::Kind;
use crate::calico::lookup::{cluster_wide, pools};
use crate::calico::net::Family;
use crate::calico::operator::Installation;
use crate::calico::project::Project;
use crate::calico::{Encapsulation, PoolSource};
use crate::checks::check::{Check, ProjectReporter};
use crate::codes::{Release, hosts as codes};
use crate::text::wording::shown;

pub(super) const CHECKS: &[Check] = &[
    Check::project(&codes::BPF_AGAINST_INSTALLATION, bpf_against_installation),
    Check::project(&codes::SETTING_OVERRIDDEN, setting_overridden),
    Check::project(&codes::TUNNEL_SWITCHED_OFF, tunnel_switched_off),
];

const IPV6_DETECTION: &str = "calicoNetwork.nodeAddressAutodetectionV6";

fn bpf_against_installation(project: &Project, report: &mut ProjectReporter) {
    if let Some(felix) = cluster_wide(project, Kind::FelixConfiguration)
        && let Some(enabled) = felix.spec().get("bpfEnabled").as_bool()
        // The operator marks a value that it wrote itself, and replaces that one.
        && !felix.metadata().get("annotations").get("operator.tigera.io/bpfEnabled").is(&enabled.to_string())
        && let Some(installation) = Installation::in_force(project)
        && installation.has_bpf() == Some(!enabled)
    {
        let (document, dataplane) = installation.overlaid("calicoNetwork.linuxDataplane");
        let message = format!("this contradicts the Installation, whose dataplane is {}", installation.dataplane());
        report
            .add(felix, "spec.bpfEnabled", message)
            .label(document.place(dataplane), "the dataplane is chosen here")
            .help("remove `bpfEnabled`, and choose with `calicoNetwork.linuxDataplane` in the Installation");
    }
}

/// A value that the operator gives one of Felix's settings.
struct Imposed {
    key: &'static str,
    value: Value,
    /// The field of the Installation that decides it, if any does.
    follows: Option<&'static str>,
}

fn imposed(key: &'static str, value: impl Into<Value>, follows: &'static str) -> Imposed {
    Imposed { key, value: value.into(), follows: Some(follows) }
}

/// What the operator puts into calico-node's environment.
fn from_environment(project: &Project, installation: &Installation<'_>) -> Vec<Imposed> {
    let mut settings = vec![
        Imposed { key: "defaultEndpointToHostAction", value: "Accept".into(), follows: None },
        Imposed { key: "healthEnabled", value: true.into(), follows: None },
    ];
    let has_ipv6 = has_ipv6(project, installation);
    settings.extend(has_ipv6.map(|has_ipv6| imposed("ipv6Support", has_ipv6, IPV6_DETECTION)));
    if let Some(mtu) = installation.overlaid("calicoNetwork.mtu").1.as_i64() {
        let mut keys = vec!["vxlanMTU", "wireguardMTU"];
        if installation.bgp() == "Enabled" {
            keys.push("ipipMTU");
        }
        if has_ipv6 == Some(true) {
            keys.extend(["vxlanMTUV6", "wireguardMTUV6"]);
        }
        settings.extend(keys.into_iter().map(|key| imposed(key, mtu, "calicoNetwork.mtu")));
    }
    if let Some(port) = installation.overlaid("nodeMetricsPort").1.as_i64() {
        settings.push(imposed("prometheusMetricsEnabled", true, "nodeMetricsPort"));
        settings.push(imposed("prometheusMetricsPort", port, "nodeMetricsPort"));
    }
    settings
}

/// Whether the operator switches IPv6 on, unless that depends on pools that the input does not list.
fn has_ipv6(project: &Project, installation: &Installation<'_>) -> Option<bool> {
    let is_on = installation.overlaid(IPV6_DETECTION).1.is_set()
        || pools(project).iter().any(|pool| pool.family() == Some(Family::V6));
    (is_on || installation.field("calicoNetwork.ipPools").is_set()).then_some(is_on)
}

/// What the operator writes into the FelixConfiguration named `default`.
fn written_back(installation: &Installation<'_>) -> Vec<Imposed> {
    let chosen = match installation.dataplane() {
        "Iptables" => Some(("nftablesMode", Value::from("Disabled"))),
        "Nftables" if installation.release() >= Release::V3_32 => Some(("nftablesMode", "Auto".into())),
        "Nftables" => Some(("nftablesMode", "Enabled".into())),
        "BPF" => Some(("bpfEnabled", true.into())),
        _ => None,
    };
    let dataplane = chosen.map(|(key, value)| imposed(key, value, "calicoNetwork.linuxDataplane"));
    let routes = imposed_routes(installation).map(|routes| imposed("programClusterRoutes", routes, ROUTING_MODE));
    dataplane.into_iter().chain(routes).collect()
}

fn setting_overridden(project: &Project, report: &mut ProjectReporter) {
    let mut configurations = project.of_kind(Kind::FelixConfiguration).peekable();
    let Some(installation) = configurations.peek().and_then(|_| Installation::in_force(project)) else { return };
    let (everywhere, in_default) = (from_environment(project, &installation), written_back(&installation));
    for felix in configurations {
        for setting in everywhere.iter().chain(in_default.iter().filter(|_| felix.name() == "default")) {
            let field = felix.spec().get(setting.key);
            if differs(&field, &setting.value) {
                let help = match setting.follows {
                    Some(keys) => format!("remove it, and set `{keys}` in the Installation"),
                    None => "remove it: under the operator it cannot be changed".to_owned(),
                };
                let message =
                    format!("the operator sets `{}` to {}, whatever this says", setting.key, shown(&setting.value));
                report.add(felix, field, message).help(help);
            }
        }
    }
}

fn differs(field: &Field<'_>, imposed: &Value) -> bool {
    match (field.value(), imposed.as_str()) {
        (Some(Value::String(written)), Some(imposed)) => !written.is_empty() && !written.eq_ignore_ascii_case(imposed),
        (written, _) => written.is_some_and(|written| written != imposed),
    }
}

fn tunnel_switched_off(project: &Project, report: &mut ProjectReporter) {
    let Some(felix) = cluster_wide(project, Kind::FelixConfiguration) else { return };
    let mut pools = pools(project);
    // The switches are for IPv4, and a live cluster may never have had the operator's default pool.
    pools.retain(|pool| pool.family() == Some(Family::V4) && pool.source != PoolSource::Implied && !pool.is_idle());

    let ipip: fn(Encapsulation) -> bool = Encapsulation::is_ipip;
    for (key, tunnel, uses) in [("ipipEnabled", "IPIP", ipip), ("vxlanEnabled", "VXLAN", Encapsulation::is_vxlan)] {
        let field = felix.spec().get(key);
        if field.as_bool() == Some(false)
            && let Some(pool) = pools.iter().find(|pool| pool.encapsulation.is_some_and(uses))
        {
            report
                .add(felix, field, format!("{tunnel} is switched off, and {pool} uses it"))
                .label(pool.document.place(pool.path("cidr")), "the pool")
                .help(format!("remove `{key}`: Felix follows the pools by itself"));
        }
    }
}
