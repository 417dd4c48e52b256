"""The operator's own defaults, for Installations that calicogen has not completed."""

import pytest

from cluster.site_under_test import OPERATOR, STORAGE
from support.cases import documents
from support.programs import operator_of
from support.recordings import BARE_SPECS, record
from support.standin import with_defaults


@pytest.mark.parametrize("release", ["3.29", "3.33"])
@pytest.mark.parametrize("name", BARE_SPECS)
def test_the_operator_makes_the_pools_that_the_stand_in_would(real_sites, upstream, release, name):
    tag = operator_of(release).tag
    folder = upstream / f"calico-{release}"
    with real_sites(native=False) as site:
        server = site.server
        server.delete(server.get("v1", "ConfigMap", "kubeadm-config", "kube-system"))
        server.load_crds(folder / "operator-crds.yaml")
        manifest = (folder / "tigera-operator.yaml").read_text()
        for each in documents(manifest.replace("operator:master", f"operator:{tag}")):
            server.apply(each)
        bare = {"apiVersion": OPERATOR, "kind": "Installation", "metadata": {"name": "default"}}
        server.apply({**bare, "spec": BARE_SPECS[name]})

        expected = with_defaults(BARE_SPECS[name], release)["calicoNetwork"]["ipPools"]
        site.run("status", None, "--wait")
        pools = server.items(STORAGE, "IPPool")
        assert {pool["metadata"]["name"] for pool in pools} == {item["name"] for item in expected}
        record(f"{release}-{name}", server.get(OPERATOR, "Installation", "default"), *pools)
