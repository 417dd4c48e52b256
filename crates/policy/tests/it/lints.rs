//! Each lint: where it reports, and where it must not.

use std::collections::BTreeSet;

use calicogen_policy::RULES;

const DNS: &str = "{action: Allow, ports: [53/UDP]}";
const DB: &str = "{action: Allow, destination: {selector: {app: db}}, ports: [5432]}";

/// Asserts the code and the end of the path of each finding.
#[track_caller]
fn finds(yaml: &str, expected: &[(&str, &str)]) {
    let found = crate::findings(yaml);
    let shown: Vec<_> = found.iter().map(ToString::to_string).collect();
    assert_eq!(found.len(), expected.len(), "{shown:#?}");
    for (finding, (code, path)) in found.iter().zip(expected) {
        assert!(finding.code == *code && finding.path.as_deref().unwrap().ends_with(path), "{shown:#?}");
    }
}

fn policies(entries: &[&str]) -> String {
    format!("network_policies:\n  {}\n", entries.join("\n  "))
}

fn global(body: &str) -> String {
    format!("global_network_policies: {{g: {{{body}}}}}\n")
}

fn kubernetes(spec: &str) -> String {
    format!(
        "---\n{{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {{name: k, namespace: shop}}, spec: {spec}}}\n"
    )
}

#[test]
fn dns_is_cut_off() {
    let api = |rules: &str| format!("shop/api: {{selector: {{app: api}}, order: 5, egress: [{rules}]}}");
    let cut = [("dns-cut-off", "egress")];
    finds(&policies(&[&api("{action: Allow, ports: [53/TCP]}")]), &cut);
    finds(&policies(&[&api("{action: Deny, destination: {nets: [192.0.2.0/24]}}")]), &cut);
    finds(&policies(&[&api("{action: Allow, destination: {selector: all()}}")]), &cut);
    finds(
        &policies(&[&api("{action: Allow, destination: {notNets: [10.0.0.0/8, 172.16.0.0/12, 192.168.0.0/16]}}")]),
        &cut,
    );
    finds(&policies(&[&api(DB), &format!("shop/web: {{selector: {{app: web}}, egress: [{DNS}]}}")]), &cut);
    finds(&policies(&[&api(DB), &format!("other/dns: {{egress: [{DNS}]}}")]), &cut);
    finds(
        &policies(&[&api(&format!("{DB}, {{action: Deny}}")), &format!("shop/dns: {{egress: [{DNS}]}}")]),
        &[("dns-cut-off", "egress[1]")],
    );
    finds(&kubernetes("{podSelector: {}, policyTypes: [Egress]}"), &[("dns-cut-off", "spec.policyTypes")]);
}

#[test]
fn dns_may_be_reached() {
    let api = format!("shop/api: {{selector: {{app: api}}, egress: [{DB}]}}");
    for helper in [
        format!("shop/dns: {{egress: [{DNS}]}}"),
        format!("shop/dns: {{selector: {{tier: backend}}, egress: [{DNS}]}}"),
        "shop/dns: {egress: [{action: Allow, destination: {services: {name: kube-dns, namespace: kube-system}}}]}"
            .into(),
        "shop/dns: {egress: [{action: Allow, destination: {namespaceSelector: {name: kube-system}}}]}".into(),
        "shop/dns: {egress: [{action: Allow, destination: {nets: [169.254.20.10/32]}, ports: [53/UDP]}]}".into(),
        "shop/dns: {egress: [{action: Allow, ports: [5353/UDP]}]}".into(),
        "shop/dns: {egress: [{action: Pass}]}".into(),
    ] {
        finds(&policies(&[&api, &helper]), &[]);
    }
    finds(&(policies(&[&api]) + &global(&format!("namespace_selector: has(team), egress: [{DNS}]"))), &[]);
    let to_set = "shop/api: {egress: [{action: Allow, destination: {selector: {role: cluster}}}]}";
    let set = |net| format!("network_sets: {{shop/s: {{labels: {{role: cluster}}, nets: [{net}]}}}}");
    finds(&(policies(&[to_set]) + &set("10.0.0.0/8")), &[]);
    finds(&(policies(&[to_set]) + &set("192.0.2.0/24")), &[("dns-cut-off", "egress")]);
    finds(&policies(&["shop/quarantine: {selector: has(quarantine), egress: [{action: Deny}]}"]), &[]);
    finds(&policies(&[&format!("shop/api: {{staged: true, egress: [{DB}]}}")]), &[]);
    finds(&global(&format!("selector: has(kubernetes.io/hostname), egress: [{DB}]")), &[]);
    finds(
        &format!("tiers: {{t: {{order: 1, default_action: Pass}}}}\n{}", global(&format!("tier: t, egress: [{DB}]"))),
        &[],
    );
}

