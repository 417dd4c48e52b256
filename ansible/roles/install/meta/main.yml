galaxy_info:
  author: The calicogen project
  description: Installs or upgrades Calico, and keeps it as described
  license: Apache-2.0
  min_ansible_version: "2.16"
dependencies: []
