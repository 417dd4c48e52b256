//! Policies that Calico accepts and that do not do what they seem to.

use super::examples::{ingress, manifest};
use super::rule::{LINT, Rule, rules};

rules!(
    pub const TYPES_OMIT_RULES: Rule = Rule {
        code: "types-omit-rules",
        summary: "A policy has rules for a direction that its `types` does not list.",
        explanation: "Calico ignores those rules, and the policy does not restrict that direction at all. Add the \
                      direction to `types`, or leave `types` out, so that it follows from the rules. The same holds \
                      for the `policyTypes` of a Kubernetes NetworkPolicy.",
        fires: manifest!(
            "NetworkPolicy",
            "api",
            "selector: app == 'api'",
            "types: [Ingress]",
            "egress: [{action: Allow}]"
        ),
        passes: manifest!(
            "NetworkPolicy",
            "api",
            "selector: app == 'api'",
            "types: [Egress]",
            "egress: [{action: Allow}]"
        ),
        ..LINT
    };

    pub const BLANK_MATCH: Rule = Rule {
        code: "blank-match",
        summary: "A rule has an empty `nets` or `ports`, or a `source`, `destination` or selector with no value.",
        explanation: "Calico treats an empty match as no condition, so the rule matches everything rather than \
                      nothing. It usually comes from a template variable that was empty, or from lines that are not \
                      indented far enough. If everything is meant, leave the field out.",
        fires: ingress!("action: Allow", "source: {nets: []}"),
        passes: ingress!("action: Allow", "source: {nets: [192.0.2.0/24]}"),
        ..LINT
    };

    pub const BLANK_SELECTOR: Rule = Rule {
        code: "blank-selector",
        summary: "A `selector` holds only spaces, so Felix ignores the whole policy.",
        explanation: "Calico accepts the selector, and then puts it in brackets to join it with the policy's namespace \
                      or another selector. That text does not parse, so Felix drops the policy with all its rules, and \
                      the pods that it should protect stay open. Write a selector, or `all()` to select everything.",
        fires: manifest!("NetworkPolicy", "api", "selector: ' '", "types: [Ingress]"),
        passes: manifest!("NetworkPolicy", "api", "selector: all()", "types: [Ingress]"),
        ..LINT
    };

    pub const AMBIGUOUS_TYPES: Rule = Rule {
        code: "ambiguous-types",
        summary: "A policy has an empty `ingress` or `egress` and no `types`, so its effect depends on how it is applied.",
        explanation: "calicoctl, Calico's API server and `calicogen apply` derive `types` from the directions that \
                      have rules. The native CRDs of 3.32 and later derive it from the keys that are present, so there \
                      `egress: []` denies all egress. calicogen reports a connection that depends on this as \
                      undecided. Set `types` explicitly.",
        fires: manifest!("NetworkPolicy", "api", "selector: app == 'api'", "ingress: [{action: Allow}]", "egress: []"),
        passes: manifest!(
            "NetworkPolicy",
            "api",
            "selector: app == 'api'",
            "types: [Ingress]",
            "ingress: [{action: Allow}]"
        ),
        ..LINT
    };

    pub const SERVICE_IN_NO_NAMESPACE: Rule = Rule {
        code: "service-in-no-namespace",
        summary: "A NetworkPolicy names a Service without its namespace, so the rule matches nothing.",
        explanation: "Calico's reference says that the policy's own namespace is used. Calico accepts the rule, but \
                      Felix looks for the Service in no namespace at all and finds no backend. Add `namespace` under \
                      `services`.",
        fires: manifest!("NetworkPolicy", "api", "ingress: [{action: Allow, source: {services: {name: web}}}]"),
        passes: manifest!(
            "NetworkPolicy",
            "api",
            "ingress: [{action: Allow, source: {services: {name: web, namespace: shop}}}]"
        ),
        ..LINT
    };

    pub const RULE_NEVER_MATCHES: Rule = Rule {
        code: "rule-never-matches",
        summary: "The conditions of one rule contradict each other.",
        explanation: "All conditions of a rule must hold together. The rule has no effect if `notProtocol` is its \
                      `protocol`, if `notNets` covers all its `nets` or `notPorts` all its `ports`, or if it names \
                      ICMP with IPv6 ranges or ICMPv6 with IPv4 ranges. Correct or remove one of the two conditions.",
        fires: ingress!("action: Deny", "source: {nets: [10.1.0.0/16], notNets: [10.0.0.0/8]}"),
        passes: ingress!("action: Deny", "source: {nets: [10.0.0.0/8], notNets: [10.1.0.0/16]}"),
        ..LINT
    };

    pub const SOURCE_PORTS_ONLY: Rule = Rule {
        code: "source-ports-only",
        summary: "A TCP Allow rule for pods has source ports and no destination ports.",
        explanation: "A TCP client picks its source port at random, so the rule does not match the traffic that was \
                      meant, while anyone who picks that port on purpose reaches every port. The port that a server \
                      listens on goes under `destination`, in ingress rules too. Replies need no rule.",
        fires: ingress!("action: Allow", "protocol: TCP", "source: {ports: [443]}"),
        passes: ingress!("action: Allow", "protocol: TCP", "destination: {ports: [443]}"),
        ..LINT
    };

    pub const HOST_OPTION_ON_PODS: Rule = Rule {
        code: "host-option-on-pods",
        summary: "A `preDNAT` or `doNotTrack` policy selects pods.",
        explanation: "Both options apply to host endpoints only, and a policy with a `namespaceSelector` or \
                      `serviceAccountSelector` selects pods only. The policy has no effect. Remove the option, or \
                      select host endpoints with `selector` alone.",
        fires: manifest!(
            "GlobalNetworkPolicy",
            "edge",
            "namespaceSelector: has(edge)",
            "preDNAT: true",
            "applyOnForward: true"
        ),
        passes: manifest!(
            "GlobalNetworkPolicy",
            "edge",
            "selector: has(edge)",
            "preDNAT: true",
            "applyOnForward: true"
        ),
        ..LINT
    };

    pub const MISSING_TIER: Rule = Rule {
        code: "missing-tier",
        summary: "A policy names a tier that is neither in the input nor built in.",
        explanation: "Calico's API server refuses a policy whose tier does not exist. Native CRDs store the policy, \
                      but it is not evaluated in the order that you meant. Define the tier under `tiers`, or correct \
                      its name. This is a warning because the cluster may have the tier already.",
        fires: "global_network_policies:\n  \
                platform.ssh: {tier: platform, selector: has(bastion), ingress: [{action: Allow}]}\n",
        passes: "tiers:\n  platform: {order: 100}\nglobal_network_policies:\n  \
                 platform.ssh: {tier: platform, selector: has(bastion), ingress: [{action: Allow}]}\n",
        ..LINT
    };

    pub const MISSING_FILTER: Rule = Rule {
        code: "missing-filter",
        summary: "A BGPPeer names a BGPFilter that is not in the input.",
        explanation: "Calico's API server refuses the peer. Where it is stored anyway, the session runs without that \
                      filter. Define the filter under `bgp_filters`, or correct its name. This is a warning because \
                      the cluster may have the filter already.",
        fires: "bgp_peers:\n  spine: {peer_ip: 192.0.2.1, as_number: 64601, filters: [exports]}\n",
        passes: "bgp_filters:\n  exports: {export_v4: [{action: Reject, interface: eth1}]}\nbgp_peers:\n  \
                 spine: {peer_ip: 192.0.2.1, as_number: 64601, filters: [exports]}\n",
        ..LINT
    };

    pub const NAMESPACE_LACKS_LABEL: Rule = Rule {
        code: "namespace-lacks-label",
        summary: "A namespace selector seems to select a Namespace by its name, with a label that the Namespace does \
                  not have.",
        explanation: "A selector such as `name == 'metrics'` matches the namespace `metrics` only if someone has given \
                      it that label. Otherwise a rule matches no pods, or an exclusion excludes none. Use \
                      `kubernetes.io/metadata.name`, the one label that Kubernetes sets on every namespace, or add the \
                      label to the Namespace.",
        fires: concat!(
            ingress!("action: Allow", "source: {namespaceSelector: name == 'metrics'}"),
            "---\napiVersion: v1\nkind: Namespace\nmetadata: {name: metrics}\n"
        ),
        passes: concat!(
            ingress!("action: Allow", "source: {namespaceSelector: name == 'metrics'}"),
            "---\napiVersion: v1\nkind: Namespace\nmetadata: {name: metrics, labels: {name: metrics}}\n"
        ),
        ..LINT
    };
);
