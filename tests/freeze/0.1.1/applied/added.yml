# Dropping the AS number resets every session of the only node.
allow: [bgp-topology]
nodes:
  n1: {labels: {rack: r1}, address: 192.0.2.10/24, as_number: 64600}
  reflectors: {selector: {rack: r1}, route_reflector_cluster_id: 244.0.0.1}
ipam: {strict_affinity: true, max_blocks_per_host: 4}
manifests:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: theirs, namespace: shop}, data: {ours: b}}