#[test]
fn system_pods() {
    let cut = [("system-pods-cut-off", "selector")];
    finds(&global("selector: all(), ingress: [{action: Deny}]"), &cut);
    finds(&global(&format!("selector: all(), egress: [{DNS}]")), &cut);
    finds(&global("namespace_selector: \"projectcalico.org/name != 'ops'\", types: [Ingress]"), &cut);
    finds(&policies(&["kube-system/deny: {types: [Ingress]}"]), &cut);
    finds(&global("selector: \"projectcalico.org/namespace != 'kube-system'\", types: [Ingress]"), &[]);
    finds(&global("namespace_selector: '!has(system)', types: [Ingress]"), &[]);
    finds(&global(&format!("selector: all(), ingress: [{DNS}]")), &[]);
    let open = policies(&["kube-system/open: {order: 1, ingress: [{action: Allow}], egress: [{action: Allow}]}"]);
    finds(&(open + &global(&format!("types: [Ingress, Egress], egress: [{DNS}]"))), &[]);
}

#[test]
fn unreachable_rules() {
    let rules = |rules: &str| policies(&[&format!("shop/api: {{ingress: [{rules}]}}")]);
    let second = [("unreachable-rule", "ingress[1]")];
    finds(&rules("{action: Pass}, {action: Allow, ports: [80/TCP, 80/UDP]}"), &second);
    finds(
        &rules(
            "{action: Deny, source: {selector: \"app in {'a', 'b'}\"}}, {action: Allow, source: {selector: {app: a, x: y}}}",
        ),
        &second,
    );
    finds(
        &rules("{action: Deny, source: {namespaceSelector: all()}}, {action: Allow, source: {selector: has(a)}}"),
        &second,
    );
    finds(&rules("{action: Log}, {action: Allow, source: {selector: \"a == 'x' && a == 'y'\"}}"), &second);
    finds(&rules("{action: Allow, source: {selector: \"a in {'x', 'y'} && a != 'y' && has(a)\"}}"), &[]);
    finds(&rules("{action: Log}, {action: Allow}"), &[]);
    finds(&rules("{action: Deny, protocol: UDP}, {action: Allow, ports: [80/TCP, 80/UDP]}"), &[]);
    finds(&rules("{action: Deny, source: {nets: [0.0.0.0/0]}}, {action: Allow}"), &[]);
    finds(&rules("{action: Allow, http: {methods: [GET]}}, {action: Deny}"), &[]);
}

#[test]
fn unreachable_policies() {
    let api = "shop/api: {selector: {app: api}, order: 100, ingress: [{action: Allow, ports: [80]}, {action: Allow, ports: [81]}]}";
    let first = |body: &str| policies(&[api, &format!("shop/first: {{order: 1, {body}}}")]);
    finds(
        &first("selector: \"app != 'web'\", ingress: [{action: Deny, protocol: TCP}]"),
        &[("unreachable-policy", "order")],
    );
    finds(&first("ingress: [{action: Deny, ports: [81]}]"), &[("unreachable-rule", "ingress[1]")]);
    finds(&first("selector: '!has(a) && has(a)'"), &[("unreachable-policy", "selector")]);
    finds(&first("selector: has(canary), ingress: [{action: Deny}]"), &[]);
    finds(&first("ingress: [{action: Allow, ports: ['80:81']}]"), &[]);
    let tiered = |rules: &str| first(&format!("tier: t, ingress: [{rules}]")) + "tiers: {t: {order: 1}}";
    finds(&tiered("{action: Deny, ports: [22]}"), &[("unreachable-policy", "tier")]);
    finds(&tiered("{action: Pass, ports: [80]}, {action: Deny}"), &[]);
    let deny = policies(&["shop/first: {order: 1, ingress: [{action: Deny}]}"]);
    finds(&(deny + &kubernetes("{podSelector: {}, ingress: [{}]}")), &[("unreachable-policy", "spec.ingress")]);
}

