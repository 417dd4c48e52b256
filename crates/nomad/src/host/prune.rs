//! Finds the devices and files that calicogen made for an earlier spec.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use calicogen_core::Diagnostic;
use calicogen_core::wording::counted;

use super::repair::{Drift, Repair, Step};
use super::state::{self, Link, State};
use crate::rules::STILL_IN_USE;
use crate::site::{Endpoint, Host};
use crate::spec::Provider;
use crate::{paths, render};

/// Our devices by network, each after those that sit on it.
fn ours<'a>(state: &'a State, only: Option<&str>) -> BTreeMap<&'a str, Vec<&'a Link>> {
    let mut networks = BTreeMap::<_, Vec<&Link>>::new();
    for link in &state.links {
        if let Some(network) = link.network().filter(|network| only.is_none_or(|name| name == *network)) {
            networks.entry(network).or_default().push(link);
        }
    }
    networks.values_mut().for_each(|links| links.sort_by_key(|link| link.kind() == "bridge"));
    networks
}

fn removal(problem: String, links: &[&Link]) -> Repair {
    Repair::new(problem, links.iter().map(|link| Step::ip(format!("link delete dev {}", link.ifname))))
}

fn names(links: &[&Link]) -> String {
    links.iter().map(|link| link.ifname.as_str()).collect::<Vec<_>>().join(", ")
}

/// The removal of every device of ours.
pub(super) fn all_devices(state: &State, only: Option<&str>) -> Vec<Repair> {
    ours(state, only).iter().map(|(network, links)| removal(format!("{network}: {}", names(links)), links)).collect()
}

/// Finds our devices that belong to none of the `desired` networks.
pub(super) fn find_drift(desired: &[&Endpoint], only: Option<&str>, state: &State, drift: &mut Drift) {
    let is_desired = |link: &Link| {
        let mut networks = desired.iter().map(|endpoint| endpoint.network);
        networks.any(|network| [network.bridge(), network.tunnel(), network.shim()].contains(&link.ifname))
    };
    for (network, mut links) in ours(state, only) {
        links.retain(|link| !is_desired(link));
        let containers = links.iter().map(|link| match link.kind() {
            "macvlan" => state::leases(network).len(),
            _ => state.bridged_containers(&link.ifname),
        });
        match containers.max() {
            None => {}
            Some(0) => drift.repairs.push(removal(format!("{network}: not wanted here: {}", names(&links)), &links)),
            Some(count) => {
                let message = format!("{network}: keeping {} for {}", names(&links), counted(count, "container"));
                let help = "the spec no longer has these devices: stop the jobs that use them";
                drift.diagnostics.push(Diagnostic::new(&STILL_IN_USE, message).help(help));
            }
        }
    }
}

/// The files under `root` that calicogen wrote for an earlier spec, and that `host` no longer has.
pub fn stale_files(host: &Host, root: &Path) -> Vec<PathBuf> {
    let under_root = |path: &str| root.join(path.trim_start_matches('/'));
    let is_carried = |path: &Path| {
        let mut carried = host.endpoints.iter().filter(|endpoint| endpoint.containers.is_some());
        carried.any(|endpoint| path.file_stem().is_some_and(|stem| *stem == *endpoint.network.name))
    };
    let mut stale = state::files_in(&under_root(paths::CONFLISTS));
    stale.retain(|path| path.extension().is_some_and(|ending| ending == "conflist") && !is_carried(path));
    stale.retain(|path| std::fs::read(path).is_ok_and(|content| render::is_our_conflist(&content)));

    for (provider, path) in [(Provider::Iptables, paths::IPTABLES_RULES), (Provider::Nftables, paths::NFTABLES_RULES)] {
        if provider != host.site.firewall.provider && under_root(path).exists() {
            stale.push(under_root(path));
        }
    }
    stale
}
