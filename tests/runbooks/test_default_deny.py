import json

import yaml

from cluster.running import pod, put
from cluster.site_under_test import STORAGE

PODS = {
    "edge/gateway": {"app": "gateway"},
    "shop/web": {"app": "web"},
    "monitoring/prometheus": {"app": "prometheus"},
    "kube-system/coredns": {"k8s-app": "kube-dns"},
}


def flow(source, destination, port):
    """A line of a flows file."""
    seen = {"reporter": "Dst", "action": "Allow", "protocol": "tcp", "dest_port": port}
    for end, workload in (("source", source), ("dest", destination)):
        namespace, name = workload.split("/")
        labels = " | ".join(map("=".join, PODS[workload].items()))
        seen |= {f"{end}_namespace": namespace, f"{end}_name": name, f"{end}_labels": labels}
    return json.dumps(seen | {"packets_in": 90}) + "\n"


def test_a_namespace_is_closed_but_for_its_traffic(runbook):
    runbook.start()
    site, server = runbook.site, runbook.server
    for number, (workload, labels) in enumerate(PODS.items(), 1):
        namespace, name = workload.split("/")
        server.add_namespaces(namespace)
        put(server, pod(name, "w1", f"10.48.0.{number}", namespace=namespace, labels=labels))

    def policies():
        """How many are staged, and how many enforced."""
        kinds = ("StagedNetworkPolicy", "NetworkPolicy")
        return tuple(len(server.items(STORAGE, kind)) for kind in kinds)

    runbook.follow("1.")
    assert server.get("operator.tigera.io/v1", "Goldmane", "default")

    flows = flow("edge/gateway", "shop/web", 8080)
    site.write("flows.json", flows)
    suggested = yaml.safe_load(runbook.follow_until("shop/default-deny"))
    runbook.follow_until("policy diff")
    inventory = site.data[f"{runbook.tool.prefix}inventory"]
    assert inventory["network_policies"] == suggested["network_policies"]
    assert policies() == (2, 0)

    site.write("flows.json", flows + flow("monitoring/prometheus", "shop/web", 9100))
    runbook.follow("3.", "4.")
    assert policies() == (0, 3)
    allowed = site.sh("calicogen policy map --kubeconfig $KUBECONFIG | grep shop/web").stdout
    assert allowed.splitlines() == [
        "edge/gateway -> shop/web: tcp/8080",
        "monitoring/prometheus -> shop/web: tcp/9100",
        "shop/web -> kube-system/coredns: tcp/53, udp/53",
    ]

    runbook.follow("Going back")
    assert policies() == (2, 0)