#[test]
fn log_only_policies() {
    let watch = "shop/watch: {order: 9, egress: [{action: Log}]}";
    let allow = |selector| format!("shop/allow: {{order: 1, selector: {selector}, egress: [{DNS}]}}");
    finds(&policies(&[watch]), &[("log-only-policy", "egress")]);
    finds(&policies(&[watch, &allow("has(app)")]), &[("log-only-policy", "egress")]);
    finds(&policies(&[watch, &allow("all()")]), &[]);
}

#[test]
fn selectors_in_the_wrong_scope() {
    let from = |source: &str, more: &str| {
        policies(&[&format!("shop/api: {{ingress: [{{action: Allow, source: {{{source}}}}}]}}")]) + more
    };
    let wrong = [("selector-in-wrong-scope", "source.selector")];
    let global_set = "global_network_sets: {s: {labels: {role: db}, nets: [192.0.2.0/24]}}\n";
    let other_set = "network_sets: {ops/s: {labels: {role: db}, nets: [192.0.2.0/24]}}\n";
    finds(&from("selector: {kubernetes.io/metadata.name: ops}", ""), &wrong);
    finds(&from("selector: {projectcalico.org/namespace: ops}", ""), &wrong);
    finds(&from("selector: {k8s-app: kube-dns}", ""), &wrong);
    finds(
        &from("namespaceSelector: {projectcalico.org/namespace: ops}", ""),
        &[("selector-in-wrong-scope", "namespaceSelector")],
    );
    finds(&from("namespaceSelector: all(), selector: {role: db}", global_set), &wrong);
    finds(&from("selector: {role: db}", other_set), &wrong);
    finds(&from("namespaceSelector: all(), selector: {projectcalico.org/namespace: ops}", ""), &[]);
    finds(&from("namespaceSelector: {team: ops}, selector: {role: db}", other_set), &[]);
    finds(&from("selector: all()", global_set), &[]);
    finds(&from("selector: {role: db}", &format!("{global_set}workloads: {{shop/db: {{labels: {{role: db}}}}}}")), &[]);
}

#[test]
fn faults_of_kubernetes_policies_all_show_in_one_run() {
    let rules = "[{form: []}, {ports: [{port: '80'}, {port: 70000}, {protocol: tcp}]}, {from: [{}, {ipBlock: {cidr: 10.0.0.0/8, except: [11.0.0.0/9]}}]}]";
    let paths = [
        "matchLabels.on-call",
        "[0].form",
        "ports[0].port",
        "ports[1].port",
        "ports[2].protocol",
        "from[0]",
        "except[0]",
    ];
    let spec = format!("{{podSelector: {{matchLabels: {{on-call: true}}}}, ingress: {rules}}}");
    finds(&kubernetes(&spec), &paths.map(|path| ("invalid-kubernetes-policy", path)));
}

#[test]
fn labels_and_the_rules_of_an_ungoverned_direction_are_checked_as_the_api_server_does() {
    let selector = "{matchLabels: {a b: c, d: e f}, matchExpressions: [{key: /, operator: Exists}]}";
    let spec = format!("{{podSelector: {selector}, policyTypes: [Ingress], egress: [{{ports: [{{port: 0}}]}}]}}");
    let paths = ["matchLabels.a b", "matchLabels.d", "[0].key", "egress[0].ports[0].port"];
    finds(&kubernetes(&spec), &paths.map(|path| ("invalid-kubernetes-policy", path)));
}

#[test]
fn both_ends_of_an_expectation_may_be_unknown() {
    let expected = [("unknown-workload", "[0].from"), ("unknown-workload", "[0].to")];
    finds("expect: [{from: shop/web, to: shop/api, port: 80, verdict: allow}]", &expected);
}

