//! What the input decides, what it leaves open, and what needs more than a pod and a policy.

use calicogen_policy::reach::Verdict::{self, Allow, Deny, Undecided};
use calicogen_policy::reach::{Oracle, Question};
use calicogen_policy::{Model, State};

const WORKLOADS: &str = "workloads: {shop/web: {labels: {app: web}}, shop/api: {labels: {app: api}}}\n";

/// Asks `FROM TO PORT`.
fn ask(state: &State, question: &str) -> Verdict {
    let [from, to, port] = question.split(' ').collect::<Vec<_>>()[..] else { panic!("{question}") };
    let (from, to, port) = (from.parse().unwrap(), to.parse().unwrap(), port.parse().unwrap());
    Oracle::new(&Model::new(state)).ask(&Question { from, to, port, source_port: None, family: None }).unwrap().verdict
}

fn with_ingress(rules: &str, more: &str) -> State {
    crate::state(&format!(
        "{WORKLOADS}network_policies: {{shop/api: {{selector: {{app: api}}, ingress: [{rules}]}}}}\n{more}"
    ))
}

#[test]
fn an_unknown_counts_only_where_it_could_change_the_verdict() {
    let http = "{action: Allow, ports: [80], http: {methods: [GET]}}";
    for (rules, port, verdict) in [
        (http, "tcp/80", Undecided),
        (http, "tcp/81", Deny),
        (&format!("{http}, {{action: Allow}}"), "tcp/80", Allow),
        ("{action: Allow, source: {services: {name: web, namespace: shop}}}", "tcp/80", Undecided),
        ("{action: Deny, source: {services: {name: web, namespace: shop}}}", "tcp/80", Deny),
        ("{action: Pass, source: {services: {name: web, namespace: shop}}}, {action: Allow}", "tcp/80", Allow),
        ("{action: Allow, protocol: TCP, source: {ports: ['1024:65535']}}", "tcp/80", Undecided),
        ("{action: Allow, protocol: TCP, source: {ports: ['1:65535']}}", "tcp/80", Allow),
        ("{action: Allow, protocol: ICMP, icmp: {type: 13, code: 4}}", "icmp/13", Undecided),
        ("{action: Allow, protocol: ICMP, icmp: {type: 13, code: 4}}", "icmp/13/4", Allow),
        ("{action: Allow, protocol: ICMP, icmp: {type: 8, code: 0}}", "icmp/8", Allow),
        ("{action: Allow, source: {selector: 'app = web'}}", "tcp/80", Undecided),
    ] {
        assert_eq!(ask(&with_ingress(rules, ""), &format!("shop/web shop/api {port}")), verdict, "{rules} on {port}");
    }
}

#[test]
fn a_workload_without_an_address_is_somewhere_in_the_pools() {
    let pool = "cluster: {pod_cidrs: [10.48.0.0/16]}";
    for (net, more, verdict) in [
        ("10.0.0.0/8", "", Undecided),
        ("0.0.0.0/0", "", Allow),
        ("203.0.113.0/24", "", Deny),
        ("10.0.0.0/8", pool, Allow),
        ("10.48.1.0/24", pool, Undecided),
        ("10.49.0.0/16", pool, Deny),
    ] {
        let state = with_ingress(&format!("{{action: Allow, source: {{nets: [{net}]}}}}"), more);
        assert_eq!(ask(&state, "shop/web shop/api tcp/80"), verdict, "{net} {more}");
    }
}

#[test]
fn endpoint_slices_decide_a_service() {
    let state = crate::state(&format!(
        "{WORKLOADS}network_policies: {{shop/p: {{egress: [{{action: Allow, destination: {{services: {{name: db, namespace: shop}}}}}}]}}}}
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {{name: db-1, namespace: shop, labels: {{kubernetes.io/service-name: db}}}}
endpoints: [{{addresses: [192.0.2.5]}}]
ports: [{{port: 5432}}]"
    ));
    let verdicts = ["192.0.2.5 tcp/5432", "192.0.2.5 tcp/22", "192.0.2.6 tcp/5432"]
        .map(|to| ask(&state, &format!("shop/web {to}")));
    assert_eq!(verdicts, [Allow, Deny, Deny]);
}

#[test]
fn a_tier_defined_elsewhere_may_come_first_or_last() {
    let elsewhere =
        |action| format!("global_network_policies: {{g: {{tier: elsewhere, ingress: [{{action: {action}}}]}}}}");
    for (here, there, verdict) in [("Allow", "Deny", Undecided), ("Deny", "Deny", Deny), ("Allow", "Pass", Allow)] {
        let state = with_ingress(&format!("{{action: {here}}}"), &elsewhere(there));
        assert_eq!(ask(&state, "shop/web shop/api tcp/80"), verdict, "{here} {there}");
    }
}

