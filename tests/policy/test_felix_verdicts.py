"""What real Felix and kube-proxy did with real packets, replayed."""

import json
from collections import Counter

import pytest

from support import cases
from support.verdicts import RECORDED, as_list, verdicts

CASES = [*cases.load("felix.jsonl"), *cases.load("felix-services.jsonl")]


def recorded():
    for path in sorted(RECORDED.glob("*.jsonl")):
        lines = [json.loads(line) for line in path.read_text().splitlines()]
        objects, probes = (
            [each for each in lines if ("kind" in each) == way] for way in (True, False)
        )
        yield {"name": f"lab-{path.stem}", "manifests": as_list(objects), "probes": probes}


@pytest.fixture(scope="module")
def answered(calicogen):
    """Each probe, with its case's name and our answer."""
    return [
        (case["name"], probe, answer)
        for case in [*CASES, *recorded()]
        for probe, answer in zip(
            case["probes"], verdicts(calicogen, case["manifests"], case["probes"]), strict=True
        )
    ]


def test_no_verdict_is_wrong(answered):
    assert [each for each in answered if each[2] not in (each[1]["verdict"], "undecided")] == []


def test_few_verdicts_are_undecided(answered):
    undecided = Counter(name for name, _, answer in answered if answer == "undecided")
    # These have no nodes, and only probes that are hard to decide. In most, the node is what decides.
    assert [
        undecided.pop(f"vxlan-shop{kind}-as-in-git") for kind in ("", "-with-host-endpoints")
    ] == [13, 15]
    in_cases = sum(count for name, count in undecided.items() if not name.startswith("lab-"))
    assert in_cases <= sum(len(case["probes"]) for case in CASES) / 100, undecided


@pytest.mark.parametrize(
    "case",
    [case for case in CASES if case["name"].endswith("-native-v3")],
    ids=lambda case: case["name"],
)
def test_there_is_a_warning_where_the_two_ways_into_a_cluster_differ(calicogen, case):
    found = calicogen.diagnostics("-", stdin=case["manifests"])
    assert ("warning", "ambiguous-types") in [(each["severity"], each["code"]) for each in found]
