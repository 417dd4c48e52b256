//! Choices, bounds and required fields that Calico's validator knows and the release's schema does not.

use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use super::kinds::{CONTROLLERS, FELIX};
use super::policies::is_staged_deletion;
use crate::calico::Resource;
use crate::calico::field::Field;
use crate::calico::kind::Kind;
use crate::checks::check::{Check, Reporter};
use crate::codes::{Release, Releases, values as codes};
use crate::text::wording::{did_you_mean, listed, quoted, shown};

pub(super) const CHECKS: &[Check] = &[
    Check::resource(&codes::UNSUPPORTED_VALUE, Kind::OF_CALICO, unsupported_value),
    Check::resource(&codes::NUMBER_OUT_OF_RANGE, Kind::OF_CALICO, number_out_of_range),
    Check::resource(
        &codes::INCOMPLETE_ENTRY,
        &[Kind::BGPConfiguration, Kind::IPPool, Kind::CalicoNodeStatus],
        incomplete_entry,
    ),
    Check::resource(&codes::REPEATED_ENTRY, Kind::POLICIES, repeated_entry),
    Check::resource(&codes::UNUSABLE_FIELD, &[Kind::IPPool, Kind::FelixConfiguration], unusable_field),
];

/// Fields that take one of a few texts, exactly as spelled.
struct Choice {
    kinds: &'static [Kind],
    paths: &'static [&'static str],
    allowed: &'static [&'static str],
    /// The releases in which only the validator has this list. In later ones the CRD has it, or it is gone.
    releases: Releases,
}

const fn choice(
    kinds: &'static [Kind],
    paths: &'static [&'static str],
    allowed: &'static [&'static str],
    releases: Releases,
) -> Choice {
    Choice { kinds, paths, allowed, releases }
}

/// Stands in a list of allowed values to say that the field may be empty.
const EMPTY: &str = "";
const SWITCH: &[&str] = &[EMPTY, "Enabled", "Disabled"];
const LOG_LEVELS: &[&str] = &[EMPTY, "Trace", "Debug", "Info", "Warning", "Error", "Fatal"];
const ALLOW_ACTIONS: &[&str] = &[
    "iptablesFilterAllowAction",
    "iptablesMangleAllowAction",
    "nftablesFilterAllowAction",
    "nftablesMangleAllowAction",
];
const CLIENT_AUTH: &[&str] =
    &["RequireAndVerifyClientCert", "RequireAnyClientCert", "VerifyClientCertIfGiven", "NoClientCert"];

const UNTIL_3_29: Releases = Releases::until(Release::V3_29);
const UNTIL_3_31: Releases = Releases::until(Release::V3_31);
const UNTIL_3_32: Releases = Releases::until(Release::V3_32);

#[rustfmt::skip]
const CHOICES: &[Choice] = &[
    choice(Kind::POLICIES, &["ingress[].action", "egress[].action"], &["Allow", "Deny", "Log", "Pass"], UNTIL_3_31),
    choice(Kind::POLICIES, &["types[]"], &["Ingress", "Egress"], UNTIL_3_31),
    choice(Kind::POLICIES, &["performanceHints[]"], &["AssumeNeededOnEveryNode"], UNTIL_3_31),
    choice(Kind::STAGED_POLICIES, &["stagedAction"], &[EMPTY, "Set", "Delete", "Learn", "Ignore"], UNTIL_3_31),
    choice(&[Kind::IPPool], &["ipipMode", "vxlanMode"], &[EMPTY, "Always", "CrossSubnet", "Never"], UNTIL_3_31),
    choice(&[Kind::IPPool], &["allowedUses[]"], &["Workload", "Tunnel"], UNTIL_3_29),
    choice(&[Kind::IPPool], &["allowedUses[]"], &["Workload", "Tunnel", "LoadBalancer"], Releases::between(Release::V3_30, Release::V3_31)),
    choice(&[Kind::BGPPeer], &["sourceAddress"], &[EMPTY, "UseNodeIP", "None"], UNTIL_3_31),
    choice(&[Kind::BGPFilter], &["*[].action"], &["Accept", "Reject"], UNTIL_3_31),
    choice(&[Kind::BGPFilter], &["*[].matchOperator"], &[EMPTY, "Equal", "NotEqual", "In", "NotIn"], UNTIL_3_31),
    choice(&[Kind::BGPFilter], &["*[].source"], &[EMPTY, "RemotePeers"], UNTIL_3_31),
    choice(&[Kind::BGPConfiguration], &["logSeverityScreen"], &[EMPTY, "Debug", "Info", "Warning", "Error", "Fatal"], UNTIL_3_29),
    choice(&[Kind::BGPConfiguration], &["logSeverityScreen"], LOG_LEVELS, Releases::between(Release::V3_30, Release::V3_32)),
    choice(CONTROLLERS, &["healthChecks", "controllers.node.syncLabels", "controllers.node.hostEndpoint.autoCreate"], SWITCH, UNTIL_3_32),
    choice(CONTROLLERS, &["controllers.node.hostEndpoint.createDefaultHostEndpoint"], SWITCH, Releases::ALL),
    choice(FELIX, &["logSeverityFile", "logSeverityScreen", "logSeveritySys"], LOG_LEVELS, UNTIL_3_32),
    choice(FELIX, &["bpfExternalServiceMode"], &[EMPTY, "Tunnel", "DSR"], UNTIL_3_32),
    choice(FELIX, &["bpfLogLevel"], &[EMPTY, "Off", "Info", "Debug"], UNTIL_3_32),
    choice(FELIX, &["defaultEndpointToHostAction"], &[EMPTY, "Drop", "Accept", "Return"], UNTIL_3_32),
    choice(FELIX, &["iptablesBackend"], &[EMPTY, "Auto", "Legacy", "NFT"], UNTIL_3_31),
    choice(FELIX, ALLOW_ACTIONS, &[EMPTY, "Accept", "Return"], UNTIL_3_32),
    choice(FELIX, &["iptablesFilterDenyAction", "nftablesFilterDenyAction"], &[EMPTY, "Drop", "Reject"], UNTIL_3_32),
    choice(FELIX, &["prometheusMetricsClientAuth"], CLIENT_AUTH, UNTIL_3_32),
    choice(FELIX, &["serviceLoopPrevention"], &[EMPTY, "Drop", "Reject", "Disabled"], Releases::ALL),
    choice(FELIX, &["workloadSourceSpoofing"], &[EMPTY, "Disabled", "Any"], Releases::ALL),
];

