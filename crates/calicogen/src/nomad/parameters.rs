//! The hosts, networks and virtual IPs of the Puppet class `calicogen::nomad`, under the names that nomad_cni gave them.

use calicogen_core::codes::input::INVALID_VALUE;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::Diagnostic;

/// The class has matched its patterns against the hosts already, since they are Ruby's regular expressions.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Parameters {
    hosts: Map<String, Value>,
    agent_list: Vec<String>,
    ingress_list: Vec<String>,
    /// Each is a `Calicogen::Nomad::Network`.
    networks: Map<String, Value>,
    /// Every virtual IP that the class or a network gives, with or without a prefix length.
    vips: Vec<String>,
}

impl Parameters {
    /// A list of the parts of `spec`, followed by the part that these parameters describe.
    pub(crate) fn merged_over(self, spec: Value) -> Result<Value, Vec<Diagnostic>> {
        let own = self.to_spec().map_err(|message| vec![Diagnostic::new(&INVALID_VALUE, message)])?;
        let parts = if let Value::Array(parts) = spec { parts } else { vec![spec] };
        Ok(parts.into_iter().chain([own]).collect())
    }

    fn to_spec(&self) -> Result<Value, String> {
        let (vip, vip6) = (self.vip(false)?, self.vip(true)?);
        Ok(json!({
            "hosts": self.members(&self.agent_list)?,
            "networks": self.networks()?,
            "ingress": {"vip": vip, "vip6": vip6, "hosts": self.members(&self.ingress_list)?},
        }))
    }

    fn members(&self, names: &[String]) -> Result<Map<String, Value>, String> {
        let member = |name: &String| match self.hosts.get(name) {
            Some(host) => Ok((name.clone(), host.clone())),
            None => Err(format!(
                "calicogen::nomad does not ask PuppetDB for '{name}': give its address in the parameter 'hosts'"
            )),
        };
        names.iter().map(member).collect()
    }

    fn networks(&self) -> Result<Map<String, Value>, String> {
        let mut networks = Map::new();
        for (key, network) in &self.networks {
            let name = network["cni_name"].as_str().unwrap_or(key);
            let settings = json!({
                "cidr": network["network"],
                "slots": network["min_networks"],
                "slot_size": network["slot_size"],
                "vni": network["vni"],
                "peers": network["peers"],
                "attachment": network["attachment"],
                "interface": network["iface"],
                "learning": network["nolearning"].as_bool().map(|off| !off),
                "cni_proto_version": network["cni_proto_version"],
                "hosts": network["agent_list"],
            });
            if networks.insert(name.to_owned(), settings).is_some() {
                return Err(format!("calicogen::nomad has two networks with the cni_name '{name}'"));
            }
        }
        Ok(networks)
    }

    /// The first virtual IP of one family, if all of that family are the same address.
    fn vip(&self, is_v6: bool) -> Result<Option<&str>, String> {
        let mut given = self.vips.iter().map(String::as_str).filter(|vip| vip.contains(':') == is_v6);
        let Some(first) = given.next() else { return Ok(None) };
        match given.find(|other| other.split('/').next() != first.split('/').next()) {
            Some(other) => Err(format!(
                "calicogen::nomad takes one virtual IP, but vip_cidr, vip_address and ingress_vip give {first} and {other}"
            )),
            None => Ok(Some(first)),
        }
    }
}
