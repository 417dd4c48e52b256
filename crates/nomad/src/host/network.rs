//! One network's devices, address, route and peers.
//!
//! The bridge is never recreated, since containers are attached to it. The tunnel may be: that costs a few packets.

use std::collections::BTreeSet;

use calicogen_core::Diagnostic;
use calicogen_core::wording::counted;
use ipnet::Ipv4Net;

use super::repair::{Drift, Step};
use super::state::{self, Link, MARK, State};
use crate::paths;
use crate::rules::HOST_CONFLICT;
use crate::site::{Endpoint, Host};
use crate::spec::Attachment;

/// The MAC of the entries that say where to send broadcasts, and frames for MACs that are not yet known.
const FLOOD: &str = "00:00:00:00:00:00";
/// Where the kernel takes a frame to come from that the tunnel flooded to its own host, as nomad_cni has it do.
/// Such entries can still be learned while the one that causes them is being deleted, so they count by themselves.
const LOOPED_BACK: &str = "127.0.0.1";

pub(super) fn find_drift(host: &Host, endpoint: &Endpoint, state: &State, drift: &mut Drift) {
    let mut diff = NetworkDiff { host, endpoint: endpoint.clone(), state, drift };
    let Some(uplink) = diff.uplink() else { return };
    if diff.names_are_free() && diff.route_is_free() && diff.name_may_change() && diff.slot_may_move() {
        diff.keep_attachment_of_running_containers();
        diff.bridge();
        let kept_tunnel = diff.tunnel(uplink);
        diff.peers(kept_tunnel);
        diff.address();
        diff.ports();
    }
}

/// Those conflicts of [`find_drift`] that end once the host is drained.
pub(super) fn blocked_by_containers(host: &Host, endpoint: &Endpoint, state: &State) -> Vec<Diagnostic> {
    let mut found = Drift::default();
    let mut diff = NetworkDiff { host, endpoint: endpoint.clone(), state, drift: &mut found };
    if diff.id_may_change() && diff.name_may_change() && diff.slot_may_move() {
        diff.keep_attachment_of_running_containers();
    }
    found.diagnostics
}

struct NetworkDiff<'a> {
    host: &'a Host<'a>,
    endpoint: Endpoint<'a>,
    state: &'a State,
    drift: &'a mut Drift,
}

/// What every kind of device has.
struct Device<'a> {
    name: &'a str,
    mac: &'a str,
    /// The arguments of `ip link add` that follow the name.
    definition: &'a str,
    master: Option<&'a str>,
}

impl<'a> NetworkDiff<'a> {
    fn repair(&mut self, problem: impl AsRef<str>, steps: impl IntoIterator<Item = Step>) {
        self.drift.repair(format!("{}: {}", self.endpoint.network.name, problem.as_ref()), steps);
    }

    fn conflict(&mut self, problem: &str, help: impl Into<String>) {
        let message = format!("{}: {problem}", self.endpoint.network.name);
        self.drift.diagnostics.push(Diagnostic::new(&HOST_CONFLICT, message).help(help));
    }

