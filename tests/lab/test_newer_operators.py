"""Upgrades between releases, companions and Calico's webhook, which operator 1.36 cannot show."""

import json
from itertools import pairwise

import pytest

from cluster.site_under_test import STORAGE, V3, allow, container, installation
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


def test_the_installation_can_mend_a_webhook_that_is_down(real_sites):
    def inventory(**settings):
        found = {**installation(operator_of("3.33").calico, **POOL), "api_server": True}
        found["installation"].update(settings)
        return found

    policy = {"global_network_policies": {"first": allow(80)}}
    with real_sites() as site:
        site.run("install", inventory(), "--wait")
        hooks = "admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration"
        assert site.server.get(*hooks, "api.projectcalico.org")
        # calico-node creates this tier when it starts, and the webhook asks for it.
        tier = {"apiVersion": V3, "kind": "Tier", "metadata": {"name": "default"}}
        site.server.apply(
            {**tier, "spec": {"order": 1000000, "defaultAction": "Deny"}}, "calico-node"
        )
        site.run("apply", inventory(control_plane_node_selector={"nowhere": "yes"}))

        def diff():
            return site.run("diff", inventory() | policy, status=1)

        wait_for("the webhook to go down", lambda: "[webhook-unavailable]" in diff().stderr)
        assert "GlobalNetworkPolicy/first" in diff().stdout
        changed = site.changes("apply", inventory() | policy, "--wait")
        assert list(changed) == ["Installation/default", "GlobalNetworkPolicy/first"]
        assert site.server.get(V3, "GlobalNetworkPolicy", "first")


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
