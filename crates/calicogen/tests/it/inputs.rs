//! Files as people have them: lists, dumps from a cluster, folders, and whatever editors do to text.

use calicogen::{Checked, Inputs, Overrides};

use crate::{check, check_bytes, render, yaml};

const TIER: &str = "apiVersion: projectcalico.org/v3\nkind: Tier\nmetadata: {name: security}\nspec: {order: 200}\n";
const INVENTORY: &str = "tiers:\n  security:\n    annotations: {owner: Zoë 安全}\n    order: 200\n";

fn in_folder(files: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Checked {
    let mut inputs = Inputs::default();
    files.iter().for_each(|(name, content)| inputs.add_found_file(name.as_ref(), content.as_ref().to_vec()));
    calicogen::check(inputs, &Overrides::default())
}

/// The only finding, as `LINE CODE: MESSAGE`.
#[track_caller]
fn only_finding(text: &str) -> String {
    let found = check(text).diagnostics;
    assert_eq!(found.len(), 1, "{found:#?}");
    format!("{} {}: {}", found[0].line.unwrap(), found[0].code, found[0].message)
}

#[test]
fn every_ordinary_form_gives_the_same_documents() {
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect::<Vec<u8>>()
    };
    for text in [INVENTORY, &check(INVENTORY).to_yaml()] {
        let crlf = text.replace('\n', "\r\n");
        let json = serde_json::to_string_pretty(&yaml(text)).unwrap();
        let forms = [
            format!("\u{feff}{text}").into_bytes(),
            crlf.clone().into_bytes(),
            text.replace('\n', "\r").into_bytes(),
            utf16(&crlf, u16::to_le_bytes),
            utf16(text, u16::to_be_bytes),
            format!("# heading\n---\n---\n# nothing\n---\n{text}...\n---\n").into_bytes(),
            text.replace('\n', "  # remark\n").into_bytes(),
            text.trim_end().into(),
            json.replace("  ", "\t").into_bytes(),
            json.replace('ë', "\\u00eb").into_bytes(),
            yaml(text).to_string().into_bytes(),
        ];
        for form in forms {
            let checked = check_bytes(form.clone());
            assert_eq!(checked.diagnostics, [], "{}", String::from_utf8_lossy(&form));
            assert_eq!(checked.outputs().map(|document| document.value.clone()).collect::<Vec<_>>(), render(INVENTORY));
        }
    }
}

#[test]
fn json_as_other_programs_write_it() {
    let escaped = r#"{"tiers": {"a": {"order": 1, "annotations": {"example.com\/mood": "\ud83d\ude00"}}}}"#;
    assert_eq!(render(escaped)[0]["metadata"]["annotations"]["example.com/mood"], "😀");
    let tier = yaml(TIER).to_string();
    assert_eq!(render(&format!("{tier}\n{}\n", tier.replace("security", "other").replace("200", "300"))).len(), 2);
}

#[test]
fn a_value_that_goes_on_below_its_key_keeps_its_places() {
    let text = "global_network_sets:\n  a:\n    nets: [\n    \"192.0.2.0/24\",\n  banana,\n]\n";
    assert_eq!(render(&text.replace("banana,", ""))[0]["spec"]["nets"], yaml("[192.0.2.0/24]"));
    let found = &check(text).diagnostics[0];
    assert_eq!((found.line, found.column), (Some(5), Some(3)));
}

#[test]
fn wrong_forms_name_their_cause_and_line() {
    let causes = [
        ("tiers:\n  a:\n\torder: 1\n", "3 yaml-syntax: a tab indents"),
        ("tiers:\n  a:\n    order: 1\n\tlabels: {}\n", "4 yaml-syntax: a tab indents"),
        ("tiers:\n  a:\n    order:\u{a0}1\n", "3 yaml-syntax: this is a non-breaking space"),
        ("tiers:\n  a:\n    order: 1\n\u{a0}\u{a0}b:\n    order: 2\n", "4 yaml-syntax: this is a non-breaking space"),
        ("installation:\n  registry: “example.com/”\n", "2 yaml-syntax: this is a curly quote"),
        ("tiers:\n  a:\n    order: {{ order }}\n", "3 unrendered-template"),
        ("tiers:\n{% for name in names %}\n  a: {}\n", "2 unrendered-template"),
        ("tiers:\n  a:\n    order: <%= @order %>\n", "3 unrendered-template"),
        ("tiers:\n<<<<<<< HEAD\n  a: {}\n", "2 yaml-syntax: this is the marker of an unresolved merge"),
        ("Tiers: {}\n", "1 unknown-key"),
    ];
    for (text, start) in causes {
        let finding = only_finding(text);
        assert!(finding.starts_with(start), "{text}\n{finding}");
    }
    assert!(check("Tiers: {}\n").diagnostics[0].help.as_ref().unwrap().ends_with("Letter case matters"));
    let latin1 = &check_bytes(b"tiers:\n  caf\xe9: {}\n".to_vec()).diagnostics[0];
    assert_eq!((latin1.code, latin1.line, latin1.column), ("bad-encoding", Some(2), Some(6)));
}

