# Two racks without encapsulation, each with a route reflector and a router, and a firewall on every node.
#
#   calicogen bgp map examples/two-racks.yml
#   calicogen install examples/two-racks.yml --wait
#
# docs/nodes.md shows how a cluster with a full mesh gets here.
version: "3.33.0"
name: racks

cluster:
  pod_cidrs: [10.48.0.0/16]
  service_cidrs: [10.96.0.0/16]
  node_cidrs: [192.0.2.0/24]

installation:
  calico_network:
    bgp: Enabled
    node_address_autodetection_v4: {cidrs: [192.0.2.0/24]}
    ip_pools:
      - {name: rack-1, cidr: 10.48.0.0/17, encapsulation: None, node_selector: {rack: r1}}
      - {name: rack-2, cidr: 10.48.128.0/17, encapsulation: None, node_selector: {rack: r2}}

nodes:
  rr1: {labels: {rack: r1, role: reflector}, address: 192.0.2.11/24}
  w1: {labels: {rack: r1}, address: 192.0.2.12/24}
  w2: {labels: {rack: r1}, address: 192.0.2.13/24}
  rr2: {labels: {rack: r2, role: reflector}, address: 192.0.2.21/24}
  w3: {labels: {rack: r2}, address: 192.0.2.22/24}
  w4: {labels: {rack: r2}, address: 192.0.2.23/24}
  reflectors: {selector: {role: reflector}, route_reflector_cluster_id: 244.0.0.1}

bgp_configurations:
  default: {node_to_node_mesh_enabled: false}

bgp_peers:
  # Every node peers with both reflectors, so that either may fail. That joins the two as well.
  reflectors: {peer_selector: {role: reflector}}
  router-1: {node: rr1, peer_ip: 192.0.2.1, as_number: 64601}
  router-2: {node: rr2, peer_ip: 192.0.2.2, as_number: 64602}

host_endpoints:
  rr1: {node: rr1, interface_name: "*", expected_ips: [192.0.2.11], labels: &host {host: node}}
  w1: {node: w1, interface_name: "*", expected_ips: [192.0.2.12], labels: *host}
  w2: {node: w2, interface_name: "*", expected_ips: [192.0.2.13], labels: *host}
  rr2: {node: rr2, interface_name: "*", expected_ips: [192.0.2.21], labels: *host}
  w3: {node: w3, interface_name: "*", expected_ips: [192.0.2.22], labels: *host}
  w4: {node: w4, interface_name: "*", expected_ips: [192.0.2.23], labels: *host}

global_network_policies:
  hosts:
    selector: *host
    ingress:
      # The nodes and their routers, and the pods.
      - {action: Allow, source: {nets: [192.0.2.0/24, 10.48.0.0/16]}}
      # The administrators: SSH and the API server.
      - {action: Allow, source: {nets: [198.51.100.0/28]}, ports: [22, 6443]}
    egress:
      - {action: Allow}
