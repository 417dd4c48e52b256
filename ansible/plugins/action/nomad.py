"""Sets up a Nomad host's container networks."""

from __future__ import annotations

from typing import Any

from ..plugin_utils import protocol
from ..plugin_utils.action import Action, ModuleFailed, Result


class ActionModule(Action):
    """modules/nomad.py has the options."""

    def act(self, arguments: dict[str, Any]) -> Result:
        wanted = self.ask_target("nomad_host", arguments | {"inspect": True})
        plugins = {"changed": False}
        if wanted["role"] == "agent":
            plugins = self.ask_target("nomad_plugins", arguments | {"plugins": wanted["plugins"]})
        written = self._write(wanted["files"], arguments["secrets"])

        changed = [file for file in wanted["files"] if file["path"] in written["changed_files"]]
        reload = {file["reader"] for file in changed} - {"calicogen"}
        failure: Result = {}
        try:
            networks = self.ask_target("nomad_up", arguments)
        # The next run finds the files unchanged, so this one returns `reload` even though it fails.
        except protocol.Error as error:
            self._note(error.diagnostics)
            networks = error.result or {"changed": False}
            failure = {"failed": True, "msg": str(error)}
        except ModuleFailed as failed:
            networks, failure = {"changed": False}, failed.result
        # `up` may have removed a conflist.
        if wanted["role"] == "agent" and (plugins["changed"] or networks["changed"]):
            reload.add("nomad")
        return failure | {
            "changed": any(step["changed"] for step in (plugins, written, networks)),
            "summary": "; ".join(
                str(step["summary"]) for step in (plugins, networks) if step["changed"]
            ),
            "changed_files": written["changed_files"],
            "reload": sorted(reload),
            "diff": written["diff"],
        }

    def _write(self, files: list[dict[str, Any]], secrets: list[str]) -> Result:
        payload = [
            {
                "path": file["path"].lstrip("/"),
                "content": file["content"],
                "mode": "0600" if file["secret"] else "0644",
            }
            for file in files
        ]
        return self.write_files("/", payload, secrets, owner="root", group="root")
