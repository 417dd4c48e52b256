"""`bgp map` and the warnings about nodes, offline."""

import json
import sys

import pytest

from bgp import example
from bgp.confd import bgp_map
from bgp.sites import MESH_OFF, NAMED, PODS
from support.cases import documents
from support.machine import ROOT, run

CASES = ROOT / "tests" / "cases" / "nodes"
REFLECTOR = {"labels": {"route-reflector": "true"}, "route_reflector_cluster_id": "244.0.0.1"}
TWO = {"nodes": {"a": {"address": "192.0.2.11/24"}, "b": {"address": "192.0.2.12/24"}}}


def codes(calicogen, *inputs):
    stream = "\n---\n".join(map(json.dumps, inputs))
    return [found["code"] for found in calicogen.diagnostics("-", stdin=stream)]


def test_the_example_is_quiet_and_renders_no_node(calicogen):
    assert codes(calicogen, example.WITH_REFLECTORS) == codes(calicogen, example.WITH_MESH) == []
    rendered = documents(calicogen("render", example.PATH).stdout)
    assert "Node" not in [document["kind"] for document in rendered]


@pytest.mark.parametrize("name", ["mesh-off", "reflectors"])
def test_a_selector_for_reflectors_that_nobody_has_made(calicogen, name):
    (site,) = documents((CASES / f"{name}.yml").read_bytes())
    nodes = {"w1": {"labels": {"rack": "r1"}}, "w2": {"labels": {"rack": "r2"}}}
    assert codes(calicogen, site) == []
    assert codes(calicogen, site | {"nodes": nodes}) == ["no-node-selected"]
    assert codes(calicogen, site | {"nodes": nodes | {"rr1": REFLECTOR}}) == []


@pytest.mark.parametrize(
    ("release", "pool", "felix", "is_missing"),
    [
        ("3.33", {}, {}, True),
        ("3.33", {"vxlan_mode": "Always"}, {}, False),
        ("3.33", {"ipip_mode": "Always"}, {}, False),
        ("3.31", {"ipip_mode": "Always"}, {}, True),
        ("3.33", {}, {"program_cluster_routes": "Enabled"}, False),
        ("3.33", {}, {"wireguard_enabled": True}, False),
    ],
)
def test_no_route_is_missing_that_felix_programs(calicogen, release, pool, felix, is_missing):
    site = TWO | {"bgp_configurations": MESH_OFF, "ip_pools": {"pods": {"cidr": PODS, **pool}}}
    site["felix_configurations"] = {"default": felix}
    both = [{"node": "a", "from": "b"}, {"node": "b", "from": "a"}]
    assert bgp_map(calicogen, site, "--release", release)["missing_routes"] == both * is_missing


@pytest.mark.parametrize(("backend", "count"), [("bird", 2), ("vxlan", 0)])
def test_a_manifest_install_has_sessions_only_with_bird(calicogen, upstream, backend, count):
    manifest = (upstream / "calico-3.33" / "calico.yaml").read_bytes()
    install = [each for each in documents(manifest) if each["kind"] in ("ConfigMap", "DaemonSet")]
    install[0]["data"]["calico_backend"] = backend
    stream = "\n---\n".join(map(json.dumps, [*install, TWO]))
    answer = json.loads(calicogen("bgp", "map", "-", "-o", "json", stdin=stream).stdout)
    assert (len(answer["sessions"]), answer["missing_routes"]) == (count, [])


def test_only_a_node_without_an_outside_peer_lacks_routes(calicogen):
    router = {"node": "a", "peer_ip": "192.0.2.1", "as_number": 64601}
    site = TWO | {"bgp_configurations": MESH_OFF, "bgp_peers": {"router": router}}
    assert bgp_map(calicogen, site) == {
        "sessions": [{"node": "a", "peer": "192.0.2.1", "state": "external"}],
        "missing_routes": [{"node": "b", "from": "a"}],
    }


def test_node_manifests_of_both_kinds_are_known_nodes(calicogen):
    of_kubernetes = example.node("a", annotations={example.CLUSTER_ID: "244.0.0.1"})
    of_calicoctl = example.node("b", labels={"rack": "r1"}) | {
        "apiVersion": "projectcalico.org/v3",
        "spec": {"bgp": {"ipv4Address": "192.0.2.12/24", "asNumber": 65001}},
    }
    peers = {"bgp_peers": {"all": {"node": "a", "peer_selector": {"rack": "r1"}}}}
    stream = "\n---\n".join(map(json.dumps, [of_kubernetes, of_calicoctl, peers]))
    assert "eBGP 64512 to 65001" in calicogen("bgp", "map", "-", stdin=stream).stdout
    (imported,) = documents(calicogen("import", "-", stdin=json.dumps(of_calicoctl)).stdout)
    entry = {"labels": {"rack": "r1"}, "address": "192.0.2.12/24", "as_number": 65001}
    assert imported == {"nodes": {"b": entry}}


def test_the_graph_has_each_session_once(calicogen):
    graph = calicogen("bgp", "map", example.PATH, "-o", "dot").stdout
    edges = [line.strip() for line in graph.splitlines() if "->" in line]
    assert len(edges) == len(set(edges)) == 9 + 2
    assert '"rr1" -> "192.0.2.1" [style=dashed];' in edges


def test_the_op_answers_as_the_command_does(calicogen):
    site = NAMED["one-cluster-id"]
    answer = calicogen.call("bgp_map", inventory=site)
    assert answer["result"] == bgp_map(calicogen, site)
    assert [found["code"] for found in answer["diagnostics"]] == ["missing-routes"]


def test_there_is_no_map_without_nodes(calicogen):
    assert "no nodes" in calicogen("bgp", "map", CASES / "mesh-off.yml", status=2).stderr


@pytest.mark.parametrize("design", ["mesh", "reflectors", "racks"])
def test_the_benchmarks_sites_are_whole_and_their_text_is_short(calicogen, design):
    site = run(sys.executable, ROOT / "tests/tools/make_site.py", design, 200).stdout
    done = calicogen("bgp", "map", "-", stdin=site)
    assert done.stderr == ""
    assert done.stdout.splitlines()[-1].startswith("no route is")
    assert len(done.stdout.splitlines()) < 30
