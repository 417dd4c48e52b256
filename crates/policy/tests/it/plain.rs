//! An evaluator to compare with: one packet, one rule at a time, straight from the manifests. It shares only the selector parser
//! with the product.

use std::net::IpAddr;

use calicogen_core::selector::Selector;
use ipnet::IpNet;
use serde_json::Value;

use crate::random::pod_addresses;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Packet {
    pub(crate) source: IpAddr,
    pub(crate) destination: IpAddr,
    pub(crate) protocol: &'static str,
    pub(crate) source_port: u16,
    /// For ICMP, the type. Its code is 4 for type 13, and else 0.
    pub(crate) port: u16,
}

pub(crate) struct Plain<'a>(pub(crate) &'a [Value]);

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn in_nets(nets: &Value, address: IpAddr) -> bool {
    list(nets).iter().any(|net| text(net).parse::<IpNet>().unwrap().contains(&address))
}

fn selects<'a>(selector: &Value, label: impl Fn(&str) -> Option<&'a str>) -> bool {
    selector.as_str().is_none_or(|selector| Selector::parse(selector).unwrap().matches(&label))
}

fn has_labels(selector: &Value, labels: &Value) -> bool {
    selector["matchLabels"].as_object().into_iter().flatten().all(|(key, value)| labels[key] == *value)
}

fn namespace(object: &Value) -> Option<&str> {
    object["metadata"]["namespace"].as_str()
}

fn is_kubernetes(policy: &Value) -> bool {
    policy["apiVersion"] == "networking.k8s.io/v1"
}

fn declares(pod: &Value, name: &Value, protocol: &str, number: u16) -> bool {
    let is_it =
        |port: &Value| port["protocol"].as_str().unwrap_or("TCP") == protocol && port["containerPort"] == number;
    list(&pod["spec"]["containers"][0]["ports"]).iter().any(|port| port["name"] == *name && is_it(port))
}

impl<'a> Plain<'a> {
    pub(crate) fn allows(&self, packet: &Packet) -> bool {
        // Calico drops VXLAN that comes from a pod.
        let is_forged = packet.protocol == "UDP" && packet.port == 4789;
        self.pod_at(packet.source).is_none_or(|pod| !is_forged && self.walk(pod, "egress", packet))
            && self.pod_at(packet.destination).is_none_or(|pod| self.walk(pod, "ingress", packet))
    }

    fn of_kind(&self, kind: &'static str) -> impl Iterator<Item = &'a Value> + use<'a> {
        self.0.iter().filter(move |object| text(&object["kind"]).ends_with(kind))
    }