#[test]
fn a_staged_policy_counts_on_request_in_place_of_the_enforced_one() {
    let staged = |spec| {
        format!(
            "---\n{{apiVersion: projectcalico.org/v3, kind: StagedNetworkPolicy, metadata: {{name: api, namespace: shop}}, spec: {spec}}}"
        )
    };
    for spec in ["{ingress: [{action: Allow}]}", "{stagedAction: Delete}"] {
        let mut state = with_ingress("{action: Deny}", &staged(spec));
        assert_eq!(ask(&state, "shop/web shop/api tcp/80"), Deny);
        state.settings.staged = true;
        assert_eq!(ask(&state, "shop/web shop/api tcp/80"), Allow);
    }
}

#[test]
fn ties_break_by_namespace_first_before_3_32() {
    let policies = "
global_network_policies: {z: {ingress: [{action: Deny}]}}
network_policies: {shop/a: {ingress: [{action: Allow}]}}";
    for (version, verdict) in [("3.31", Deny), ("3.32", Allow)] {
        assert_eq!(
            ask(&crate::state(&format!("{WORKLOADS}version: '{version}'{policies}")), "shop/web shop/api tcp/80"),
            verdict
        );
    }
}

#[test]
fn a_tier_without_an_order_ties_with_the_default_tier() {
    for (version, tier, verdict) in
        [("3.31", "blocklist", Deny), ("3.31", "security", Allow), ("3.33", "blocklist", Deny)]
    {
        let denying = format!("global_network_policies: {{g: {{tier: {tier}, ingress: [{{action: Deny}}]}}}}");
        let state =
            with_ingress("{action: Allow}", &format!("version: '{version}'\ntiers: {{{tier}: {{}}}}\n{denying}"));
        assert_eq!(ask(&state, "shop/web shop/api tcp/80"), verdict, "{version} {tier}");
    }
}

#[test]
fn the_default_tier_may_be_made_to_pass_before_3_32() {
    let passing = "version: '3.31'\ntiers: {default: {order: 1000000, default_action: Pass}}";
    assert_eq!(ask(&with_ingress("{action: Deny, ports: [22]}", passing), "shop/web shop/api tcp/80"), Allow);
}

#[test]
fn felix_settings_move_or_lift_the_encapsulation_guard() {
    let verdicts = |felix: &str| {
        let state = crate::state(&format!("{WORKLOADS}felix_configurations: {{default: {{spec: {felix}}}}}"));
        ["udp/4789", "udp/8472", "ip/4"].map(|port| ask(&state, &format!("shop/web shop/api {port}")))
    };
    assert_eq!(verdicts("{vxlanPort: 8472}"), [Allow, Deny, Deny]);
    assert_eq!(verdicts("{allowVXLANPacketsFromWorkloads: true, allowIPIPPacketsFromWorkloads: true}"), [Allow; 3]);
}

#[test]
fn hosts_deny_by_default_but_for_failsafe_ports_and_reach_their_own_pods() {
    let state = crate::state(
        "
host_endpoints: {one: {node: one, labels: {host: x}, spec: {expectedIPs: [192.0.2.1]}}}
global_network_policies:
  early: {selector: has(host), spec: {preDNAT: true, applyOnForward: true}, ingress: [{action: Allow, ports: [8443]}]}
network_policies: {shop/closed: {types: [Ingress]}}
---
{apiVersion: v1, kind: Pod, metadata: {name: api, namespace: shop}, spec: {nodeName: two}, status: {podIP: 10.0.0.1, hostIP: 192.0.2.2}}",
    );
    let to_host = ["tcp/22", "tcp/8443", "tcp/80"].map(|port| ask(&state, &format!("shop/api 192.0.2.1 {port}")));
    assert_eq!(to_host, [Allow, Allow, Deny]);
    let to_pod = ["192.0.2.2", "192.0.2.3", "shop/api"].map(|from| ask(&state, &format!("{from} shop/api tcp/80")));
    assert_eq!(to_pod, [Allow, Deny, Allow]);
}

#[test]
fn a_workload_is_undecided_where_its_replicas_differ() {
    let replica = |number| {
        let metadata = format!("name: db-{number}, namespace: shop, ownerReferences: [{{name: db, controller: true}}]");
        format!("---\n{{apiVersion: v1, kind: Pod, metadata: {{{metadata}}}, status: {{podIP: 10.0.0.{number}}}}}\n")
    };
    let state =
        with_ingress("{action: Allow, ports: [80], source: {nets: [10.0.0.1/32]}}", &(replica(1) + &replica(2)));
    let verdicts = ["db-1 80", "db-2 80", "db 80", "db 81"]
        .map(|question| ask(&state, &format!("shop/{}", question.replace(' ', " shop/api tcp/"))));
    assert_eq!(verdicts, [Allow, Deny, Undecided, Deny]);
}

