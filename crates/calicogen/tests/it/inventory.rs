//! Where the kadet generator is silent or wrong, each input gets the result that its author meant, or a diagnostic.
//!
//! In an input that must be refused, `# <- CODE` marks the line that the diagnostic points at.

use calicogen::Overrides;
use serde_json::{Value, json};

use crate::{check, check_files, render, yaml};

/// Asserts each marked finding, and that there is no further error. `# <- *` stands for any code.
#[track_caller]
fn assert_reported(text: &str) {
    let marked = text.lines().zip(1..).filter_map(|(line, number)| Some((line.split_once("# <- ")?.1, number)));
    let marked: Vec<(&str, u32)> = marked.collect();
    let found = check(text).diagnostics;
    let shown = calicogen::report::text(&found, false);
    assert!(!marked.is_empty());
    for &(code, line) in &marked {
        let matches = |found: &calicogen::Diagnostic| found.line == Some(line) && (code == "*" || found.code == code);
        assert!(found.iter().any(matches), "no {code} on line {line} of\n{text}\n{shown}");
    }
    let errors = found.iter().filter(|found| found.is_error());
    assert!(errors.count() <= marked.len(), "a fault is reported more than once in\n{text}\n{shown}");
}

fn policy(keys: &str) -> String {
    format!("network_policies:\n  api:\n    {}\n", keys.replace('\n', "\n    "))
}

fn rule(keys: &str) -> String {
    policy(&format!("selector: {{app: api}}\ningress:\n  - action: Allow\n    {}", keys.replace('\n', "\n    ")))
}

#[track_caller]
fn spec(text: &str) -> Value {
    render(text).pop().unwrap()["spec"].take()
}

/// The protocol and the ports of each rule that `ports` gives.
#[track_caller]
fn split(ports: &str) -> Value {
    let rules = spec(&rule(&format!("ports: {ports}")))["ingress"].take();
    rules.as_array().unwrap().iter().map(|rule| json!([rule["protocol"], rule["destination"]["ports"]])).collect()
}

fn kinds(text: &str) -> Vec<Value> {
    render(text).iter().map(|document| document["kind"].clone()).collect()
}

fn kapitan(sections: &str) -> String {
    format!("parameters:\n  generators:\n    calico:\n      {}\n", sections.replace('\n', "\n      "))
}

/// Keys that the kadet generator drops without a word.
mod keys_that_vanish {
    use super::*;

    #[test]
    fn misspelled_key() {
        let text = policy("selecter: {app: api} # <- unknown-key");
        assert_reported(&text);
        assert!(check(&text).diagnostics.iter().any(|found| found.help.as_deref() == Some("did you mean `selector`?")));
    }

    #[test]
    fn unknown_section() {
        assert_reported("network_policy: {} # <- unknown-key\napiserver: {} # <- unknown-key\n");
        assert_reported(&kapitan("installation: {}\napiserver: {} # <- unknown-key"));
        assert_eq!(kinds("tiers: {security: {order: 200}}"), ["Tier"]);
    }

    #[test]
    fn crd_spelling_as_a_flat_key() {
        assert_reported("installation:\n  calicoNetwork: {mtu: 1440} # <- unknown-key\n");
        assert_reported(&policy("selector: all()\nserviceAccountSelector: {a: b} # <- unknown-key"));
    }

    #[test]
    fn every_field_has_a_flat_key() {
        assert_eq!(spec("installation: {typha_metrics_port: 9093}"), json!({"typhaMetricsPort": 9093}));
        let deployment = "api_server: {api_server_deployment: {spec: {minReadySeconds: 5}}}";
        assert_eq!(spec(deployment), json!({"apiServerDeployment": {"spec": {"minReadySeconds": 5}}}));
    }

    #[test]
    fn another_kinds_key() {
        assert_reported(&policy(
            "selector: all()\nnamespace_selector: all() # <- unknown-key\nname: web # <- unknown-key",
        ));
        assert_reported(
            "global_network_policies:\n  api:\n    selector: {a: b}\n    namespace: shop # <- unknown-key\n",
        );
        assert_reported("ip_pools:\n  pods:\n    cidr: 10.48.0.0/16\n    encapsulation: VXLAN # <- unknown-key\n");
    }

    #[test]
    fn both_spellings() {
        assert_reported("installation:\n  cni:\n    bin_dir: /a\n    binDir: /b # <- duplicate-key\n");
    }

