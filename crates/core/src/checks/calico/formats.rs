//! Texts with a syntax of their own: names of other things, interfaces, durations and patterns.

use super::kinds::FELIX;
use crate::calico::Resource;
use crate::calico::field::Field;
use crate::calico::go::{check_regex, parse_duration};
use crate::calico::kind::Kind;
use crate::checks::check::{Check, Reporter};
use crate::codes::values as codes;
use crate::schema::Schema;
use crate::text::wording::quoted;

pub(super) const CHECKS: &[Check] = &[
    Check::resource(&codes::INVALID_REFERENCE, Kind::OF_CALICO, invalid_reference),
    Check::resource(
        &codes::INVALID_INTERFACE,
        &[Kind::HostEndpoint, Kind::BGPFilter, Kind::BGPConfiguration, Kind::FelixConfiguration],
        invalid_interface,
    ),
    Check::resource(
        &codes::INVALID_DURATION,
        &[Kind::BGPPeer, Kind::BGPConfiguration, Kind::FelixConfiguration, Kind::KubeControllersConfiguration],
        invalid_duration,
    ),
    Check::resource(&codes::FRACTIONAL_DURATION, FELIX, fractional_duration),
    Check::resource(
        &codes::INVALID_REGEX,
        &[Kind::FelixConfiguration, Kind::KubeControllersConfiguration],
        invalid_regex,
    ),
];

/// The kernel's limit on the name of an interface.
pub(super) const MAX_INTERFACE_NAME: usize = 15;

/// Whether `text` has 1 to `max` characters, each a letter, a digit or one of `others`.
pub(super) fn is_word(text: &str, max: usize, others: &str) -> bool {
    (1..=max).contains(&text.len()) && text.chars().all(|c| c.is_ascii_alphanumeric() || others.contains(c))
}

/// Whether `text` is lower-case letters, digits and inner dashes. Unlike Kubernetes, Calico sets no length here.
pub(super) fn is_name_part(text: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    !text.is_empty() && text.bytes().all(is_allowed) && !text.starts_with('-') && !text.ends_with('-')
}

fn invalid_reference(resource: &Resource, report: &mut Reporter) {
    let is_name = |text: &str| text.split('.').all(is_name_part);
    let mut check = |field: &Field, text: &str| {
        if !is_name(text) {
            let lower = text.to_lowercase();
            let help = if is_name(&lower) {
                format!("names are in lower case: {}", quoted(&lower))
            } else {
                "use lower-case letters, digits, `-` and `.`, and begin and end with a letter or digit".to_owned()
            };
            report.add(field, format!("{} is not a valid name", quoted(text))).help(help);
        }
    };
    let paths: &[&str] = match resource.kind {
        Kind::BGPPeer => &["node", "filters[]"],
        Kind::BGPConfiguration => &["communities[].name"],
        Kind::HostEndpoint => &["node", "profiles[]"],
        Kind::CalicoNodeStatus => &["node"],
        Kind::KubeControllersConfiguration => &["controllers.node.hostEndpoint.templates[].generateName"],
        kind if kind.is_policy() => &["tier"],
        _ => &[],
    };
    for (field, text) in resource.set_texts(paths) {
        check(&field, text);
    }
    for rule in &resource.rules {
        for services in rule.service_sides.iter().map(|&side| rule.side(side).get("services")) {
            for field in [services.get("name"), services.get("namespace")] {
                if let Some(text) = field.non_empty_str() {
                    check(&field, text);
                }
            }
        }
    }
}

/// Fields that name interfaces in one way.
struct Interfaces {
    kind: Kind,
    paths: &'static [&'static str],
    /// What a name may hold besides letters and digits.
    others: &'static str,
    /// Whether `*` alone stands for every interface.
    takes_star: bool,
}

const INTERFACES: &[Interfaces] = &[
    Interfaces { kind: Kind::HostEndpoint, paths: &["interfaceName"], others: "_.-", takes_star: true },
    Interfaces { kind: Kind::BGPFilter, paths: &["*[].interface"], others: "_.-*", takes_star: true },
    Interfaces { kind: Kind::BGPConfiguration, paths: &["ignoredInterfaces[]"], others: "_.-*", takes_star: false },
    Interfaces {
        kind: Kind::FelixConfiguration,
        paths: &["wireguardInterfaceName", "wireguardInterfaceNameV6"],
        others: "_.-",
        takes_star: true,
    },
    Interfaces {
        kind: Kind::FelixConfiguration,
        paths: &["iptablesNATOutgoingInterfaceFilter", "bpfForceTrackPacketsFromIfaces[]"],
        others: "_.-:+",
        takes_star: false,
    },
];

