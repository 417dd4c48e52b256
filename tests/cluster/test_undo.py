"""`--backup`, `rollback` and `--atomic`."""

import base64
import json
import os
import stat

import pytest

from cluster.live_objects import STORAGE, edit, everything, live, meanings, stored_as
from cluster.site_under_test import allow, block, container, installation
from support.machine import run
from support.manifests import manifest
from support.manual import examples
from support.proxy import HANG_UP, refusal


def secret(name, value):
    return manifest("v1", "Secret", name, "shop", stringData={"password": value})


OLD = {
    "name": "site",
    "tiers": {"old": {"order": 5}},
    "network_policies": {
        "shop/web": {**allow(80), "order": 10},
        "shop/gone": {**allow(81), "tier": "old"},
    },
    "felix_configurations": {"default": {"log_severity_screen": "Warning"}},
    "global_network_sets": {"office": {"nets": ["192.0.2.0/24"], "labels": {"trusted": "yes"}}},
    "manifests": [secret("rotated", "first-password"), secret("dropped", "dropped-password")],
}
# Against OLD this has a change in each stage that an apply without the operator has.
NEW = {
    "name": "site",
    "api_server": True,
    "ip_reservations": {"gateway": {"reserved_cidrs": ["10.50.0.1/32"]}},
    "ip_pools": {"extra": {"cidr": "10.50.0.0/16"}},
    "bgp_filters": {"only": {"export_v4": [{"action": "Reject"}]}},
    "bgp_peers": {"tor": {"peer_ip": "192.0.2.1", "as_number": 64513, "filters": ["only"]}},
    "bgp_configurations": {"default": {"as_number": 64512}},
    "global_network_sets": {"office": {"nets": ["198.51.100.0/24"]}},
    "network_policies": {
        "shop/dns": {"egress": [{"action": "Allow", "ports": ["53/UDP"]}]},
        "shop/web": allow(443),
        "shop/closing": {**allow(82), "types": ["Ingress", "Egress"]},
        "shop/broad": {"types": ["Ingress", "Egress"], "ingress": [{"action": "Allow"}]},
        "team/deny": {"types": ["Ingress"]},
    },
    "host_endpoints": {"n1": {"node": "n1", "interface_name": "eth0"}},
    "manifests": [
        secret("rotated", "second-password"),
        {
            "apiVersion": "rbac.authorization.k8s.io/v1",
            "kind": "RoleBinding",
            "metadata": {"name": "readers", "namespace": "shop"},
            "roleRef": {
                "apiGroup": "rbac.authorization.k8s.io",
                "kind": "ClusterRole",
                "name": "view",
            },
        },
    ],
}


@pytest.fixture
def site(calico_site, proxy_for, tmp_path):
    """A cluster that has OLD, through `site.proxy`."""
    site, proxy = proxy_for(calico_site)
    site.proxy, site.backup = proxy, tmp_path / "backup.json"
    site.run("apply", OLD)
    yield site
    site.server.delete(NEW["manifests"][1])


def fail_write(site, number, answer):
    """Fail the write of this number among the next run's, counted from 0, and no other."""
    writes = iter(range(1000))
    site.proxy.intercept = lambda request: (
        answer if request.writes and next(writes) == number else None
    )


def rollback(site, *flags, **options):
    return site.run("rollback", site.backup, *flags, **options)


def test_a_rollback_undoes_the_run(site):
    before = meanings(site.server)
    site.backup.write_text("an earlier file")
    site.backup.chmod(0o644)
    applied = site.changes("apply", NEW, "--prune", "--backup", site.backup)
    assert stat.S_IMODE(site.backup.stat().st_mode) == 0o600
    assert json.loads(site.backup.read_text())["version"] == 1

    saved, changed = site.backup.read_bytes(), everything(site.server)
    site.run("apply", NEW, "--prune", "--backup", site.backup)
    site.run("apply", OLD, "--dry-run", "--backup", site.backup)
    assert site.backup.read_bytes() == saved
    dry = rollback(site, "--dry-run", "-o", "json")
    assert {each["resource"] for each in json.loads(dry.stdout)["objects"]} == applied.keys()
    for password in ("first-password", "second-password", "dropped-password"):
        assert password not in dry.stdout
        assert base64.b64encode(password.encode()).decode() not in dry.stdout
    assert everything(site.server) == changed

    rollback(site)
    assert meanings(site.server) == before
    assert rollback(site).stdout == "no changes\n"
    assert site.changes("apply", OLD, "--prune") == {}


