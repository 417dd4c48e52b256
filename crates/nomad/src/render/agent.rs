//! What Nomad reads: a conflist for each network, and the agent's `host_network` blocks.

use ipnet::IpNet;
use serde::Serialize;
use serde_json::{Value, json};

use super::file::{File, HEADER, Reader};
use crate::paths;
use crate::site::{Endpoint, Host, Slice};
use crate::spec::Attachment;

/// JSON has no comments, so this key marks the conflists that are ours to remove. Runtimes pass over it.
const MARK: (&str, &str) = ("generatedBy", "calicogen");

/// One of Nomad's `host_network` blocks.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct HostNetwork {
    /// The block's label.
    pub name: String,
    /// The addresses that it stands for.
    pub cidr: IpNet,
    /// The device that holds them, if known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interface: Option<String>,
}

/// Each network of an agent on its device, then the uplink's networks.
pub fn host_networks(host: &Host) -> Vec<HostNetwork> {
    let carried = host.endpoints.iter().filter(|endpoint| endpoint.containers.is_some()).map(|endpoint| HostNetwork {
        name: endpoint.network.name.clone(),
        cidr: endpoint.network.cidr.into(),
        interface: Some(endpoint.device()),
    });
    let public = host.own.public.iter().map(|&cidr| HostNetwork {
        name: if cidr.addr().is_ipv4() { "public_v4" } else { "public_v6" }.to_owned(),
        cidr,
        interface: host.uplink().map(str::to_owned),
    });
    carried.chain(public).collect()
}

/// Whether calicogen wrote this conflist.
pub fn is_our_conflist(content: &[u8]) -> bool {
    serde_json::from_slice::<Value>(content).is_ok_and(|conflist| conflist[MARK.0] == MARK.1)
}

pub(super) fn files(host: &Host) -> Vec<File> {
    let mut files = Vec::new();
    for endpoint in &host.endpoints {
        let Some((attachment, slice)) = endpoint.containers else { continue };
        let conflist = conflist(endpoint, attachment, slice, host.site.container_mtu());
        let path = format!("{}/{}.conflist", paths::CONFLISTS, endpoint.network.name);
        files.push(File::new(path, format!("{conflist:#}\n"), Reader::Nomad));
    }
    files.push(File::new(paths::NOMAD_CONFIG, client_config(host), Reader::Nomad));
    files
}

fn conflist(endpoint: &Endpoint, attachment: Attachment, slice: Slice, mtu: u32) -> Value {
    let network = endpoint.network;
    let ipam = |gateway| {
        json!({
            "type": "host-local",
            "ranges": [[{"subnet": network.cidr, "rangeStart": slice.first, "rangeEnd": slice.last, "gateway": gateway}]],
            "routes": [{"dst": "0.0.0.0/0", "gw": gateway}],
            "dataDir": paths::LEASES,
        })
    };
    let mut portmap = json!({"type": "portmap", "capabilities": {"portMappings": true}, "snat": true});
    let main = match attachment {
        Attachment::Bridge => json!({
            "type": "bridge",
            "bridge": network.bridge(),
            "isGateway": true,
            "ipMasq": false,
            "hairpinMode": true,
            "mtu": mtu,
            "ipam": ipam(slice.host),
        }),
        Attachment::Macvlan => {
            // The answer must come back through this host to be translated, not leave through the ingress.
            portmap["masqAll"] = true.into();
            json!({"type": "macvlan", "master": network.bridge(), "mode": "bridge", "ipam": ipam(network.gateway())})
        }
    };
    // Without a `backend`, the plugin uses firewalld where that runs, and iptables elsewhere.
    let firewall = json!({"type": "firewall", "iptablesAdminChainName": "NOMAD-ADMIN"});
    json!({
        "cniVersion": network.cni_proto_version,
        "name": network.name,
        MARK.0: MARK.1,
        "plugins": [{"type": "loopback"}, main, firewall, portmap],
    })
}

fn client_config(host: &Host) -> String {
    let mut config = format!(
        "{HEADER}client {{\n  cni_path       = \"{}\"\n  cni_config_dir = \"{}\"\n",
        paths::PLUGINS,
        paths::CONFLISTS
    );
    for HostNetwork { name, cidr, interface } in host_networks(host) {
        config += &format!("\n  host_network \"{name}\" {{\n    cidr      = \"{cidr}\"\n");
        if let Some(interface) = interface {
            config += &format!("    interface = \"{interface}\"\n");
        }
        config += "  }\n";
    }
    config + "}\n"
}
