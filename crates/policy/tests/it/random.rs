//! Seeded random clusters, drawn from so few names and numbers that rules often meet and overlap.

use std::net::IpAddr;

use calicogen_core::Document;
use calicogen_policy::State;
use calicogen_policy::read::Reader;
use serde_json::{Value, json};

pub(crate) const OUTSIDE: [&str; 6] = ["10.0.0.200", "10.0.1.9", "192.0.2.1", "192.0.2.130", "fd00::c8", "2001:db8::1"];
const NAMESPACES: [&str; 2] = ["a", "b"];
const TIERS: [&str; 5] = ["default", "default", "early", "late", "kube-admin"];
const NETS: [&[&str]; 2] = [
    &["10.0.0.0/30", "10.0.0.4/30", "10.0.0.0/24", "192.0.2.0/25", "192.0.2.128/25", "0.0.0.0/1", "128.0.0.0/1"],
    &["fd00::/126", "fd00::/64", "2001:db8::/32"],
];
const SELECTORS: [&str; 9] = [
    "all()",
    "app == 'x'",
    "app != 'x'",
    "app in {'x', 'y'}",
    "app == 'y' || has(role)",
    "app == 'x' && role == 'r'",
    "!has(role)",
    "role starts with 'r'",
    "projectcalico.org/serviceaccount == 's'",
];
const NAMESPACE_SELECTORS: [&str; 4] = ["all()", "team == 't'", "team != 't'", "kubernetes.io/metadata.name == 'b'"];

/// SplitMix64.
pub(crate) struct Random(pub(crate) u64);

