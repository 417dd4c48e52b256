"""diff and apply on a cluster with native CRDs."""

import base64
import copy
import json
import os
import shutil

import pytest

from cluster.site_under_test import EXAMPLE, OPERATOR, V3, allow, container
from support.cases import documents
from support.machine import run
from support.manual import examples

(SITE,) = documents(EXAMPLE.read_bytes())
SECRETS = ["example-peer-password", "example-registry-password"]


def with_network(**settings):
    inventory = copy.deepcopy(SITE)
    inventory["installation"]["calico_network"].update(settings)
    return inventory


def assert_shown_then_mended(site, inventory, expected):
    before = site.versions()
    assert site.changes("diff", inventory, status=1) == expected
    assert site.changes("apply", inventory, "--dry-run") == expected
    assert site.versions() == before
    assert site.changes("apply", inventory) == expected
    site.operator.settle()
    site.assert_quiet("apply", inventory)
    assert site.run("diff", inventory).stdout == ""


def test_the_example_converges_in_one_run(example):
    assert set(example.first_run.values()) == {"create"}
    assert {"Installation/default", "BGPPeer/router-v6"} <= example.first_run.keys()
    order = list(example.first_run)
    assert order.index("BGPPeer/router-v4") < order.index("BGPConfiguration/default")
    operator = example.server.get("apps/v1", "Deployment", "tigera-operator", "tigera-operator")
    assert container(operator)["image"].startswith("registry.example.com/mirror/tigera/operator:")
    assert operator["spec"]["template"]["spec"]["imagePullSecrets"] == [{"name": "registry-login"}]
    pools = {pool["spec"]["cidr"] for pool in example.server.items(V3, "IPPool")}
    assert {"10.48.0.0/16", "2001:db8:48::/56"} <= pools
    example.assert_quiet("install", EXAMPLE)
    example.assert_quiet("apply", EXAMPLE, "--prune")


def test_the_commands_in_the_manual(example, calicogen, tmp_path):
    shutil.copy(EXAMPLE, tmp_path / "site.yml")
    shutil.copy(example.server.kubeconfig, tmp_path / "admin.conf")
    (tmp_path / "calicogen").symlink_to(calicogen.path)
    # The manifests are in the cache since the first install.
    env = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "CALICOGEN_OFFLINE": 1}
    converging = examples("docs/applying.md", "sh")[0]
    adopting = examples("docs/installing.md", "sh")[0]
    assert "is ready" in run("sh", "-ec", converging, cwd=tmp_path, env=env).stdout
    run("sh", "-ec", adopting, cwd=tmp_path, env=env, status=None)
    (adopted,) = documents((tmp_path / "adopted.yml").read_bytes())
    assert adopted["bgp_peers"].keys() == SITE["bgp_peers"].keys()
    assert "variant" not in adopted["installation"]
    assert adopted["bgp_configurations"] == SITE["bgp_configurations"]
    site = {key: adopted[key] for key in ("installation", "bgp_peers", "bgp_configurations")}
    example.assert_quiet("apply", {"name": "site", **site})


def test_progress_shows_on_a_terminal_only(example, own):
    inventory = {"network_policies": {f"{own}/web": allow(80)}}
    status, drawn = example.on_a_terminal("apply", inventory)
    assert status == 0
    for step in ("reading the cluster", "compared 1 of 1 objects", "wrote 1 of 1 objects"):
        assert step in drawn
    assert "compared" not in example.run("apply", inventory).stderr


def test_a_changed_mtu_and_a_removed_field(example):
    mtu = {"Installation/default": ["spec.calicoNetwork.mtu"]}
    assert_shown_then_mended(example, with_network(mtu=1400), mtu)
    shown = example.run("diff", with_network(mtu=1380), status=1).stdout
    assert "-    mtu: 1400\n+    mtu: 1380\n" in shown
    assert_shown_then_mended(example, SITE, mtu)
    live = example.server.get(OPERATOR, "Installation", "default")
    assert "mtu" not in live["spec"]["calicoNetwork"]


def test_what_someone_else_edits_adds_or_removes(example, own):
    inventory = {
        "network_policies": {f"{own}/web": {**allow(80), "order": 10}},
        "global_network_sets": {own: {"nets": ["192.0.2.0/24"]}},
    }
    example.run("apply", inventory)
    policy = example.server.get(V3, "NetworkPolicy", "web", own)
    rule = {**policy["spec"]["ingress"][0], "destination": {"ports": [22]}}
    example.server.patch(policy, {"spec": {"ingress": [rule], "order": None}})
    nets = example.server.get(V3, "GlobalNetworkSet", own)
    example.server.patch(nets, {"spec": {"nets": ["192.0.2.0/24", "0.0.0.0/0"]}})

    assert "-  - 0.0.0.0/0\n" in example.run("diff", inventory, status=1).stdout.replace(
        "    ", "  "
    )
    expected = {
        f"GlobalNetworkSet/{own}": ["spec.nets"],
        f"NetworkPolicy/{own}/web": ["spec.ingress[0].destination.ports", "spec.order"],
    }
    assert_shown_then_mended(example, inventory, expected)
    assert example.server.get(V3, "GlobalNetworkSet", own)["spec"] == nets["spec"]
    assert example.server.get(V3, "NetworkPolicy", "web", own)["spec"] == policy["spec"]


