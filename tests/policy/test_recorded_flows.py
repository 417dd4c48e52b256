"""Replays tests/lab/test_flows.py: real flows, the policies that Felix enforced, and what became of real packets."""

import pytest

from support.machine import ROOT
from support.verdicts import verdicts

RECORDED = ROOT / "tests" / "recorded" / "flows"
FLOWS, CLUSTER = RECORDED / "whisker.json", RECORDED / "cluster.json"


def suggest(calicogen, *inputs):
    return calicogen("policy", "suggest", *inputs, "--flows", FLOWS, "--enforce").stdout


def test_the_suggestion_is_the_one_that_felix_enforced(calicogen):
    assert suggest(calicogen) == (RECORDED / "suggested.yml").read_text()


@pytest.mark.parametrize("inputs", [[], [CLUSTER]], ids=["flows-alone", "with-the-cluster"])
def test_the_traffic_passes_and_no_other(calicogen, inputs):
    suggested = suggest(calicogen, *inputs)
    assert calicogen.diagnostics("-", stdin=suggested) == []
    lines = (RECORDED / "verdicts.txt").read_text().splitlines()
    probes = [
        dict(zip(("from", "to", "port", "verdict"), line.split(), strict=True)) for line in lines
    ]
    answers = verdicts(calicogen, f"{CLUSTER.read_text()}---\n{suggested}", probes)
    assert [
        probe for probe, answer in zip(probes, answers, strict=True) if answer != probe["verdict"]
    ] == []
    done = calicogen("policy", "diff", *inputs, "--flows", FLOWS, "--after", "-", stdin=suggested)
    assert done.stdout == ""


@pytest.mark.parametrize("inputs", [[], [CLUSTER]], ids=["flows-alone", "with-the-cluster"])
def test_a_wrong_port_breaks_real_connections_the_busiest_first(calicogen, inputs):
    changed = suggest(calicogen).replace("5432", "5433")
    arguments = ["policy", "diff", *inputs, "--flows", FLOWS, "--after", "-"]
    lines = calicogen(*arguments, stdin=changed, status=1).stdout.splitlines()
    assert [line.partition(" (")[0] for line in lines[::2]] == [
        f"- closed shop/{source} -> shop/db: tcp/5432" for source in ("api", "backup", "db")
    ]
