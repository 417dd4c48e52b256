# A node port, a host endpoint, and a pod on its node's network.
cluster: {pod_cidrs: [10.48.0.0/16], service_cidrs: [10.96.0.0/16], node_cidrs: [192.0.2.0/24]}
ip_pools:
  pods: {cidr: 10.48.0.0/16, vxlan_mode: Always, nat_outgoing: true}
nodes:
  w1: {address: 192.0.2.21/24}
  w2: {address: 192.0.2.22/24}
workloads:
  shop/web: {labels: {app: web}, node: w2, addresses: [10.48.1.5]}
  shop/open: {labels: {app: open}, node: w1, addresses: [10.48.0.5]}
  shop/agent: {node: w1, host_network: true}
host_endpoints:
  w1: {node: w1, interface_name: eth0, expected_ips: [192.0.2.21], labels: {host: node}}
global_network_policies:
  hosts: {selector: {host: node}, apply_on_forward: true, ingress: [{action: Allow}], egress: [{action: Allow}]}
network_policies:
  shop/web:
    selector: {app: web}
    ingress:
      - {action: Allow, source: {nets: [10.0.0.0/8, 192.0.2.0/24]}, ports: [8080]}
      - {action: Allow, source: {nets: [203.0.113.0/24]}, ports: [8443]}
      - {action: Allow, http: {methods: [GET]}, ports: [8000]}
expect:
  - {from: 203.0.113.5, to: shop/web, port: tcp/8443, source_port: 40000, ip_version: 4, verdict: allow}
manifests:
  - apiVersion: v1
    kind: Service
    metadata: {name: web, namespace: shop}
    spec: {type: NodePort, clusterIP: 10.96.0.20, selector: {app: web}, ports: [{port: 80, targetPort: 8080, nodePort: 30080}]}
