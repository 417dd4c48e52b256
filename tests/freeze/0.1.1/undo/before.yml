nodes:
  n1: {labels: {rack: r1}}
network_policies:
  shop/web: {order: 10, selector: {app: web}, ingress: [{action: Allow, ports: [80]}]}
global_network_sets:
  deleted: {labels: {set: partners}, nets: [203.0.113.0/24]}
felix_configurations:
  default: {log_severity_screen: Warning}
manifests:
  - {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
  - {apiVersion: v1, kind: Secret, metadata: {name: router, namespace: shop}, stringData: {password: example-old}}
