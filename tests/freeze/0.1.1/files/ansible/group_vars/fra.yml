calicogen_cidr: 10.245.0.0/16
calicogen_inventory__site:
  global_network_sets:
    admins: {nets: ["{{ admins }}"]}
    dropped: false
