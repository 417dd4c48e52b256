//! What one host's files say.

use std::collections::BTreeMap;
use std::io;
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};

use calicogen_core::{Diagnostic, Source};
use ipnet::{Ipv4Net, Ipv6Net};
use serde_json::Value;

use super::words::ShellWords;
use crate::rules::IMPORT_CONFLICT;

const NETWORKS: &str = "opt/cni/vxlan/unicast.d";
const PEERS: &str = "opt/cni/vxlan/unicast-bridge-fdb.d";
const RULE_ORDER: &str = "etc/facter/facts.d/nomad_cni_firewall_rule_order.yaml";

type Read<T> = Result<T, Box<Diagnostic>>;

pub(super) struct OldHost {
    pub(super) name: String,
    /// As the user gave it, or as keepalived has it. Otherwise an agent's is where its tunnels end.
    pub(super) address: Option<Ipv4Addr>,
    pub(super) networks: BTreeMap<String, OldNetwork>,
    pub(super) vip: Option<Ipv4Net>,
    pub(super) rule_order: Option<String>,
    pub(super) vrrp: Option<Vrrp>,
}

pub(super) struct OldNetwork {
    pub(super) cidr: Ipv4Net,
    pub(super) vni: u32,
    /// An ingress host has none.
    pub(super) slot: Option<Slot>,
    pub(super) cni_version: Option<String>,
    pub(super) local: Option<Ipv4Addr>,
    pub(super) uplink: Option<String>,
    pub(super) port: Option<u16>,
    pub(super) learning: bool,
    pub(super) peers: Vec<Ipv4Addr>,
}

#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub(super) number: u32,
    pub(super) size: u32,
}

pub(super) struct Vrrp {
    pub(super) peers: Vec<Ipv4Addr>,
    pub(super) interface: Option<String>,
    pub(super) router_id: Option<u32>,
    pub(super) password: Option<String>,
    /// The seconds between announcements. A host ignores those of a peer that has another value.
    pub(super) interval: Option<String>,
    pub(super) vip6: Option<Ipv6Net>,
}

impl OldHost {
    pub(super) fn is_ingress(&self) -> bool {
        self.networks.values().all(|network| network.slot.is_none())
    }
}

fn diagnostic(path: &Path, message: impl Into<String>) -> Box<Diagnostic> {
    Box::new(Diagnostic::new(&IMPORT_CONFLICT, message).in_file(&path.display().to_string()))
}

