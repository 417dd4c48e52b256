# A small cluster: one pool, and an API that only the web pods may call.
version: "3.33"

installation:
  calico_network:
    ip_pools:
      - cidr: 10.48.0.0/16
        encapsulation: VXLAN

network_policies:
  shop/api:
    selector: {app: api}
    ingress:
      - action: Allow
        source:
          selector: {app: web}
        ports: [3000]
