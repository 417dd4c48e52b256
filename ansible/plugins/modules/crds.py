#!/usr/bin/python
# SPDX-License-Identifier: Apache-2.0
# The code is in action/crds.py, which takes its options from here.

DOCUMENTATION = r"""
module: crds
short_description: Put a bundle of CRDs on a cluster
description:
  - Applies CRDs server-side, takes them over from Helm, and waits until they are established. It never deletes one.
  - An upgrade that would lose data fails the task before anything is written, in check mode too.
options:
  crds:
    description:
      - On the task's host, a bundle spec with its lock beside it, or a file or folder of CRDs.
      - Also a URL, V(calico:VERSION), or a list of any of these.
    type: raw
    required: true
  target:
    description:
      - The spec's target. The default is V(all).
    type: str
  create_only:
    description:
      - Leave existing CRDs alone, as when Flux takes them over after the bootstrap.
    type: bool
    default: false
  allow:
    description:
      - The guards to lift.
    type: list
    elements: str
    choices: [data-loss]
  offline:
    description:
      - Use only the host's cache and files.
    type: bool
    default: false
  source:
    description:
      - A mirror's URL, or a folder on the task's host, that has Calico's release files.
    type: str
attributes:
  diff_mode:
    description: Shows what the upgrade breaks, as C(calicogen crds diff) does.
    support: full
extends_documentation_fragment:
  - calicogen.calico.options.cluster
  - calicogen.calico.options.binary
  - calicogen.calico.options.attributes
author: The calicogen project
"""

EXAMPLES = r"""
- name: Bootstrap the CRDs
  calicogen.calico.crds:
    crds: /etc/kubernetes/crds/crds.yml
    target: bootstrap
    create_only: true
    kubeconfig: /etc/kubernetes/admin.conf
"""

RETURN = r"""
summary:
  description: What changed, in one line.
  returned: success
  type: str
objects:
  description: Each changed CRD, with its C(resource) and an C(action) of V(create), V(update) or V(take-over).
  returned: success
  type: list
  elements: dict
unchanged:
  description: How many CRDs were left as they are.
  returned: success
  type: int
changes:
  description: What the updates break, each with C(crd), C(version), C(path), C(change) and C(effect).
  returned: success
  type: list
  elements: dict
"""
