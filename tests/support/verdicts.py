"""Many verdicts from one run."""

import json
from collections.abc import Sequence
from typing import Any

from support.cli import Calicogen
from support.machine import ROOT

RECORDED = ROOT / "tests" / "recorded" / "felix"
"""Clusters of the lab: each file has the objects, and then probes with what became of them."""

_OPPOSITE = {"allow": "deny", "deny": "allow"}


def as_list(objects: Sequence[Any]) -> str:
    """The text of a `v1` List."""
    return json.dumps({"apiVersion": "v1", "kind": "List", "items": objects})


def verdicts(calicogen: Calicogen, manifests: str, probes: Sequence[Any]) -> list[str]:
    """`allow`, `deny` or `undecided` for each probe, which has `from`, `to`, `port` and a `verdict`."""
    expect = [{key: probe[key] for key in ("from", "to", "port", "verdict")} for probe in probes]
    answer = calicogen.call("validate", inventory=[manifests, {"expect": expect}])
    found = [probe["verdict"] for probe in probes]
    for diagnostic in answer["diagnostics"]:
        if (diagnostic["path"] or "").startswith("expect["):
            index = int(diagnostic["path"].removeprefix("expect[").partition("]")[0])
            outcomes = {
                "expectation-failed": _OPPOSITE[found[index]],
                "expectation-undecided": "undecided",
            }
            assert diagnostic["code"] in outcomes, diagnostic
            found[index] = outcomes[diagnostic["code"]]
    # An input that is refused has its expectations passed over, and that must not look like agreement.
    assert "error" not in answer, answer
    assert all(
        (each["path"] or "").startswith("expect[")
        for each in answer["diagnostics"]
        if each["severity"] == "error"
    ), answer["messages"]
    return found
