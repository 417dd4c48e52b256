//! What only a live cluster shows, and the guards. No file can show these, so they have no examples.

use super::rule::{INPUT_ERROR, Layer, Rule, Severity, rules};

rules!(
    pub const POOL_CIDR: Rule = Rule {
        code: "guard-pool-cidr",
        summary: "A run would change the CIDR of a live pool.",
        explanation: "The pool is deleted and another made, while running pods keep addresses that no pool covers. To \
                      move a cluster, add the new pool, disable the old one, restart the pods, and then remove it. \
                      Only `allow: [pool-cidr]` lifts this guard.",
        ..INPUT_ERROR
    };

    pub const BLOCK_SIZE: Rule = Rule {
        code: "guard-block-size",
        summary: "A run would change the block size of a live pool.",
        explanation: "Calico cannot resize the blocks that nodes already hold, so the pool has to be made anew. Only \
                      `allow: [block-size]` lifts this guard.",
        ..INPUT_ERROR
    };

    pub const ENCAPSULATION: Rule = Rule {
        code: "guard-encapsulation",
        summary: "A run would change the encapsulation of a live pool.",
        explanation: "Connections between nodes break while they switch, and stay broken if the network drops the new \
                      kind of packet. Only `allow: [encapsulation]` lifts this guard.",
        ..INPUT_ERROR
    };

    pub const NAT_OUTGOING: Rule = Rule {
        code: "guard-nat-outgoing",
        summary: "A run would turn the outgoing NAT of a live pool on or off.",
        explanation: "Pods then leave the cluster with other source addresses, which routers and firewalls may not \
                      know. Only `allow: [nat-outgoing]` lifts this guard.",
        ..INPUT_ERROR
    };

    pub const DATAPLANE: Rule = Rule {
        code: "guard-dataplane",
        summary: "A run would change the Linux dataplane of a live cluster.",
        explanation: "Every node restarts into the new dataplane, which needs kube-proxy set up to match. Only `allow: \
                      [dataplane]` lifts this guard.",
        ..INPUT_ERROR
    };

    pub const BGP_TOPOLOGY: Rule = Rule {
        code: "guard-bgp-topology",
        summary: "A run would take pod routes away from a node, or reset every BGP session at once.",
        explanation: "The sessions are worked out for the live nodes and objects, before and after the change. Only a \
                      route that is sure to be lost counts, and not one that was missing before or that an outside \
                      router may bring. Another AS number, port or password for the whole cluster ends every session, \
                      and pods on different nodes lose each other until those are up again. The mesh is not turned \
                      off while a CalicoNodeStatus lacks a session that a BGPPeer gives its node. Only `allow: \
                      [bgp-topology]` lifts this guard.",
        ..INPUT_ERROR
    };

    pub const BGP_NOT_READ: Rule = Rule {
        code: "bgp-not-read",
        summary: "The user may not list the Nodes, or something else that BGP's sessions depend on.",
        explanation: "The guard `bgp-topology` needs to list Nodes, BGPPeers, BGPFilters, BGPConfigurations, \
                      FelixConfigurations and IPPools. Without one of those a run goes ahead unguarded. Without the \
                      Nodes, `import --live` leaves `nodes` out.",
        severity: Severity::Warning,
        ..INPUT_ERROR
    };

    pub const ADDRESS_DETECTED: Rule = Rule {
        code: "address-detected",
        summary: "A run sets a node's address, and calico-node has detected another.",
        explanation: "While autodetection is on, calico-node writes what it detects into the Node every minute, and \
                      the next run changes it back. Each change resets the node's sessions. Make autodetection find \
                      the address, or switch it off with an empty `nodeAddressAutodetectionV4` or `V6`.",
        severity: Severity::Warning,
        ..INPUT_ERROR
    };

    pub const HOST_LOCKOUT: Rule = Rule {
        code: "guard-host-lockout",
        summary: "A run would shut a node's SSH, kubelet, API server, etcd, BGP, Typha or tunnel traffic.",
        explanation: "Each of these connections is tried on the live nodes, host endpoints, policies and failsafe ports, \
                      before and after the change. Automatic host endpoints count. Only a connection that is sure to be \
                      dropped is refused, and not one that was dropped before. A node that cannot reach the API server \
                      never learns of the change that would mend it. Only `allow: [host-lockout]` lifts this guard.",
        ..INPUT_ERROR
    };

    pub const INSTALL_MODE: Rule = Rule {
        code: "guard-install-mode",
        summary: "A run would move a cluster between the operator and the plain manifest.",
        explanation: "The operator migrates a plain install by itself, and cannot go back. The other way, it has to be \
                      removed first, or two copies of Calico run. Only `allow: [install-mode]` lifts this guard.",
        ..INPUT_ERROR
    };

    pub const FOREIGN_INSTALL: Rule = Rule {
        code: "guard-foreign-install",
        summary: "A run would install over, or change the workloads of, a Calico that calicogen cannot reproduce.",
        explanation: "Another installer made it, it is Canal or keeps its data in etcd, or it has a local edit that \
                      the new version cannot keep. Upgrade it the way it was installed. `apply` still manages its \
                      policies and BGP, except on etcd, where Calico would not read them. Only `allow: \
                      [foreign-install]` lifts this guard.",
        ..INPUT_ERROR
    };

    pub const DROP_POOLS: Rule = Rule {
        code: "guard-drop-pools",
        summary: "A run would take a pool out of the Installation.",
        explanation: "A pool that the Installation no longer lists is deleted, and new pods get no address from it. \
                      Only `allow: [drop-pools]` lifts this guard.",
        ..INPUT_ERROR
    };

    pub const POOL_IN_USE: Rule = Rule {
        code: "guard-pool-in-use",
        summary: "A run would delete a pool that holds allocated addresses.",
        explanation: "The pods that have them lose their routes and their NAT. Disable the pool and restart those pods \
                      first. Only `allow: [pool-in-use]` lifts this guard.",
        ..INPUT_ERROR
    };

    pub const DOWNGRADE: Rule = Rule {
        code: "guard-downgrade",
        summary: "A run would install an older Calico than the one that runs.",
        explanation: "Older CRDs drop the fields that they do not know, and older components may not read what newer \
                      ones stored. Only `allow: [downgrade]` lifts this guard.",
        ..INPUT_ERROR
    };

    pub const TAKEOVER: Rule = Rule {
        code: "guard-takeover",
        summary: "A run would change an object that another tool, a controller or another inventory owns.",
        explanation: "The two would undo each other's changes on every run. calicogen knows the marks of Flux, Argo \
                      CD, Helm, the operator, k0s, k3s, RKE2 and the addon manager. Release the object there first. \
                      Only `allow: [takeover]` lifts this guard.",
        ..INPUT_ERROR
    };

    pub const PRUNE_ALL: Rule = Rule {
        code: "guard-prune-all",
        summary: "A run would prune everything, because the inventory holds no objects.",
        explanation: "An empty inventory is more often a failed lookup or a wrong path than a wish. `--absent` removes \
                      an inventory's objects on purpose. Only `allow: [prune-all]` lifts this guard.",
        ..INPUT_ERROR
    };

    pub const UNREAD_INPUT: Rule = Rule {
        code: "guard-unread-input",
        summary: "A run would prune or write while an input that might bear on it was not read.",
        explanation: "The objects of a file that is empty, cannot be parsed or is nearly an inventory look as if they \
                      had been removed on purpose, so such a file stops a prune. An `ambiguous-file` stops every \
                      write. Mend the file, or take it out of the inputs. Only `allow: [unread-input]` lifts this \
                      guard.",
        ..INPUT_ERROR
    };

    pub const NEEDS_OPERATOR: Rule = Rule {
        code: "needs-operator",
        summary: "A setting cannot take effect in manifest mode.",
        explanation: "Without the operator, calicogen itself carries the Installation into the plain manifest: the \
                      pools, MTU, BGP, address detection, registry and pull secrets. Nothing would read any other \
                      setting.",
        ..INPUT_ERROR
    };

    pub const NEEDS_API_SERVER: Rule = Rule {
        code: "needs-api-server",
        summary: "The operator cannot change the cluster's pools, because nothing serves `projectcalico.org/v3`.",
        explanation: "With the v1 CRDs the operator creates the first pools by itself. To add, change or delete one \
                      later it needs Calico's API server, which `api_server: true` brings; until then it is Degraded. \
                      If the Installation on the cluster lists these pools already, this is a warning.",
        ..INPUT_ERROR
    };

    pub const MISSING_POD_SUBNET: Rule = Rule {
        code: "missing-pod-subnet",
        summary: "The cluster was made by kubeadm without a pod range, so the operator would create no pool.",
        explanation: "Until the cluster has a pool, the operator compares the Installation with the `podSubnet` in the \
                      ConfigMap `kubeadm-config`, and stops if there is none. Add it there, or create the pools as \
                      IPPools under the top-level `ip_pools` and list none in the Installation.",
        ..INPUT_ERROR
    };

    pub const STAYS_DEGRADED: Rule = Rule {
        code: "stays-degraded",
        layer: Layer::Lint,
        severity: Severity::Warning,
        summary: "Calico is ready, though the operator will go on reporting one part as Degraded.",
        explanation: "The operator creates the tier for its own network policies through Calico's API server. On a \
                      cluster with the v1 CRDs and no APIServer the TigeraStatus `tiers` never becomes Available. Pods \
                      are networked and your policies enforced all the same, so `--wait` does not wait for it.",
        ..INPUT_ERROR
    };

    pub const WEBHOOK_UNAVAILABLE: Rule = Rule {
        code: "webhook-unavailable",
        layer: Layer::Lint,
        severity: Severity::Warning,
        summary: "An admission webhook does not answer, so the objects that it guards have had no dry run.",
        explanation: "Calico's own webhook runs in a pod, and a change to the Installation may be what it needs to \
                      start. The run writes the stages before those objects, and then waits for the webhook until \
                      `--timeout`. A diff shows them as they would be sent.",
        ..INPUT_ERROR
    };

    pub const REFUSED_BY_CLUSTER: Rule = Rule {
        code: "refused-by-cluster",
        layer: Layer::Crd,
        summary: "The cluster refuses an object, or Calico would refuse it beside those that the cluster holds.",
        explanation: "Each change is tried as a dry run before the first write, so an admission policy, a field that \
                      cannot change or an overlap with a live pool stops the run while nothing has changed yet.",
        ..INPUT_ERROR
    };

    pub const MISSING_ON_CLUSTER: Rule = Rule {
        code: "missing-on-cluster",
        summary: "An object needs a kind, namespace or tier that neither the cluster nor the input has.",
        explanation: "Add it to the input: a Namespace or a CRD goes under `manifests`, a tier under `tiers`. Calico's \
                      own kinds come with `calicogen install`.",
        ..INPUT_ERROR
    };

    pub const NODE_NOT_JOINED: Rule = Rule {
        code: "node-not-joined",
        summary: "`nodes` names a node that the cluster does not have.",
        explanation: "calicogen never makes a Node. If the input names hosts before they join, make this a warning \
                      under `checks`: the first run after they have joined sets them. For calicoctl's manifest of a \
                      Node it is a warning anyway.",
        ..INPUT_ERROR
    };

    pub const INCOMPLETE_PRUNE: Rule = Rule {
        code: "incomplete-prune",
        summary: "A prune could not list every place where the inventory may have objects.",
        explanation: "If the inventory's index names such a place, the run stops before its first write. Without a \
                      complete index it removes what it can see, and then fails. Grant `list` there, or prune once \
                      with wider rights, which completes the index. If the inventory has nothing there, make this a \
                      warning under `checks`.",
        ..INPUT_ERROR
    };

    pub const CHANGED_SINCE_BACKUP: Rule = Rule {
        code: "changed-since-backup",
        summary: "An object has changed since the run that a rollback would undo.",
        explanation: "Rolling it back would lose that later change. Undo the later run first, or apply the inventory \
                      that you want. What Calico and Kubernetes' controllers fill in by themselves does not count.",
        ..INPUT_ERROR
    };

    pub const NOT_ROLLED_BACK: Rule = Rule {
        code: "not-rolled-back",
        layer: Layer::Lint,
        severity: Severity::Warning,
        summary: "A rollback leaves a part of the run in place.",
        explanation: "Installing or upgrading Calico is never undone, because older components may not read what newer \
                      ones have stored. A namespace or CRD that the run made stays if anyone else has objects in it.",
        ..INPUT_ERROR
    };

    pub const BEING_DELETED: Rule = Rule {
        code: "being-deleted",
        layer: Layer::Lint,
        severity: Severity::Warning,
        summary: "An object of the input is being deleted, and a finalizer still holds it.",
        explanation: "A deletion cannot be taken back, so the run waits until the object is gone and then makes it \
                      again. It waits for 20 s, or with `--wait` for the whole timeout.",
        ..INPUT_ERROR
    };

    pub const FOREIGN_FIELD: Rule = Rule {
        code: "foreign-field",
        layer: Layer::Lint,
        severity: Severity::Warning,
        summary: "Someone else has set a field that the input does not have.",
        explanation: "An apply leaves such a field alone, so the object does not do just what the input says. Put the \
                      field in the input to own it, or remove it from the cluster.",
        ..INPUT_ERROR
    };

    pub const VERSION_NOTE: Rule = Rule {
        code: "version-differs",
        layer: Layer::Lint,
        severity: Severity::Warning,
        summary: "The cluster runs, or would run, another version than the input names.",
        explanation: "`diff` and `apply` check against the release that the cluster runs; only `install` changes it. A \
                      version that Calico has not tagged yet is installed from its release branch's manifests.",
        ..INPUT_ERROR
    };
);
