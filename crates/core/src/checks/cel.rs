//! Holds the Rust rules to the CEL rules of Calico's CRDs.
//!
//! `cargo xtask schemas` keeps a hash of each CEL rule. When a release adds or changes one, a test here fails and names
//! the field. Read the rule in that release's CRD, write or mend its Rust twin, and enter the hash below.

use std::collections::BTreeMap;

use crate::calico::kind::Kind;
use crate::codes::Release;
use crate::schema::{Schema, Shape};

/// The code of each rule that mirrors CEL, with the hashes of the CEL rules that it mirrors.
const CLAIMS: &[(&str, &[&str])] = &[
    ("apply-on-forward-needed", &["cc861c910d86"]),
    ("budget-with-both-bounds", &["fb781c62905a"]),
    (
        "built-in-tier-changed",
        &["dfc09c9cc1d8", "20eb1aee249e", "e8079a51bf48", "4373a734c0d4", "4031826e8435", "633fa6336ddc"],
    ),
    ("cidr-host-bits", &["bba8d9f79d43"]),
    ("felix-scope", &["d14a2df085d1"]),
    ("filter-incomplete-match", &["ad9e3d99d75d", "f952aa58df62"]),
    ("filter-operations-on-reject", &["c775258fafeb"]),
    ("host-endpoint-incomplete", &["558cda64bd98", "cb2985d4ab0d"]),
    ("http-without-allow", &["c17f0f032277"]),
    ("http-without-tcp", &["90edd4ab4f99"]),
    ("icmp-code-without-type", &["7aaa2413f2e7"]),
    ("icmp-without-protocol", &["2983e3c0f7e1"]),
    ("icmp-wrong-ip-version", &["8a867d003241", "09fafc56522e", "e9865dec77a6", "0dc909370eca"]),
    ("invalid-route-tables", &["6acff3279fc9", "c19390d07548", "7307db4e0e25", "28b9b5eef606"]),
    ("load-balancer-pool", &["05c0464b22a2", "80842d70b752", "a9886dabf46a", "8b24b1310b28"]),
    ("mesh-setting-without-mesh", &["6efd50bfa1ce", "6cd47365e470"]),
    ("misplaced-global", &["4185d1c59d51", "31d2d302c7f2", "c33a918427b7", "b0ebcb3642ac"]),
    ("name-not-default", &["588be6149b28", "766469d30ce6", "37d1f0d40ad7"]),
    ("peer-as-number", &["0f3cafb209e9", "b7e9846fa13e"]),
    ("peer-fields-clash", &["3b797741260e", "4ce218a5295e", "86d3329a1caf", "420448ff9e88", "2a762e74e5a9"]),
    ("peer-gateway", &["dfcabaa6246c"]),
    ("pool-block-size", &["b76661e0e721"]),
    ("pool-ipv6-ipip", &["c77aebfddd64", "1a14f0e32aca"]),
    ("pool-link-local", &["c6c14f7989e8", "6da24184b6b8"]),
    ("pool-too-small", &["9fa5f190592f"]),
    ("pool-two-encapsulations", &["f3bd3b4455bd"]),
    ("pre-dnat-egress", &["ba84f2e7ac3a", "47cc81606d6a"]),
    ("pre-dnat-untracked", &["207de069031c"]),
    ("service-with-other-match", &["033b1887a086", "65ea8538a9e5", "9180261b61e7", "32475892e769", "77188b3bd4cb"]),
    ("service-without-name", &["5cdf6e1c250c"]),
    ("several-autodetection-methods", &["d23e11a8166b"]),
    ("tunnel-pool-for-namespaces", &["f2785f9ba32a"]),
    ("unused-communities", &["aa030e5976e0"]),
    ("wrong-address-family", &["3e8666479535", "e4e119d407a0", "563d5066b31c"]),
];

/// The rule that a pool's `cidr` and `blockSize` never change. It needs the live object, so it never runs on a create.
const ON_UPDATE_ONLY: &str = "f4f4adcfb233";

/// The hash of each CEL rule of a release, with one field that has it.
fn cel_rules(release: Release) -> BTreeMap<String, String> {
    fn collect(shape: &Shape, path: &str, found: &mut BTreeMap<String, String>) {
        found.extend(shape.cel_hashes.iter().map(|hash| (hash.clone(), path.to_owned())));
        shape.properties().for_each(|(name, inner)| collect(inner, &format!("{path}.{name}"), found));
        shape.items().into_iter().chain(shape.values()).for_each(|inner| collect(inner, &format!("{path}[]"), found));
    }
    let mut found = BTreeMap::new();
    for &kind in Kind::ALL {
        if let Some(schema) = Schema::of(release, kind) {
            collect(schema.root(), kind.name(), &mut found);
        }
    }
    found
}

#[test]
fn each_cel_rule_has_a_rust_rule_in_its_release() {
    let mut unclaimed = Vec::new();
    for release in Release::supported() {
        let holds = |code: &str| {
            super::engine::all()
                .map(|check| check.rule)
                .any(|rule| rule.code == code && rule.releases.contains(release))
        };
        for (hash, field) in cel_rules(release) {
            let is_claimed = CLAIMS.iter().any(|(code, hashes)| hashes.contains(&hash.as_str()) && holds(code));
            if !is_claimed && hash != ON_UPDATE_ONLY {
                unclaimed.push(format!("{release} {field}: {hash}"));
            }
        }
    }
    assert!(unclaimed.is_empty(), "no Rust rule claims these CEL rules: {unclaimed:#?}");
}

#[test]
fn each_claim_is_of_a_cel_rule_that_some_release_has() {
    let known: BTreeMap<String, String> = Release::supported().flat_map(cel_rules).collect();
    let claimed = CLAIMS.iter().flat_map(|(_, hashes)| *hashes).chain([&ON_UPDATE_ONLY]);
    let stale: Vec<_> = claimed.filter(|hash| !known.contains_key(**hash)).collect();
    assert!(stale.is_empty(), "no release has these CEL rules: {stale:?}");
}
