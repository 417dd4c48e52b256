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


def wrong_sources(calicogen: Calicogen, manifests: str, probes: Sequence[Any]) -> list[Any]:
    """Among the first few packets that arrived: the answers whose last hop has another source address."""
    wrong = []
    for probe in [probe for probe in probes if probe["verdict"] == "allow"][:4]:
        question = {key: probe[key] for key in ("from", "to", "port")}
        trace = calicogen.call("can_reach", inventory=manifests, **question)["result"]
        is_only_way = trace["verdict"] == "allow" and not any(
            "other way" in note for note in trace["notes"]
        )
        if is_only_way and trace["hops"][-1]["source"] != probe["arrives_from"]:
            wrong.append(trace)
    return wrong
