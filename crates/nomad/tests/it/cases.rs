//! The recorded outputs of nomad_cni.

use calicogen_nomad::{RuleOrder, from_value, ids, render};
use serde_json::{Map, Value, json};

use crate::recorded;

fn cases(name: &str) -> Vec<Value> {
    let cases: Vec<Value> = serde_json::from_value(recorded(name)).unwrap();
    assert!(!cases.is_empty());
    cases
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// As text, since a map could not hold a name twice.
fn spec_for_ranges(input: &Value) -> Value {
    let agents = input["agents"].as_array().unwrap().iter().enumerate();
    let hosts: Vec<_> = agents.map(|(index, name)| format!("{name}: {{address: 198.51.100.{}}}", index + 1)).collect();
    let network = json!({"cidr": input["network"], "slots": input["min_networks"]});
    format!("hosts: {{{}}}\nnetworks: {{net: {network}}}", hosts.join(", ")).into()
}

#[test]
fn ranges() {
    for case in cases("cni_ranges_v4") {
        let result = from_value(&spec_for_ranges(&case["input"]));
        let refusal = match (case["error"].as_str(), case["defect"].as_str()) {
            (Some("network_too_small" | "fewer_slots_than_agents"), _) => Some("nomad-network-full"),
            (Some(_), _) => Some("invalid-value"),
            (_, Some("duplicate names accepted")) => Some("duplicate-key"),
            _ => None,
        };
        if let Some(code) = refusal {
            let errors: Vec<_> = result.unwrap_err().into_iter().filter(|found| found.is_error()).collect();
            assert_eq!(errors.iter().map(|error| error.code).collect::<Vec<_>>(), [code], "{case}");
            continue;
        }
        // Some cases record that nomad_cni moves hosts to other ranges. Unpinned hosts move here too, with a warning.
        let checked = result.unwrap();
        let network = &checked.site.networks[0];
        assert_eq!(checked.warnings.iter().any(|found| found.code == "nomad-unpinned"), !network.members.is_empty());
        let ranges = network.members.iter().map(|(name, member)| {
            let slice = network.slice(member.slot);
            json!({"agent": name, "bridge_ip": slice.host, "range_start": slice.first, "range_end": slice.last,
                   "prefix": network.cidr.prefix_len()})
        });
        assert_eq!(ranges.collect::<Value>(), case["output"], "{case}");
    }
}

#[test]
fn gateways() {
    for case in cases("cni_ingress_v4") {
        let spec = |cidr: &str| from_value(&json!({"hosts": {}, "networks": {"net": {"cidr": cidr, "slots": 1}}}));
        let (base, prefix) = text(&case["input"]).split_once('/').unwrap();
        let subnet = format!("{}/{prefix}", text(&case["output"]["network_address"]));
        if base != case["output"]["network_address"] {
            assert!(spec(text(&case["input"])).unwrap_err()[0].help.as_ref().unwrap().contains(&subnet));
        }
        assert_eq!(json!(spec(&subnet).unwrap().site.networks[0].gateway()), case["output"]["gateway"]);
    }
}

#[test]
fn vxlan_ids() {
    for case in cases("vxlan_id") {
        assert_eq!(ids::vni(text(&case["input"]).parse().unwrap()), case["output"], "{case}");
    }
}

#[test]
fn macs() {
    for case in cases("generate_mac") {
        assert_eq!(ids::mac(text(&case["input"])), case["output"], "{case}");
    }
}

#[test]
fn router_ids() {
    for case in cases("vrrp_router_id") {
        let expected = if case["defect"].is_null() { &case["output"] } else { &json!(255) };
        assert_eq!(ids::router_id(text(&case["input"]["environment"])), *expected, "{case}");
    }
}

#[test]
fn rule_order() {
    for case in cases("firewall_rule_order") {
        let order = RuleOrder::parse(text(&case["input"]));
        if !case["error"].is_null() {
            assert!(order.is_err(), "{case}");
        } else if case["defect"].is_null() {
            let RuleOrder { jump, accept, drop } = order.unwrap();
            assert_eq!(
                json!({"jump": jump, "nat": jump, "vxlan": accept, "connect": accept, "cut_off": drop}),
                case["output"]
            );
        } else if let Ok(RuleOrder { jump, accept, drop }) = order {
            assert!(jump < accept && accept < drop && drop.len() == jump.len() && *drop < *"9000", "{case}");
        }
    }
    assert_eq!(RuleOrder::parse("090").unwrap().drop, "100");
    assert!(RuleOrder::parse("95").is_err() && RuleOrder::parse("8990").is_err());
}

fn networks(cidrs: &Value) -> Value {
    cidrs.as_object().unwrap().iter().map(|(name, cidr)| (name.clone(), json!({"cidr": cidr}))).collect()
}

#[test]
fn host_networks() {
    for case in cases("host_network_v4").iter().filter(|case| case["error"].is_null()) {
        let input = &case["input"];
        let mut expected = case["output"].clone();
        let public = match text(&input["ip_type"]) {
            "v4" => json!([input["ipv4"]]),
            "v6" => json!([input["ipv6"]]),
            _ => {
                expected[2]["public_v4"]["cidr"] = "10.90.0.0/24".into();
                json!([input["ipv6"], input["ipv4"]])
            }
        };
        let hosts = json!({"agent": {"address": "10.90.0.11", "public": public}});
        let spec = json!({"hosts": hosts, "networks": networks(&input["networks"]), "interface": input["interface"]});
        let checked = from_value(&spec).unwrap();
        let found = render::host_networks(&checked.host("agent").unwrap()).into_iter();
        let found = found.map(|network| json!({network.name: {"cidr": network.cidr, "interface": network.interface}}));
        assert_eq!(found.collect::<Value>(), expected);
    }
}

#[test]
fn whole_hosts() {
    let case = recorded("compiled_hosts");
    let hosts = |role: &str| -> Map<String, Value> {
        let named = case["input"]["hosts"].as_object().unwrap().iter().filter(|(name, _)| name.starts_with(role));
        named.map(|(name, address)| (name.clone(), json!({"address": address}))).collect()
    };
    let checked = from_value(&json!({
        "attachment": "macvlan",
        "hosts": hosts("nomad"),
        "networks": networks(&case["input"]["networks"]),
        "ingress": {"vip": case["input"]["vip"], "hosts": hosts("ingress")},
    }))
    .unwrap();

    for (name, expected) in case["output"].as_object().unwrap() {
        let mut found = Map::new();
        for end in checked.host(name).unwrap().endpoints {
            // nomad_cni also floods to the host itself.
            let mut flood_to = end.peers.clone();
            assert!(flood_to.insert(end.local));
            let mut network = json!({
                "vxlan_id": end.network.vni, "local": end.local, "vxlan_mac": end.macs.tunnel,
                "bridge_mac": end.macs.bridge, "flood_to": flood_to,
                "bridge_address": format!("{}/{}", end.address, end.network.cidr.prefix_len()),
            });
            if end.containers.is_some() {
                let conflist = crate::file(&checked, name, &format!("{}.conflist", end.network.name));
                let conflist: Value = serde_json::from_str(&conflist).unwrap();
                network["ipam_range"] = conflist["plugins"][1]["ipam"]["ranges"][0][0].clone();
            }
            found.insert(end.network.name.clone(), network);
        }
        assert_eq!(Value::Object(found), *expected, "{name}");
    }
}
