"""Renders and checks Calico manifests.

An inventory is a dict, YAML text, or a list of inventories and manifests, which merge in order.
Every function that takes one also takes these options:

release
    The Calico release to check against, such as "3.31".
ignore
    Codes of the rules to switch off.
secrets
    Strings to keep out of diagnostics.

Errors in the input raise InvalidInventory. Warnings are issued as InventoryWarning.
"""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from typing import Any, Union, cast

from calicogen import _native, _protocol, _transport
from calicogen._protocol import Diagnostic, Error, InvalidInventory

__all__ = [
    "Diagnostic",
    "Error",
    "InvalidInventory",
    "Inventory",
    "InventoryWarning",
    "Manifest",
    "__version__",
    "call",
    "images",
    "import_manifests",
    "render",
    "to_yaml",
    "validate",
]

__version__: str = _native.VERSION

Inventory = Union[Mapping[str, Any], str, Sequence[Union[Mapping[str, Any], str]]]
Manifest = dict[str, Any]

# Tracebacks show the name under which a class is imported.
for _public in (Diagnostic, Error, InvalidInventory):
    _public.__module__ = __name__


class InventoryWarning(UserWarning):
    """Something that is legal, but almost surely not what was meant."""

    def __init__(self, diagnostic: Diagnostic) -> None:
        super().__init__(diagnostic)
        self.diagnostic = diagnostic


def render(
    inventory: Inventory,
    *,
    release: str | None = None,
    ignore: Sequence[str] = (),
    secrets: Sequence[str] = (),
) -> list[Manifest]:
    """Return the manifests for an inventory."""
    result = _result("render", _fields(inventory, release, ignore, secrets))
    return cast("list[Manifest]", result)


def to_yaml(
    inventory: Inventory,
    *,
    release: str | None = None,
    ignore: Sequence[str] = (),
    secrets: Sequence[str] = (),
) -> str:
    """Return the manifests as one YAML stream, as `calicogen render` prints it."""
    return cast("str", _result("to_yaml", _fields(inventory, release, ignore, secrets)))


def validate(
    inventory: Inventory,
    *,
    release: str | None = None,
    ignore: Sequence[str] = (),
    secrets: Sequence[str] = (),
) -> list[Diagnostic]:
    """Return every finding, errors included. The list is empty when all is well."""
    try:
        return _ask("validate", _fields(inventory, release, ignore, secrets)).warnings
    except InvalidInventory as invalid:
        return invalid.diagnostics


def images(
    inventory: Inventory,
    *,
    release: str | None = None,
    ignore: Sequence[str] = (),
    secrets: Sequence[str] = (),
) -> list[str]:
    """Return the container images that this inventory's cluster pulls."""
    return cast("list[str]", _result("images", _fields(inventory, release, ignore, secrets)))


def import_manifests(
    manifests: Inventory,
    *,
    release: str | None = None,
    ignore: Sequence[str] = (),
    secrets: Sequence[str] = (),
) -> dict[str, Any]:
    """Return the shortest inventory that renders these manifests."""
    return cast("dict[str, Any]", _result("import", _fields(manifests, release, ignore, secrets)))


def call(op: str, /, **fields: object) -> Any:
    """Return the result of any operation of the JSON protocol, such as `apply` or `explain`."""
    return _result(op, fields)


def _fields(
    inventory: Inventory, release: str | None, ignore: Sequence[str], secrets: Sequence[str]
) -> dict[str, object]:
    return {"inventory": inventory, "release": release, "ignore": ignore, "secrets": secrets}


def _ask(op: str, fields: Mapping[str, object]) -> _protocol.Answer:
    return _protocol.decode(_transport.call(op, _protocol.encode(op, fields), fields))


def _result(op: str, fields: Mapping[str, object]) -> Any:
    answer = _ask(op, fields)
    for diagnostic in answer.warnings:
        warnings.warn(InventoryWarning(diagnostic), stacklevel=3)
    return answer.result