fn unsupported_value(resource: &Resource, report: &mut Reporter) {
    // Calico clears the `types` of a staged deletion before it checks them.
    let is_cleared = |paths: &[&str]| paths == ["types[]"] && is_staged_deletion(resource);
    let holds = |choice: &&Choice| choice.releases.contains(resource.release) && choice.kinds.contains(&resource.kind);
    for choice in CHOICES.iter().filter(holds).filter(|choice| !is_cleared(choice.paths)) {
        for (field, text) in resource.texts(choice.paths).filter(|(_, text)| !choice.allowed.contains(text)) {
            let allowed = || choice.allowed.iter().copied().filter(|value| !value.is_empty());
            let message = format!("`{}` takes {}, not {}", field.name(), listed(allowed(), "or"), quoted(text));
            report.add(&field, message).help_if(did_you_mean(text, allowed()));
        }
    }
    for field in resource.detailed_rules().map(|rule| rule.field.get("ipVersion")) {
        if let Some(version) = field.as_i64().filter(|version| ![4, 6].contains(version)) {
            report.add(&field, format!("`ipVersion` takes 4 or 6, not `{version}`"));
        }
    }
}

const INT32: RangeInclusive<i64> = i32::MIN as i64..=i32::MAX as i64;
const UINT32: RangeInclusive<i64> = 0..=u32::MAX as i64;
const ROUTE_PRIORITIES: &[&str] =
    &["ipv4NormalRoutePriority", "ipv6NormalRoutePriority", "ipv4ElevatedRoutePriority", "ipv6ElevatedRoutePriority"];

/// The bounds of Go's integer types, and those of the validator's tags.
#[rustfmt::skip]
const BOUNDS: &[(Kind, &[&str], RangeInclusive<i64>)] = &[
    (Kind::BGPPeer, &["asNumber", "localASNumber"], UINT32),
    (Kind::BGPPeer, &["ttlSecurity"], 0..=255),
    (Kind::BGPPeer, &["numAllowedLocalASNumbers"], INT32),
    (Kind::BGPConfiguration, &["asNumber"], UINT32),
    (Kind::BGPFilter, &["*[].asPathPrefix[]", "*[].operations[].prependASPath.prefix[]"], UINT32),
    (Kind::CalicoNodeStatus, &["updatePeriodSeconds"], 0..=86400),
    (Kind::HostEndpoint, &["ports[].port"], 1..=65535),
    (Kind::StagedKubernetesNetworkPolicy, &["*[].ports[].endPort"], INT32),
    (Kind::FelixConfiguration, &["iptablesMarkMask", "nftablesMarkMask", "bpfExtToServiceConnmark"], UINT32),
    (Kind::FelixConfiguration, &["failsafeInboundHostPorts[].port", "failsafeOutboundHostPorts[].port"], 0..=65535),
    (Kind::FelixConfiguration, &["debugPort"], 0..=65535),
    (Kind::FelixConfiguration, &["wireguardListeningPort", "wireguardListeningPortV6"], 1..=65535),
    (Kind::FelixConfiguration, &["wireguardRoutingRulePriority"], 1..=32765),
    (Kind::FelixConfiguration, &["bpfMaglevMaxEndpointsPerService", "bpfMaglevMaxServices"], 1..=3000),
    (Kind::FelixConfiguration, &["goGCThreshold", "goMaxProcs", "goMemoryLimitMB"], -1..=i64::MAX),
    (Kind::FelixConfiguration, &["istioDSCPMark"], 0..=255),
    (Kind::FelixConfiguration, ROUTE_PRIORITIES, 1..=i32::MAX as i64 - 1),
];

