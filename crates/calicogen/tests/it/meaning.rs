//! `calico::normalize` against the schemas of every release, and on the spellings that Calico's programs were seen to use.

use calicogen_core::calico::{is_unordered, normalize};
use calicogen_core::schema::{Schema, Shape};
use calicogen_core::{Kind, Release};
use serde_json::{Value, json};

use crate::yaml;

fn normal(kind: &str, spec: Value, release: Release) -> Value {
    let mut object = json!({"kind": kind, "spec": spec});
    normalize(&mut object, release);
    object
}

fn schemas() -> impl Iterator<Item = (Release, Kind, &'static Shape)> {
    let kinds = Kind::ALL.iter().filter(|kind| !kind.is_operator());
    let of_kind = |&kind| {
        Release::ALL.into_iter().filter_map(move |release| Some((release, kind, Schema::of(release, kind)?.spec())))
    };
    kinds.flat_map(of_kind)
}

#[test]
fn every_default_of_a_crd_means_the_same_as_no_value() {
    let mut defaults = 0;
    for (release, kind, spec) in schemas() {
        for (key, default) in spec.properties().filter_map(|(key, shape)| Some((key, shape.default.as_ref()?))) {
            defaults += 1;
            let [spelled, absent] = [json!({key: default}), json!({})].map(|spec| normal(kind.name(), spec, release));
            assert_eq!(spelled, absent, "{release} {kind}.{key}");
        }
    }
    assert!(defaults > 20);
}

#[test]
fn every_duration_is_compared_by_its_length() {
    let mut durations = 0;
    for (release, kind, spec) in schemas() {
        let is_duration = |shape: &Shape| {
            shape.keywords.get("pattern").is_some_and(|pattern| pattern.to_string().contains("ms|s|m|h"))
        };
        for (key, _) in spec.properties().filter(|(_, shape)| is_duration(shape)) {
            durations += 1;
            let [long, short, other] =
                ["1m30s", "90s", "91s"].map(|text| normal(kind.name(), json!({key: text}), release));
            assert!(long == short && long != other, "{release} {kind}.{key}");
        }
    }
    assert!(durations > 50);
}

#[test]
fn every_set_of_a_crd_is_unordered_but_the_profiles() {
    fn visit(key: &str, shape: &Shape) {
        assert!(shape.list_type.as_deref() != Some("set") || is_unordered(key) || key == "profiles", "{key}");
        shape.properties().for_each(|(key, inner)| visit(key, inner));
        shape.items().into_iter().for_each(|items| visit(key, items));
    }
    schemas().for_each(|(_, _, spec)| visit("spec", spec));
}

#[test]
fn spellings_that_mean_the_same_and_those_that_do_not() {
    for (kind, one, other, is_same) in [
        ("IPPool", "{cidr: 'fd00:48:0:0::/64'}", "{cidr: 'fd00:48::/64', blockSize: 122, natOutgoing: false}", true),
        ("IPPool", "{cidr: 10.0.0.0/16}", "{cidr: 10.0.0.0/16, blockSize: 122}", false),
        ("Tier", "{}", "{order: 1000000.0, defaultAction: Deny}", true),
        ("Tier", "{}", "{order: 0}", false),
        ("GlobalNetworkSet", "{nets: [192.0.2.1, '::/0']}", "{nets: ['::/0', 192.0.2.1/32]}", true),
        ("HostEndpoint", "{profiles: [a, b]}", "{profiles: [b, a]}", false),
        ("BGPPeer", "{filters: [a, b]}", "{filters: [b, a]}", false),
        ("BGPPeer", "{maxRestartTime: 120s, keepOriginalNextHop: false}", "{maxRestartTime: 2m0s}", true),
        ("BGPPeer", "{numAllowedLocalASNumbers: 0}", "{}", false),
        ("BGPConfiguration", "{nodeToNodeMeshEnabled: false}", "{}", false),
        ("FelixConfiguration", "{bpfLogLevel: ''}", "{}", true),
        ("FelixConfiguration", "{failsafeInboundHostPorts: []}", "{}", false),
        (
            "NetworkPolicy",
            "{ingress: [{protocol: '6', source: {ports: ['80:80']}}]}",
            "{ingress: [{protocol: 6, source: {ports: [80]}, destination: {}}]}",
            true,
        ),
        ("NetworkPolicy", "{ingress: [{source: {serviceAccounts: {}}}]}", "{ingress: [{}]}", false),
        (
            "StagedKubernetesNetworkPolicy",
            "{ingress: [{from: [{podSelector: {}}]}]}",
            "{ingress: [{from: [{}]}]}",
            false,
        ),
        ("StagedKubernetesNetworkPolicy", "{podSelector: {matchLabels: {a: ''}}}", "{podSelector: {}}", false),
    ] {
        let [first, second] = [one, other].map(|spec| normal(kind, yaml(spec), Release::NEWEST));
        assert_eq!(first == second, is_same, "{kind}: {one} and {other}");
    }
}