def test_a_failure_at_each_write_leaves_the_cluster_as_it_was(site):
    before = meanings(site.server)
    # One more write goes to the inventory's index.
    for number in range(len(site.changes("diff", NEW, "--prune", status=1)) + 1):
        fail_write(site, number, refusal(400, "not this one"))
        done = site.run("apply", NEW, "--prune", "--atomic", "-o", "json", status=None)
        assert "not this one; the run was rolled back" in done.stderr, number
        result = json.loads(done.stdout)
        assert (done.returncode, result["rolled_back"], result["objects"]) == (2, True, []), number
        assert meanings(site.server) == before, number
        assert not site.server.items("rbac.authorization.k8s.io/v1", "RoleBinding", "shop")


def test_the_backup_is_whole_before_the_first_write_and_undoes_a_run_that_broke_off(site):
    before, first_seen = meanings(site.server), []

    def intercept(request):
        if request.writes and not first_seen:
            first_seen.append(site.backup.read_bytes())
        return HANG_UP if request.writes and request.name == "web" else None

    site.proxy.intercept = intercept
    done = site.run("apply", NEW, "--prune", "--backup", site.backup, "--timeout", "1", status=2)
    assert "created BGPPeer/tor" in done.stdout
    site.proxy.intercept = lambda request: None
    site.backup.write_bytes(first_seen[0])
    rollback(site)
    assert meanings(site.server) == before


def test_a_backup_that_cannot_be_saved_stops_the_run(site, tmp_path):
    before = everything(site.server)
    said = site.run("apply", NEW, "--backup", tmp_path / "missing" / "backup", status=2).stderr
    assert "cannot save the backup" in said
    assert everything(site.server) == before


def test_an_object_that_has_changed_since_is_refused(site):
    site.run("apply", NEW, "--prune", "--backup", site.backup)
    edit(
        site.server,
        "BGPConfiguration",
        "default",
        {"spec": {"listenPort": 180}},
        manager="operator",
    )
    edit(site.server, "NetworkPolicy", "web", {"spec": {"order": 7}}, "shop")
    changed = everything(site.server)
    said = rollback(site, status=1).stderr
    assert "NetworkPolicy/shop/web has changed in spec.order since the run" in said
    assert "BGPConfiguration" not in said
    assert everything(site.server) == changed

    edit(site.server, "NetworkPolicy", "web", {"spec": {"order": None}}, "shop")
    rollback(site)
    spec = live(site.server, "BGPConfiguration", "default")["spec"]
    assert (spec["listenPort"], spec.get("asNumber")) == (180, None)


def test_a_rollback_meets_the_guards(site):
    pool = {"cidr": "10.51.0.0/16"}
    site.run("apply", {"ip_pools": {"a": pool}}, "--backup", site.backup)
    taken = site.server.create(
        block(stored_as(site.server, "IPPool")[0], "10.51.0.0/31", "pod", None)
    ).json()
    assert "[guard-pool-in-use]" in rollback(site, status=1).stderr
    site.server.delete(taken)

    before = meanings(site.server)
    resized = {"ip_pools": {"a": {**pool, "block_size": 24}}}
    site.run("apply", resized, "--allow", "block-size", "--backup", site.backup)
    assert "[guard-block-size]" in rollback(site, status=1).stderr
    rollback(site, "--allow", "block-size")
    assert meanings(site.server) == before


def test_an_adopted_object_is_given_back(site):
    api_version, kind = stored_as(site.server, "GlobalNetworkSet")
    theirs = {"apiVersion": api_version, "kind": kind, "metadata": {"name": "theirs"}}
    site.server.apply({**theirs, "spec": {"nets": ["::/0"]}})
    before, inventory = meanings(site.server), {"global_network_sets": {"theirs": {"nets": []}}}
    site.run("apply", inventory, "--backup", site.backup)
    rollback(site)
    assert meanings(site.server) == before
    assert site.changes("apply", inventory, "--absent") == {}


def test_each_field_goes_back_to_whoever_had_it(site):
    def service(*ports, **more):
        spec = {"ports": [{"name": f"p{port}", "port": port} for port in ports], **more}
        metadata = {"name": "web", "namespace": "shop"}
        return {"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": spec}

    site.run("apply", {"manifests": [service(80, 443)]})
    site.server.patch(service(), {"spec": {"publishNotReadyAddresses": True}})
    changed = {"manifests": [service(80, publishNotReadyAddresses=False)]}
    site.run("apply", changed, "--backup", site.backup)
    rollback(site)
    assert site.changes("apply", {"manifests": [service(80, 443)]}) == {}
    assert site.changes("apply", {"manifests": [service(80)]}) == {
        "Service/shop/web": ["spec.ports"]
    }
    site.server.delete(service())


