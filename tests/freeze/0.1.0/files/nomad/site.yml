hosts:
  nomad01: {address: 10.90.0.11, slot: 0}
  nomad02: {address: 10.90.0.12, slot: 1}
networks:
  web: {cidr: 192.168.3.0/24, slots: 8, slot_size: 31, vni: 5199537}
  db: {cidr: 192.168.4.0/24, slots: 4, slot_size: 63, vni: 15782095}
firewall: {cut_off: true, connect: [[web, db]]}
