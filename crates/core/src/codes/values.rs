//! Selectors, addresses, ports and other single values of Calico's resources.

use super::examples::{ingress, manifest};
use super::release::{Release, Releases};
use super::rule::{CALICO_ERROR, CRD_ERROR, LINT, Rule, rules};
use super::upstream;

rules!(
    pub const INVALID_SELECTOR: Rule = Rule {
        code: "invalid-selector",
        summary: "A selector does not parse.",
        explanation: "Calico's API server and calicoctl refuse the resource. Native CRDs store it, and then Felix \
                      ignores the whole policy, or leaves a bad `namespaceSelector` or `serviceAccountSelector` out of \
                      the match, which makes the policy wider. Values are always quoted, and the operators are `==`, \
                      `!=`, `in`, `not in`, `contains`, `starts with`, `ends with`, `has()`, `!`, `&&` and \
                      `||`.\n\nCalico does not validate the `nodeSelector` of a FelixConfiguration, so there this is a \
                      warning.",
        fires: manifest!("NetworkPolicy", "api", "selector: app = 'api'"),
        passes: manifest!("NetworkPolicy", "api", "selector: app == 'api'"),
        check: &[upstream::SELECTOR_PARSER],
        ..CALICO_ERROR
    };

    pub const MISPLACED_GLOBAL: Rule = Rule {
        code: "misplaced-global",
        summary: "`global()` is used outside a rule's `namespaceSelector`.",
        explanation: "`global()` makes a rule match the resources that have no namespace: host endpoints and global \
                      network sets. Move it to the `namespaceSelector` of the rule's `source` or `destination`. Calico \
                      refuses it in a policy's own selectors, in a rule's `selector` and in the selectors of a pool. \
                      Calico searches for the text, so it refuses `global()` inside a quoted value too.",
        fires: ingress!("action: Allow", "source: {selector: global()}"),
        passes: ingress!("action: Allow", "source: {namespaceSelector: global()}"),
        check: &[upstream::POLICY_RULE_CRD, upstream::GLOBAL_POLICY_CRD, upstream::POOL_CRD],
        ..CRD_ERROR
    };

    pub const GLOBAL_NOT_ALONE: Rule = Rule {
        code: "global-not-alone",
        summary: "A rule's `namespaceSelector` combines `global()` with something else.",
        explanation: "`global()` must be the whole `namespaceSelector`. To match both resources in namespaces and \
                      those that have no namespace, write two rules.",
        fires: ingress!("action: Allow", "source: {namespaceSelector: global() || has(team)}"),
        passes: ingress!("action: Allow", "source: {namespaceSelector: global()}"),
        ..CALICO_ERROR
    };

    pub const IMPOSSIBLE_LABEL_VALUE: Rule = Rule {
        code: "impossible-label-value",
        summary: "A selector compares a label with a value that no label can have.",
        explanation: "Label values hold only letters, digits, `-`, `_` and `.`. A selector has no wildcards and no \
                      comma-separated lists, so `app == 'web-*'` and `app == 'web,api'` parse and match nothing, and \
                      with `!=` they match everything. Use `starts with`, `ends with`, `contains`, or `in {'web', \
                      'api'}`.",
        fires: manifest!("NetworkPolicy", "web", "selector: app == 'web-*'"),
        passes: manifest!("NetworkPolicy", "web", "selector: app starts with 'web-'"),
        ..LINT
    };

    pub const INVALID_CIDR: Rule = Rule {
        code: "invalid-cidr",
        summary: "A range of addresses does not parse.",
        explanation: "Calico's API server and calicoctl refuse the resource. Native CRDs store most such values, and \
                      Felix then drops the entry: if it was the only one in a rule's `nets`, the rule matches every \
                      address. Rules and pools need a prefix length; network sets take a bare address too.",
        fires: ingress!("action: Allow", "source: {nets: [192.0.2.7]}"),
        passes: ingress!("action: Allow", "source: {nets: [192.0.2.7/32]}"),
        ..CALICO_ERROR
    };

    pub const CIDR_HOST_BITS: Rule = Rule {
        code: "cidr-host-bits",
        summary: "A CIDR has host bits set: its address is not the first of its range.",
        explanation: "`192.0.2.7/24` could mean the one address or all 256, so Calico refuses it in rules, pools, BGP \
                      configurations and BGP filters. Where native CRDs store it, it means all 256. Write \
                      `192.0.2.0/24` for the range, or `192.0.2.7/32` for the one address.",
        fires: ingress!("action: Allow", "source: {nets: [192.0.2.7/24]}"),
        passes: ingress!("action: Allow", "source: {nets: [192.0.2.0/24]}"),
        check: &[upstream::VALIDATOR, upstream::POOL_CRD],
        ..CALICO_ERROR
    };

    pub const INVALID_ADDRESS: Rule = Rule {
        code: "invalid-address",
        summary: "An IP address does not parse.",
        explanation: "These fields take one IPv4 or IPv6 address: no host name, no prefix length, no zone and no \
                      leading zeros. They are a peer's `reachableBy`, a host endpoint's `expectedIPs`, the peering \
                      addresses of a BGPConfiguration and Felix's source addresses.",
        fires: manifest!("HostEndpoint", "node1", "node: node1", "expectedIPs: [192.0.2.7/24]"),
        passes: manifest!("HostEndpoint", "node1", "node: node1", "expectedIPs: [192.0.2.7]"),
        ..CALICO_ERROR
    };

    pub const WRONG_ADDRESS_FAMILY: Rule = Rule {
        code: "wrong-address-family",
        summary: "A field for IPv4 holds IPv6, or the reverse.",
        explanation: "BGP filters, the peering addresses of a BGPConfiguration and Felix's source addresses have a \
                      field for each family. Felix's `natOutgoingAddress` and `externalNodesList` are IPv4 only. Move \
                      the value to the field for its family, if there is one.",
        fires: manifest!(
            "BGPFilter",
            "edge",
            "exportV4:",
            "  - {action: Accept, matchOperator: In, cidr: '2001:db8::/64'}"
        ),
        passes: manifest!(
            "BGPFilter",
            "edge",
            "exportV6:",
            "  - {action: Accept, matchOperator: In, cidr: '2001:db8::/64'}"
        ),
        check: &[upstream::VALIDATOR, upstream::FELIX_CRD],
        ..CALICO_ERROR
    };

    pub const INVALID_PORT: Rule = Rule {
        code: "invalid-port",
        summary: "A port is not a number from 1 to 65535, a range or a valid name.",
        explanation: "A range is written `8000:8080`; with a dash it is read as a name. A name has up to 15 lower-case \
                      letters, digits and single inner dashes, and at least one letter. The CRDs check none of this. \
                      Where they store a port that does not decode, such as 70000, Calico can no longer list any \
                      object of that kind.",
        fires: ingress!("action: Allow", "protocol: TCP", "destination: {ports: ['8000-8080']}"),
        passes: ingress!("action: Allow", "protocol: TCP", "destination: {ports: ['8000:8080']}"),
        check: &[upstream::VALIDATOR, upstream::PORT],
        ..CALICO_ERROR
    };

    pub const INVALID_PROTOCOL: Rule = Rule {
        code: "invalid-protocol",
        summary: "A protocol is neither a known name nor a number from 1 to 255.",
        explanation: "The names are TCP, UDP, ICMP, ICMPv6, SCTP and UDPLite, in exactly that letter case. Any other \
                      protocol goes by its number, such as 47 for GRE or 112 for VRRP. Native CRDs store `tcp` and it \
                      works there, but Calico's API server and calicoctl refuse it.",
        fires: ingress!("action: Allow", "protocol: tcp"),
        passes: ingress!("action: Allow", "protocol: TCP"),
        ..CALICO_ERROR
    };

    pub const PORTS_WITHOUT_PROTOCOL: Rule = Rule {
        code: "ports-without-protocol",
        summary: "A rule has ports and no protocol.",
        explanation: "Calico's API server and calicoctl refuse the policy. Native CRDs store it, and then Felix \
                      ignores the whole policy. From 3.32 on, a rule whose ports are all names may leave the protocol \
                      out. For both TCP and UDP, write two rules.",
        fires: ingress!("action: Allow", "destination: {ports: [8080]}"),
        passes: ingress!("action: Allow", "protocol: TCP", "destination: {ports: [8080]}"),
        ..CALICO_ERROR
    };

    pub const PROTOCOL_HAS_NO_PORTS: Rule = Rule {
        code: "protocol-has-no-ports",
        summary: "Ports are given for a protocol other than TCP, UDP and SCTP.",
        explanation: "Calico matches ports for these three only, by name or as 6, 17 and 132. That holds for rules and \
                      for the ports of a host endpoint. ICMP is narrowed with `icmp: {type: 8}` instead.",
        fires: ingress!("action: Allow", "protocol: ICMP", "destination: {ports: [8]}"),
        passes: ingress!("action: Allow", "protocol: ICMP", "icmp: {type: 8}"),
        ..CALICO_ERROR
    };

    pub const INVALID_REFERENCE: Rule = Rule {
        code: "invalid-reference",
        summary: "A field refers to a tier, node, filter, profile, service or community by a name that is not valid.",
        explanation: "These names are lower-case letters, digits, dashes and dots, with a letter or digit at both ends \
                      of each part. Kubernetes registers a node under its host name in lower case.",
        fires: manifest!("HostEndpoint", "node1", "node: Node1", "interfaceName: eth0"),
        passes: manifest!("HostEndpoint", "node1", "node: node1", "interfaceName: eth0"),
        ..CALICO_ERROR
    };

    pub const INVALID_INTERFACE: Rule = Rule {
        code: "invalid-interface",
        summary: "The name of a network interface is too long or has a character that is not allowed there.",
        explanation: "A name has 1 to 15 letters, digits, `_`, `.` and `-`. A host endpoint takes `*` alone for every \
                      interface, but no pattern. BGP filters and `ignoredInterfaces` take `*` inside a name, and \
                      Felix's interface filters take `+` as iptables does.",
        fires: manifest!("HostEndpoint", "node1", "node: node1", "interfaceName: eth*"),
        passes: manifest!("HostEndpoint", "node1", "node: node1", "interfaceName: '*'"),
        ..CALICO_ERROR
    };

    pub const INVALID_DURATION: Rule = Rule {
        code: "invalid-duration",
        summary: "A duration does not parse.",
        explanation: "A duration is numbers with units, such as `90s` or `1h30m`. The largest unit is the hour. Where \
                      a CRD stores a duration that does not parse, Calico can no longer list any object of that kind.",
        fires: manifest!("BGPPeer", "tor", "peerIP: 192.0.2.1", "asNumber: 64513", "maxRestartTime: '120'"),
        passes: manifest!("BGPPeer", "tor", "peerIP: 192.0.2.1", "asNumber: 64513", "maxRestartTime: 120s"),
        ..CALICO_ERROR
    };

    pub const FRACTIONAL_DURATION: Rule = Rule {
        code: "fractional-duration",
        summary: "One of Felix's durations is over a second and not a whole number of seconds.",
        explanation: "Use whole seconds. Native CRDs store `1500ms` as it is, but Calico's API server and calicoctl \
                      rewrite it as `1.5s`, which the schema of the CRD behind them then refuses.",
        fires: manifest!("FelixConfiguration", "default", "routeRefreshInterval: 1500ms"),
        passes: manifest!("FelixConfiguration", "default", "routeRefreshInterval: 2000ms"),
        ..LINT
    };

    pub const INVALID_REGEX: Rule = Rule {
        code: "invalid-regex",
        summary: "A pattern is not a regular expression that Go takes.",
        explanation: "Felix's interface and file patterns are regular expressions in Go's syntax, not shell globs. \
                      That syntax has no lookahead, lookbehind or backreferences, so list what should match instead of \
                      what should not.",
        fires: manifest!("FelixConfiguration", "default", "mtuIfacePattern: ^(?!docker).*"),
        passes: manifest!("FelixConfiguration", "default", "mtuIfacePattern: ^(en|eth).*"),
        ..CALICO_ERROR
    };

    pub const UNSUPPORTED_VALUE: Rule = Rule {
        code: "unsupported-value",
        summary: "A field has a value that its schema accepts and Calico's validator does not.",
        explanation: "Calico's API server and calicoctl refuse the resource. Use one of the field's values, in exactly \
                      its letter case. Up to 3.31 most CRDs take any text for an action, a policy type or a mode, and \
                      several of Felix's fields ignore letter case in the schema but not in the validator.",
        fires: manifest!("FelixConfiguration", "default", "serviceLoopPrevention: drop"),
        passes: manifest!("FelixConfiguration", "default", "serviceLoopPrevention: Drop"),
        ..CALICO_ERROR
    };

    pub const NUMBER_OUT_OF_RANGE: Rule = Rule {
        code: "number-out-of-range",
        summary: "A number is outside the bounds that Calico sets, where the schema sets none.",
        explanation: "An AS number is at most 4294967295, a TTL at most 255 and an ICMP type at most 254, and many of \
                      Felix's settings have bounds of their own. Where a CRD stores a number that does not fit its \
                      type, Calico can no longer list any object of that kind.",
        fires: manifest!("BGPPeer", "tor", "peerIP: 192.0.2.1", "asNumber: 4294967296"),
        passes: manifest!("BGPPeer", "tor", "peerIP: 192.0.2.1", "asNumber: 4200000000"),
        ..CALICO_ERROR
    };

    pub const INCOMPLETE_ENTRY: Rule = Rule {
        code: "incomplete-entry",
        summary: "A field that Calico needs is missing, although the schema calls it optional.",
        explanation: "A named community needs `name` and `value`, a prefix advertisement needs `cidr` and \
                      `communities`, a pool needs a `spec` with a `cidr`, and a CalicoNodeStatus needs `node`, `classes` \
                      and `updatePeriodSeconds`.",
        fires: manifest!("BGPConfiguration", "default", "prefixAdvertisements:", "  - {cidr: 10.48.0.0/16}"),
        passes: manifest!(
            "BGPConfiguration",
            "default",
            "prefixAdvertisements:",
            "  - {cidr: 10.48.0.0/16, communities: ['64512:7']}"
        ),
        ..CALICO_ERROR
    };

    pub const REPEATED_ENTRY: Rule = Rule {
        code: "repeated-entry",
        summary: "A policy lists a type, a performance hint or an HTTP method twice.",
        explanation: "Remove the duplicate. Calico's validator refuses it, even in releases whose schema allows it.",
        fires: ingress!("action: Allow", "http: {methods: [GET, GET]}"),
        passes: ingress!("action: Allow", "http: {methods: [GET, PUT]}"),
        ..CALICO_ERROR
    };

    pub const UNUSABLE_FIELD: Rule = Rule {
        code: "unusable-field",
        releases: Releases::until(Release::V3_32),
        summary: "A field is in the release's schema but cannot be set.",
        explanation: "Up to 3.31 a pool's schema still has `ipip` and `nat-outgoing` from Calico's first API; use \
                      `ipipMode` and `natOutgoing`. From 3.30 to 3.32 Calico's validator crashes on any value of \
                      Felix's `bpfExportBufferSizeMB`.",
        fires: manifest!("FelixConfiguration", "default", "bpfExportBufferSizeMB: 2"),
        passes: manifest!("FelixConfiguration", "default", "bpfEnabled: false"),
        ..CALICO_ERROR
    };
);
