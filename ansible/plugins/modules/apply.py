#!/usr/bin/python
# SPDX-License-Identifier: Apache-2.0
# The code is in action/apply.py, which takes its options from here.

DOCUMENTATION = r"""
module: apply
short_description: Make a cluster's Calico resources match an inventory
description:
  - Checks everything before the first write, applies in a safe order, and changes nothing on a second run.
  - It runs on the task's host and needs no kubectl. Add C(delegate_to=localhost) to run it on the controller.
options:
  state:
    description:
      - V(absent) removes what this inventory applied, but never a CRD, a Namespace or the Installation.
    type: str
    choices: [present, absent]
    default: present
extends_documentation_fragment:
  - calicogen.calico.options.inventory
  - calicogen.calico.options.cluster
  - calicogen.calico.options.converge
  - calicogen.calico.options.binary
  - calicogen.calico.options.attributes
author: The calicogen project
"""

EXAMPLES = r"""
- name: Apply the policies from the control plane
  calicogen.calico.apply:
    inventory: "{{ calico }}"
    kubeconfig: /etc/kubernetes/admin.conf
    name: site
    prune: true

- name: Remove them from the controller
  calicogen.calico.apply:
    inventory: "{{ calico }}"
    name: site
    state: absent
  delegate_to: localhost
  run_once: true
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
