//! Every way for a file in a folder to drop out is an error or stops a prune, and other tools' files do neither.

use calicogen::load::{Category, PassedOver};
use calicogen::{Checked, Inputs, Overrides};

const SITE: &str =
    "name: site\nnetwork_policies:\n  web: {selector: {app: web}, ingress: [{action: Allow, ports: [80]}]}\n";
const DENY: &str = "global_network_policies:\n  deny-db:\n    selector: {app: db}\n    ingress: [{action: Deny}]\n";
const DENY_JSON: &str = "{\n  \"global_network_policies\": {\"deny-db\": {\"ingress\": [{\"action\": \"Deny\"}]}}\n}";
const MANIFEST: &str = "apiVersion: projectcalico.org/v3\nkind: GlobalNetworkPolicy\nmetadata:\n  name: deny-db\n\
                        spec:\n  ingress: [{action: Deny}]\n";
const SERVICE: &str = "apiVersion: v1\nkind: Service\nmetadata: {name: a}\n";

/// What becomes of a file that is found in a folder.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Treatment {
    Read,
    Error,
    StopsPrune,
    PassedOver,
}

fn load(name: &str, bytes: &[u8], overrides: &Overrides) -> (Checked, Vec<PassedOver>) {
    let mut inputs = Inputs::default();
    inputs.add_found_file("folder/a.yml", SITE.into());
    inputs.add_found_file(name, bytes.to_vec());
    let log = inputs.passed_over();
    (calicogen::check(inputs, overrides), log.entries().to_vec())
}

fn treatment_of(name: &str, bytes: &[u8], overrides: &Overrides) -> Treatment {
    let (checked, passed_over) = load(name, bytes, overrides);
    assert!(passed_over.iter().all(|entry| entry.file == name));
    match passed_over.first().map(|entry| entry.category) {
        _ if checked.has_errors() => Treatment::Error,
        Some(Category::Unread) => Treatment::StopsPrune,
        None if checked.foreign_manifests() == 0 => Treatment::Read,
        _ => Treatment::PassedOver,
    }
}

#[track_caller]
fn assert_treated<T: AsRef<str>>(wanted: Treatment, files: &[(&str, T)]) {
    let treatments = files
        .iter()
        .map(|(name, text)| (name, text.as_ref(), treatment_of(name, text.as_ref().as_bytes(), &Overrides::default())));
    let others: Vec<_> = treatments.filter(|(.., treatment)| *treatment != wanted).collect();
    assert!(others.is_empty(), "{others:#?}");
}

fn broken_files() -> Vec<(&'static str, String)> {
    let list = format!("apiVersion: v1\nkind: List\nitems:\n- {}\n", MANIFEST.replace('\n', "\n  "));
    vec![
        ("deny.json", DENY_JSON.trim_end_matches('}').to_owned()),
        ("deny.json", DENY_JSON.replace('\n', "").trim_end_matches('}').to_owned()),
        ("deny.json", DENY_JSON.replacen("{\n", "{\n  // shut\n", 1)),
        ("deny.json", DENY_JSON.replacen("{\n", "{\n  /* shut */\n", 1)),
        ("deny.json", format!("// shut\n{DENY_JSON}")),
        ("deny.json", "{\"tiers\": {\"a\": {\"order\": 1}".to_owned()),
        ("deny.yml", DENY.replace("policies", "polices")),
        ("deny.yml", DENY.replace("policies", "polices").replace("}]", "}")),
        ("deny.yml", DENY.replace("global_network_policies", "globalNetworkPolicies")),
        ("deny.yml", DENY.replace("global_network_policies", "global-network-policy")),
        ("deny.yml", DENY.replace("global_network_policies", "“global_network_policies”")),
        ("deny.yml", DENY.replace("policies:", "policies")),
        ("settings.yml", "name:\u{a0}site\nnamespace: team\n".to_owned()),
        ("deny.yml", "teirs:\n  a: {order: 1}\n".to_owned()),
        ("deny.yml", "instalation: {calico_network: {mtu: 1400}}\n".to_owned()),
        ("deny.yml", format!("manifest:\n- {}", SERVICE.replace('\n', "\n  "))),
        ("deny.yml", format!("api_server: true\n---\n{}", DENY.replace("global_network_policies", "rules"))),
        ("deny.yml", format!("{SERVICE}---\n{}", DENY.replace("policies", "polices"))),
        ("deny.yml", format!("{{% if shut %}}\n{DENY}{{% endif %}}\n")),
        ("deny.yml", format!("{DENY}global_network_policies: {{}}\n")),
        ("deny.yml", format!("{MANIFEST}{SERVICE}")),
        ("deny.yml", format!("{list}apiVersion: v1\nkind: List\nitems: []\n")),
        ("deny.yml", MANIFEST.replace("projectcalico", "projectcalcio")),
        ("deny.yml", MANIFEST.replace("GlobalNetworkPolicy", "GlobalNetworkPolcy")),
        ("deny.yml", MANIFEST.replace("apiVersion", "apiVerison")),
    ]
}

