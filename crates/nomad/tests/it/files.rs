//! The stored format, and the files that follow from it.

use calicogen_nomad::render::Program;
use serde_json::{Value, json};

use crate::{file, files, read};

const STORED: &str = include_str!("../fixtures/stored.yml");

#[test]
fn the_stored_format_keeps_its_meaning() {
    let checked = read(STORED);
    assert_eq!(checked.warnings, []);
    let expected: Value = serde_json::from_str(include_str!("../fixtures/stored.expected.json")).unwrap();
    for (name, networks) in expected.as_object().unwrap() {
        let found = checked.host(name).unwrap().endpoints.into_iter().map(|end| {
            let range = end.containers.map(|(_, slice)| [slice.first, slice.last]);
            let facts = json!({"vni": end.network.vni, "device": end.device(), "uplink": end.uplink,
                               "address": end.address, "range": range, "peers": end.peers});
            (end.network.name.clone(), facts)
        });
        assert_eq!(found.collect::<Value>(), *networks, "{name}");
    }
    let site = &checked.site;
    assert_eq!((site.container_mtu(), site.port, site.ingress.as_ref().unwrap().router_id), (8950, 8472, 7));
    assert_eq!((&*site.firewall.order.drop, &*site.repair_interval), ("100", "30 s"));
}

#[test]
fn the_hosts_copy_of_the_spec_gives_the_same_files_without_a_warning() {
    let checked =
        read("hosts: {b: {address: 10.0.0.2}, a: {address: 10.0.0.1}}\nnetworks: {'on': {cidr: 10.1.0.0/24}}");
    let copy = read(&file(&checked, "b", "nomad.yml"));
    assert_eq!(copy.warnings, []);
    assert_eq!(files(&copy, "b"), files(&checked, "b"));
}

#[test]
fn the_password_is_only_in_a_secret_file() {
    let checked = read(STORED);
    let all = [files(&checked, "nomad01"), files(&checked, "ingress01")].concat();
    let with_password: Vec<_> = all.iter().filter(|file| file.content.contains("hunter2")).collect();
    assert_eq!(
        with_password.iter().map(|file| (&*file.path, file.secret)).collect::<Vec<_>>(),
        [("/etc/keepalived/keepalived.conf", true)]
    );
}

#[test]
fn the_first_ingress_host_by_name_is_preferred_and_options_replace_settings() {
    let spec = "hosts: {}\nnetworks: {}\ningress:\n  vip: 10.0.0.9\n  hosts: {b: {address: 10.0.0.2}, a: {address: 10.0.0.1}}\n";
    let (first, second) = (file(&read(spec), "a", "keepalived.conf"), file(&read(spec), "b", "keepalived.conf"));
    assert!(first.contains("priority 100\n") && first.contains("state MASTER") && first.contains("router_id 214\n"));
    assert!(second.contains("priority 99\n") && second.contains("state BACKUP"));

    let changed = file(&read(&format!("{spec}  options: {{priority: 50, nopreempt: true}}")), "a", "keepalived.conf");
    assert!(
        changed.contains("priority 50\n") && changed.contains("    nopreempt\n") && changed.contains("state BACKUP")
    );
    assert!(!changed.contains("priority 100"));
}

#[test]
fn a_program_path_that_a_unit_would_misread_is_refused() {
    for path in ["calicogen", "/opt/my tools/calicogen", "/opt/%i/calicogen", "/a\"b"] {
        assert!(path.parse::<Program>().is_err(), "{path}");
    }
}

#[test]
fn a_list_of_specs_merges_in_order_and_a_null_sets_nothing() {
    let overlay = json!({"mtu": null, "ingress": {"password": "secret"}, "networks": {"db": {"hosts": ["nomad01"]}}});
    let site = calicogen_nomad::from_value(&json!([STORED, null, overlay])).unwrap().site;
    assert_eq!((site.mtu, site.ingress.unwrap().password.as_deref()), (9000, Some("secret")));
    assert_eq!(site.networks[0].members.keys().collect::<Vec<_>>(), ["nomad01"]);
    assert_eq!(site.firewall.order.jump, "090");
}

#[test]
fn a_part_in_text_need_not_be_whole_and_keeps_its_lines() {
    let site = calicogen_nomad::from_value(&json!([STORED, "ingress: {password: 0123}\nmtu:"])).unwrap().site;
    assert_eq!((site.mtu, site.ingress.unwrap().password.as_deref()), (9000, Some("0123")));

    let faults = calicogen_nomad::from_value(&json!(["hosts:\n  a: {address: nowhere}", {"mtu": 9000}])).unwrap_err();
    assert_eq!((faults[0].path.as_deref(), faults[0].line), (Some("hosts.a.address"), Some(2)));
}

#[test]
fn a_host_of_nothing_but_nulls_is_not_dropped() {
    let faults = calicogen_nomad::from_value(&json!([STORED, {"hosts": {"new": {"address": null}}}])).unwrap_err();
    assert_eq!((faults[0].path.as_deref(), &*faults[0].message), (Some("hosts.new"), "the key `address` is missing"));
}

#[test]
fn a_conflist_has_the_nearest_cni_version_that_its_plugins_speak() {
    for (plugins, asked, written, warnings) in [
        ("1.4.0", "0.3.1", "0.4.0", 1),
        ("1.5.1", "1.1.0", "1.0.0", 1),
        ("1.6.0", "1.1.0", "1.1.0", 0),
        ("1.10.0", "1.1.0", "1.1.0", 0),
        ("1.0.1", "1.0.0", "1.0.0", 0),
        ("1.0.0", "1.0.0", "0.4.0", 1),
        ("0.9.1", "0.4.0", "0.4.0", 0),
        ("0.9.1", "null", "0.4.0", 0),
    ] {
        let checked = read(&format!(
            "hosts: {{a: {{address: 10.0.0.1, slot: 0}}}}\nplugins: {{version: {plugins}}}\n\
             networks: {{web: {{cidr: 10.1.0.0/24, slots: 4, cni_proto_version: {asked}}}}}"
        ));
        let conflist: Value = serde_json::from_str(&file(&checked, "a", "web.conflist")).unwrap();
        assert_eq!((&conflist["cniVersion"], checked.warnings.len()), (&json!(written), warnings), "{plugins} {asked}");
    }
}
