#!/usr/bin/python
# SPDX-License-Identifier: Apache-2.0
"""Carries one request to calicogen on the target. It runs on Python 3.6, as RHEL 8 has it."""

DOCUMENTATION = r"""
module: call
short_description: Run one request on the target (internal)
description:
  - The other modules of this collection use this one. Playbooks have no need of it.
options:
  request:
    description: A request of calicogen's JSON protocol.
    type: str
    required: true
  command:
    description: The command line that starts calicogen.
    type: list
    elements: str
  version:
    description: Without O(command), the version to look for in E(PATH) and C(/usr/local/bin).
    type: str
author: The calicogen project
"""

EXAMPLES = r"""
- name: Ask for the version
  calicogen.calico.call:
    command: [/usr/local/bin/calicogen]
    request: '{"protocol": 1, "op": "version"}'
"""

RETURN = r"""
answer:
  description: The answer, as JSON text.
  returned: when there is a calicogen to run
  type: str
system:
  description: The kernel's name.
  returned: when there is none
  type: str
machine:
  description: The processor's name.
  returned: when there is none
  type: str
"""

import platform
import shutil
from typing import List, Optional

from ansible.module_utils.basic import AnsibleModule


def installed(module: AnsibleModule) -> Optional[List[str]]:
    """The command line of a calicogen on this host that has the wanted version."""
    for binary in (shutil.which("calicogen"), shutil.which("/usr/local/bin/calicogen")):
        if binary:
            output = module.run_command([binary, "--version"])[1]
            if output.split() == ["calicogen", module.params["version"]]:
                return [binary]
    return None


def main() -> None:
    """Ansible's entry point."""
    module = AnsibleModule(
        argument_spec={
            "request": {"type": "str", "required": True, "no_log": True},
            "command": {"type": "list", "elements": "str"},
            "version": {"type": "str"},
        },
        # The request says whether it is a dry run.
        supports_check_mode=True,
    )
    command = module.params["command"] or installed(module)
    if not command:
        module.exit_json(system=platform.system(), machine=platform.machine())
        return
    if not shutil.which(command[0]):
        module.fail_json(msg=f"cannot run {command[0]}: it is missing, or not executable")

    status, answer, errors = module.run_command(
        [*command, "call"], data=module.params["request"], expand_user_and_vars=False
    )
    if status != 0:
        module.fail_json(msg=f"{command[0]} ended with status {status}: {errors.strip()}")
    module.exit_json(answer=answer)


if __name__ == "__main__":
    main()