#[test]
fn manifests_are_read_as_kubectl_reads_them() {
    let labelled = TIER.replace("{name: security}", "{name: security, labels: {blocked: yes}}");
    assert!(only_finding(&labelled).starts_with("3 wrong-type"));
    assert_eq!(render(&TIER.replace("200", "0200"))[0]["spec"]["order"], 128);
}

#[test]
fn lists_are_their_items() {
    let item = TIER.replace('\n', "\n  ");
    for text in [format!("apiVersion: v1\nkind: List\nitems:\n- {item}"), format!("- {item}")] {
        assert_eq!(render(&text), render(TIER));
        let found = check(&text.replace("200", "first")).diagnostics;
        assert_eq!(found[0].path.as_deref(), Some("spec.order"));
    }
    let typed =
        "apiVersion: projectcalico.org/v3\nkind: TierList\nitems: [{metadata: {name: security}, spec: {order: 200}}]";
    assert_eq!(render(typed), render(TIER));
    assert_eq!(render(&format!("apiVersion: v1\nkind: list\nitems:\n- {item}")), render(TIER));
    assert_eq!(check("apiVersion: v1\nkind: List\nitems: []\n").diagnostics, []);
}

#[test]
fn a_dump_from_a_cluster_passes() {
    let dump = "apiVersion: operator.tigera.io/v1\nkind: APIServer\nmetadata:\n  name: default\n  uid: 5b1d\n  \
                resourceVersion: \"81\"\n  generation: 2\n  creationTimestamp: 2026-01-05T10:00:00Z\n  \
                finalizers: [operator.tigera.io/apiserver-controller]\n  \
                managedFields: [{manager: operator, fieldsV1: {\"f:spec\": {}}}]\nspec: {}\nstatus: {state: Ready}\n";
    assert_eq!(check(dump).diagnostics, []);
    assert_eq!(check(dump).to_inventory(), yaml("api_server: true"));
}

#[test]
fn a_manifest_that_was_meant_for_calico_is_not_passed_over() {
    assert!(only_finding(&TIER.replace("/v3", "/v1")).starts_with("1 unknown-kind"));
    assert!(only_finding(&TIER.replace("Tier", "tier")).starts_with("2 unknown-kind"));
    assert!(only_finding(&TIER.replace("kind: Tier\n", "")).starts_with("1 missing-field"));
    let other = check(&TIER.replace("Tier", "ClusterInformation"));
    assert_eq!((other.foreign_manifests(), other.diagnostics.len()), (1, 0));
}

