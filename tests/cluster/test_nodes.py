"""The inventory's `nodes` on a cluster, and the guard `bgp-topology`."""

import copy
import json
import re

import pytest

from bgp import example
from bgp.example import ADDRESS, ADDRESSES, AS_NUMBER, CLUSTER_ID, marks, node
from cluster.live_objects import emptied_afterwards
from cluster.site_under_test import EXAMPLE, V3
from support import snapshot
from support.cases import documents
from support.machine import ROOT
from support.manual import example as shown
from support.proxy import refusal

CASES = ROOT / "tests" / "cases" / "nodes"
GUARD = "guard-bgp-topology"
POOL = {"name": "site", "ip_pools": {"pods": {"cidr": "10.48.0.0/16"}}}
(REFLECTORS,) = documents(shown("docs/nodes.md", "yaml", "  reflectors: {peer_selector"))
MESH_OFF = {"bgp_configurations": REFLECTORS["bgp_configurations"]}


@pytest.fixture
def site(only_crds, request):
    """A cluster with the example's six nodes, whose addresses calico-node has detected."""
    for site in emptied_afterwards(only_crds(getattr(request, "param", "native"))):
        example.join(site.server)
        yield site
        site.server.request("DELETE", site.server.path("v1", "Node")).json()


@pytest.fixture
def proxied(site, proxy_for):
    return proxy_for(site)


def everything(site):
    return {name: marks(site.server, name) for name in ADDRESSES}


def bgp_map(site, inventory=None):
    inputs = {"stdin": json.dumps(inventory)} if inventory else {}
    flags = ("-o", "json", "--kubeconfig", site.server.kubeconfig)
    return json.loads(site.calicogen("bgp", "map", *["-"] * len(inputs), *flags, **inputs).stdout)


def test_sets_its_fields_and_takes_back_only_those(site):
    site.server.patch(node("w3"), {"metadata": {"labels": {"rack": "r2"}}}, "kubectl-label")
    site.server.patch(node("w4"), {"metadata": {"labels": {"rack": "r2"}}}, "kubectl-label")
    before, owner = everything(site), {"calicogen/inventory": "site"}
    nodes = {
        "w1": {"labels": {"rack": "r1"}, "address": [ADDRESSES["w1"], "2001:db8::12/64"]},
        "w4": {"labels": {"rack": "r2"}, "as_number": 65004},
        "rack-2": {"selector": {"rack": "r2"}, "as_number": 65002},
    }
    inventory = {"name": "site", "nodes": nodes, "allow": ["bgp-topology"]}

    assert f"+    {AS_NUMBER}: " in site.run("diff", inventory, status=1).stdout
    assert everything(site) == before
    assert set(site.changes("apply", inventory)) == {"Node/w1", "Node/w3", "Node/w4"}
    ipv6 = {"projectcalico.org/IPv6Address": "2001:db8::12/64"}
    assert everything(site) == before | {
        "w1": before["w1"] | owner | {"rack": "r1"} | ipv6,
        "w3": before["w3"] | owner | {AS_NUMBER: "65002"},
        "w4": before["w4"] | owner | {AS_NUMBER: "65004"},
    }
    versions = snapshot.versions(site.server, ("v1", "Node"))
    assert site.changes("apply", inventory, "--prune") == {}
    assert snapshot.versions(site.server, ("v1", "Node")) == versions

    inventory["nodes"] = {"w1": {}, "w4": {"as_number": 65004}}
    site.run("apply", inventory, "--prune")
    assert everything(site) == before | {
        "w1": before["w1"] | owner,
        "w4": before["w4"] | owner | {AS_NUMBER: "65004"},
    }
    site.run("apply", inventory, "--absent")
    assert everything(site) == before


def test_an_unknown_name_stops_the_run_and_no_node_is_made(site):
    inventory = {"nodes": {"w1": {"labels": {"rack": "r1"}}, "rr11": {"labels": {"rack": "r1"}}}}
    assert "`rr1`" in site.assert_refused("apply", inventory, "node-not-joined")
    assert "rack" not in marks(site.server, "w1")
    lenient = inventory | {"checks": {"node-not-joined": "warning"}}
    assert list(site.changes("apply", lenient)) == ["Node/w1"]
    assert site.server.get("v1", "Node", "rr11") is None
    flags = ("-", "--kubeconfig", site.server.kubeconfig)
    mapped = site.calicogen("bgp", "map", *flags, stdin=json.dumps(inventory))
    assert "the map leaves out `rr11`" in mapped.stderr


def test_a_node_has_one_inventory(site):
    site.run("apply", {"name": "one", "nodes": {"w1": {"labels": {"a": "b"}}}})
    other = {"name": "other", "nodes": {"w1": {"labels": {"c": "d"}}}}
    site.assert_refused("apply", other, "guard-takeover")


