"""Renders on the controller, and has the target write the files."""

from __future__ import annotations

import posixpath
from typing import Any

from ansible.errors import AnsibleActionFail

from ..plugin_utils.action import Action, Result

_REQUEST_KEYS = ("inventory", "role_variables", "places", "release", "ignore", "secrets", "binary")
_FILE_EXTENSIONS = (".yml", ".yaml", ".json")
_DIRECTORY_PATTERNS = {"yaml": "*.yml", "json": "*.json"}


class ActionModule(Action):
    """modules/manifests.py has the options."""

    def act(self, arguments: dict[str, Any]) -> Result:
        dest, secrets = arguments["dest"], arguments["secrets"]
        # An empty path would mean the login folder, and `prune` would then delete files there.
        if not dest:
            raise AnsibleActionFail("`dest` is empty")
        fields = {name: arguments[name] for name in _REQUEST_KEYS}
        attributes = {name: arguments[name] for name in ("mode", "owner", "group")}
        layout = arguments["layout"] or ("file" if dest.endswith(_FILE_EXTENSIONS) else "directory")

        if layout == "directory":
            file_format = arguments["format"] or "yaml"
            files = self.ask_controller("files", fields | {"format": file_format})
            prune = _DIRECTORY_PATTERNS[file_format] if arguments["prune"] else None
            return self.write_files(dest, files, secrets, prune=prune, **attributes)

        folder, name = posixpath.split(dest)
        if not name:
            raise AnsibleActionFail(f"with `layout: file`, `dest` must name a file, not {dest}")
        file_format = arguments["format"] or ("json" if name.endswith(".json") else "yaml")
        file = {"path": name, "content": self.ask_controller(f"to_{file_format}", fields)}
        return self.write_files(folder or ".", [file], secrets, **attributes)
