//! A host's files.

mod agent;
mod file;
mod keepalived;
mod units;

use std::collections::BTreeSet;
use std::path::Path;

use calicogen_core::wording::quoted;
use file::HEADER;

use crate::firewall::{self, iptables, nftables};
use crate::paths;
use crate::site::Host;
use crate::spec::{Provider, Spec};

pub use agent::{HostNetwork, host_networks, is_our_conflist};
pub use file::{File, Reader};

/// Where calicogen is installed on a host: a path that units and keepalived can name without escapes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Program(String);

impl Default for Program {
    fn default() -> Self {
        Self(paths::PROGRAM.to_owned())
    }
}

impl std::str::FromStr for Program {
    type Err = String;

    fn from_str(path: &str) -> Result<Self, String> {
        if path.starts_with('/')
            && path.chars().all(|letter| letter.is_ascii_alphanumeric() || "/_.+-".contains(letter))
        {
            return Ok(Self(path.to_owned()));
        }
        Err(format!("units cannot run {}: give an absolute path of letters, digits and `/ _ . + -`", quoted(path)))
    }
}

/// All files of `host`. `pinned` is the site's spec with nothing left to chance.
pub(crate) fn files(host: &Host, pinned: &Spec, program: &Program) -> Vec<File> {
    let up = format!("{} nomad up {} --host {}", program.0, paths::SPEC, host.name);
    let mut files = vec![File::new(paths::SPEC, format!("{HEADER}{}", host_copy(pinned).to_yaml()), Reader::Calicogen)];
    files.extend(firewall_file(host));
    files.extend(units::files(host, &up));
    match host.ingress {
        Some(ingress) => files.push(keepalived::file(host, ingress, &up)),
        None => files.extend(agent::files(host)),
    }
    files
}

/// The folders that must be made for `files`, each after its parent. Every system has the others.
pub fn folders(files: &[File]) -> BTreeSet<&Path> {
    let above = files.iter().flat_map(|file| Path::new(&file.path).ancestors().skip(1));
    above.filter(|folder| *folder != Path::new("/opt") && !Path::new(paths::SERVICE).starts_with(folder)).collect()
}

/// The spec that `up` reads on the host. It is sorted, so that the order of the user's keys changes no file, and it
/// leaves out the password and the plugins' URL, which may hold one: `up` needs neither.
fn host_copy(pinned: &Spec) -> Spec {
    let mut copy = pinned.clone();
    copy.plugins = None;
    copy.hosts.sort_keys();
    copy.networks.sort_keys();
    copy.hosts.values_mut().flat_map(|host| &mut host.network_slots).for_each(|slots| slots.sort_keys());
    copy.networks.values_mut().flat_map(|network| &mut network.hosts).for_each(|hosts| hosts.sort());
    if let Some(ingress) = &mut copy.ingress {
        ingress.password = None;
        ingress.options = None;
        ingress.hosts.iter_mut().for_each(|hosts| hosts.sort_keys());
    }
    copy
}

/// What `up` loads, for review and for hosts whose firewall is loaded from files.
fn firewall_file(host: &Host) -> Option<File> {
    let settings = &host.site.firewall;
    let rules = firewall::rules(host);
    let (path, script) = match settings.provider {
        Provider::Iptables => {
            (paths::IPTABLES_RULES, iptables::script(&rules, &settings.order.jump, &iptables::Saved::default()))
        }
        Provider::Nftables => (paths::NFTABLES_RULES, nftables::script(&rules)),
        Provider::None => return None,
    };
    Some(File::new(path, format!("{HEADER}{script}"), Reader::Calicogen))
}
