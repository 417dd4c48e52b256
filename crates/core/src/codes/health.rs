//! What is wrong with a running cluster, or would be once a change is made. No file can show these, so they have no
//! examples.

use super::rule::{LINT, Layer, Rule, Severity, rules};

/// Nothing refuses it, and something does not work.
const OUTAGE: Rule = Rule::base(Layer::Lint, Severity::Error);

rules!(
    pub const COMPONENT_NOT_READY: Rule = Rule {
        code: "component-not-ready",
        summary: "A component of Calico is not ready.",
        explanation: "The components are those that `calicogen status` lists: the operator's TigeraStatuses, or \
                      without the operator Calico's DaemonSet and Deployments. During a rollout, `calicogen status \
                      --wait` waits for them. Otherwise start from the message, and look at the events and logs of the \
                      component's pods.",
        ..OUTAGE
    };

    pub const CALICO_NODE_NOT_READY: Rule = Rule {
        code: "calico-node-not-ready",
        summary: "A node has no calico-node pod, or one that is not ready.",
        explanation: "New pods on that node may get no network, and its policies and routes are not kept up to date. \
                      Look at the calico-node pod's events and log, or at the node's taints if there is no pod. \
                      Virtual nodes need no such pod, and on Windows Calico may run as a service. If no node has one \
                      this is a warning, since calico-node may run outside Kubernetes.",
        ..OUTAGE
    };

    pub const BGP_SESSION_DOWN: Rule = Rule {
        code: "bgp-session-down",
        summary: "A node reports a BGP session that is not established.",
        explanation: "Check the peer's AS number and password, and that TCP port 179 is open. `calicogen bgp map` \
                      shows what each side expects.\n\nThe state comes from a CalicoNodeStatus with the class `BGP`, \
                      or from the readiness probe of a calico-node pod that is not ready. Calico creates no \
                      CalicoNodeStatus by itself: create one for each node that you want to watch. A session between \
                      nodes also counts as down if it is configured and the CalicoNodeStatus does not list it.",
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
        explanation: "Add another pool before this one is full: a pool cannot be enlarged. Reserved addresses count as \
                      neither allocated nor free. With `--fail-above PERCENT`, a pool that is fuller than that is an \
                      error. A disabled pool is never reported.",
        ..LINT
    };

    pub const NODE_WITHOUT_ADDRESSES: Rule = Rule {
        code: "node-without-addresses",
        summary: "The next pod on a node would get no address.",
        explanation: "The node's pools are full, the node has filled as many blocks as `maxBlocksPerHost` allows (20 \
                      by default), or every block is claimed and `strictAffinity` forbids borrowing from other nodes. \
                      Add a pool that selects the node, or relax that setting in the IPAMConfiguration. If no pool \
                      with automatic assignment selects the node this is a warning, since its pods may ask for a pool \
                      by annotation.",
        ..OUTAGE
    };

    pub const NODE_BORROWS_ADDRESSES: Rule = Rule {
        code: "node-borrows-addresses",
        summary: "A node's own address blocks are full, and its pools have no free block left.",
        explanation: "New pods on the node get addresses from other nodes' blocks. That works, but each such address \
                      needs its own route on every node and BGP peer. Add a pool that selects the node.",
        ..LINT
    };

    pub const LEAKED_ADDRESS: Rule = Rule {
        code: "leaked-address",
        summary: "An address is allocated, and no pod, tunnel or load balancer uses it.",
        explanation: "The pool cannot hand the address out until it is released. calico-kube-controllers releases \
                      leaked pod addresses after 15 minutes. Release those that stay with `calicoctl ipam release`. \
                      The addresses of pods that are still starting and of KubeVirt virtual machines are not reported, \
                      nor are those that wait for `ipCooldownSeconds` to pass.",
        ..LINT
    };

    pub const UNRECORDED_ADDRESS: Rule = Rule {
        code: "unrecorded-address",
        summary: "A pod or a tunnel uses an address from an enabled pool, and Calico's IPAM has no record of it.",
        explanation: "Calico may hand the address out a second time. This happens after an address was released by \
                      hand, etcd was restored, or the cluster moved from another IPAM plugin. Restart the pod, or for \
                      a tunnel address the node's calico-node.",
        ..LINT
    };

    pub const DUPLICATE_ADDRESS: Rule = Rule {
        code: "duplicate-address",
        summary: "Two pods report the same address.",
        explanation: "Only one of the pods gets the traffic, and the policies that select either pod apply to the \
                      address. Restart one of the two. This is a warning because the pods of a node that is down keep \
                      reporting their last addresses.",
        ..LINT
    };

    pub const BLOCK_WITHOUT_NODE: Rule = Rule {
        code: "block-without-node",
        summary: "An IPAM block belongs to a node that the cluster no longer has.",
        explanation: "No other node can claim the block while addresses in it are allocated. calico-kube-controllers \
                      normally releases such blocks, so check that it runs, and read its log. The block also stays \
                      while something still uses its addresses.",
        ..LINT
    };

    pub const PODS_IN_DISABLED_POOL: Rule = Rule {
        code: "pods-in-disabled-pool",
        summary: "Pods still have addresses of a disabled pool.",
        explanation: "The pods work until the pool is deleted, and then lose their routes and their outgoing NAT. \
                      Recreate them before you delete the pool, so that they get addresses from an enabled one.",
        ..LINT
    };

    pub const PODS_OUTSIDE_POOLS: Rule = Rule {
        code: "pods-outside-pools",
        summary: "Pods have addresses that no pool holds.",
        explanation: "Their pool was deleted, or another CNI plugin gave them their addresses. Calico neither tunnels \
                      nor masquerades their traffic. Recreate the pods, or bring their pool back as a disabled one.",
        ..LINT
    };

    pub const MISSING_PASSWORD: Rule = Rule {
        code: "missing-bgp-password",
        summary: "The Secret of a BGP password is not in calico-node's namespace, or lacks the key.",
        explanation: "calico-node then peers without a password, and a router that expects one drops the session. \
                      Create the Secret with that key in `calico-system`, or in `kube-system` without the operator, \
                      and a Role that lets calico-node read it. `diff`, `apply` and `install` check only the passwords \
                      and Secrets that they change. This is a warning if Calico is not installed yet, or if the input \
                      has an ExternalSecret or a similar object of that name.",
        ..OUTAGE
    };

    pub const HOST_ENDPOINT_WITHOUT_NODE: Rule = Rule {
        code: "host-endpoint-without-node",
        summary: "A HostEndpoint's `node` is not the name of any Node.",
        explanation: "Felix enforces only the host endpoints whose `node` is exactly its own node's name, so the \
                      intended host has no firewall. Use the name that `kubectl get nodes` shows. This is a warning \
                      because Felix can also run on a host outside Kubernetes.",
        ..LINT
    };

    pub const EBPF_NOT_POSSIBLE: Rule = Rule {
        code: "ebpf-not-possible",
        summary: "A run would turn on the eBPF dataplane where it cannot work.",
        explanation: "Every Linux node needs kernel 5.3 or later, or Red Hat's 4.18.0-193, on amd64 or arm64. Without \
                      kube-proxy, calico-node also needs the API server's real address. Either put that in the \
                      ConfigMap `kubernetes-services-endpoint` or enable `bpfNetworkBootstrap`, but not both, which \
                      the operator refuses. Having neither is only a warning while kube-proxy may still run. A \
                      kube-proxy in IPVS mode is a warning too.",
        ..OUTAGE
    };

    pub const NOT_READABLE: Rule = Rule {
        code: "not-readable",
        summary: "The kubeconfig's user may not read something that a check needs.",
        explanation: "The checks that need it are skipped, and the others run. In `diff`, `apply` and `install` that \
                      can skip the guard `host-lockout`, or leave out Node manifests in calicoctl's format. `doctor` \
                      lists what it has skipped under `not_checked`. Grant `get` and `list` on what the message names.",
        ..LINT
    };
);
