"""The ways in which Calico is run here, and what the tests read from such a cluster."""

import json
from dataclasses import dataclass

from cluster.site_under_test import STORAGE, V3
from support.programs import given_calico, operators


@dataclass(frozen=True)
class Setup:
    """A version of Calico, and the API that calicogen finds once it is installed."""

    version: str
    api: str = "storage"

    def __str__(self):
        return f"{self.release}-{self.api}"

    @property
    def release(self):
        return self.version.rsplit(".", 1)[0]

    @property
    def is_native(self):
        return self.api == "native"

    @property
    def crd_api(self):
        return V3 if self.is_native else STORAGE

    def inventory(self, **network):
        """One pool, and these settings of `calico_network`."""
        network = {"ip_pools": [pool()], **network}
        return {
            "version": self.version,
            "name": "site",
            "installation": {"calico_network": network},
            "api_server": self.api == "aggregated",
        }


def pool(cidr="10.48.0.0/16", **more):
    return {"cidr": cidr, "encapsulation": "VXLAN", **more}


def setups():
    """Each operator at hand with the v1 CRDs alone; from 3.33 also with Calico's own servers."""
    # Without any operator the tests of the pinned one are collected, and then skipped.
    versions = [operator.calico for operator in operators()] or ["3.29.2"]
    served = [version for version in versions if version >= "3.33" and given_calico()]
    return [
        *map(Setup, versions),
        *(Setup(version, api) for version in served for api in ("native", "aggregated")),
    ]


def status(site, *flags, **options):
    return json.loads(site.run("status", None, "-o", "json", *flags, **options).stdout)


def calico_node(site):
    return site.server.get("apps/v1", "DaemonSet", "calico-node", "calico-system")


def felix(site, setup):
    return site.server.get(setup.crd_api, "FelixConfiguration", "default")


def pools(site, setup):
    """The spec of each live pool, by its range."""
    return {
        each["spec"]["cidr"]: each["spec"] for each in site.server.items(setup.crd_api, "IPPool")
    }


def assert_converged(site, setup, inventory):
    """Calico is ready in this version, and another run has nothing to change."""
    found = status(site)
    assert (found["mode"], found["version"], found["api"]) == ("operator", setup.version, setup.api)
    assert site.changes("install", inventory, "--prune") == {}
    assert site.changes("diff", inventory, "--prune") == {}
