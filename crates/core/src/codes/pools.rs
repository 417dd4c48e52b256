//! IPPools, alone and against other ranges.

use super::examples::manifest;
use super::release::{Release, Releases};
use super::rule::{CALICO_ERROR, CRD_ERROR, DEGRADED, LINT, Rule, rules};
use super::upstream;

rules!(
    pub const POOL_LINK_LOCAL: Rule = Rule {
        code: "pool-link-local",
        summary: "A pool overlaps 169.254.0.0/16 or fe80::/10.",
        explanation: "Link-local addresses are not routed, and Calico uses one of them as every pod's gateway. Choose \
                      another range.",
        fires: manifest!("IPPool", "pods", "cidr: 169.254.0.0/20"),
        passes: manifest!("IPPool", "pods", "cidr: 10.48.0.0/20"),
        check: &[upstream::POOL_CRD],
        ..CRD_ERROR
    };

    pub const POOL_BLOCK_SIZE: Rule = Rule {
        code: "pool-block-size",
        summary: "A pool's `blockSize` is outside 20 to 32 for IPv4, or 116 to 128 for IPv6.",
        explanation: "`blockSize` is the prefix length of the blocks that nodes take from the pool, not a number of \
                      addresses. A block holds at most 4096 addresses, so the customary /64 of IPv6 is too large.",
        fires: manifest!("IPPool", "pods", "cidr: fd00:48::/48", "blockSize: 64"),
        passes: manifest!("IPPool", "pods", "cidr: fd00:48::/48", "blockSize: 116"),
        check: &[upstream::POOL_CRD],
        ..CRD_ERROR
    };

    pub const POOL_TOO_SMALL: Rule = Rule {
        code: "pool-too-small",
        summary: "A pool is smaller than one of its blocks.",
        explanation: "Nodes take whole blocks from a pool, by default a /26 for IPv4 and a /122 for IPv6. Only a \
                      disabled pool may be smaller than that. Use a larger range, or raise `blockSize` to get smaller \
                      blocks.",
        fires: manifest!("IPPool", "pods", "cidr: 10.48.0.0/27"),
        passes: manifest!("IPPool", "pods", "cidr: 10.48.0.0/27", "blockSize: 29"),
        check: &[upstream::POOL_CRD],
        ..CRD_ERROR
    };

    pub const POOL_TWO_ENCAPSULATIONS: Rule = Rule {
        code: "pool-two-encapsulations",
        summary: "A pool has both `ipipMode` and `vxlanMode` on.",
        explanation: "A pool can use only one encapsulation. Set one of the two modes to Never, or leave it out.",
        fires: manifest!("IPPool", "pods", "cidr: 10.48.0.0/16", "ipipMode: Always", "vxlanMode: Always"),
        passes: manifest!("IPPool", "pods", "cidr: 10.48.0.0/16", "ipipMode: Never", "vxlanMode: Always"),
        check: &[upstream::POOL_CRD],
        ..CRD_ERROR
    };

    pub const POOL_IPV6_IPIP: Rule = Rule {
        code: "pool-ipv6-ipip",
        summary: "An IPv6 pool has IP-in-IP on.",
        explanation: "IP-in-IP carries IPv4 only. Use VXLAN, or no encapsulation.",
        fires: manifest!("IPPool", "pods", "cidr: fd00:48::/64", "ipipMode: Always"),
        passes: manifest!("IPPool", "pods", "cidr: fd00:48::/64", "vxlanMode: Always"),
        check: &[upstream::POOL_CRD],
        ..CRD_ERROR
    };

    pub const LOAD_BALANCER_POOL: Rule = Rule {
        code: "load-balancer-pool",
        releases: Releases::since(Release::V3_30),
        summary: "A pool for LoadBalancer addresses has another use, an encapsulation, a node selector or no BGP \
                  export.",
        explanation: "These addresses belong to Services and not to nodes, and BGP advertises them. So list only \
                      LoadBalancer in `allowedUses`, leave `ipipMode` and `vxlanMode` at Never and `nodeSelector` at \
                      exactly `all()`, and do not set `disableBGPExport`.",
        fires: manifest!("IPPool", "services", "cidr: 198.51.100.0/24", "allowedUses: [LoadBalancer, Workload]"),
        passes: manifest!("IPPool", "services", "cidr: 198.51.100.0/24", "allowedUses: [LoadBalancer]"),
        check: &[upstream::POOL_CRD],
        ..CRD_ERROR
    };

    pub const TUNNEL_POOL_FOR_NAMESPACES: Rule = Rule {
        code: "tunnel-pool-for-namespaces",
        releases: Releases::since(Release::V3_31),
        summary: "A pool has a `namespaceSelector` and may be used for tunnel addresses.",
        explanation: "A tunnel address belongs to a node and to no namespace. `allowedUses` defaults to Workload and \
                      Tunnel, so a pool with a `namespaceSelector` has to list Workload alone.",
        fires: manifest!(
            "IPPool",
            "team",
            "cidr: 10.48.0.0/16",
            "namespaceSelector: has(team)",
            "allowedUses: [Workload, Tunnel]"
        ),
        passes: manifest!(
            "IPPool",
            "team",
            "cidr: 10.48.0.0/16",
            "namespaceSelector: has(team)",
            "allowedUses: [Workload]"
        ),
        check: &[upstream::POOL_CRD],
        ..CRD_ERROR
    };

    pub const OVERLAPPING_POOLS: Rule = Rule {
        code: "overlapping-pools",
        summary: "Two pools share addresses.",
        explanation: "Give each pool its own range. Calico's API server and calicoctl refuse the second pool, even if \
                      one is disabled. Native CRDs store both and leave one unused. For two pools of one Installation \
                      this is a warning: on a fresh cluster the operator creates them without that check.",
        fires: "ip_pools:\n  general: {cidr: 10.48.0.0/17}\n  batch: {cidr: 10.48.64.0/20}\n",
        passes: "ip_pools:\n  general: {cidr: 10.48.0.0/17}\n  batch: {cidr: 10.48.128.0/20}\n",
        check: &[upstream::POOL_CLIENT],
        ..CALICO_ERROR
    };

    pub const POOL_DEFINED_TWICE: Rule = Rule {
        code: "pool-defined-twice",
        summary: "An IPPool has the same name as a pool in the Installation, but different settings.",
        explanation: "The operator owns the IPPools that it creates from the Installation. It undoes changes to them, \
                      or turns Degraded if the IPPool existed first. Define the pool in one place only. If the two \
                      have different CIDRs this is an error, because a pool's CIDR cannot change.",
        fires: "installation:\n  calico_network:\n    \
                ip_pools: [{name: pods, cidr: 10.48.0.0/16, encapsulation: VXLAN}]\nip_pools:\n  \
                pods: {cidr: 10.48.0.0/16, ipip_mode: Always, nat_outgoing: true}\n",
        passes: "installation:\n  calico_network:\n    \
                 ip_pools: [{name: pods, cidr: 10.48.0.0/16, encapsulation: VXLAN}]\nip_pools:\n  \
                 pods: {cidr: 10.48.0.0/16, vxlan_mode: Always, nat_outgoing: true}\n",
        ..LINT
    };

    pub const DEFAULT_POOL_BESIDE_OWN: Rule = Rule {
        code: "default-pool-beside-own",
        summary: "The input has IPPools for pods, and an Installation without `ipPools`.",
        explanation: "On a new cluster the operator finds no pool and creates its default one, from the cluster's pod \
                      ranges or else as 192.168.0.0/16. Pods then get addresses from that pool as well as yours, or \
                      the two overlap. Set `calicoNetwork.ipPools: []` in the Installation, so that the operator \
                      creates none.",
        fires: "installation: {}\nip_pools:\n  pods: {cidr: 10.48.0.0/16}\n",
        passes: "installation:\n  calico_network: {ip_pools: []}\nip_pools:\n  pods: {cidr: 10.48.0.0/16}\n",
        ..LINT
    };

    pub const OUTSIDE_POD_RANGE: Rule = Rule {
        code: "pool-outside-pod-range",
        summary: "A pool does not lie inside one of the ranges in `cluster.pod_cidrs`.",
        explanation: "Choose a range inside the cluster's pod range, or widen that. On a first install with Calico's \
                      CNI plugin, the operator compares every pool of the Installation, even one for load balancers, \
                      with the pod ranges that kubeadm or OpenShift declares. If one lies outside, it creates no pool \
                      and stays Degraded. So define a pool for load balancers as an IPPool.\n\nFor an IPPool, and on a \
                      live cluster that has pools already, this is only a warning, because nothing refuses the pool. \
                      But kube-proxy treats its pods as external clients, and masquerades their traffic to Services.",
        fires: "cluster: {pod_cidrs: [10.48.0.0/16]}\ninstallation:\n  calico_network:\n    \
                ip_pools: [{cidr: 10.48.0.0/15}]\n",
        passes: "cluster: {pod_cidrs: [10.48.0.0/16]}\ninstallation:\n  calico_network:\n    \
                 ip_pools: [{cidr: 10.48.0.0/17}]\n",
        check: &[upstream::POOL_DEFAULTS],
        ..DEGRADED
    };

    pub const OVERLAPS_SERVICES: Rule = Rule {
        code: "pool-overlaps-services",
        summary: "A pool shares addresses with the Service range.",
        explanation: "A pod can be given a Service's address, and traffic for it is then rewritten or dropped. Give \
                      the pool a range of its own. The Service ranges are taken from `cluster.service_cidrs`, the \
                      Installation's `serviceCIDRs` and the BGPConfiguration's `serviceClusterIPs`.",
        fires: "cluster: {service_cidrs: [10.96.0.0/12]}\nip_pools:\n  pods: {cidr: 10.100.0.0/16}\n",
        passes: "cluster: {service_cidrs: [10.96.0.0/12]}\nip_pools:\n  pods: {cidr: 10.112.0.0/16}\n",
        ..LINT
    };

    pub const OVERLAPS_NODES: Rule = Rule {
        code: "pool-overlaps-nodes",
        summary: "A pool shares addresses with the nodes' range.",
        explanation: "A pod can be given a node's address, and pod traffic to the nodes is not masqueraded, so calls \
                      to the API server time out. Give the pool a range of its own. The operator's default pool, \
                      192.168.0.0/16, covers most home and office networks. The nodes' ranges are \
                      `cluster.node_cidrs`, or else the Installation's autodetection `cidrs`. With a cloud's CNI \
                      plugin, pods and nodes share a range by design.",
        fires: "cluster: {node_cidrs: [192.168.1.0/24]}\ninstallation: {}\n",
        passes: "cluster: {node_cidrs: [192.168.1.0/24]}\ninstallation:\n  calico_network:\n    \
                 ip_pools: [{cidr: 10.48.0.0/16}]\n",
        ..LINT
    };

    pub const IN_RESERVED_RANGE: Rule = Rule {
        code: "pool-in-reserved-range",
        summary: "A pool holds loopback, multicast or unspecified addresses.",
        explanation: "Nothing refuses such a pool, but a pod cannot use these addresses. Choose another range.",
        fires: "ip_pools:\n  pods: {cidr: 224.48.0.0/16}\n",
        passes: "ip_pools:\n  pods: {cidr: 100.64.0.0/16}\n",
        ..LINT
    };

    pub const NO_USABLE_POOL: Rule = Rule {
        code: "no-usable-pool",
        summary: "No pool in the input gives addresses to pods, or to the tunnel devices that they need.",
        explanation: "For each IP family in `cluster.pod_cidrs`, pods need a pool that is enabled, assigns addresses \
                      automatically, and has `Workload` in `allowedUses`. With IPIP or VXLAN over IPv4, each node also \
                      needs an address from a pool that allows `Tunnel`, or calico-node does not start. With no \
                      enabled pool at all, the operator waits and installs nothing. Add such a pool, or change an \
                      existing one. This is checked only if the input has an Installation with `ipPools`, and is a \
                      warning because the cluster may have other pools.",
        fires: "installation:\n  calico_network:\n    ip_pools: [{cidr: 10.48.0.0/16, allowedUses: [Workload]}]\n",
        passes: "installation:\n  calico_network:\n    \
                 ip_pools: [{cidr: 10.48.0.0/16, allowedUses: [Workload, Tunnel]}]\n",
        ..LINT
    };

    pub const POOL_OF_ONE_BLOCK: Rule = Rule {
        code: "pool-of-one-block",
        summary: "The only pool for pods is exactly one block.",
        explanation: "`blockSize` is the prefix length of the blocks that nodes claim, not that of the pool. The first \
                      node claims the only block, and every other node must borrow single addresses from it, each with \
                      its own route. With strict affinity, which Windows needs, the other nodes get none. Use a larger \
                      range, or raise `blockSize` to get smaller blocks.",
        fires: "ip_pools:\n  pods: {cidr: 10.48.0.0/24, block_size: 24}\n",
        passes: "ip_pools:\n  pods: {cidr: 10.48.0.0/16, block_size: 24}\n",
        ..LINT
    };

    pub const RESERVATION_OUTSIDE_POOLS: Rule = Rule {
        code: "reservation-outside-pools",
        summary: "An IPReservation holds back addresses that no pool in the input has.",
        explanation: "A reservation only keeps Calico's IPAM from handing out addresses of its own pools, so this \
                      entry does nothing. Correct the range, or remove it. This is checked only if the input has an \
                      Installation that lists its pools.",
        fires: "installation:\n  calico_network:\n    ip_pools: [{cidr: 10.48.0.0/16}]\nip_reservations:\n  \
                gateways: {reserved_cidrs: [10.84.0.0/28]}\n",
        passes: "installation:\n  calico_network:\n    ip_pools: [{cidr: 10.48.0.0/16}]\nip_reservations:\n  \
                 gateways: {reserved_cidrs: [10.48.0.0/28]}\n",
        ..LINT
    };

    pub const POOL_WITHOUT_NAT: Rule = Rule {
        code: "pool-without-nat",
        summary: "An encapsulated pool with private addresses leaves `natOutgoing` out, and so has no NAT.",
        explanation: "Only the IPv4 pools of an Installation have outgoing NAT by default; its IPv6 pools and IPPools \
                      do not. The network outside the cluster has no route to these addresses unless BGP advertises \
                      them, so the pods get no replies from outside. Turn `natOutgoing` on. If your network does route \
                      this range, turn it off explicitly, which ends the warning. This is not checked if the input has \
                      a BGPPeer with a `peerIP`.",
        fires: "ip_pools:\n  pods: {cidr: 10.48.0.0/16, vxlan_mode: Always}\n",
        passes: "ip_pools:\n  pods: {cidr: 10.48.0.0/16, vxlan_mode: Always, nat_outgoing: true}\n",
        ..LINT
    };

    pub const IPIP_ON_AZURE: Rule = Rule {
        code: "ipip-on-azure",
        summary: "A pool uses IPIP on AKS.",
        explanation: "Azure's network drops IPIP packets, so pods on different nodes cannot reach each other. IPIP is \
                      the default for the IPv4 pools of an Installation. Use VXLAN instead.",
        fires: "installation:\n  kubernetes_provider: AKS\n  cni: {type: Calico}\n  calico_network:\n    \
                ip_pools: [{cidr: 10.48.0.0/16}]\n",
        passes: "installation:\n  kubernetes_provider: AKS\n  cni: {type: Calico}\n  calico_network:\n    \
                 ip_pools: [{cidr: 10.48.0.0/16, encapsulation: VXLAN}]\n",
        ..LINT
    };
);
