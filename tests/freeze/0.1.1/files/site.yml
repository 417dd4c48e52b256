version: 3.31.7
name: later
ip_pools:
  pods: {cidr: 10.48.0.0/16}
nodes:
  n1: {labels: {rack: r1}}
