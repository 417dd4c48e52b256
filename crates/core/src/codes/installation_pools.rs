//! The pools of an Installation.

use super::release::{Release, Releases};
use super::rule::{DEGRADED, LINT, Rule, rules};
use super::upstream;

rules!(
    pub const INVALID_CIDR: Rule = Rule {
        code: "installation-pool-cidr",
        summary: "The `cidr` of an Installation's pool is not a CIDR.",
        explanation: "Write an address with a prefix length, such as `10.48.0.0/16`. The API server accepts any text \
                      here, but the operator then turns Degraded and creates none of the pools.",
        fires: "installation:\n  calico_network:\n    ip_pools: [{cidr: 10.48.0.0}]\n",
        passes: "installation:\n  calico_network:\n    ip_pools: [{cidr: 10.48.0.0/16}]\n",
        check: &[upstream::POOL_VALIDATION],
        ..DEGRADED
    };

    pub const REPEATED_POOL: Rule = Rule {
        code: "installation-pool-repeated",
        summary: "Two pools of an Installation have the same range or the same name.",
        explanation: "Each pool becomes an IPPool, so give each its own `name` and `cidr`, or the operator turns \
                      Degraded. A pool without a `name` is called `default-ipv4-ippool` or `default-ipv6-ippool` if it \
                      is the only pool or one of a dual-stack pair. Otherwise it is named after its range.",
        fires: "installation:\n  calico_network:\n    ip_pools:\n      - {name: pods, cidr: 10.48.0.0/16}\n      \
                - {name: pods, cidr: 10.49.0.0/16}\n",
        passes: "installation:\n  calico_network:\n    ip_pools:\n      - {name: pods, cidr: 10.48.0.0/16}\n      \
                 - {name: batch, cidr: 10.49.0.0/16}\n",
        check: &[upstream::POOL_VALIDATION],
        ..DEGRADED
    };

    pub const INVALID_BLOCK_SIZE: Rule = Rule {
        code: "installation-pool-block-size",
        summary: "The `blockSize` of an Installation's pool is out of range.",
        explanation: "`blockSize` is the prefix length of the blocks that nodes claim: 20 to 32 for IPv4, and 116 to \
                      128 for IPv6. Otherwise the operator turns Degraded. Unlike in an IPPool, 0 does not mean the \
                      default.",
        fires: "installation:\n  calico_network:\n    ip_pools: [{cidr: 'fd00:48::/56', block_size: 64}]\n",
        passes: "installation:\n  calico_network:\n    ip_pools: [{cidr: 'fd00:48::/56', block_size: 116}]\n",
        check: &[upstream::POOL_VALIDATION],
        ..DEGRADED
    };

    pub const SMALLER_THAN_BLOCK: Rule = Rule {
        code: "installation-pool-too-small",
        summary: "A pool of an Installation is smaller than one of its blocks.",
        explanation: "Without `blockSize`, a block is a /26 for IPv4 and a /122 for IPv6. A pool must hold at least \
                      one, even if it is disabled or for load balancers, or the operator turns Degraded. Use a larger \
                      range, or raise `blockSize` to get smaller blocks.",
        fires: "installation:\n  calico_network:\n    ip_pools: [{cidr: 10.48.0.0/27}]\n",
        passes: "installation:\n  calico_network:\n    ip_pools: [{cidr: 10.48.0.0/27, block_size: 29}]\n",
        check: &[upstream::POOL_VALIDATION],
        ..DEGRADED
    };

    pub const LOAD_BALANCER_POOL: Rule = Rule {
        code: "installation-load-balancer-pool",
        releases: Releases::since(Release::V3_30),
        summary: "An Installation's pool for load balancers has a setting that such a pool cannot have.",
        explanation: "A pool with `LoadBalancer` in `allowedUses` must have no other use, no encapsulation, the node \
                      selector `all()`, and BGP export on. Otherwise the operator turns Degraded. IPv4 pools default \
                      to IPIP, so set `encapsulation: None`. In 3.30 `natOutgoing` must also be Enabled, which is not \
                      the default for an IPv6 pool.",
        fires: "installation:\n  calico_network:\n    ip_pools:\n      - {cidr: 10.48.0.0/16}\n      \
                - {cidr: 198.51.100.0/24, allowedUses: [LoadBalancer]}\n",
        passes: "installation:\n  calico_network:\n    ip_pools:\n      - {cidr: 10.48.0.0/16}\n      \
                 - {cidr: 198.51.100.0/24, allowedUses: [LoadBalancer], encapsulation: None}\n",
        check: &[upstream::POOL_VALIDATION],
        ..DEGRADED
    };

    pub const SELECTOR_WITH_CLOUD_CNI: Rule = Rule {
        code: "pool-selector-without-calico-cni",
        summary: "A pool selects nodes, and the CNI plugin is not Calico's.",
        explanation: "Only Calico's plugin picks pools by node. With another, any `nodeSelector` but `all()` turns the \
                      operator Degraded. Remove the selector, or set `cni.type: Calico`.",
        fires: "installation:\n  kubernetes_provider: EKS\n  calico_network:\n    \
                ip_pools: [{cidr: 10.48.0.0/16, node_selector: has(rack)}]\n",
        passes: "installation:\n  kubernetes_provider: EKS\n  calico_network:\n    \
                 ip_pools: [{cidr: 10.48.0.0/16, node_selector: all()}]\n",
        check: &[upstream::POOL_VALIDATION],
        ..DEGRADED
    };

    pub const IPIP_FOR_IPV6: Rule = Rule {
        code: "installation-pool-ipv6-ipip",
        summary: "An IPv6 pool of an Installation uses IPIP.",
        explanation: "Calico's IPIP carries IPv4 only, and the operator turns Degraded. IPv6 pools take VXLAN or none.",
        fires: "installation:\n  calico_network:\n    ip_pools: [{cidr: 'fd00:48::/64', encapsulation: IPIP}]\n",
        passes: "installation:\n  calico_network:\n    ip_pools: [{cidr: 'fd00:48::/64', encapsulation: VXLAN}]\n",
        ..DEGRADED
    };

    pub const POOL_NEEDS_BGP: Rule = Rule {
        code: "pool-needs-bgp",
        summary: "BGP is off, and a pool of the Installation needs it for its routes.",
        explanation: "The operator turns Degraded. Give the pool `encapsulation: VXLAN`, whose routes Felix programs \
                      without BGP, or set `bgp: Enabled`. A pool for load balancers cannot have VXLAN, so define that \
                      one as an IPPool. `clusterRoutingMode` can also let Felix program the routes: `Felix` (from \
                      3.32) for all pools, and `FelixIPIPOnly` (the default in 3.33) for IPIP pools. IPv4 pools \
                      default to IPIP and IPv6 pools to no encapsulation. On EKS, BGP is off by default.",
        fires: "installation:\n  calico_network:\n    bgp: Disabled\n    ip_pools: [{cidr: 'fd00:48::/64'}]\n",
        passes: "installation:\n  calico_network:\n    bgp: Disabled\n    \
                 ip_pools: [{cidr: 'fd00:48::/64', encapsulation: VXLAN}]\n",
        ..DEGRADED
    };

    pub const VXLAN_WITH_HOST_LOCAL: Rule = Rule {
        code: "vxlan-with-host-local",
        summary: "A pool uses VXLAN, and the IPAM plugin is HostLocal.",
        explanation: "The operator supports VXLAN only with Calico's IPAM, and otherwise turns Degraded. Set \
                      `cni.ipam.type: Calico`, or choose another encapsulation.",
        fires: "installation:\n  cni: {type: Calico, ipam: {type: HostLocal}}\n  calico_network:\n    \
                ip_pools: [{cidr: 10.48.0.0/16, encapsulation: VXLAN}]\n",
        passes: "installation:\n  cni: {type: Calico, ipam: {type: HostLocal}}\n  calico_network:\n    \
                 ip_pools: [{cidr: 10.48.0.0/16, encapsulation: None}]\n",
        ..DEGRADED
    };

    pub const ENCAPSULATION_WITH_CLOUD_CNI: Rule = Rule {
        code: "encapsulation-without-calico-cni",
        summary: "A pool is encapsulated, and the CNI plugin is not Calico's.",
        explanation: "A cloud's plugin routes the pods itself, so the operator takes only `encapsulation: None` and \
                      otherwise turns Degraded. On AKS, EKS and GKE, Calico networking needs `cni.type: Calico`.",
        fires: "installation:\n  kubernetes_provider: EKS\n  calico_network:\n    \
                ip_pools: [{cidr: 10.48.0.0/16, encapsulation: VXLAN}]\n",
        passes: "installation:\n  kubernetes_provider: EKS\n  cni: {type: Calico}\n  calico_network:\n    \
                 ip_pools: [{cidr: 10.48.0.0/16, encapsulation: VXLAN}]\n",
        ..DEGRADED
    };

    pub const BGP_WITH_CLOUD_CNI: Rule = Rule {
        code: "bgp-without-calico-cni",
        summary: "BGP is on, there is a pool, and the CNI plugin is not Calico's.",
        explanation: "A cloud's CNI plugin routes the pods itself, so with BGP on the operator turns Degraded. Set \
                      `bgp: Disabled`, or use Calico's networking with `cni.type: Calico`.",
        fires: "installation:\n  kubernetes_provider: EKS\n  \
                calico_network: {bgp: Enabled, ip_pools: [{cidr: 10.48.0.0/16}]}\n",
        passes: "installation:\n  kubernetes_provider: EKS\n  calico_network: {ip_pools: [{cidr: 10.48.0.0/16}]}\n",
        ..DEGRADED
    };

    pub const NOT_AN_IP_POOL: Rule = Rule {
        code: "installation-pool-not-an-ippool",
        summary: "A pool of an Installation would be refused as an IPPool.",
        explanation: "The operator turns each pool into an IPPool. That needs a name in lower case, a range outside \
                      the link-local ones, and known values in `allowedUses` and `assignmentMode`. `LoadBalancer` is \
                      known from 3.30 on, and from 3.32 on no use may be listed twice. The Installation's schema \
                      checks none of this, so it is stored, and the operator turns Degraded when the IPPool is \
                      refused.",
        fires: "installation:\n  calico_network:\n    ip_pools: [{cidr: 10.48.0.0/16, allowedUses: [Workloads]}]\n",
        passes: "installation:\n  calico_network:\n    \
                 ip_pools: [{cidr: 10.48.0.0/16, allowedUses: [Workload, Tunnel]}]\n",
        check: &[upstream::POOL_CONTROLLER, upstream::VALIDATOR],
        ..DEGRADED
    };

    pub const INVALID_SELECTOR: Rule = Rule {
        code: "installation-pool-selector",
        summary: "The `nodeSelector` of an Installation's pool does not parse, or from 3.31 on uses `global()`.",
        explanation: "The operator copies the selector into an IPPool unchecked. Either the IPPool is refused and the \
                      operator turns Degraded, or it is stored and no pod gets an address. Use Calico's selector \
                      syntax, such as `rack == 'a'`. From 3.33 on it may have at most 1024 characters.",
        fires: "installation:\n  calico_network:\n    ip_pools: [{cidr: 10.48.0.0/16, node_selector: rack = 'a'}]\n",
        passes: "installation:\n  calico_network:\n    ip_pools: [{cidr: 10.48.0.0/16, node_selector: rack == 'a'}]\n",
        check: &[upstream::POOL_CONTROLLER, upstream::VALIDATOR],
        ..DEGRADED
    };

    pub const HOST_BITS: Rule = Rule {
        code: "installation-pool-host-bits",
        summary: "The `cidr` of an Installation's pool is not the first address of its range.",
        explanation: "The host bits are cleared, so the pool may start lower than was meant. Before 3.33 the operator \
                      also compares ranges as text, so it does not recognise the pool that Calico stores. Write the \
                      first address of the range, or correct the prefix length.",
        fires: "installation:\n  calico_network:\n    ip_pools: [{cidr: 10.48.1.0/16}]\n",
        passes: "installation:\n  calico_network:\n    ip_pools: [{cidr: 10.48.1.0/24}]\n",
        ..LINT
    };

    pub const UNUSUAL_SPELLING: Rule = Rule {
        code: "installation-pool-spelling",
        releases: Releases::until(Release::V3_32),
        summary: "The IPv6 range of an Installation's pool is not in its shortest spelling.",
        explanation: "Calico stores a range in lower case, without leading zeros and with the longest run of zeros \
                      shortened. Before 3.33 the operator compares ranges as text, so it does not recognise its own \
                      pool and keeps deleting and creating it. Write the range as Calico stores it.",
        fires: "installation:\n  calico_network:\n    ip_pools: [{cidr: 'fd00:0048::/64'}]\n",
        passes: "installation:\n  calico_network:\n    ip_pools: [{cidr: 'fd00:48::/64'}]\n",
        ..LINT
    };
);
