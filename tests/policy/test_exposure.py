"""`policy exposure`, and maps with many outside ranges."""

import json
from pathlib import Path

import pytest

from support.machine import ROOT
from support.manifests import kubernetes_policy, manifest

MIXED = Path(__file__).parent / "inputs" / "mixed.yml"


def by_workload(entries, key="ports"):
    return {entry["workload"]: entry[key] for entry in entries}


def test_no_policy_is_told_from_a_policy_that_allows_all(calicogen):
    found = json.loads(calicogen("policy", "exposure", MIXED, "-o", "json").stdout)
    reached = by_workload(found["from_internet"])
    assert (reached["a/naked"], reached["a/allowall"], reached["a/public"]) == (
        ["all"],
        ["all"],
        ["tcp/443"],
    )
    assert "a/locked" not in reached
    assert {"tcp/443", "tcp/9100"} < set(reached["host:n1-eth0"])
    assert next(it for it in found["from_internet"] if it["workload"] == "a/mixed")[
        "undecided"
    ] == ["tcp/80"]
    assert by_workload(found["to_internet"])["a/naked"] == ["all"]
    unprotected = by_workload(found["unprotected"], "directions")
    assert (unprotected["a/naked"], unprotected["a/allowall"]) == (
        ["ingress", "egress"],
        ["egress"],
    )
    assert found["host_network"] == ["edge/ingress-nginx", "monitoring/node-exporter-abc"]
    assert calicogen.call("policy_exposure", inventory=MIXED.read_text())["result"] == found
    staged = calicogen.call("policy_exposure", inventory=MIXED.read_text(), staged=True)["result"]
    assert "a/naked" not in by_workload(staged["from_internet"])


def test_private_ranges_and_the_clusters_own_are_not_the_internet(calicogen):
    def only(net, port):
        return {"action": "Allow", "source": {"nets": [net]}, "ports": [port]}

    rules = [
        only("10.0.0.0/8", 1),
        only("203.0.113.0/24", 2),
        only("198.51.100.0/24", 22),
        only("0.0.0.0/0", 443),
    ]
    inventory = {"workloads": {"a/b": {}}, "network_policies": {"a/b": {"ingress": rules}}}
    result = calicogen.call("policy_exposure", inventory=inventory, node_cidrs=["203.0.113.0/24"])[
        "result"
    ]
    limited = [{"ports": ["tcp/22"], "addresses": ["198.51.100.0/24"]}]
    assert result["from_internet"] == [
        {"workload": "a/b", "ports": ["tcp/22", "tcp/443"], "limited": limited}
    ]


@pytest.mark.parametrize(
    ("service", "expected"),
    [
        ({"type": "LoadBalancer"}, True),
        (
            {"type": "NodePort", "ports": [{"port": 80, "targetPort": 8080, "nodePort": 30080}]},
            True,
        ),
        ({"externalIPs": ["192.0.2.80"]}, True),
        ({"type": "LoadBalancer", "externalTrafficPolicy": "Local"}, False),
        ({}, False),
    ],
)
def test_a_service_lets_the_internet_in_under_a_nodes_address(calicogen, service, expected):
    spec = {"selector": {"app": "web"}, "ports": [{"port": 80, "targetPort": 8080}], **service}
    web = manifest("v1", "Service", "web", "a", spec=spec)
    rule = {"action": "Allow", "source": {"nets": ["10.0.0.0/8"]}}
    inventory = {
        "workloads": {"a/web": {"labels": {"app": "web"}}},
        "network_policies": {"a/web": {"ingress": [rule]}},
        "nodes": {f"n{number}": {"address": f"10.1.0.{number}/24"} for number in (1, 2)},
    }
    result = calicogen.call("policy_exposure", inventory=[inventory, web])["result"]
    through = [{"service": "a/web", "ports": ["tcp/8080"]}]
    assert (
        result["from_internet"]
        == [{"workload": "a/web", "ports": ["tcp/8080"], "through_services": through}] * expected
    )


def test_an_input_without_pods_is_not_called_safe(calicogen):
    assert (
        "there are no pods"
        in calicogen("policy", "exposure", "-", stdin="tiers: {a: {order: 1}}", status=2).stderr
    )
    assert (
        "did you mean"
        in calicogen(
            "policy", "exposure", ROOT / "examples/shop.yml", "-n", "shpo", status=2
        ).stderr
    )


def test_more_workloads_than_a_map_holds(calicogen):
    inventory = {"workloads": {f"team/app-{number}": {} for number in range(5001)}}
    assert (
        len(calicogen.call("policy_exposure", inventory=inventory)["result"]["unprotected"]) == 5001
    )


NETS = [f"11.0.{number // 128}.{number % 128 * 2}/32" for number in range(5200)]


def parties(calicogen, policy):
    inventory = [{"workloads": {"a/one": {}, "a/two": {}}}, policy]
    return calicogen.call("map", inventory=inventory)["result"]["parties"]


def test_the_peers_of_one_rule_are_one_row(calicogen):
    rule = {"from": [{"ipBlock": {"cidr": net}} for net in NETS], "ports": [{"port": 80}]}
    assert len(parties(calicogen, kubernetes_policy("p", "a", ingress=[rule]))) == 4


def test_outside_ranges_do_not_count_as_workloads(calicogen):
    # Thirteen lists tell all of the addresses apart.
    lists = [[net for number, net in enumerate(NETS, 1) if number >> bit & 1] for bit in range(13)]
    sets = {f"list-{bit}": {"nets": nets} for bit, nets in enumerate(lists)}
    assert len(parties(calicogen, {"global_network_sets": sets})) == len(NETS) + 3