def test_a_node_that_changes_before_its_write_costs_no_second_plan(proxied):
    site, proxy = proxied
    writes = []

    def report_first(request):
        if request.writes and request.name == "w1":
            writes.append(request)
            site.server.patch(node("w1"), {"metadata": {"labels": {"seen": str(len(writes))}}})

    proxy.intercept = report_first
    site.run("apply", {"nodes": {"w1": {"labels": {"rack": "r1"}}}})
    assert len(writes) == 1
    assert marks(site.server, "w1").items() >= {"rack": "r1", "seen": "1"}.items()


def test_a_node_that_leaves_before_its_write_is_not_made_again(proxied):
    site, proxy = proxied

    def leave_first(request):
        if request.writes and request.name == "w1":
            site.server.delete(node("w1"))

    proxy.intercept = leave_first
    site.assert_refused("apply", {"nodes": {"w1": {"labels": {"a": "b"}}}}, "node-not-joined")
    assert site.server.get("v1", "Node", "w1") is None


def test_an_address_that_autodetection_would_replace(site):
    def said(address):
        return site.run("apply", {"nodes": {"w1": {"address": address}}}, "--dry-run").stderr

    assert "[address-detected]" in said("192.0.2.99/24")
    assert said(ADDRESSES["w1"]) == ""


def test_a_rollback_leaves_what_others_did_to_the_node(site, tmp_path):
    first = {"name": "site", "nodes": {"w1": {"labels": {"rack": "r1"}}}}
    second = {"name": "site", "nodes": {name: {"labels": {"rack": "r2"}} for name in ("w1", "w2")}}
    untouched = everything(site)
    site.run("apply", first)
    before = everything(site)
    site.run("apply", second, "--backup", tmp_path / "backup")
    for name in ("w1", "w2"):
        since = {
            "metadata": {"labels": {"a": "b"}},
            "spec": {"unschedulable": True, "taints": None},
        }
        site.server.patch(node(name), since, "kubectl")
        before[name]["a"] = untouched[name]["a"] = "b"

    site.run("rollback", tmp_path / "backup")
    assert everything(site) == before
    restored = site.server.get("v1", "Node", "w1")
    assert restored["spec"] == {"unschedulable": True}
    assert "kubectl" in [entry["manager"] for entry in restored["metadata"]["managedFields"]]
    assert site.changes("apply", first, "--prune") == {}

    site.run("apply", second, "--backup", tmp_path / "backup")
    site.server.patch(node("w2"), {"metadata": {"labels": {"rack": "r3"}}}, "kubectl")
    site.assert_refused("rollback", tmp_path / "backup", "changed-since-backup")
    site.run("apply", first, "--absent")
    assert everything(site) == untouched | {"w2": untouched["w2"] | {"rack": "r3"}}


def test_a_rollback_leaves_what_others_did_during_the_run(site, proxied, tmp_path):
    through_proxy, proxy = proxied
    before = marks(site.server, "w1")

    def cordon_first(request):
        if request.writes and request.name == "w1":
            patch = {"metadata": {"labels": {"a": "b"}}, "spec": {"unschedulable": True}}
            site.server.patch(node("w1"), patch, "kubectl")

    proxy.intercept = cordon_first
    inventory = {"name": "site", "nodes": {"w1": {"labels": {"rack": "r1"}}}}
    through_proxy.run("apply", inventory, "--backup", tmp_path / "backup")
    site.run("rollback", tmp_path / "backup")
    assert marks(site.server, "w1") == before | {"a": "b"}
    assert site.server.get("v1", "Node", "w1")["spec"]["unschedulable"]


def test_takes_back_a_value_that_has_replaced_the_only_one_of_its_map(site):
    site.server.create(node("w9", labels={"rack": "r1"}, annotations={AS_NUMBER: "65001"})).json()
    entry = {"labels": {"rack": "r2"}, "as_number": 64512}
    inventory = {"name": "site", "nodes": {"w9": entry}}
    site.run("apply", inventory)
    site.run("apply", inventory, "--absent")
    assert marks(site.server, "w9") == {}


def test_import_gives_what_people_have_set(site):
    site.run("apply", POOL | REFLECTORS)
    by_hand = {"annotations": {AS_NUMBER: "64512", ADDRESS: "192.0.2.99/24"}}
    by_hand["labels"] = {"role": "worker", "team": "shop"}
    site.server.patch(node("w1"), {"metadata": by_hand}, "kubectl-annotate")

    (imported,) = documents(site.run("import", None, "--live").stdout)
    reflector = {"labels": {"role": "reflector"}, "route_reflector_cluster_id": "244.0.0.1"}
    assert imported["nodes"] == {
        "rr1": reflector,
        "rr2": reflector,
        "w1": {"labels": {"role": "worker"}, "address": "192.0.2.99/24", "as_number": 64512},
    }
    changes = site.changes("apply", {"name": "site", "nodes": imported["nodes"]})
    assert list(changes) == ["Node/w1"]


