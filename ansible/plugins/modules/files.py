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
import stat
import tempfile
from pathlib import Path
from typing import Any, Dict, Iterator, List

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.masking import hide, holds_secret, mask

PRIVATE = "0600"


class Folder:
    """Brings files to their wanted state, and records what that took."""

    def __init__(self, module: AnsibleModule, secrets: List[str]) -> None:
        self.module = module
        self.secrets = secrets
        self.changed: List[str] = []
        self.removed: List[str] = []
        self.diffs: List[Dict[str, Any]] = []

    def write(self, files: Dict[Path, Dict[str, Any]]) -> None:
        """Give the files their content, mode and owner. None is replaced until all are ready."""
        attributes = {path: self._attributes(path, file) for path, file in files.items()}
        stale = {path: file for path, file in files.items() if not holds(path, file["content"])}
        for path, file in stale.items():
            # Such a file is no manifest, so masking cannot find the old secret in it.
            is_secret = "mode" in file and (file["mode"] == PRIVATE or is_private(path))
            self._note_diff(path, file["content"], is_secret)

        staged = {}
        if not self.module.check_mode:
            for path, file in stale.items():
                staged[path] = self._stage(path, file["content"], attributes[path])
        for path in files:
            if path in staged:
                os.replace(staged[path], str(path))
            has_new_attributes = path.exists() and self._set_attributes(path, attributes[path])
            if path in stale or has_new_attributes:
                self.changed.append(str(path))

    def remove(self, path: Path) -> None:
        """Remove a file."""
        # Its secret has left the inventory, so `secrets` no longer names it.
        self._note_diff(path, "", is_private(path))
        if not self.module.check_mode:
            path.unlink()
        self.removed.append(str(path))

    def _attributes(self, path: Path, file: Dict[str, Any]) -> Dict[str, Any]:
        attributes: Dict[str, Any] = self.module.load_file_common_arguments(
            self.module.params, path=str(path)
        )
        if attributes["mode"] is None:
            is_secret = holds_secret(file["content"], self.secrets)
            attributes["mode"] = file.get("mode", PRIVATE if is_secret else None)
        return attributes

    def _stage(self, path: Path, content: str, attributes: Dict[str, Any]) -> str:
        """A finished copy beside the file.

        Ansible's atomic_move would give a secret the old file's mode, or the umask's, for a moment.
        """
        path.parent.mkdir(parents=True, exist_ok=True)
        descriptor, name = tempfile.mkstemp(dir=str(path.parent), prefix=".calicogen-")
        self.module.add_cleanup_file(name)
        with os.fdopen(descriptor, "wb") as file:
            file.write(content.encode())
        if path.exists():
            with contextlib.suppress(PermissionError):
                os.chown(name, path.stat().st_uid, path.stat().st_gid)
            if self.module.selinux_enabled():
                self.module.set_context_if_different(
                    name, self.module.selinux_context(str(path)), True
                )
        if attributes["mode"] is None:
            os.chmod(name, usual_mode(path))
        self.module.set_fs_attributes_if_different({**attributes, "path": name}, True, expand=False)
        return name

    def _set_attributes(self, path: Path, attributes: Dict[str, Any]) -> bool:
        diff: Dict[str, Any] = {}
        changed = self.module.set_fs_attributes_if_different(attributes, False, diff, expand=False)
        if diff:
            self.diffs.append({"before_header": str(path), "after_header": str(path), **diff})
        return bool(changed)

    def _note_diff(self, path: Path, after: str, is_secret: bool) -> None:
        if not self.module._diff:
            return
        before = path.read_bytes().decode(errors="replace") if path.exists() else ""
        old, new = hide(before, after) if is_secret else mask(before, after, self.secrets)
        headers = {"before_header": str(path), "after_header": str(path)}
        self.diffs.append({"before": old, "after": new, **headers})


def holds(path: Path, content: str) -> bool:
    """Whether the file is there with this content."""
    return path.exists() and path.read_bytes() == content.encode()


def is_private(path: Path) -> bool:
    """Whether the file is there, and for its owner alone."""
    return path.exists() and not path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO)


def usual_mode(path: Path) -> int:
    """The file's own mode, or the one that the umask gives a new file."""
    if path.exists():
        return stat.S_IMODE(path.stat().st_mode)
    umask = os.umask(0)
    os.umask(umask)
    return 0o666 & ~umask


def visible_files(folder: Path, pattern: str) -> Iterator[Path]:
    """The files at any depth that match, except hidden ones and those in hidden folders."""
    for path in sorted(folder.rglob(pattern)):
        is_hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
        if path.is_file() and not is_hidden:
            yield path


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
        folder.write(wanted)
        if module.params["prune"]:
            for path in visible_files(dest, module.params["prune"]):
                if path not in wanted:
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
