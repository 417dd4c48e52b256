"""An install, and then changes to it. The tests share the cluster, and each leaves it ready."""

import threading

import pytest

from cluster.site_under_test import OPERATOR, allow, variables
from stories import assert_converged, calico_node, felix, pool, pools, status
from support.isolation import POD_ADDRESS, free_port
from support.machine import wait_for
from support.recordings import record, reports

POLICIES = {"network_policies": {"default/web": allow(80), "default/admin": allow(8080)}}


@pytest.fixture(scope="module")
def site(real_sites, setup):
    with real_sites(native=setup.is_native) as site:
        site.first_run = site.run("install", setup.inventory() | POLICIES, "--wait")
        site.run("status")
        record(
            f"{setup}-installed", *reports(site.server), *site.server.items(setup.crd_api, "IPPool")
        )
        yield site


def policies(site, setup):
    found = site.server.items(setup.crd_api, "NetworkPolicy", "default")
    return {each["metadata"]["name"].removeprefix("default.") for each in found}


def test_an_install_converges(site, setup):
    assert_converged(site, setup, setup.inventory() | POLICIES)
    assert pools(site, setup)["10.48.0.0/16"]["vxlanMode"] == "Always"
    assert policies(site, setup) == {"web", "admin"}
    waits_for_api_server = setup.release >= "3.32" and setup.api == "storage"
    assert ("[stays-degraded]" in site.first_run.stderr) == waits_for_api_server


def test_a_prune_leaves_calico_running(site, setup):
    fewer = setup.inventory() | {"network_policies": {"default/web": allow(80)}}
    assert site.changes("apply", fewer, "--prune") == {"NetworkPolicy/default/admin": "delete"}
    assert policies(site, setup) == {"web"}
    site.run("apply", setup.inventory(), "--prune", "--wait")
    assert policies(site, setup) == set()
    assert_converged(site, setup, setup.inventory())


def test_a_change_is_ready_only_once_the_nodes_run_it(site, setup):
    changed = setup.inventory(mtu=1400)
    with site.kubelet.holding("calico-node"):
        site.run("apply", changed, "--wait", "--timeout", "1", status=2)
        wait_for(
            "the operator's report",
            lambda: "calico: DaemonSet" in status(site, status=1)["summary"],
        )
    site.run("apply", changed, "--wait", "--prune")
    assert variables(calico_node(site))["FELIX_VXLANMTU"] == "1400"
    assert_converged(site, setup, changed)
    site.run("apply", setup.inventory(), "--wait")
    assert "FELIX_VXLANMTU" not in variables(calico_node(site))


def test_a_change_that_does_not_roll_out_is_rolled_back(site, setup):
    def specs():
        installation = site.server.get(OPERATOR, "Installation", "default")
        return installation["spec"], felix(site, setup)["spec"].get("logSeverityScreen")

    before = specs(), policies(site, setup)
    changed = setup.inventory(mtu=1380) | {
        "felix_configurations": {"default": {"log_severity_screen": "Debug"}},
        "network_policies": {"default/trial": allow(80)},
    }
    with site.kubelet.holding("calico-node"):
        said = site.run("apply", changed, "--atomic", "--wait", "--timeout", "3", status=2).stderr
    assert "the run was rolled back" in said
    site.run("status", None, "--wait")
    assert (specs(), policies(site, setup)) == before
    assert_converged(site, setup, setup.inventory())


def test_a_stopped_operators_last_report_is_not_ready(site):
    with site.kubelet.holding("tigera-operator"):
        said = status(site, status=1)["summary"]
        assert "(tigera-operator: of 1 pods, 1 are up to date and 0 available)" in said
        site.run("apply", {}, "--wait", "--timeout", "1", status=2)
    site.run("status", None, "--wait")


def test_waiting_ends_when_the_operator_refuses(site, setup):
    installation = site.server.get(OPERATOR, "Installation", "default")
    site.server.patch(installation, {"spec": {"flexVolumePath": "relative"}})
    said = site.run("apply", {}, "--wait", status=2).stderr
    assert "the operator refuses the Installation" in said
    assert "'relative' is not an absolute path" in said
    record(f"{setup}-refused", *reports(site.server))
    site.server.patch(installation, {"spec": {"flexVolumePath": None}})
    site.run("status", None, "--wait")


def test_later_pools_need_the_v3_api(site, setup):
    second = pool("10.49.0.0/16")
    more = setup.inventory(ip_pools=[pool(), second])
    narrower = setup.inventory(ip_pools=[pool(node_selector="rack == '1'")])
    resized = setup.inventory(ip_pools=[pool(block_size=24)]) | {"allow": ["block-size"]}
    if setup.api == "storage":
        for inventory in (more, narrower, resized):
            assert "`api_server: true`" in refused(site, inventory, "needs-api-server")
        site.assert_passes("apply", more | {"api_server": True})
        return
    site.run("apply", more, "--wait")
    assert set(pools(site, setup)) == {"10.48.0.0/16", "10.49.0.0/16"}
    site.run("apply", setup.inventory(), "--allow", "drop-pools", "--wait")
    assert set(pools(site, setup)) == {"10.48.0.0/16"}


