"""The real operator changes the pool, and switches Felix."""

from cluster.site_under_test import STORAGE, variables
from support.manifests import manifest

LABELS = {"k8s-app": "kube-proxy"}
POD = {"containers": [{"name": "kube-proxy", "image": "example.com/kube-proxy"}]}
KUBE_PROXY = manifest(
    "apps/v1",
    "DaemonSet",
    "kube-proxy",
    "kube-system",
    spec={
        "selector": {"matchLabels": LABELS},
        "template": {"metadata": {"labels": LABELS}, "spec": POD},
    },
)


def test_each_change_reaches_the_pool_or_felix(runbook):
    runbook.start(real_operator=True, inventory={"api_server": True})
    server = runbook.server
    server.apply(KUBE_PROXY)

    def felix():
        return server.get(STORAGE, "FelixConfiguration", "default")["spec"]

    def is_kube_proxy_off():
        found = server.get("apps/v1", "DaemonSet", "kube-proxy", "kube-system")
        return bool(found["spec"]["template"]["spec"].get("nodeSelector"))

    def modes():
        (pool,) = server.items(STORAGE, "IPPool")
        return pool["spec"]["ipipMode"], pool["spec"]["vxlanMode"]

    runbook.follow("1. Change the pool", "2. See that it worked")
    assert modes() == ("Always", "Never")
    runbook.follow("Go back to the old encapsulation")
    assert modes() == ("Never", "Always")

    runbook.follow("1. Switch Calico", "2. Stop kube-proxy")
    assert (felix()["bpfEnabled"], is_kube_proxy_off()) == (True, True)
    calico_node = server.get("apps/v1", "DaemonSet", "calico-node", "calico-system")
    assert variables(calico_node)["KUBERNETES_SERVICE_HOST"] == "192.0.2.11"
    runbook.follow("Go back to iptables")
    assert (felix()["bpfEnabled"], is_kube_proxy_off()) == (False, False)

    runbook.follow("1. Turn it on")
    assert felix()["wireguardEnabled"]
    # Felix publishes this where the kernel has WireGuard.
    key = {"annotations": {"projectcalico.org/WireguardPublicKey": "public"}}
    server.patch(manifest("v1", "Node", "w1"), {"metadata": key})
    shown = dict(map(str.split, runbook.follow("2. See that every node").splitlines()))
    assert (shown["w1"], shown["w2"]) == ("public", "<none>")
    runbook.follow("Go back to plain traffic")
    assert felix()["wireguardEnabled"] is False
