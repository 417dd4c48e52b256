# SPDX-License-Identifier: Apache-2.0
"""Options that several modules have. A module names a section as `calicogen.calico.options.NAME`."""


class ModuleDocFragment:
    """Ansible finds the sections by this class's name."""

    INVENTORY = r"""
options:
  inventory:
    description:
      - A calicogen inventory as a dictionary or as YAML text, or a list of inventories and manifests.
      - Several inventories merge in order, dictionaries deeply.
    type: raw
    required: true
  release:
    description:
      - The Calico release, in quotes. It replaces the inventory's C(version).
    type: str
  ignore:
    description:
      - Codes of the rules to switch off.
    type: list
    elements: str
  secrets:
    description:
      - Strings to keep out of messages and diffs, besides the values of Secrets.
      - From ansible-core 2.19, strings that come straight from a vault are added by themselves.
    type: list
    elements: str
"""

    FILTER = INVENTORY.replace("  inventory:", "  _input:")

    ROLE = r"""
options:
  role_variables:
    description:
      - For the role C(calicogen.calico.install), which passes its variables here by their names. They describe the
        Installation that O(inventory) is merged over, and the version.
    type: dict
"""

    BINARY = r"""
options:
  binary:
    description:
      - The calicogen binary on the target.
      - Without it, one of the collection's version is looked for in E(PATH) and C(/usr/local/bin). If there is
        none, the collection's own is sent along for the length of the task.
    type: path
"""

    CLUSTER = r"""
options:
  kubeconfig:
    description:
      - The kubeconfig file, on the host that the task runs on.
      - The default is E(KUBECONFIG), then C(~/.kube/config), then the pod's service account.
    type: path
  context:
    description:
      - The kubeconfig's context, if not its current one.
    type: str
  timeout:
    description:
      - The limit on each wait, in seconds.
    type: int
    default: 300
"""

    CONVERGE = r"""
options:
  name:
    description:
      - Who owns the applied objects. It replaces the inventory's C(name).
    type: str
  allow:
    description:
      - The guards to lift, such as V(encapsulation), besides those in the inventory's C(allow).
    type: list
    elements: str
  prune:
    description:
      - Also remove what was applied under this O(name) before and is no longer in O(inventory).
    type: bool
    default: false
  wait:
    description:
      - Wait until Calico is ready, and fail if it does not become so. Check mode does not wait.
    type: bool
    default: false
  backup:
    description:
      - A file on the task's host. Before its first write, the task saves there what C(calicogen rollback) needs to undo it.
      - A task that changes nothing leaves the file alone, and so does check mode.
    type: path
  atomic:
    description:
      - Undo the task's changes when a write or O(wait) fails. The task fails all the same.
      - An upgrade of Calico is never undone.
    type: bool
    default: false
"""

    ATTRIBUTES = r"""
options: {}
attributes:
  check_mode:
    description: Can run in check mode and say what would change, without changing it.
    support: full
  diff_mode:
    description: Shows what changed, or would change, in diff mode.
    support: full
"""