    fn uplink(&mut self) -> Option<&'a Link> {
        let named = self.endpoint.uplink;
        let Some(uplink) = named.map_or(self.state.holder(self.endpoint.local), |name| self.state.link(name)) else {
            let help = "correct `interface`, or leave it out to use the device that has the host's address";
            self.conflict(&format!("there is no uplink {}", named.unwrap_or_default()), help);
            return None;
        };
        if uplink.mtu < self.host.site.mtu {
            let problem =
                format!("{} has MTU {}, and the spec counts on {}", uplink.ifname, uplink.mtu, self.host.site.mtu);
            self.conflict(&problem, "set `mtu` in the spec to the smallest of all uplinks");
            return None;
        }
        Some(uplink)
    }

    /// Devices of the right name and kind are adopted: nomad_cni or the bridge plugin made them for this network.
    fn names_are_free(&mut self) -> bool {
        let network = self.endpoint.network;
        let desired = [(network.bridge(), "bridge"), (network.tunnel(), "vxlan"), (network.shim(), "macvlan")];
        let is_foreign = |link: &Link, kind| {
            link.kind() != kind
                || (kind == "vxlan" && *link.setting("id") != network.vni)
                || (kind == "macvlan" && link.link != Some(network.bridge()))
        };
        let foreign =
            desired.iter().find_map(|(name, kind)| self.state.link(name).filter(|link| is_foreign(link, *kind)));
        if let Some(link) = foreign {
            let problem = format!("the name {} is taken by someone else's {} device", link.ifname, link.kind());
            self.conflict(&problem, "remove that device, or give the network another `vni`");
        }
        foreign.is_none()
    }

    fn route_is_free(&mut self) -> bool {
        let network = self.endpoint.network;
        let Some(route) = self.state.route(network.cidr) else { return true };
        let vip = self.host.site.ingress.as_ref().map(|ingress| ingress.vip.addr().to_string());
        // nomad_cni routes the subnet through the VIP.
        let is_inherited = route.gateway.is_some() && route.gateway == vip;
        if is_inherited || [network.bridge(), network.shim()].contains(&route.dev) {
            return true;
        }
        let is_earlier_self = self.state.link(&route.dev).is_some_and(|link| link.network().is_some());
        let help = if is_earlier_self { "that device goes once its containers have" } else { "remove that route" };
        self.conflict(&format!("{} is already routed through {}", network.cidr, route.dev), help);
        false
    }

    /// Under another id the subnet needs another bridge, and the old one keeps its route while it has containers.
    fn id_may_change(&mut self) -> bool {
        let holder = self.state.route(self.endpoint.network.cidr).and_then(|route| self.state.link(&route.dev));
        holder.and_then(Link::network).is_none_or(|former| state::leases(former).is_empty()) || self.route_is_free()
    }

    /// Leases are kept by the network's name, so under a new one the same addresses would be handed out again.
    fn name_may_change(&mut self) -> bool {
        let network = self.endpoint.network;
        let former = self.state.link(&network.bridge()).and_then(Link::network).filter(|name| *name != network.name);
        let Some(former) = former else { return true };
        let running = state::leases(former).len();
        if running > 0 {
            let problem = format!("it cannot be renamed from `{former}` under {}", counted(running, "container"));
            self.conflict(&problem, drain_or(former, "give the network its old name"));
        }
        running == 0
    }

    /// Containers left outside the new range lose their gateway, and another host hands out their addresses.
    fn slot_may_move(&mut self) -> bool {
        let Endpoint { network, address, containers: Some((_, slice)), .. } = self.endpoint else { return true };
        let devices = [network.bridge(), network.shim()];
        let held: Vec<Ipv4Net> =
            devices.iter().filter_map(|name| self.state.link(name)).flat_map(Link::addresses).collect();
        let Some(former) = held.first().filter(|_| held.iter().all(|held| held.addr() != address)) else { return true };
        let range = slice.first..=slice.last;
        let stranded = state::leases(&network.name).iter().filter(|lease| !range.contains(*lease)).count();
        if stranded > 0 {
            let containers = counted(stranded, "container");
            let problem = format!("the host cannot move from {} to {address} under {containers}", former.addr());
            self.conflict(&problem, drain_or(&network.name, "pin the `cidr`, `slot_size` and `slot` that it had"));
        }
        stranded == 0
    }

    /// On one host, containers of the two kinds cannot reach each other, and only one kind can reach the host.
    fn keep_attachment_of_running_containers(&mut self) {
        let network = self.endpoint.network;
        let Some((desired, slice)) = self.endpoint.containers else { return };
        let Some(bridge) = self.state.link(&network.bridge()) else { return };
        let bridged = self.state.bridged_containers(&bridge.ifname);
        let was_macvlan = bridge.network().is_none() || self.state.link(&network.shim()).is_some();
        let (running, kind, count) = match desired {
            Attachment::Macvlan => (Attachment::Bridge, "bridge", bridged),
            Attachment::Bridge if was_macvlan => {
                (Attachment::Macvlan, "macvlan", state::leases(&network.name).len().saturating_sub(bridged))
            }
            Attachment::Bridge => return,
        };
        if count > 0 {
            let problem =
                format!("the attachment cannot change under {}", counted(count, &format!("{kind} container")));
            self.conflict(&problem, drain_or(&network.name, &format!("give it `attachment: {kind}`")));
            self.endpoint.containers = Some((running, slice));
        }
    }

    fn create(&self, device: &Device) -> Vec<Step> {
        let Device { name, mac, definition, master } = device;
        let mtu = self.host.site.container_mtu();
        let master = master.map(|master| format!(" master {master}")).unwrap_or_default();
        vec![
            Step::ip(format!("link add name {name} address {mac} {definition}")),
            Step::ip(format!("link set dev {name} alias {MARK}{} mtu {mtu}{master} up", self.endpoint.network.name)),
        ]
    }

    /// Creates the device, or corrects what can be changed while it is in use.
    fn device(&mut self, device: &Device) {
        let Device { name, mac, master, .. } = *device;
        let Some(link) = self.state.link(name) else {
            return self.repair(format!("{name} is missing"), self.create(device));
        };
        let network = &self.endpoint.network.name;
        let mtu = self.host.site.container_mtu();
        let set = |setting: String| [Step::ip(format!("link set dev {name} {setting}"))];
        if link.network() != Some(network) {
            self.repair(format!("{name} is not yet marked as this network's"), set(format!("alias {MARK}{network}")));
        }
        if link.address != mac {
            self.repair(format!("{name} has the MAC {}, not {mac}", link.address), set(format!("address {mac}")));
        }
        if link.mtu != mtu {
            self.repair(format!("{name} has MTU {}, not {mtu}", link.mtu), set(format!("mtu {mtu}")));
        }
        if let Some(master) = master.filter(|master| link.master.as_deref() != Some(master)) {
            self.repair(format!("{name} is not on {master}"), set(format!("master {master}")));
        }
        if !link.has_flag("UP") {
            self.repair(format!("{name} is down"), set("up".to_owned()));
        }
    }

    fn bridge(&mut self) {
        let (name, mac) = (self.endpoint.network.bridge(), self.endpoint.macs.bridge.clone());
        self.device(&Device { name: &name, mac: &mac, definition: "type bridge", master: None });
    }

    /// Returns whether the existing tunnel, and with it its peer entries, is kept.
    fn tunnel(&mut self, uplink: &Link) -> bool {
        let Endpoint { network, local, .. } = self.endpoint;
        let port = self.host.site.port;
        // An address on the loopback device is reached by routing, over any uplink.
        let parent = Some(uplink.ifname.as_str()).filter(|_| !uplink.has_flag("LOOPBACK"));
        let definition = format!(
            "type vxlan id {} local {local} dstport {port} {}{}",
            network.vni,
            if network.learning { "learning" } else { "nolearning" },
            parent.map(|parent| format!(" dev {parent}")).unwrap_or_default()
        );
        let (name, mac, bridge) = (network.tunnel(), self.endpoint.macs.tunnel.clone(), network.bridge());
        let device = Device { name: &name, mac: &mac, definition: &definition, master: Some(&bridge) };
        let fits = |link: &Link| {
            *link.setting("local") == local.to_string()
                && *link.setting("port") == port
                && link.setting("link").as_str() == parent
                && link.setting("learning").as_bool().unwrap_or(true) == network.learning
        };
        let existing = self.state.link(&name);
        if existing.is_some_and(|link| !fits(link)) {
            let steps = std::iter::once(Step::ip(format!("link delete dev {name}"))).chain(self.create(&device));
            self.repair(format!("{name} has another uplink, address, port or learning mode"), steps);
            return false;
        }
        self.device(&device);
        existing.is_some()
    }

    fn peers(&mut self, kept_tunnel: bool) {
        let tunnel = self.endpoint.network.tunnel();
        let desired: Vec<String> = self.endpoint.peers.iter().map(ToString::to_string).collect();
        let entries = self.state.forwarding_entries.iter().filter(|entry| kept_tunnel && entry.ifname == tunnel);
        let entries: BTreeSet<(&str, &str)> =
            entries.filter_map(|entry| Some((entry.dst.as_deref()?, entry.mac.as_str()))).collect();
        let entry = |verb, mac, peer| Step::bridge(format!("fdb {verb} {mac} dev {tunnel} dst {peer} self"));

        for peer in desired.iter().map(String::as_str).filter(|peer| !entries.contains(&(peer, FLOOD))) {
            self.repair(format!("the peer entry for {peer} is missing"), [entry("append", FLOOD, peer)]);
        }
        let ends: BTreeSet<&str> =
            entries.iter().filter(|(end, mac)| *mac == FLOOD || *end == LOOPED_BACK).map(|(end, _)| *end).collect();
        for peer in ends.into_iter().filter(|peer| !desired.iter().any(|end| end == peer)) {
            // What was learned from the peer goes too, or its slot's next owner could not be reached for minutes.
            let steps = entries.iter().filter(|(end, _)| *end == peer).map(|(end, mac)| entry("delete", mac, end));
            self.repair(format!("{peer} has a peer entry, but is no peer"), steps);
        }
    }

    /// The address is added in its new place before it leaves the old one, so that open connections survive.
    fn address(&mut self) {
        let Endpoint { network, address, .. } = self.endpoint;
        let (holder, bridge, shim) = (self.endpoint.device(), network.bridge(), network.shim());
        if self.endpoint.has_shim() {
            let (mac, definition) =
                (self.endpoint.macs.shim.clone(), format!("link {bridge} type macvlan mode bridge"));
            self.device(&Device { name: &shim, mac: &mac, definition: &definition, master: None });
        }
        let desired = Ipv4Net::new_assert(address, network.cidr.prefix_len());
        let route = || Step::ip(format!("route replace {} dev {holder} src {address} proto static", network.cidr));

        self.remove_addresses(&holder, Some(desired));
        if !self.state.link(&holder).is_some_and(|link| link.addresses().any(|held| held == desired)) {
            let add = Step::ip(format!("address add {desired} dev {holder} noprefixroute"));
            self.repair(format!("{holder} lacks the address {desired}"), [add, route()]);
        } else if !self.state.routes_through(network.cidr, &holder) {
            self.repair(format!("the route to {} is missing", network.cidr), [route()]);
        }

        if self.endpoint.has_shim() {
            self.remove_addresses(&bridge, None);
        } else if self.state.link(&shim).is_some() {
            self.repair(format!("{shim} is no longer needed"), [Step::ip(format!("link delete dev {shim}"))]);
        }
    }

    fn remove_addresses(&mut self, device: &str, except: Option<Ipv4Net>) {
        let mut held: Vec<Ipv4Net> = self.state.link(device).into_iter().flat_map(Link::addresses).collect();
        // Secondary addresses are listed last, and vanish with their primary one.
        held.reverse();
        for stray in held.into_iter().filter(|held| Some(*held) != except) {
            let remove = Step::ip(format!("address delete {stray} dev {device}"));
            self.repair(format!("{device} should not have the address {stray}"), [remove]);
        }
    }

    /// A deleted bridge leaves its containers' veths behind.
    fn ports(&mut self) {
        let bridge = self.endpoint.network.bridge();
        for port in self.state.loose_ports(&bridge) {
            let attach = Step::ip(format!("link set dev {port} master {bridge}"));
            let hairpin = Step::bridge(format!("link set dev {port} hairpin on"));
            self.repair(format!("the container behind {port} is not on {bridge}"), [attach, hairpin]);
        }
    }
}

fn drain_or(network: &str, way_back: &str) -> String {
    format!("drain the host (see {}/{network}), or {way_back}", paths::LEASES)
}
