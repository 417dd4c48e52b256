# Three agents and three networks. Jobs ask for them as `mode = "cni/web"`.
# After adding a host or a network, run `calicogen nomad plan` on this file.
hosts:
  nomad01: {address: 10.90.0.11, slot: 0}
  nomad02: {address: 10.90.0.12, slot: 1}
  nomad03: {address: 10.90.0.13, slot: 2}
networks:
  web: {cidr: 192.168.3.0/24, slots: 8, slot_size: 31, vni: 5199537}
  db: {cidr: 192.168.4.0/24, slots: 4, slot_size: 63, vni: 15782095}
  batch: {cidr: 172.16.4.0/22, slots: 8, hosts: [nomad02, nomad03], slot_size: 127, vni: 2857489}
firewall:
  cut_off: true
  connect:
    - [web, db] # batch reaches neither