    #[test]
    fn the_same_key_twice() {
        assert_reported("tiers:\n  a: {order: 1}\n  a: {order: 2} # <- duplicate-key\n");
        assert_reported("tiers:\n  a:\n    order: 1\n    order: 2 # <- duplicate-key\n");
        assert_reported("tiers: {}\ntiers: {} # <- duplicate-key\n");
        assert_reported("tiers:\n  1: {order: 1}\n  \"1\": {order: 2} # <- duplicate-key\n");
    }

    #[test]
    fn one_name_in_two_namespaces() {
        let sets =
            render("network_sets:\n  shop/banks: {nets: [192.0.2.0/24]}\n  billing/banks: {nets: [192.0.2.0/24]}\n");
        assert_eq!(sets[1]["metadata"], yaml("{name: banks, namespace: billing, labels: {name: banks}}"));
        assert_eq!(sets[0]["metadata"]["namespace"], "shop");
        assert_reported("network_sets:\n  shop/banks:\n    namespace: billing # <- invalid-value\n");
    }
}

mod null_empty_and_false {
    use super::*;

    #[test]
    fn false_leaves_out() {
        assert_eq!(kinds("installation: true\napi_server: false\ngoldmane: no\n"), ["Installation"]);
        assert_eq!(kinds(&kapitan("installation: false\napi_server: true")), ["APIServer"]);
        assert_eq!(kinds("api_server: true\nnetwork_policies: {api: false}"), ["APIServer"]);
    }

    #[test]
    fn null_single_section() {
        assert_reported("api_server: # <- null-section\n");
        assert_reported("whisker: {} # <- whisker-without-goldmane\ngoldmane: # <- null-section\n");
        let codes: Vec<_> = check("whisker:\n").diagnostics.iter().map(|found| found.code).collect();
        assert_eq!(codes, ["null-section"]);
    }

    #[test]
    fn null_entry() {
        assert_reported(
            "network_policies:\n  api: # <- empty-entry\nbgp_peers:\n  tor: # <- empty-entry\nip_pools:\n  pods: # <- empty-entry\n",
        );
    }

    #[test]
    fn null_section_of_entries_is_absent() {
        assert_eq!(kinds(&kapitan("installation:\nnetwork_policies:")), ["Installation"]);
    }

    #[test]
    fn empty_conditions() {
        for keys in ["selector:", "selector: \"\"", "selector: {}", "spec: {selector: null}"] {
            assert_reported(&policy(&format!("{keys} # <- empty-match")));
        }
        for keys in [
            "ports:",
            "ports: []",
            "source:",
            "source: {nets: []}",
            "source: {selector: ''}",
            "source: {selector: ' '}",
            "source: {serviceAccounts: {names: []}}",
            "destination: {ports: []}",
        ] {
            assert_reported(&rule(&format!("{keys} # <- empty-match")));
        }
    }

    #[test]
    fn an_empty_selector_that_is_let_through_selects_everything() {
        assert_eq!(spec(&(policy("selector: {}") + "checks: {empty-match: off}"))["selector"], "all()");
    }

    #[test]
    fn no_pools_means_no_pools() {
        assert_eq!(spec("installation: {calico_network: {ip_pools: []}}"), json!({"calicoNetwork": {"ipPools": []}}));
    }

    #[test]
    fn empty_flat_key_beside_spec() {
        let text = "installation:\n  cni: {} # <- field-set-twice\n  spec: {cni: {type: Calico}}\n";
        assert_reported(text);
        assert!(check(text).diagnostics[0].message.contains("`spec` is rendered"));
        assert_eq!(spec(text), json!({"cni": {"type": "Calico"}}));
    }

    #[test]
    fn null_takes_the_default() {
        assert_eq!(
            spec("goldmane: true\nwhisker: {spec: {notifications: null}}"),
            json!({"notifications": "Disabled"})
        );
        assert_eq!(render("installation: {name: null}")[0]["metadata"]["name"], "default");
        let text = kapitan("network_sets: {banks: {nets: [192.0.2.0/24]}}") + "  namespace: null\n";
        assert_eq!(render(&text)[1]["metadata"]["namespace"], "default");
    }
}

mod ports {
    use super::*;

