calicogen::install::cidr: 10.245.0.0/16
calicogen::inventory:
  global_network_sets:
    admins: {nets: ["%{facts.admins}"]}
    dropped: false
