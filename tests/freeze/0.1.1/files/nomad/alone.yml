hosts: {nomad01: {address: 10.90.0.11, slot: 0}}
networks: {web: {cidr: 192.168.3.0/24, slots: 8, slot_size: 31, vni: 5199537}}
firewall: {provider: none}
