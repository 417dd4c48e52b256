# A site as nomad_cni builds it: macvlan containers, and two ingress hosts that share a virtual IP.
attachment: macvlan
hosts:
  nomad01: {address: 10.90.0.11, slot: 0}
  nomad02: {address: 10.90.0.12, slot: 1, attachment: bridge} # drained, and moved to the bridge plugin
networks:
  cni1: {cidr: 192.168.1.0/24, slot_size: 126, vni: 8365519}
ingress:
  vip: 10.90.0.20/24
  router_id: 214
  hosts:
    ingress01: {address: 10.90.0.21}
    ingress02: {address: 10.90.0.22}
