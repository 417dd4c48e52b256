//! Makes a spec from the files that the Puppet module nomad_cni left on its hosts.
//!
//! Every address comes from those files, not from the module's formula: they are what the containers live with.

mod files;
mod words;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::net::Ipv4Addr;

use calicogen_core::Diagnostic;
use calicogen_core::wording::listed;
use files::{OldHost, OldNetwork, Vrrp};
use indexmap::IndexMap;

use crate::RuleOrder;
use crate::rules::{IMPORT_CONFLICT, IMPORT_GAP};
use crate::spec::{Attachment, FirewallSpec, HostSpec, IngressHostSpec, IngressSpec, NetworkSpec, Spec};
pub use files::{Known, Root};

/// The result of an import.
#[derive(Debug, Clone)]
pub struct Imported {
    /// A spec that keeps every address, id and MAC.
    pub spec: Spec,
    /// What the user has to add or decide.
    pub warnings: Vec<Diagnostic>,
}

/// Reads the hosts' files into one spec, and checks it.
pub fn import(roots: &[Root], known: &Known) -> Result<Imported, Vec<Diagnostic>> {
    let mut importer = Importer::default();
    let mut hosts = BTreeMap::new();
    for root in roots {
        match files::read(root, known) {
            Ok(host) if hosts.contains_key(&host.name) => {
                let message = format!("two folders are those of host `{}`", host.name);
                importer.conflict(message, "name each one, as in `nomad01=DIR`");
            }
            Ok(host) => {
                hosts.insert(host.name.clone(), host);
            }
            Err(diagnostic) => importer.errors.push(*diagnostic),
        }
    }
    let hosts: Vec<&OldHost> = hosts.values().collect();
    let spec = importer.spec(&hosts);
    if !importer.errors.is_empty() {
        return Err(importer.errors);
    }
    crate::from_value(&spec.to_value())?;
    Ok(Imported { spec, warnings: importer.warnings })
}

/// A host that runs keepalived, and its settings there.
type Router<'a> = (&'a OldHost, &'a Vrrp);

#[derive(Default)]
struct Importer {
    errors: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
}

impl Importer {
    fn conflict(&mut self, message: impl Into<String>, help: &str) {
        self.errors.push(Diagnostic::new(&IMPORT_CONFLICT, message).help(help));
    }

    fn gap(&mut self, message: impl Into<String>, help: &str) {
        self.warnings.push(Diagnostic::new(&IMPORT_GAP, message).help(help));
    }

    /// The one value that all hosts have, of those that have any.
    fn agreed<'a, T: PartialEq + Display>(
        &mut self,
        what: &str,
        values: impl Iterator<Item = (&'a OldHost, Option<T>)>,
    ) -> Option<T> {
        let mut values = values.filter_map(|(host, value)| Some((&host.name, value?)));
        let (first_host, first) = values.next()?;
        for (host, value) in values.filter(|(_, value)| *value != first) {
            let message = format!("hosts disagree on {what}: `{first_host}` has {first}, and `{host}` has {value}");
            self.conflict(message, "let Puppet run on both, or drain one and leave it out");
        }
        Some(first)
    }

    fn spec(&mut self, hosts: &[&OldHost]) -> Spec {
        let rule_order = self.rule_order(hosts);
        let ports = hosts.iter().flat_map(|&host| host.networks.values().map(move |network| (host, network.port)));
        let mut spec = Spec {
            attachment: Some(Attachment::Macvlan),
            port: self.agreed("the tunnels' port", ports).filter(|port| *port != 4789),
            ingress: self.ingress(hosts),
            firewall: rule_order.map(|order| FirewallSpec { rule_order: Some(order), ..FirewallSpec::default() }),
            ..Spec::default()
        };
        let agents: Vec<&OldHost> = hosts.iter().copied().filter(|host| !host.is_ingress()).collect();
        spec.hosts = agents.iter().filter_map(|host| Some((host.name.clone(), self.agent(host)?))).collect();
        let names: BTreeSet<&String> = hosts.iter().flat_map(|host| host.networks.keys()).collect();
        for name in names {
            if let Some(network) = self.network(name, hosts, &spec) {
                spec.networks.insert(name.clone(), network);
            }
        }
        self.gap(
            "nomad_cni's files do not show the uplinks' MTU or the firewall's switches",
            "set `mtu` unless it is 1500. Leave `firewall.cut_off` off until `connect` lists the networks that talk to \
             each other: nomad_cni's cut-off let everything pass, and this one does not",
        );
        spec
    }

