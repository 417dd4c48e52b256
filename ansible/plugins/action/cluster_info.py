"""Reads how Calico runs on a cluster."""

from __future__ import annotations

from typing import Any

from ..plugin_utils.action import Action, Result


class ActionModule(Action):
    """modules/cluster_info.py has the options."""

    def act(self, arguments: dict[str, Any]) -> Result:
        import_inventory = arguments.pop("import_inventory")
        result = self.report(self.ask_target("status", arguments))
        if arguments.pop("wait") and not result["ready"]:
            return result | {"failed": True, "msg": result["summary"]}
        if import_inventory:
            result["inventory"] = self.ask_target("import_live", arguments)
        return result
