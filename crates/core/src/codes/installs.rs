//! Values of the operator's chart, and what an install from Calico's manifest is configured with.

use super::rule::{INPUT_WARNING, LINT, Rule, rules};
use super::upstream;

/// An example for a rule: calico-node's DaemonSet with these variables.
macro_rules! calico_node {
    ($($name:literal: $value:literal),+) => {
        concat!(
            "apiVersion: apps/v1\nkind: DaemonSet\nmetadata: {name: calico-node, namespace: kube-system}\nspec:\n  \
             selector: {matchLabels: {k8s-app: calico-node}}\n  template:\n    spec:\n      containers:\n        \
             - name: calico-node\n          image: calico/node:v3.31.7\n          env:\n"
            $(, "            - {name: ", $name, ", value: \"", $value, "\"}\n")+
        )
    };
}

/// An example for a rule: a ConfigMap of this name, with these lines as its `data`.
macro_rules! config_map {
    ($name:literal $(, $line:literal)+) => {
        concat!("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: ", $name, "}\ndata:\n" $(, "  ", $line, "\n")+)
    };
}

rules!(
    pub const UNUSED_CHART_VALUE: Rule = Rule {
        code: "unused-chart-value",
        summary: "Values for the operator's Helm chart have a key that the chart does not read.",
        explanation: "Helm takes any key without a word. The chart copies only what stands under `installation` into \
                      the Installation, so a setting that is indented too little has no effect.",
        check: &[upstream::CHART_RESOURCES],
        fires: "installation:\n  enabled: true\ncalicoNetwork:\n  mtu: 1400\ntigeraOperator: {}\n",
        passes: "installation:\n  enabled: true\n  calicoNetwork:\n    mtu: 1400\ntigeraOperator: {}\n",
        ..INPUT_WARNING
    };

    pub const INVALID_NODE_VARIABLE: Rule = Rule {
        code: "invalid-node-variable",
        summary: "A variable of calico-node has a value that it cannot use.",
        explanation: "The API server stores any text. Over a bad address, range, mode or method calico-node then \
                      exits on every node, and over a bad `FELIX_` variable Felix exits or falls back to its default.",
        check: &[upstream::NODE_STARTUP, upstream::FELIX_PARAMETERS],
        fires: calico_node!("IP_AUTODETECTION_METHOD": "eth0"),
        passes: calico_node!("IP_AUTODETECTION_METHOD": "interface=eth0"),
        ..LINT
    };

    pub const UNUSED_NODE_VARIABLE: Rule = Rule {
        code: "unused-node-variable",
        summary: "A variable of calico-node has no effect.",
        explanation: "It is misspelt, a later one has the same name, or it counts only with another that is not set: \
                      `IP6_AUTODETECTION_METHOD` is read only when `IP6` is `autodetect`.",
        check: &[upstream::NODE_STARTUP],
        fires: calico_node!("IP6_AUTODETECTION_METHOD": "interface=bond0"),
        passes: calico_node!("IP6": "autodetect", "IP6_AUTODETECTION_METHOD": "interface=bond0"),
        ..LINT
    };

    pub const CONFLICTING_NODE_VARIABLES: Rule = Rule {
        code: "conflicting-node-variables",
        summary: "Settings of calico-node contradict each other, or the cluster's ranges.",
        explanation: "Calico's manifest comes with IP-in-IP and with probes of BIRD. Whoever switches it to VXLAN must \
                      change both, or calico-node exits or never becomes ready.",
        check: &[upstream::NODE_STARTUP],
        fires: calico_node!("CALICO_IPV4POOL_IPIP": "Always", "CALICO_IPV4POOL_VXLAN": "Always"),
        passes: calico_node!("CALICO_IPV4POOL_IPIP": "Never", "CALICO_IPV4POOL_VXLAN": "Always"),
        ..LINT
    };

    pub const INVALID_CNI_CONFIG: Rule = Rule {
        code: "invalid-cni-config",
        summary: "The CNI configuration in calico-config is no JSON, or one that Calico's plugin cannot use.",
        explanation: "The API server stores any text. The installer on each node, or the plugin for each pod, then \
                      fails, and no pod gets a network.",
        check: &[upstream::CNI_INSTALLER, upstream::CNI_CONFIGURATION],
        fires: config_map!(
            "calico-config",
            "cni_network_config: |",
            "  {\"plugins\": [{\"type\": \"calico\", \"ipam\": {\"type\": \"calico-ipam\", \"assign_ipv6\": true}}]}"
        ),
        passes: config_map!(
            "calico-config",
            "cni_network_config: |",
            "  {\"plugins\": [{\"type\": \"calico\", \"ipam\": {\"type\": \"calico-ipam\", \"assign_ipv6\": \"true\"}}]}"
        ),
        ..LINT
    };

    pub const INVALID_API_ENDPOINT: Rule = Rule {
        code: "invalid-api-endpoint",
        summary: "The ConfigMap `kubernetes-services-endpoint` does not tell Calico where the API server is.",
        explanation: "Without kube-proxy, Calico cannot reach the API server through its Service. The ConfigMap needs \
                      a bare host and a port, in the operator's namespace or in that of calico-node's manifest.",
        check: &[upstream::OPERATOR_LOOKUPS],
        fires: config_map!(
            "kubernetes-services-endpoint",
            "KUBERNETES_SERVICE_HOST: https://api.example.com",
            "KUBERNETES_SERVICE_PORT: \"6443\""
        ),
        passes: config_map!(
            "kubernetes-services-endpoint",
            "KUBERNETES_SERVICE_HOST: api.example.com",
            "KUBERNETES_SERVICE_PORT: \"6443\""
        ),
        ..LINT
    };
);
