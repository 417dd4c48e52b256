//! What only the policy model shows: `expect`, and how policies work together.

use super::rule::{INPUT_ERROR, LINT, Layer, Rule, rules};
use super::upstream;

const CLOSED_API: &str = "\
workloads:
  shop/api: {labels: {app: api}}
network_policies:
  shop/api: {selector: {app: api}, types: [Ingress]}
expect:
  - {from: 203.0.113.9, to: shop/api, port: tcp/80, verdict: deny}
";

/// A policy that allows one port to pods whose Service translates 80 to 8080.
macro_rules! behind_a_service {
    ($port:literal) => {
        concat!(
            "\
workloads:
  shop/web: {labels: {app: web}}
network_policies:
  shop/web: {selector: {app: web}, ingress: [{action: Allow, ports: [",
            $port,
            "]}]}
---
apiVersion: v1
kind: Service
metadata: {name: web, namespace: shop}
spec: {selector: {app: web}, ports: [{port: 80, targetPort: 8080}]}
"
        )
    };
}

rules!(
    pub const INVALID_KUBERNETES_POLICY: Rule = Rule {
        code: "invalid-kubernetes-policy",
        layer: Layer::Crd,
        summary: "A Kubernetes NetworkPolicy or ClusterNetworkPolicy has a field that the API server refuses.",
        explanation: "Correct the field that the message names. A client without strict validation drops an unknown \
                      field, and a rule that has lost its `from` or its `ports` allows more than was meant. calicogen \
                      also needs these policies to work out which connections are allowed. AdminNetworkPolicy and \
                      BaselineAdminNetworkPolicy are checked too. This is a warning where the API server stores the \
                      policy anyway: for a staged policy, and for an invalid label in a selector of the three \
                      cluster-wide kinds.",
        fires: "\
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: api, namespace: shop}
spec:
  podSelector: {app: api}
",
        passes: "\
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: api, namespace: shop}
spec:
  podSelector: {matchLabels: {app: api}}
",
        check: &[upstream::NETWORK_POLICY],
        ..INPUT_ERROR
    };

    pub const UNKNOWN_WORKLOAD: Rule = Rule {
        code: "unknown-workload",
        summary: "An entry of `expect` names a pod, workload or Service that the input does not have.",
        explanation: "calicogen needs a pod's labels to tell which policies select it. Correct the name, list the \
                      workload under `workloads`, or add its Pod, Deployment, StatefulSet or DaemonSet to the input. \
                      For `svc/NAMESPACE/NAME`, add the Service too.",
        fires: "\
workloads:
  shop/api: {labels: {app: api}}
expect:
  - {from: 203.0.113.9, to: shop/apj, port: tcp/80, verdict: allow}
",
        passes: "\
workloads:
  shop/api: {labels: {app: api}}
expect:
  - {from: 203.0.113.9, to: shop/api, port: tcp/80, verdict: allow}
",
        ..INPUT_ERROR
    };

    pub const EXPECTATION_FAILED: Rule = Rule {
        code: "expectation-failed",
        summary: "The policies allow a connection that `expect` says must be denied, or the reverse.",
        explanation: "The finding names the tier, policy and rule that decided. `calicogen policy can-reach` shows \
                      each step of the evaluation. Correct the policy, or the entry of `expect` if that is out of \
                      date.",
        fires: "\
workloads:
  shop/api: {labels: {app: api}}
network_policies:
  shop/api: {selector: {app: apj}, types: [Ingress]}
expect:
  - {from: 203.0.113.9, to: shop/api, port: tcp/80, verdict: deny}
",
        passes: CLOSED_API,
        ..INPUT_ERROR
    };

    pub const EXPECTATION_UNDECIDED: Rule = Rule {
        code: "expectation-undecided",
        summary: "The input is not enough to tell whether a connection in `expect` is allowed.",
        explanation: "The verdict depends on something that the input does not show: an HTTP request, a Service's \
                      backends, a pod's node or address, a source port, or a tier defined elsewhere. The finding says \
                      what to add.",
        fires: "\
workloads:
  shop/api: {labels: {app: api}}
network_policies:
  shop/api:
    selector: {app: api}
    ingress:
      - {action: Allow, protocol: TCP, http: {methods: [GET]}}
expect:
  - {from: 203.0.113.9, to: shop/api, port: tcp/80, verdict: deny}
",
        passes: CLOSED_API,
        ..INPUT_ERROR
    };

    pub const UNENFORCED_POLICY: Rule = Rule {
        code: "unenforced-policy",
        summary: "The Calico release that the input names does not enforce this kind of Kubernetes policy.",
        explanation: "Calico enforces AdminNetworkPolicy up to 3.31, BaselineAdminNetworkPolicy in 3.30 and 3.31, and \
                      ClusterNetworkPolicy from 3.32. With another release the API server may store the policy, but it \
                      has no effect, and calicogen ignores it too when it evaluates connections. Use a kind that your \
                      release enforces, or a GlobalNetworkPolicy. If the input names no version, calicogen treats all \
                      three kinds as enforced.",
        fires: "\
version: '3.31'
---
apiVersion: policy.networking.k8s.io/v1alpha2
kind: ClusterNetworkPolicy
metadata: {name: closed}
spec: {tier: Admin, priority: 10, subject: {namespaces: {matchLabels: {team: shop}}}}
",
        passes: "\
version: '3.32'
---
apiVersion: policy.networking.k8s.io/v1alpha2
kind: ClusterNetworkPolicy
metadata: {name: closed}
spec: {tier: Admin, priority: 10, subject: {namespaces: {matchLabels: {team: shop}}}}
",
        ..LINT
    };

    pub const DNS_CUT_OFF: Rule = Rule {
        code: "dns-cut-off",
        summary: "A policy restricts egress, and no policy lets its pods reach DNS.",
        explanation: "Once an egress policy selects a pod, all egress that no rule allows is denied, so the pod can no \
                      longer resolve names. Allow port 53, over UDP and TCP, in this policy or in one that selects the \
                      same pods. A policy that is meant to isolate some pods completely is not reported.",
        fires: "\
network_policies:
  shop/api:
    selector: {app: api}
    egress:
      - {action: Allow, destination: {selector: {app: db}}, ports: [5432]}
",
        passes: "\
network_policies:
  shop/api:
    selector: {app: api}
    egress:
      - {action: Allow, destination: {selector: {app: db}}, ports: [5432]}
      - action: Allow
        destination:
          namespaceSelector: {kubernetes.io/metadata.name: kube-system}
          selector: {k8s-app: kube-dns}
        ports: [53/UDP, 53/TCP]
",
        ..LINT
    };

    pub const SYSTEM_PODS_CUT_OFF: Rule = Rule {
        code: "system-pods-cut-off",
        summary: "A policy also selects the cluster's own pods, and denies what they need.",
        explanation: "A global policy applies in every namespace unless it says otherwise. If CoreDNS accepts no \
                      queries or cannot reach the API server, names stop resolving in the whole cluster, even for pods \
                      whose egress to it is allowed. Leave the system namespaces out with a `namespaceSelector`.",
        fires: "\
global_network_policies:
  default-deny:
    selector: all()
    types: [Ingress]
",
        passes: "\
global_network_policies:
  default-deny:
    namespace_selector: kubernetes.io/metadata.name not in {'kube-system', 'calico-system'}
    types: [Ingress]
",
        ..LINT
    };

    pub const UNREACHABLE_RULE: Rule = Rule {
        code: "unreachable-rule",
        summary: "An earlier rule decides every packet that this rule matches, or its selector contradicts itself.",
        explanation: "The first Allow, Deny or Pass that matches ends the tier's evaluation, so a rule after a wider \
                      one has no effect. The earlier rule may be in the same policy, or in one that comes first and \
                      selects the same pods. Put the narrower rule first. If the selector contradicts itself, look for \
                      an `&&` that should be `||`.",
        fires: "\
network_policies:
  shop/api:
    selector: {app: api}
    ingress:
      - {action: Allow, source: {nets: [10.0.0.0/8]}}
      - {action: Deny, source: {nets: [10.6.0.0/16]}}
",
        passes: "\
network_policies:
  shop/api:
    selector: {app: api}
    ingress:
      - {action: Deny, source: {nets: [10.6.0.0/16]}}
      - {action: Allow, source: {nets: [10.0.0.0/8]}}
",
        ..LINT
    };

    pub const UNREACHABLE_POLICY: Rule = Rule {
        code: "unreachable-policy",
        summary: "Earlier policies or tiers decide all that this policy's rules match, or its selector contradicts \
                  itself.",
        explanation: "The policy's rules have no effect. Give it a lower `order` than the policy that matches first: \
                      lower orders come first, a policy without an order comes last, and Kubernetes NetworkPolicies \
                      have order 1000. If an earlier tier selects the same pods, end its rules with a Pass or give it \
                      `defaultAction: Pass`, because a tier drops whatever it neither allows nor passes. If the \
                      selector contradicts itself, look for an `&&` that should be `||`.",
        fires: "\
network_policies:
  shop/deny-all:
    order: 10
    ingress: [{action: Deny}]
  shop/api:
    order: 100
    selector: {app: api}
    ingress: [{action: Allow, ports: [8080]}]
",
        passes: "\
network_policies:
  shop/deny-all:
    order: 2000
    ingress: [{action: Deny}]
  shop/api:
    order: 100
    selector: {app: api}
    ingress: [{action: Allow, ports: [8080]}]
",
        ..LINT
    };

    pub const LOG_ONLY_POLICY: Rule = Rule {
        code: "log-only-policy",
        summary: "A policy only logs, yet by selecting pods it makes its tier drop their packets.",
        explanation: "A Log rule neither allows nor denies. But once a policy selects a pod, the tier drops whatever \
                      no rule allows, so pods that were open lose all their traffic in that direction. Follow the Log \
                      with an Allow or a Pass, or with a Deny if dropping is meant.",
        fires: "\
network_policies:
  shop/watch-api:
    selector: {app: api}
    ingress: [{action: Log}]
",
        passes: "\
network_policies:
  shop/watch-api:
    selector: {app: api}
    ingress: [{action: Log}, {action: Allow}]
",
        ..LINT
    };

    pub const SERVICE_PORT_IN_POLICY: Rule = Rule {
        code: "service-port-in-policy",
        summary: "A rule names a Service's port, node port or port name, and the Service's pods listen on another.",
        explanation: "kube-proxy translates a connection before policy sees it, at the client and at the server. A \
                      rule must therefore name the `targetPort`, by its number or by the name that the container gives \
                      it. Only a host endpoint's `preDNAT` and `doNotTrack` policies see a node port. This check needs \
                      the Service and its workload in the input.",
        fires: behind_a_service!("80"),
        passes: behind_a_service!("8080"),
        ..LINT
    };

    pub const SELECTOR_IN_WRONG_SCOPE: Rule = Rule {
        code: "selector-in-wrong-scope",
        summary: "A selector cannot match what it seems meant for, because it looks in the wrong namespace or at the \
                  wrong labels.",
        explanation: "In a namespaced policy a rule's `selector` sees only the policy's own namespace. It needs a \
                      `namespaceSelector` to see another, and `namespaceSelector: global()` to see GlobalNetworkSets \
                      and host endpoints. A namespace's labels are seen only by `namespaceSelector`, and a pod's only \
                      by `selector`.",
        fires: "\
global_network_sets:
  partners: {labels: {role: partner}, nets: [192.0.2.16/28]}
network_policies:
  shop/api:
    selector: {app: api}
    ingress:
      - {action: Allow, source: {selector: {role: partner}}}
",
        passes: "\
global_network_sets:
  partners: {labels: {role: partner}, nets: [192.0.2.16/28]}
network_policies:
  shop/api:
    selector: {app: api}
    ingress:
      - {action: Allow, source: {namespaceSelector: global(), selector: {role: partner}}}
",
        ..LINT
    };
);