fn invalid_interface(resource: &Resource, report: &mut Reporter) {
    let mut check = |field: &Field, name: &str, others: &str, takes_star: bool| {
        let help = match name {
            "*" if !takes_star => "`*` alone is not allowed here".to_owned(),
            _ if name == "*" || is_word(name, MAX_INTERFACE_NAME, others) => return,
            _ => format!("use 1 to {MAX_INTERFACE_NAME} letters, digits and characters of `{others}`"),
        };
        report.add(field, format!("{} is not a valid interface name", quoted(name))).help(help);
    };
    for fields in INTERFACES.iter().filter(|fields| fields.kind == resource.kind) {
        for (field, name) in resource.set_texts(fields.paths) {
            check(&field, name, fields.others, fields.takes_star);
        }
    }
    for (name, field) in resource.spec.get("bpfLogFilters").entries() {
        check(&field, name, "_.-", false);
    }
}

const FELIX_DURATIONS: &[&str] = &[
    "bpfIPFragTimeout",
    "bpfKubeProxyMinSyncPeriod",
    "dataplaneWatchdogTimeout",
    "debugSimulateCalcGraphHangAfter",
    "debugSimulateDataplaneApplyDelay",
    "debugSimulateDataplaneHangAfter",
    "endpointReportingDelay",
    "flowLogsFlushInterval",
    "healthTimeoutOverrides[].timeout",
    "interfaceRefreshInterval",
    "ipsetsRefreshInterval",
    "iptablesLockProbeInterval",
    "iptablesLockTimeout",
    "iptablesPostWriteCheckInterval",
    "iptablesRefreshInterval",
    "liveMigrationRouteConvergenceTime",
    "localSubnetL2ReachabilityRefreshInterval",
    "netlinkTimeout",
    "nftablesRefreshInterval",
    "reportingInterval",
    "reportingTTL",
    "routeRefreshInterval",
    "usageReportingInitialDelay",
    "usageReportingInterval",
    "wireguardKeepAlive",
    "xdpRefreshInterval",
];

fn invalid_duration(resource: &Resource, report: &mut Reporter) {
    let paths = match resource.kind {
        Kind::BGPPeer => &["maxRestartTime", "keepaliveTime"][..],
        Kind::BGPConfiguration => &["nodeMeshMaxRestartTime"],
        Kind::KubeControllersConfiguration => {
            &["etcdV3CompactionPeriod", "controllers.*.reconcilerPeriod", "controllers.node.leakGracePeriod"]
        }
        _ => FELIX_DURATIONS,
    };
    for (field, text) in resource.texts(paths) {
        if let Err(error) = parse_duration(text) {
            report
                .add(&field, format!("{} is not a duration: {error}", quoted(text)))
                .help("write it like `90s` or `1h30m`");
        }
    }
}

fn fractional_duration(resource: &Resource, report: &mut Reporter) {
    let has_pattern = |field: &Field| {
        let shape = Schema::of(resource.release, resource.kind).and_then(|schema| schema.root().at(&field.path()));
        shape.is_some_and(|shape| shape.keywords.contains_key("pattern"))
    };
    for (field, text) in resource.texts(FELIX_DURATIONS) {
        let Ok(seconds) = parse_duration(text) else { continue };
        let milliseconds = (seconds * 1000.0).round();
        if milliseconds > 1000.0 && milliseconds % 1000.0 != 0.0 && has_pattern(&field) {
            let message = format!("calicoctl and Calico's API server cannot store {}", quoted(text));
            report.add(&field, message).help(format!("use whole seconds, such as `{}s`", seconds.ceil()));
        }
    }
}

const PATTERNS: &[&str] = &[
    "bpfDataIfacePattern",
    "bpfDisableGROForIfaces",
    "bpfL3IfacePattern",
    "controllers.node.hostEndpoint.templates[].interfacePattern",
    "logDebugFilenameRegex",
    "mtuIfacePattern",
    "nftablesFlowTableDataIfacePattern",
];

fn invalid_regex(resource: &Resource, report: &mut Reporter) {
    for (field, text) in resource.texts(PATTERNS) {
        if let Err(error) = check_regex(text) {
            report.add(&field, format!("the pattern does not compile: {error}")).within(text, error.range);
        }
    }
}
