galaxy_info:
  author: The calicogen project
  description: Sets up container networks on Nomad agents and ingress hosts
  license: Apache-2.0
  min_ansible_version: "2.16"
dependencies: []
