"""Renders on the controller, and has the target write the files."""

from __future__ import annotations

import json
import posixpath
from typing import Any

from ..plugin_utils.action import Action, Result

_FILE_EXTENSIONS = (".yml", ".yaml", ".json")
_DIRECTORY_PATTERNS = {"yaml": "*.yml", "json": "*.json"}


class ActionModule(Action):
    """modules/manifests.py has the options."""

    def act(self, arguments: dict[str, Any]) -> Result:
        fields = {name: arguments[name] for name in ("inventory", "release", "ignore", "secrets")}
        write = {name: arguments[name] for name in ("mode", "owner", "group")}
        dest = arguments["dest"]
        layout = arguments["layout"] or ("file" if dest.endswith(_FILE_EXTENSIONS) else "directory")

        if layout == "file":
            as_json = (
                arguments["format"] == "json" if arguments["format"] else dest.endswith(".json")
            )
            dest, name = posixpath.split(dest)
            files = [{"path": name, "content": self._one_file(fields, as_json)}]
        else:
            file_format = arguments["format"] or "yaml"
            files = self.ask_controller("files", fields | {"format": file_format})
            write["prune"] = _DIRECTORY_PATTERNS[file_format] if arguments["prune"] else None
        return self.write_files(dest or ".", files, arguments["secrets"], **write)

    def _one_file(self, fields: dict[str, Any], as_json: bool) -> str:
        if not as_json:
            return str(self.ask_controller("to_yaml", fields))
        items = self.ask_controller("render", fields)
        manifests = {"apiVersion": "v1", "kind": "List", "items": items}
        return json.dumps(manifests, indent=2, ensure_ascii=False) + "\n"
