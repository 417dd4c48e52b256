//! Felix, host endpoints, the MTU and Services.

use super::examples::manifest;
use super::release::{Release, Releases};
use super::rule::{CALICO_ERROR, CRD_ERROR, DEGRADED, LINT, Layer, Rule, Severity, rules};
use super::upstream;

rules!(
    pub const HOST_ENDPOINT_INCOMPLETE: Rule = Rule {
        code: "host-endpoint-incomplete",
        summary: "A host endpoint lacks `node`, or has neither `interfaceName` nor `expectedIPs`.",
        explanation: "Felix takes the endpoints whose `node` is its own, and finds the interface by its name or by one \
                      of its addresses.",
        fires: manifest!("HostEndpoint", "node1", "node: node1"),
        passes: manifest!("HostEndpoint", "node1", "node: node1", "interfaceName: eth0"),
        check: &[upstream::HOST_ENDPOINT_CRD],
        ..CRD_ERROR
    };

    pub const HOST_ENDPOINT_WITHOUT_POLICY: Rule = Rule {
        code: "host-endpoint-without-policy",
        summary: "A HostEndpoint has no profile, and no GlobalNetworkPolicy in the input covers its ingress or its \
                  egress.",
        explanation: "Unlike a pod, a host endpoint denies by default, in both directions. From the moment it exists, \
                      the node keeps only the failsafe ports, such as SSH, BGP and the API server's. It loses the \
                      kubelet's port, and cannot pull images. Apply its policies first. This is a warning because the \
                      cluster may have them already.",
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
        explanation: "These names already say which nodes are meant. A configuration for a selection of nodes goes \
                      under any other name. The CRD's check for this also fails where `spec` is left out.",
        fires: manifest!("FelixConfiguration", "default", "nodeSelector: has(gpu)"),
        passes: manifest!("FelixConfiguration", "gpu-nodes", "nodeSelector: has(gpu)"),
        check: &[upstream::FELIX_CRD],
        ..CRD_ERROR
    };

    pub const INVALID_ROUTE_TABLES: Rule = Rule {
        code: "invalid-route-tables",
        summary: "Felix is given routing tables that it cannot use.",
        explanation: "`routeTableRanges` replaces `routeTableRange`, and only one of them may be set. Each range goes \
                      upwards from 1 or more. The old field ends at 250; the new one ends at 4294967295 and covers at \
                      most 65535 tables in all.",
        fires: manifest!("FelixConfiguration", "default", "routeTableRange: {min: 1, max: 300}"),
        passes: manifest!("FelixConfiguration", "default", "routeTableRanges: [{min: 1, max: 300}]"),
        check: &[upstream::FELIX_CRD],
        ..CRD_ERROR
    };

    pub const INVALID_FELIX_SETTING: Rule = Rule {
        code: "invalid-felix-setting",
        summary: "A setting of Felix does not have the form that Calico's validator asks for.",
        explanation: "This covers the feature lists, `prometheusMetricsHost`, `openstackRegion`, the health timeouts, \
                      and `kubeNodePortRanges`, which holds at most seven ranges.",
        fires: manifest!("FelixConfiguration", "default", "prometheusMetricsHost: http://localhost"),
        passes: manifest!("FelixConfiguration", "default", "prometheusMetricsHost: localhost"),
        ..CALICO_ERROR
    };

    pub const UNREADABLE_FELIX_SETTING: Rule = Rule {
        code: "unreadable-felix-setting",
        summary: "A setting is stored unchecked, and Felix cannot read it.",
        explanation: "Felix drops the whole of an `interfaceExclude` that has a glob or a space in it, and uses its \
                      default. It does not start with a pattern in `interfacePrefix`, or with a mark mask of fewer \
                      than two bits.",
        fires: manifest!("FelixConfiguration", "default", "interfaceExclude: kube-ipvs0,veth*"),
        passes: manifest!("FelixConfiguration", "default", "interfaceExclude: kube-ipvs0,/^veth/"),
        check: &[upstream::FELIX_PARAMETERS],
        ..LINT
    };

    pub const INVALID_FAILSAFE_PORT: Rule = Rule {
        code: "invalid-failsafe-port",
        summary: "A failsafe port has a protocol other than TCP and UDP, or a `net` that does not parse.",
        explanation: "Nothing checks these two lists when they are written, and Felix treats a failsafe list that it \
                      cannot read as a fatal fault in its configuration.",
        fires: manifest!("FelixConfiguration", "default", "failsafeInboundHostPorts: [{protocol: sctp, port: 22}]"),
        passes: manifest!("FelixConfiguration", "default", "failsafeInboundHostPorts: [{protocol: tcp, port: 22}]"),
        check: &[upstream::FELIX_PARAMETERS],
        ..LINT
    };

    pub const BPF_AGAINST_INSTALLATION: Rule = Rule {
        code: "bpf-enabled-against-installation",
        summary: "The default FelixConfiguration has a `bpfEnabled` that contradicts the Installation's dataplane.",
        explanation: "Under the operator, `linuxDataplane` chooses the dataplane and the operator writes `bpfEnabled`. \
                      It will not overwrite a value that someone else has set, and turns Degraded instead.",
        fires: "installation: {}\nfelix_configurations:\n  default: {bpf_enabled: true}\n",
        passes: "installation:\n  calico_network: {linux_dataplane: BPF}\nfelix_configurations:\n  \
                 default: {bpf_enabled: true}\n",
        check: &[upstream::INSTALLATION_BPF],
        ..DEGRADED
    };

    pub const SETTING_OVERRIDDEN: Rule = Rule {
        code: "felix-setting-overridden",
        summary: "A FelixConfiguration sets a field to which the operator gives another value.",
        explanation: "The operator passes some settings to calico-node as environment variables, which beat every \
                      FelixConfiguration, and writes others back into the default one. The value is stored, and has no \
                      lasting effect. Most of them follow a field of the Installation.",
        fires: "installation:\n  calico_network: {mtu: 1440}\nfelix_configurations:\n  default: {vxlan_mtu: 1400}\n",
        passes: "installation: {}\nfelix_configurations:\n  default: {vxlan_mtu: 1400}\n",
        ..LINT
    };

    pub const TUNNEL_SWITCHED_OFF: Rule = Rule {
        code: "tunnel-switched-off",
        summary: "The default FelixConfiguration switches off the tunnel that a pool uses.",
        explanation: "Felix brings up IPIP or VXLAN by itself when a pool needs it. `ipipEnabled: false` or \
                      `vxlanEnabled: false` overrules that, and the pool's pods cannot reach those on other nodes.",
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
        summary: "An MTU is that of a usual network, without room for the tunnel's header.",
        explanation: "The MTU is the pods', so it must be the network's less the header: 20 bytes for IPIP, 50 for \
                      VXLAN, 60 for WireGuard, and 20 more over IPv6. Otherwise small packets pass and large ones \
                      vanish, so that connections open and then hang. The network is taken to carry 1500 or 9000 bytes \
                      (9001 on AWS). Without the field Calico works the MTU out by itself.",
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
        explanation: "Policy sees a packet after the Service's address has been rewritten to a backend's, so the rule \
                      never matches. Name the Service under `services`, or select its pods. Policies with `preDNAT` or \
                      `doNotTrack` see the address, and are left alone. Switch this off for a DNS address that \
                      NodeLocal DNSCache answers on each node, which is not rewritten.",
        fires: "cluster: {service_cidrs: [10.96.0.0/12]}\nnetwork_policies:\n  shop/api:\n    egress:\n      \
                - {action: Allow, destination: {nets: [10.96.0.1/32]}}\n",
        passes: "cluster: {service_cidrs: [10.96.0.0/12]}\nnetwork_policies:\n  shop/api:\n    egress:\n      \
                 - {action: Allow, destination: {services: {name: kubernetes, namespace: default}}}\n",
        ..LINT
    };

    pub const NOT_THE_SERVICE_RANGE: Rule = Rule {
        code: "not-the-service-range",
        summary: "`serviceClusterIPs` or `serviceCIDRs` names a range outside `cluster.service_cidrs`.",
        explanation: "Both must repeat the cluster's Service range. With another, BGP advertises addresses that no \
                      Service has, and pods on Windows cannot reach Services.",
        fires: "cluster: {service_cidrs: [10.43.0.0/16]}\nbgp_configurations:\n  \
                default: {service_cluster_ips: [{cidr: 10.96.0.0/12}]}\n",
        passes: "cluster: {service_cidrs: [10.43.0.0/16]}\nbgp_configurations:\n  \
                 default: {service_cluster_ips: [{cidr: 10.43.0.0/16}]}\n",
        ..LINT
    };

    pub const DENY_OF_FAILSAFE_PORT: Rule = Rule {
        code: "deny-of-failsafe-port",
        summary: "A policy for host endpoints denies a port that Felix keeps open as a failsafe.",
        explanation: "Felix accepts its failsafe ports, among them SSH, etcd and the API server, before any policy. To \
                      close one, write `failsafeInboundHostPorts` or `failsafeOutboundHostPorts` without it: a written \
                      list replaces the defaults. Pods that the policy also selects are not affected.",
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
        explanation: "The pool only gives Services their addresses. The nodes advertise those that lie in \
                      `serviceLoadBalancerIPs`, so nothing outside the cluster can reach these. It is not checked \
                      where `localSubnetL2Reachability` has Felix answer for them on the nodes' subnet.",
        fires: "ip_pools:\n  public: {cidr: 203.0.113.0/25, allowed_uses: [LoadBalancer]}\nbgp_configurations:\n  \
                default: {service_load_balancer_ips: [{cidr: 203.0.113.128/25}]}\n",
        passes: "ip_pools:\n  public: {cidr: 203.0.113.0/25, allowed_uses: [LoadBalancer]}\nbgp_configurations:\n  \
                 default: {service_load_balancer_ips: [{cidr: 203.0.113.0/25}]}\n",
        ..LINT
    };

    pub const SERVICE_NOT_ADVERTISED: Rule = Rule {
        code: "service-not-advertised",
        summary: "A Service has an outside address that lies in none of the ranges which BGP advertises.",
        explanation: "The nodes advertise a Service's `externalIPs` only inside `serviceExternalIPs`, and its load \
                      balancer's address only inside `serviceLoadBalancerIPs`. It is checked where the default \
                      BGPConfiguration advertises some range of that family for Services.",
        fires: "bgp_configurations:\n  default: {service_external_ips: [{cidr: 203.0.113.0/27}]}\n---\napiVersion: v1\n\
                kind: Service\nmetadata: {name: edge}\nspec: {externalIPs: [203.0.113.70], ports: [{port: 443}]}\n",
        passes: "bgp_configurations:\n  default: {service_external_ips: [{cidr: 203.0.113.64/27}]}\n---\napiVersion: v1\n\
                 kind: Service\nmetadata: {name: edge}\nspec: {externalIPs: [203.0.113.70], ports: [{port: 443}]}\n",
        ..LINT
    };
);
