//! firewalld, whose own table rejects what it was not told of, whatever the rules of other tables accept.
//!
//! The networks' devices join the zone `trusted`, and the zones in use take tunnel and VRRP traffic from members.
//! Both the runtime and the permanent configuration get this, so that it outlasts a reload and never needs one.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use calicogen_core::Diagnostic;

use super::repair::{Repair, Step};
use super::state::{self, State};
use super::system::{self, Error};
use crate::firewall;
use crate::rules::FIREWALLD_FLUSH;
use crate::site::Host;
use crate::spec::Provider;

const PROGRAM: &str = "firewall-cmd";
const TRUSTED: &str = "trusted";
/// Rich rules have no comments, so this priority marks ours. It puts them after the zone's own allows and denies.
const MARK: &str = "rule priority=\"4789\" ";

/// One of firewalld's zones, as `--list-all-zones` shows it.
#[derive(Debug, Default)]
struct Zone {
    accepts_all: bool,
    interfaces: BTreeSet<String>,
    has_sources: bool,
    our_rules: BTreeSet<String>,
}

type Zones = BTreeMap<String, Zone>;

/// What firewalld should hold for calicogen.
#[derive(Debug, Default)]
struct Desired {
    devices: BTreeSet<String>,
    rules: BTreeSet<String>,
}

/// Makes a running firewalld let the host's networks through. With `provider: none`, it is left to the operator.
pub(super) fn repairs(host: &Host, state: &State) -> Result<Option<Repair>, Error> {
    if !is_running() {
        return Ok(None);
    }
    if host.site.firewall.provider == Provider::None {
        let is_set_up = zones(&[])?.values().any(|zone| !zone.our_rules.is_empty());
        let problem = "firewalld's settings are no longer needed";
        return if is_set_up { reconcile(&Desired::default(), state, None, problem) } else { Ok(None) };
    }
    let rule =
        |source: String, traffic: &str| format!("{MARK}family=\"ipv4\" source address=\"{source}\" {traffic} accept");
    let tunnel = format!("port port=\"{}\" protocol=\"udp\"", host.site.port);
    let members = firewall::tunnel_peers(host).into_iter().map(|peer| rule(peer.to_string(), &tunnel));
    let routers = host.vrrp_peers().into_iter().map(|peer| rule(peer.to_string(), "protocol value=\"112\""));
    let desired =
        Desired { devices: firewall::all_devices(host).into_iter().collect(), rules: members.chain(routers).collect() };
    reconcile(&desired, state, None, "firewalld's settings for the networks are missing or out of date")
}

/// A warning if firewalld can take the cut-off away. Losing the other rules shows at once; losing these does not.
pub(super) fn risk_to_cut_off(host: &Host) -> Option<Diagnostic> {
    let settings = &host.site.firewall;
    (settings.cut_off && settings.provider == Provider::Iptables && is_running()).then(|| {
        Diagnostic::new(&FIREWALLD_FLUSH, "each reload of firewalld lifts the cut-off until the next `up`")
            .help("set `firewall.provider: nftables`")
    })
}

/// Takes back what [`repairs`] set. With `only`, just that network's devices leave their zone.
pub(super) fn removal(state: &State, only: Option<&str>) -> Result<Option<Repair>, Error> {
    if is_running() { reconcile(&Desired::default(), state, only, "firewalld's settings") } else { Ok(None) }
}

/// Whether firewalld filters this network namespace. Asking `firewall-cmd` is slow, and may reach that of another.
fn is_running() -> bool {
    let namespace = |process: &Path| fs::read_link(process.join("ns/net")).ok();
    let own = namespace(Path::new("/proc/self"));
    state::files_in(Path::new("/proc")).iter().any(|process| {
        fs::read(process.join("comm")).is_ok_and(|name| name == b"firewalld\n") && namespace(process) == own
    })
}

fn reconcile(desired: &Desired, state: &State, only: Option<&str>, problem: &str) -> Result<Option<Repair>, Error> {
    let (runtime, permanent) = (zones(&[])?, zones(&["--permanent"])?);
    let default = system::run(PROGRAM, &["--get-default-zone"], "")?;
    // A member's packets may arrive through any uplink, or match a zone by their source.
    let is_in_use = |name: &str| {
        let is_bound = |zone: &Zone| !zone.interfaces.is_empty() || zone.has_sources;
        name == default.trim() || runtime.get(name).is_some_and(is_bound)
    };
    // A device that the operator has put into another zone stays there.
    let is_placed_elsewhere = |device: &String| {
        runtime.iter().chain(&permanent).any(|(name, zone)| name != TRUSTED && zone.interfaces.contains(device))
    };
    let is_unwanted = |device: &String| {
        let network = state.link(device).and_then(state::Link::network);
        !desired.devices.contains(device) && network.is_some_and(|network| only.is_none_or(|name| name == network))
    };

    let (no_rules, mut steps) = (BTreeSet::new(), Vec::new());
    for (scope, zones) in [(None, &runtime), (Some("--permanent"), &permanent)] {
        for (name, zone) in zones {
            // firewall-cmd takes one kind of change at a time, with any number of values.
            let mut change = |option: &str, values: Vec<&String>| {
                if !values.is_empty() {
                    let place = scope.map(str::to_owned).into_iter().chain([format!("--zone={name}")]);
                    let arguments = place.chain(values.iter().map(|value| format!("--{option}={value}"))).collect();
                    steps.push(Step::Run { program: PROGRAM, arguments, input: String::new() });
                }
            };
            if only.is_none() {
                let rules = if is_in_use(name) && !zone.accepts_all { &desired.rules } else { &no_rules };
                change("add-rich-rule", rules.difference(&zone.our_rules).collect());
                change("remove-rich-rule", zone.our_rules.difference(rules).collect());
            }
            if name == TRUSTED {
                let missing = desired.devices.difference(&zone.interfaces);
                change("add-interface", missing.filter(|device| !is_placed_elsewhere(device)).collect());
                change("remove-interface", zone.interfaces.iter().filter(|device| is_unwanted(device)).collect());
            }
        }
    }
    Ok((!steps.is_empty()).then(|| Repair::new(problem, steps)))
}

fn zones(scope: &[&str]) -> Result<Zones, Error> {
    let listing = system::run(PROGRAM, &[scope, &["--list-all-zones"]].concat(), "")?;
    let (mut zones, mut name) = (Zones::new(), "");
    for line in listing.lines().filter(|line| !line.trim().is_empty()) {
        if !line.starts_with(char::is_whitespace) {
            name = line.split(' ').next().unwrap_or(line);
        }
        let zone = zones.entry(name.to_owned()).or_default();
        match line.trim().split_once(": ") {
            Some(("target", target)) => zone.accepts_all = target == "ACCEPT",
            Some(("interfaces", names)) => zone.interfaces = names.split_whitespace().map(str::to_owned).collect(),
            Some(("sources", _)) => zone.has_sources = true,
            _ if line.trim().starts_with(MARK) => drop(zone.our_rules.insert(line.trim().to_owned())),
            _ => {}
        }
    }
    Ok(zones)
}
