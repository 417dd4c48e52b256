"""The source reads Calico's objects by field name, and a name that no release has would read as absent."""

import json
import re
from collections import defaultdict
from functools import cache
from itertools import pairwise
from pathlib import Path

import pytest

from support.machine import ROOT

FOLDERS = ["core/src/calico", "core/src/checks", "policy/src", "cluster/src"]
# These name no field of a Calico object: Go's syntax, Calico Enterprise, kubeconfigs, any workload's
# fields, Whisker's flows, and what calicogen writes.
LEFT_OUT = re.compile(
    r"/tests\.rs|calico/(go/|enterprise)|cluster/src/(client|install/local)/|policy/src/(flows|map|render|schema)"
)
ACCESSORS = "get|dig|field|overlaid|text_or|default|setting|path|lookup|felix_setting"
SPELLINGS = [
    # The argument of an accessor, or an index.
    rf'(?:\b(?:{ACCESSORS})\((?:[\w&.]+, )?|[\w)\]]\[)"([\w.]+)"',
    # Wherever it stands: a name in camel case, a path through a list, a path or a pointer into `spec`.
    r'"((?=[^"]*(?:[a-z0-9][A-Z]|\[\]))[a-z*][\w.\[\]*/]*|/?spec[./][\w./\[\]]+)"',
    # A JSON pointer.
    r'(?:\b|_)(?:at|make|fill|remove|set_entry)\("((?:/\w+)+)"',
]
# What is under these depends on the kind, and Kubernetes' own kinds have them too.
ANY_KINDS = {"spec", "metadata", "status", "template", "selector", "ports", "subject"}


@cache
def fields() -> dict[str, set[str]]:
    """Each field of any kind in any release, with the fields directly under it."""
    found: dict[str, set[str]] = defaultdict(set)

    def visit(name: str, schema: dict) -> None:
        found[name].update(schema.get("properties", {}))
        for key, inner in schema.get("properties", {}).items():
            visit(key, inner)
        for keyword in ("items", "additionalProperties"):
            if isinstance(schema.get(keyword), dict):
                visit(name, schema[keyword])

    for path in (ROOT / "schemas").glob("*/*.json"):
        visit("", json.loads(path.read_text()))
    return dict(found)


@cache
def other_names() -> set[str]:
    text = (Path(__file__).parent / "other_fields.txt").read_text()
    return set(re.sub("#.*", "", text).split())


def unknown_fields(source: str) -> set[str]:
    """The names that no schema has, and as `parent.name` those that none has in that place."""
    source = source.split("#[cfg(test)]\nmod tests {")[0]
    unknown = set()
    for path in (path for spelling in SPELLINGS for path in re.findall(spelling, source)):
        names = re.findall(r"[A-Za-z]\w*|\*", path)
        if path in other_names():
            continue
        for parent, name in pairwise(["", *names]):
            if name == "*" or name in other_names():
                continue
            if name not in fields():
                unknown.add(name)
            elif (
                parent and parent not in ANY_KINDS and name not in (fields().get(parent) or {name})
            ):
                unknown.add(f"{parent}.{name}")
    return unknown


def test_every_field_that_the_source_names_exists():
    paths = [path for folder in FOLDERS for path in (ROOT / "crates" / folder).rglob("*.rs")]
    assert len(paths) > 100
    found = {
        str(path.relative_to(ROOT)): unknown
        for path in paths
        if not LEFT_OUT.search(str(path)) and (unknown := unknown_fields(path.read_text()))
    }
    assert not found, "misspelt, or of a kind without a schema and missing from other_fields.txt"


@pytest.mark.parametrize(
    ("source", "unknown"),
    [
        ('spec.get("selektor")', "selektor"),
        ('spec.dig("calicoNetwork.ipPols")', "ipPols"),
        ('spec.dig("calicoNetwork.cni")', "calicoNetwork.cni"),
        ('pool["spec"]["cdir"]', "cdir"),
        ('object.list_at("/spec/filtres")', "filtres"),
        ('match key { "notNetz" => {} }', "notNetz"),
        ('resource.texts(&["communities[].nmae"])', "nmae"),
    ],
)
def test_a_misspelling_is_found(source, unknown):
    assert unknown_fields(source) == {unknown}
