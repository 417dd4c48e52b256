"""Verdicts against real packets through real Felix and kube-proxy, on seeded random clusters."""

import json
import os
from collections import Counter

import pytest

from lab.random_clusters import RandomCluster
from support import felix
from support.verdicts import RECORDED, as_list, verdicts, wrong_sources

FIRST, _, END = os.environ.get("CALICOGEN_LAB_CLUSTERS", "0-10").partition("-")
PROBES = 500
# How many probes of each cluster are recorded.
KEPT = 150


@pytest.fixture(scope="module")
def tally():
    counts = Counter()
    yield counts
    print(f"\nprobes: {dict(counts)}")


def has_arrived(probe, arrival):
    """A packet for a Service counts only at a backend, not at the node that failed to translate it."""
    dialled = (probe.packet.destination, probe.packet.port)
    return bool(arrival) and not (
        probe.is_to_service and (arrival.destination, arrival.port) == dialled
    )


def record(seed, objects, probes):
    if os.environ.get("CALICOGEN_LAB_RECORD"):
        RECORDED.mkdir(parents=True, exist_ok=True)
        lines = [
            json.dumps(each, separators=(",", ":")) + "\n" for each in (*objects, *probes[:KEPT])
        ]
        (RECORDED / f"{seed}.jsonl").write_text("".join(lines))


@pytest.mark.parametrize("seed", range(int(FIRST), int(END)))
def test_no_verdict_is_wrong(calicogen, server, tally, seed):
    cluster = RandomCluster(seed)
    probes = cluster.probes(PROBES)
    with felix.running(server, cluster.objects, cluster.dataplane) as running:
        arrivals = running.send([probe.packet for probe in probes])
    seen = []
    for probe, arrival in zip(probes, arrivals, strict=True):
        seen.append({"from": probe.source, "to": probe.destination, "port": probe.packet.port})
        if has_arrived(probe, arrival):
            seen[-1] |= {"verdict": "allow", "arrives_from": arrival.source}
        else:
            seen[-1] |= {"verdict": "deny"}
    record(seed, cluster.objects, seen)
    (server.folder / f"cluster-{seed}.json").write_text(as_list(cluster.objects))
    (server.folder / f"probes-{seed}.json").write_text(json.dumps(seen))

    answers = verdicts(calicogen, as_list(cluster.objects), seen)
    pairs = list(zip(seen, answers, strict=True))
    wrong = [probe for probe, answer in pairs if answer not in (probe["verdict"], "undecided")]
    tally.update([*answers, *["wrong"] * len(wrong)])
    assert wrong == []
    assert {probe["verdict"] for probe in seen} == {"allow", "deny"}

    assert wrong_sources(calicogen, as_list(cluster.objects), seen) == []