    #[test]
    fn one_port_is_a_list_of_one() {
        assert_eq!(split("80"), json!([["TCP", [80]]]));
        assert_eq!(split("\"443\""), json!([["TCP", [443]]]));
        assert_eq!(split("http"), json!([["TCP", ["http"]]]));
        assert_eq!(split("53/UDP"), json!([["UDP", [53]]]));
    }

    #[test]
    fn protocols_in_any_case_or_by_number() {
        assert_eq!(split("[53/udp, 123/UDP]"), json!([["UDP", [53, 123]]]));
        assert_eq!(split("[53/17]"), json!([[17, [53]]]));
    }

    #[test]
    fn a_protocols_number_and_its_name_get_a_rule_each() {
        assert_eq!(split("[443, 53/TCP, 8080]\nprotocol: 6"), json!([[6, [443, 8080]], ["TCP", [53]]]));
    }

    #[test]
    fn what_is_no_port() {
        for ports in ["{80: TCP}", "[{port: 80}]", "[null]", "[true]", "[80/HTTP]", "[8/ICMP]", "[80/]"] {
            assert_reported(&rule(&format!("ports: {ports} # <- invalid-value")));
        }
        for port in ["80.0", "0", "70000", "-1", "\"90:80\"", "8000-8010", "\"80,443\"", "/TCP"] {
            assert_reported(&rule(&format!("ports:\n  - 53/UDP\n  - 443\n  - {port} # <- *")));
        }
    }

    #[test]
    fn clashes() {
        assert_reported(&policy("selector: all()\ningress: [{action: Allow, protocol: ICMP, ports: [80]}] # <- *"));
        assert_reported(&rule("notProtocol: TCP # <- ports-protocol-clash\nports: [80]"));
        assert_reported(&rule("destination: {ports: [80]} # <- ports-protocol-clash\nports: [53/UDP]"));
    }

    #[test]
    fn a_fault_in_a_split_rule_is_reported_once() {
        assert_reported(&rule("source: {nets: [banana]} # <- *\nports: [53/UDP, 53/TCP, 53/SCTP]"));
    }
}

mod selectors {
    use super::*;

    #[test]
    fn what_no_map_can_say() {
        for selector in ["{app: null}", "{app: [a, b]}", "{matchLabels: {app: a}}", "{a b: c}", r#"{app: "'\""}"#] {
            assert_reported(&policy(&format!("selector: {selector} # <- invalid-value")));
        }
        assert_reported(&policy("selector: [a] # <- wrong-type"));
        assert_reported(&policy("selector: app = web # <- *"));
        assert_reported(&policy("selector: !has(app) # <- yaml-tag"));
    }

    #[test]
    fn maps_work_wherever_a_selector_stands() {
        let accounts = spec(&rule("source: {serviceAccounts: {selector: {role: db}}}"));
        assert_eq!(accounts["ingress"][0]["source"]["serviceAccounts"]["selector"], "role == 'db'");
        let pool = spec("installation: {calico_network: {ip_pools: [{cidr: 10.48.0.0/16, node_selector: {rack: a}}]}}");
        assert_eq!(pool["calicoNetwork"]["ipPools"][0]["nodeSelector"], "rack == 'a'");
    }
}

mod yaml_1_1_and_kapitan {
    use super::*;

    #[test]
    fn port_ranges_are_not_base_60() {
        assert_eq!(
            split("[20:21, 1:59, 8000:8010, 20:21/TCP]"),
            json!([["TCP", ["20:21", "1:59", "8000:8010", "20:21"]]])
        );
    }

    #[test]
    fn ports_are_not_octal() {
        assert_eq!(split("[0443, 0x50, 8_080]"), json!([["TCP", [443, 80, 8080]]]));
        assert_reported(&rule("protocol: TCP\ndestination: {ports: [0443]} # <- ambiguous-number"));
    }

    #[test]
    fn communities_stay_text() {
        let text = "bgp_configurations:\n  default:\n    communities: [{name: a, value: 64512:30}]\n    \
                    prefix_advertisements: [{cidr: 10.48.0.0/16, communities: [a]}]\n";
        assert_eq!(spec(text)["communities"][0]["value"], "64512:30");
    }

