//! The Installation's other settings, and overrides of the operator's workloads.

use super::release::{Release, Releases};
use super::rule::{CRD_ERROR, DEGRADED, LINT, Rule, rules};
use super::upstream;

rules!(
    pub const BUDGET_WITH_BOTH_BOUNDS: Rule = Rule {
        code: "budget-with-both-bounds",
        releases: Releases::since(Release::V3_33),
        summary: "Typha's disruption budget has both `minAvailable` and `maxUnavailable`.",
        explanation: "A PodDisruptionBudget takes one of the two, and the API server refuses the Installation.",
        fires: "installation:\n  typha_pod_disruption_budget:\n    spec: {minAvailable: 1, maxUnavailable: 1}\n",
        passes: "installation:\n  typha_pod_disruption_budget:\n    spec: {minAvailable: 1}\n",
        check: &[upstream::DISRUPTION_BUDGET_CRD],
        ..CRD_ERROR
    };

    pub const RELATIVE_VOLUME_PATH: Rule = Rule {
        code: "relative-volume-path",
        summary: "`flexVolumePath` or `kubeletVolumePluginPath` is neither an absolute path nor `None`.",
        explanation: "`None`, spelled exactly so, switches the driver off. Any other text must begin with a slash, or \
                      the operator turns Degraded.",
        fires: "installation:\n  flex_volume_path: none\n",
        passes: "installation:\n  flex_volume_path: None\n",
        ..DEGRADED
    };

    pub const UNSUPPORTED_UPDATE_STRATEGY: Rule = Rule {
        code: "unsupported-update-strategy",
        summary: "`nodeUpdateStrategy.type` is not `RollingUpdate`.",
        explanation: "The operator supports only rolling updates of calico-node, and turns Degraded with `OnDelete`. \
                      Set `RollingUpdate`, or leave the type out.",
        fires: "installation:\n  node_update_strategy: {type: OnDelete}\n",
        passes: "installation:\n  node_update_strategy: {type: RollingUpdate}\n",
        ..DEGRADED
    };

    pub const CONTROL_PLANE_NOT_ON_LINUX: Rule = Rule {
        code: "control-plane-not-on-linux",
        summary: "`controlPlaneNodeSelector` asks for another operating system than `linux`.",
        explanation: "Calico's control plane runs on Linux only, and the operator turns Degraded.",
        fires: "installation:\n  control_plane_node_selector: {kubernetes.io/os: Linux}\n",
        passes: "installation:\n  control_plane_node_selector: {kubernetes.io/os: linux}\n",
        ..DEGRADED
    };

    pub const NO_CONTROL_PLANE_REPLICAS: Rule = Rule {
        code: "no-control-plane-replicas",
        summary: "`controlPlaneReplicas` is below 1.",
        explanation: "The control plane cannot be scaled to nothing, and the operator turns Degraded.",
        fires: "installation:\n  control_plane_replicas: 0\n",
        passes: "installation:\n  control_plane_replicas: 1\n",
        ..DEGRADED
    };

    pub const UNSUPPORTED_COMPONENT: Rule = Rule {
        code: "unsupported-component-resources",
        summary: "`componentResources` names a Windows component.",
        explanation: "The schema lists the Windows components, but the operator takes only `Node`, `Typha` and \
                      `KubeControllers` and otherwise turns Degraded. Set resources in `calicoNodeWindowsDaemonSet`.",
        fires: "installation:\n  component_resources: [{componentName: NodeWindows, resourceRequirements: {}}]\n",
        passes: "installation:\n  component_resources: [{componentName: Node, resourceRequirements: {}}]\n",
        ..DEGRADED
    };

    pub const NON_PRIVILEGED_UNSUPPORTED: Rule = Rule {
        code: "non-privileged-unsupported",
        summary: "`nonPrivileged` is Enabled with a release, variant or dataplane that does not support it.",
        explanation: "The operator turns Degraded, so remove the field. Non-privileged mode was removed in 3.30.7, \
                      3.31.5 and 3.32. Earlier versions support it only for the variant `Calico`, and not with the BPF \
                      dataplane.",
        fires: "version: 3.31.5\ninstallation:\n  non_privileged: Enabled\n",
        passes: "version: 3.31.4\ninstallation:\n  non_privileged: Enabled\n",
        ..DEGRADED
    };

    pub const FIPS_UNSUPPORTED: Rule = Rule {
        code: "fips-unsupported",
        summary: "`fipsMode` is Enabled with a release or variant that does not support it.",
        explanation: "Calico 3.33 has no FIPS images, and in earlier releases Calico Enterprise has none. The operator \
                      turns Degraded. Remove the field, or stay on Calico 3.32 or earlier if you need FIPS mode.",
        fires: "installation:\n  fips_mode: Enabled\n",
        passes: "version: '3.32'\ninstallation:\n  fips_mode: Enabled\n",
        ..DEGRADED
    };

    pub const AZURE_WITHOUT_AKS: Rule = Rule {
        code: "azure-without-aks",
        summary: "`azure` is given and the provider is not AKS.",
        explanation: "These settings apply only to AKS, and with any other provider the operator turns Degraded. Set \
                      `kubernetesProvider: AKS`, or remove `azure`.",
        fires: "installation:\n  azure: {policyMode: Manual}\n",
        passes: "installation:\n  kubernetes_provider: AKS\n  azure: {policyMode: Manual}\n",
        ..DEGRADED
    };

    pub const NEITHER_ENABLED_NOR_DISABLED: Rule = Rule {
        code: "neither-enabled-nor-disabled",
        summary: "Whisker's `notifications` or the Installation's `nonPrivileged` is neither `Enabled` nor `Disabled`.",
        explanation: "The schema takes any text for these two fields, so another value is stored, but is not \
                      understood. Write `Enabled` or `Disabled`, with the capital letter.",
        fires: "goldmane: {}\nwhisker:\n  notifications: enabled\n",
        passes: "goldmane: {}\nwhisker:\n  notifications: Enabled\n",
        ..LINT
    };

    pub const INVALID_SERVICE_CIDR: Rule = Rule {
        code: "invalid-service-cidr",
        summary: "An entry of the Installation's `serviceCIDRs` is not a CIDR.",
        explanation: "The operator passes the entries to the Windows nodes unchecked, and the CNI plugin then fails \
                      there. Write each as an address with a prefix length.",
        fires: "installation:\n  service_cidrs: [10.96.0.0]\n",
        passes: "installation:\n  service_cidrs: [10.96.0.0/12]\n",
        ..LINT
    };

    pub const SETTING_WITHOUT_EFFECT: Rule = Rule {
        code: "setting-without-effect",
        summary: "A setting of the Installation has no effect with the chosen dataplane.",
        explanation: "`kubeProxyManagement` switches kube-proxy off only with `linuxDataplane: BPF`, and \
                      `calicoNodeWindowsDaemonSet` applies only with `windowsDataplane: HNS`. Turn that dataplane on, \
                      or remove the setting.",
        fires: "installation:\n  calico_network: {kubeProxyManagement: Enabled}\n",
        passes: "installation:\n  calico_network: {kubeProxyManagement: Enabled, linux_dataplane: BPF}\n",
        ..LINT
    };

    pub const INVALID_OVERRIDE: Rule = Rule {
        code: "invalid-override",
        summary: "An override of a Deployment or DaemonSet breaks one of Kubernetes' rules for pods.",
        explanation: "The operator checks the overrides in an Installation and an APIServer as Kubernetes would: \
                      labels, annotations, node selectors, affinity, spread constraints, tolerations, resources, the \
                      grace period and rolling updates. At the first fault it turns Degraded and updates nothing.",
        fires: "installation:\n  typha_deployment:\n    spec:\n      template:\n        spec:\n          \
                tolerations: [{key: infra, operator: Exists, value: shared}]\n",
        passes: "installation:\n  typha_deployment:\n    spec:\n      template:\n        spec:\n          \
                 tolerations: [{key: infra, operator: Equal, value: shared}]\n",
        check: &[upstream::OVERRIDES],
        ..DEGRADED
    };

    pub const BOTH_BPF_INIT_CONTAINERS: Rule = Rule {
        code: "both-bpf-init-containers",
        releases: Releases::since(Release::V3_31),
        summary: "Resources are given for both `mount-bpffs` and `ebpf-bootstrap`.",
        explanation: "These are the old and the new name of the same init container of calico-node, and with both the \
                      operator turns Degraded. Keep `ebpf-bootstrap`.",
        fires: "installation:\n  calico_node_daemon_set:\n    spec:\n      template:\n        spec:\n          \
                initContainers:\n            - {name: ebpf-bootstrap, resources: {}}\n            \
                - {name: mount-bpffs, resources: {}}\n",
        passes: "installation:\n  calico_node_daemon_set:\n    spec:\n      template:\n        spec:\n          \
                 initContainers:\n            - {name: ebpf-bootstrap, resources: {}}\n",
        ..DEGRADED
    };

    pub const PORT_OF_OTHER_CONTAINER: Rule = Rule {
        code: "port-of-other-container",
        releases: Releases::since(Release::V3_30),
        summary: "A port override in an APIServer names the port of another container.",
        explanation: "`apiserver` belongs to `calico-apiserver`, `queryserver` to `tigera-queryserver` and `l7admctrl` \
                      to `calico-l7-admission-controller`. Under another container the operator turns Degraded.",
        fires: "api_server:\n  api_server_deployment:\n    spec:\n      template:\n        spec:\n          \
                containers:\n            \
                - {name: calico-apiserver, ports: [{name: queryserver, containerPort: 5443}]}\n",
        passes: "api_server:\n  api_server_deployment:\n    spec:\n      template:\n        spec:\n          \
                 containers:\n            \
                 - {name: calico-apiserver, ports: [{name: apiserver, containerPort: 5443}]}\n",
        check: &[upstream::API_SERVER_OVERRIDES],
        ..DEGRADED
    };

    pub const WORKLOAD_WOULD_BE_REFUSED: Rule = Rule {
        code: "workload-would-be-refused",
        summary: "A setting that the operator copies into its pods unchecked breaks one of Kubernetes' rules.",
        explanation: "The operator does not check the overrides in a Goldmane, Whisker, GatewayAPI, Istio or \
                      ManagementClusterConnection, nor `controlPlaneTolerations`, `controlPlaneNodeSelector`, \
                      `componentResources`, `typhaAffinity` and the bounds of `nodeUpdateStrategy`. It copies them \
                      into a Deployment, DaemonSet or Job, which Kubernetes then refuses unless another override \
                      replaces the value. Correct the value as you would in a pod spec.",
        fires: "installation:\n  control_plane_tolerations: [{key: infra, effect: noSchedule}]\n",
        passes: "installation:\n  control_plane_tolerations: [{key: infra, effect: NoSchedule}]\n",
        ..LINT
    };
);
