# A dual-stack site that peers with its routers over BGP and pulls from a private registry.
#
#   calicogen install examples/dual-stack-bgp.yml --wait
#
# Keep the two Secrets' values out of version control: in Hiera with eyaml, in Ansible Vault, or
# in a second inventory file that holds the `manifests` list.
version: "3.33.0"
name: site

cluster:
  pod_cidrs: [10.48.0.0/16, "2001:db8:48::/56"]
  service_cidrs: [10.96.0.0/16]
  node_cidrs: [192.0.2.0/24, "2001:db8:2::/64"]

installation:
  registry: registry.example.com/mirror/
  image_pull_secrets: [registry-login]
  calico_network:
    bgp: Enabled
    node_address_autodetection_v4: {cidrs: [192.0.2.0/24]}
    node_address_autodetection_v6: {cidrs: ["2001:db8:2::/64"]}
    ip_pools:
      - {cidr: 10.48.0.0/16, encapsulation: None, nat_outgoing: Enabled}
      - {cidr: "2001:db8:48::/56", encapsulation: None, nat_outgoing: Disabled}

bgp_configurations:
  default:
    as_number: 64512
    node_to_node_mesh_enabled: false

bgp_peers:
  router-v4:
    peer_ip: 192.0.2.1
    as_number: 64513
    password: &password
      secretKeyRef: {name: bgp-passwords, key: router}
  router-v6:
    peer_ip: "2001:db8:2::1"
    as_number: 64513
    password: *password

manifests:
  # The operator pulls its own image with this, and copies it to Calico's namespaces.
  - apiVersion: v1
    kind: Secret
    metadata: {name: registry-login, namespace: tigera-operator}
    type: kubernetes.io/dockerconfigjson
    stringData:
      .dockerconfigjson: '{"auths": {"registry.example.com": {"username": "calico", "password": "example-registry-password"}}}'

  # calico-node reads the password itself, so it needs the Role too.
  - apiVersion: v1
    kind: Secret
    metadata: {name: bgp-passwords, namespace: calico-system}
    stringData:
      router: example-peer-password
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata: {name: bgp-passwords, namespace: calico-system}
    rules:
      - apiGroups: [""]
        resources: [secrets]
        resourceNames: [bgp-passwords]
        verbs: [get, list, watch]
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata: {name: bgp-passwords, namespace: calico-system}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: bgp-passwords}
    subjects:
      - {kind: ServiceAccount, name: calico-node, namespace: calico-system}