#[test]
fn other_files_in_a_folder_are_passed_over() {
    let checked = in_folder(&[
        ("chart/values.yaml", "installation: {enabled: true}\ntigeraOperator: {version: v1.40.0}\n"),
        ("chart/templates/service.yaml", "metadata:\n  name: {{ .Release.Name }}\n"),
        ("package.json", r#"{"name": "site", "version": "1.0.0"}"#),
        ("galaxy.yml", "version: 3.40.0\ndependencies: {}\n"),
        ("play.yml", "- hosts: all\n  tasks: []\n"),
        ("app.yaml", "apiVersion: v1\nkind: Service\nmetadata: {name: a, name: a}\n"),
        ("settings.yml", "version: \"3.31\"\n"),
        ("tiers.yml", INVENTORY),
    ]);
    assert_eq!(checked.diagnostics, []);
    assert_eq!((checked.project.files_passed_over, checked.foreign_manifests(), checked.outputs().count()), (5, 1, 1));
    assert_eq!(checked.project.release().minor(), 31);
    assert!(in_folder(&[("tiers.yml", "tiers: [\n")]).has_errors());
    let misspelled = in_folder(&[("tiers.yml", "version: '3.31'\ntires: {}\n")]);
    assert_eq!(misspelled.diagnostics[0].code, "unknown-key");
    assert!(in_folder(&[("tiers.yml", "tiers: {}\ntires: {}\n")]).has_errors());
}

#[test]
fn another_encoding_in_a_folder_matters_only_in_our_files() {
    let beside_ours = |bytes: &[u8]| in_folder(&[("tiers.yml", INVENTORY.as_bytes()), ("other.yml", bytes)]);
    let foreign = beside_ours(b"# caf\xe9\nreplicas: 2\n");
    assert_eq!((foreign.diagnostics, foreign.project.files_passed_over), (vec![], 1));
    assert_eq!(beside_ours(b"# caf\xe9\nip_pools: {}\n").diagnostics[0].code, "bad-encoding");
}

#[test]
fn a_secret_is_never_quoted() {
    let secret = "manifests:\n  - {apiVersion: v1, kind: Secret, metadata: {name: a/b}, stringData: {a: hunter2, b: '${hunter2}'}}\n";
    let repeated = "manifests:\n  - apiVersion: v1\n    kind: Secret\n    metadata: {name: a}\n    stringData:\n      a: hunter2\n      a: hunter2\n";
    let broken = repeated.replace("a: hunter2\n      a: hunter2", "a: \"hunter2\"x");
    let tagged = repeated.replace("a: hunter2\n      a: hunter2", "a: !hunter2");
    for text in [secret, repeated, &broken, &tagged] {
        let shown = calicogen::report::text(&check(text).diagnostics, false);
        assert!(shown.contains("error") && !shown.contains("hunter2"), "{shown}");
    }
}

#[test]
fn a_large_file_in_a_folder_is_parsed_only_if_it_has_a_key_of_ours() {
    let padding = "[1.5, 2.5], ".repeat(30_000);
    let foreign = format!(r#"{{"type": "FeatureCollection", "features": [{padding}1]}}"#);
    let ours = format!(r#"{{"x-padding": [{padding}1], "tiers": {{"a": {{"order": 1}}}}}}"#);
    let checked = in_folder(&[("map.json", &foreign), ("tiers.json", &ours)]);
    assert_eq!(checked.diagnostics, []);
    assert_eq!((checked.project.files_passed_over, checked.outputs().count()), (1, 1));
}

#[test]
fn many_files_keep_their_order_and_their_places() {
    let text = |index: usize| {
        let order = if index == 150 { "first".to_owned() } else { index.to_string() };
        format!(
            "#{}\n{}",
            "-".repeat(1000),
            TIER.replace("security", &format!("t{index}")).replace("200}", &format!("{order}}}"))
        )
    };
    let files: Vec<(String, String)> = (0..300).map(|index| (format!("{index}.yml"), text(index))).collect();
    let checked = in_folder(&files);
    assert!(checked.outputs().map(|tier| tier.name().to_owned()).eq((0..300).map(|index| format!("t{index}"))));
    let errors: Vec<_> = checked.diagnostics.iter().filter(|found| found.is_error()).collect();
    assert_eq!(
        (errors.len(), errors[0].file.as_deref(), errors[0].line, errors[0].column),
        (1, Some("150.yml"), Some(5), Some(15))
    );
}

#[test]
fn the_limits_hold_for_all_files_together() {
    let aliases = format!("x-a: &a [{}]\nx-b: [{}]\ntiers: {{}}\n", "1,".repeat(1000), "*a,".repeat(600));
    assert_eq!(in_folder(&[("a.yml", &aliases)]).diagnostics, []);
    let found = in_folder(&[("a.yml", &aliases), ("b.yml", &aliases)]).diagnostics;
    assert_eq!((found.len(), found[0].code, found[0].file.as_deref()), (1, "limit-exceeded", Some("b.yml")));
}

#[test]
fn of_very_many_findings_the_errors_are_shown_and_the_rest_counted() {
    let nets: String = (0..250).map(|index| format!("10.0.{index}.1/24, ")).collect();
    let found = check(&format!(
        "checks: {{cidr-host-bits: warning}}\nglobal_network_policies:\n  \
         a: {{selector: has(a), ingress: [{{action: Allow, source: {{nets: [{nets}]}}}}]}}\n\
         global_network_sets: {{b: {{nets: [banana]}}}}\n"
    ))
    .diagnostics;
    let shown = calicogen::report::text(&found, false);
    assert_eq!((found.len(), shown.matches("warning[").count(), shown.matches("error[").count()), (251, 3, 1));
    assert!(shown.contains("note: 247 more findings left out"), "{shown}");
    assert!(shown.contains("  247 more warnings of `cidr-host-bits`, in in.yml\n"), "{shown}");
}
