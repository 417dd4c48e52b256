//! Brings the running host in line with its spec, in place. It needs `ip`, `bridge` and the firewall's tool.
//!
//! Each device that calicogen makes or adopts has the alias `calicogen:NETWORK`, and no other is ever deleted.

mod filter;
mod firewalld;
mod network;
mod preflight;
mod probe;
mod prune;
mod repair;
mod state;
mod system;

use std::path::Path;

use calicogen_core::Diagnostic;

pub use preflight::Facts;
pub use prune::stale_files;
pub use system::Error;

pub(crate) use preflight::oldest_layout;

use crate::paths;
use crate::rules::{DRIFT, HOST_CONFLICT};
use crate::site::{Endpoint, Host, Site};
use repair::{Drift, Repair, Step};
use state::State;

/// A repair can uncover another, as when an address takes its route along. Each round looks at the host afresh.
const ROUNDS: usize = 3;

/// What a command did or found.
#[derive(Debug, Default)]
pub struct Outcome {
    /// Each problem that was repaired, or in a dry run would be.
    pub changes: Vec<String>,
    /// The problems that were not repaired.
    pub diagnostics: Vec<Diagnostic>,
}

/// This machine's name in `site`: its hostname, in full if the spec has it so.
pub fn own_name(site: &Site) -> Result<String, Error> {
    let hostname = std::fs::read_to_string("/proc/sys/kernel/hostname").map_err(Error::io("read the hostname"))?;
    let full = hostname.trim();
    let short = full.split('.').next().unwrap_or(full);
    Ok(if site.host_names().any(|name| name == full) { full } else { short }.to_owned())
}

/// Creates or repairs the host's devices, addresses, routes, peer entries and firewall rules.
///
/// `only` limits the work on devices to one network.
pub fn up(host: &Host, only: Option<&str>, dry_run: bool) -> Result<Outcome, Error> {
    let _lock = system::lock()?;
    let mut changes = Vec::new();
    let mut found = find_drift(host, only, &State::read()?)?;
    for _ in 0..ROUNDS {
        if found.repairs.is_empty() {
            break;
        }
        changes.extend(found.repairs.iter().map(|repair| repair.problem.clone()));
        if dry_run {
            return Ok(Outcome { changes, diagnostics: found.diagnostics });
        }
        found.repairs.iter().try_for_each(Repair::apply)?;
        found = find_drift(host, only, &State::read()?)?;
    }
    let undone = |repair: &Repair| {
        Diagnostic::new(&HOST_CONFLICT, format!("{}, even after it was mended", repair.problem))
            .help("look for another program that manages it, such as NetworkManager or systemd-networkd")
    };
    found.diagnostics.extend(found.repairs.iter().map(undone));
    Ok(Outcome { changes, diagnostics: found.diagnostics })
}

/// The changes that `up` would refuse because containers run here. Ask before writing any of the host's files: under
/// a new conflist, new containers would get addresses that do not work, or that others have.
pub fn blocked_by_containers(host: &Host) -> Result<Vec<Diagnostic>, Error> {
    // A host that has no container may not have the tools yet.
    if host.ingress.is_some() || state::files_in(Path::new(paths::LEASES)).is_empty() {
        return Ok(Vec::new());
    }
    let _lock = system::lock()?;
    let state = State::read()?;
    Ok(host.endpoints.iter().flat_map(|endpoint| network::blocked_by_containers(host, endpoint, &state)).collect())
}

/// Compares the host with its spec, and pings the other hosts through each network. It changes nothing.
///
/// Also returns how many addresses answered.
pub fn check(host: &Host, only: Option<&str>) -> Result<(Vec<Diagnostic>, usize), Error> {
    let (found, state) = {
        let _lock = system::lock()?;
        let state = State::read()?;
        (find_drift(host, only, &state)?, state)
    };
    let drift = |repair: &Repair| Diagnostic::new(&DRIFT, &repair.problem).help("run `calicogen nomad up`");
    let mut diagnostics: Vec<Diagnostic> = found.repairs.iter().map(drift).chain(found.diagnostics).collect();
    // Without its own address, a probe would leave by the default route.
    let can_probe = |endpoint: &&Endpoint| state.routes_through(endpoint.network.cidr, &endpoint.device());
    let endpoints: Vec<&Endpoint> = active(host, only, &state).filter(can_probe).collect();
    let (silent, answered) = probe::mesh(host, &endpoints)?;
    diagnostics.extend(silent);
    Ok((diagnostics, answered))
}

/// Removes what `up` made, even from under running containers. With `only`, just that network's devices.
pub fn down(only: Option<&str>) -> Result<Outcome, Error> {
    let _lock = system::lock()?;
    let state = State::read()?;
    let mut repairs = prune::all_devices(&state, only);
    if only.is_none() {
        repairs.extend(filter::removal());
    }
    repairs.extend(firewalld::removal(&state, only)?);
    repairs.iter().try_for_each(Repair::apply)?;
    Ok(Outcome { changes: repairs.into_iter().map(|repair| repair.problem).collect(), diagnostics: Vec::new() })
}

/// The networks that should be up. A standby ingress host has none, since its addresses and MACs are the active one's.
fn active<'a>(host: &'a Host, only: Option<&'a str>, state: &State) -> impl Iterator<Item = &'a Endpoint<'a>> {
    let is_standby = host.ingress.is_some_and(|ingress| state.holder(ingress.vip.addr()).is_none());
    host.endpoints.iter().filter(move |endpoint| !is_standby && only.is_none_or(|name| name == endpoint.network.name))
}

fn find_drift(host: &Host, only: Option<&str>, state: &State) -> Result<Drift, Error> {
    let mut drift = Drift::default();
    if let Some(refusal) = preflight::refusal(host, state) {
        drift.diagnostics.push(refusal);
        return Ok(drift);
    }
    drift.diagnostics.extend(preflight::old_timers());
    drift.diagnostics.extend(firewalld::risk_to_cut_off(host));
    // The rules come first, so that no network is ever up without its cut-off.
    drift.repairs.extend(filter::repairs(host)?);
    let endpoints: Vec<&Endpoint> = active(host, only, state).collect();
    prune::find_drift(&endpoints, only, state, &mut drift);
    for endpoint in &endpoints {
        network::find_drift(host, endpoint, state, &mut drift);
    }
    if !endpoints.is_empty() && !state.forwards {
        drift.repair("IPv4 forwarding is off", [Step::EnableForwarding]);
    }
    // A network that may not be renamed yet still needs its old conflist.
    if only.is_none() && !drift.diagnostics.iter().any(|found| found.code == HOST_CONFLICT.code) {
        for path in stale_files(host, Path::new("/")) {
            drift.repair(format!("{} is no longer needed", path.display()), [Step::RemoveFile(path)]);
        }
    }
    // This comes last, so that a firewalld that does not answer holds up nothing else.
    match firewalld::repairs(host, state) {
        Ok(repair) => drift.repairs.extend(repair),
        Err(error) => drift.diagnostics.push(
            Diagnostic::new(&HOST_CONFLICT, format!("firewalld runs and may block the networks, but {error}"))
                .help("see that `firewall-cmd --state` answers"),
        ),
    }
    Ok(drift)
}