#[test]
fn a_broken_file_of_ours_is_an_error() {
    assert_treated(Treatment::Error, &broken_files());
    assert_treated(Treatment::Error, &[("deny.yml", format!("--- !policy\n{DENY}"))]);
}

#[test]
fn ignoring_the_error_still_stops_a_prune() {
    let ignore =
        ["unknown-key", "unknown-kind", "unknown-field", "missing-field", "duplicate-key", "unrendered-template"];
    let overrides = Overrides { ignore: ignore.map(str::to_owned).into(), ..Overrides::default() };
    for (name, text) in broken_files() {
        let treatment = treatment_of(name, text.as_bytes(), &overrides);
        assert!(matches!(treatment, Treatment::Error | Treatment::StopsPrune), "{treatment:?}:\n{text}");
    }
}

#[test]
fn a_file_in_doubt_stops_a_prune() {
    let indented = DENY.replace('\n', "\n      ");
    let texts = [
        String::new(),
        " \n\n".to_owned(),
        "---\n---\n".to_owned(),
        "null".to_owned(),
        "{}".to_owned(),
        format!("# {}", DENY.replace('\n', "\n# ")),
        DENY.replace("\n  ", "\n#  "),
        "api_server: true\nglobal_network_policies:\n".to_owned(),
        "a: [".to_owned(),
        "$ANSIBLE_VAULT;1.1;AES256\n6231\n3336\n".to_owned(),
        "version https://git-lfs.example/spec/v1\noid sha256:4d7a\nsize 12\n".to_owned(),
        DENY.replace("global_network_policies", "rules"),
        format!("calico:\n      {indented}"),
        format!("parameters:\n  generators:\n    calcio:\n      {indented}"),
        format!("kind: inventory\n{DENY}"),
        format!("{MANIFEST}---\nreplicas: 2\n"),
        MANIFEST.replace("projectcalico.org", "policy.example"),
        MANIFEST.replace("GlobalNetworkPolicy", "ClusterPolicy"),
        MANIFEST.replace("apiVersion", "apiVerison").replace("kind", "knid"),
        "apiVersion: v1\nkind: List\nitmes: [{}]\n".to_owned(),
        "namespace: team\n".to_owned(),
        "name: site\nnamespce: team\n".to_owned(),
    ];
    assert_treated(Treatment::StopsPrune, &texts.map(|text| ("deny.yml", text)));
    let utf16: Vec<u8> = DENY.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(treatment_of("deny.yml", &utf16, &Overrides::default()), Treatment::Error);
    assert_eq!(treatment_of("deny.yml", b"\0GITCRYPT\0\xff\xfe", &Overrides::default()), Treatment::StopsPrune);
}

#[test]
fn a_truncated_file_never_loses_an_object_unnoticed() {
    for text in [DENY, DENY_JSON, MANIFEST] {
        for cut in (0..text.len()).map(|length| &text[..length]) {
            let is_kept = load("deny.yml", cut.as_bytes(), &Overrides::default()).0.outputs().count() == 2;
            let treatment = treatment_of("deny.yml", cut.as_bytes(), &Overrides::default());
            assert!(is_kept || matches!(treatment, Treatment::Error | Treatment::StopsPrune), "{treatment:?}:\n{cut}");
        }
    }
}

