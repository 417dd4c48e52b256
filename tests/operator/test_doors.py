"""Install, apply and prune through Puppet and Ansible. The other files go through the command."""

import pytest

from cluster.site_under_test import STORAGE, allow, variables
from doors.cluster_doors import Ansible, Puppet
from stories import calico_node, status
from support.programs import operator_of


@pytest.mark.parametrize("kind", [Puppet, Ansible], ids=["puppet", "ansible"])
def test_install_apply_and_prune(kind, real_sites, dist, tmp_path):
    door = kind(dist, tmp_path)
    settings = {
        "version": operator_of("3.29").calico,
        "node_name": "n1",
        "cidr": "10.48.0.0/16",
        "mtu": 1400,
        # CI has no API server of Calico's to run.
        "inventory": {"api_server": False},
        "wait": True,
    }
    with real_sites(native=False) as site:

        def apply(*names):
            policies = {f"default/{name}": allow(80) for name in names}
            job = {"inventory": {"network_policies": policies}, "prune": True, "wait": True}
            outcome = door.apply({"shop": {**job, "kubeconfig": str(site.server.kubeconfig)}})[
                "shop"
            ]
            assert (outcome.failed, outcome.changed) == (False, True), outcome.message
            return {
                each["metadata"]["name"] for each in site.server.items(STORAGE, "NetworkPolicy")
            }

        door.host.write("/etc/kubernetes/admin.conf", site.server.kubeconfig.read_text())
        assert door.install(site.source, **settings)
        assert status(site)["ready"]
        assert variables(calico_node(site))["FELIX_VXLANMTU"] == "1400"

        assert apply("web", "admin") == {"default.web", "default.admin"}
        assert apply("web") == {"default.web"}
        assert not door.install(site.source, **settings)
