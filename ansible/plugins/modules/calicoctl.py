#!/usr/bin/python
# SPDX-License-Identifier: Apache-2.0
# The code is in action/calicoctl.py, which takes its options from here.

DOCUMENTATION = r"""
module: calicoctl
short_description: Install calicoctl
description:
  - Downloads calicoctl on the task's host, verifies its sha256, and replaces the file atomically when it differs.
options:
  release:
    description:
      - The exact Calico version.
    type: str
    required: true
  dest:
    description:
      - Where to install it.
    type: path
    default: /usr/local/bin/calicoctl
  arch:
    description:
      - The default is the host's own architecture.
    type: str
    choices: [amd64, arm64, x86_64, aarch64]
  source:
    description:
      - A mirror's URL, or a folder on the task's host, in place of the release's URL.
    type: str
  sha256:
    description:
      - The binary's digest. Without it, its line in the release's C(SHA256SUMS) is used.
    type: str
attributes:
  diff_mode:
    support: none
extends_documentation_fragment:
  - calicogen.calico.options.binary
  - calicogen.calico.options.attributes
author: The calicogen project
"""

EXAMPLES = r"""
- name: Install calicoctl
  calicogen.calico.calicoctl:
    release: 3.31.7
"""

RETURN = r"""
summary:
  description: What changed, in one line.
  returned: success
  type: str
path:
  description: Where calicoctl is.
  returned: success
  type: str
sha256:
  description: Its digest.
  returned: success
  type: str
"""
