"""Real BIRDs follow what the page writes to the cluster."""

from bgp.example import CLUSTER_ID, marks
from calico_nodes import CalicoNodes
from clusters import NODES
from support.machine import wait_for

MESH = {name: NODES.keys() - {name} for name in NODES}
REFLECTED = MESH | {"cp1": {"w1", "w2"}, "w3": {"w1", "w2"}}
MESH_OFF = "{bgp_configurations: {default: {node_to_node_mesh_enabled: false}}}"


def test_no_route_between_the_other_nodes_is_ever_lost(runbook, upstream, tmp_path):
    runbook.start()
    server, site = runbook.server, runbook.site
    server.load_crds(upstream / "calico-3.31/operator-crds.yaml", kinds=["CalicoNodeStatus"])
    pools = [{"cidr": "10.48.0.0/16", "encapsulation": "None"}]
    site.set(inventory={"installation": {"calico_network": {"ip_pools": pools}}})
    site.sh("calicogen apply $data --allow encapsulation --wait")

    with CalicoNodes(server, tmp_path) as nodes:

        def assert_settles_on(sessions):
            wait_for("the sessions", lambda: sessions == {it: nodes.peers(it) for it in NODES})
            wait_for("the routes", nodes.has_every_route)

        assert_settles_on(MESH)
        runbook.follow_until("converge")
        with nodes.cut("cp1", "w2"):
            site.sh("calicogen apply $data")
            wait_for("the other sessions", lambda: nodes.peers("w2") == {"w1", "w3"})
            down = "w2 has 1 BGP session down: cp1 at 192.0.2.11"
            wait_for("the report", lambda: down in site.sh("calicogen status", status=1).stdout)
            assert down in site.sh("calicogen apply $data --wait --timeout 1", status=2).stdout
            said = site.sh(f"echo '{MESH_OFF}' | calicogen apply -", status=1).stdout
            assert "[guard-bgp-topology]: this would turn the mesh off, and " in said
            assert down in said

        runbook.follow_until("node_to_node_mesh_enabled: false")
        assert {name: nodes.peers(name) for name in NODES} == MESH
        runbook.follow("3.", "See that")
        assert_settles_on(REFLECTED)
        assert not any(node["spec"].get("unschedulable") for node in server.items("v1", "Node"))

        runbook.follow_until("-nodes:")
        assert nodes.peers("w3") == MESH["w3"]
        runbook.follow()
        assert_settles_on(MESH)
        assert not {"role", CLUSTER_ID} & marks(server, "w1").keys()
        assert nodes.ever_lost("cp1") == nodes.ever_lost("w3") == {"w1", "w2"}
