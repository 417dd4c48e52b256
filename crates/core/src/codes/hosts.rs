//! Felix, host endpoints, the MTU and Services.

use super::examples::manifest;
use super::release::{Release, Releases};
use super::rule::{CALICO_ERROR, CRD_ERROR, DEGRADED, LINT, Layer, Rule, Severity, rules};
use super::upstream;

rules!(
    pub const HOST_ENDPOINT_INCOMPLETE: Rule = Rule {
        code: "host-endpoint-incomplete",
        summary: "A host endpoint lacks `node`, or has neither `interfaceName` nor `expectedIPs`.",
        explanation: "Set `node` to the name of the host, so that the Felix on that host enforces the endpoint. \
                      Identify the interface by name with `interfaceName`, or by address with `expectedIPs`.",
        fires: manifest!("HostEndpoint", "node1", "node: node1"),
        passes: manifest!("HostEndpoint", "node1", "node: node1", "interfaceName: eth0"),
        check: &[upstream::HOST_ENDPOINT_CRD],
        ..CRD_ERROR
    };

    pub const HOST_ENDPOINT_WITHOUT_POLICY: Rule = Rule {
        code: "host-endpoint-without-policy",
        summary: "A HostEndpoint has no profile, and no GlobalNetworkPolicy in the input covers its ingress or its \
                  egress.",
        explanation: "Unlike a pod, a host endpoint denies by default, in both directions. As soon as it exists, only \
                      the failsafe ports stay open, such as those of SSH, BGP and the API server. The kubelet cannot \
                      be reached, and the node cannot pull images. Add GlobalNetworkPolicies that select the endpoint \
                      and allow its traffic, and apply them before the endpoint. This is a warning because the cluster \
                      may have them already.",
        fires: "host_endpoints:\n  worker-1: {labels: {role: worker}, node: worker-1, interface_name: eth0}\n",
        passes: "host_endpoints:\n  worker-1: {labels: {role: worker}, node: worker-1, interface_name: eth0}\n\
                 global_network_policies:\n  workers:\n    selector: {role: worker}\n    \
                 ingress: [{action: Allow}]\n    egress: [{action: Allow}]\n",
        ..LINT
    };

    pub const FELIX_SCOPE: Rule = Rule {
        code: "felix-scope",
        releases: Releases::since(Release::V3_32),
        summary: "A FelixConfiguration named `default` or `node.NODE` has a `nodeSelector`, or no `spec`.",
        explanation: "`default` applies to every node and `node.NODE` to one, so neither may have a `nodeSelector`. To \
                      configure a selection of nodes, use any other name. The CRD's validation rule for this also \
                      fails if `spec` is missing, so write at least `spec: {}`.",
        fires: manifest!("FelixConfiguration", "default", "nodeSelector: has(gpu)"),
        passes: manifest!("FelixConfiguration", "gpu-nodes", "nodeSelector: has(gpu)"),
        check: &[upstream::FELIX_CRD],
        ..CRD_ERROR
    };

    pub const INVALID_ROUTE_TABLES: Rule = Rule {
        code: "invalid-route-tables",
        summary: "Felix is given routing tables that it cannot use.",
        explanation: "Set only one of `routeTableRanges` and the older `routeTableRange`. In each range, `min` is at \
                      least 1 and no greater than `max`. In `routeTableRange`, `max` is at most 250. In \
                      `routeTableRanges` it is at most 4294967295, and the ranges together cover at most 65535 tables.",
        fires: manifest!("FelixConfiguration", "default", "routeTableRange: {min: 1, max: 300}"),
        passes: manifest!("FelixConfiguration", "default", "routeTableRanges: [{min: 1, max: 300}]"),
        check: &[upstream::FELIX_CRD],
        ..CRD_ERROR
    };

    pub const INVALID_FELIX_SETTING: Rule = Rule {
        code: "invalid-felix-setting",
        summary: "A setting of Felix does not have the form that Calico's validator asks for.",
        explanation: "Calico's API server and calicoctl refuse the FelixConfiguration. The message says what the field \
                      takes. This rule checks `featureDetectOverride`, `featureGates`, `prometheusMetricsHost`, \
                      `openstackRegion`, `healthTimeoutOverrides`, and `kubeNodePortRanges`, which holds at most seven \
                      ranges.",
        fires: manifest!("FelixConfiguration", "default", "prometheusMetricsHost: http://localhost"),
        passes: manifest!("FelixConfiguration", "default", "prometheusMetricsHost: localhost"),
        ..CALICO_ERROR
    };

    pub const UNREADABLE_FELIX_SETTING: Rule = Rule {
        code: "unreadable-felix-setting",
        summary: "A FelixConfiguration has a value that the API server accepts and Felix cannot parse.",
        explanation: "`interfaceExclude` takes names and regular expressions such as `/^veth/`, separated by commas \
                      alone. With a glob or a space in it, Felix ignores the whole value and uses its default. \
                      `interfacePrefix` takes only plain prefixes, and `iptablesMarkMask` and `nftablesMarkMask` need \
                      at least two bits set. Otherwise Felix does not start.",
        fires: manifest!("FelixConfiguration", "default", "interfaceExclude: kube-ipvs0,veth*"),
        passes: manifest!("FelixConfiguration", "default", "interfaceExclude: kube-ipvs0,/^veth/"),
        check: &[upstream::FELIX_PARAMETERS],
        ..LINT
    };

    pub const INVALID_FAILSAFE_PORT: Rule = Rule {
        code: "invalid-failsafe-port",
        summary: "A failsafe port has a protocol other than TCP and UDP, or a `net` that does not parse.",
        explanation: "Nothing checks `failsafeInboundHostPorts` and `failsafeOutboundHostPorts` when they are stored, \
                      and a list that Felix cannot parse is a fatal configuration error. Use `tcp` or `udp` as the \
                      `protocol`, and a CIDR or an IP address as the `net`.",
        fires: manifest!("FelixConfiguration", "default", "failsafeInboundHostPorts: [{protocol: sctp, port: 22}]"),
        passes: manifest!("FelixConfiguration", "default", "failsafeInboundHostPorts: [{protocol: tcp, port: 22}]"),
        check: &[upstream::FELIX_PARAMETERS],
        ..LINT
    };

    pub const BPF_AGAINST_INSTALLATION: Rule = Rule {
        code: "bpf-enabled-against-installation",
        summary: "The default FelixConfiguration has a `bpfEnabled` that contradicts the Installation's dataplane.",
        explanation: "With the operator, the Installation's `calicoNetwork.linuxDataplane` chooses the dataplane, and \
                      the operator sets `bpfEnabled` to match. If someone else has set another value, the operator \
                      turns Degraded instead of overwriting it. Remove `bpfEnabled`, and set `linuxDataplane`.",
        fires: "installation: {}\nfelix_configurations:\n  default: {bpf_enabled: true}\n",
        passes: "installation:\n  calico_network: {linux_dataplane: BPF}\nfelix_configurations:\n  \
                 default: {bpf_enabled: true}\n",
        check: &[upstream::INSTALLATION_BPF],
        ..DEGRADED
    };

    pub const SETTING_OVERRIDDEN: Rule = Rule {
        code: "felix-setting-overridden",
        summary: "A FelixConfiguration sets a field to which the operator gives another value.",
        explanation: "The operator passes some settings to calico-node as environment variables, which override every \
                      FelixConfiguration. It writes others into the FelixConfiguration `default` itself. Either way \
                      your value has no lasting effect, so remove it. Most of these settings can be changed through a \
                      field of the Installation, which the finding names.",
        fires: "installation:\n  calico_network: {mtu: 1440}\nfelix_configurations:\n  default: {vxlan_mtu: 1400}\n",
        passes: "installation: {}\nfelix_configurations:\n  default: {vxlan_mtu: 1400}\n",
        ..LINT
    };

    pub const TUNNEL_SWITCHED_OFF: Rule = Rule {
        code: "tunnel-switched-off",
        summary: "The default FelixConfiguration switches off the tunnel that a pool uses.",
        explanation: "Felix brings up IPIP or VXLAN by itself when a pool needs it. `ipipEnabled: false` or \
                      `vxlanEnabled: false` overrules that, and the pool's pods cannot reach those on other nodes. \
                      Remove the field.",
        fires: "ip_pools:\n  pods: {cidr: 10.48.0.0/16, vxlan_mode: Always, nat_outgoing: true}\n\
                felix_configurations:\n  default: {vxlan_enabled: false}\n",
        passes: "ip_pools:\n  pods: {cidr: 10.48.0.0/16, vxlan_mode: Always, nat_outgoing: true}\n\
                 felix_configurations:\n  default: {ipip_enabled: false}\n",
        ..LINT
    };

    pub const NEGATIVE_MTU: Rule = Rule {
        code: "negative-mtu",
        summary: "The Installation's MTU is below zero.",
        explanation: "The API server and the operator pass the number on unchecked, but it is no size that an \
                      interface can have. 0 means that Calico works the MTU out by itself.",
        fires: "installation:\n  calico_network:\n    mtu: -5\n",
        passes: "installation:\n  calico_network:\n    mtu: 0\n",
        ..Rule::base(Layer::Input, Severity::Error)
    };

    pub const MTU_LEAVES_NO_ROOM: Rule = Rule {
        code: "mtu-leaves-no-room",
        summary: "An MTU leaves no room for the tunnel's header on a network with a standard MTU.",
        explanation: "The Installation's `mtu`, like Felix's `vxlanMTU` and its fields for the other tunnels, is the \
                      MTU inside the tunnel. So set it to the network's MTU minus the header: 20 bytes for IPIP, 50 \
                      for VXLAN, 60 for WireGuard, and 20 more over IPv6. Or leave the field out, and Calico detects \
                      the MTU. If it is too high, small packets pass and large ones are dropped, so connections open \
                      and then hang. The check assumes that the network's MTU is 1500 or 9000 (9001 on AWS).",
        fires: "installation:\n  calico_network:\n    mtu: 1480\n    \
                ip_pools: [{cidr: 10.48.0.0/16, encapsulation: VXLAN}]\n",
        passes: "installation:\n  calico_network:\n    mtu: 1450\n    \
                 ip_pools: [{cidr: 10.48.0.0/16, encapsulation: VXLAN}]\n",
        ..LINT
    };

    pub const MTU_OUT_OF_RANGE: Rule = Rule {
        code: "mtu-out-of-range",
        summary: "The Installation's MTU is one that pods cannot work with.",
        explanation: "Nothing checks the number. Linux takes no MTU above 65535 and runs no IPv6 on an interface below \
                      1280, and IPv4 hosts expect at least 576. 0 means that Calico works the MTU out by itself.",
        fires: "installation:\n  calico_network:\n    mtu: 1200\n    ip_pools: [{cidr: 'fd00:48::/64'}]\n",
        passes: "installation:\n  calico_network:\n    mtu: 1280\n    ip_pools: [{cidr: 'fd00:48::/64'}]\n",
        ..LINT
    };

    pub const RULE_NAMES_SERVICE_ADDRESS: Rule = Rule {
        code: "rule-names-service-address",
        summary: "A policy rule's destination is an address in the Service range.",
        explanation: "Policy sees a packet after the Service's cluster IP has been translated to a pod's address, so \
                      the rule never matches. Name the Service under `services`, or select its pods. Policies with \
                      `preDNAT` or `doNotTrack` do see the cluster IP, and are not reported. The DNS address that \
                      NodeLocal DNSCache answers on each node is not translated either, so for that address switch \
                      this check off.",
        fires: "cluster: {service_cidrs: [10.96.0.0/12]}\nnetwork_policies:\n  shop/api:\n    egress:\n      \
                - {action: Allow, destination: {nets: [10.96.0.1/32]}}\n",
        passes: "cluster: {service_cidrs: [10.96.0.0/12]}\nnetwork_policies:\n  shop/api:\n    egress:\n      \
                 - {action: Allow, destination: {services: {name: kubernetes, namespace: default}}}\n",
        ..LINT
    };

    pub const NOT_THE_SERVICE_RANGE: Rule = Rule {
        code: "not-the-service-range",
        summary: "`serviceClusterIPs` or `serviceCIDRs` names a range outside `cluster.service_cidrs`.",
        explanation: "The BGPConfiguration's `serviceClusterIPs` and the Installation's `serviceCIDRs` must match the \
                      cluster's Service range. Otherwise BGP advertises addresses that no Service has, or pods on \
                      Windows cannot reach Services. Correct the field, or `cluster.service_cidrs` if that is the \
                      wrong one.",
        fires: "cluster: {service_cidrs: [10.43.0.0/16]}\nbgp_configurations:\n  \
                default: {service_cluster_ips: [{cidr: 10.96.0.0/12}]}\n",
        passes: "cluster: {service_cidrs: [10.43.0.0/16]}\nbgp_configurations:\n  \
                 default: {service_cluster_ips: [{cidr: 10.43.0.0/16}]}\n",
        ..LINT
    };

    pub const DENY_OF_FAILSAFE_PORT: Rule = Rule {
        code: "deny-of-failsafe-port",
        summary: "A policy for host endpoints denies a port that Felix keeps open as a failsafe.",
        explanation: "Felix allows traffic to its failsafe ports, such as those of SSH, etcd and the API server, \
                      before it applies any policy, so the Deny does not close this port on a host. To close it, set \
                      `failsafeInboundHostPorts` or `failsafeOutboundHostPorts` in the FelixConfiguration. Your list \
                      replaces the default one, so include every port that must stay open. The Deny does work for any \
                      pods that the policy selects.",
        fires: manifest!(
            "GlobalNetworkPolicy",
            "shield",
            "selector: has(edge)",
            "preDNAT: true",
            "applyOnForward: true",
            "ingress: [{action: Deny, protocol: TCP, destination: {ports: [2379]}}]"
        ),
        passes: manifest!(
            "GlobalNetworkPolicy",
            "shield",
            "selector: has(edge)",
            "preDNAT: true",
            "applyOnForward: true",
            "ingress: [{action: Deny, protocol: TCP, destination: {ports: [10250]}}]"
        ),
        ..LINT
    };

    pub const LOAD_BALANCERS_NOT_ADVERTISED: Rule = Rule {
        code: "load-balancers-not-advertised",
        releases: Releases::since(Release::V3_30),
        summary: "A pool for load balancers is not among the default BGPConfiguration's `serviceLoadBalancerIPs`.",
        explanation: "The pool gives Services their addresses, but the nodes advertise only the addresses inside \
                      `serviceLoadBalancerIPs`. So clients outside the cluster have no route to these Services. Add \
                      the pool's CIDR to that list. This is not checked if `localSubnetL2Reachability` makes Felix \
                      answer for the addresses on the nodes' subnet.",
        fires: "ip_pools:\n  public: {cidr: 203.0.113.0/25, allowed_uses: [LoadBalancer]}\nbgp_configurations:\n  \
                default: {service_load_balancer_ips: [{cidr: 203.0.113.128/25}]}\n",
        passes: "ip_pools:\n  public: {cidr: 203.0.113.0/25, allowed_uses: [LoadBalancer]}\nbgp_configurations:\n  \
                 default: {service_load_balancer_ips: [{cidr: 203.0.113.0/25}]}\n",
        ..LINT
    };

    pub const SERVICE_NOT_ADVERTISED: Rule = Rule {
        code: "service-not-advertised",
        summary: "A Service has an external or load balancer IP outside the ranges that BGP advertises.",
        explanation: "The address is in neither `serviceExternalIPs` nor `serviceLoadBalancerIPs` of the \
                      BGPConfiguration `default`, so no node advertises a route to it. Add an external IP to the first \
                      list and a load balancer IP to the second, or give the Service another address. This is checked \
                      only if that BGPConfiguration advertises some Service range of the same IP family, and not for \
                      an address inside `cluster.node_cidrs`.",
        fires: "bgp_configurations:\n  default: {service_external_ips: [{cidr: 203.0.113.0/27}]}\n---\napiVersion: v1\n\
                kind: Service\nmetadata: {name: edge}\nspec: {externalIPs: [203.0.113.70], ports: [{port: 443}]}\n",
        passes: "bgp_configurations:\n  default: {service_external_ips: [{cidr: 203.0.113.64/27}]}\n---\napiVersion: v1\n\
                 kind: Service\nmetadata: {name: edge}\nspec: {externalIPs: [203.0.113.70], ports: [{port: 443}]}\n",
        ..LINT
    };
);
