"""The collection's filters. Each is documented in the .yml file of its name."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from ansible.errors import AnsibleFilterError
from ansible.utils.display import Display

from ..plugin_utils import controller, protocol, values

_OPTIONS = ("release", "ignore", "secrets")


def result(op: str, inventory: object, **options: object) -> Any:
    """The result of an operation. Its warnings are shown, and its errors fail the template."""
    try:
        answer = _ask(op, inventory, options)
    except protocol.Error as error:
        raise AnsibleFilterError(str(error)) from None
    for warning in answer.warnings:
        Display().warning(str(warning), formatted=True)
    return answer.result


def validate(inventory: object, **options: object) -> list[dict[str, Any]]:
    """Every finding, errors included."""
    try:
        findings = _ask("validate", inventory, options).warnings
    except protocol.InvalidInventory as invalid:
        findings = invalid.diagnostics
    except protocol.Error as error:
        raise AnsibleFilterError(str(error)) from None
    return [dict(found) for found in findings]


def binary(uname: str) -> str:
    """The collection's own binary for a platform, or an empty string."""
    system, _, machine = uname.strip().partition(" ")
    return controller.bundled_binary(system, machine) or ""


def _ask(op: str, inventory: object, options: dict[str, object]) -> protocol.Answer:
    for name in options:
        if name not in _OPTIONS:
            raise protocol.Error(f"unknown option `{name}`: there are {', '.join(_OPTIONS)}")
    fields = {"inventory": inventory, **options}
    return controller.ask(op, values.request_fields(fields) | {"places": values.places(fields)})


class FilterModule:
    """Ansible finds the filters by this class's name."""

    def filters(self) -> dict[str, Callable[..., Any]]:
        """Each filter by its name."""
        operations = {op: partial(result, op) for op in ("render", "to_yaml", "import", "images")}
        return {**operations, "validate": validate, "binary": binary}
