"""What real Felix and kube-proxy did with real packets, replayed."""

import ipaddress
import json
from collections import Counter

import pytest

from support import cases
from support.felix import OUTSIDE
from support.verdicts import RECORDED, as_list, verdicts, wrong_sources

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
    ] == [13, 23]
    in_cases = sum(count for name, count in undecided.items() if not name.startswith("lab-"))
    assert in_cases <= sum(len(case["probes"]) for case in CASES) / 100, undecided


def test_the_nodes_range_decides_all_but_what_depends_on_a_pods_node(calicogen):
    [case] = [each for each in CASES if each["name"] == "vxlan-shop-with-host-endpoints-as-in-git"]
    manifests = case["manifests"] + "\n---\ncluster: {node_cidrs: [172.21.0.0/16]}\n"
    answers = zip(case["probes"], verdicts(calicogen, manifests, case["probes"]), strict=True)
    left = [(probe, answer) for probe, answer in answers if answer != probe["verdict"]]
    assert [answer for _, answer in left] == ["undecided"] * 15


@pytest.mark.parametrize(
    "case",
    [case for case in CASES if case["name"].endswith("-native-v3")],
    ids=lambda case: case["name"],
)
def test_there_is_a_warning_where_the_two_ways_into_a_cluster_differ(calicogen, case):
    found = calicogen.diagnostics("-", stdin=case["manifests"])
    assert ("warning", "ambiguous-types") in [(each["severity"], each["code"]) for each in found]


@pytest.mark.parametrize("case", list(recorded()), ids=lambda case: case["name"])
def test_the_last_hop_has_the_source_address_that_arrived(calicogen, case):
    assert wrong_sources(calicogen, case["manifests"], case["probes"]) == []


def row_of(parties, end):
    """The map's name for one end of a probe; None if it has no row."""
    if "/" in end:
        return end if any(party["name"] == end for party in parties) else None
    address = ipaddress.ip_address(end)
    for party in parties:
        nets = (ipaddress.ip_network(net) for net in party["addresses"] if "-" not in net)
        if party["kind"] == ("outside" if end in OUTSIDE else "host") and any(
            address in net for net in nets
        ):
            return party["name"]
    return None


def covers(texts, port):
    """Whether a list such as ["tcp/1-80", "udp"] has a port."""
    protocol, number = port.split("/")
    spans = (
        text.removeprefix(f"{protocol}/").split("-")
        for text in texts
        if text.startswith(f"{protocol}/")
    )
    return bool({"all", protocol} & {*texts}) or any(
        int(span[0]) <= int(number) <= int(span[-1]) for span in spans
    )


@pytest.mark.parametrize("case", list(recorded()), ids=lambda case: case["name"])
def test_the_map_agrees_with_the_packets(calicogen, case):
    result = calicogen.call("map", inventory=case["manifests"])["result"]
    cells = {(each["from"], each["to"]): each for each in result["connections"]}
    compared = 0
    for probe in case["probes"]:
        pair = tuple(row_of(result["parties"], probe[key]) for key in ("from", "to"))
        protocol, number = probe["port"].split("/")
        # The map leaves aside node ports, ICMP replies and what nftables does with the VXLAN port.
        is_left_aside = protocol == "icmp" or int(number) > 30000 or number == "4789"
        if None in pair or pair[0] == pair[1] or is_left_aside:
            continue
        cell = cells.get(pair, {"allowed": [], "undecided": []})
        if not covers(cell["undecided"], probe["port"]):
            assert covers(cell["allowed"], probe["port"]) == (probe["verdict"] == "allow"), probe
            compared += 1
    assert compared > 10
