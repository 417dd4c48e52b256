//! What is wrong with a running cluster, or would be once a change is made. No file can show these, so they have no
//! examples.

use super::rule::{LINT, Layer, Rule, Severity, rules};

/// Nothing refuses it, and something does not work.
const OUTAGE: Rule = Rule::base(Layer::Lint, Severity::Error);

rules!(
    pub const COMPONENT_NOT_READY: Rule = Rule {
        code: "component-not-ready",
        summary: "A part of Calico does not run as configured.",
        explanation: "These are the components that `calicogen status` lists: the operator's TigeraStatuses, or the \
                      workloads of the plain manifest.",
        ..OUTAGE
    };

    pub const CALICO_NODE_NOT_READY: Rule = Rule {
        code: "calico-node-not-ready",
        summary: "A node has no calico-node pod, or one that is not ready.",
        explanation: "Its new pods may get no network, and its policies and routes are not kept up to date. Virtual \
                      nodes need none, and on Windows Calico may run as a service. If no node has such a pod this is a \
                      warning, since calico-node may run outside Kubernetes.",
        ..OUTAGE
    };

    pub const BGP_SESSION_DOWN: Rule = Rule {
        code: "bgp-session-down",
        summary: "A node reports a BGP session that is not established.",
        explanation: "The report is that of a CalicoNodeStatus with the class `BGP`, or of the readiness probe of a \
                      calico-node that is not ready. Calico makes no CalicoNodeStatus by itself: create one for each \
                      node that you want to watch. A session with another node that it should list, and does not, \
                      counts as down.",
        ..OUTAGE
    };

    pub const POOL_EXHAUSTED: Rule = Rule {
        code: "pool-exhausted",
        summary: "A pool for pods is full, and no other of its IP family has room.",
        explanation: "New pods stay in ContainerCreating. A pool cannot be enlarged, so add another. If addresses have \
                      leaked, releasing them makes room too.",
        ..OUTAGE
    };

    pub const POOL_NEARLY_FULL: Rule = Rule {
        code: "pool-nearly-full",
        summary: "More than 80% of the addresses that a pool can hand out are allocated.",
        explanation: "Reserved addresses count as neither allocated nor free. With `--fail-above PERCENT`, a pool that \
                      is fuller than that is an error. A disabled pool is never reported.",
        ..LINT
    };

    pub const NODE_WITHOUT_ADDRESSES: Rule = Rule {
        code: "node-without-addresses",
        summary: "The next pod on a node would get no address.",
        explanation: "Its pools are full, it has filled as many blocks as `maxBlocksPerHost` allows (20 by default), \
                      or every block is claimed and `strictAffinity` forbids borrowing. If no automatic pool selects \
                      the node this is a warning, since its pods may name a pool.",
        ..OUTAGE
    };

    pub const NODE_BORROWS_ADDRESSES: Rule = Rule {
        code: "node-borrows-addresses",
        summary: "A node has no room in blocks of its own, and none is left to claim.",
        explanation: "Its new pods get addresses from other nodes' blocks. That works, but each such address is a \
                      route of its own on every node and BGP peer.",
        ..LINT
    };

    pub const LEAKED_ADDRESS: Rule = Rule {
        code: "leaked-address",
        summary: "An address is allocated, and no pod, tunnel or load balancer uses it.",
        explanation: "It is lost to the pool until it is released. Not counted are the address of a pod that is still \
                      starting, that of a KubeVirt machine, and one that waits out `ipCooldownSeconds`.",
        ..LINT
    };

    pub const UNRECORDED_ADDRESS: Rule = Rule {
        code: "unrecorded-address",
        summary: "A pod or a tunnel uses an address of an enabled pool that is not allocated.",
        explanation: "Calico may hand it out a second time. This follows a release by hand, a restore of etcd, or a \
                      move from another IPAM plugin.",
        ..LINT
    };

    pub const DUPLICATE_ADDRESS: Rule = Rule {
        code: "duplicate-address",
        summary: "Two pods report the same address.",
        explanation: "Only one of them gets its traffic, and policies that select either apply to the address. This is \
                      a warning because the pods of a node that is down keep reporting their last addresses.",
        ..LINT
    };

    pub const BLOCK_WITHOUT_NODE: Rule = Rule {
        code: "block-without-node",
        summary: "A block belongs to a node that the cluster no longer has.",
        explanation: "No other node can claim it while it has allocations. calico-kube-controllers releases such \
                      blocks, so one that stays means that it does not run, or that something still uses the addresses.",
        ..LINT
    };

    pub const PODS_IN_DISABLED_POOL: Rule = Rule {
        code: "pods-in-disabled-pool",
        summary: "Pods still have addresses of a disabled pool.",
        explanation: "They work until the pool is deleted, and then lose their routes and their NAT. A pod that is \
                      made anew gets an address from an enabled pool.",
        ..LINT
    };

    pub const PODS_OUTSIDE_POOLS: Rule = Rule {
        code: "pods-outside-pools",
        summary: "Pods have addresses that no pool holds.",
        explanation: "Their pool was deleted, or another CNI plugin networked them. Calico neither tunnels nor \
                      masquerades their traffic.",
        ..LINT
    };

    pub const MISSING_PASSWORD: Rule = Rule {
        code: "missing-bgp-password",
        summary: "The Secret of a BGP password is not in calico-node's namespace, or lacks the key.",
        explanation: "calico-node then peers without a password, and a router that expects one drops the session. A \
                      run looks at the passwords and Secrets that it changes. It only warns while Calico is not \
                      installed yet, or if the input has an ExternalSecret or the like of that name.",
        ..OUTAGE
    };

    pub const HOST_ENDPOINT_WITHOUT_NODE: Rule = Rule {
        code: "host-endpoint-without-node",
        summary: "A HostEndpoint's `node` is not the name of any Node.",
        explanation: "Felix takes only the endpoints whose `node` is exactly its own name, so the host that was meant \
                      has no firewall. This is a warning because Felix can also run on a host outside Kubernetes.",
        ..LINT
    };

    pub const EBPF_NOT_POSSIBLE: Rule = Rule {
        code: "ebpf-not-possible",
        summary: "A run would turn on the eBPF dataplane where it cannot work.",
        explanation: "Every Linux node needs kernel 5.3, or Red Hat's 4.18.0-193, on amd64 or arm64. Without kube-proxy, \
                      calico-node needs the API server's own address, from either the ConfigMap \
                      `kubernetes-services-endpoint` or `bpfNetworkBootstrap`; while kube-proxy may still run, lacking \
                      both is a warning. So is a kube-proxy in IPVS mode.",
        ..OUTAGE
    };

    pub const NOT_READABLE: Rule = Rule {
        code: "not-readable",
        summary: "The user may not read something that a check needs.",
        explanation: "The checks that need it are left out, and the others run. `doctor` lists those that it has left \
                      out under `not_checked`.",
        ..LINT
    };
);
