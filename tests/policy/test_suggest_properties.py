"""On seeded random clusters, a suggestion allows every flow that got through, and no other connection.

CALICOGEN_FLOW_SEEDS raises the number of clusters.
"""

import os
import random
from dataclasses import dataclass, field

import pytest

from whisker import PRIVATE, PUBLIC, End, end, flow

KEYS = ["app", "app.kubernetes.io/name", "component", "tier", "team"]
PORTS = [
    "tcp/80",
    "tcp/81",
    "tcp/82",
    "tcp/443",
    "udp/80",
    "udp/53",
    "tcp/65535",
    "tcp/1",
    "icmp/2048",
]


@dataclass
class Party:
    """`target` is what `expect` calls it; `ends` are the ways in which flows may show it."""

    target: str
    ends: list[End]
    # Parties with the same stable labels in one namespace cannot be told apart.
    kind: object
    is_pod: bool = False


@dataclass
class Cluster:
    parties: list[Party] = field(default_factory=list)
    workloads: dict = field(default_factory=dict)

    def add_workload(self, chance, namespace, name):
        labels = {key: chance.choice("abc") for key in chance.sample(KEYS, chance.randrange(4))}
        revisions = ["".join(chance.choices("bcdf2456", k=9)) + "7" for _ in range(2)]
        shapes = [
            [(f"{name}-{it}-*", {"pod-template-hash": it, "version": it[:2]}) for it in revisions],
            [(f"{name}-*", {"statefulset.kubernetes.io/pod-name": f"{name}-{it}"}) for it in "01"],
            [(f"{name}-2901234{it}-*", {"job-name": f"{name}-2901234{it}"}) for it in "01"],
            [(name, {})],
        ]
        added_by_calico = {
            "projectcalico.org/namespace": namespace,
            "projectcalico.org/orchestrator": "k8s",
        }
        ends = [
            end(reported, namespace, labels | own | added)
            for reported, own in chance.choice(shapes)
            for added in ({}, added_by_calico)
        ]
        self.workloads[f"{namespace}/{name}"] = {"labels": labels}
        self.parties.append(
            Party(f"{namespace}/{name}", ends, (namespace, *sorted(labels.items())), True)
        )


def make_cluster(chance):
    cluster = Cluster()
    for namespace in ["shop", "ops", "edge"][: chance.randint(1, 3)]:
        for number in range(chance.randint(2, 7)):
            cluster.add_workload(chance, namespace, f"w{number}")
    partner = end("partner", "-", {"name": "partner", "role": "payments"})
    for target, reported in [
        ("203.0.113.9", PUBLIC),
        ("192.168.7.7", PRIVATE),
        ("198.51.100.20", partner),
    ]:
        cluster.parties.append(Party(target, [reported], target))
    return cluster


def reports(chance, source, destination, port, outcome):
    """What the Felix at either end says of a connection that passed, or was denied on egress or on ingress."""
    said = []
    if source.is_pod:
        said.append(("Src", "Deny" if outcome == "egress" else "Allow"))
    if destination.is_pod and outcome != "egress":
        said.append(("Dst", "Deny" if outcome == "ingress" else "Allow"))
    return [
        flow(
            chance.choice(source.ends),
            chance.choice(destination.ends),
            port,
            reporter=reporter,
            action=action,
        )
        for reporter, action in said
    ]


@pytest.mark.parametrize("seed", range(int(os.environ.get("CALICOGEN_FLOW_SEEDS", "20"))))
def test_a_suggestion_allows_the_flows_and_no_more(calicogen, seed):
    chance = random.Random(seed)
    cluster = make_cluster(chance)
    pairs = [(a, b) for a in cluster.parties for b in cluster.parties if a.is_pod or b.is_pod]
    connections = [(*pair, port) for pair in pairs for port in PORTS]
    chance.shuffle(connections)
    cut = chance.randint(5, 60)
    passed, denied = connections[:cut], connections[cut : cut + 10]
    flows = [one for it in passed for one in reports(chance, *it, "passed")]
    for source, destination, port in denied:
        places = ["egress"] * source.is_pod + ["ingress"] * destination.is_pod
        flows += reports(chance, source, destination, port, chance.choice(places))
    sets = {"partner": {"labels": {"role": "payments"}, "nets": ["198.51.100.16/28"]}}
    known = {"workloads": cluster.workloads, "global_network_sets": sets}
    given = {"inventory": known} if seed % 2 else {}

    def suggest(flows):
        return calicogen.call("policy_suggest", flows=flows, enforce=True, **given)["result"]

    suggestion = suggest(flows)
    assert suggest(chance.sample(flows, len(flows))) == suggestion
    policies = suggestion["inventory"]
    assert calicogen.call("validate", inventory=policies)["diagnostics"] == []
    for shared in ({}, {"inventory": known}):
        difference = calicogen.call("policy_diff", flows=flows, after=policies, **shared)
        assert difference["result"] == {"changes": []}

    # Without the input, a workload that no flow shows may be selected with another.
    seen = {party.target for it in passed + denied for party in it[:2]}
    covered = {party.kind[0] for it in passed for party in it[:2] if party.is_pod}
    allowed = {(a.kind, b.kind, port) for a, b, port in passed}

    def must_be_denied(a, b, port):
        # The partner's addresses are public ones.
        kinds = [
            [party.kind, *["203.0.113.9"] * (party.kind == "198.51.100.20")] for party in (a, b)
        ]
        return (
            not any(
                (source, destination, port) in allowed
                for source in kinds[0]
                for destination in kinds[1]
            )
            and any(party.is_pod and party.kind[0] in covered for party in (a, b))
            and (given or all(party.target in seen or not party.is_pod for party in (a, b)))
        )

    others = [it for it in connections[cut:] if must_be_denied(*it)][:300]
    assert others
    expect = [
        {"from": a.target, "to": b.target, "port": port.replace("/2048", "/8"), "verdict": verdict}
        for verdict, some in [("allow", passed), ("deny", others)]
        for a, b, port in some
    ]
    assert (
        calicogen.call("validate", inventory=[known, policies, {"expect": expect}])["messages"]
        == []
    )
