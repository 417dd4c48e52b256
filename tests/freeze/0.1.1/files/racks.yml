# Its map has every kind of session, and missing routes.
cluster: {pod_cidrs: [10.48.0.0/16], service_cidrs: [10.96.0.0/16], node_cidrs: [192.0.2.0/24]}
nodes:
  rr1: {labels: {rack: r1, role: reflector}, address: [192.0.2.11/24, "2001:db8::11/64"]}
  w1: {labels: {rack: r1}, address: 192.0.2.12/24}
  w2: {labels: {rack: r2}, address: 192.0.2.13/24, as_number: 64600}
  w3: {labels: {rack: r3}, address: 192.0.2.14/24}
  reflectors: {selector: {role: reflector}, route_reflector_cluster_id: 244.0.0.1}
ip_pools:
  pods: {cidr: 10.48.0.0/16}
bgp_configurations:
  default: {node_to_node_mesh_enabled: false}
bgp_peers:
  rack-1: {node_selector: {rack: r1}, peer_selector: {role: reflector}}
  router: {node: rr1, peer_ip: 192.0.2.1, as_number: 64601}
  one-sided: {node: w3, peer_ip: 192.0.2.12, as_number: 64512, reverse_peering: Manual}
  mistaken: {node: w1, peer_ip: 192.0.2.13, as_number: 64512}
  right: {node: w2, peer_ip: 192.0.2.12, as_number: 64512}
