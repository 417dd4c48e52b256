#!/usr/bin/python
# SPDX-License-Identifier: Apache-2.0
# The code is in action/cluster_info.py, which takes its options from here.

DOCUMENTATION = r"""
module: cluster_info
short_description: Read how Calico runs on a cluster
description:
  - Returns what C(calicogen status) shows, and if asked, what C(calicogen doctor) finds and the cluster as an
    inventory. It writes nothing.
options:
  wait:
    description:
      - Wait until Calico is ready, and fail if it does not become so.
    type: bool
    default: false
  import_inventory:
    description:
      - Also return the shortest inventory that describes the cluster, as C(calicogen import --live) prints it.
    type: bool
    default: false
  doctor:
    description:
      - Also look for faults in the nodes, BGP sessions, pools and objects. They are shown as warnings and returned in
        C(diagnostics), and do not fail the task.
    type: bool
    default: false
  fail_above:
    description:
      - Make RV(healthy) false if a pool is more than this many percent full. Implies O(doctor).
    type: float
attributes:
  diff_mode:
    support: N/A
    details: It changes nothing.
extends_documentation_fragment:
  - calicogen.calico.options.cluster
  - calicogen.calico.options.binary
  - calicogen.calico.options.attributes
author: The calicogen project
"""

EXAMPLES = r"""
- name: Read the cluster as an inventory
  calicogen.calico.cluster_info:
    kubeconfig: /etc/kubernetes/admin.conf
    import_inventory: true
  register: calico

- name: Stop unless the network is in order
  calicogen.calico.cluster_info:
    kubeconfig: /etc/kubernetes/admin.conf
    doctor: true
    fail_above: 90
  register: calico
  failed_when: not calico.healthy
"""

RETURN = r"""
ready:
  description: Whether every component is ready.
  returned: success
  type: bool
mode:
  description: V(operator) or V(manifest), or null where Calico is not installed.
  returned: success
  type: str
layout:
  description:
    - The shape of the install, or null where Calico is not installed.
    - M(calicogen.calico.install) upgrades V(operator), V(plain), V(vxlan), V(ebpf), V(typha), V(policy-only) and
      V(native-crds), unless RV(foreign) is set. The others are V(etcd), V(canal) and V(custom).
  returned: success
  type: str
installer:
  description: The product or tool that installed Calico, or null if it left no trace.
  returned: success
  type: str
manifest:
  description: The published file that an upgrade uses, or null for a foreign install.
  returned: success
  type: str
  sample: calico-typha.yaml
foreign:
  description: Why no published file reproduces the install, so that the guard V(foreign-install) holds. Otherwise null.
  returned: success
  type: str
version:
  description: The Calico version that runs.
  returned: success
  type: str
api:
  description: The API through which Calico's resources are written.
  returned: success
  type: str
components:
  description: Each component's C(name), C(ready) and C(message).
  returned: success
  type: list
  elements: dict
summary:
  description: All of that in one line.
  returned: success
  type: str
healthy:
  description: Whether no finding is an error.
  returned: with O(doctor)
  type: bool
pools:
  description: Each IP pool's C(name), C(cidr), C(size), C(allocated) and the rest, as C(calicogen doctor -o json) has them.
  returned: with O(doctor)
  type: list
  elements: dict
not_checked:
  description: What was left out, and why.
  returned: with O(doctor)
  type: list
  elements: str
inventory:
  description: The cluster as an inventory.
  returned: with O(import_inventory)
  type: dict
"""
