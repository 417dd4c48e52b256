calicogen_version: "3.31.7"
calicogen_cidr: 10.244.0.0/16
calicogen_mtu: 1440
calicogen_inventory:
  global_network_sets:
    admins: {labels: {role: admin}, nets: [192.0.2.0/28]}
    dropped: {nets: [203.0.113.0/24]}