def test_a_namespace_goes_only_if_nobody_else_uses_it(site):
    names = [f"{use}-{len(site.server.items('v1', 'Namespace'))}" for use in ("unused", "used")]
    inventory = {
        "name": "spaces",
        "network_policies": {f"{name}/web": allow(80) for name in names},
        "manifests": [
            {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}} for name in names
        ],
    }
    site.run("apply", inventory, "--backup", site.backup)
    owner = {"apiVersion": "example.com/v1", "kind": "ClusterWide", "name": "a", "uid": "b"}
    metadata = {"name": "a", "namespace": names[1], "ownerReferences": [owner]}
    site.server.apply({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata})
    said = rollback(site).stderr
    assert f"Namespace/{names[1]} stays" in said
    phases = [site.server.get("v1", "Namespace", name)["status"]["phase"] for name in names]
    assert phases == ["Terminating", "Active"]


def test_calicos_settings_are_rolled_back_but_never_its_version(empty, proxy_for):
    site, proxy = proxy_for(empty)

    def fails(inventory, *flags):
        policy = {"network_policies": {"default/web": allow(80)}}
        flags = ("--mode", "manifest", "--atomic", "--wait", *flags)
        proxy.requests.clear()
        said = site.run("install", inventory | policy, *flags, status=2).stderr
        assert "the run was rolled back" in said
        assert "default.web" in proxy.written
        assert not empty.server.items(STORAGE, "NetworkPolicy")
        return said

    def break_the_wait(request):
        """A short timeout would also limit the writes of the new CRDs, which take seconds."""
        if request.method == "GET" and "default.web" in proxy.written:
            proxy.intercept = lambda request: None
            return refusal(400, "not now")
        return None

    def running():
        config = empty.server.get("v1", "ConfigMap", "calico-config", "kube-system")
        node = empty.server.get("apps/v1", "DaemonSet", "calico-node", "kube-system")
        return config["data"], node["spec"], container(node)["image"].rsplit(":", 1)[1]

    empty.run("install", installation("3.29.2"), "--mode", "manifest")
    installed = running()
    # No pod ever starts on this cluster.
    said = fails(installation("3.29.2", mtu=1400), "--timeout", "1")
    assert "waiting for Calico to be ready" in said
    assert "[not-rolled-back]" not in said
    assert running() == installed
    assert empty.changes("install", installation("3.29.2")) == {}
    proxy.intercept = break_the_wait
    assert "the upgrade to Calico 3.30.7 is never rolled back" in fails(installation("3.30.7"))
    assert running()[2] == "v3.30.7"


def test_the_commands_in_the_manual(site, tmp_path):
    (tmp_path / "site.yml").write_text(json.dumps(NEW))
    (tmp_path / "calicogen").symlink_to(site.calicogen.path)
    before = meanings(site.server)
    env = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "KUBECONFIG": site.kubeconfig}
    (commands,) = examples("docs/undoing.md", "sh")
    assert "would delete" in run("sh", "-ec", commands, cwd=tmp_path, env=env).stdout
    assert meanings(site.server) == before


def test_a_damaged_backup_or_another_cluster_is_refused(only_crds, tmp_path):
    site, backup = only_crds("native"), tmp_path / "backup.json"
    inventory = {"global_network_sets": {"a": {"nets": ["192.0.2.0/24"]}}}
    site.run("apply", inventory, "--backup", backup)
    whole = backup.read_text()
    for text, words in [
        (whole[: len(whole) // 2], "is damaged"),
        (whole.replace("192.0.2.0", "192.0.3.0"), "does not have the digest"),
        (whole.replace('"version":1', '"version":2'), "format version 2"),
        ("", "is damaged"),
        (json.dumps(inventory), "is no backup"),
    ]:
        backup.write_text(text)
        assert words in site.run("rollback", backup, status=2).stderr
    backup.write_text(whole)
    assert "is another" in only_crds("storage").run("rollback", backup, status=2).stderr

    answer = site.calicogen.call(
        "rollback", backup=str(backup), kubeconfig=str(site.server.kubeconfig)
    )
    assert answer["result"]["summary"] == "deleted GlobalNetworkSet/a"
    assert everything(site.server) == {}
