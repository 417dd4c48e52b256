"""Reads how Calico runs on a cluster."""

from __future__ import annotations

from typing import Any

from ..plugin_utils import protocol
from ..plugin_utils.action import Action, Result


class ActionModule(Action):
    """modules/cluster_info.py has the options."""

    def act(self, arguments: dict[str, Any]) -> Result:
        import_inventory = arguments.pop("import_inventory")
        doctor, fail_above = arguments.pop("doctor"), arguments.pop("fail_above")
        result = self.report(self.ask_target("status", arguments))
        if arguments.pop("wait") and not result["ready"]:
            return result | {"failed": True, "msg": result["summary"]}
        if import_inventory:
            result["inventory"] = self.ask_target("import_live", arguments)
        if doctor or fail_above is not None:
            result |= self._examine(arguments | {"fail_above": fail_above})
        return result

    def _examine(self, request: dict[str, Any]) -> Result:
        """What `doctor` says. The faults that it finds are its result, and do not fail the task."""
        try:
            return {"healthy": True, **self.ask_target("doctor", request)}
        except protocol.InvalidInventory as found:
            self._note(found.diagnostics)
            for fault in found.diagnostics:
                if fault.severity == "error":
                    self._display.warning(str(fault), formatted=True)
            return {"healthy": False, **found.result}
