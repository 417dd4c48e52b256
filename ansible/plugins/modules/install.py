#!/usr/bin/python
# SPDX-License-Identifier: Apache-2.0
# The code is in action/install.py, which takes its options from here.

DOCUMENTATION = r"""
module: install
short_description: Install or upgrade Calico, then apply an inventory
description:
  - Installs the exact version that O(release) or the inventory's C(version) names, from manifests that are verified by
    sha256 and cached. Then it does what M(calicogen.calico.apply) does.
  - The role of the same name adds calicoctl, and variables for the common settings.
options:
  mode:
    description:
      - Whether to install with the Tigera operator, or from the plain manifest.
      - The default is the mode that the cluster runs, and V(operator) for a new one.
    type: str
    choices: [operator, manifest]
  source:
    description:
      - A mirror's URL, or a folder on the task's host, in place of the release's URL.
    type: str
  sha256:
    description:
      - The digest of the main manifest, or a dictionary of digests by file name, for a version newer than calicogen knows.
    type: raw
  wait_for_node:
    description:
      - Write nothing until this node is registered. Check mode does not wait.
    type: str
extends_documentation_fragment:
  - calicogen.calico.options.inventory
  - calicogen.calico.options.role
  - calicogen.calico.options.cluster
  - calicogen.calico.options.converge
  - calicogen.calico.options.binary
  - calicogen.calico.options.attributes
author: The calicogen project
"""

EXAMPLES = r"""
- name: Install Calico with the operator
  calicogen.calico.install:
    inventory:
      version: 3.31.7
      installation:
        calico_network:
          ip_pools:
            - cidr: 10.244.0.0/16
    kubeconfig: /etc/kubernetes/admin.conf
    wait: true
"""

RETURN = r"""
summary:
  description: What changed, in one line.
  returned: success
  type: str
  sample: updated Installation/default (spec.calicoNetwork.mtu); 4 unchanged
objects:
  description:
    - What changed, in the order of writing, each with C(resource), C(action), C(fields), C(before) and C(after).
    - Secret values are masked.
  returned: success, and on a failure that came after a write
  type: list
  elements: dict
unchanged:
  description: How many objects were already as described.
  returned: success
  type: int
rolled_back:
  description: That the task failed and undid its changes.
  returned: when O(atomic) did so
  type: bool
diagnostics:
  description: The findings, with the fields of C(calicogen validate -o json).
  returned: always
  type: list
  elements: dict
"""
