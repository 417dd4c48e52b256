//! Settings of the whole site.

use std::collections::{BTreeMap, BTreeSet};

use calicogen_core::wording::quoted;

use super::cni_version::release_numbers;
use super::names::is_known;
use crate::firewall::RuleOrder;
use crate::reporter::Reporter;
use crate::rules::UNVERIFIED_PLUGINS;
use crate::site::{Firewall, Plugins, TUNNEL_OVERHEAD};
use crate::spec::{Provider, Spec};

const PLUGINS_VERSION: &str = "1.4.0";
const PLUGINS_URL: &str = "https://github.com/containernetworking/plugins/releases/download";
/// The units of systemd.time(7). Without one, a number is seconds.
const TIME_UNITS: &str = "usec us msec ms seconds second sec s minutes minute min m hours hour hr h \
                          days day d weeks week w months month M years year y";

pub(super) fn mtu(spec: &Spec, reporter: &mut Reporter) -> u32 {
    // Every IPv4 host must take 576 bytes.
    const SMALLEST: u32 = 576 + TUNNEL_OVERHEAD;
    let mtu = spec.mtu.unwrap_or(1500);
    if !(SMALLEST..=65535).contains(&mtu) {
        let help = format!("give the uplink's MTU, from {SMALLEST} to 65535; containers get {TUNNEL_OVERHEAD} less");
        reporter.invalid(&["mtu"], format!("an uplink with MTU {mtu} cannot carry the tunnels"), help);
    }
    mtu
}

pub(super) fn port(spec: &Spec, reporter: &mut Reporter) -> u16 {
    if spec.port == Some(0) {
        reporter.invalid(&["port"], "0 is not a port", "leave `port` out to get VXLAN's own, 4789");
    }
    spec.port.unwrap_or(4789)
}

pub(super) fn repair_interval(spec: &Spec, reporter: &mut Reporter) -> String {
    let interval = spec.repair_interval.as_deref().unwrap_or("1 minutes");
    let unit = interval.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let count = interval[..interval.len() - unit.len()].parse::<u32>().unwrap_or(0);
    let unit = match unit.trim_start_matches(' ') {
        "" => "seconds",
        unit => unit,
    };
    if count == 0 || !TIME_UNITS.split(' ').any(|known| known == unit) {
        let help = "write a whole number above 0 and a unit, such as `30s` or `5 minutes`";
        reporter.invalid(&["repair_interval"], format!("{} is not a time span", quoted(interval)), help);
    }
    format!("{count} {unit}")
}

pub(super) fn firewall(spec: &Spec, reporter: &mut Reporter) -> Firewall {
    let written = spec.firewall.clone().unwrap_or_default();
    let provider = written.provider.unwrap_or_default();
    for (key, switch) in [("nat", written.nat), ("vxlan", written.vxlan), ("cut_off", written.cut_off)] {
        if switch == Some(true) && provider == Provider::None {
            let message = format!("with `provider: none` there are no rules, so `{key}` would do nothing");
            reporter.invalid(&["firewall", key], message, "choose `iptables` or `nftables`");
        }
    }
    let order = written.rule_order.as_deref().map_or(Ok(RuleOrder::default()), RuleOrder::parse);
    let order = order.unwrap_or_else(|reason| {
        reporter.invalid(&["firewall", "rule_order"], reason, "use a number of three digits, such as `050`");
        RuleOrder::default()
    });
    Firewall {
        provider,
        nat: written.nat.unwrap_or(true),
        vxlan: written.vxlan.unwrap_or(true),
        cut_off: written.cut_off.unwrap_or(false),
        connect: written.connect.iter().flatten().map(|group| connected(spec, group, reporter)).collect(),
        order,
    }
}

fn connected(spec: &Spec, group: &[String], reporter: &mut Reporter) -> BTreeSet<String> {
    let at = ["firewall", "connect"];
    let names: BTreeSet<String> = group.iter().cloned().collect();
    for name in &names {
        is_known(name, "network", spec.networks.keys().map(String::as_str), &at, reporter);
    }
    if names.len() < 2 {
        let help = "list two or more networks in each group, as in `connect: [[web, db]]`";
        reporter.invalid(&at, "a group of fewer than two networks connects nothing", help);
    }
    names
}

pub(super) fn plugins(spec: &Spec, reporter: &mut Reporter) -> Plugins {
    let written = spec.plugins.clone().unwrap_or_default();
    let version = written.version.as_deref().unwrap_or(PLUGINS_VERSION);
    let version = version.strip_prefix('v').unwrap_or(version);
    if release_numbers(version).is_none() {
        let message = format!("{} is not a release of the CNI plugins", quoted(version));
        reporter.invalid(&["plugins", "version"], message, "write all three numbers, as in `1.4.0`");
    }
    let mut sha256 = BTreeMap::new();
    for (architecture, digest) in written.sha256.iter().flatten() {
        let at = ["plugins", "sha256", architecture];
        if !crate::spec::ARCHITECTURES.contains(&architecture.as_str()) {
            let message = format!("{} is not a supported architecture", quoted(architecture));
            reporter.invalid(&at, message, "use `amd64` or `arm64`");
        } else if digest.len() != 64 || !digest.chars().all(|digit| digit.is_ascii_hexdigit()) {
            reporter.invalid(&at, format!("{} is not a sha256", quoted(digest)), "give its 64 hexadecimal digits");
        }
        sha256.insert(architecture.clone(), digest.to_ascii_lowercase());
    }
    let base_url = written.base_url.as_deref().unwrap_or(PLUGINS_URL).trim_end_matches('/').to_owned();
    if sha256.is_empty() && base_url.to_ascii_lowercase().starts_with("http://") {
        let message = "over plain HTTP, the release's own checksum proves nothing";
        reporter.add(&UNVERIFIED_PLUGINS, &["plugins", "base_url"], message, "set `plugins.sha256`, or use HTTPS");
    }
    Plugins { version: version.to_owned(), base_url, sha256 }
}
