"""Requests and answers of calicogen's JSON protocol.

The wheel ships this file too, through a link, so it imports only the standard library. The file
is in the collection because a link there would dangle after ansible-galaxy installs from git.
"""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

PROTOCOL = 1
# Above the library's own limit, which reports most deep values. This one stops a cycle.
MAX_DEPTH = 160
# What a converter returns for a value that is to be left out of its dict or list.
OMIT = object()
# The library's code for a value that it cannot take, so that `calicogen explain` knows it.
_CODE = "invalid-value"
# The library's paths start inside these fields. A path into any other starts with the field's name.
_DOCUMENTS = ("inventory", "spec")
# In these fields one string stands for a list of it.
_LISTS = ("ignore", "secrets", "allow")

_FIELDS = (
    *("severity", "code", "layer", "message", "help"),
    *("resource", "path", "file", "line", "column"),
)


class Diagnostic(dict[str, Any]):
    """One finding: the dict that `calicogen validate -o json` prints, with its keys as attributes.

    Fields that do not apply are None. `str()` gives the finding as it is shown to people.
    """

    severity: str
    code: str
    layer: str
    message: str
    help: str | None
    resource: str | None
    path: str | None
    file: str | None
    line: int | None
    column: int | None
    #: Other places that take part, each with `message`, `path`, `file`, `line` and `column`. The
    #: dict has this key only if there are any.
    labels: list[dict[str, Any]]

    def __init__(self, fields: Mapping[str, Any], text: str) -> None:
        super().__init__({name: fields.get(name) for name in _FIELDS})
        self.labels = fields.get("labels", [])
        if self.labels:
            self["labels"] = self.labels
        self.__dict__.update(self)
        self._text = text

    def __str__(self) -> str:
        return self._text


class Error(Exception):
    """calicogen could not run, or could not finish. The base of every error raised here."""

    #: What a run against a cluster wrote before it stopped, if anything.
    result: Any = None
    #: Every finding up to then, warnings included.
    diagnostics: list[Diagnostic]

    def __init__(self, *args: object) -> None:
        super().__init__(*args)
        self.diagnostics = []


class InvalidInventory(Error):
    """The inventory has at least one error. `diagnostics` has every finding, warnings included."""

    def __init__(self, diagnostics: list[Diagnostic]) -> None:
        super().__init__(diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n".join(str(found) for found in self.diagnostics if found.severity == "error")


@dataclass(frozen=True)
class Answer:
    """The library's reply to a request that it found no error in."""

    result: Any
    warnings: list[Diagnostic]


def encode(op: str, fields: Mapping[str, object]) -> str:
    """The text of a request."""
    return json.dumps({**plain(fields), "protocol": PROTOCOL, "op": op})


def plain(
    fields: Mapping[str, object], convert: Callable[[object], object] | None = None
) -> dict[str, Any]:
    """A request's fields in the types that JSON has, less those that are None.

    Raises InvalidInventory for any other type: `json.dumps` would silently quote a number used as
    a key, and name no place for the rest. `convert` sees every value first, and may
    replace it.
    """
    copier = _Copier(convert)
    copies = {name: copier.field(name, value) for name, value in fields.items()}
    if copier.faults:
        raise InvalidInventory(copier.faults)
    return {name: copy for name, copy in copies.items() if copy is not None and copy is not OMIT}


def decode(text: str) -> Answer:
    """Read an answer. Raises InvalidInventory for errors in the input, and Error for the rest."""
    try:
        answer = json.loads(text)
    except ValueError:
        # The parser's error holds the text, which may hold a secret.
        raise Error("calicogen did not answer in JSON") from None
    if not isinstance(answer, dict) or answer.get("protocol") != PROTOCOL:
        raise Error(f"this calicogen does not speak protocol {PROTOCOL}")

    findings = zip(answer["diagnostics"], answer["messages"])
    diagnostics = [Diagnostic(fields, message) for fields, message in findings]
    if answer["ok"]:
        return Answer(answer["result"], diagnostics)
    error = Error(answer["error"]) if "error" in answer else InvalidInventory(diagnostics)
    error.result, error.diagnostics = answer["result"], diagnostics
    raise error


class _Copier:
    """Copies a value, and notes a fault with its path for each part that JSON lacks."""

    def __init__(self, convert: Callable[[object], object] | None) -> None:
        self.faults: list[Diagnostic] = []
        self._convert = convert
        self._path: list[str] = []

    def field(self, name: str, value: object) -> object:
        self._path = [] if name in _DOCUMENTS else [name]
        copy = self._copy(value)
        return [copy] if name in _LISTS and isinstance(copy, str) else copy

    def _copy(self, value: object) -> object:
        if self._convert:
            value = self._convert(value)
        if isinstance(value, str):
            return self._text(value)
        if value is None or value is OMIT or isinstance(value, int):
            return value
        if isinstance(value, Mapping):
            return self._mapping(value)
        if isinstance(value, (list, tuple)):
            items = (self._child(f"[{index}]", item) for index, item in enumerate(value))
            return [item for item in items if item is not OMIT]
        if not isinstance(value, float):
            message = f"a value of type {_type_name(value)} has no form in a manifest"
            self._refuse(message, "write it as a string, in quotes")
        elif not math.isfinite(value):
            self._refuse(f"{value} is not a finite number")
        return value

    def _mapping(self, mapping: Mapping[object, object]) -> dict[str, object]:
        copy = {}
        for key, value in mapping.items():
            if not isinstance(key, str):
                self._refuse(f"the key {key} is not a string", "put it in quotes")
            elif (item := self._child(f".{key}", value)) is not OMIT:
                copy[self._text(key)] = item
        return copy

    def _child(self, step: str, value: object) -> object:
        if len(self._path) >= MAX_DEPTH:
            # Raise at once: following every branch of a cycle could take exponential time.
            del self._path[3:]
            self._refuse("this value nests too deeply, or contains itself")
            raise InvalidInventory(self.faults)
        self._path.append(step)
        copy = self._copy(value)
        self._path.pop()
        return copy

    def _text(self, text: str) -> str:
        try:
            text.encode()
        except UnicodeEncodeError:
            self._refuse("this string is not valid Unicode")
        return text

    def _refuse(self, message: str, fix: str | None = None) -> None:
        path = "".join(self._path).removeprefix(".") or None
        fields = {"severity": "error", "code": _CODE, "layer": "input", "message": message}
        place, advice = f"{path}: " if path else "", f"; {fix}" if fix else ""
        text = f"{place}{message}{advice} [{_CODE}]"
        self.faults.append(Diagnostic({**fields, "help": fix, "path": path}, text))


def _type_name(value: object) -> str:
    """The name of the nearest public class: Ansible wraps a date in a private subclass."""
    return next(cls.__name__ for cls in type(value).__mro__ if not cls.__name__.startswith("_"))
