//! `calico::normalize` against the schemas of every release, and on the spellings that Calico's programs were seen to use.

use std::collections::BTreeSet;

use calicogen_core::calico::normalize;
use calicogen_core::calico::releases::release_of_felix_crd;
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
    let kinds = Kind::OF_CALICO.iter();
    let of_kind = |&kind| {
        Release::supported().filter_map(move |release| Some((release, kind, Schema::of(release, kind)?.spec())))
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
fn the_table_of_kinds_lists_the_sets_of_the_crds() {
    fn collect<'s>(key: &'s str, shape: &'s Shape, sets: &mut BTreeSet<&'s str>) {
        sets.extend((shape.list_type.as_deref() == Some("set") && key != "profiles").then_some(key));
        shape.properties().for_each(|(key, inner)| collect(key, inner, sets));
        shape.items().into_iter().for_each(|items| collect(key, items, sets));
    }
    for &kind in Kind::OF_CALICO {
        let mut declared = BTreeSet::new();
        Schema::starting_with(Release::NEWEST, kind).for_each(|schema| collect("spec", schema.spec(), &mut declared));
        assert_eq!(BTreeSet::from_iter(kind.row().sets.iter().copied()), declared, "{kind}");
    }
}

#[test]
fn the_table_of_kinds_lists_the_selectors_of_the_crds() {
    for &kind in Kind::OF_CALICO {
        let fields = Schema::starting_with(Release::NEWEST, kind).flat_map(|schema| schema.spec().properties());
        let texts = fields.filter(|(_, shape)| shape.properties().next().is_none()).map(|(key, _)| key);
        let declared: BTreeSet<&str> = texts.filter(|key| key.to_lowercase().ends_with("selector")).collect();
        assert_eq!(BTreeSet::from_iter(kind.row().selectors.iter().copied()), declared, "{kind}");
    }
}

#[test]
fn the_felix_crd_of_each_release_tells_that_release() {
    for release in Release::supported() {
        let felix = Schema::of(release, Kind::FelixConfiguration).unwrap().spec();
        assert_eq!(release_of_felix_crd(|field| felix.property(field).is_some()), release);
    }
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