def test_a_pool_that_cannot_be_edited_is_made_anew(site, setup):
    name = "default-ipv4-ippool"
    renamed = setup.inventory(ip_pools=[pool(name="other")]) | {"api_server": True}
    assert "cannot rename" in refused(site, renamed, "refused-by-cluster")
    for guards, item in [
        ("block-size", pool(block_size=24)),
        ("block-size,pool-cidr", pool("10.50.0.0/16", name=name, block_size=25)),
        ("block-size,pool-cidr", pool(name=name, block_size=26)),
    ][: 1 if setup.api == "storage" else None]:
        inventory = setup.inventory(ip_pools=[item])
        refused(site, inventory, "guard-block-size")
        if setup.api != "storage":
            assert f"IPPool/{name}" in site.changes(
                "apply", inventory, "--allow", guards, "--wait", "--prune"
            )
            sizes = {cidr: spec["blockSize"] for cidr, spec in pools(site, setup).items()}
            assert sizes == {item["cidr"]: item["block_size"]}
            assert_converged(site, setup, inventory)


def test_pools_that_the_operator_is_stuck_on_are_named_and_can_be_put_back(site, setup):
    """As when the Installation was changed with kubectl."""
    installation = site.server.get(OPERATOR, "Installation", "default")
    (item,) = installation["spec"]["calicoNetwork"]["ipPools"]
    network = {"ipPools": [{**item, "blockSize": 24}]}
    site.server.patch(installation, {"spec": {"calicoNetwork": network}})

    def is_degraded():
        conditions = site.server.get(OPERATOR, "TigeraStatus", "ippools")["status"]["conditions"]
        return ("Degraded", "True") in {(each["type"], each["status"]) for each in conditions}

    wait_for("the operator's report", is_degraded)
    assert "ippools: " in status(site, status=1)["summary"]
    record(f"{setup}-block-size", *reports(site.server))

    listed = setup.inventory(ip_pools=[pool(block_size=24)])
    assert "IPPool/default-ipv4-ippool" in site.run("diff", listed, status=1).stdout
    refused(site, listed, "guard-block-size")
    site.run("apply", setup.inventory(), "--wait", "--prune")
    assert_converged(site, setup, setup.inventory())


def test_the_dataplane_changes_with_bpf_enabled_in_the_inventory(site, setup):
    def switch(dataplane, enabled):
        inventory = setup.inventory(linux_dataplane=dataplane)
        inventory["felix_configurations"] = {"default": {"bpf_enabled": enabled}}
        site.run("apply", inventory, "--allow", "dataplane", "--wait", "--prune")
        wait_for(dataplane, lambda: felix(site, setup)["spec"].get("bpfEnabled") == enabled)
        # An operator that switches in storage leaves Calico's copy of its annotation behind.
        mended = site.changes("apply", inventory, "--wait").get("FelixConfiguration/default")
        assert mended in (None, ["metadata.annotations.operator.tigera.io/bpfEnabled"])
        assert_converged(site, setup, inventory)

    switch("BPF", True)
    switch("Iptables", False)


def test_a_webhook_that_is_down_holds_back_only_its_own_stage(site, setup):
    rule = {"apiGroups": ["*"], "apiVersions": ["*"], "resources": ["networkpolicies"]}
    webhook = {
        "name": "down.example.com",
        "clientConfig": {"url": f"https://{POD_ADDRESS}:{free_port()}"},
        "rules": [{**rule, "operations": ["*"]}],
        "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": "default"}},
        "admissionReviewVersions": ["v1"],
        "sideEffects": "None",
    }
    kind = {
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": "ValidatingWebhookConfiguration",
    }
    hooks = site.server.apply({**kind, "metadata": {"name": "down"}, "webhooks": [webhook]})
    inventory = setup.inventory(mtu=1300) | {"network_policies": {"default/late": allow(80)}}

    def diff():
        return site.run("diff", inventory, status=1)

    wait_for("the webhook to be called", lambda: "[webhook-unavailable]" in diff().stderr)
    assert "NetworkPolicy/default/late" in diff().stdout
    stopped = site.run("apply", inventory, "--timeout", "2", status=2)
    assert "updated Installation/default" in stopped.stdout
    assert "waiting for the admission webhook `down.example.com`" in stopped.stderr
    assert "late" not in policies(site, setup)

    threading.Timer(2, site.server.delete, [hooks]).start()
    site.run("apply", inventory, "--wait")
    assert "late" in policies(site, setup)


def refused(site, inventory, code):
    """The operator writes all the time, so `assert_refused` could not tell whose write it saw."""
    done = site.run("apply", inventory, status=1)
    assert f"[{code}]" in done.stderr, done.stderr
    assert "updated" not in done.stdout
    return done.stderr