def test_applies_calicoctls_manifest(site):
    inherited = {"kubernetes.io/hostname": "w1"}
    metadata = {"name": "w1", "labels": {"rack": "r1"} | inherited}
    metadata["annotations"] = {"projectcalico.org/kube-labels": json.dumps(inherited)}
    spec = {"bgp": {"ipv4Address": ADDRESSES["w1"], "asNumber": 64512}}
    before = marks(site.server, "w1")
    done = site.run("apply", {"apiVersion": V3, "kind": "Node", "metadata": metadata, "spec": spec})
    assert done.stderr == ""
    assert marks(site.server, "w1") == before | {"rack": "r1", AS_NUMBER: "64512"}


@pytest.mark.parametrize("site", ["native", "storage"], indirect=True)
def test_every_write_of_the_move_to_reflectors_and_back_keeps_every_route(site, proxied, tmp_path):
    through_proxy, proxy = proxied
    site.run("apply", POOL)
    mesh, before, missing = bgp_map(site), everything(site), []
    assert len(mesh["sessions"]) == 6 * 5

    def look_first(request):
        if request.writes and not request.name.startswith("calicogen-index"):
            missing.append((request.name, bgp_map(site)["missing_routes"]))

    proxy.intercept = look_first
    foreseen = bgp_map(site, REFLECTORS)
    done = through_proxy.run("apply", POOL | REFLECTORS, "--backup", tmp_path / "backup")
    assert done.stderr == ""
    assert bgp_map(site) == foreseen
    assert (len(foreseen["sessions"]), foreseen["missing_routes"]) == (2 * (2 * 4 + 1), [])
    assert marks(site.server, "rr1")[CLUSTER_ID] == "244.0.0.1"

    through_proxy.run("rollback", tmp_path / "backup")
    assert (bgp_map(site), everything(site)) == (mesh, before)
    through_proxy.run("apply", POOL | REFLECTORS)
    through_proxy.run("apply", POOL, "--prune")
    assert (bgp_map(site), everything(site)) == (mesh, before)
    # Each of the four runs writes the two reflectors, their BGPPeer and the BGPConfiguration once.
    written = ["rr1", "rr2", "reflectors", "default"] * 4
    assert sorted(missing) == [(name, []) for name in sorted(written)]


def test_the_move_can_be_made_in_steps(site):
    labelled = {name: REFLECTORS["nodes"][name] for name in ("rr1", "rr2")}
    inventory = dict(POOL)
    for step in ({"nodes": labelled}, {"bgp_peers": REFLECTORS["bgp_peers"]}):
        inventory |= step
        site.run("apply", inventory)
    for step in ({"nodes": REFLECTORS["nodes"]}, MESH_OFF):
        inventory |= step
        assert site.run("apply", inventory).stderr == ""
        assert bgp_map(site)["missing_routes"] == []


def without(inventory, *keys):
    inventory = place = copy.deepcopy(inventory)
    for key in keys[:-1]:
        place = place[key]
    del place[keys[-1]]
    return inventory


NO_PODS = {"export_v4": [{"action": "Reject", "cidr": "10.48.0.0/16", "matchOperator": "In"}]}
FILTERED = {
    "bgp_filters": {"no-pods": NO_PODS},
    "bgp_peers": {"reflectors": {"peer_selector": {"role": "reflector"}, "filters": ["no-pods"]}},
}
ALL = "rr1, rr2, w1, w2, w3, w4"
WORKERS = "w1, w2, w3, w4"


@pytest.mark.parametrize(
    ("before", "after", "losers", "sources"),
    [
        ({}, MESH_OFF, ALL, ALL),
        ({}, {"nodes": REFLECTORS["nodes"]}, ALL, ALL),
        ({}, without(REFLECTORS, "nodes", "reflectors"), WORKERS, WORKERS),
        (REFLECTORS, without(REFLECTORS, "bgp_peers"), ALL, ALL),
        (REFLECTORS, without(REFLECTORS, "nodes"), ALL, ALL),
        (REFLECTORS, REFLECTORS | FILTERED, ALL, ALL),
    ],
    ids=["mesh-off", "no-peer", "no-cluster-id", "peer-pruned", "nodes-pruned", "filter"],
)
def test_a_lost_route_is_refused(site, before, after, losers, sources):
    site.run("apply", POOL | before)
    nodes = everything(site)
    said = site.assert_refused("apply", POOL | after, GUARD, "--prune")
    assert f": {losers} would no longer learn the routes to the pods of {sources}, in" in said
    assert everything(site) == nodes

    site.run("apply", POOL | after, "--prune", "--allow", "bgp-topology")
    assert {each["node"] for each in bgp_map(site)["missing_routes"]} == set(losers.split(", "))
    # What is lost already stands in the way of no other change.
    site.run("apply", {"felix_configurations": {"default": {"log_severity_screen": "Warning"}}})


