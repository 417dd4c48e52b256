"""One case of drift, for the tests of each door: someone widens a network set while a policy is edited.

It takes a cluster with native v3 CRDs.
"""

from typing import Any

from support.apiserver import ApiServer

_V3 = "projectcalico.org/v3"
STRAY_NET = "0.0.0.0/0"
CHANGED_FIELDS = ("spec.nets", "spec.order", "spec.ingress")


def _policies(port: int, **more: object) -> dict[str, Any]:
    policy = {"selector": {"app": "api"}, "ingress": [{"action": "Allow", "ports": [port]}]}
    return {"network_policies": {"default/api": policy | more}}


_NETS = ["198.51.100.0/24"]
_SETS = {"global_network_sets": {"partners": {"nets": _NETS}}}

FIRST = _SETS | _policies(3000, order=10)
EDITED = _SETS | _policies(3001)
WITHOUT_THE_SET = _policies(3001)


def tamper(cluster: ApiServer) -> None:
    """Open the network set to everyone, as another field manager."""
    partners = {"apiVersion": _V3, "kind": "GlobalNetworkSet", "metadata": {"name": "partners"}}
    cluster.patch(partners, {"spec": {"nets": [*_NETS, STRAY_NET]}}, "someone")


def specs(cluster: ApiServer) -> dict[str, Any]:
    """The spec of each of these objects that is in the cluster, by its kind."""
    found = [
        cluster.get(_V3, "GlobalNetworkSet", "partners"),
        cluster.get(_V3, "NetworkPolicy", "api"),
    ]
    return {each["kind"]: each["spec"] for each in found if each}


def assert_mended(cluster: ApiServer) -> None:
    """The cluster is as EDITED describes it."""
    live = specs(cluster)
    assert live["GlobalNetworkSet"]["nets"] == _NETS
    assert live["NetworkPolicy"]["ingress"][0]["destination"]["ports"] == [3001]
    assert "order" not in live["NetworkPolicy"]
