from cluster.running import calico, pod, put
from cluster.site_under_test import STORAGE
from clusters import NODES

ADMINISTRATOR, STRANGER, POD = "198.51.100.5", "203.0.113.9", "10.48.0.1"


def make_endpoints(server):
    """What calico-kube-controllers does once `autoCreate` is on."""
    settings = server.get(STORAGE, "KubeControllersConfiguration", "default")["spec"]
    assert settings["controllers"]["node"]["hostEndpoint"]["autoCreate"] == "Enabled"
    for name, address in NODES.items():
        spec = {"node": name, "interfaceName": "*", "expectedIPs": [address]}
        spec["profiles"] = ["projectcalico-default-allow"]
        endpoint = calico(server, "HostEndpoint", f"{name}-auto-hep", **spec)
        labels = server.get("v1", "Node", name)["metadata"]["labels"]
        creator = {"projectcalico.org/created-by": "calico-kube-controllers"}
        endpoint["metadata"]["labels"] = labels | creator
        put(server, endpoint)


def test_only_the_cluster_and_its_administrators_reach_the_nodes(runbook):
    runbook.start()
    site, server = runbook.site, runbook.server
    server.add_namespaces("shop")
    put(server, pod("web", "w1", POD))

    def reaches(source, node, port):
        ask = f"--kubeconfig $KUBECONFIG --from {source} --to {NODES[node]} --port tcp/{port}"
        return {0: True, 1: False}[site.sh(f"calicogen policy can-reach {ask}", None).returncode]

    runbook.follow("1.")
    make_endpoints(server)
    assert server.items(STORAGE, "GlobalNetworkPolicy") == []

    runbook.follow("2.")
    assert server.items(STORAGE, "StagedGlobalNetworkPolicy") == []
    assert not reaches(STRANGER, "w1", 10250)
    assert reaches(STRANGER, "cp1", 6443)

    runbook.follow("3.")
    felix = server.get(STORAGE, "FelixConfiguration", "default")["spec"]
    assert len(felix["failsafeInboundHostPorts"]) == 7
    assert not reaches(STRANGER, "cp1", 6443)
    assert all(reaches(source, "cp1", 6443) for source in (ADMINISTRATOR, POD, NODES["w2"]))
    assert reaches(NODES["cp1"], "w1", 10250)

    runbook.follow("Going back")
    assert reaches(STRANGER, "w1", 22)
