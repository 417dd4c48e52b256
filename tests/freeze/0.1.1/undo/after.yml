nodes:
  n1: {labels: {rack: r2}, as_number: 64600}
network_policies:
  shop/web: {selector: {app: web}, ingress: [{action: Allow, ports: [443]}]}
network_sets:
  shop/created: {nets: [198.51.100.0/24]}
felix_configurations:
  default: {route_refresh_interval: 30s}
manifests:
  - {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
  - {apiVersion: v1, kind: Secret, metadata: {name: router, namespace: shop}, stringData: {password: example-new}}
