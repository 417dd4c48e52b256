"""A prune looks wherever the inventory has written and nowhere else, and says where it could not."""

import json

import pytest

from cluster.live_objects import CASES, everything
from cluster.running import as_user
from cluster.site_under_test import allow
from support.cases import documents
from support.machine import wait_for

RIGHTS = CASES / "namespaced-rights"
(FIRST,) = documents((RIGHTS / "1.yml").read_bytes())
ANYTHING = ("*", ["*"], ["*"])
DROPPED = {
    "NetworkSet/team/s": "delete",
    "NetworkPolicy/team/allow-all": "delete",
    "Secret/team/old": "delete",
}


@pytest.fixture
def developer(calico_site, tmp_path):
    """The cluster as a service account sees it that may do anything in `team`, and nothing elsewhere."""
    return as_user(calico_site, tmp_path, ANYTHING, namespace="team")


def indexes(server):
    return [
        stored
        for key, stored in everything(server).items()
        if key[3].startswith("calicogen-index-")
    ]


@pytest.mark.parametrize("author", ["developer", "administrator"])
def test_rights_in_one_namespace_are_enough(calico_site, developer, author):
    (developer if author == "developer" else calico_site).run("apply", RIGHTS / "1.yml", "--prune")
    assert developer.changes("apply", RIGHTS / "2.yml", "--prune") == DROPPED
    assert developer.changes("apply", RIGHTS / "2.yml", "--prune") == {}
    developer.run("apply", RIGHTS / "2.yml", "--absent")
    assert everything(developer.server) == {}


def test_a_forbidden_list_where_the_inventory_has_written_stops_the_prune(
    calico_site, developer, tmp_path
):
    developer.run("apply", RIGHTS / "1.yml")
    groups = ["projectcalico.org", "crd.projectcalico.org", "networking.k8s.io"]
    rules = [*((group, ["*"], ["*"]) for group in groups), ("", ["configmaps"], ["*"])]
    as_user(calico_site, tmp_path, *rules, namespace="team")
    before = everything(developer.server)
    said = developer.assert_refused("apply", RIGHTS / "2.yml", "incomplete-prune", "--prune")
    assert "Secret in `team`" in said
    assert everything(developer.server) == before

    pruned = developer.changes("apply", RIGHTS / "2.yml", "--prune", "--ignore", "incomplete-prune")
    assert pruned.keys() == DROPPED.keys() - {"Secret/team/old"}
    as_user(calico_site, tmp_path, ANYTHING, namespace="team")
    assert developer.changes("apply", RIGHTS / "2.yml", "--prune") == {"Secret/team/old": "delete"}


def test_without_an_index_it_prunes_where_it_may_list_and_fails(calico_site, developer):
    calico_site.run("apply", {**FIRST, "global_network_sets": {"unseen": {"nets": ["::/0"]}}})
    for index in indexes(calico_site.server):
        calico_site.server.delete(index)
    done = developer.run("apply", RIGHTS / "2.yml", "--prune", "-o", "json", status=1)
    assert {
        each["resource"]: each["action"] for each in json.loads(done.stdout)["objects"]
    } == DROPPED
    assert "error[incomplete-prune]" in done.stderr

    assert calico_site.changes("apply", RIGHTS / "2.yml", "--prune") == {
        "GlobalNetworkSet/unseen": "delete"
    }
    assert developer.changes("apply", RIGHTS / "2.yml", "--prune") == {}


def test_an_index_is_not_complete_while_older_objects_lie_elsewhere(calico_site):
    calico_site.run("apply", {"name": "T", "manifests": FIRST["manifests"]})
    calico_site.server.delete(*indexes(calico_site.server))
    calico_site.run("apply", RIGHTS / "2.yml")
    pruned = calico_site.changes("apply", RIGHTS / "2.yml", "--prune")
    assert pruned.keys() == DROPPED.keys() - {"NetworkSet/team/s"}


@pytest.mark.parametrize("calico_site", ["native"], indirect=True)
def test_a_kind_that_the_inventory_never_wrote_is_not_listed(calico_site, proxy_for):
    site, proxy = proxy_for(calico_site)
    versions = [
        {
            "name": name,
            "served": True,
            "storage": name == "v1",
            "schema": {"openAPIV3Schema": {"type": "object"}},
        }
        for name in ("v1", "v2")
    ]
    spec = {
        "group": "example.com",
        "names": {"kind": "Broken", "plural": "brokens"},
        "scope": "Cluster",
        "versions": versions,
    }
    crd = {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "brokens.example.com"},
    }
    site.server.apply({**crd, "spec": spec})
    wait_for("the CRD", lambda: site.server.serves(spec))
    site.server.create(
        {"apiVersion": "example.com/v1", "kind": "Broken", "metadata": {"name": "a"}}
    ).json()
    # The proxy speaks no TLS, so every conversion fails.
    webhook = {
        "conversionReviewVersions": ["v1"],
        "clientConfig": {"url": proxy.url.replace("http:", "https:")},
    }
    site.server.apply(
        {**crd, "spec": {**spec, "conversion": {"strategy": "Webhook", "webhook": webhook}}}
    )
    wait_for(
        "the conversion to fail",
        lambda: not site.server.request("GET", "/apis/example.com/v2/brokens", limit="1").ok,
    )

    inventory = {
        "name": "a",
        "network_policies": {f"default/web-{port}": allow(port) for port in (1, 2)},
    }
    site.run("apply", inventory, "--prune")
    assert not [request for request in proxy.requests if request.name == "brokens"]
    proxy.requests.clear()
    del inventory["network_policies"]["default/web-2"]
    assert site.changes("apply", inventory, "--prune") == {"NetworkPolicy/default/web-2": "delete"}
    assert not [
        request for request in proxy.requests if request.name in ("brokens", "pods", "secrets")
    ]

    site.server.delete(*indexes(site.server))
    said = site.run("apply", inventory, "--absent").stderr
    assert "warning[incomplete-prune]: the API server could not list Broken" in said
    site.server.apply({**crd, "spec": {**spec, "conversion": {"strategy": "None"}}})
    site.server.delete(crd)
    assert everything(site.server) == {}
