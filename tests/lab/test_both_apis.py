"""Ownership, meaning, pruning and undo through Calico's real API server, and across a switch to or from it."""

import json
import os
from collections import Counter
from dataclasses import replace

import pytest

from cluster.live_objects import CASES, V3, emptied_afterwards, everything, live, meanings
from cluster.series import run_series
from cluster.site_under_test import allow
from support.cases import documents
from support.machine import wait_for
from support.proxy import Proxy, refusal

SWITCH = CASES / "switch"
SERIES = range(int(os.environ.get("CALICOGEN_LAB_SERIES", "5")))
BOTH_WAYS = pytest.mark.parametrize("first", [False, True], ids=["from-storage", "to-storage"])
RBAC = "rbac.authorization.k8s.io"


@pytest.fixture(scope="module")
def with_operator_kinds(aggregated_site, upstream):
    crds = upstream / "calico-3.33" / "operator-crds.yaml"
    aggregated_site.server.load_crds(crds, kinds=["APIServer", "Goldmane"])
    return aggregated_site


@pytest.fixture
def site(with_operator_kinds):
    with_operator_kinds.aggregated.set_available(True)
    yield from emptied_afterwards(with_operator_kinds)


@pytest.fixture
def proxied(site, tmp_path):
    proxy = Proxy(site.server, tmp_path / "proxied")
    yield replace(site, kubeconfig=proxy.kubeconfig), proxy
    proxy.stop()


def assert_switch_case_holds(site, first):
    site.aggregated.set_available(not first)
    changes = site.changes("apply", SWITCH / "2.yml")
    assert {name: sorted(fields) for name, fields in changes.items()} == {
        "GlobalNetworkSet/office": ["metadata.annotations.note", "metadata.labels.trusted"],
        "GlobalNetworkPolicy/lock": ["spec.namespaceSelector", "spec.order"],
        "BGPConfiguration/default": ["spec.serviceClusterIPs"],
        "FelixConfiguration/default": ["spec.logSeverityScreen"],
    }
    assert "order" not in live(site.server, "GlobalNetworkPolicy", "lock")["spec"]
    assert "trusted" not in live(site.server, "GlobalNetworkSet", "office")["metadata"]["labels"]
    site.aggregated.set_available(first)
    assert site.changes("apply", SWITCH / "2.yml") == {}
    assert site.changes("apply", SWITCH / "3-staged.yml")["GlobalNetworkPolicy/lock"] == "delete"
    assert (
        site.changes("apply", SWITCH / "2.yml", "--absent")["GlobalNetworkSet/office"] == "delete"
    )


@BOTH_WAYS
def test_what_was_set_is_known_after_a_switch(site, first):
    site.aggregated.set_available(first)
    site.run("apply", SWITCH / "1.yml")
    assert_switch_case_holds(site, first)


@BOTH_WAYS
def test_what_an_apply_without_our_annotation_set_is_known_after_a_switch(site, first):
    """As the first release wrote objects."""
    site.aggregated.set_available(first)
    for manifest in documents(site.calicogen("render", SWITCH / "1.yml").stdout):
        if manifest["kind"] == "GlobalNetworkPolicy":
            manifest["spec"]["types"] = ["Ingress"]
        if not first:
            packed = {key: value for key, value in manifest["metadata"].items() if key != "name"}
            annotations = {"projectcalico.org/metadata": json.dumps(packed)}
            manifest["metadata"] = {
                "name": manifest["metadata"]["name"],
                "annotations": annotations,
            }
            manifest["apiVersion"] = "crd.projectcalico.org/v1"
        site.server.apply(manifest, "calicogen")
    for available in (first, not first):
        site.aggregated.set_available(available)
        assert site.changes("apply", SWITCH / "1.yml") == {}
    assert_switch_case_holds(site, first)


@pytest.mark.parametrize(
    "name",
    [
        "aggregated-never-converges",
        "aggregated-v6-spelling",
        "normal-forms",
        "ipamconfiguration",
        "all-kinds",
    ],
)
@BOTH_WAYS
def test_a_second_run_is_quiet_either_way_and_reads_nothing_twice(site, proxied, name, first):
    (watched, proxy), inventory = proxied, CASES / f"{name}.yml"
    site.aggregated.set_available(first)
    site.run("apply", inventory)
    for available in (False, True):
        site.aggregated.set_available(available)
        proxy.requests.clear()
        done = watched.run("apply", inventory)
        assert done.stdout.startswith("no changes")
        assert "foreign-field" not in done.stderr
        assert {request.method for request in proxy.requests} == {"GET"}
    reads = Counter(
        request.target for request in proxy.requests if f"/apis/{V3}/" in request.target
    )
    assert set(reads.values()) == {1}
    assert all("?limit=" in target for target in reads)


