"""A prune looks wherever the inventory has written and nowhere else, and says where it could not."""

import json
from dataclasses import replace

import pytest

from cluster.live_objects import CASES, everything
from site_under_test import allow
from support.cases import documents
from support.machine import wait_for
from support.proxy import Proxy

RIGHTS = CASES / "namespaced-rights"
RBAC = "rbac.authorization.k8s.io"
(FIRST,) = documents((RIGHTS / "1.yml").read_bytes())
(ROLE,) = documents((RIGHTS / "role.yml").read_bytes())
DROPPED = {
    "NetworkSet/team/s": "delete",
    "NetworkPolicy/team/allow-all": "delete",
    "Secret/team/old": "delete",
}


@pytest.fixture
def developer(calico_site, tmp_path):
    """The cluster as a service account sees it that may do anything in `team`, and nothing elsewhere."""
    server, metadata = calico_site.server, ROLE["metadata"]
    account = server.apply({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata})
    binding = {
        "roleRef": {"apiGroup": RBAC, "kind": "Role", "name": metadata["name"]},
        "subjects": [{"kind": "ServiceAccount", **metadata}],
    }
    server.apply(
        {"apiVersion": f"{RBAC}/v1", "kind": "RoleBinding", "metadata": metadata, **binding}
    )
    grant(server, ROLE["rules"], may_list_secrets=True)
    (config,) = documents(server.kubeconfig.read_bytes())
    token = server.request("POST", f"{server.path_of(account)}/token", {}).json()["status"]["token"]
    config["users"][0]["user"] = {"token": token}
    (tmp_path / "developer").write_text(json.dumps(config))
    return replace(calico_site, kubeconfig=tmp_path / "developer")


def grant(server, rules, may_list_secrets):
    server.apply({**ROLE, "rules": rules})
    asked = {"namespace": "team", "verb": "list", "resource": "secrets"}
    spec = {"user": "system:serviceaccount:team:dev", "resourceAttributes": asked}
    review = {"apiVersion": "authorization.k8s.io/v1", "kind": "SubjectAccessReview", "spec": spec}
    wait_for(
        "the role to count",
        lambda: server.create(review).json()["status"]["allowed"] == may_list_secrets,
    )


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


def test_a_forbidden_list_where_the_inventory_has_written_stops_the_prune(developer):
    developer.run("apply", RIGHTS / "1.yml")
    groups = ["projectcalico.org", "crd.projectcalico.org", "networking.k8s.io"]
    rules = [
        {"apiGroups": groups, "resources": ["*"], "verbs": ["*"]},
        {"apiGroups": [""], "resources": ["configmaps"], "verbs": ["*"]},
    ]
    grant(developer.server, rules, may_list_secrets=False)
    before = everything(developer.server)
    said = developer.assert_refused("apply", RIGHTS / "2.yml", "incomplete-prune", "--prune")
    assert "Secret in `team`" in said
    assert everything(developer.server) == before

    pruned = developer.changes("apply", RIGHTS / "2.yml", "--prune", "--ignore", "incomplete-prune")
    assert pruned.keys() == DROPPED.keys() - {"Secret/team/old"}
    grant(developer.server, ROLE["rules"], may_list_secrets=True)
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


def test_a_kind_that_the_inventory_never_wrote_is_not_listed(only_crds, tmp_path):
    site = only_crds("native")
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
    proxy = Proxy(site.server, tmp_path / "proxied")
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

    site = replace(site, kubeconfig=proxy.kubeconfig)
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
    proxy.stop()
    assert everything(site.server) == {}
