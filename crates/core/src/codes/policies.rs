//! Policies, their rules and tiers.

use super::examples::{ingress, manifest};
use super::release::{Release, Releases};
use super::rule::{CALICO_ERROR, CRD_ERROR, Rule, rules};
use super::upstream;

rules!(
    pub const PRE_DNAT_UNTRACKED: Rule = Rule {
        code: "pre-dnat-untracked",
        summary: "A global policy sets both `preDNAT` and `doNotTrack`.",
        explanation: "The two fields apply the policy at different points of a packet's path through the host: \
                      `preDNAT` before destination NAT, and `doNotTrack` before connection tracking. Keep one, or \
                      write two policies.",
        fires: manifest!(
            "GlobalNetworkPolicy",
            "edge",
            "selector: has(edge)",
            "applyOnForward: true",
            "preDNAT: true",
            "doNotTrack: true"
        ),
        passes: manifest!(
            "GlobalNetworkPolicy",
            "edge",
            "selector: has(edge)",
            "applyOnForward: true",
            "preDNAT: true"
        ),
        check: &[upstream::GLOBAL_POLICY_CRD],
        ..CRD_ERROR
    };

    pub const PRE_DNAT_EGRESS: Rule = Rule {
        code: "pre-dnat-egress",
        summary: "A `preDNAT` policy has egress rules, or Egress among its `types`.",
        explanation: "The point before destination NAT exists only for packets that arrive at a host. Put the egress \
                      rules in an ordinary policy.",
        fires: manifest!(
            "GlobalNetworkPolicy",
            "edge",
            "selector: has(edge)",
            "applyOnForward: true",
            "preDNAT: true",
            "egress: [{action: Allow}]"
        ),
        passes: manifest!(
            "GlobalNetworkPolicy",
            "edge",
            "selector: has(edge)",
            "applyOnForward: true",
            "preDNAT: true",
            "ingress: [{action: Allow}]"
        ),
        check: &[upstream::GLOBAL_POLICY_CRD],
        ..CRD_ERROR
    };

    pub const APPLY_ON_FORWARD_NEEDED: Rule = Rule {
        code: "apply-on-forward-needed",
        summary: "A `preDNAT` or `doNotTrack` policy lacks `applyOnForward: true`.",
        explanation: "Such a policy acts before the host knows whether it will forward a packet, so it always applies \
                      to forwarded traffic too. Calico refuses the policy unless you add `applyOnForward: true`.",
        fires: manifest!("GlobalNetworkPolicy", "edge", "selector: has(edge)", "doNotTrack: true"),
        passes: manifest!(
            "GlobalNetworkPolicy",
            "edge",
            "selector: has(edge)",
            "doNotTrack: true",
            "applyOnForward: true"
        ),
        check: &[upstream::GLOBAL_POLICY_CRD],
        ..CRD_ERROR
    };

    pub const STAGED_DELETE_WITH_SPEC: Rule = Rule {
        code: "staged-delete-with-spec",
        releases: Releases::since(Release::V3_30),
        summary: "A staged policy with `stagedAction: Delete` sets other fields than `tier`.",
        explanation: "Such a policy previews the removal of the enforced policy of the same name. Remove its selector, \
                      order and rules.",
        fires: manifest!("StagedNetworkPolicy", "api", "stagedAction: Delete", "selector: app == 'api'"),
        passes: manifest!("StagedNetworkPolicy", "api", "stagedAction: Delete"),
        ..CALICO_ERROR
    };

    pub const HTTP_WITHOUT_ALLOW: Rule = Rule {
        code: "http-without-allow",
        summary: "A rule with `http` has an action other than Allow.",
        explanation: "Felix cannot see HTTP requests, so it lets the connection through and leaves the request to a \
                      proxy. That works only for Allow. List the requests to allow, and the rest are denied.",
        fires: ingress!("action: Deny", "http: {methods: [DELETE]}"),
        passes: ingress!("action: Allow", "http: {methods: [GET]}"),
        check: &[upstream::POLICY_RULE_CRD],
        ..CRD_ERROR
    };

    pub const HTTP_WITHOUT_TCP: Rule = Rule {
        code: "http-without-tcp",
        summary: "A rule with `http` has a protocol other than TCP.",
        explanation: "Write `protocol: TCP` or leave the protocol out. The number 6 is accepted from 3.33 on, and \
                      never in quotes.",
        fires: ingress!("action: Allow", "protocol: UDP", "http: {methods: [GET]}"),
        passes: ingress!("action: Allow", "protocol: TCP", "http: {methods: [GET]}"),
        check: &[upstream::POLICY_RULE_CRD],
        ..CRD_ERROR
    };

    pub const HTTP_IN_EGRESS: Rule = Rule {
        code: "http-in-egress",
        summary: "An egress rule has `http`.",
        explanation: "The proxy that enforces `http` runs in front of the server, so it sees only ingress traffic. \
                      Move the match to an ingress rule in a policy that selects the server.",
        fires: manifest!(
            "NetworkPolicy",
            "web",
            "selector: app == 'web'",
            "egress:",
            "  - {action: Allow, http: {methods: [GET]}}"
        ),
        passes: ingress!("action: Allow", "http: {methods: [GET]}"),
        ..CALICO_ERROR
    };

    pub const INVALID_HTTP_PATH: Rule = Rule {
        code: "invalid-http-path",
        summary: "An entry of `http.paths` is not one `exact` or one `prefix` path.",
        explanation: "Each entry has exactly one of the two. The path begins with `/` and has no space, query or \
                      fragment.",
        fires: ingress!("action: Allow", "http: {paths: [{prefix: api}]}"),
        passes: ingress!("action: Allow", "http: {paths: [{prefix: /api}]}"),
        ..CALICO_ERROR
    };

    pub const ICMP_WITHOUT_PROTOCOL: Rule = Rule {
        code: "icmp-without-protocol",
        summary: "A rule has `icmp`, and its protocol is not ICMP or ICMPv6.",
        explanation: "ICMP and ICMPv6 number their message types differently, so add `protocol: ICMP` or `protocol: \
                      ICMPv6`. From 3.33 on, the protocol numbers 1 and 58 are accepted too.",
        fires: ingress!("action: Allow", "icmp: {type: 8}"),
        passes: ingress!("action: Allow", "protocol: ICMP", "icmp: {type: 8}"),
        check: &[upstream::POLICY_RULE_CRD],
        ..CRD_ERROR
    };

    pub const ICMP_CODE_WITHOUT_TYPE: Rule = Rule {
        code: "icmp-code-without-type",
        summary: "`icmp` or `notICMP` has a code and no type.",
        explanation: "Each ICMP type has codes of its own, so a code alone names no message. Add the `type`.",
        fires: ingress!("action: Allow", "protocol: ICMP", "icmp: {code: 4}"),
        passes: ingress!("action: Allow", "protocol: ICMP", "icmp: {type: 3, code: 4}"),
        check: &[upstream::POLICY_RULE_CRD],
        ..CRD_ERROR
    };

    pub const ICMP_WRONG_IP_VERSION: Rule = Rule {
        code: "icmp-wrong-ip-version",
        summary: "A rule names ICMP with `ipVersion: 6`, or ICMPv6 with `ipVersion: 4`.",
        explanation: "ICMP travels in IPv4 only and ICMPv6 in IPv6 only. The same holds for `notProtocol`.",
        fires: ingress!("action: Allow", "ipVersion: 6", "protocol: ICMP"),
        passes: ingress!("action: Allow", "ipVersion: 6", "protocol: ICMPv6"),
        check: &[upstream::POLICY_RULE_CRD],
        ..CRD_ERROR
    };

    pub const MIXED_ADDRESS_FAMILIES: Rule = Rule {
        code: "mixed-address-families",
        summary: "A rule has both IPv4 and IPv6 ranges, or ranges of another family than its `ipVersion`.",
        explanation: "A packet has one family, and Calico wants all of a rule's `nets` and `notNets`, on both sides, \
                      to agree on it. Write a rule for each family, or put the ranges in a network set, which may hold \
                      both.",
        fires: ingress!("action: Allow", "source: {nets: [192.0.2.0/24, '2001:db8::/64']}"),
        passes: ingress!("action: Allow", "source: {nets: [192.0.2.0/24, 198.51.100.0/24]}"),
        ..CALICO_ERROR
    };

    pub const NOT_NETS_EVERYTHING: Rule = Rule {
        code: "not-nets-everything",
        summary: "`notNets` holds `0.0.0.0/0` or `::/0`.",
        explanation: "The rule could match no packet, so Calico refuses it. To keep a rule to one family, use \
                      `ipVersion`.",
        fires: ingress!("action: Allow", "source: {notNets: [0.0.0.0/0]}"),
        passes: ingress!("action: Allow", "source: {notNets: [10.0.0.0/8]}"),
        ..CALICO_ERROR
    };

    pub const SERVICE_WITHOUT_NAME: Rule = Rule {
        code: "service-without-name",
        summary: "A rule's `services` has no `name`.",
        explanation: "`services` matches the endpoints of one Kubernetes Service. For all pods of a namespace, use \
                      `namespaceSelector`.",
        fires: ingress!("action: Allow", "source: {services: {namespace: shop}}"),
        passes: ingress!("action: Allow", "source: {services: {namespace: shop, name: web}}"),
        check: &[upstream::POLICY_RULE_CRD],
        ..CRD_ERROR
    };

    pub const SERVICE_WITH_OTHER_MATCH: Rule = Rule {
        code: "service-with-other-match",
        summary: "A rule's `source` or `destination` has `services` together with selectors, service accounts, nets or \
                  ports.",
        explanation: "A Service already determines the addresses, and as a destination also the ports. Remove the \
                      other fields, or write two rules. Give the Service's namespace as `services.namespace`. Only a \
                      `source` may have ports together with `services`.",
        fires: ingress!("action: Allow", "source: {services: {name: web}, selector: has(public)}"),
        passes: ingress!("action: Allow", "source: {services: {name: web, namespace: shop}}"),
        check: &[upstream::POLICY_RULE_CRD],
        ..CRD_ERROR
    };

    pub const SERVICE_ON_WRONG_SIDE: Rule = Rule {
        code: "service-on-wrong-side",
        summary: "`services` is in the `destination` of an ingress rule, or in the `source` of an egress rule.",
        explanation: "That end of the connection is always the endpoints that the policy's own `selector` selects. Use \
                      `services` in the `source` of an ingress rule or the `destination` of an egress rule. To protect \
                      a Service's pods, select them with the policy's `selector`.",
        fires: ingress!("action: Allow", "destination: {services: {name: api}}"),
        passes: ingress!("action: Allow", "source: {services: {name: web, namespace: shop}}"),
        ..CALICO_ERROR
    };

    pub const SERVICE_WITHOUT_NAMESPACE: Rule = Rule {
        code: "service-without-namespace",
        summary: "A global policy names a Service without its namespace.",
        explanation: "Calico refuses the policy. Add `namespace` under `services`. Do so in a NetworkPolicy too, where \
                      Calico accepts the rule without it, but the rule matches nothing.",
        fires: manifest!(
            "GlobalNetworkPolicy",
            "web",
            "selector: has(web)",
            "ingress:",
            "  - {action: Allow, source: {services: {name: lb}}}"
        ),
        passes: manifest!(
            "GlobalNetworkPolicy",
            "web",
            "selector: has(web)",
            "ingress:",
            "  - {action: Allow, source: {services: {name: lb, namespace: edge}}}"
        ),
        ..CALICO_ERROR
    };

    pub const BUILT_IN_TIER_CHANGED: Rule = Rule {
        code: "built-in-tier-changed",
        summary: "A built-in tier has another order or default action than its fixed one.",
        explanation: "Calico creates these tiers itself, so leave them out of the input, or give your tier another \
                      name. `kube-admin` has order 1000 and default action Pass, `default` has 1000000 and Deny, and \
                      `kube-baseline` has 10000000 and Pass. Up to 3.31 the first is named `adminnetworkpolicy` and \
                      the last `baselineadminnetworkpolicy`, and only the orders are checked.",
        fires: manifest!("Tier", "default", "order: 100"),
        passes: manifest!("Tier", "default", "order: 1000000"),
        check: &[upstream::TIER_CRD],
        ..CRD_ERROR
    };
);
