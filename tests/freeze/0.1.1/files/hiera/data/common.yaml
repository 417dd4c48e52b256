calicogen::install::version: "3.31.7"
calicogen::install::operator: true
calicogen::install::cidr: 10.244.0.0/16
calicogen::install::mtu: 1440
calicogen::install::lookup_key: calicogen::inventory
calicogen::inventory:
  global_network_sets:
    admins: {labels: {role: admin}, nets: [192.0.2.0/28]}
    dropped: {nets: [203.0.113.0/24]}
  workloads:
    shop/web: {labels: {app: web}}
