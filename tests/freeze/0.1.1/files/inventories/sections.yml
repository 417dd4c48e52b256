installation: true
gateway_api: {crd_management: PreferExisting}
istio: {labels: {team: mesh}}
kube_controllers: {log_severity_screen: Warning, controllers: {node: {hostEndpoint: {autoCreate: Disabled}}}}
ipam: {strict_affinity: true, max_blocks_per_host: 4}
manifests:
  notes: {apiVersion: v1, kind: ConfigMap, metadata: {name: notes, namespace: shop}, data: {first: a}}
