"""Says what a Nomad spec means for a host."""

from __future__ import annotations

from typing import Any

from ..plugin_utils.action import Action, Result


class ActionModule(Action):
    """modules/nomad_info.py has the options."""

    def act(self, arguments: dict[str, Any]) -> Result:
        wanted = self.ask_target("nomad_host", arguments | {"inspect": True})
        return {name: wanted[name] for name in ("role", "tools", "host_networks")}
