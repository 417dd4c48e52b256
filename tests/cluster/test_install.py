"""install with the operator: on an empty cluster, as an upgrade, and after kubeinstall."""

import hashlib
import json
import threading

import pytest

from cluster.site_under_test import OPERATOR, STORAGE, allow, container, installation
from support.cases import documents, load
from support.machine import run
from support.releases import ReleaseServer, calicoctl
from support.standin import StandIn


def test_an_empty_cluster_gets_3_29_2_and_is_then_left_alone(empty, upstream):
    inventory = {
        **installation("3.29.2", mtu=1440),
        "api_server": {},
        "ip_pools": {"extra": {"cidr": "172.17.0.0/16", "nat_outgoing": True}},
        "network_policies": {"default/web": allow(80)},
    }
    inventory["installation"]["registry"] = "registry.example.com"
    assert "not installed" in empty.run("status", status=1).stdout
    assert (
        "run `calicogen install`"
        in empty.run("apply", inventory, "--timeout", "2", status=2).stderr
    )

    kubeadm = {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {"name": "kubeadm-config", "namespace": "kube-system"},
    }
    empty.server.apply(
        {**kubeadm, "data": {"ClusterConfiguration": "networking: {podSubnet: 10.244.0.0/16}"}}
    )
    empty.assert_refused("install", inventory, "pool-outside-pod-range")
    empty.server.delete(kubeadm)

    before = empty.versions()
    planned = empty.changes("install", inventory, "--dry-run", "--wait-for-node", "cp1")
    late = empty.run("install", inventory, "--wait-for-node", "cp1", "--timeout", "2", status=2)
    assert "waiting for the node `cp1`" in late.stderr
    assert empty.versions() == before

    node = {"apiVersion": "v1", "kind": "Node", "metadata": {"name": "cp1"}}
    threading.Timer(1, empty.server.apply, [node]).start()
    with StandIn(empty.server, upstream).running() as operator:
        assert empty.changes("install", inventory, "--wait-for-node", "cp1") == planned
        operator.settle()
        empty.assert_quiet("install", inventory)
        empty.assert_quiet("apply", inventory)

    deployment = empty.server.get("apps/v1", "Deployment", "tigera-operator", "tigera-operator")
    assert container(deployment)["image"] == "registry.example.com/tigera/operator:v1.36.5"
    assert empty.server.get(STORAGE, "NetworkPolicy", "default.web")
    staged = {"network_policies": {"default/web": {**allow(80), "staged": True}}}
    assert "3.29" in empty.run("apply", staged, status=1).stderr


def test_an_upgrade_from_3_31_to_3_32(empty, upstream):
    policies = {"name": "site", "network_policies": {"default/web": allow(80)}}
    old = {**installation("3.31.7"), **policies}
    # Only the CRDs of 3.32 know this field.
    new = {**installation("3.32.1", cluster_routing_mode="Felix"), **policies}
    with StandIn(empty.server, upstream).running() as operator:
        empty.run("install", old, "--wait")
        operator.settle()

        # The operator has defaulted `firstFound`, and these CRDs would keep both methods.
        detection = {"node_address_autodetection_v4": {"interface": "eth0"}}
        for inventory in (old, new):
            inventory["installation"]["calico_network"].update(detection)
        empty.run("apply", old)
        network = empty.server.get(OPERATOR, "Installation", "default")["spec"]["calicoNetwork"]
        assert network["nodeAddressAutodetectionV4"] == {"interface": "eth0"}

        planned = empty.changes("install", new, "--dry-run")
        assert planned["Installation/default"] == ["spec.calicoNetwork.clusterRoutingMode"]
        upgraded = empty.changes("install", new, "--wait", "--prune")
        assert "CustomResourceDefinition/installations.operator.tigera.io" in upgraded
        assert "delete" not in upgraded.values()
        operator.settle()
        empty.assert_quiet("install", new, "--prune")
        empty.assert_quiet("apply", new)

    assert "Calico 3.32.1 in operator mode is ready" in empty.run("status").stdout
    assert len(empty.server.items(STORAGE, "NetworkPolicy")) == 1
    assert "3.32.1" in empty.assert_refused("install", old, "guard-downgrade")
    assert "version-differs" in empty.run("diff", old, status=1).stderr