    fn rule_order(&mut self, hosts: &[&OldHost]) -> Option<String> {
        let order = self.agreed("the rule order", hosts.iter().map(|&host| (host, host.rule_order.clone())))?;
        let Err(reason) = RuleOrder::parse(&order) else { return Some(order) };
        self.gap(format!("the rule order {order} is left out: {reason}"), "set `firewall.rule_order`, or keep `050`");
        None
    }

    fn agent(&mut self, host: &OldHost) -> Option<HostSpec> {
        let locals = host.networks.values().map(|network| (host, network.local));
        let Some(address) = host.address.or_else(|| self.agreed("the tunnels' local address", locals)) else {
            let message = format!("no script of `{}` says where its tunnels end", host.name);
            self.conflict(message, "copy all of its /opt/cni/vxlan, or give `--address NAME=ADDRESS`");
            return None;
        };
        let slots: Vec<_> = host.networks.iter().filter_map(|(name, old)| Some((name, old.slot?.number))).collect();
        let slot = slots.first().map(|(_, slot)| *slot);
        let others = slots.iter().filter(|(_, other)| Some(*other) != slot);
        let others: IndexMap<String, u32> = others.map(|&(name, slot)| (name.clone(), slot)).collect();
        Some(HostSpec {
            address: address.to_string(),
            slot,
            network_slots: (!others.is_empty()).then_some(others),
            ..HostSpec::default()
        })
    }

    fn network(&mut self, name: &str, hosts: &[&OldHost], spec: &Spec) -> Option<NetworkSpec> {
        let copies: Vec<(&OldHost, &OldNetwork)> =
            hosts.iter().filter_map(|&host| Some((host, host.networks.get(name)?))).collect();
        let copies = || copies.iter().copied();
        let about = |what: &str| format!("the {what} of `{name}`");
        let cidr = self.agreed(&about("subnet"), copies().map(|(host, old)| (host, Some(old.cidr))))?;
        let vni = self.agreed(&about("VXLAN id"), copies().map(|(host, old)| (host, Some(old.vni))));
        let sizes = copies().map(|(host, old)| (host, old.slot.map(|slot| slot.size)));
        let Some(slot_size) = self.agreed(&about("slot size"), sizes) else {
            self.conflict(format!("no agent of `{name}` was imported"), "add the folder of at least one");
            return None;
        };
        let members: Vec<String> =
            copies().filter(|(_, old)| old.slot.is_some()).map(|(host, _)| host.name.clone()).collect();
        let peers = self.unknown_peers(name, copies().flat_map(|(_, old)| old.peers.iter().copied()), &members, spec);
        let uplinks: BTreeSet<_> = copies().map(|(_, old)| old.uplink.clone()).collect();
        Some(NetworkSpec {
            cidr: cidr.to_string(),
            slot_size: Some(slot_size),
            vni,
            hosts: (members.len() < spec.hosts.len()).then_some(members),
            peers: (!peers.is_empty()).then_some(peers),
            // Where the hosts' uplinks differ, each is found by the host's address.
            interface: uplinks.first().filter(|_| uplinks.len() == 1).cloned().flatten(),
            learning: copies().any(|(_, old)| !old.learning).then_some(false),
            cni_proto_version: copies().find_map(|(_, old)| old.cni_version.clone()).filter(|text| text != "1.0.0"),
            ..NetworkSpec::default()
        })
    }

