"""Two spellings of one object are no difference, and two meanings are."""

import json

import pytest

from cluster.live_objects import CASES, STORAGE, V3, edit, everything, live, shown, stored_as
from support.cases import documents
from support.machine import ROOT

RECORDED = ROOT / "tests" / "recorded" / "objects"
IN_STORAGE = pytest.mark.parametrize("calico_site", ["storage"], indirect=True)


def test_a_new_order_of_profiles_is_a_change(calico_site):
    calico_site.run("apply", CASES / "profiles/1.yml")
    changes = calico_site.changes("apply", CASES / "profiles/2.yml")
    assert changes == {"HostEndpoint/n1": ["spec.profiles"]}
    assert live(calico_site.server, "HostEndpoint", "n1")["spec"]["profiles"][0] == "lockdown"


def test_what_calico_respells_is_no_change(calico_site):
    server, inventory = calico_site.server, CASES / "normal-forms.yml"
    calico_site.run("apply", inventory)
    respelled = {"routeRefreshInterval": "1m30s", "bpfLogLevel": ""}
    edit(server, "FelixConfiguration", "node.n1", {"spec": respelled}, manager="calico")
    edit(server, "GlobalNetworkPolicy", "falses", {"spec": {"doNotTrack": None}}, manager="calico")
    before = everything(server)
    done = calico_site.run("apply", inventory)
    assert done.stdout == "no changes; 2 unchanged\n"
    assert "foreign-field" not in done.stderr
    assert everything(server) == before


@pytest.mark.parametrize("writer", ["calicoctl", "calicogen"])
def test_every_kind_as_real_programs_stored_it_is_no_change(calico_site, writer):
    """The recordings are of the inventory all-kinds.yml, written through Calico's client library or past it."""
    server = calico_site.server
    for stored in json.loads((RECORDED / f"storage-written-by-{writer}.json").read_text())["items"]:
        recorded = stored if stored_as(server, "Tier")[0] == STORAGE else shown(stored)
        if recorded["kind"] != "Tier" or recorded["metadata"]["name"] in ("security", "late"):
            for key in ("uid", "resourceVersion", "managedFields"):
                recorded["metadata"].pop(key, None)
            recorded.pop("status", None)
            server.apply(recorded, "calico")
    changes = calico_site.changes("diff", CASES / "all-kinds.yml", status=None)
    owner = ['metadata.labels["calicogen/inventory"]']
    assert {name: fields for name, fields in changes.items() if fields != owner} == {}


@IN_STORAGE
def test_an_ipv6_pool_is_stored_as_calico_spells_it(calico_site):
    site, inventory = calico_site, CASES / "aggregated-v6-spelling.yml"
    site.run("apply", inventory)
    assert live(site.server, "IPPool", "v6")["spec"]["cidr"] == "fd00:48::/64"
    assert site.changes("apply", inventory) == {}
    site.run("apply", inventory, "--absent")


def test_a_staged_policy_that_gets_its_default_action_is_settled(calico_site):
    inventory = CASES / "aggregated-never-converges.yml"
    calico_site.run("apply", inventory)
    assert live(calico_site.server, "StagedGlobalNetworkPolicy", "trial")["spec"]["stagedAction"]
    assert calico_site.changes("apply", inventory) == {}


def test_the_last_field_of_a_spec_is_removed(calico_site):
    calico_site.run("apply", CASES / "last-field/1.yml")
    assert list(calico_site.changes("apply", CASES / "last-field/2.yml")) == ["APIServer/default"]
    assert calico_site.server.get("operator.tigera.io/v1", "APIServer", "default")["spec"] == {}
    assert calico_site.changes("apply", CASES / "last-field/2.yml") == {}

    calico_site.run("apply", {"bgp_filters": {"a": {"export_v4": [{"action": "Reject"}]}}})
    assert calico_site.changes("apply", {"bgp_filters": {"a": {}}}) == {
        "BGPFilter/a": ["spec.exportV4"]
    }
    assert live(calico_site.server, "BGPFilter", "a")["spec"] == {}


def test_the_ipam_configuration_is_applied(calico_site):
    inventory = CASES / "ipamconfiguration.yml"
    assert calico_site.changes("apply", inventory) == {"IPAMConfiguration/default": "create"}
    spec = live(calico_site.server, "IPAMConfiguration", "default")["spec"]
    assert (spec["strictAffinity"], spec["autoAllocateBlocks"]) == (True, True)
    assert calico_site.changes("apply", inventory) == {}


@IN_STORAGE
def test_what_calicos_client_would_refuse_stops_the_run_before_the_first_write(calico_site):
    site, inventory = calico_site, CASES / "aggregated-dry-run-passes.yml"
    for flags in (["--dry-run"], []):
        assert "`nowhere`" in site.assert_refused("apply", inventory, "missing-on-cluster", *flags)
    assert everything(site.server) == {}


def test_a_stored_policy_without_types_keeps_both_directions(calico_site):
    spec = {"selector": "has(a)", "ingress": [{"action": "Allow"}]}
    manifest = {
        "apiVersion": STORAGE,
        "kind": "GlobalNetworkPolicy",
        "metadata": {"name": "a"},
        "spec": spec,
    }
    calico_site.run("apply", manifest)
    assert live(calico_site.server, "GlobalNetworkPolicy", "a")["spec"]["types"] == [
        "Ingress",
        "Egress",
    ]
    (imported,) = documents(calico_site.run("import", None, "--live").stdout)
    assert imported["global_network_policies"]["a"]["types"] == ["Ingress", "Egress"]

    calico_site.run("apply", {**manifest, "apiVersion": V3})
    assert calico_site.changes("apply", manifest) == {}


@IN_STORAGE
def test_the_settings_of_kube_controllers_stay_beside_the_inventorys(calico_site):
    site, kind = calico_site, "KubeControllersConfiguration"
    inventory = {"name": "site", "kube_controllers": {"log_severity_screen": "Debug"}}
    site.run("apply", inventory)
    own = {"node": {"reconcilerPeriod": "5m0s", "hostEndpoint": {"autoCreate": "Disabled"}}}
    edit(site.server, kind, "default", {"spec": {"controllers": own}}, manager="kube-controllers")
    assert site.changes("apply", inventory) == {}
    (imported,) = documents(site.run("import", None, "--live").stdout)
    assert imported["kube_controllers"] == {"log_severity_screen": "Debug", "controllers": {}}

    site.run("apply", {"name": "site", "ipam": {"strict_affinity": True}}, "--prune")
    spec = live(site.server, kind, "default")["spec"]
    assert (spec["controllers"], spec.get("logSeverityScreen")) == (own, None)
