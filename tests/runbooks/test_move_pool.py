"""The real operator makes, closes and deletes the pools."""

from cluster.running import block, pod, put
from cluster.site_under_test import STORAGE

OLD, NEW = "10.48.0.0/16", "10.50.0.0/16"


def owned(made, kind):
    """A pod of a workload of its name, which goes at once when it is deleted: no kubelet would confirm that."""
    name = made["metadata"]["name"]
    owner = {"apiVersion": "apps/v1", "kind": kind, "name": name, "uid": name, "controller": True}
    made["metadata"] |= {"ownerReferences": [owner], "labels": {"k8s-app": name}}
    made["spec"]["terminationGracePeriodSeconds"] = 0
    return made


def test_the_old_pool_goes_only_after_its_pods(runbook):
    runbook.start(real_operator=True, inventory={"api_server": True})
    server, site = runbook.server, runbook.site

    def disabled():
        pools = [each["spec"] for each in server.items(STORAGE, "IPPool")]
        assert {(each["vxlanMode"], each["natOutgoing"]) for each in pools} == {("Always", True)}
        return {each["cidr"]: each.get("disabled", False) for each in pools}

    server.add_namespaces("shop")
    driver = pod("csi-node-driver", "w1", "10.48.0.1", namespace="calico-system")
    of_driver = {"secondary": {"namespace": "calico-system", "pod": "csi-node-driver"}}
    addresses = block(server, "10.48.0.0/26", "w1", "web", of_driver)
    put(server, owned(pod("web", "w1", "10.48.0.0"), "ReplicaSet"), owned(driver, "DaemonSet"))
    put(server, addresses)

    runbook.follow("1.")
    assert disabled() == {OLD: False, NEW: False}
    assert "2 pods: calico-system/csi-node-driver, shop/web" in runbook.follow("2.")
    assert disabled() == {OLD: True, NEW: False}
    runbook.follow("Go back")
    assert disabled() == {OLD: False, NEW: False}
    runbook.follow("2.", "3.")
    assert server.items("v1", "Pod") == []
    assert not any(node["spec"].get("unschedulable") for node in server.items("v1", "Node"))

    runbook.follow_until("converge")
    assert "[guard-pool-in-use]" in site.sh("calicogen apply $data", status=1).stdout
    # Calico's CNI plugin would have released the addresses.
    server.delete(addresses)
    runbook.follow()
    assert disabled() == {NEW: False}