/// A Deployment that listens on 8080 as `main` and on 9100, behind a Service with `ports`.
fn behind_a_service(ports: &str) -> String {
    let container = "{name: c, ports: [{name: main, containerPort: 8080}, {containerPort: 9100}]}";
    format!(
        "---
apiVersion: apps/v1
kind: Deployment
metadata: {{name: web, namespace: shop}}
spec: {{template: {{metadata: {{labels: {{app: web}}}}, spec: {{containers: [{container}]}}}}}}
---
{{apiVersion: v1, kind: Service, metadata: {{name: web, namespace: shop}}, spec: {{selector: {{app: web}}, ports: [{ports}]}}}}
"
    )
}

const SERVICE_PORT: &str = "{name: http, port: 80, targetPort: main, nodePort: 30080}";
const HOST: &str = "host_endpoints: {w1: {labels: {role: node}, node: w1, interface_name: '*'}}\n";

#[test]
fn a_rule_names_a_port_of_the_service() {
    let (service, code) = (behind_a_service(SERVICE_PORT), "service-port-in-policy");
    for port in ["80", "30080", "http"] {
        let rule = format!("shop/web: {{ingress: [{{action: Allow, ports: [443, {port}]}}]}}");
        finds(&(policies(&[&rule]) + &service), &[(code, "ports[1]")]);
        let spec = format!("{{podSelector: {{}}, ingress: [{{ports: [{{port: {port}}}]}}]}}");
        finds(&(kubernetes(&spec) + &service), &[(code, "spec.ingress[0].ports[0].port")]);
    }
    let client = format!("egress: [{DNS}, {{action: Deny, destination: {{selector: {{app: web}}}}, ports: [80]}}]");
    finds(&(policies(&[&format!("shop/client: {{{client}}}")]) + &service), &[(code, "egress[1].ports[0]")]);
    let at_a_host = global("selector: {role: node}, ingress: [{action: Deny, ports: [80, 30080]}]");
    finds(&(at_a_host + HOST + &service), &[(code, "ports[1]")]);
}

#[test]
fn a_port_of_a_service_may_be_meant() {
    let service = behind_a_service(SERVICE_PORT);
    for ports in ["8080", "main", "80, 8080", "80, main", "80/UDP", "'30000:32767'"] {
        finds(&(policies(&[&format!("shop/web: {{ingress: [{{action: Allow, ports: [{ports}]}}]}}")]) + &service), &[]);
    }
    let allows = |port| policies(&[&format!("shop/web: {{ingress: [{{action: Allow, ports: [{port}]}}]}}")]);
    finds(&(allows(9100) + &behind_a_service("{port: 9100, targetPort: 8080}")), &[]);
    finds(&(allows(80) + "workloads: {shop/other: {}}\n" + &service), &[]);
    finds(&(policies(&[&format!("shop/client: {{egress: [{DNS}, {{action: Allow, ports: [80]}}]}}")]) + &service), &[]);
    let early = "selector: {role: node}, pre_dnat: true, apply_on_forward: true";
    finds(&(global(&format!("{early}, ingress: [{{action: Deny, ports: [30080]}}]")) + HOST + &service), &[]);
}