/// A file's text, or nothing if there is no such file.
fn text(path: &Path) -> Read<String> {
    match std::fs::read(path) {
        Ok(bytes) => Ok(Source::decode(path.display().to_string(), bytes)?.text().to_owned()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(String::new()),
        Err(error) => Err(diagnostic(path, format!("cannot read the file: {error}"))),
    }
}

fn words(path: &Path) -> Read<ShellWords> {
    let words = ShellWords::new(&text(path)?);
    if words.contains(|word| word.starts_with("vxbr")) {
        return Err(Box::new(crate::host::oldest_layout("this file").in_file(&path.display().to_string())));
    }
    Ok(words)
}

pub(super) fn read(root: &Root, known: &Known) -> Read<OldHost> {
    let parameters = words(&root.path.join("opt/cni/params.conf"))?;
    let mut networks = BTreeMap::new();
    for path in network_files(&root.path)? {
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        networks.insert(name.clone(), network(&root.path, &name, &parameters)?);
    }
    let keepalived = ShellWords::new(&text(&root.path.join("etc/keepalived/keepalived.conf"))?);
    let instance = keepalived.section(&["Nomad_Ingress"], &["vrrp_instance"]);
    let vip = first_address(&instance.section(&["virtual_ipaddress"], &["}"])).or(first_address(&parameters));
    let rule_order = ShellWords::new(&text(&root.path.join(RULE_ORDER))?);
    let name = name(root)?;
    Ok(OldHost {
        address: known.addresses.get(&name).copied().or(instance.after("unicast_src_ip")),
        name,
        networks,
        vip: known.vip.or(vip),
        rule_order: rule_order.all::<String>().find(|word| word.parse::<u32>().is_ok()).map(first_rule),
        vrrp: instance.contains(|_| true).then(|| vrrp(&instance)),
    })
}

/// The fact holds the number of the rule that connects networks, which is one more than the first.
fn first_rule(connect_rule: String) -> String {
    let number = connect_rule.parse::<u32>().unwrap_or_default().saturating_sub(1);
    // nomad_cni keeps the count of leading zeros, not the width: after 099 comes 0100.
    let zeros = connect_rule.len() - connect_rule.trim_start_matches('0').len();
    format!("{}{number}", "0".repeat(zeros))
}

fn name(root: &Root) -> Read<String> {
    if let Some(name) = &root.name {
        return Ok(name.clone());
    }
    let hostname = ShellWords::new(&text(&root.path.join("etc/hostname"))?).all::<String>().next();
    let folder = || Some(root.path.canonicalize().ok()?.file_name()?.to_string_lossy().into_owned());
    let name = hostname.or_else(folder).ok_or_else(|| diagnostic(&root.path, "name the host, as in `nomad01=DIR`"))?;
    // The MACs follow from the short name.
    Ok(name.split('.').next().unwrap_or_default().to_owned())
}

fn network_files(root: &Path) -> Read<Vec<PathBuf>> {
    let folder = root.join(NETWORKS);
    let none = |why: String| {
        let help = "give the folder that stands for the host's `/`, with /opt/cni below it";
        Box::new(diagnostic(&folder, format!("there are no networks of nomad_cni here: {why}")).help(help))
    };
    let entries = std::fs::read_dir(&folder).map_err(|error| none(error.to_string()))?;
    let paths = entries.flatten().map(|entry| entry.path());
    let files: Vec<PathBuf> = paths.filter(|path| path.extension().is_some_and(|ending| ending == "conf")).collect();
    if files.is_empty() { Err(none("no file ends in .conf".to_owned())) } else { Ok(files) }
}

fn first_address(words: &ShellWords) -> Option<Ipv4Net> {
    words.all::<Ipv4Net>().next().or_else(|| words.all::<Ipv4Addr>().next().map(Ipv4Net::from))
}

fn network(root: &Path, name: &str, parameters: &ShellWords) -> Read<OldNetwork> {
    let path = root.join(format!("{NETWORKS}/{name}.conf"));
    let settings = words(&path)?;
    let script = words(&root.join(format!("{NETWORKS}/{name}.sh")))?.sourcing(&settings).sourcing(parameters);
    let flooding = words(&root.join(format!("{PEERS}/{name}-bridge-fdb.sh")))?;

    let missing = |variable: &str| diagnostic(&path, format!("`{variable}` is missing, or has no usable value"));
    let address_in = |variable| settings.variable(variable)?.split('/').next()?.parse::<Ipv4Addr>().ok();
    let vni = settings.variable("vxlan_id").and_then(|id| id.parse().ok()).ok_or_else(|| missing("vxlan_id"))?;
    let address = address_in("vxlan_ip").ok_or_else(|| missing("vxlan_ip"))?;
    let base = address_in("vxlan_network").ok_or_else(|| missing("vxlan_network"))?;
    let cidr = settings.variable("vxlan_netmask").and_then(|mask| subnet(base, mask));
    let cidr = cidr.ok_or_else(|| missing("vxlan_netmask"))?;

    let is_gateway = address.to_bits().checked_sub(1) == Some(cidr.network().to_bits());
    let conflist_path = root.join(format!("opt/cni/config/{name}.conflist"));
    let conflist = if is_gateway { None } else { Some(conflist(&conflist_path)?) };
    let slot = conflist.as_ref().map(|conflist| {
        slot(conflist, cidr, address).ok_or_else(|| {
            diagnostic(
                &conflist_path,
                format!("the range is not a slot of {cidr} that starts after the host's {address}"),
            )
        })
    });
    let tunnel = script.section(&["type", "vxlan"], &["ip", "bridge", "brctl"]);
    Ok(OldNetwork {
        cidr,
        vni,
        slot: slot.transpose()?,
        cni_version: conflist.and_then(|conflist| conflist["cniVersion"].as_str().map(str::to_owned)),
        local: tunnel.after("local"),
        uplink: tunnel.after("dev"),
        port: tunnel.after("dstport"),
        learning: !tunnel.contains(|word| word == "nolearning"),
        peers: flooding.all().collect(),
    })
}

/// `mask` is a prefix length, or dotted.
fn subnet(base: Ipv4Addr, mask: &str) -> Option<Ipv4Net> {
    let subnet = match mask.parse::<Ipv4Addr>() {
        Ok(dotted) => Ipv4Net::with_netmask(base, dotted),
        Err(_) => Ipv4Net::new(base, mask.parse().ok()?),
    };
    subnet.ok().map(|subnet| subnet.trunc())
}

fn conflist(path: &Path) -> Read<Value> {
    match text(path)?.as_str() {
        "" => Err(diagnostic(path, "the file is missing or empty, and only it has the host's range")),
        text => serde_json::from_str(text).map_err(|error| diagnostic(path, format!("the file is not JSON: {error}"))),
    }
}

fn slot(conflist: &Value, cidr: Ipv4Net, host: Ipv4Addr) -> Option<Slot> {
    let ipam = conflist["plugins"].as_array()?.iter().find_map(|plugin| plugin.get("ipam"))?;
    let range = ipam.pointer("/ranges/0/0").unwrap_or(ipam);
    let bound = |key: &str| range[key].as_str()?.parse::<Ipv4Addr>().ok().filter(|address| cidr.contains(address));
    let (first, last, host) = (bound("rangeStart")?.to_bits(), bound("rangeEnd")?.to_bits(), host.to_bits());
    let size = last.checked_sub(host)?.checked_add(1)?;
    let offset = host.checked_sub(cidr.network().to_bits())?.checked_sub(2)?;
    (first.checked_sub(1) == Some(host) && offset % size == 0).then_some(Slot { number: offset / size, size })
}

fn vrrp(instance: &ShellWords) -> Vrrp {
    Vrrp {
        peers: instance.section(&["unicast_peer"], &["}"]).all().collect(),
        interface: instance.after("interface"),
        router_id: instance.after("virtual_router_id"),
        // keepalived uses the first eight characters.
        password: instance.after::<String>("auth_pass").map(|password| password.chars().take(8).collect()),
        interval: instance.after("advert_int"),
        vip6: instance.all().next(),
    }
}

/// One host's files.
#[derive(Debug, Clone)]
pub struct Root {
    /// The folder that stands for the host's `/`.
    pub path: PathBuf,
    /// The host's name. Without it, the name in its `/etc/hostname`, or else the folder's.
    pub name: Option<String>,
}

/// What the user knows, for where the files do not say it.
#[derive(Debug, Clone, Default)]
pub struct Known {
    /// The hosts' own addresses, by name.
    pub addresses: BTreeMap<String, Ipv4Addr>,
    /// The virtual IP, with its prefix length.
    pub vip: Option<Ipv4Net>,
}
