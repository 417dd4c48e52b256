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
        summary: "Values for the operator's Helm chart have a key that the chart does not read, or that has no effect.",
        explanation: "Helm accepts any key without a warning, so check the spelling and the indentation. The chart \
                      copies only what is under `installation` into the Installation. It ignores the settings of a \
                      component that is not `enabled`, and takes `enabled: \"false\"`, in quotes, as true.",
        check: &[upstream::CHART_RESOURCES],
        fires: "installation:\n  enabled: true\ncalicoNetwork:\n  mtu: 1400\ntigeraOperator: {}\n",
        passes: "installation:\n  enabled: true\n  calicoNetwork:\n    mtu: 1400\ntigeraOperator: {}\n",
        ..INPUT_WARNING
    };

    pub const INVALID_NODE_VARIABLE: Rule = Rule {
        code: "invalid-node-variable",
        summary: "An environment variable of calico-node has a value that calico-node cannot use.",
        explanation: "The API server stores any text. With an invalid address, range, mode or autodetection method, \
                      calico-node exits on every node. With an invalid `FELIX_` variable, Felix exits or uses its \
                      default. The finding says what the variable takes. A variable that refers to a key which its \
                      ConfigMap lacks is reported too, because the container cannot start.",
        check: &[upstream::NODE_STARTUP, upstream::FELIX_PARAMETERS],
        fires: calico_node!("IP_AUTODETECTION_METHOD": "eth0"),
        passes: calico_node!("IP_AUTODETECTION_METHOD": "interface=eth0"),
        ..LINT
    };

    pub const UNUSED_NODE_VARIABLE: Rule = Rule {
        code: "unused-node-variable",
        summary: "An environment variable of calico-node has no effect.",
        explanation: "The variable is misspelt, is set again further down, or depends on another that is not set. For \
                      example, `IP6_AUTODETECTION_METHOD` is read only if `IP6` is `autodetect`. Correct it, or remove \
                      it.",
        check: &[upstream::NODE_STARTUP],
        fires: calico_node!("IP6_AUTODETECTION_METHOD": "interface=bond0"),
        passes: calico_node!("IP6": "autodetect", "IP6_AUTODETECTION_METHOD": "interface=bond0"),
        ..LINT
    };

    pub const CONFLICTING_NODE_VARIABLES: Rule = Rule {
        code: "conflicting-node-variables",
        summary: "Settings of calico-node contradict each other, or the cluster's ranges.",
        explanation: "calico-node may exit, never become ready, or give pods unusable addresses. The finding says what \
                      conflicts. The usual cause is a half-finished switch of calico.yaml from IP-in-IP to VXLAN: set \
                      `CALICO_IPV4POOL_IPIP` to `Never`, and with the `vxlan` backend remove the `-bird` arguments \
                      from the probes. A pool's range must also hold at least one block, lie inside the cluster's pod \
                      range, and overlap neither the Services' nor the nodes' range.",
        check: &[upstream::NODE_STARTUP],
        fires: calico_node!("CALICO_IPV4POOL_IPIP": "Always", "CALICO_IPV4POOL_VXLAN": "Always"),
        passes: calico_node!("CALICO_IPV4POOL_IPIP": "Never", "CALICO_IPV4POOL_VXLAN": "Always"),
        ..LINT
    };

    pub const INVALID_CNI_CONFIG: Rule = Rule {
        code: "invalid-cni-config",
        summary: "The CNI configuration in the ConfigMap `calico-config` is not valid JSON, or Calico's plugin cannot \
                  use it.",
        explanation: "The API server stores any text. The CNI installer on each node, or the plugin for each pod, then \
                      fails, and no pod gets a network. Correct `cni_network_config` as the message says.",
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
        explanation: "Without kube-proxy, Calico cannot reach the API server through its Service, and uses this \
                      ConfigMap instead. Set `KUBERNETES_SERVICE_HOST` to a host name or IP address without a scheme \
                      or port, and `KUBERNETES_SERVICE_PORT` to the port. Put the ConfigMap in the operator's \
                      namespace, or without the operator in calico-node's.",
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
