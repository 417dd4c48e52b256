//! What only a live cluster shows, and the guards. No file can show these, so they have no examples.

use super::rule::{INPUT_ERROR, Layer, Rule, Severity, rules};

rules!(
    pub const POOL_CIDR: Rule = Rule {
        code: "guard-pool-cidr",
        summary: "A run would change the CIDR of a live pool.",
        explanation: "A pool's CIDR cannot be edited, so the pool would be deleted and created again, and running pods \
                      would keep addresses that no pool covers. To move to a new range, add a second pool, disable the \
                      old one, restart the pods, and then remove the old pool. To go ahead anyway, lift the guard with \
                      `--allow pool-cidr` or `allow: [pool-cidr]`.",
        ..INPUT_ERROR
    };

    pub const BLOCK_SIZE: Rule = Rule {
        code: "guard-block-size",
        summary: "A run would change the block size of a live pool.",
        explanation: "Calico cannot resize the address blocks that nodes already hold, so the pool would be deleted \
                      and created again. Set the block size to that of the live pool, or move the pods to a new pool. \
                      To go ahead anyway, lift the guard with `--allow block-size` or `allow: [block-size]`.",
        ..INPUT_ERROR
    };

    pub const ENCAPSULATION: Rule = Rule {
        code: "guard-encapsulation",
        summary: "A run would change the encapsulation of a live pool.",
        explanation: "Connections between nodes break while the nodes switch over, and stay broken if the network \
                      drops the new kind of packet. If you did not mean to change it, set the encapsulation to that of \
                      the live pool. To go ahead anyway, lift the guard with `--allow encapsulation` or `allow: \
                      [encapsulation]`.",
        ..INPUT_ERROR
    };

    pub const NAT_OUTGOING: Rule = Rule {
        code: "guard-nat-outgoing",
        summary: "A run would turn the outgoing NAT of a live pool on or off.",
        explanation: "Traffic from pods would leave the cluster with other source addresses, which routers and \
                      firewalls may not expect. If you did not mean to change it, set `nat_outgoing` as the live pool \
                      has it. To go ahead anyway, lift the guard with `--allow nat-outgoing` or `allow: \
                      [nat-outgoing]`.",
        ..INPUT_ERROR
    };

    pub const DATAPLANE: Rule = Rule {
        code: "guard-dataplane",
        summary: "A run would change the Linux dataplane of a live cluster.",
        explanation: "calico-node restarts on every node with the new dataplane, and kube-proxy must be set up to \
                      match. If you did not mean to change it, set the Installation's `linux_dataplane` to the one \
                      that runs, and keep Felix's `bpf_enabled` and `nftables_mode` as they are. To go ahead anyway, \
                      lift the guard with `--allow dataplane` or `allow: [dataplane]`.",
        ..INPUT_ERROR
    };

    pub const BGP_TOPOLOGY: Rule = Rule {
        code: "guard-bgp-topology",
        summary: "A run would take pod routes away from a node, or reset every BGP session at once.",
        explanation: "calicogen works out the BGP sessions of the live nodes before and after the change, and refuses \
                      the run if a node is sure to lose a route to pods. A route that was missing before, or that an \
                      external router may supply, does not count. It also refuses if a new AS number, port or password \
                      for the whole cluster would reset every session, because pods on different nodes cannot reach \
                      each other until the sessions are back. And it refuses to turn the mesh off while a \
                      CalicoNodeStatus shows that a session from a BGPPeer is not established yet.\n\n`calicogen bgp \
                      map INPUT --kubeconfig FILE` shows the sessions that would be left. Add the missing BGPPeers \
                      first, or change a few nodes at a time. To go ahead anyway, lift the guard with `--allow \
                      bgp-topology` or `allow: [bgp-topology]`.",
        ..INPUT_ERROR
    };

    pub const BGP_NOT_READ: Rule = Rule {
        code: "bgp-not-read",
        summary: "The kubeconfig's user may not list the Nodes, or another kind that BGP sessions depend on.",
        explanation: "The guard `bgp-topology` needs to list Nodes, BGPPeers, BGPFilters, BGPConfigurations, \
                      FelixConfigurations and IPPools. If it cannot, the run goes ahead without that guard. If the \
                      Nodes cannot be listed, `import --live` leaves `nodes` out. Grant `list` on these kinds.",
        severity: Severity::Warning,
        ..INPUT_ERROR
    };

    pub const ADDRESS_DETECTED: Rule = Rule {
        code: "address-detected",
        summary: "A run sets a node's address, and calico-node has detected another.",
        explanation: "While autodetection is on, calico-node writes what it detects into the Node every minute, and \
                      the next run changes it back. Each change resets the node's sessions. Leave `address` out, make \
                      autodetection find that address, or switch autodetection off with an empty \
                      `nodeAddressAutodetectionV4` or `V6`.",
        severity: Severity::Warning,
        ..INPUT_ERROR
    };

    pub const HOST_LOCKOUT: Rule = Rule {
        code: "guard-host-lockout",
        summary: "A run would block a node's SSH, kubelet, API server, etcd, BGP, Typha or tunnel traffic.",
        explanation: "calicogen evaluates these connections against the live nodes, host endpoints (automatic ones \
                      too), policies and failsafe ports, before and after the change. It refuses the run if a \
                      connection is sure to be dropped afterwards and was not before. A node that cannot reach the API \
                      server would never receive the fix. Allow the traffic in a policy, or list its port among \
                      Felix's failsafe ports. To go ahead anyway, lift the guard with `--allow host-lockout` or \
                      `allow: [host-lockout]`.",
        ..INPUT_ERROR
    };

    pub const INSTALL_MODE: Rule = Rule {
        code: "guard-install-mode",
        summary: "A run would switch a cluster from the Tigera operator to a plain manifest such as calico.yaml, or \
                  the reverse.",
        explanation: "The operator migrates a manifest install by itself, but cannot undo that. To go from the \
                      operator to a manifest you must remove the operator's install first, or two copies of Calico \
                      run. To keep the cluster as it is, leave `--mode` out, or in Puppet and Ansible set `operator` \
                      to match the cluster. To go ahead anyway, lift the guard with `--allow install-mode` or `allow: \
                      [install-mode]`.",
        ..INPUT_ERROR
    };

    pub const FOREIGN_INSTALL: Rule = Rule {
        code: "guard-foreign-install",
        summary: "A run would install over, or change the workloads of, a Calico install that calicogen cannot \
                  reproduce.",
        explanation: "Another installer set this Calico up, or it is Canal, keeps its data in etcd, or has a local \
                      edit that the upgrade cannot keep. The message says which. Upgrade it the way it was installed. \
                      `calicogen apply` can still manage its policies and BGP, unless the datastore is etcd: then pass \
                      the output of `calicogen render` to calicoctl. To go ahead anyway, lift the guard with `--allow \
                      foreign-install` or `allow: [foreign-install]`.",
        ..INPUT_ERROR
    };

    pub const DROP_POOLS: Rule = Rule {
        code: "guard-drop-pools",
        summary: "A run would take a pool out of the Installation.",
        explanation: "A pool that the Installation no longer lists is deleted, and new pods get no address from it. To \
                      keep the pool, list it under the Installation's `ip_pools` again. To go ahead anyway, lift the \
                      guard with `--allow drop-pools` or `allow: [drop-pools]`.",
        ..INPUT_ERROR
    };

    pub const POOL_IN_USE: Rule = Rule {
        code: "guard-pool-in-use",
        summary: "A run would delete a pool that holds allocated addresses.",
        explanation: "The pods that have those addresses would lose their routes and their outgoing NAT. Disable the \
                      pool and restart its pods first; `calicogen doctor` reports the pods that are left in a disabled \
                      pool. The guard also refuses if the kubeconfig's user may not list the IPAM blocks or the pods. \
                      To go ahead anyway, lift the guard with `--allow pool-in-use` or `allow: [pool-in-use]`.",
        ..INPUT_ERROR
    };

    pub const DOWNGRADE: Rule = Rule {
        code: "guard-downgrade",
        summary: "A run would install an older Calico than the one that runs.",
        explanation: "Older CRDs drop the fields that they do not know, and older components may not read what newer \
                      ones stored. Set `version` to the running version or a later one. To go ahead anyway, lift the \
                      guard with `--allow downgrade` or `allow: [downgrade]`.",
        ..INPUT_ERROR
    };

    pub const TAKEOVER: Rule = Rule {
        code: "guard-takeover",
        summary: "A run would change an object that another tool, a controller or another inventory owns.",
        explanation: "calicogen and the owner would keep undoing each other's changes. It recognises the objects of \
                      Flux, Argo CD, Helm, the Tigera operator, k0s, k3s, RKE2 and the addon manager by their labels, \
                      annotations and field managers. Leave the object out of the input, or make its owner stop \
                      managing it first. To go ahead anyway, lift the guard with `--allow takeover` or `allow: \
                      [takeover]`.",
        ..INPUT_ERROR
    };

    pub const PRUNE_ALL: Rule = Rule {
        code: "guard-prune-all",
        summary: "A run would prune everything, because the inventory holds no objects.",
        explanation: "An empty inventory usually comes from a failed lookup or a wrong path, so check the inputs. To \
                      remove all of an inventory's objects on purpose, use `--absent`. To go ahead anyway, lift the \
                      guard with `--allow prune-all` or `allow: [prune-all]`.",
        ..INPUT_ERROR
    };

    pub const UNREAD_INPUT: Rule = Rule {
        code: "guard-unread-input",
        summary: "A run would prune or write, although a part of the input was not read.",
        explanation: "A prune would delete the objects of a file that is empty, cannot be parsed, or looks like an \
                      inventory but was not read as one. So such a file stops a prune. An `ambiguous-file`, or a part \
                      of the Hiera or Ansible data that calicogen cannot read or work out, stops every write. Fix the \
                      file, or take it out of the inputs. To go ahead anyway, lift the guard with `--allow \
                      unread-input` or `allow: [unread-input]`.",
        ..INPUT_ERROR
    };

    pub const NEEDS_OPERATOR: Rule = Rule {
        code: "needs-operator",
        summary: "A setting needs the Tigera operator, and Calico is installed from a plain manifest.",
        explanation: "Without the operator nothing reads an Installation, so calicogen copies some of its settings \
                      into the manifest: the pools, MTU, BGP, address autodetection, registry, image path and prefix, \
                      and pull secrets. Any other setting, and any other resource of the operator, would have no \
                      effect. Leave it out, or install with the operator. Some settings are accepted with the value \
                      that the manifest has anyway, which the finding then names.",
        ..INPUT_ERROR
    };

    pub const NEEDS_API_SERVER: Rule = Rule {
        code: "needs-api-server",
        summary: "The operator cannot change the cluster's pools, because nothing serves `projectcalico.org/v3`.",
        explanation: "With the `crd.projectcalico.org/v1` CRDs, the operator can create the first pools by itself. To \
                      add, change or delete a pool later it needs Calico's API server, and is Degraded until that \
                      runs. Set `api_server: true`. This is only a warning if the Installation on the cluster already \
                      lists the same pools.",
        ..INPUT_ERROR
    };

    pub const MISSING_POD_SUBNET: Rule = Rule {
        code: "missing-pod-subnet",
        summary: "The cluster was made by kubeadm without a pod range, so the operator would create no pool.",
        explanation: "Until the cluster has a pool, the operator compares the Installation with the `podSubnet` in the \
                      ConfigMap `kubeadm-config`, and stops if there is none. Add `networking.podSubnet` to that \
                      ConfigMap in `kube-system`, or create the pools as IPPools under the top-level `ip_pools` and \
                      list none in the Installation.",
        ..INPUT_ERROR
    };

    pub const STAYS_DEGRADED: Rule = Rule {
        code: "stays-degraded",
        layer: Layer::Lint,
        severity: Severity::Warning,
        summary: "Calico is ready, though the operator will go on reporting one part as Degraded.",
        explanation: "The operator creates the tier for its own network policies through Calico's API server. On a \
                      cluster with the `crd.projectcalico.org/v1` CRDs and no APIServer, the TigeraStatus `tiers` \
                      never becomes Available. Pods are networked and your policies enforced all the same, so `--wait` \
                      does not wait for it. To clear the status, set `api_server: true`.",
        ..INPUT_ERROR
    };

    pub const WEBHOOK_UNAVAILABLE: Rule = Rule {
        code: "webhook-unavailable",
        layer: Layer::Lint,
        severity: Severity::Warning,
        summary: "An admission webhook does not answer, so the objects that it validates could not be checked in a dry \
                  run.",
        explanation: "Calico's own webhook runs in a pod, which may need this run's change to the Installation in \
                      order to start. So the run first writes what comes before those objects, and then waits for the \
                      webhook until `--timeout`. If the wait fails, look at the webhook's pod. A diff shows the \
                      objects as they would be sent.",
        ..INPUT_ERROR
    };

    pub const REFUSED_BY_CLUSTER: Rule = Rule {
        code: "refused-by-cluster",
        layer: Layer::Crd,
        summary: "The API server refuses an object, or the object conflicts with one that is already on the cluster.",
        explanation: "Every change is checked, and tried as a dry run, before the first write, so usually nothing has \
                      changed yet. The exception is an object that cannot be tried until this run has installed its \
                      CRD or namespace, or until a webhook answers. Typical causes are an admission policy, an \
                      immutable field, a pool that overlaps a live one, or deleting a tier that still has policies. \
                      The message gives the reason. Correct the input, and run again. A fault in the Installation's \
                      pools is only a warning if the run leaves that list as it is.",
        ..INPUT_ERROR
    };

    pub const MISSING_ON_CLUSTER: Rule = Rule {
        code: "missing-on-cluster",
        summary: "An object needs a CRD, namespace, tier, BGPFilter or Node that neither the cluster nor the input \
                  has.",
        explanation: "Add it to the input: a Namespace or a CRD goes under `manifests`, a tier under `tiers`, and a \
                      BGPFilter under `bgp_filters`. `calicogen install` installs Calico's own CRDs. A Node must join \
                      the cluster first.",
        ..INPUT_ERROR
    };

    pub const NODE_NOT_JOINED: Rule = Rule {
        code: "node-not-joined",
        summary: "`nodes` names a node that the cluster does not have.",
        explanation: "calicogen never creates a Node, so check the name against `kubectl get nodes`. If you list hosts \
                      before they join, set `checks: {node-not-joined: warning}`: the first run after they have joined \
                      applies their settings. For a Node manifest in calicoctl's format this is always a warning.",
        ..INPUT_ERROR
    };

    pub const INCOMPLETE_PRUNE: Rule = Rule {
        code: "incomplete-prune",
        summary: "A prune could not list every kind or namespace in which the inventory may have objects.",
        explanation: "calicogen records the kinds and namespaces that an inventory has written to in its index, the \
                      ConfigMap `calicogen-index-NAME`. If the kubeconfig's user may not list one of those, the run \
                      stops before its first write. If there is no complete index, the run removes what it can see, \
                      and then fails. Grant `list` on what the message names, or prune once with wider rights, which \
                      completes the index. If you know that the inventory has nothing there, set `checks: \
                      {incomplete-prune: warning}`. A kind that the API server itself fails to list, as when its \
                      conversion webhook is down, is only a warning.",
        ..INPUT_ERROR
    };

    pub const CHANGED_SINCE_BACKUP: Rule = Rule {
        code: "changed-since-backup",
        summary: "An object has changed since the run that a rollback would undo.",
        explanation: "Rolling it back would lose that later change. Undo the later run first, or apply the inventory \
                      that you want. What Calico and Kubernetes' controllers fill in by themselves does not count. \
                      Under `--atomic` this is a warning, and the object is left as it is.",
        ..INPUT_ERROR
    };

    pub const NOT_ROLLED_BACK: Rule = Rule {
        code: "not-rolled-back",
        layer: Layer::Lint,
        severity: Severity::Warning,
        summary: "A rollback leaves a part of the run in place.",
        explanation: "Installing or upgrading Calico is never undone, because older components may not read what newer \
                      ones have stored. If that step failed, fix the cause and run `install` again. A namespace or CRD \
                      that the run created stays if it now holds other objects. Delete it by hand if nothing needs it.",
        ..INPUT_ERROR
    };

    pub const BEING_DELETED: Rule = Rule {
        code: "being-deleted",
        layer: Layer::Lint,
        severity: Severity::Warning,
        summary: "An object of the input is being deleted, and a finalizer still holds it.",
        explanation: "A deletion cannot be cancelled, so the run waits until the object is gone and then creates it \
                      again. It waits for 20 s, or with `--wait` for the whole timeout. If the object stays, look at \
                      the controller that owns the finalizer.",
        ..INPUT_ERROR
    };

    pub const FOREIGN_FIELD: Rule = Rule {
        code: "foreign-field",
        layer: Layer::Lint,
        severity: Severity::Warning,
        summary: "A live object has a field that someone else has set, and that the input does not set.",
        explanation: "`apply` leaves such a field alone, so the object may behave differently from what the input \
                      says. Set the field in the input to manage it with calicogen, or remove it from the live object.",
        ..INPUT_ERROR
    };

    pub const VERSION_NOTE: Rule = Rule {
        code: "version-differs",
        layer: Layer::Lint,
        severity: Severity::Warning,
        summary: "The cluster runs, or would run, another version than the input names.",
        explanation: "`diff` and `apply` check the input against the release that the cluster runs. Run `calicogen \
                      install` to change that release, or correct `version`. `install` gives this warning in two other \
                      cases: the version was not tagged when this calicogen was built, so the manifests of its release \
                      branch are used; or an upgrade in manifest mode leaves Calico's API server at its old version, \
                      for you to upgrade.",
        ..INPUT_ERROR
    };
);