impl Random {
    pub(crate) fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % limit as u64) as usize
    }

    pub(crate) fn one_in(&mut self, chances: usize) -> bool {
        self.below(chances) == 0
    }

    pub(crate) fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    pub(crate) fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).for_each(|index| items.swap(index, self.below(index + 1)));
    }

    fn several(&mut self, least: usize, most: usize, mut make: impl FnMut(&mut Self) -> Value) -> Value {
        (0..least + self.below(most - least + 1)).map(|_| make(self)).collect()
    }

    /// Sets `key`, once in so many `chances`.
    fn maybe(&mut self, chances: usize, map: &mut Value, key: &str, make: impl FnOnce(&mut Self) -> Value) {
        if self.one_in(chances) {
            map[key] = make(self);
        }
    }

    fn labels(&mut self) -> Value {
        let mut labels = json!({"app": self.pick(&["x", "y", "z"])});
        self.maybe(2, &mut labels, "role", |random| random.pick(&["r", "q"]).into());
        labels
    }

    fn nets(&mut self, family: usize) -> Value {
        self.several(1, 2, |random| random.pick(NETS[family]).into())
    }

    pub(crate) fn cluster(&mut self) -> Vec<Value> {
        let mut objects = vec![
            object("v1", "Namespace", None, "a", json!({"team": "t"}), Value::Null),
            object("v1", "Namespace", None, "b", json!({"team": self.pick(&["t", "u"])}), Value::Null),
            object("v1", "ServiceAccount", Some("a"), "s", json!({"role": "r"}), Value::Null),
        ];
        for (name, order) in [("early", 500), ("late", 2_000_000)] {
            let spec = json!({"order": order, "defaultAction": self.pick(&["Deny", "Pass"])});
            objects.push(object("projectcalico.org/v3", "Tier", None, name, json!({}), spec));
        }
        for (kind, namespace) in [("NetworkSet", Some("a")), ("GlobalNetworkSet", None)] {
            let spec = json!({"nets": [self.pick(NETS[0]), self.pick(NETS[1])]});
            objects.push(object("projectcalico.org/v3", kind, namespace, "set", self.labels(), spec));
        }
        for workload in 0..3 {
            self.workload(workload, &mut objects);
        }
        for number in 0..2 + self.below(6) {
            let name = format!("{}{number}", self.pick(&["p", "p-", "q"]));
            objects.push(if self.one_in(4) { self.kubernetes_policy(&name) } else { self.calico_policy(&name) });
        }
        objects
    }

    fn workload(&mut self, workload: usize, objects: &mut Vec<Value>) {
        let (namespace, mut labels, account) = (self.pick(&NAMESPACES), self.labels(), self.pick(&["default", "s"]));
        let ports = json!([
            {"name": "web", "containerPort": self.pick(&[80, 81])},
            {"name": self.pick(&["dns", "other"]), "containerPort": 53, "protocol": "UDP"},
        ]);
        for replica in 0..1 + self.below(2) {
            let host = 1 + workload * 2 + replica;
            labels = if self.one_in(4) { self.labels() } else { labels };
            let spec = json!({"serviceAccountName": account, "containers": [{"ports": ports}]});
            let mut pod = object("v1", "Pod", Some(namespace), &format!("w{workload}-{replica}"), labels.clone(), spec);
            pod["metadata"]["ownerReferences"] =
                json!([{"kind": "StatefulSet", "name": format!("w{workload}"), "controller": true}]);
            pod["status"] = json!({"podIPs": [{"ip": format!("10.0.0.{host}")}, {"ip": format!("fd00::{host}")}]});
            objects.push(pod);
        }
    }

    fn calico_policy(&mut self, name: &str) -> Value {
        let is_global = self.one_in(2);
        let mut spec = json!({"tier": self.pick(&TIERS)});
        self.maybe(2, &mut spec, "selector", |random| random.pick(&SELECTORS).into());
        self.maybe(2, &mut spec, "order", |random| random.pick(&[-1.5, 10.0, 1000.0]).into());
        self.maybe(10, &mut spec, "serviceAccountSelector", |_| "role == 'r'".into());
        self.maybe(3, &mut spec, "types", |random| random.pick(&[json!(["Ingress"]), json!(["Ingress", "Egress"])]));
        for direction in ["ingress", "egress"] {
            spec[direction] = self.several(0, 4, |random| random.calico_rule(direction));
        }
        // Without `types`, what an empty direction means depends on the way into the cluster.
        if spec.get("types").is_none() {
            spec.as_object_mut().unwrap().retain(|_, value| *value != json!([]));
        }
        if is_global {
            self.maybe(3, &mut spec, "namespaceSelector", |random| random.pick(&NAMESPACE_SELECTORS).into());
            return object("projectcalico.org/v3", "GlobalNetworkPolicy", None, name, json!({}), spec);
        }
        object("projectcalico.org/v3", "NetworkPolicy", Some(self.pick(&NAMESPACES)), name, json!({}), spec)
    }

    fn calico_rule(&mut self, direction: &str) -> Value {
        let mut rule = json!({"action": self.pick(&["Allow", "Allow", "Allow", "Deny", "Deny", "Pass", "Log"])});
        let protocol = self.pick(&["", "", "TCP", "TCP", "UDP", "ICMP"]);
        match protocol {
            "" => self.maybe(5, &mut rule, "notProtocol", |random| random.pick(&[json!("UDP"), json!(6)])),
            _ => rule["protocol"] = protocol.into(),
        }
        if protocol == "ICMP" {
            let key = self.pick(&["icmp", "notICMP"]);
            rule[key] = self.pick(&[json!({"type": 8}), json!({"type": 13, "code": 4}), json!({"type": 13})]);
        }
        self.maybe(10, &mut rule, "ipVersion", |random| random.pick(&[4, 6]).into());
        let family = usize::from(self.one_in(4));
        let (own, peer) = if direction == "ingress" { ("destination", "source") } else { ("source", "destination") };
        rule[peer] = self.calico_side(family);
        rule[own] = if self.one_in(6) { self.calico_side(family) } else { json!({}) };

        let named = [json!("web"), json!("dns")];
        let all = [json!(80), json!(81), json!("53:80"), json!("1:65535"), json!("web"), json!("dns")];
        let choices: &[Value] = if matches!(protocol, "TCP" | "UDP") { &all } else { &named };
        for (side, key, chances) in [
            ("destination", "ports", 2),
            ("destination", "notPorts", 8),
            ("source", "ports", 12),
            ("source", "notPorts", 16),
        ] {
            let chances = if protocol.is_empty() { chances * 3 } else { chances };
            if protocol != "ICMP" {
                self.maybe(chances, &mut rule[side], key, |random| random.several(1, 2, |random| random.pick(choices)));
            }
        }
        rule
    }

    fn calico_side(&mut self, family: usize) -> Value {
        let mut side = json!({});
        self.maybe(3, &mut side, "selector", |random| random.pick(&SELECTORS).into());
        self.maybe(8, &mut side, "notSelector", |random| random.pick(&SELECTORS).into());
        self.maybe(5, &mut side, "namespaceSelector", |random| random.pick(&NAMESPACE_SELECTORS).into());
        self.maybe(16, &mut side, "namespaceSelector", |_| "global()".into());
        self.maybe(12, &mut side, "serviceAccounts", |random| {
            random.pick(&[json!({"names": ["s"]}), json!({"selector": "role == 'r'"})])
        });
        self.maybe(4, &mut side, "nets", |random| random.nets(family));
        self.maybe(8, &mut side, "notNets", |random| random.nets(family));
        side
    }

    fn kubernetes_policy(&mut self, name: &str) -> Value {
        let pods = [json!({}), json!({"matchLabels": {"app": "x"}}), json!({"matchLabels": {"role": "r"}})];
        let peers = [
            json!({"podSelector": self.pick(&pods)}),
            json!({"namespaceSelector": {}}),
            json!({"namespaceSelector": {"matchLabels": {"team": "t"}}, "podSelector": self.pick(&pods)}),
            json!({"ipBlock": {"cidr": "10.0.0.0/16", "except": ["10.0.0.4/30"]}}),
        ];
        let ports = [
            json!({"port": 80}),
            json!({"port": "web"}),
            json!({"protocol": "UDP"}),
            json!({"port": 53, "endPort": 80}),
        ];
        let mut spec = json!({"podSelector": self.pick(&pods)});
        for (direction, key) in [("ingress", "from"), ("egress", "to")] {
            let list = |random: &mut Self, choices: &[Value]| random.several(0, 2, |random| random.pick(choices));
            spec[direction] =
                self.several(0, 2, |random| json!({key: list(random, &peers), "ports": list(random, &ports)}));
        }
        object("networking.k8s.io/v1", "NetworkPolicy", Some(self.pick(&NAMESPACES)), name, json!({}), spec)
    }
}

fn object(api_version: &str, kind: &str, namespace: Option<&str>, name: &str, labels: Value, spec: Value) -> Value {
    let metadata = json!({"name": name, "namespace": namespace, "labels": labels});
    json!({"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec})
}

pub(crate) fn state_of(objects: &[Value]) -> State {
    let (mut state, mut reader) = (State::default(), Reader::default());
    for value in objects {
        state.put(reader.read(&Document::unwritten(value.clone())).unwrap());
        assert_eq!(reader.faults(), []);
    }
    state
}

pub(crate) fn pod_addresses(pod: &Value) -> Vec<IpAddr> {
    let listed = pod["status"]["podIPs"].as_array().into_iter().flatten();
    listed.map(|item| item["ip"].as_str().unwrap().parse().unwrap()).collect()
}
