#!/usr/bin/python
# SPDX-License-Identifier: Apache-2.0
# The code is in action/manifests.py, which takes its options from here.

DOCUMENTATION = r"""
module: manifests
short_description: Write Calico manifests to a file or a folder
description:
  - Renders and checks an inventory on the controller, and writes the manifests on the target, which needs no calicogen.
  - If the controller cannot run calicogen, as on a Mac, the target renders them. Only then is O(binary) used.
  - Nothing is written if the inventory has an error. A file is replaced atomically, only when it differs, and only once
    all are ready.
  - A diff hides every Secret, and every manifest that holds one of O(secrets).
options:
  dest:
    description:
      - The file or folder to write. Missing folders are made.
    type: path
    required: true
  layout:
    description:
      - V(file) writes all manifests to O(dest). V(directory) writes one file for each under O(dest), as
        C(calicogen render --out-dir) does.
      - The default is V(file) if O(dest) ends in C(.yml), C(.yaml) or C(.json), and else V(directory).
    type: str
    choices: [file, directory]
  format:
    description:
      - The default is V(json) for a file that ends in C(.json), and else V(yaml).
    type: str
    choices: [yaml, json]
  prune:
    description:
      - In a directory, also remove every other file with this format's extension, at any depth. Names that start with
        a dot are skipped.
      - Use it only on a folder that holds nothing else.
    type: bool
    default: false
  mode:
    description:
      - The files' permissions, as for M(ansible.builtin.copy).
      - Without it, a file that holds a secret gets V(0600), and any other keeps its mode or follows the umask.
    type: raw
  owner:
    description:
      - The user who owns the files.
    type: raw
  group:
    description:
      - The group that owns the files.
    type: raw
extends_documentation_fragment:
  - calicogen.calico.options.inventory
  - calicogen.calico.options.role
  - calicogen.calico.options.binary
  - calicogen.calico.options.attributes
author: The calicogen project
"""

EXAMPLES = r"""
- name: Write one file for each manifest
  calicogen.calico.manifests:
    inventory: "{{ calico }}"
    dest: /srv/gitops/calico
    prune: true

- name: Write one YAML stream
  calicogen.calico.manifests:
    inventory:
      installation:
        calico_network:
          ip_pools:
            - cidr: 10.244.0.0/16
    dest: /etc/kubernetes/calico-custom-resources.yaml
    mode: "0600"
"""

RETURN = r"""
files:
  description: The path of every file that holds a manifest.
  returned: success
  type: list
  elements: str
changed_files:
  description: Those that were written, or given another mode or owner.
  returned: success
  type: list
  elements: str
removed_files:
  description: The files that O(prune) removed.
  returned: success
  type: list
  elements: str
diagnostics:
  description: The findings, with the fields of C(calicogen validate -o json).
  returned: always
  type: list
  elements: dict
"""