def test_a_cluster_from_kubeinstall_is_taken_over_and_imported(empty, upstream, tmp_path):
    (case,) = [case for case in load("kubeinstall.json") if case["name"] == "operator-defaults"]
    create = (
        "kubectl",
        "--kubeconfig",
        empty.server.kubeconfig,
        "--cache-dir",
        tmp_path,
        "create",
        "-f",
    )
    run(*create, upstream / "calico-3.29" / "tigera-operator.yaml")
    operator = StandIn(empty.server, upstream)
    operator.settle()
    for document in case["documents"]:
        run(*create, "-", stdin=json.dumps(document))
    operator.settle()
    pools = empty.server.items(STORAGE, "IPPool")
    spec = empty.server.get(OPERATOR, "Installation", "default")["spec"]

    (imported,) = documents(empty.run("import", None, "--live").stdout)
    pool = {"cidr": "172.16.0.0/16", "encapsulation": "VXLANCrossSubnet"}
    settings = {"registry": "quay.io/", "calico_network": {"ip_pools": [pool]}}
    assert imported == {"version": "3.29.2", "installation": settings, "api_server": True}

    labelled = ["metadata.labels.name"]
    assert empty.changes("install", imported) == {
        "Installation/default": labelled,
        "APIServer/default": labelled,
    }
    operator.settle()
    assert empty.server.items(STORAGE, "IPPool") == pools
    assert empty.server.get(OPERATOR, "Installation", "default")["spec"] == spec
    empty.assert_quiet("install", imported)


@pytest.fixture
def mirror(upstream):
    server = ReleaseServer(upstream)
    yield server
    server.stop()


@pytest.mark.parametrize(
    ("served", "words"),
    [
        (b"kind: Namespace\n", "wrong sha256"),
        (b"<!DOCTYPE html><html><body>Please log in</body></html>", "web page"),
        ((500, b"broken"), "500"),
    ],
)
def test_a_bad_download_changes_nothing(example, mirror, tmp_path, served, words):
    path = "/v3.33.0/manifests/tigera-operator.yaml"
    good, mirror.routes[path] = mirror.routes[path], served
    flags, options = ("--source", mirror.url), {"env": {"CALICOGEN_CACHE_DIR": tmp_path}}
    before = example.versions()
    assert (
        words in example.run("install", {"version": "3.33.0"}, *flags, status=2, **options).stderr
    )
    assert example.versions() == before

    mirror.routes[path] = good
    assert example.changes("install", {"version": "3.33.0"}, *flags, **options) == {}
    mirror.requests.clear()
    example.run("install", {"version": "3.33.0"}, *flags, **options)
    assert mirror.requests == []


def test_a_version_must_be_exact_and_its_digest_known(example, upstream):
    assert "exact version" in example.run("install", {"version": "3.33"}, status=1).stderr
    unknown = ("install", {"version": "3.33.9"}, "--source", upstream / "calico-3.33", "--dry-run")
    assert "--sha256 tigera-operator.yaml=" in example.run(*unknown, status=2).stderr
    manifest = (upstream / "calico-3.33" / "tigera-operator.yaml").read_bytes()
    example.run(*unknown, "--sha256", hashlib.sha256(manifest).hexdigest())


@pytest.mark.parametrize("arch", ["amd64", "arm64"])
def test_calicoctl_is_replaced_only_by_the_right_file(calicogen, mirror, tmp_path, arch):
    dest = tmp_path / "bin" / "calicoctl"

    def install(version, *flags, **options):
        place = ("--dest", dest, "--arch", arch, "--source", mirror.url)
        cache = {"CALICOGEN_CACHE_DIR": tmp_path / "cache"}
        return calicogen("calicoctl", "--release", version, *place, *flags, env=cache, **options)

    assert install("3.29.2", "--dry-run").stdout.startswith("would install")
    assert not dest.exists()
    install("3.29.2")
    assert run(dest).stdout == f"calicoctl v3.29.2 {arch}\n"
    mirror.requests.clear()
    assert install("3.29.2").stdout.startswith("no changes")
    assert mirror.requests == []

    assert "wrong sha256" in install("3.30.7", "--sha256", "0" * 64, status=2).stderr
    mirror.routes[f"/v3.31.7/calicoctl-linux-{arch}"] = b"<html>Not Found</html>"
    install("3.31.7", status=2)
    assert dest.read_bytes() == calicoctl("3.29.2", arch)
    assert list(dest.parent.iterdir()) == [dest]

    install("3.30.7")
    assert run(dest).stdout == f"calicoctl v3.30.7 {arch}\n"