@pytest.mark.parametrize("api_version", [V3, "networking.k8s.io/v1"])
def test_a_rule_that_someone_adds_to_a_default_deny_is_taken_out(example, own, api_version):
    spec, rule = ({}, {"action": "Allow"}) if api_version == V3 else ({"podSelector": {}}, {})
    metadata = {"name": "deny", "namespace": own}
    policy = {
        "apiVersion": api_version,
        "kind": "NetworkPolicy",
        "metadata": metadata,
        "spec": spec,
    }
    inventory = {"manifests": [policy]}
    example.run("apply", inventory)
    example.server.patch(policy, {"spec": {"ingress": [rule]}}, "kubectl-edit")
    assert example.changes("apply", inventory) == {f"NetworkPolicy/{own}/deny": ["spec.ingress"]}
    assert "ingress" not in example.server.get(api_version, "NetworkPolicy", "deny", own)["spec"]
    assert example.changes("apply", inventory) == {}


def test_a_removed_field_goes_even_if_another_manager_shares_it(example, own):
    example.run("apply", {"network_policies": {f"{own}/web": {**allow(80), "order": 10}}})
    metadata = {"name": "web", "namespace": own}
    shared = {
        "apiVersion": V3,
        "kind": "NetworkPolicy",
        "metadata": metadata,
        "spec": {"order": 10},
    }
    example.server.apply(shared)
    without = {"network_policies": {f"{own}/web": allow(80)}}
    assert_shown_then_mended(example, without, {f"NetworkPolicy/{own}/web": ["spec.order"]})


def test_a_field_that_only_someone_else_set_stays_and_is_reported(example, own):
    inventory = {"network_policies": {f"{own}/web": allow(80)}}
    example.run("apply", inventory)
    policy = example.server.get(V3, "NetworkPolicy", "web", own)
    example.server.patch(policy, {"spec": {"order": 5}}, "kubectl-edit")
    assert "`kubectl-edit` has set `spec.order`" in example.run("apply", inventory).stderr
    assert example.server.get(V3, "NetworkPolicy", "web", own)["spec"]["order"] == 5
    assert "kubectl-edit" not in example.run("diff", inventory, "--ignore", "foreign-field").stderr


def test_a_foreign_field_is_reported_unless_it_only_spells_out_a_default(example, own):
    inventory = {"network_policies": {f"{own}/web": allow(80)}}
    example.run("apply", inventory)
    policy = example.server.get(V3, "NetworkPolicy", "web", own)
    example.server.apply(
        {**policy, "metadata": {"name": "web", "namespace": own}, "spec": {"tier": "default"}}
    )
    assert "foreign-field" not in example.run("apply", inventory).stderr

    live = example.server.get(OPERATOR, "Installation", "default")
    selector = {"kubernetes.io/os": "linux"}
    example.server.patch(live, {"spec": {"controlPlaneNodeSelector": selector}}, "kubectl-edit")
    said = example.run("diff", SITE).stderr
    example.server.patch(live, {"spec": {"controlPlaneNodeSelector": None}})
    assert "[foreign-field]" in said
    assert "kubernetes.io/os" in said


def test_a_kubernetes_policys_types_follow_its_rules(example, own):
    kind = {"apiVersion": "networking.k8s.io/v1", "kind": "NetworkPolicy"}
    policy = {**kind, "metadata": {"name": "web", "namespace": own}, "spec": {"podSelector": {}}}
    example.run("apply", {"manifests": [policy]})
    policy["spec"]["egress"] = [{"ports": [{"port": 443}]}]
    example.run("apply", {"manifests": [policy]})
    live = example.server.get(*kind.values(), "web", own)
    assert live["spec"]["policyTypes"] == ["Ingress", "Egress"]


def test_types_follow_the_rules(example, own):
    example.run("apply", {"network_policies": {f"{own}/web": allow(80)}})
    egress = {"selector": "app == 'web'", "egress": [{"action": "Allow"}]}
    example.run("apply", {"network_policies": {f"{own}/web": egress}})
    assert example.server.get(V3, "NetworkPolicy", "web", own)["spec"]["types"] == ["Egress"]


