//! Mistakes that people make: each gives one error, on its line, that names the cause.

use crate::{check, render};

const POLICY: &str = "apiVersion: projectcalico.org/v3\nkind: GlobalNetworkPolicy\nmetadata: {name: api}\nspec:\n  \
                      selector: app == 'api'\n";
const RULE: &str = "network_policies:\n  api:\n    selector: {app: api}\n    ingress:\n      - action: Allow\n";

/// Asserts that the only finding is an error on this line, with these words.
#[track_caller]
fn says(text: &str, line: u32, words: &str) {
    let found = check(text).diagnostics;
    let shown = calicogen::report::text(&found, false);
    assert!(found.len() == 1 && found[0].is_error(), "{text}\n{shown}");
    assert!(found[0].line == Some(line) && found[0].to_string().contains(words), "{text}\n{shown}");
}

#[test]
fn broken_syntax() {
    says("a:\n  - cidr: 10.48.0.0/16\n  name: pods\n", 3, "lines up with neither the list");
    says("installation:\n  calico_network:\n    mtu:1400\n    bgp: Enabled\n", 3, "this colon has no space");
    says("a:\n  nets: [10.0.0.0/8\nb: 1\n", 3, "bracket");
    says("a:\n  selector: \"has(a)\n  tier: \"b\"\n", 2, "this quote is not closed");
    says("selector: 'app == 'web''\n", 1, "text follows a closing quote");
    says("interface: \"eth\\d\"\n", 1, "use single quotes");
    says("a: 1\n--\nb: 2\n", 2, "exactly three dashes");
    says("// exported\n{\n  \"kind\": \"List\",\n  \"items\": []\n}\n", 1, "`//` comments");
    says("version:\u{a0}\"3.33\"\n# pools\ntiers: {}\n", 1, "non-breaking space");
    says("```yaml\na: 1\n```\n", 1, "Markdown");
}

#[test]
fn harmless_text_near_a_syntax_error_is_not_blamed() {
    for value in ["\"{{ x }}\"", "${x}", "'a “b”'", "[::/0]", "!!str 1", "\"a\u{a0}b\""] {
        says(&format!("a:\n    b: {value}\n  c: 1\n"), 3, "does not line up");
    }
}

#[test]
fn a_missing_space() {
    says("installation:\n  calico_network:\n    mtu:1400\n", 3, "a space after its colon");
    says("global_network_sets:\n  a:\n    nets:\n      -10.0.0.0/8\n", 4, "`-` and a space");
}

#[test]
fn keys_at_the_wrong_level() {
    says("calico_network: {mtu: 1400}\n", 1, "belongs under `installation`");
    says("calico:\n  installation: {}\n", 1, "at the top level");
    says("prod:\n  parameters: {generators: {calico: {}}}\n", 1, "kapitan inventory -t");
    says("ip_pools:\n  cidr: 10.48.0.0/16\n  nat_outgoing: true\n", 2, "where a name belongs");
    says("network_policies:\n  api:\n  selector: {app: api}\n  ingress: []\n", 4, "where a name belongs");
    says(&format!("{RULE}        port: 80\n"), 6, "did you mean `ports`");
    says(&POLICY.replace("  selector", "selector").replace("Global", ""), 5, "belongs under `spec`");
}

#[test]
fn a_misspelled_key_is_not_also_missing() {
    says("ip_pools:\n  pods:\n    cdir: 10.48.0.0/16\n", 3, "did you mean `cidr`");
    says("bgp_peers:\n  tor:\n    peerIP: 192.0.2.1\n    as_number: 64512\n", 3, "write `peer_ip`");
}

#[test]
fn habits_from_other_formats() {
    says(&format!("{RULE}        ports: [tcp/443]\n"), 6, "write `443/TCP`");
    says("api_server: {enabled: true}\n", 1, "write `false`");
    says(
        "tiers:\n  a:\n    apiVersion: projectcalico.org/v3\n    kind: Tier\n    spec: {order: 1}\n",
        3,
        "`manifests`",
    );
    says(&POLICY.replace("app == 'api'", "{matchLabels: {app: api}}"), 5, "selectors are expressions");
}

