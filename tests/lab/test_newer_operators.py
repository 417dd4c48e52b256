"""Upgrades between releases, companions and Calico's webhook, which operator 1.36 cannot show."""

import json
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest

from cluster.site_under_test import OPERATOR, STORAGE, V3, allow, container, installation
from support.machine import wait_for
from support.programs import operator_of, operators
from support.recordings import record, reports

POOL = {"pool": {"cidr": "10.48.0.0/16"}}


def test_upgrades_through_every_operator(real_sites):
    def inventory(operator):
        policies = {"network_policies": {"default/web": allow(80)}}
        return {**installation(operator.calico, **POOL), "name": "site", **policies}

    def node_image():
        return container(site.server.get("apps/v1", "DaemonSet", "calico-node", "calico-system"))[
            "image"
        ]

    assert len(operators()) > 1
    with real_sites() as site:
        site.run("install", inventory(operators()[0]), "--wait")
        for old, new in pairwise(operators()):
            with site.kubelet.holding("calico-node"):
                site.run("install", inventory(new), "--prune")
                wait_for("the new calico-node", lambda new=new: new.release in node_image())
                said = site.run("status", None, "--wait", "--timeout", "12", status=1).stdout
                assert f"Calico {old.calico} still runs" in said
            site.run("install", inventory(new), "--wait", "--prune")
            assert f"Calico {new.calico} in operator mode is ready" in site.run("status").stdout
            assert site.changes("install", inventory(new), "--prune") == {}
            assert len(site.server.items(STORAGE, "NetworkPolicy", "default")) == 1


def test_a_companion_is_ready_only_once_its_change_runs(real_sites):
    inventory = {**installation(operator_of("3.33").calico, **POOL), "goldmane": {}}
    template = {"spec": {"nodeSelector": {"nowhere": "yes"}}}
    nowhere = {"goldmane": {"goldmane_deployment": {"spec": {"template": template}}}}

    def goldmane():
        found = json.loads(site.run("status", None, "-o", "json", status=1).stdout)
        return next(each["message"] for each in found["components"] if each["name"] == "goldmane")

    with real_sites() as site:
        site.run("install", inventory, "--wait")
        with site.kubelet.holding("tigera-operator"):
            site.run("apply", nowhere)
            record("3.33-native-companion-unseen", *reports(site.server))
        site.run("apply", nowhere, "--wait", "--timeout", "10", status=2)
        wait_for("the operator's report", lambda: "calico-system/goldmane" in goldmane())
        record("3.33-native-companion-rolling", *reports(site.server))
        site.run("apply", inventory, "--wait")


def test_the_installation_changes_while_calicos_webhook_is_down(real_sites):
    version = operator_of("3.33").calico
    before = {**installation(version, **POOL), "api_server": True}
    after = before | installation(version, mtu=1400, **POOL)
    after["global_network_policies"] = {"first": allow(80)}

    def diff():
        return site.run("diff", after, status=1)

    def mtu():
        return site.server.get(OPERATOR, "Installation", "default")["spec"]["calicoNetwork"].get(
            "mtu"
        )

    with real_sites() as site, ThreadPoolExecutor() as background:
        site.run("install", before, "--wait")
        # calico-node creates this tier when it starts, and the webhook asks for it.
        tier = {"apiVersion": V3, "kind": "Tier", "metadata": {"name": "default"}}
        site.server.apply(
            {**tier, "spec": {"order": 1000000, "defaultAction": "Deny"}}, "calico-node"
        )

        with site.kubelet.holding("calico-webhooks"):
            wait_for("the webhook to go down", lambda: "[webhook-unavailable]" in diff().stderr)
            assert "GlobalNetworkPolicy/first" in diff().stdout
            applying = background.submit(site.changes, "apply", after, "--wait")
            wait_for("the Installation to change", mtu)
            assert site.server.get(V3, "GlobalNetworkPolicy", "first") is None
        assert list(applying.result()) == ["Installation/default", "GlobalNetworkPolicy/first"]


@pytest.mark.parametrize("release", ["3.29", "3.33"])
def test_without_a_pod_subnet_pools_of_their_own_will_do(real_sites, release):
    pools = {"pods": {"cidr": "10.48.0.0/16", "vxlan_mode": "Always", "nat_outgoing": True}}
    inventory = {"version": operator_of(release).calico, "installation": {}, "ip_pools": pools}
    with real_sites(native=False, pod_subnet=None) as site:
        site.run("install", inventory, "--wait")
        assert [each["metadata"]["name"] for each in site.server.items(STORAGE, "IPPool")] == [
            "pods"
        ]
        assert site.changes("install", inventory) == {}