    fn pod_at(&self, address: IpAddr) -> Option<&'a Value> {
        self.of_kind("Pod").find(|pod| pod_addresses(pod).contains(&address))
    }

    fn walk(&self, pod: &'a Value, direction: &str, packet: &Packet) -> bool {
        'tiers: for tier in ["early", "kube-admin", "default", "late"] {
            let in_tier = |policy: &&Value| policy["spec"]["tier"].as_str().unwrap_or("default") == tier;
            let mut policies: Vec<_> = self.of_kind("NetworkPolicy").filter(in_tier).collect();
            policies.retain(|policy| governs(policy, direction) && self.applies(policy, pod));
            policies.sort_by(|a, b| rank(a).partial_cmp(&rank(b)).unwrap());
            for policy in &policies {
                for rule in list(&policy["spec"][direction]) {
                    let matches = match is_kubernetes(policy) {
                        true => self.kubernetes_rule(policy, rule, direction, packet),
                        false => self.calico_rule(policy, rule, packet),
                    };
                    match rule["action"].as_str().unwrap_or("Allow") {
                        "Allow" if matches => return true,
                        "Deny" if matches => return false,
                        "Pass" if matches => continue 'tiers,
                        _ => {}
                    }
                }
            }
            let defined = self.of_kind("Tier").find(|object| object["metadata"]["name"] == tier);
            let passes = tier == "kube-admin" || defined.is_some_and(|tier| tier["spec"]["defaultAction"] == "Pass");
            if !policies.is_empty() && !passes {
                return false;
            }
        }
        true
    }

    fn applies(&self, policy: &Value, pod: &'a Value) -> bool {
        let spec = &policy["spec"];
        namespace(policy).is_none_or(|own| namespace(pod) == Some(own))
            && has_labels(&spec["podSelector"], &pod["metadata"]["labels"])
            && own_labels_match(&spec["selector"], pod)
            && self.namespace_matches(&spec["namespaceSelector"], pod)
            && self.account_matches(&spec["serviceAccountSelector"], pod)
    }

    fn namespace_labels(&self, object: &Value) -> &'a Value {
        let found = self.of_kind("Namespace").find(|found| found["metadata"]["name"].as_str() == namespace(object));
        found.map_or(&Value::Null, |found| &found["metadata"]["labels"])
    }

    fn namespace_matches(&self, selector: &Value, object: &'a Value) -> bool {
        match text(selector) {
            "all()" => namespace(object).is_some(),
            "global()" => namespace(object).is_none(),
            _ => selects(selector, |key| match key {
                "kubernetes.io/metadata.name" => namespace(object),
                _ => self.namespace_labels(object)[key].as_str(),
            }),
        }
    }

    fn account_matches(&self, selector: &Value, object: &Value) -> bool {
        let is_its = |account: &&Value| {
            namespace(account) == namespace(object)
                && account["metadata"]["name"] == object["spec"]["serviceAccountName"]
        };
        selects(selector, |key| self.of_kind("ServiceAccount").find(is_its)?["metadata"]["labels"][key].as_str())
    }

    fn calico_rule(&self, policy: &Value, rule: &Value, packet: &Packet) -> bool {
        let version = if packet.source.is_ipv4() { 4 } else { 6 };
        let is_protocol =
            |protocol: &Value| *protocol == packet.protocol || (*protocol == 6 && packet.protocol == "TCP");
        let code = if packet.port == 13 { 4 } else { 0 };
        let is_message = |icmp: &Value| icmp["type"] == packet.port && (icmp["code"].is_null() || icmp["code"] == code);
        (rule["protocol"].is_null() || is_protocol(&rule["protocol"]))
            && !is_protocol(&rule["notProtocol"])
            && (rule["protocol"] != "ICMP" || version == 4)
            && (rule["ipVersion"].is_null() || rule["ipVersion"] == version)
            && (rule["icmp"].is_null() || is_message(&rule["icmp"]))
            && !is_message(&rule["notICMP"])
            && self.side(policy, &rule["source"], packet.source, packet.protocol, packet.source_port)
            && self.side(policy, &rule["destination"], packet.destination, packet.protocol, packet.port)
    }

    fn side(&self, policy: &Value, side: &Value, address: IpAddr, protocol: &str, port: u16) -> bool {
        let has = |key: &str| !side[key].is_null();
        let sets = self.of_kind("NetworkSet").filter(|set| in_nets(&set["spec"]["nets"], address));
        let holders: Vec<&Value> = self.pod_at(address).into_iter().chain(sets).collect();
        let is_removed = |object: &Value| has("notSelector") && own_labels_match(&side["notSelector"], object);
        let is_positive = has("selector")
            || has("namespaceSelector")
            || has("serviceAccounts")
            || (has("notSelector") && namespace(policy).is_some());
        let is_picked = |object: &'a Value| {
            let names = list(&side["serviceAccounts"]["names"]);
            let in_scope = match (has("namespaceSelector"), namespace(policy)) {
                (false, Some(own)) => namespace(object) == Some(own),
                _ => self.namespace_matches(&side["namespaceSelector"], object),
            };
            in_scope
                && own_labels_match(&side["selector"], object)
                && (names.is_empty() || names.contains(&object["spec"]["serviceAccountName"]))
                && self.account_matches(&side["serviceAccounts"]["selector"], object)
                && !is_removed(object)
        };
        let is_port = |entry: &Value| match (entry.as_u64(), text(entry).split_once(':')) {
            (Some(number), _) => number == u64::from(port),
            (_, Some((low, high))) => (low.parse().unwrap()..=high.parse().unwrap()).contains(&port),
            _ => holders.iter().any(|pod| declares(pod, entry, protocol, port) && (!is_positive || is_picked(pod))),
        };
        let by_selector = match is_positive {
            true => holders.iter().any(|object| is_picked(object)),
            false => !holders.iter().any(|object| is_removed(object)),
        };
        let is_family = |net: &Value| text(net).contains(':') == address.is_ipv6();
        by_selector
            && (!has("nets") || in_nets(&side["nets"], address))
            && (!has("notNets")
                || (list(&side["notNets"]).iter().any(is_family) && !in_nets(&side["notNets"], address)))
            && (!has("ports") || list(&side["ports"]).iter().any(is_port))
            && !list(&side["notPorts"]).iter().any(is_port)
    }

    fn kubernetes_rule(&self, policy: &Value, rule: &Value, direction: &str, packet: &Packet) -> bool {
        let (peers, address) =
            if direction == "ingress" { (&rule["from"], packet.source) } else { (&rule["to"], packet.destination) };
        let is_peer = |peer: &Value| match peer["ipBlock"]["cidr"].as_str() {
            Some(cidr) => in_nets(&[cidr].into(), address) && !in_nets(&peer["ipBlock"]["except"], address),
            None => self.pod_at(address).is_some_and(|pod| {
                let in_scope = match &peer["namespaceSelector"] {
                    Value::Null => namespace(pod) == namespace(policy),
                    selector => has_labels(selector, self.namespace_labels(pod)),
                };
                in_scope && has_labels(&peer["podSelector"], &pod["metadata"]["labels"])
            }),
        };
        let is_port = |entry: &Value| {
            let is_number = match &entry["port"] {
                Value::Null => true,
                Value::Number(low) => {
                    (low.as_u64()..=entry["endPort"].as_u64().or(low.as_u64())).contains(&Some(packet.port.into()))
                }
                name => {
                    self.pod_at(packet.destination).is_some_and(|pod| declares(pod, name, packet.protocol, packet.port))
                }
            };
            is_number && entry["protocol"].as_str().unwrap_or("TCP") == packet.protocol
        };
        (list(peers).is_empty() || list(peers).iter().any(is_peer))
            && (list(&rule["ports"]).is_empty() || list(&rule["ports"]).iter().any(is_port))
    }
}

fn own_labels_match(selector: &Value, object: &Value) -> bool {
    selects(selector, |key| match key {
        "projectcalico.org/serviceaccount" => object["spec"]["serviceAccountName"].as_str(),
        _ => object["metadata"]["labels"][key].as_str(),
    })
}

fn governs(policy: &Value, direction: &str) -> bool {
    let spec = &policy["spec"];
    let has_rules = |direction: &str| !list(&spec[direction]).is_empty();
    match list(&spec["types"]) {
        [] if direction == "egress" => has_rules("egress"),
        [] => is_kubernetes(policy) || has_rules("ingress") || !has_rules("egress"),
        types => types.iter().any(|name| text(name).eq_ignore_ascii_case(direction)),
    }
}

/// No two policies of a random cluster have one name.
fn rank(policy: &Value) -> (f64, String) {
    let order = if is_kubernetes(policy) { Some(1000.0) } else { policy["spec"]["order"].as_f64() };
    (order.unwrap_or(f64::INFINITY), format!("{}/", text(&policy["metadata"]["name"])))
}