def test_text_arrives_as_written(example, own):
    note = 'on "x": é \u2028 \u0085 \x7f 😀\n'
    inventory = {"global_network_sets": {own: {"nets": ["::/0"], "annotations": {"note": note}}}}
    example.run("apply", inventory)
    live = example.server.get(V3, "GlobalNetworkSet", own)
    assert live["metadata"]["annotations"]["note"] == note
    example.assert_quiet("apply", inventory)


def test_staging_a_policy_removes_its_twin(example, own):
    enforced = {"network_policies": {f"{own}/web": allow(80)}}
    staged = {"network_policies": {f"{own}/web": {**allow(80), "staged": True}}}
    example.run("apply", staged)
    assert list(example.changes("apply", enforced).items()) == [
        (f"NetworkPolicy/{own}/web", "create"),
        (f"StagedNetworkPolicy/{own}/web", "delete"),
    ]
    assert example.changes("apply", staged)[f"NetworkPolicy/{own}/web"] == "delete"


def test_an_expectation_is_checked_against_the_live_policies_too(example, own):
    inventory = {
        "network_policies": {f"{own}/web": {**allow(80), "order": 20}},
        "workloads": {f"{own}/web": {"labels": {"app": "web"}}, f"{own}/job": {"labels": {}}},
        "expect": [
            {"from": f"{own}/job", "to": f"{own}/web", "port": "tcp/80", "verdict": "allow"}
        ],
    }
    example.run("apply", inventory)
    blocker = {"order": 1, "selector": "all()", "ingress": [{"action": "Deny"}]}
    example.run("apply", {"name": own, "network_policies": {f"{own}/blocker": blocker}})
    assert "blocker" in example.run("apply", inventory, status=1).stderr
    pruned = example.changes("apply", {**inventory, "name": own}, "--prune")
    assert pruned[f"NetworkPolicy/{own}/blocker"] == "delete"


def test_secrets_show_nowhere(example):
    changed = copy.deepcopy(SITE)
    changed["manifests"][1]["stringData"] = {"router": "another-peer-password"}
    live = example.server.get("v1", "Secret", "bgp-passwords", "calico-system")
    copy_of_it = {"kubectl.kubernetes.io/last-applied-configuration": json.dumps(live["data"])}
    example.server.patch(live, {"metadata": {"annotations": copy_of_it}})
    runs = [
        example.run("diff", changed, status=1),
        example.run("diff", changed, "-o", "json", status=1),
        example.run("diff", SITE, "--absent", status=1),
        example.run("apply", changed, "-o", "json"),
        example.run("apply", SITE),
    ]
    assert "+  router: " in runs[0].stdout
    assert "Secret/calico-system/bgp-passwords (data.router)" in runs[-1].stdout
    said = "".join(run.stdout + run.stderr for run in runs)
    for secret in [*SECRETS, "another-peer-password"]:
        assert secret not in said
        assert base64.b64encode(secret.encode()).decode() not in said


def test_the_protocol_masks_what_the_caller_names(example, calicogen, own):
    inventory = {"global_network_sets": {own: {"nets": [], "annotations": {"token": "is-s3cret"}}}}
    kubeconfig = str(example.server.kubeconfig)
    answer = calicogen.call("diff", inventory=inventory, kubeconfig=kubeconfig, secrets=["s3cret"])
    assert answer["ok"]
    assert answer["result"]["summary"] == f"would create GlobalNetworkSet/{own}"
    assert "s3cret" not in json.dumps(answer)
    assert example.server.get(V3, "GlobalNetworkSet", own) is None

    example.run("apply", inventory)
    inventory["global_network_sets"][own]["annotations"]["token"] = "rotated"
    answer = calicogen.call("diff", inventory=inventory, kubeconfig=kubeconfig, secrets=["rotated"])
    assert "token: (hidden, changed)" in answer["result"]["diff"].replace('"', "")
    assert "s3cret" not in json.dumps(answer)


def test_kapitans_empty_installation_is_not_applied(example, own):
    calico = {"network_policies": {"web": allow(80)}}
    inventory = {"parameters": {"namespace": own, "generators": {"calico": calico}}}
    assert example.changes("apply", inventory) == {f"NetworkPolicy/{own}/web": "create"}


@pytest.mark.parametrize(
    ("lacking", "words"),
    [
        ({"network_policies": {"nowhere/web": allow(80)}}, "namespace `nowhere` does not exist"),
        ({"network_policies": {"default/no.web": {**allow(80), "tier": "no"}}}, "tier `no`"),
        (
            {"manifests": [{"apiVersion": "a.test/v1", "kind": "A", "metadata": {"name": "a"}}]},
            "a.test",
        ),
    ],
)
def test_what_the_cluster_lacks_stops_the_run_before_any_write(example, own, lacking, words):
    inventory = {"global_network_sets": {own: {"nets": ["192.0.2.0/24"]}}, **lacking}
    assert words in example.assert_refused("apply", inventory, "missing-on-cluster")


