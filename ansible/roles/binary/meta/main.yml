galaxy_info:
  author: The calicogen project
  description: Installs the calicogen binary on a host
  license: Apache-2.0
  min_ansible_version: "2.16"
dependencies: []
