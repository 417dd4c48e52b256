#!/usr/bin/python
# SPDX-License-Identifier: Apache-2.0
# The code is in action/nomad.py, which takes its options from here.

DOCUMENTATION = r"""
module: nomad
short_description: Set up the container networks of a Nomad host
description:
  - Installs the CNI plugins on an agent, writes the host's files, and brings its networks up in place.
  - It installs no package and touches no service. The role C(calicogen.calico.nomad_cni) adds those.
options:
  program:
    description:
      - Where the service and keepalived find calicogen on the target.
    type: path
    default: /usr/local/bin/calicogen
extends_documentation_fragment:
  - calicogen.calico.nomad
  - calicogen.calico.options.binary
  - calicogen.calico.options.attributes
author: The calicogen project
"""

EXAMPLES = r"""
- name: Set up the container networks
  calicogen.calico.nomad:
    spec: "{{ lookup('ansible.builtin.file', 'nomad.yml') }}"
"""

RETURN = r"""
summary:
  description: What changed besides the files, in one line.
  returned: success
  type: str
changed_files:
  description: The files that were written, or given another mode or owner.
  returned: success
  type: list
  elements: str
reload:
  description: Which of V(keepalived), V(nomad) and V(systemd) must read their configuration again.
  returned: once the files are written, even if the networks then fail to come up
  type: list
  elements: str
"""
