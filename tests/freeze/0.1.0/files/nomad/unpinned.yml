hosts:
  nomad01: {address: 10.90.0.11}
  nomad02: {address: 10.90.0.12}
networks:
  web: {cidr: 192.168.3.0/24, slots: 8}
  db: {cidr: 192.168.4.0/24, slots: 4}
firewall: {cut_off: true, connect: [[web, db]]}
