# Note: flows hide these addresses, so each rule allows the whole network but for pods; narrow its `nets`:
#   PRIVATE NETWORK -> monitoring/prometheus: tcp/9090
#   PUBLIC NETWORK -> edge/gateway: tcp/8443
#   shop/backup -> PUBLIC NETWORK: tcp/443
# Note: these were denied, and get no rule:
#   monitoring/debug -> shop/db: tcp/5432
#   shop/web -> shop/db: tcp/22
# Note: these are the cluster's own namespaces, and get policies only with -n:
#   kube-system
network_policies:
  edge/default-deny:
    order: 1000
    types: [Ingress, Egress]
    egress:
      - action: Allow
        destination:
          namespaceSelector: {kubernetes.io/metadata.name: kube-system}
          selector: {k8s-app: kube-dns}
        ports: [53, 53/UDP]
  edge/gateway:
    selector: {app: gateway}
    ingress:
      - action: Allow
        source:
          namespaceSelector: {kubernetes.io/metadata.name: monitoring}
          selector: {app: prometheus}
        ports: [9100]
      - action: Allow
        source:
          namespaceSelector: global()
          selector: {role: node}
        ports: [8081]
      - action: Deny
        source:
          namespaceSelector: all()
          selector: {projectcalico.org/orchestrator: k8s}
        ports: [8443]
      - action: Allow
        source:
          nets: [0.0.0.0/0]
          notNets: [10.0.0.0/8, 172.16.0.0/12, 192.168.0.0/16]
        ports: [8443]
    egress:
      - action: Allow
        destination:
          namespaceSelector: {kubernetes.io/metadata.name: shop}
          selector: {app: web}
        ports: [8080]
  monitoring/default-deny:
    order: 1000
    types: [Ingress, Egress]
    egress:
      - action: Allow
        destination:
          namespaceSelector: {kubernetes.io/metadata.name: kube-system}
          selector: {k8s-app: kube-dns}
        ports: [53, 53/UDP]
  monitoring/debug:
    selector: {run: debug}
    egress:
      - action: Allow
        destination:
          namespaceSelector: {kubernetes.io/metadata.name: shop}
          selector: {app: web}
        protocol: ICMP
        icmp: {type: 8}
  monitoring/prometheus:
    selector: {app: prometheus}
    ingress:
      - action: Allow
        source:
          namespaceSelector: {kubernetes.io/metadata.name: shop}
          selector: {app: api}
        ports: [8125/UDP]
      - action: Deny
        source:
          namespaceSelector: all()
          selector: {projectcalico.org/orchestrator: k8s}
        ports: [9090]
      - action: Allow
        source:
          nets: [10.0.0.0/8, 172.16.0.0/12, 192.168.0.0/16]
        ports: [9090]
    egress:
      - action: Allow
        destination:
          namespaceSelector: {kubernetes.io/metadata.name: edge}
          selector: {app: gateway}
        ports: [9100]
      - action: Allow
        destination:
          namespaceSelector: {kubernetes.io/metadata.name: shop}
          selector: app in {'api', 'web'} || app.kubernetes.io/name == 'postgres'
        ports: [9100]
      - action: Allow
        destination:
          namespaceSelector: global()
          selector: {role: node}
        ports: [9100]
  shop/default-deny:
    order: 1000
    types: [Ingress, Egress]
    egress:
      - action: Allow
        destination:
          namespaceSelector: {kubernetes.io/metadata.name: kube-system}
          selector: {k8s-app: kube-dns}
        ports: [53, 53/UDP]
  shop/api:
    selector: {app: api}
    ingress:
      - action: Allow
        source:
          selector: {app: web}
        ports: [3000]
      - action: Allow
        source:
          namespaceSelector: {kubernetes.io/metadata.name: monitoring}
          selector: {app: prometheus}
        ports: [9100]
    egress:
      - action: Allow
        destination:
          selector: {app.kubernetes.io/name: postgres}
        ports: [5432]
      - action: Allow
        destination:
          selector: {role: bank}
        ports: [8443]
      - action: Allow
        destination:
          namespaceSelector: {kubernetes.io/metadata.name: monitoring}
          selector: {app: prometheus}
        ports: [8125/UDP]
      - action: Allow
        destination:
          namespaceSelector: global()
          selector: {role: payments}
        ports: [443]
  shop/backup:
    selector: {task: backup}
    egress:
      - action: Allow
        destination:
          selector: {app.kubernetes.io/name: postgres}
        ports: [5432]
      - action: Deny
        destination:
          namespaceSelector: all()
          selector: {projectcalico.org/orchestrator: k8s}
        ports: [443]
      - action: Allow
        destination:
          nets: [0.0.0.0/0]
          notNets: [10.0.0.0/8, 172.16.0.0/12, 192.168.0.0/16]
        ports: [443]
  shop/db:
    selector: {app.kubernetes.io/name: postgres}
    ingress:
      - action: Allow
        source:
          selector: app == 'api' || app.kubernetes.io/name == 'postgres' || task == 'backup'
        ports: [5432]
      - action: Allow
        source:
          namespaceSelector: {kubernetes.io/metadata.name: monitoring}
          selector: {app: prometheus}
        ports: [9100]
    egress:
      - action: Allow
        destination:
          selector: {app.kubernetes.io/name: postgres}
        ports: [5432]
  shop/web:
    selector: {app: web}
    ingress:
      - action: Allow
        source:
          namespaceSelector: {kubernetes.io/metadata.name: monitoring}
          selector: {run: debug}
        protocol: ICMP
        icmp: {type: 8}
      - action: Allow
        source:
          namespaceSelector: {kubernetes.io/metadata.name: edge}
          selector: {app: gateway}
        ports: [8080]
      - action: Allow
        source:
          namespaceSelector: {kubernetes.io/metadata.name: monitoring}
          selector: {app: prometheus}
        ports: [9100]
    egress:
      - action: Allow
        destination:
          selector: {app: api}
        ports: [3000]