    #[test]
    fn selector_keys_and_values_stay_text() {
        for value in ["on", "yes", "Off", "NO", "y", "1.10", "010", "12:30", "1.0e+3"] {
            assert_eq!(spec(&policy(&format!("selector: {{on: {value}}}")))["selector"], format!("on == '{value}'"));
        }
        assert_eq!(render("tiers: {no: {order: 1}}")[0]["metadata"]["name"], "no");
    }

    #[test]
    fn booleans_only_where_one_is_wanted() {
        assert_eq!(spec("ip_pools: {pods: {cidr: 10.48.0.0/16, nat_outgoing: yes}}")["natOutgoing"], true);
        assert_reported("installation:\n  fips_mode: On # <- unknown-value\n  non_privileged: Off # <- *\n");
        assert_reported("goldmane: true\nwhisker:\n  notifications: Off # <- *\n");
        assert_reported("ip_pools:\n  pods:\n    cidr: 10.48.0.0/16\n    ipip_mode: Off # <- unknown-value\n");
    }

    #[test]
    fn floats() {
        assert_reported("installation:\n  cni:\n    specVersion: 1.0 # <- unknown-value\n");
        assert_reported("bgp_configurations:\n  default:\n    as_number: 1.10 # <- wrong-type\n");
        assert_eq!(check("version: 3.30\napi_server: true").project.release().minor(), 30);
    }

    #[test]
    fn annotations_are_written_quoted() {
        let written = check("api_server: {annotations: {a: \"y\", b: n, c: 1e3}}").to_yaml();
        assert!(written.contains("a: \"y\"\n    b: \"n\"\n    c: \"1e3\"\n"), "{written}");
    }

    #[test]
    fn merge_keys() {
        let text = "x-base: &base {order: 1, default_action: Pass}\nx-more: &more {<<: *base, labels: {a: b}}\n\
                    tiers:\n  security: {order: 2, <<: *more}\n";
        assert_eq!(spec(text), json!({"order": 2, "defaultAction": "Pass"}));
    }

    #[test]
    fn references() {
        assert_reported(&policy("selector: all()\nnamespace: ${namespace} # <- unrendered-template"));
        assert_reported("installation:\n  registry: ?{plain:x} # <- unrendered-template\n");
        assert_reported("installation:\n  registry: \"{{ registry }}\" # <- unrendered-template\n");
        assert_reported(
            "installation:\n  ~registry: example.com/ # <- unknown-key\n  =variant: Calico # <- unknown-key\n",
        );
        let annotations =
            &render("api_server: {annotations: {a: '\\${x}', b: '{{ x }}'}}")[0]["metadata"]["annotations"];
        assert_eq!(*annotations, json!({"a": "${x}", "b": "{{ x }}"}));
    }
}

#[test]
fn what_kapitan_has_resolved_holds_no_reference() {
    let text = kapitan("installation: {annotations: {command: 'echo ${HOME}'}}");
    assert!(check(&text).has_errors());
    let resolved = text + "  _reclass_: {environment: base}\nclasses: [calico]\nexports: {}\n";
    assert_eq!(render(&resolved)[0]["metadata"]["annotations"]["command"], "echo ${HOME}");
}

/// Inputs on which the kadet generator crashes.
mod crashes {
    use super::*;

    #[test]
    fn what_was_meant() {
        assert_eq!(render("api_server: {labels: null}")[0]["metadata"]["labels"], json!({"name": "default"}));
        assert_eq!(spec("api_server: true"), json!({}));
        assert_eq!(
            spec("installation: {image_pull_secrets: regcred}"),
            json!({"imagePullSecrets": [{"name": "regcred"}]})
        );
    }

    #[test]
    fn a_list_for_a_map_and_the_reverse() {
        assert_reported("api_server:\n  labels: [a] # <- invalid-value\n  spec: [a] # <- invalid-value\n");
        assert_reported(&policy("selector: all()\ningress: {action: Allow} # <- wrong-type"));
        assert_reported(&policy("selector: all()\ningress: [null] # <- wrong-type"));
        assert_reported("network_policies: [api] # <- invalid-value\ninstallation: [a] # <- invalid-value\n");
        assert_reported("installation:\n  calico_network:\n    ip_pools: {cidr: 10.48.0.0/16} # <- wrong-type\n");
    }
}

/// What the kadet generator does not have.
mod additions {
    use super::*;