#[test]
fn switching_one_rule_off_leaves_the_others_as_they_are() {
    let inputs = "
version: '3.31'
workloads: {shop/api: {}, http/api: {}, port/api: {labels: {a: b}}}
global_network_policies: {closed: {namespace_selector: \"projectcalico.org/name == 'kube-system'\", types: [Ingress]}}
network_policies:
  dns/p: {egress: [{action: Allow, ports: [80]}]}
  http/p: {ingress: [{action: Allow, http: {methods: [GET]}}, {action: Deny}, {action: Allow}]}
  log/p: {ingress: [{action: Log}]}
  port/p: {ingress: [{action: Allow, ports: [80]}]}
  never/p: {selector: 'has(a) && !has(a)'}
  scope/p: {ingress: [{action: Allow, source: {selector: {k8s-app: kube-dns}}}]}
expect:
  - {from: 192.0.2.1, to: shop/api, port: 80, verdict: deny}
  - {from: 192.0.2.1, to: http/api, port: 80, verdict: deny}
  - {from: 192.0.2.1, to: no/api, port: 80, verdict: deny}
---
{apiVersion: policy.networking.k8s.io/v1alpha2, kind: ClusterNetworkPolicy, metadata: {name: c}, spec: {}}
---
apiVersion: v1
kind: Service
metadata: {name: api, namespace: port}
spec: {selector: {a: b}, ports: [{port: 80, targetPort: 8080}]}
";
    let codes = |checks: &str| {
        let found = crate::findings(&format!("checks: {{{checks}}}{inputs}"));
        found.iter().map(|finding| finding.code).collect::<BTreeSet<_>>()
    };
    let all: BTreeSet<_> = RULES.iter().map(|rule| rule.code).collect();
    assert_eq!(codes(""), all);
    for &code in &all {
        assert_eq!(codes(&format!("{code}: off")), &all - &BTreeSet::from([code]));
    }
}

#[test]
fn faults_of_workloads_and_expect_all_show_in_one_run() {
    let inventory = "
workloads:
  shop/web: {lables: {}, ports: {http: 0}, addresses: [10.0.0.1, 10.0.0.2]}
  a/b/c: {}
  shop/api: {labels: {version: 1.10, debug: on}}
network_policies: {shop/api: {selector: \"version == '1.10' && debug == 'on'\", types: [Ingress]}}
expect:
  - {from: shop/web, to: shop/api, port: 80, verdict: deny}
  - {form: shop/web, to: 10.0.0.0/8, port: tcp, verdict: maybe}
  - {from: shop/web, to: shop/api, port: tcp/80}
  - {from: shop/web, to: 'fd00::1', port: tcp/80, verdict: deny}
";
    let (unknown, invalid) = ("unknown-key", "invalid-value");
    let workloads = [(unknown, "lables"), (invalid, "ports.http"), (invalid, "addresses[1]"), (invalid, "a/b/c")];
    let entry = [(unknown, "[1].form"), (invalid, "[1].to"), (invalid, "[1].port"), (invalid, "[1].verdict")];
    finds(inventory, &[&workloads[..], &entry, &[(invalid, "[2].verdict"), (invalid, "expect[3]")]].concat());
}

#[test]
fn a_wider_rule_is_found_among_many() {
    let filler = |at| format!("{{action: Allow, source: {{nets: [192.0.2.{at}/32]}}, ports: [{}]}}", 9000 + at);
    let fillers = |range: std::ops::Range<usize>| range.map(filler).collect::<Vec<_>>().join(", ");
    let (before, after) = (fillers(0..30), fillers(30..60));
    for (wide, narrow, apart) in [
        ("source: {nets: [10.0.0.0/8]}", "source: {nets: [10.6.0.0/16]}", "source: {nets: [10.0.0.0/7]}"),
        ("source: {nets: ['::/0']}", "source: {nets: ['fd00::/64']}", "source: {nets: [10.0.0.0/8]}"),
        ("source: {selector: {app: a}}", "source: {selector: {app: a, b: c}}", "destination: {selector: {app: a}}"),
        ("ports: ['100:200']", "ports: [150]", "ports: [201]"),
    ] {
        let earlier = format!("{before}, {{action: Allow, {wide}}}, {after}");
        for (later, expected) in [(narrow, 1), (apart, 0)] {
            let in_one = format!("shop/a: {{ingress: [{earlier}, {{action: Deny, {later}}}]}}");
            finds(&policies(&[&in_one]), &[("unreachable-rule", "ingress[61]")][..expected]);
            let first = format!("shop/a: {{order: 1, ingress: [{earlier}]}}");
            let second = format!("shop/b: {{order: 2, ingress: [{{action: Deny, {later}}}]}}");
            finds(&policies(&[&first, &second]), &[("unreachable-policy", "order")][..expected]);
        }
    }
}

#[test]
fn long_lists_of_values_are_compared_as_sets() {
    let values = |count| (0..count).map(|at| format!("'v{at}'")).collect::<Vec<_>>().join(", ");
    let rule = |action, test, count| {
        format!("{{action: {action}, source: {{selector: \"app {test} {{{}}}\"}}}}", values(count))
    };
    for (test, first, second, expected) in
        [("in", 30, 20, 1), ("in", 20, 30, 0), ("not in", 20, 30, 1), ("not in", 30, 20, 0)]
    {
        let policy = format!("shop/a: {{ingress: [{}, {}]}}", rule("Allow", test, first), rule("Deny", test, second));
        finds(&policies(&[&policy]), &[("unreachable-rule", "ingress[1]")][..expected]);
    }
}