#[test]
fn a_message_spells_a_key_as_it_was_written() {
    says("bgp_configurations:\n  default: {as_number: AS64512}\n", 2, "`as_number` takes a whole number");
    says("bgp_configurations:\n  default: {spec: {asNumber: AS64512}}\n", 2, "`asNumber` takes a whole number");
    says("ip_pools:\n  pods: {cidr: 10.48.0.0/24, block_size: 20}\n", 2, "`block_size`");
    says("ip_pools:\n  pods: {spec: {cidr: 10.48.0.0/24, blockSize: 20}}\n", 2, "`blockSize`");
    says("ip_pools:\n  pods: {cidr: 10.48.0.0/16, node_selector: blockSize}\n", 2, "the label `blockSize`");
    says("installation:\n  calico_network: {linux_data_plane: BPF}\n", 2, "did you mean `linux_dataplane`");
    let global = RULE.replace("network_policies", "global_network_policies");
    says(&format!("{global}    pre_dnat: true\n"), 2, "`pre_dnat` needs `apply_on_forward: true`");
    says(&format!("{global}        source: {{namespace_selector: all()}}\n"), 6, "did you mean `namespaceSelector`");
    says(&format!("{global}        preDNAT: true\n"), 6, "unknown field `preDNAT`");
}

#[test]
fn a_password_in_clear_is_not_shown() {
    let found = check("bgp_peers:\n  tor: {peer_ip: 192.0.2.1, as_number: AS1, password: hunter2}\n").diagnostics;
    let shown = calicogen::report::text(&found, false);
    assert!(shown.contains("secretKeyRef") && !shown.contains("hunter2"), "{shown}");
}

#[test]
fn parameters_without_our_sections_are_no_input() {
    let found = check("parameters:\n  calico:\n    installation: {}\n").diagnostics;
    assert!(found[0].is_error() && found[0].to_string().contains("parameters.generators.calico"), "{found:?}");
}

#[test]
fn two_manifests_without_a_separator() {
    says(&format!("{POLICY}{POLICY}"), 6, "`---`");
}

#[test]
fn a_manifest_that_is_nearly_calicos() {
    says(&POLICY.replace("apiVersion", "apiversion"), 1, "Letter case matters");
    says(&POLICY.replace("kind", "Kind"), 2, "Letter case matters [unknown-field]");
    says(&POLICY.replace("projectcalico.org/v3", "ProjectCalico.org/V3"), 1, "Letter case matters");
    says(&POLICY.replace("kind", "Kind").replace("apiVersion", "ApiVersion"), 1, "Letter case matters");
    says("apiVersion: v1\nkind: ipPool\nmetadata: {cidr: 10.48.0.0/16}\n", 2, "a kind of Calico 2");
    for api_version in ["projectcalico.com/v3", "projectcalico/v3", "v3", "networking.k8s.io/v1"] {
        says(&POLICY.replace("projectcalico.org/v3", api_version), 1, "write `projectcalico.org/v3`");
    }
    assert_eq!(
        check("apiVersion: config.openshift.io/v1\nkind: APIServer\nmetadata: {name: cluster}\n").diagnostics,
        []
    );
}

#[test]
fn a_template_left_in_a_manifest() {
    says(&POLICY.replace("name: api", "name: \"{{ name }}\""), 3, "template that has not been filled in");
    says(&format!("{POLICY}  order: ${{ORDER}}\n"), 6, "template that has not been filled in");
}

#[test]
fn an_address_that_only_kubectl_cannot_read() {
    let set = "apiVersion: projectcalico.org/v3\nkind: GlobalNetworkSet\nmetadata: {name: a}\nspec:\n  nets:";
    says(&format!("{set} [0.0.0.0/0, ::/0]\n"), 5, "kubectl cannot read");
    assert_eq!(render(&format!("{set}\n  - ::/0\n"))[0]["spec"]["nets"][0], "::/0");
    assert_eq!(render("global_network_sets: {a: {nets: [::/0]}}")[0]["spec"]["nets"][0], "::/0");
}

#[test]
fn each_of_many_faults_on_one_line_has_its_own_column() {
    let labels: String = (0..200).map(|index| format!("k{index}: {}é{index}”, ", ["“", "é"][index % 2])).collect();
    let text = format!("# é\ntiers: {{a: {{order: 1, labels: {{{labels}}}}}}}");
    let line: Vec<char> = text.lines().nth(1).unwrap().chars().collect();
    let found = check(&text).diagnostics;
    assert_eq!(found.len(), 200);
    for (index, found) in found.iter().enumerate() {
        let from_column: String = line[found.column.unwrap() as usize - 1..].iter().collect();
        assert!(from_column.starts_with(&format!("{}é{index}”", ["“", "é"][index % 2])), "{found}");
        let excerpt = found.excerpt.as_ref().unwrap();
        assert!(from_column.starts_with(&excerpt.text[excerpt.highlight.start..]), "{found}");
    }
}
