"""From one version to another, and from the plain manifest to the operator."""

import pytest

from cluster.site_under_test import STORAGE, allow, container
from stories import Setup, assert_converged, calico_node, pools, setups, status
from support.earlier import set_back_to_3_29_1
from support.programs import operator_of

POLICY = {"network_policies": {"default/web": allow(80)}}
PLAIN = [each for each in setups() if each.api == "storage"]


def test_an_upgrade_is_ready_only_once_the_new_operator_has_rolled_it_out(real_sites):
    setup = Setup(operator_of("3.29").calico)
    inventory = setup.inventory() | POLICY
    with real_sites(native=False) as site:
        site.run("install", inventory, "--wait")
        set_back_to_3_29_1(site.server, site.kubelet)

        with site.kubelet.holding("calico-node"):
            said = site.run("install", inventory, "--wait", "--timeout", "3", status=2).stderr
            assert "Calico 3.29.1 still runs" in said
            assert "Calico 3.29.1 still runs" in status(site, status=1)["summary"]
        site.run("install", inventory, "--wait")
        assert container(calico_node(site))["image"].endswith(f":v{setup.version}")
        assert_converged(site, setup, inventory)


@pytest.mark.parametrize("setup", PLAIN, ids=str)
def test_a_move_from_the_manifest_to_the_operator(real_sites, setup):
    operator_of(setup.release)
    inventory = setup.inventory(mtu=1400) | POLICY
    with real_sites(native=False) as site:
        site.run("install", inventory, "--mode", "manifest", "--wait")
        # calico-node creates this when it starts, and the operator's migration reads it.
        felix = {
            "apiVersion": STORAGE,
            "kind": "FelixConfiguration",
            "metadata": {"name": "default"},
        }
        site.server.apply({**felix, "spec": {"logSeverityScreen": "Info"}}, "calico-node")
        before = pools(site, setup)
        site.assert_refused("install", inventory, "guard-install-mode", "--mode", "operator")

        site.run("install", inventory, "--mode", "operator", "--allow", "install-mode", "--wait")
        assert site.server.get("apps/v1", "DaemonSet", "calico-node", "kube-system") is None
        assert calico_node(site)["status"]["numberAvailable"] == 1
        assert pools(site, setup) == before
        assert len(site.server.items(STORAGE, "NetworkPolicy", "default")) == 1
        assert_converged(site, setup, inventory)
