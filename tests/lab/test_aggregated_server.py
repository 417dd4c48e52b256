"""Calico's API server and calicoctl read what calicogen wrote, whichever way it went."""

import json

import pytest

from cluster.site_under_test import V3


@pytest.mark.parametrize(("available", "api"), [(False, "storage"), (True, "aggregated")])
def test_calico_reads_what_was_applied(aggregated_site, available, api):
    site = aggregated_site
    site.aggregated.set_available(available)
    assert json.loads(site.run("status", None, "-o", "json", status=1).stdout)["api"] == api
    site.run("apply", {"global_network_sets": {api: {"nets": ["198.51.100.0/24"]}}})

    site.aggregated.set_available(True)
    served = site.server.get(V3, "GlobalNetworkSet", api)
    printed = json.loads(site.calicoctl("get", "globalnetworkset", api, "-o", "json").stdout)
    assert served["spec"] == printed["spec"] == {"nets": ["198.51.100.0/24"]}