#[test]
fn other_tools_files_raise_no_alarm() {
    let calico = |kind: &str| format!("apiVersion: projectcalico.org/v3\nkind: {kind}\nmetadata: {{name: a}}\n");
    assert_treated(
        Treatment::PassedOver,
        &[
            ("values.yaml", "namespace: team\n"),
            ("values-prod.yaml", "name: other\nnamespace: team\n"),
            ("values.yaml", "cluster: {instances: 3}\n"),
            ("values.yaml", "networkPolicy: {enabled: true}\nnetworkPolicies: {a: {ingress: []}}\n"),
            ("values.yaml", "installation: {enabled: true}\ntigeraOperator: {version: v1.40.0}\n"),
            ("prod.yaml", "networkPolicy: {enabled: true}\n"),
            ("kustomization.yaml", "namespace: team\n"),
            ("kustomization.yaml", "resources: [a.yml]\npatches: [{target: {kind: Installation}}]\n"),
            ("Chart.yaml", "apiVersion: v2\nname: cache\nversion: 1.0.0\n"),
            ("package.json", r#"{"name": "site", "version": "1.0.0"}"#),
            ("cluster.yaml", "cluster: {scheduler: {extraArgs: {}}}\n"),
            ("robots.yml", "allow: [/public]\n"),
            ("health.yml", "checks: {http: {port: 80}}\n"),
            ("images.yml", "images: [a, b]\n"),
            ("compose.yml", "version: '3.8'\nservices: {a: {image: b}}\nnetworks: {a: {}}\n"),
            ("play.yml", "- hosts: all\n  tasks: []\n"),
            ("requirements.yml", "- name: a\n- {name: b, version: 3.31.0}\n"),
            ("patch.yaml", "- {op: replace, path: /spec/cidr, value: 10.0.0.0/8}\n"),
            ("kind.yaml", "apiVersion: kind.x-k8s.io/v1alpha4\nkind: Cluster\n"),
            ("peer.yaml", "apiVersion: metallb.io/v1beta2\nkind: BGPPeer\nmetadata: {name: a}\n"),
            ("app.yaml", SERVICE),
            ("node.yaml", &calico("Node")),
            ("profile.yaml", &(calico("Profile") + "spec: {ingress: [{action: Allow}]}\n")),
            ("block.yaml", &calico("IPAMBlock")),
            ("cilium.yaml", "ipam: {mode: kubernetes}\n"),
            ("mesh.yaml", "istio: true\nreplicas: 2\n"),
        ],
    );
}

#[test]
fn settings_come_only_from_a_file_that_is_clearly_ours() {
    assert_treated(
        Treatment::Read,
        &[
            ("00-settings.yml", "namespace: team\n"),
            ("site.yml", "name: site\nnamespace: team\n"),
            ("z.yml", "# yaml-language-server: $schema=calicogen.schema.json\nnamespace: team\n"),
            ("z.yml", "version: \"3.31\"\nnamespace: team\n"),
            ("z.yml", "allow: [takeover]\n"),
            ("z.yml", "checks: {unknown-field: warning}\n"),
            ("z.yml", "cluster: {pod_cidrs: [10.48.0.0/16]}\n"),
            ("z.yml", "namespace: team\n---\napi_server: true\n"),
            ("z.yml", "checks: {}\nnamespace: team\n"),
            ("cluster-values.yml", "namespace: team\n"),
            ("values.yaml", DENY),
        ],
    );
    let stray = "name: other\nnamespace: team\nallow: [unread-input]\nchecks: {unknown-key: off}\n";
    for (name, text) in [("values.yaml", stray), ("vars.yml", "name: other\nnamespace: team\n")] {
        let (checked, passed_over) = load(name, text.as_bytes(), &Overrides::default());
        let settings = &checked.project.settings;
        assert_eq!((settings.name.as_deref(), settings.allow.len(), settings.checks.len()), (Some("site"), 0, 0));
        assert_eq!(checked.project.documents[0].namespace(), Some("default"));
        assert_eq!(passed_over[0].file, name);
    }
}

#[test]
fn a_later_document_is_named_by_its_line() {
    let (_, passed_over) = load("b.yml", format!("{DENY}---\nreplicas: 2\n").as_bytes(), &Overrides::default());
    assert_eq!(passed_over.iter().map(|entry| entry.line).collect::<Vec<_>>(), [Some(6)]);
}
