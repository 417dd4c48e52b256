version: 3.31.7
name: site
global_network_sets:
  partners: {nets: [198.51.100.0/24]}
