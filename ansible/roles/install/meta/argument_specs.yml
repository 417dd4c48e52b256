argument_specs:
  main:
    short_description: Install or upgrade Calico, and keep it as described
    description:
      - Run it on one host that has a kubeconfig for the cluster. A changed setting reaches the cluster in the next run.
    options:
      calicogen_version:
        description: >-
          The exact Calico version, with or without a leading C(v). It replaces a C(version) in
          O(calicogen_inventory).
        type: str
        required: true
      calicogen_operator:
        description: Whether to install with the Tigera operator, or from the plain manifest.
        type: bool
        default: true
      calicogen_cidr:
        description: >-
          The pool's addresses. While this and the pool's three other variables keep their defaults, a cluster that
          has other pools does not get this one.
        type: str
        default: 172.16.0.0/16
      calicogen_block_size:
        description: The prefix length of the blocks that nodes take from the pool.
        type: int
        default: 26
      calicogen_encapsulation:
        description: The pool's encapsulation, such as V(IPIP), V(VXLAN) or V(None).
        type: str
        default: VXLANCrossSubnet
      calicogen_nat_outgoing:
        description: Whether traffic that leaves the pool is masqueraded.
        type: raw
        default: Enabled
      calicogen_mtu:
        description: The MTU of the pods' interfaces. Without it, Calico detects one.
        type: raw
      calicogen_registry:
        description: The registry of every image, the operator's included.
        type: str
        default: quay.io/
      calicogen_ip_autodetection_cidrs:
        description: The ranges in which to look for each node's IPv4 address.
        type: list
        elements: str
        default: []
      calicogen_inventory:
        description: >-
          Everything else, such as more pools, BGP and policies. It is merged over the variables above, dictionaries
          deeply. A list replaces the one below it, so C(ip_pools) here replaces the pool above. Each variable
          C(calicogen_inventory__SUFFIX) is merged over it in the same way, in the order of their names.
        type: raw
        default: {}
      calicogen_apply_only:
        description: Whether to apply only the inventory, and leave Calico itself to another installer, such as kubespray.
        type: bool
        default: false
      calicogen_inventory_name:
        description: Who owns the applied objects.
        type: str
        default: calico
      calicogen_kubeconfig:
        description: The kubeconfig file on the host, for calicoctl too.
        type: str
        default: /etc/kubernetes/admin.conf
      calicogen_context:
        description: The kubeconfig's context, if not its current one.
        type: str
      calicogen_node_name:
        description: Nothing is written to the cluster until this node is registered.
        type: str
      calicogen_allow:
        description: The guards to lift, such as V(encapsulation).
        type: list
        elements: str
        default: []
      calicogen_prune:
        description: Whether to remove the objects that O(calicogen_inventory) no longer holds.
        type: bool
        default: false
      calicogen_wait:
        description: Whether every run waits until Calico is ready, and fails if it does not become so.
        type: bool
        default: false
      calicogen_backup:
        description: >-
          A file on the host in which a run that changes something first saves what C(calicogen rollback) needs to
          undo it.
        type: str
      calicogen_atomic:
        description: >-
          Whether a run undoes itself when a write or O(calicogen_wait) fails. An upgrade of Calico is never undone.
        type: bool
        default: false
      calicogen_timeout:
        description: The limit on each wait, in seconds.
        type: int
        default: 300
      calicogen_source:
        description: A mirror's URL, or a folder on the host, for Calico's manifests.
        type: str
      calicogen_sha256:
        description: >-
          The digest of the main manifest, or of each by file name, for a version newer than calicogen knows.
        type: raw
      calicogen_calicoctl:
        description: Whether to install calicoctl and its configuration.
        type: bool
        default: true
      calicogen_calicoctl_source:
        description: A mirror's URL, or a folder on the host, for calicoctl.
        type: str
      calicogen_calicoctl_sha256:
        description: The digest of calicoctl. Without it, its line in the release's C(SHA256SUMS) is used.
        type: str
      calicogen_calicoctl_path:
        description: Where calicoctl is installed.
        type: str
        default: /usr/local/bin/calicoctl
      calicogen_config_dir:
        description: The folder of C(calicoctl.cfg).
        type: str
        default: /etc/calico
      calicogen_custom_resources_path:
        description: With the operator, where a copy of the rendered manifests is kept.
        type: str
        default: /etc/kubernetes/calico-custom-resources.yaml
      calicogen_binary:
        description: Where calicogen is installed, by the role C(calicogen.calico.binary).
        type: str
        default: /usr/local/bin/calicogen