def test_what_the_input_brings_along_is_not_missing(example, own):
    inventory = {
        "tiers": {own: {"order": 700}},
        "network_policies": {f"{own}-new/{own}.web": {**allow(80), "tier": own}},
        "manifests": [
            {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": f"{own}-new"}}
        ],
    }
    example.assert_passes("apply", inventory)


def test_another_release_than_the_clusters_is_noted_as_checks_say(example):
    assert "warning[version-differs]" in example.run("diff", {"version": "3.32.1"}).stderr
    assert "version-differs" not in example.run("diff", {"version": "3.33.4"}).stderr
    strict = {"version": "3.32.1", "checks": {"version-differs": "error"}}
    example.assert_refused("apply", strict, "version-differs")
    assert (
        "version-differs" not in example.run("diff", strict, "--ignore", "version-differs").stderr
    )


def test_what_the_server_refuses_stops_the_run_before_any_write(example, own):
    bad = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "daat": {}}
    inventory = {"global_network_sets": {own: {"nets": ["192.0.2.0/24"]}}, "manifests": [bad]}
    assert "daat" in example.assert_refused("apply", inventory, "refused-by-cluster")
    example.run("diff", inventory, status=2)


def test_an_object_that_the_server_would_name_cannot_be_applied(example):
    nameless = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"generateName": "a-"}}
    said = example.assert_refused("apply", {"manifests": [nameless]}, "refused-by-cluster")
    assert "has no name" in said


def test_a_namespace_and_a_crd_come_before_what_needs_them(example, own):
    schema = {"openAPIV3Schema": {"type": "object"}}
    crd = {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "things.example.com"},
        "spec": {
            "group": "example.com",
            "names": {"kind": "Thing", "plural": "things"},
            "scope": "Namespaced",
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
        },
    }
    space = f"{own}-new"
    thing = {
        "apiVersion": "example.com/v1",
        "kind": "Thing",
        "metadata": {"name": "a", "namespace": space},
    }
    namespace = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": space}}
    inventory = {
        "name": own,
        "network_policies": {f"{space}/web": allow(80)},
        "manifests": [thing, crd, namespace],
    }
    assert len(example.changes("diff", inventory, status=1)) == 4
    assert len(example.changes("apply", inventory)) == 4
    example.assert_quiet("apply", inventory)
    del inventory["manifests"]
    assert example.changes("apply", inventory, "--prune") == {f"Thing/{space}/a": "delete"}


def test_an_unchanged_run_sends_no_request_for_each_object(proxied, own):
    site, proxy = proxied
    inventory = {"network_policies": {f"{own}/web-{port}": allow(port) for port in range(1, 41)}}
    site.run("apply", inventory)
    proxy.requests.clear()
    assert site.run("apply", inventory).stdout == "no changes; 40 unchanged\n"
    assert {request.method for request in proxy.requests} == {"GET"}
    assert len(proxy.requests) < 15


def test_behind_an_aggregated_server_calicos_defaults_are_sent(proxied, own):
    """The lab has the real server. Here only its APIService and the 404 of 3.32.0 are imitated."""
    site, proxy = proxied
    service = {
        "spec": {"service": {"name": "calico-api", "namespace": "calico-system"}},
        "status": {"conditions": [{"type": "Available", "status": "True"}]},
    }

    def intercept(request):
        if request.name == "v3.projectcalico.org":
            return 200, service, {}
        if request.method == "PATCH" and not site.server.get(V3, "NetworkPolicy", "web", own):
            return 404, {"message": "not found"}, {}
        return None

    proxy.intercept = intercept
    inventory = {"network_policies": {f"{own}/web": allow(80)}}
    site.run("apply", inventory)
    policy = site.server.get(V3, "NetworkPolicy", "web", own)
    assert policy["metadata"]["labels"]["projectcalico.org/tier"] == "default"
    site.assert_quiet("apply", inventory)


def test_status_and_wait_follow_the_operator(example):
    example.operator.settle()
    status = json.loads(example.run("status", None, "-o", "json").stdout)
    assert (status["mode"], status["version"], status["api"]) == ("operator", "3.33.0", "native")
    assert "drift" in example.run("status", with_network(mtu=1300), status=1).stdout

    stale = example.run("apply", with_network(mtu=1300), "--wait", "--timeout", "2", status=2)
    assert "has not seen the last change" in stale.stderr
    assert "updated Installation/default" in stale.stdout
    example.operator.degraded = ("InvalidConfigurationError", "that will not do")
    example.operator.settle()
    assert (
        "that will not do"
        in example.run("apply", with_network(mtu=1300), "--wait", status=2).stderr
    )
    assert "calico: that will not do" in example.run("status", status=1).stdout

    example.operator.degraded = None
    with example.operator.running():
        example.run("apply", SITE, "--wait")
    example.run("status", SITE)
