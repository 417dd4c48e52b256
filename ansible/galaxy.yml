namespace: calicogen
name: calico
version: "0.1.1"
readme: README.md
authors:
  - The calicogen project
description: Renders, checks and applies Calico manifests, and installs Calico
license:
  - Apache-2.0
# Galaxy requires this key. `cargo xtask dist --repository URL` fills it in.
repository: "calicogen"
tags:
  - calico
  - kubernetes
  - networking
dependencies: {}
build_ignore:
  - .ansible
  - .ansible-lint
