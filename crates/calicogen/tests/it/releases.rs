//! What a release lacks, and releases newer than ours.

use calicogen::{Release, explain};

use crate::{check, render};

#[track_caller]
fn message(text: &str) -> String {
    let found = check(text).diagnostics;
    found.into_iter().find(calicogen::Diagnostic::is_error).unwrap().message
}

#[test]
fn says_which_releases_have_it() {
    assert_eq!(
        message("version: 3.32\ninstallation: {cni: {spec_version: Auto}}"),
        "Calico 3.32 has no field `spec_version` here; Calico 3.31 and 3.33 have it"
    );
    assert_eq!(
        message("felix_configurations: {default: {iptables_lock_timeout: 10s}}"),
        "Calico 3.33 has no field `iptables_lock_timeout` here; Calico 3.29, 3.30 and 3.31 have it"
    );
    assert_eq!(
        message("version: v3.30.2\ninstallation: {kubernetes_provider: Kind}"),
        "Calico 3.30 has no value `Kind` for `kubernetes_provider`; Calico 3.31, 3.32 and 3.33 have it"
    );
    assert_eq!(
        message("version: 3.29\ngoldmane: true"),
        "Calico 3.29 has no Goldmane; Calico 3.30, 3.31, 3.32 and 3.33 have it"
    );
}

#[test]
fn a_newer_release_keeps_unknown_fields_and_warns() {
    let text = "version: 3.40\ninstallation: {warp_drive: Enabled, spec: {shields: 3}}";
    let codes: Vec<_> = check(text).diagnostics.iter().map(|found| found.code).collect();
    assert!(codes.starts_with(&["newer-release"]) && codes.contains(&"unknown-field"), "{codes:?}");
    assert_eq!(render(text)[0]["spec"], serde_json::json!({"shields": 3, "warpDrive": "Enabled"}));
}

#[test]
fn an_older_release_is_checked_as_the_oldest() {
    let checked = check("version: 3.28");
    assert_eq!(checked.diagnostics.iter().map(|found| found.code).collect::<Vec<_>>(), ["older-release"]);
    assert_eq!(checked.project.release(), Release::V3_29);
}

#[test]
fn explains_a_field_in_either_spelling() {
    let page = explain::topic("Installation.spec.calicoNetwork.ipPools[0].encapsulation", Release::NEWEST).unwrap();
    assert!(page.contains("installation.calico_network.ip_pools[].encapsulation") && page.contains("VXLANCrossSubnet"));
    assert_eq!(explain::topic("installation.calico_network.ip_pools.encapsulation", Release::NEWEST).unwrap(), page);
    assert!(explain::topic("Installation.cni.binDir", Release::V3_30).unwrap().contains("not in 3.30"));
    assert!(page.contains("/reference/installation/api#installation\n"), "{page}");
    assert!(explain::topic("BGPConfiguration", Release::NEWEST).unwrap().contains("/reference/resources/bgpconfig\n"));
    let unknown = explain::topic("Tier.ordr", Release::NEWEST).unwrap_err();
    assert_eq!(unknown.to_string(), "Tier.spec has no field `ordr`; did you mean `order`?");
}