def test_calicoctl_rewriting_an_object_changes_nothing(site):
    inventory = CASES / "normal-forms.yml"
    site.aggregated.set_available(False)
    site.run("apply", inventory)
    for kind in ("felixconfiguration", "globalnetworkpolicy"):
        site.calicoctl("apply", "-f", "-", stdin=site.calicoctl("get", kind, "-o", "yaml").stdout)
    assert site.changes("apply", inventory) == {}
    site.calicoctl("apply", "-f", "-", stdin=site.calicogen("render", inventory).stdout)
    assert site.changes("apply", inventory) == {}


def test_the_default_felix_configuration_only_loses_our_fields(site):
    site.run("apply", CASES / "felix-prune/1.yml")
    felix = site.server.get(V3, "FelixConfiguration", "default")
    site.server.patch(felix, {"spec": {"wireguardEnabled": True}}, "kubectl-patch")
    site.run("apply", CASES / "felix-prune/2.yml", "--prune")
    spec = site.server.get(V3, "FelixConfiguration", "default")["spec"]
    assert (spec["wireguardEnabled"], spec.get("usageReportingEnabled")) == (True, None)
    assert site.changes("apply", CASES / "felix-prune/2.yml", "--prune") == {}


def test_a_peer_without_its_filter_is_refused_before_the_first_write(site):
    for flags in (["--dry-run"], []):
        site.assert_refused(
            "apply", CASES / "aggregated-dry-run-passes.yml", "missing-on-cluster", *flags
        )
    assert everything(site.server) == {}


def test_a_tier_that_the_user_may_not_list_stops_a_prune(site, tmp_path):
    kept = {"name": "a", "tiers": {"security": {}}, "network_policies": {"shop/web": allow(80)}}
    hidden = {"shop/hidden": {**allow(81), "tier": "security"}}
    site.run("apply", {**kept, "network_policies": kept["network_policies"] | hidden})

    metadata = {"name": "default-tier-only", "namespace": "shop"}
    account = site.server.apply(
        {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata}
    )
    calico = {"apiGroups": ["projectcalico.org"], "verbs": ["*"]}
    rules = [
        {"apiGroups": [""], "resources": ["configmaps"], "verbs": ["*"]},
        {**calico, "resources": ["networkpolicies"]},
        {**calico, "resources": ["tiers"], "verbs": ["list"]},
        {**calico, "resources": ["tiers"], "resourceNames": ["default"]},
        {**calico, "resources": ["tier.networkpolicies"], "resourceNames": ["default.*"]},
    ]
    named = {"apiVersion": f"{RBAC}/v1", "metadata": {"name": metadata["name"]}}
    site.server.apply({**named, "kind": "ClusterRole", "rules": rules})
    role = {"apiGroup": RBAC, "kind": "ClusterRole", "name": metadata["name"]}
    subjects = [{"kind": "ServiceAccount", **metadata}]
    site.server.apply(
        {**named, "kind": "ClusterRoleBinding", "roleRef": role, "subjects": subjects}
    )
    (config,) = documents(site.server.kubeconfig.read_bytes())
    token = site.server.request("POST", f"{site.server.path_of(account)}/token", {}).json()
    config["users"][0]["user"] = {"token": token["status"]["token"]}
    (tmp_path / "config").write_text(json.dumps(config))
    user = replace(site, kubeconfig=tmp_path / "config")
    wait_for("the role to count", lambda: user.run("diff", kept, status=None).returncode == 0)
    said = user.run("apply", kept, "--prune", status=1).stderr
    assert "NetworkPolicy of the tier `security` in `shop`" in said


@BOTH_WAYS
def test_a_rollback_holds_across_a_switch(site, tmp_path, first):
    site.aggregated.set_available(first)
    site.run("apply", SWITCH / "1.yml", "--name", "site")
    before = meanings(site.server)
    site.run("apply", CASES / "all-kinds.yml", "--prune", "--backup", tmp_path / "backup")
    site.aggregated.set_available(not first)
    site.run("rollback", tmp_path / "backup")
    assert meanings(site.server) == before


def test_a_late_failure_is_rolled_back(site, proxied):
    watched, proxy = proxied
    site.run("apply", SWITCH / "1.yml", "--name", "site")
    before = meanings(site.server)

    def intercept(request):
        is_last = request.writes and b'"HostEndpoint"' in request.body
        return refusal(400, "not this one") if is_last else None

    proxy.intercept = intercept
    assert (
        "was rolled back"
        in watched.run("apply", CASES / "all-kinds.yml", "--atomic", status=2).stderr
    )
    assert meanings(site.server) == before


@pytest.mark.parametrize("seed", SERIES)
def test_a_series_of_edits_ends_as_a_fresh_apply_does(site, seed):
    run_series(site, seed, 3, lambda random: site.aggregated.set_available(random.random() < 0.6))
