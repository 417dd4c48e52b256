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