fn number_out_of_range(resource: &Resource, report: &mut Reporter) {
    let mut check = |field: &Field, bounds: &RangeInclusive<i64>| {
        let Some(value) = field.value().filter(|value| value.is_number()) else { return };
        if !field.as_i64().is_some_and(|number| bounds.contains(&number)) {
            let wanted = match (bounds.start(), *bounds.end()) {
                (low, i64::MAX) => format!("{low} or more"),
                (low, high) => format!("from {low} to {high}"),
            };
            report.add(field, format!("`{}` must be {wanted}, not {}", field.name(), shown(value)));
        }
    };
    for (_, paths, bounds) in BOUNDS.iter().filter(|(kind, ..)| *kind == resource.kind) {
        resource.fields(paths).iter().for_each(|field| check(field, bounds));
    }
    for icmp in resource.detailed_rules().flat_map(|rule| [rule.field.get("icmp"), rule.field.get("notICMP")]) {
        check(&icmp.get("type"), &(0..=254));
        check(&icmp.get("code"), &(0..=255));
    }
    if resource.kind == Kind::FelixConfiguration {
        // 0 switches the endpoint off, from 3.32 on.
        let lowest = i64::from(resource.release < Release::V3_32);
        check(&resource.spec.get("bpfKubeProxyHealthzPort"), &(lowest..=65535));
    }
}

fn incomplete_entry(resource: &Resource, report: &mut Reporter) {
    if resource.kind == Kind::IPPool && !resource.spec.is_present() {
        report.add(&resource.spec, "a pool needs a `spec` with a `cidr`");
    }
    if resource.kind == Kind::CalicoNodeStatus {
        let needed = ["node", "classes", "updatePeriodSeconds"].map(|key| resource.spec.get(key));
        for field in needed.iter().filter(|field| !field.is_set()) {
            report.add(field, format!("a CalicoNodeStatus needs `{}`", field.name()));
        }
    }
    for (list, keys) in [("communities[]", ["name", "value"]), ("prefixAdvertisements[]", ["cidr", "communities"])] {
        for entry in resource.fields(&[list]).iter().filter(|entry| entry.as_map().is_some()) {
            for field in keys.map(|key| entry.get(key)).iter().filter(|field| !field.is_present() || field.is("")) {
                report.add(field, format!("an entry of `{}` needs `{}`", entry.name(), field.name()));
            }
        }
    }
}

fn repeated_entry(resource: &Resource, report: &mut Reporter) {
    let mut check = |list: Field| {
        let mut seen = FxHashMap::default();
        for (index, item) in list.items().enumerate() {
            let Some(text) = item.as_str() else { continue };
            let first = *seen.entry(text).or_insert(index);
            if first != index {
                report
                    .add(&item, format!("{} is listed twice", quoted(text)))
                    .label_field(list.item(first), "first listed here");
            }
        }
    };
    if resource.release <= Release::V3_31 && !is_staged_deletion(resource) {
        check(resource.spec.get("types"));
    }
    if resource.release <= Release::V3_32 {
        check(resource.spec.get("performanceHints"));
    }
    resource.detailed_rules().for_each(|rule| check(rule.field.dig("http.methods")));
}

fn unusable_field(resource: &Resource, report: &mut Reporter) {
    let spec = &resource.spec;
    if spec.get("nat-outgoing").is_true() {
        report.add(spec.get("nat-outgoing"), "`nat-outgoing` is no longer accepted").help("use `natOutgoing`");
    }
    if spec.get("ipip").is_present() {
        let finding = report.add(spec.get("ipip"), "`ipip` is no longer read").help("use `ipipMode`");
        if ["Always", "CrossSubnet", "Never"].iter().any(|mode| spec.dig("ipip.mode").is(mode)) {
            finding.only_a_lint();
        }
    }
    let buffer_size = spec.get("bpfExportBufferSizeMB");
    if buffer_size.is_present() {
        let message = format!("the validator of Calico {} fails on any `bpfExportBufferSizeMB`", resource.release);
        report.add(&buffer_size, message).help("leave it out until Calico 3.33");
    }
}