ROUTER = {"bgp_peers": {"router": {"peer_ip": "192.0.2.1", "as_number": 64601}}}
VXLAN = {"ip_pools": {"pods": {"cidr": "10.48.0.0/16", "vxlan_mode": "Always"}}}
OTHER_AS = {"bgp_configurations": {"default": {"as_number": 65010}}}


@pytest.mark.parametrize(
    ("before", "after"),
    [({}, ROUTER | MESH_OFF), (VXLAN, MESH_OFF), (VXLAN, OTHER_AS)],
    ids=["outside-router", "vxlan", "vxlan-other-as"],
)
def test_what_is_not_sure_to_be_lost_passes(site, before, after):
    site.run("apply", POOL | before)
    site.run("apply", POOL | before | after)


@pytest.mark.parametrize("setting", [{"as_number": 65010}, {"listen_port": 1179}])
def test_a_reset_of_every_session_is_refused(site, setting):
    site.run("apply", POOL)
    said = site.assert_refused("apply", {"bgp_configurations": {"default": setting}}, GUARD)
    assert f"reset every BGP session at once, on {ALL}" in said


def test_nodes_without_a_running_calico_have_no_session_to_reset(site):
    site.server.request("DELETE", site.server.path("v1", "Node")).json()
    example.join(site.server, detected=False)
    site.run("apply", POOL | OTHER_AS)
    site.assert_refused("apply", POOL | MESH_OFF, GUARD)


def test_a_user_who_may_not_list_nodes_is_told_what_is_not_checked(proxied):
    site, proxy = proxied
    forbidden = refusal(403, "nodes is forbidden")
    proxy.intercept = lambda request: forbidden if "/nodes" in request.target else None
    assert "[bgp-not-read]" in site.run("apply", POOL | MESH_OFF).stderr

    spec = {"bgp": {"asNumber": 64512}}
    manifest = {"apiVersion": V3, "kind": "Node", "metadata": {"name": "w1"}, "spec": spec}
    assert "Node manifests are left out" in site.run("apply", manifest).stderr
    site.run("apply", {"nodes": {"w1": {"as_number": 64512}}}, status=2)


def test_the_mesh_turned_off_towards_no_reflector(site):
    (broken,) = documents((CASES / "mesh-off.yml").read_bytes())
    site.run("apply", POOL | OTHER_AS, "--allow", "bgp-topology")
    said = site.assert_refused("apply", broken | {"name": "site"}, GUARD)
    assert "`has(route-reflector)` selects none of the 6 known nodes" in said

    reflector = {"labels": {"route-reflector": "true"}, "route_reflector_cluster_id": "244.0.0.1"}
    assert site.run("apply", broken | {"name": "site", "nodes": {"rr1": reflector}}).stderr == ""
    assert bgp_map(site)["missing_routes"] == []


def test_a_site_whose_reflectors_and_passwords_nobody_has_made(with_crds):
    def codes(inventory):
        said = with_crds.run("install", inventory, "--dry-run", status=None).stderr
        return set(re.findall(r"^\w+\[(.+?)\]", said, re.M))

    (broken,) = documents((CASES / "reflectors.yml").read_bytes())
    nodes = {name: {"labels": {"rack": f"r{1 + at // 3}"}} for at, name in enumerate(ADDRESSES)}
    reflector = {"labels": {"route-reflector": "true"}, "route_reflector_cluster_id": "244.0.0.1"}
    (complete,) = documents(EXAMPLE.read_bytes())
    manifests = [each for each in complete["manifests"] if "bgp" in each["metadata"]["name"]]
    manifests[0]["stringData"] = {"r1": "one", "r2": "two"}
    nodes_of_twin = nodes | {
        "reflectors": {"selector": {"kubernetes.io/hostname": "rr1"}, **reflector}
    }
    example.join(with_crds.server)
    try:
        assert codes(broken | {"nodes": nodes}) == {"no-node-selected", "missing-bgp-password"}
        assert codes(broken | {"nodes": nodes_of_twin, "manifests": manifests}) == set()
    finally:
        with_crds.server.request("DELETE", with_crds.server.path("v1", "Node")).json()