#[test]
fn admin_network_policies_come_before_and_after_the_default_tier() {
    let policy = |kind, rest| {
        format!(
            "---\n{{apiVersion: policy.networking.k8s.io/v1alpha1, kind: {kind}, metadata: {{name: default}}, spec: {{subject: {{namespaces: {{}}}}, {rest}}}}}\n"
        )
    };
    let admin = policy(
        "AdminNetworkPolicy",
        "priority: 1, ingress: [{action: Allow, from: [{namespaces: {}}], ports: [{portNumber: {port: 22}}]}]",
    );
    let baseline = policy("BaselineAdminNetworkPolicy", "ingress: [{action: Deny, from: [{namespaces: {}}]}]");
    let state = with_ingress("{action: Allow, ports: [80]}", &(admin + &baseline));
    let verdicts = ["web shop/api tcp/22", "web shop/api tcp/80", "api shop/web tcp/80"]
        .map(|rest| ask(&state, &format!("shop/{rest}")));
    assert_eq!(verdicts, [Allow, Allow, Deny]);
}

#[test]
fn a_kind_that_the_named_release_does_not_enforce_changes_no_verdict() {
    let spec = "subject: {namespaces: {}}, ingress: [{action: Deny, from: [{namespaces: {}}]}]";
    for (version, kind, more, by_release) in [
        ("v1alpha1", "AdminNetworkPolicy", "priority: 1,", [Deny, Deny, Allow]),
        ("v1alpha1", "BaselineAdminNetworkPolicy", "", [Allow, Deny, Allow]),
        ("v1alpha2", "ClusterNetworkPolicy", "tier: Admin, priority: 1,", [Allow, Allow, Deny]),
    ] {
        let head = format!("apiVersion: policy.networking.k8s.io/{version}, kind: {kind}, metadata: {{name: default}}");
        let verdicts = ["3.29", "3.31", "3.32"].map(|release| {
            let state =
                crate::state(&format!("{WORKLOADS}version: '{release}'\n---\n{{{head}, spec: {{{more} {spec}}}}}"));
            ask(&state, "shop/web shop/api tcp/80")
        });
        assert_eq!(verdicts, by_release, "{kind}");
    }
}

#[test]
fn a_label_without_a_value_is_empty_and_not_absent() {
    let state = crate::state(&format!(
        "{WORKLOADS}---
{{apiVersion: v1, kind: Pod, metadata: {{name: blank, namespace: shop, labels: {{app: null}}}}}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{name: api, namespace: shop}}
spec: {{podSelector: {{}}, ingress: [{{from: [{{podSelector: {{matchLabels: {{app: null}}}}}}]}}]}}"
    ));
    assert_eq!(["web", "blank"].map(|from| ask(&state, &format!("shop/{from} shop/api tcp/80"))), [Deny, Allow]);
}

fn cluster_policy_denying(labels: &str) -> String {
    format!(
        "{WORKLOADS}---
apiVersion: policy.networking.k8s.io/v1alpha2
kind: ClusterNetworkPolicy
metadata: {{name: shut}}
spec:
  tier: Admin
  priority: 1
  subject: {{namespaces: {{matchLabels: {labels}}}}}
  ingress: [{{action: Deny, from: [{{namespaces: {{}}}}]}}]"
    )
}

#[test]
fn a_custom_resource_loses_a_label_without_a_value() {
    let verdict = |labels| ask(&crate::state(&cluster_policy_denying(labels)), "shop/web shop/api tcp/80");
    assert_eq!(["{team: null}", "{team: ''}"].map(verdict), [Deny, Allow]);
}

#[test]
fn a_custom_resource_is_stored_with_a_label_that_nothing_can_have() {
    let found = crate::findings(&cluster_policy_denying("{team: a b}"));
    let found: Vec<_> = found.iter().map(|found| (found.code, found.is_error())).collect();
    assert_eq!(found, [("invalid-kubernetes-policy", false)]);
}

#[test]
fn a_template_with_another_service_account_describes_pods_still_to_come() {
    let verdict = |template: &str| {
        let state = crate::state(&format!(
            "workloads: {{shop/api: {{}}, shop/web: {{{template}}}}}
network_policies: {{shop/p: {{ingress: [{{action: Allow, source: {{serviceAccounts: {{names: [old]}}}}}}]}}}}
---
apiVersion: v1
kind: Pod
metadata: {{name: web-0, namespace: shop, ownerReferences: [{{name: web, controller: true}}]}}
spec: {{serviceAccountName: old}}"
        ));
        ask(&state, "shop/web shop/api tcp/80")
    };
    assert_eq!(["", "service_account: old", "service_account: new"].map(verdict), [Allow, Allow, Undecided]);
}