    #[test]
    fn more_kinds_and_their_keys() {
        let text = "ip_reservations: {a: {reserved_cidrs: [10.48.0.0/28]}}\n\
                    felix_configurations: {default: {bpf_log_level: Info}}\n\
                    bgp_filters: {a: {export_v4: [{action: Reject}]}}\n\
                    host_endpoints: {a: {node: n1, expected_ips: [192.0.2.1]}}\n\
                    tiers: {a: {order: 1}}\n\
                    manifests: [{apiVersion: v1, kind: Secret, metadata: {name: a, namespace: b}, stringData: {pin: 0123}}]\n";
        let keys: Vec<String> = check(text).outputs().map(calicogen::Document::key).collect();
        assert_eq!(keys, ["a-tier", "a-hep", "a-bgpfilter", "default-felixconfig", "a-ipreservation", "b/a-secret"]);
        assert_eq!(render(text)[5]["stringData"], json!({"pin": "0123"}));
    }

    #[test]
    fn a_list_under_manifests_is_its_items() {
        let item = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}";
        assert_eq!(render(&format!("manifests: [{{apiVersion: v1, kind: List, items: [{item}]}}]")), [yaml(item)]);
    }

    #[test]
    fn an_overruled_error_hides_no_other() {
        for level in ["off", "warning"] {
            assert_reported(&format!(
                "checks: {{unrendered-template: {level}}}\nip_pools:\n  a:\n    cidr: ${{x}} # <- malformed-value\n"
            ));
            assert_reported(&format!(
                "checks: {{unknown-key: {level}}}\nip_pools:\n  a: # <- missing-field\n    cdir: 10.48.0.0/16\n"
            ));
        }
    }

    #[test]
    fn staged() {
        assert_eq!(kinds(&policy("selector: all()\nstaged: true")), ["StagedNetworkPolicy"]);
        assert_eq!(kinds(&policy("selector: all()\nstaged: false")), ["NetworkPolicy"]);
        assert_reported(&policy("selector: all()\nstaged: maybe # <- invalid-value"));
    }

    #[test]
    fn a_name_too_long_for_its_label() {
        assert_reported(&format!(
            "global_network_sets:\n  {}: {{nets: [192.0.2.0/24]}} # <- invalid-label\n",
            "a".repeat(64)
        ));
        assert_reported("tiers:\n  My_Tier: {order: 1} # <- invalid-name\n");
    }

    #[test]
    fn inventories_merge_in_order() {
        let base = kapitan(
            "installation: {calico_network: {mtu: 1400, bgp: Enabled}, service_cidrs: [10.96.0.0/16]}\napi_server: true",
        );
        let site = "installation: {calico_network: {mtu: 1440}, service_cidrs: [10.97.0.0/16]}\napi_server: false\n";
        let merged = check_files(&[("base.yml", &base), ("site.yml", site)], &Overrides::default());
        let specs: Vec<&Value> = merged.outputs().map(|document| &document.value["spec"]).collect();
        assert_eq!(specs, [&yaml("{calicoNetwork: {mtu: 1440, bgp: Enabled}, serviceCIDRs: [10.97.0.0/16]}")]);
    }

    #[test]
    fn true_and_another_spelling_merge_like_any_map() {
        let base = "installation: {calico_network: {mtu: 1400, host_ports: Enabled}}\n---\n";
        let merged = |site: &str| spec(&format!("{base}installation: {site}"))["calicoNetwork"].take();
        assert_eq!(merged("true"), yaml("{mtu: 1400, hostPorts: Enabled}"));
        assert_eq!(merged("{calico_network: {hostPorts: Disabled}}"), yaml("{mtu: 1400, hostPorts: Disabled}"));
        let both = "installation: {calico_network: {hostPorts: Enabled, host_ports: Disabled}} # <- duplicate-key";
        assert_reported(&format!("{base}{both}"));
    }

    #[test]
    fn a_merged_fault_names_its_own_file_and_key() {
        let files = [
            ("base.yml", "installation:\n  calico_network: {mtu: big}\n"),
            ("site.yml", "installation: {calico_network: {bgp: Enabled}}"),
        ];
        let found = &check_files(&files, &Overrides::default()).diagnostics[0];
        assert_eq!((found.file.as_deref(), found.line, found.column), (Some("base.yml"), Some(2), Some(25)));
        assert_eq!(found.path.as_deref(), Some("installation.calico_network.mtu"));
        assert_eq!(found.resource.as_deref(), Some("Installation/default"));
    }
}
