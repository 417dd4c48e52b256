//! The Installation's CNI plugin, dataplane and address detection.

use super::release::{Release, Releases};
use super::rule::{CRD_ERROR, DEGRADED, LINT, Layer, Rule, rules};
use super::upstream;

rules!(
    pub const NAME_NOT_DEFAULT: Rule = Rule {
        code: "name-not-default",
        summary: "An Installation or another resource of the operator has a name that the operator does not read.",
        explanation: "Name the object `default`, which is the name that the operator looks for. An Installation may \
                      also be named `overlay`, and is then merged over the default one. An APIServer, GatewayAPI or \
                      ManagementClusterConnection may have the old name `tigera-secure`. An Installation of that name \
                      is stored too, and is reported as `installation-never-read`. From 3.32 on the API server refuses \
                      any other name. Before 3.32 it stores the object, and the operator ignores it.",
        fires: "installation:\n  name: production\n",
        passes: "installation:\n  name: default\n",
        check: &[upstream::INSTALLATION_CRD],
        ..CRD_ERROR
    };

    pub const TWO_API_SERVERS: Rule = Rule {
        code: "two-api-servers",
        summary: "There is an APIServer named `default` and another named `tigera-secure`.",
        explanation: "`tigera-secure` is the old name of the same thing. With both in the cluster the operator turns \
                      Degraded and deploys neither. Keep `default`.",
        fires: "api_server: {}\n---\napiVersion: operator.tigera.io/v1\nkind: APIServer\n\
                metadata: {name: tigera-secure}\n",
        passes: "apiVersion: operator.tigera.io/v1\nkind: APIServer\nmetadata: {name: tigera-secure}\n",
        check: &[upstream::OPERATOR_LOOKUPS],
        ..DEGRADED
    };

    pub const INSTALLATION_NEVER_READ: Rule = Rule {
        code: "installation-never-read",
        summary: "An Installation is named `tigera-secure`.",
        explanation: "The API server stores an Installation of this name, but the operator installs Calico from the \
                      one named `default`, for Calico Enterprise too. Rename it to `default`.",
        fires: "installation:\n  name: tigera-secure\n",
        passes: "installation:\n  name: overlay\n",
        ..LINT
    };

    pub const WHISKER_WITHOUT_GOLDMANE: Rule = Rule {
        code: "whisker-without-goldmane",
        layer: Layer::Input,
        releases: Releases::since(Release::V3_30),
        summary: "The input has a Whisker and no Goldmane.",
        explanation: "Whisker shows the flows that Goldmane collects. Without a Goldmane the operator marks Whisker \
                      Degraded and does not deploy it. Add `goldmane: {}`. This is a warning because the cluster may \
                      have one already.",
        fires: "whisker: {}\n",
        passes: "whisker: {}\ngoldmane: {}\n",
        check: &[upstream::WHISKER_CONTROLLER],
        ..LINT
    };

    pub const NUMBER_NOT_DECODABLE: Rule = Rule {
        code: "number-not-decodable",
        summary: "A number or quantity passes the schema, but the operator cannot decode it.",
        explanation: "The operator stops reconciling an object that it cannot decode. Most of its integers have 32 \
                      bits, so keep them at or below 2147483647; the API server does not enforce that before \
                      Kubernetes 1.36. In a quantity, use a whole number as the exponent, although the schema allows a \
                      fraction.",
        fires: "installation:\n  control_plane_replicas: 2147483648\n",
        passes: "installation:\n  control_plane_replicas: 2147483647\n",
        check: &[upstream::INSTALLATION_CRD],
        ..DEGRADED
    };

    pub const UNUSABLE_METRICS_PORT: Rule = Rule {
        code: "unusable-metrics-port",
        summary: "`nodeMetricsPort` or `typhaMetricsPort` is not a valid TCP port, or is used by another part of \
                  Calico.",
        explanation: "calico-node and Typha run in the host's network, so their metrics ports must differ from each \
                      other and from BGP (179) and Typha's own port (5473). Whichever starts second cannot listen. The \
                      usual ports are 9091 for calico-node and 9093 for Typha.",
        fires: "installation:\n  node_metrics_port: 9091\n  typha_metrics_port: 9091\n",
        passes: "installation:\n  node_metrics_port: 9091\n  typha_metrics_port: 9093\n",
        ..LINT
    };

    pub const CNI_ON_WRONG_PROVIDER: Rule = Rule {
        code: "cni-on-wrong-provider",
        summary: "`cni.type` is one cloud's CNI plugin, and `kubernetesProvider` is a different provider.",
        explanation: "`AmazonVPC` runs on EKS, `AzureVNET` on AKS and `GKE` on GKE. Each may also be used with no \
                      provider, for a cluster that you run yourself. With any other the operator turns Degraded.",
        fires: "installation:\n  kubernetes_provider: GKE\n  cni: {type: AmazonVPC}\n",
        passes: "installation:\n  kubernetes_provider: EKS\n  cni: {type: AmazonVPC}\n",
        ..DEGRADED
    };

    pub const IPAM_NOT_FOR_CNI: Rule = Rule {
        code: "ipam-not-for-cni",
        summary: "The IPAM plugin does not work with the CNI plugin.",
        explanation: "Calico's plugin takes `Calico` or `HostLocal` IPAM, `GKE` takes `HostLocal`, and `AmazonVPC` and \
                      `AzureVNET` take their own. With any other pair the operator turns Degraded.",
        fires: "installation:\n  cni: {type: Calico, ipam: {type: AmazonVPC}}\n",
        passes: "installation:\n  cni: {type: Calico, ipam: {type: HostLocal}}\n",
        ..DEGRADED
    };

    pub const NEEDS_CALICO_CNI: Rule = Rule {
        code: "needs-calico-cni",
        summary: "A setting of Calico's CNI plugin is given, and another plugin is in use.",
        explanation: "`cni.specVersion`, `logging.cni`, `hostPorts: Enabled`, `multiInterfaceMode`, \
                      `containerIPForwarding` and `linuxPodInterfaceType` configure Calico's own plugin, and with \
                      another the operator turns Degraded. On AKS, EKS and GKE the default is the cloud's plugin. \
                      Remove the setting, or set `cni.type: Calico`.",
        fires: "installation:\n  kubernetes_provider: EKS\n  calico_network: {host_ports: Enabled}\n",
        passes: "installation:\n  kubernetes_provider: EKS\n  calico_network: {host_ports: Disabled}\n",
        ..DEGRADED
    };

    pub const INVALID_CNI_LOG_LIMIT: Rule = Rule {
        code: "invalid-cni-log-limit",
        summary: "A limit on the CNI plugin's log is not positive, or its size has no binary suffix.",
        explanation: "The number of files, their age and their size must be above zero, and the size must end in `Ki`, \
                      `Mi` or a larger binary suffix. Otherwise the operator turns Degraded.",
        fires: "installation:\n  logging:\n    cni: {logFileMaxSize: 50M}\n",
        passes: "installation:\n  logging:\n    cni: {logFileMaxSize: 50Mi}\n",
        ..DEGRADED
    };

    pub const SEVERAL_METHODS: Rule = Rule {
        code: "several-autodetection-methods",
        summary: "More than one way to detect a node's address is given for one address family.",
        explanation: "Keep one method for each IP family. From 3.33 on the API server refuses an Installation with \
                      more; before that the operator turns Degraded. The operator writes `firstFound: true` into the \
                      live Installation, so if you start from a copy of that, remove `firstFound` when you add another \
                      method.",
        fires: "installation:\n  calico_network:\n    \
                node_address_autodetection_v4: {firstFound: true, interface: eth0}\n",
        passes: "installation:\n  calico_network:\n    \
                 node_address_autodetection_v4: {firstFound: false, interface: eth0}\n",
        check: &[upstream::INSTALLATION_CRD, upstream::INSTALLATION_VALIDATION],
        ..CRD_ERROR
    };

    pub const INVALID_AUTODETECTION_CIDR: Rule = Rule {
        code: "invalid-autodetection-cidr",
        summary: "An entry of an address autodetection's `cidrs` is not a CIDR.",
        explanation: "Each entry is an address with a prefix length. The schema takes any text, and the operator turns \
                      Degraded.",
        fires: "installation:\n  calico_network:\n    node_address_autodetection_v4: {cidrs: [192.0.2.1]}\n",
        passes: "installation:\n  calico_network:\n    node_address_autodetection_v4: {cidrs: [192.0.2.1/24]}\n",
        ..DEGRADED
    };

    pub const BPF_WITHOUT_IPV6_AUTODETECTION: Rule = Rule {
        code: "bpf-without-ipv6-autodetection",
        summary: "The BPF dataplane has an IPv6 pool and no `nodeAddressAutodetectionV6`.",
        explanation: "The operator sets a default for this field only once an IPv6 pool exists, but with BPF it \
                      creates no pool until the field is set. So on a new cluster it stays Degraded. Set the field \
                      yourself, for example to `{kubernetes: NodeInternalIP}`.",
        fires: "installation:\n  calico_network:\n    linux_dataplane: BPF\n    ip_pools: [{cidr: 'fd00:48::/64'}]\n",
        passes: "installation:\n  calico_network:\n    linux_dataplane: BPF\n    \
                 ip_pools: [{cidr: 'fd00:48::/64'}]\n    node_address_autodetection_v6: {kubernetes: NodeInternalIP}\n",
        ..DEGRADED
    };

    pub const AUTODETECTION_FINDS_NOTHING: Rule = Rule {
        code: "autodetection-finds-nothing",
        summary: "An address autodetection method cannot find the nodes' addresses.",
        explanation: "calico-node does not start on a node whose address it cannot detect. Detection fails if `cidrs` \
                      or `canReach` has the wrong IP family, or if `cidrs` overlaps none of `cluster.node_cidrs`. It \
                      also fails if `interface` is not a regular expression, or begins with `interface=`, which \
                      belongs only in the environment variable. `firstFound: false` without another method turns \
                      detection off, and the pools of that family are then not routed. If you set the addresses on the \
                      Node objects yourself, write `{}`.",
        fires: "installation:\n  calico_network:\n    node_address_autodetection_v4: {interface: interface=eth0}\n",
        passes: "installation:\n  calico_network:\n    node_address_autodetection_v4: {interface: 'eth.*,en.*'}\n",
        ..LINT
    };

    pub const UNSUPPORTED_WITH_VPP: Rule = Rule {
        code: "unsupported-with-vpp",
        summary: "The VPP dataplane is combined with a setting that it does not support.",
        explanation: "VPP needs the variant `Calico`, Calico's CNI plugin, BGP, and host ports left on. Otherwise the \
                      operator turns Degraded.",
        fires: "installation:\n  calico_network: {linux_dataplane: VPP, host_ports: Disabled}\n",
        passes: "installation:\n  calico_network: {linux_dataplane: VPP}\n",
        ..DEGRADED
    };

    pub const INVALID_POLICY_SETUP_TIMEOUT: Rule = Rule {
        code: "invalid-policy-setup-timeout",
        summary: "`linuxPolicySetupTimeoutSeconds` is negative, or the dataplane does not support it.",
        explanation: "The field works with Iptables and BPF, and from 3.31 on with Nftables. With another dataplane \
                      even `0` turns the operator Degraded. The operator writes `0` into a live Installation that uses \
                      Iptables, so if you start from a copy of that, remove the field when you change to such a \
                      dataplane.",
        fires: "version: '3.30'\ninstallation:\n  \
                calico_network: {linux_dataplane: Nftables, linuxPolicySetupTimeoutSeconds: 0}\n",
        passes: "version: '3.31'\ninstallation:\n  \
                 calico_network: {linux_dataplane: Nftables, linuxPolicySetupTimeoutSeconds: 0}\n",
        ..DEGRADED
    };

    pub const BOOTSTRAP_WITHOUT_BPF: Rule = Rule {
        code: "bootstrap-without-bpf",
        releases: Releases::since(Release::V3_31),
        summary: "`bpfNetworkBootstrap` is Enabled and the dataplane is not BPF.",
        explanation: "The bootstrap lets the BPF dataplane reach the API server without kube-proxy. With another \
                      dataplane the operator turns Degraded. Set `linuxDataplane: BPF`, or remove the field.",
        fires: "installation:\n  calico_network: {bpfNetworkBootstrap: Enabled}\n",
        passes: "installation:\n  calico_network: {bpfNetworkBootstrap: Enabled, linux_dataplane: BPF}\n",
        check: &[upstream::BPF_BOOTSTRAP],
        ..DEGRADED
    };

    pub const WINDOWS_WITHOUT_SERVICE_CIDRS: Rule = Rule {
        code: "windows-without-service-cidrs",
        summary: "The Windows dataplane is on with Calico's CNI plugin, and `serviceCIDRs` is empty.",
        explanation: "Set the Installation's `serviceCIDRs` to the cluster's Service ranges, which the CNI plugin \
                      needs on Windows. Without them the operator turns Degraded, which affects the Linux nodes too.",
        fires: "installation:\n  calico_network:\n    windows_dataplane: HNS\n    \
                ip_pools: [{cidr: 10.48.0.0/16, encapsulation: VXLAN}]\n",
        passes: "installation:\n  service_cidrs: [10.96.0.0/12]\n  calico_network:\n    windows_dataplane: HNS\n    \
                 ip_pools: [{cidr: 10.48.0.0/16, encapsulation: VXLAN}]\n",
        ..DEGRADED
    };

    pub const WINDOWS_POOL_ENCAPSULATION: Rule = Rule {
        code: "windows-pool-encapsulation",
        summary: "The Windows dataplane is on, and the first IPv4 pool uses an encapsulation that Windows lacks.",
        explanation: "Windows nodes support `VXLAN` and `None`, but neither IPIP, which is the default, nor the \
                      cross-subnet modes. The operator turns Degraded.",
        fires: "installation:\n  service_cidrs: [10.96.0.0/12]\n  calico_network:\n    windows_dataplane: HNS\n    \
                ip_pools: [{cidr: 10.48.0.0/16, encapsulation: VXLANCrossSubnet}]\n",
        passes: WINDOWS_WITHOUT_SERVICE_CIDRS.passes,
        ..DEGRADED
    };

    pub const WINDOWS_NODES_WITHOUT_DATAPLANE: Rule = Rule {
        code: "windows-nodes-without-dataplane",
        summary: "`windowsNodes` is given and the Windows dataplane is off.",
        explanation: "The operator turns Degraded, even if `windowsNodes` is empty. Set \
                      `calicoNetwork.windowsDataplane: HNS`, or remove `windowsNodes`.",
        fires: "installation:\n  windows_nodes: {vxlanAdapter: Ethernet}\n",
        passes: "installation:\n  kubernetes_provider: AKS\n  windows_nodes: {vxlanAdapter: Ethernet}\n  \
                 calico_network: {windows_dataplane: HNS}\n",
        ..DEGRADED
    };
);
