"""tests/tools/calico_apiserver.py answers as Calico's API server does, where the runbooks use it.

The requests are those that the operator and calicogen send to it in the suite `runbooks`.
"""

import json

from cluster.site_under_test import STORAGE, V3
from support.machine import TOOLS, run

LISTED = [
    "BGPConfiguration",
    "BGPFilter",
    "BGPPeer",
    "CalicoNodeStatus",
    "FelixConfiguration",
    "GlobalNetworkPolicy",
    "GlobalNetworkSet",
    "HostEndpoint",
    "IPPool",
    "IPReservation",
    "KubeControllersConfiguration",
    "NetworkPolicy",
    "NetworkSet",
    "Tier",
]
# As the operator writes a pool: with every field that has a default.
POOL = {
    "cidr": "10.48.0.0/16",
    "blockSize": 26,
    "ipipMode": "Never",
    "vxlanMode": "Always",
    "natOutgoing": True,
    "nodeSelector": "all()",
    "allowedUses": ["Workload", "Tunnel"],
    "assignmentMode": "Automatic",
}
CHANGES = [
    {"vxlanMode": "CrossSubnet"},
    {"vxlanMode": "Never", "ipipMode": "Always"},
    {"disabled": True},
]
LABELS = {"app.kubernetes.io/managed-by": "tigera-operator"}


def seen(found):
    metadata = found["metadata"]
    return found["apiVersion"], metadata["name"], metadata.get("labels"), found["spec"]


def stored(server, kind):
    """The specs, without the empty strings that the real server writes for some unset fields."""
    specs = [each["spec"] for each in server.items(STORAGE, kind)]
    return [{key: value for key, value in spec.items() if value != ""} for spec in specs]


def life_of_a_pool(server):
    pools = server.path(V3, "IPPool")
    since = server.request("GET", pools, limit="500").json()["metadata"]["resourceVersion"]
    metadata = {"name": "pods", "labels": LABELS}
    pool = {"apiVersion": V3, "kind": "IPPool", "metadata": metadata, "spec": POOL}
    created = server.request("POST", pools, pool)
    yield created.status, seen(created.json()), stored(server, "IPPool")

    for change in CHANGES:
        pool = server.get(V3, "IPPool", "pods")
        pool["spec"] |= change
        updated = server.request("PUT", server.path_of(pool), pool)
        yield updated.status, seen(updated.json()), stored(server, "IPPool")
    yield server.request("PUT", server.path_of(pool), pool).status

    watch = f"{pools}?watch=true&resourceVersion={since}&timeoutSeconds=2"
    lines = run("kubectl", "--kubeconfig", server.kubeconfig, "get", "--raw", watch).stdout
    events = map(json.loads, lines.splitlines())
    yield [(event["type"], seen(event["object"])) for event in events]
    yield server.delete(pool).status, stored(server, "IPPool")


def applied_settings(site):
    assert (
        json.loads(site.run("status", None, "-o", "json", status=1).stdout)["api"] == "aggregated"
    )
    for enabled in (True, False):
        inventory = {"felix_configurations": {"default": {"wireguard_enabled": enabled}}}
        for _ in range(2):
            answer = json.loads(site.run("apply", inventory, "-o", "json").stdout)
            yield answer["changed"], stored(site.server, "FelixConfiguration")


def behaviour(site):
    server = site.server
    lists = {kind: server.request("GET", server.path(V3, kind), limit="2000") for kind in LISTED}
    yield {kind: (answer.status, answer.json()["kind"]) for kind, answer in lists.items()}
    yield from life_of_a_pool(server)
    yield from applied_settings(site)


def test_it_answers_as_the_real_server(aggregated_sites):
    with aggregated_sites() as site:
        real = list(behaviour(site))
    with aggregated_sites(TOOLS / "calico_apiserver.py") as site:
        assert list(behaviour(site)) == real
