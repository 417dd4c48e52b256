# A small shop: what runs, what may connect, and what must and must not.
workloads:
  kube-system/coredns: {labels: {k8s-app: kube-dns}, ports: {dns: udp/53}}
  edge/gateway: {labels: {app: gateway}, ports: {https: 8443}}
  monitoring/prometheus: {labels: {app: prometheus}}
  monitoring/grafana: {labels: {app: grafana}}
  shop/web: {labels: {app: web}, ports: {http: 8080, metrics: 9100}}
  shop/api: {labels: {app: api}, ports: {http: 3000, metrics: 9100}}
  shop/worker: {labels: {app: worker}, ports: {metrics: 9102}}
  shop/db: {labels: {app: db}, ports: {sql: 5432}}
  shop/cache: {labels: {app: cache}}
  shop/mailer: {labels: {app: mailer}}

global_network_sets:
  payment-provider: {labels: {role: payments}, nets: [198.51.100.16/28]}

network_policies:
  shop/baseline:
    order: 1000
    ingress:
      - action: Allow
        source:
          namespaceSelector: {kubernetes.io/metadata.name: monitoring}
          selector: {app: prometheus}
        ports: [metrics]
    egress:
      - {action: Allow, destination: {selector: all()}}
      - action: Allow
        destination:
          namespaceSelector: {kubernetes.io/metadata.name: kube-system}
          selector: {k8s-app: kube-dns}
        ports: [53/UDP, 53/TCP]
  shop/web:
    order: 100
    selector: {app: web}
    ingress:
      - action: Allow
        source: {namespaceSelector: {kubernetes.io/metadata.name: edge}}
        ports: [http]
  shop/api:
    order: 100
    selector: {app: api}
    ingress:
      - {action: Allow, source: {selector: {app: web}}, ports: [http]}
    egress:
      - action: Allow
        destination: {namespaceSelector: global(), selector: {role: payments}}
        ports: [443]
  shop/storage:
    order: 100
    selector: app in {'db', 'cache'}
    ingress:
      - action: Allow
        source: {selector: "app in {'api', 'worker'}"}
        ports: [sql, 6379]

expect:
  - {from: shop/web, to: shop/api, port: tcp/3000, verdict: allow}
  - {from: shop/web, to: shop/db, port: tcp/5432, verdict: deny}
  - {from: shop/api, to: kube-system/coredns, port: udp/53, verdict: allow}
  - {from: shop/api, to: 198.51.100.20, port: tcp/443, verdict: allow}
  - {from: 203.0.113.9, to: shop/api, port: tcp/3000, verdict: deny}
