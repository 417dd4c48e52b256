# A node port in a VXLAN cluster. See docs/policy.md.
ip_pools:
  pods: {cidr: 10.48.0.0/16, vxlan_mode: Always, nat_outgoing: true}
nodes:
  w1: {address: 192.0.2.21/24}
  w2: {address: 192.0.2.22/24}
workloads:
  shop/web: {labels: {app: web}, node: w2}
network_policies:
  shop/web:
    selector: {app: web}
    ingress: [{action: Allow, source: {nets: [203.0.113.0/24]}, ports: [8080]}]
---
apiVersion: v1
kind: Service
metadata: {name: web, namespace: shop}
spec:
  type: NodePort
  selector: {app: web}
  ports: [{port: 80, targetPort: 8080, nodePort: 30080}]
