//! Who gets which slot, and how large a slot is.

use std::collections::{BTreeMap, BTreeSet};

use ipnet::Ipv4Net;

use super::names::listed;
use crate::reporter::Reporter;
use crate::rules::{INVALID_VALUE, NETWORK_FULL, SLOT_CLASH, UNPINNED};
use crate::site::Network;
use crate::spec::{HostSpec, Spec};

/// The host's address and two for containers.
const MIN_SLOT_SIZE: u32 = 3;
/// The network's own address, the gateway and the broadcast address.
const RESERVED: u32 = 3;

impl HostSpec {
    /// The slot that the spec gives this host in `network`.
    pub(crate) fn pinned_slot(&self, network: &str) -> Option<u32> {
        self.network_slot(network).or(self.slot)
    }

    fn network_slot(&self, network: &str) -> Option<u32> {
        self.network_slots.as_ref()?.get(network).copied()
    }
}

/// Where the spec pins, or would pin, the slot of `host`.
fn slot_path<'a>(spec: &Spec, host: &'a str, network: &'a str) -> Vec<&'a str> {
    match spec.hosts.get(host) {
        Some(written) if written.network_slot(network).is_some() => vec!["hosts", host, "network_slots", network],
        Some(written) if written.slot.is_some() => vec!["hosts", host, "slot"],
        _ => vec!["hosts", host],
    }
}

/// Each member's slot: the pinned one, or else the lowest free one, in name order.
pub(super) fn assign<'a>(
    spec: &Spec,
    network: &str,
    members: &BTreeSet<&'a str>,
    reporter: &mut Reporter,
) -> BTreeMap<&'a str, u32> {
    let mut owners = BTreeMap::new();
    let mut newcomers = Vec::new();
    for &host in members {
        let Some(slot) = spec.hosts.get(host).and_then(|written| written.pinned_slot(network)) else {
            newcomers.push(host);
            continue;
        };
        let owner = *owners.entry(slot).or_insert(host);
        if owner != host {
            reporter.add(
                &SLOT_CLASH,
                &slot_path(spec, host, network),
                format!("`{host}` and `{owner}` both have slot {slot}, so they would hand out the same addresses"),
                "remove a new host's slot, and let `calicogen nomad plan` pick one. A host that has containers must \
                 keep its `slot`: give it another for the shared network under `network_slots`",
            );
        }
    }
    let has_peers = spec.networks.get(network).is_some_and(|written| written.peers.iter().flatten().next().is_some());
    if has_peers && let Some(host) = newcomers.first() {
        reporter.add(
            &SLOT_CLASH,
            &["hosts", host],
            format!("`{host}` has no slot, and the `peers` of `{network}` may be using any that looks free"),
            "list those peers under `hosts` with their slots, or give this host a slot that you know is free",
        );
    }
    let free: Vec<u32> = (0..).filter(|slot| !owners.contains_key(slot)).take(newcomers.len()).collect();
    owners.into_iter().map(|(slot, host)| (host, slot)).chain(newcomers.into_iter().zip(free)).collect()
}

/// The number of slots and their size.
pub(super) fn divide(
    spec: &Spec,
    name: &str,
    cidr: Ipv4Net,
    taken: &BTreeMap<&str, u32>,
    reporter: &mut Reporter,
) -> Option<(u32, u32)> {
    let written = spec.networks.get(name)?;
    let usable = cidr.hostmask().to_bits().saturating_sub(RESERVED - 1);
    let needed = taken.values().max().map_or(0, |last| last.saturating_add(1));
    let mut refuse = |rule, key, message: String, help: String| {
        reporter.add(rule, &["networks", name, key], message, help);
        None
    };
    let (slots, size) = match (written.slots, written.slot_size) {
        (Some(0), _) => {
            return refuse(&INVALID_VALUE, "slots", format!("`{name}` has no slots"), "give it at least 1".into());
        }
        (_, Some(size)) if size < MIN_SLOT_SIZE => {
            let help = format!("a slot needs at least {MIN_SLOT_SIZE}: one for the host, two for containers");
            return refuse(&INVALID_VALUE, "slot_size", format!("a slot of {size} addresses is too small"), help);
        }
        (None, None) if needed == 0 => {
            let message = format!("`{name}` has neither hosts nor `slots`, so it cannot be divided");
            return refuse(&INVALID_VALUE, "cidr", message, "set `slots` to the most hosts it will have".into());
        }
        (slots, Some(size)) => (slots.unwrap_or((usable / size).max(1)), size),
        (slots, None) => {
            let slots = slots.unwrap_or(needed);
            (slots, (usable / slots).max(MIN_SLOT_SIZE))
        }
    };
    let room = usable / size;
    if slots > room {
        let key = if written.slots.is_some() { "slots" } else { "cidr" };
        let message = format!("{cidr} has room for {room} slots of {size} addresses, but `{name}` needs {slots}");
        return refuse(&NETWORK_FULL, key, message, "use a shorter prefix, or fewer slots".into());
    }
    for (host, slot) in taken.iter().filter(|(_, slot)| **slot >= slots) {
        let help = if written.slot_size.is_none() {
            "raise `slots`; unless `slot_size` is pinned, that moves every host's addresses"
        } else if slots < room {
            "raise `slots`: there is room, and no address moves"
        } else {
            "free a slot, or shorten the prefix of `cidr` and raise `slots`: no address moves while the first one stays"
        };
        let message = format!("`{name}` has slots 0 to {}, so there is no slot {slot} for `{host}`", slots - 1);
        reporter.add(&NETWORK_FULL, &slot_path(spec, host, name), message, help);
    }
    Some((slots, size))
}

/// Warns of what would move when a host comes or goes.
pub(super) fn report_unpinned(spec: &Spec, networks: &[Network], reporter: &mut Reporter) {
    let floats = |name: &str, host: &HostSpec| {
        networks.iter().any(|network| network.members.contains_key(name) && host.pinned_slot(&network.name).is_none())
    };
    let hosts = spec.hosts.iter().filter(|(name, host)| floats(name, host)).map(|(name, _)| name.as_str());
    if let Some(first) = hosts.clone().next() {
        reporter.add(
            &UNPINNED,
            &["hosts", first],
            format!("hosts without a `slot` are numbered by name, so a new host can move them: {}", listed(hosts)),
            "run `calicogen nomad plan` on the spec to pin them",
        );
    }
    for (name, _) in spec.networks.iter().filter(|(_, network)| network.slots.or(network.slot_size).is_none()) {
        reporter.add(
            &UNPINNED,
            &["networks", name],
            format!("`{name}` is divided among today's hosts, so one more would move every address"),
            "set `slots` to the most hosts that it will have, before the first container starts",
        );
    }
}
