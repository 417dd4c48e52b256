# SPDX-License-Identifier: Apache-2.0
"""The options that the Nomad modules share."""


class ModuleDocFragment:
    """Ansible finds the section by this class's name."""

    DOCUMENTATION = r"""
options:
  spec:
    description:
      - A Nomad spec as a dictionary or as YAML text, or a list of them that merges in order.
    type: raw
    required: true
  host:
    description:
      - The target's name in the spec. The default is its hostname.
    type: str
"""
