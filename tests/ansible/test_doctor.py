"""`doctor` as a part of `cluster_info`."""

from cluster.running import block, calico, pod, put
from steps import task


def test_faults_are_returned_and_do_not_fail_the_task(ansible, cluster, upstream):
    cluster.load_crds(upstream / "calico-3.33" / "calico.yaml", kinds=["IPPool", "IPAMBlock"])
    cluster.add_namespaces("shop")
    spec = {"cidr": "10.48.0.0/29", "blockSize": 30, "vxlanMode": "Always", "natOutgoing": True}
    put(cluster, calico(cluster, "IPPool", "pods", **spec), pod("web", "n1", "10.48.0.0"))
    put(cluster, block(cluster, "10.48.0.0/30", "n1", "web", "gone"))

    connection = {"kubeconfig": str(cluster.kubeconfig)}
    ran = ansible.play(
        [
            task("plain", "cluster_info", **connection),
            task("roomy", "cluster_info", **connection, doctor=True),
            task("tight", "cluster_info", **connection, fail_above=20),
        ]
    )
    assert ran.changed == 0
    assert "pools" not in ran["plain"]
    assert (ran["roomy"]["healthy"], ran["tight"]["healthy"]) == (True, False)
    (pool,) = ran["tight"]["pools"]
    assert (pool["size"], pool["allocated"], pool["leaked"]) == (8, 2, 1)
    found = {each["code"]: each["severity"] for each in ran["tight"]["diagnostics"]}
    assert (found["pool-nearly-full"], found["leaked-address"]) == ("error", "warning")
    assert "25% full, above the limit of 20%" in ran.log