    /// The tunnel ends that the hosts flood to, and whose own files were not given.
    fn unknown_peers(
        &mut self,
        network: &str,
        flooded: impl Iterator<Item = Ipv4Addr>,
        members: &[String],
        spec: &Spec,
    ) -> Vec<String> {
        let vip = spec.ingress.as_ref().and_then(|ingress| ingress.vip.split('/').next());
        let members = members.iter().filter_map(|name| spec.hosts.get(name)).map(|host| host.address.as_str());
        let known: BTreeSet<&str> = members.chain(vip).collect();
        let flooded = flooded.collect::<BTreeSet<_>>().into_iter().map(|peer| peer.to_string());
        let peers: Vec<String> = flooded.filter(|peer| !known.contains(peer.as_str())).collect();
        if !peers.is_empty() {
            self.gap(
                format!("`{network}` also reaches {}, whose slots are unknown", listed(&peers, "and")),
                "they are kept under `peers`. Import their files too, or remove those that no longer exist",
            );
        }
        peers
    }

    fn ingress(&mut self, hosts: &[&OldHost]) -> Option<IngressSpec> {
        let vip = self.vip(hosts)?;
        let members: IndexMap<String, IngressHostSpec> = hosts
            .iter()
            .filter(|host| host.is_ingress())
            .filter_map(|host| Some((host.name.clone(), self.ingress_host(host)?)))
            .collect();
        let routers: Vec<Router> = hosts.iter().filter_map(|&host| Some((host, host.vrrp.as_ref()?))).collect();

        let is_imported = |peer: &Ipv4Addr| routers.iter().any(|(host, _)| host.address == Some(*peer));
        if members.is_empty() || !routers.iter().flat_map(|(_, vrrp)| &vrrp.peers).all(is_imported) {
            let help = "import the files of all of them, before you apply the spec to any";
            self.gap("the spec lacks ingress hosts", help);
        }
        if !members.is_empty() && routers.is_empty() {
            let message = "the ingress hosts' VRRP settings are unknown, so old and new ones would not see each other";
            let help = "copy their /etc/keepalived/keepalived.conf, or set `ingress.router_id` and `ingress.password`";
            self.gap(message, help);
        }
        Some(IngressSpec { vip, hosts: (!members.is_empty()).then_some(members), ..self.vrrp_settings(&routers) })
    }

    /// Only some of the files give the prefix length.
    fn vip(&mut self, hosts: &[&OldHost]) -> Option<String> {
        let addresses = hosts.iter().map(|&host| (host, host.vip.map(|vip| vip.addr())));
        let address = self.agreed("the virtual IP", addresses);
        if address.is_none() && !hosts.is_empty() {
            self.conflict("no file names the virtual IP", "copy /opt/cni/params.conf, or give `--vip`");
        }
        let prefix = hosts.iter().filter_map(|host| host.vip).map(|vip| vip.prefix_len()).min()?;
        Some(format!("{}/{prefix}", address?))
    }

    fn ingress_host(&mut self, host: &OldHost) -> Option<IngressHostSpec> {
        let Some(address) = host.address else {
            let message = format!("no file of the ingress host `{}` gives its own address", host.name);
            self.conflict(message, "copy its /etc/keepalived/keepalived.conf, or give `--address NAME=ADDRESS`");
            return None;
        };
        let interface = host.vrrp.as_ref().and_then(|vrrp| vrrp.interface.clone());
        Some(IngressHostSpec { address: address.to_string(), interface })
    }

    /// What old and new ingress hosts must share, or each would take the virtual IP.
    fn vrrp_settings(&mut self, routers: &[Router]) -> IngressSpec {
        // Unlike other values, the passwords are not shown when they differ.
        let passwords: BTreeSet<_> = routers.iter().map(|(_, vrrp)| vrrp.password.clone()).collect();
        if passwords.len() > 1 {
            self.conflict("the ingress hosts disagree on the VRRP password", "let Puppet run on all of them");
        }
        let intervals = routers.iter().map(|&(host, vrrp)| (host, vrrp.interval.clone()));
        let interval = self.agreed("VRRP's `advert_int`", intervals).filter(|seconds| seconds != "1");
        IngressSpec {
            vip6: routers.iter().find_map(|(_, vrrp)| vrrp.vip6).map(|vip| vip.to_string()),
            router_id: self.agreed("the VRRP router id", routers.iter().map(|&(host, vrrp)| (host, vrrp.router_id))),
            password: passwords.into_iter().flatten().next(),
            options: interval.map(|seconds| [("advert_int".to_owned(), seconds.into())].into()),
            ..IngressSpec::default()
        }
    }
}
