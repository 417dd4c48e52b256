#!/usr/bin/python
# SPDX-License-Identifier: Apache-2.0
# The code is in action/nomad_info.py, which takes its options from here.

DOCUMENTATION = r"""
module: nomad_info
short_description: Check a Nomad spec against a host
description:
  - Changes nothing. It fails on an error in the spec, on a host that has the oldest layout of nomad_cni, and on an
    ingress host that has Nomad.
attributes:
  diff_mode:
    support: N/A
    details: It changes nothing.
extends_documentation_fragment:
  - calicogen.calico.nomad
  - calicogen.calico.options.binary
  - calicogen.calico.options.attributes
author: The calicogen project
"""

EXAMPLES = r"""
- name: Find the blocks for Nomad's own configuration
  calicogen.calico.nomad_info:
    spec: "{{ lookup('ansible.builtin.file', 'nomad.yml') }}"
  register: networks
"""

RETURN = r"""
role:
  description: V(agent) or V(ingress).
  returned: success
  type: str
tools:
  description: The packages that the host needs, by their names in Debian.
  returned: success
  type: list
  elements: str
host_networks:
  description: The C(name), C(cidr) and C(interface) of each of Nomad's C(host_network) blocks.
  returned: success
  type: list
  elements: dict
"""
