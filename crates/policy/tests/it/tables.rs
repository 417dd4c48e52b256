//! Tables are short, and remember where each entry came from.

use calicogen_policy::Model;
use calicogen_policy::objects::Name;
use calicogen_policy::tables::Tables;

const PODS: &str = "
workloads:
  shop/api: {labels: {app: api}, addresses: 10.0.0.1, ports: {http: 3000}}
  shop/web: {labels: {app: web}, addresses: 10.0.0.2, ports: {http: 8080}}
";

fn compile(rest: &str) -> Tables {
    Tables::compile(&Model::new(&crate::state(&format!("{PODS}{rest}"))), None)
}

/// One line for each entry of a pod's ingress table, and for each tier that drops the rest.
fn ingress(tables: &Tables, pod: &str) -> Vec<String> {
    let mut lines = Vec::new();
    for tier in &tables.tables[&tables.pods[&Name::new("shop", pod)].ingress.unwrap()].tiers {
        for chain in tier.chains.iter().map(|id| &tables.chains[id]) {
            for entry in &chain.entries {
                let nets = entry.source.nets.as_ref().map(|nets| format!(" from {nets}")).unwrap_or_default();
                lines.push(format!(
                    "{} {:?} {} {}{nets}",
                    chain.policy.name.name, entry.rules, entry.action, entry.traffic
                ));
            }
        }
        lines.extend(tier.drops_rest.then(|| format!("end of {}", tier.name)));
    }
    lines
}

#[test]
fn empty_duplicate_and_shadowed_rules_go_and_ranges_merge() {
    let tables = compile(
        "
network_policies:
  shop/p:
    ingress:
      - {action: Allow, source: {selector: {app: nobody}}}
      - {action: Allow, ports: [no-such-name]}
      - {action: Deny, source: {nets: [192.0.2.0/25]}}
      - {action: Deny, source: {nets: [192.0.2.128/25]}}
      - {action: Allow, ports: [80]}
      - {action: Allow, ports: [80]}
      - {action: Allow, ports: ['81:90']}
      - {action: Deny, ports: ['80:85']}
      - {action: Allow, source: {nets: [192.0.2.64/26]}}
      - {action: Deny, source: {nets: [10.0.0.0/24]}, protocol: UDP}
      - {action: Allow, source: {selector: {app: web}}, protocol: UDP}
",
    );
    let expected = [
        "p [2, 3] deny all from 192.0.2.0/24",
        "p [4, 6] allow tcp/80-90",
        "p [9] deny udp from 10.0.0.0/24",
        "end of default",
    ];
    assert_eq!(ingress(&tables, "api"), expected);
    assert!(tables.sets.is_empty());
}

#[test]
fn an_earlier_policy_hides_rules_only_for_its_own_pods() {
    let tables = compile(
        "
network_policies:
  shop/first: {order: 1, selector: {app: api}, ingress: [{action: Deny, protocol: UDP}]}
  shop/second: {order: 2, ingress: [{action: Allow, ports: [53/UDP]}, {action: Deny}]}
  shop/third: {order: 3, ingress: [{action: Allow}]}
",
    );
    assert_eq!(ingress(&tables, "api"), ["first [0] deny udp", "second [1] deny all"]);
    assert_eq!(ingress(&tables, "web"), ["second [0] allow udp/53", "second [1] deny all"]);
}

#[test]
fn a_later_tier_stays_only_for_what_is_passed() {
    let tiers = |rules: &str| {
        let early = format!("shop/a: {{tier: early, ingress: {rules}}}");
        let tables = compile(&format!(
            "tiers: {{early: {{order: 1}}}}\nnetwork_policies: {{{early}, shop/b: {{ingress: [{{action: Allow, ports: [80]}}]}}}}"
        ));
        ingress(&tables, "api")
    };
    assert_eq!(tiers("[{action: Allow, ports: [22]}]"), ["a [0] allow tcp/22", "end of early"]);
    let expected = ["a [0] pass all from 10.0.0.0/8", "a [1] deny all", "b [0] allow tcp/80", "end of default"];
    assert_eq!(tiers("[{action: Pass, source: {nets: [10.0.0.0/8]}}, {action: Deny}]"), expected);
}

#[test]
fn pods_share_a_table_although_a_port_name_differs_between_them() {
    let tables = compile("network_policies: {shop/p: {ingress: [{action: Allow, ports: [http]}]}}");
    let tables_of_pods = Vec::from_iter(tables.pods.values().map(|pod| pod.ingress));
    assert_eq!(tables_of_pods[0], tables_of_pods[1]);
    let members = tables.sets.values().flat_map(|set| &set.members);
    let members = Vec::from_iter(members.map(|members| format!("{} {}", members.addresses, members.ports)));
    assert_eq!(members, ["10.0.0.1 tcp/3000", "10.0.0.2 tcp/8080"]);
}

#[test]
fn only_restricted_pods_get_the_nat_loopback_permit() {
    let state =
        crate::state(&format!("{PODS}network_policies: {{shop/p: {{selector: {{app: api}}, types: [Ingress]}}}}"));
    let tables = Tables::compile(&Model::new(&state), Some([10, 0, 0, 254].into()));
    assert_eq!(ingress(&tables, "api"), ["nat-loopback [0] allow all from 10.0.0.254", "end of default"]);
    assert_eq!(tables.pods[&Name::new("shop", "web")].ingress, None);
}
