# meta/argument_specs.yml describes each variable. calicogen_version has no default.
calicogen_operator: true
calicogen_cidr: 172.16.0.0/16
calicogen_block_size: 26
calicogen_encapsulation: VXLANCrossSubnet
calicogen_nat_outgoing: Enabled
calicogen_mtu: null
calicogen_registry: quay.io/
calicogen_ip_autodetection_cidrs: []
calicogen_inventory: {}
calicogen_inventory_name: calico
calicogen_kubeconfig: /etc/kubernetes/admin.conf
calicogen_context: ""
calicogen_node_name: ""
calicogen_allow: []
calicogen_prune: false
calicogen_wait: false
calicogen_timeout: 300
calicogen_source: ""
calicogen_sha256: ""
calicogen_calicoctl: true
calicogen_calicoctl_source: "{{ calicogen_source }}"
calicogen_calicoctl_sha256: ""
calicogen_calicoctl_path: /usr/local/bin/calicoctl
calicogen_config_dir: /etc/calico
calicogen_custom_resources_path: /etc/kubernetes/calico-custom-resources.yaml
calicogen_binary: /usr/local/bin/calicogen
