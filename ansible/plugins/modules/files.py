#!/usr/bin/python
# SPDX-License-Identifier: Apache-2.0
"""Writes many rendered files in one visit to the target. It runs on Python 3.6, as RHEL 8 has it."""

DOCUMENTATION = r"""
module: files
short_description: Write rendered files under a folder (internal)
description:
  - The other modules of this collection use this one. Playbooks have no need of it.
options:
  dest:
    description: The folder.
    type: path
    required: true
  payload:
    description:
      - A JSON object. Each of its C(files) has a C(path) below O(dest), a C(content), and optionally a C(mode).
      - Its C(secrets) are strings to keep out of the diff.
    type: str
    required: true
  prune:
    description: A file name pattern. Files below O(dest) that match it and are not in O(payload) are removed.
    type: str
extends_documentation_fragment:
  - ansible.builtin.files
author: The calicogen project
"""

EXAMPLES = r"""
- name: Write one file
  calicogen.calico.files:
    dest: /srv/calico
    payload: '{"files": [{"path": "a.yml", "content": "kind: Tier"}], "secrets": []}'
"""

RETURN = r"""
files:
  description: The path of every file in O(payload).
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
"""

import contextlib
import json
import os
import tempfile
from pathlib import Path
from typing import Any, Dict, List, Optional

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.masking import holds_secret, mask


class Folder:
    """Brings files to their wanted state, and records what that took."""

    def __init__(self, module: AnsibleModule, secrets: List[str]) -> None:
        self.module = module
        self.secrets = secrets
        self.changed: List[str] = []
        self.removed: List[str] = []
        self.diffs: List[Dict[str, Any]] = []

    def write(self, path: Path, content: str, mode: Optional[str]) -> None:
        """Give a file this content, and the task's mode and owner."""
        attributes = self.module.load_file_common_arguments(self.module.params, path=str(path))
        if attributes["mode"] is None:
            attributes["mode"] = mode or ("0600" if holds_secret(content, self.secrets) else None)

        before = path.read_bytes() if path.exists() else None
        changed = before != content.encode()
        if changed:
            self._note_diff(path, before, content)
            if not self.module.check_mode:
                self._replace(path, content, attributes)
        if path.exists():
            diff: Dict[str, Any] = {}
            changed = self.module.set_fs_attributes_if_different(attributes, changed, diff, False)
            if diff and before is not None:
                self.diffs.append({"before_header": str(path), "after_header": str(path), **diff})
        if changed:
            self.changed.append(str(path))

    def remove(self, path: Path) -> None:
        """Remove a file."""
        self._note_diff(path, path.read_bytes(), "")
        if not self.module.check_mode:
            path.unlink()
        self.removed.append(str(path))

    def _replace(self, path: Path, content: str, attributes: Dict[str, Any]) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        descriptor, name = tempfile.mkstemp(dir=str(path.parent), prefix=".calicogen-")
        self.module.add_cleanup_file(name)
        with os.fdopen(descriptor, "wb") as file:
            file.write(content.encode())
        if attributes["mode"] is None:
            self.module.atomic_move(name, str(path))
            return
        # atomic_move would give a secret the old file's mode, or the umask's, for a moment.
        if path.exists():
            with contextlib.suppress(PermissionError):
                os.chown(name, path.stat().st_uid, path.stat().st_gid)
        self.module.set_fs_attributes_if_different({**attributes, "path": name}, True, expand=False)
        os.replace(name, str(path))

    def _note_diff(self, path: Path, before: Optional[bytes], after: str) -> None:
        if self.module._diff:
            old, new = mask((before or b"").decode(errors="replace"), after, self.secrets)
            headers = {"before_header": str(path), "after_header": str(path)}
            self.diffs.append({"before": old, "after": new, **headers})


def main() -> None:
    """Ansible's entry point."""
    module = AnsibleModule(
        argument_spec={
            "dest": {"type": "path", "required": True},
            "payload": {"type": "str", "required": True, "no_log": True},
            "prune": {"type": "str"},
        },
        add_file_common_args=True,
        supports_check_mode=True,
    )
    dest = Path(module.params["dest"])
    payload = json.loads(module.params["payload"])
    wanted = {dest / file["path"]: file for file in payload["files"]}
    folder = Folder(module, payload["secrets"])
    try:
        for path, file in wanted.items():
            folder.write(path, file["content"], file.get("mode"))
        for path in sorted(dest.rglob(module.params["prune"])) if module.params["prune"] else []:
            is_hidden = any(part.startswith(".") for part in path.relative_to(dest).parts)
            if path not in wanted and path.is_file() and not is_hidden:
                folder.remove(path)
    except OSError as error:
        message = f"cannot write {error.filename or dest}: {error.strerror}"
        module.fail_json(msg=message, changed=bool(folder.changed or folder.removed))

    module.exit_json(
        changed=bool(folder.changed or folder.removed),
        files=[str(path) for path in wanted],
        changed_files=folder.changed,
        removed_files=folder.removed,
        diff=folder.diffs,
    )


if __name__ == "__main__":
    main()
