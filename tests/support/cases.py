"""The recorded cases in tests/cases, for `pytest.mark.parametrize`."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from support.machine import ROOT

CASES = ROOT / "tests" / "cases"


@dataclass(frozen=True)
class RenderCase:
    """An inventory, with either `documents` (by output key) or `error` in `expected`."""

    name: str
    path: Path
    expected: dict[str, Any]

    def __str__(self) -> str:
        return self.name


def render_cases() -> list[RenderCase]:
    """Every case in tests/cases/render."""
    return [
        RenderCase(path.stem, path, json.loads(path.with_suffix(".expected.json").read_bytes()))
        for path in sorted((CASES / "render").glob("*.yml"))
    ]


def findings(diagnostics: list[dict[str, Any]]) -> list[tuple[str, str, str]]:
    """What every door must agree on: each finding's severity, layer and place.

    Not its code: where text is wanted, `true` is a wrong word in a file and a wrong type in data.
    """
    return sorted((found["severity"], found["layer"], found["path"] or "") for found in diagnostics)


def load(name: str) -> Any:
    """A .json file of cases, or the list of the lines of a .jsonl file."""
    data = (CASES / name).read_bytes()
    if name.endswith(".jsonl"):
        return [json.loads(line) for line in data.splitlines()]
    return json.loads(data)


class _Loader(yaml.CSafeLoader):
    """Calico's CRDs hold a bare `=`, which PyYAML has a tag for but no constructor."""


_Loader.add_constructor("tag:yaml.org,2002:value", lambda _, node: node.value)


def documents(text: str | bytes) -> list[Any]:
    """The documents of a YAML stream, less the empty ones."""
    return [document for document in yaml.load_all(text, _Loader) if document is not None]
