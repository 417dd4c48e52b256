//! No format of a diagnostic shows a secret, and neither ciphertext nor a tagged value is taken for the value.

use calicogen::{Overrides, report};
use serde_json::json;

use crate::{check, check_files, render};

const BASE: &str = "manifests:\n  pw:\n    apiVersion: v1\n    kind: Secret\n    metadata: {name: bgp, namespace: a}\n";

/// Asserts that no format of the diagnostics has `S3cret`. Returns whether one of them is an error.
#[track_caller]
fn assert_hidden(files: &[(&str, &str)]) -> bool {
    let checked = check_files(files, &Overrides::default());
    let found = &checked.diagnostics;
    let shown = [report::text(found, false), report::json(found), report::sarif(found), report::github(found)].concat();
    assert!(!shown.contains("S3cret"), "{files:?}\n{}", report::text(found, false));
    checked.has_errors()
}

#[test]
fn a_typo_in_a_secrets_data_shows_no_value() {
    let typos = [
        "router: !S3cret",
        "router: !S3cret [a]",
        "router: S3cret: Value",
        "router: S3cret\n      router: S3cret2",
        "router: *S3cret",
        "router: \"S3cret",
        "router: \"S3cret\"x",
        "router: \"\\S3cret\"",
        "router: @S3cret",
        "router: “S3cret”",
        "router: {S3cret}",
        "router: {S3cret: 1, S3cret: 2}",
        "router: {{ S3cret }}",
        "router: [S3cret]",
        "router: ${S3cret}",
        "router: ENC[PKCS7,S3cret]",
        "router:\u{a0}S3cret",
        "router:S3cret",
        "- router: S3cret",
        "{router:S3cret}",
        "a: b\n\trouter: S3cret",
        "a: b\n  router: S3cret",
        "a: b\nrouter: S3cret",
        "a: b\n<<<<<<< HEAD\n      router: S3cret\n    type: Opaque\n=======\n      router: S3cret\n>>>>>>> b",
    ];
    for key in ["stringData", "data"] {
        for typo in typos {
            let data = format!("    {key}:\n      {typo}\n");
            assert!(assert_hidden(&[("in.yml", &format!("{BASE}{data}"))]), "{data}");
            assert!(
                assert_hidden(&[("base.yml", BASE), ("more.yml", &format!("manifests:\n  pw:\n{data}"))]),
                "{data}"
            );
        }
    }
}

/// Drops, doubles or replaces each character around the value in turn.
#[test]
fn no_single_typo_shows_a_value() {
    let block = format!("{BASE}    stringData:\n      router: S3cret\n    type: Opaque\ntiers: {{a: {{order: x}}}}\n");
    let manifest = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: a\nstringData:\n  router: S3cret\n";
    let flow = "manifests:\n- {apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {router: S3cret}}\n";
    let password = "bgp_peers:\n  a:\n    peer_ip: 192.0.2.1\n    as_number: 1\n    password: S3cret\n";
    for text in [&block, manifest, flow, password] {
        let value = text.find("S3cret").unwrap();
        for at in (0..text.len()).filter(|at| !(value..value + 6).contains(at)) {
            // A key that is broken in two is no longer known for a password's.
            let in_password = text.find("password").is_some_and(|key| (key..key + 8).contains(&at));
            for instead in ["", "x", "\t", "\"", ": ", "!"].into_iter().take(if in_password { 2 } else { 6 }) {
                assert_hidden(&[("in.yml", &format!("{}{instead}{}", &text[..at], &text[at + 1..]))]);
            }
        }
    }
}

#[test]
fn a_password_in_place_of_its_reference_is_not_shown() {
    for value in ["S3cret", "!S3cret", "\n      S3cret", "|\n      S3cret", "{value: S3cret}", "\n      value: S3cret"]
    {
        let peer = format!("bgp_peers:\n  a:\n    peer_ip: 192.0.2.1\n    password: {value}\n");
        assert!(assert_hidden(&[("in.yml", &peer)]));
    }
}

#[test]
fn lines_beside_a_secret_keep_their_excerpts() {
    let config = "manifests:\n- apiVersion: v1\n  kind: ConfigMap\n  metadata: {name: a}\n  data:\n    a: [b]\n";
    let reference = "bgp_peers:\n  a:\n    password:\n      secret_key_ref:\n        nam: a\n";
    for text in [&format!("{BASE}    stringData: {{a: b}}\ntiers:\n  a: {{order: first}}\n"), config, reference] {
        let found = check(text).diagnostics;
        assert!(!found.is_empty() && found.iter().all(|found| found.excerpt.is_some()), "{found:#?}");
    }
}

#[test]
fn ciphertext_is_never_the_value() {
    let secret = |value: &str| {
        let data = json!({"router": value});
        json!({"manifests": [{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a"}, "stringData": data}]})
    };
    let encrypted = [
        "ENC[PKCS7,MIIBeQYJ+/==]",
        "ENC[PKCS7,MIIB\n  eQYJ]\n",
        "admin:ENC[GPG,hQEMA]",
        "ENC[AES256_GCM,data:p673w==,iv:YY=,tag:A=,type:str]",
        "$ANSIBLE_VAULT;1.1;AES256\n6231\n",
    ];
    for value in encrypted {
        assert_eq!(check(&secret(value).to_string()).diagnostics[0].code, "encrypted-value", "{value}");
        let request = json!({"protocol": 1, "op": "render", "inventory": secret(value)});
        assert!(calicogen::protocol::call(&request.to_string()).contains("encrypted-value"));
    }
    for value in ["FENC[0]", "ENC[", "a file\nwith: ENC[PKCS7,MIIB]\n"] {
        assert_eq!(render(&secret(value).to_string())[0]["stringData"]["router"], value);
    }
    let spec = "hosts: {a: {address: 10.90.0.11, slot: 0}}\nnetworks: {b: {cidr: 192.168.3.0/24, slots: 8}}\n\
                ingress: {vip: 10.90.0.5/24, password: 'ENC[PKCS7,MIIB]'}\n";
    assert_eq!(calicogen::nomad::read("spec.yml", spec.into()).unwrap_err()[0].code, "encrypted-value");
}

#[test]
fn a_tag_on_a_list_or_a_map_is_an_error() {
    let inventory =
        "global_network_policies:\n  p:\n    ingress:\n    - {action: Allow, protocol: TCP, destination: WHAT}\n";
    let manifest = "apiVersion: projectcalico.org/v3\nkind: GlobalNetworkPolicy\nmetadata: {name: p}\n\
                    spec:\n  ingress:\n  - {action: Allow, protocol: TCP, destination: WHAT}\n";
    for text in [inventory, manifest] {
        for tagged in ["{ports: !not [22]}", "!reference {ports: [22]}", "{ports: ! [22]}", "{ports: !!set [22]}"] {
            let found = check(&text.replace("WHAT", tagged)).diagnostics;
            assert!(found.iter().any(|found| found.code == "yaml-tag" && found.is_error()), "{tagged}");
        }
        assert_eq!(
            render(&text.replace("WHAT", "!!map {ports: !!seq [22]}")),
            render(&text.replace("WHAT", "{ports: [22]}"))
        );
    }
    assert!(check(&format!("{BASE}    stringData: {{a: !!binary aGk=}}\n")).has_errors());
}
