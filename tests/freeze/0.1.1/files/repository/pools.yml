ip_pools:
  a: {cidr: 10.0.0.0/16}
  b: {cidr: 10.0.1.0/24}
