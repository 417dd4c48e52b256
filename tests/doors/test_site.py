"""The example with two racks through Puppet and Ansible, and the manual's nodes from their data."""

import json

import pytest

from bgp import example
from bgp.example import ADDRESSES, AS_NUMBER, CLUSTER_ID, WITH_MESH, WITH_REFLECTORS, marks
from cluster_doors import Ansible, Puppet
from support.cases import documents
from support.installed import V3
from support.manual import example as shown
from support.puppet import data
from support.snapshot import versions
from support.standin import StandIn

PAGE = "docs/nodes.md"
KINDS = ["BGPPeer", "BGPConfiguration", "HostEndpoint", "GlobalNetworkPolicy", "IPPool"]
WRITTEN = [("v1", "Node"), *((V3, kind) for kind in KINDS)]
RACKS = {name: WITH_MESH["nodes"][name]["labels"]["rack"] for name in ADDRESSES}


@pytest.fixture(scope="module", params=[Puppet, Ansible], ids=["puppet", "ansible"])
def door(request, dist, tmp_path_factory):
    return request.param(dist, tmp_path_factory.mktemp("door"))


@pytest.fixture(scope="module")
def cluster(door, apiservers):
    server = apiservers()
    example.join(server)
    door.host.write("/etc/kubernetes/admin.conf", server.kubeconfig.read_text())
    yield server
    server.stop()


def test_the_manual_sets_nodes_from_the_tools_own_data(calicogen, door, cluster):
    if isinstance(door, Puppet):
        facts = [{"rack": rack, "networking": {"hostname": name}} for name, rack in RACKS.items()]
        query, *rest = shown(PAGE, "puppet", "puppetdb_query").splitlines()
        assert query.startswith("$members = ")
        members = data([{"facts": each} for each in facts])
        door.host.apply("\n".join([f"$members = {members}", *rest]))
    else:
        hosts = door.controller.folder / "hosts.yml"
        hosts.write_text(shown(PAGE, "yaml", "# hosts.yml"))
        (tasks,) = documents(shown(PAGE, "yaml", "name: Set the nodes"))
        play = [{"hosts": "localhost", "gather_facts": False, "tasks": tasks}]
        door.controller.playbook(json.dumps(play), "--inventory", hosts, behind=door.host)
    for name, rack in RACKS.items():
        found = marks(cluster, name)
        assert (found["rack"], found[AS_NUMBER]) == (rack, f"6500{rack[1]}")
    absent = ("apply", "-", "--absent", "--kubeconfig", cluster.kubeconfig)
    calicogen(*absent, stdin=json.dumps({"name": "nodes", "nodes": {"w1": {}}}))


def test_the_site_converges_and_moves_to_reflectors(calicogen, door, cluster, upstream, releases):
    def converge(inventory):
        place = {"version": inventory["version"], "node_name": "rr1"}
        with StandIn(cluster, upstream).running() as operator:
            changed = door.install(releases.url, inventory=inventory, **place)
            operator.settle()
        return changed

    def between_nodes():
        live = calicogen("bgp", "map", "-o", "json", "--kubeconfig", cluster.kubeconfig)
        assert (live.stderr, json.loads(live.stdout)["missing_routes"]) == ("", [])
        return sum(each["state"] == "mutual" for each in json.loads(live.stdout)["sessions"]) // 2

    assert converge(WITH_MESH)
    assert between_nodes() == 15
    assert converge(WITH_REFLECTORS)
    assert between_nodes() == 9
    assert [name for name in ADDRESSES if CLUSTER_ID in marks(cluster, name)] == ["rr1", "rr2"]
    assert len(cluster.items(V3, "HostEndpoint")) == 6

    before = versions(cluster, *WRITTEN)
    assert not converge(WITH_REFLECTORS)
    assert versions(cluster, *WRITTEN) == before
