"""One 3.33 cluster with the operator, which the role installs over SSH and `apply` then keeps."""

from textwrap import indent

import pytest

from steps import task
from support import drift
from support.ansible import FAILED, role
from support.installed import OPERATOR, V3, installation
from support.machine import ROOT
from support.manual import example
from support.snapshot import versions
from support.standin import StandIn

KINDS = [(OPERATOR, "Installation"), (V3, "GlobalNetworkSet"), (V3, "NetworkPolicy")]


@pytest.fixture(scope="module")
def cluster(apiservers):
    server = apiservers()
    yield server
    server.stop()


@pytest.fixture(scope="module")
def operator(cluster, upstream):
    with StandIn(cluster, upstream).running() as stand_in:
        yield stand_in


@pytest.fixture(scope="module")
def install(ansible, target, cluster, releases):
    """Runs the role, with the dual-stack BGP example as its inventory."""
    target.write("/etc/kubernetes/admin.conf", cluster.kubeconfig.read_text())
    inventory = (ROOT / "examples/dual-stack-bgp.yml").read_text()
    settings = {"version": "3.33.0", "source": releases.url, "inventory": inventory, "wait": True}

    def run(*flags, status=0, **more):
        return ansible.play(role(**settings | more), *flags, hosts=target.hosts, status=status)

    return run


@pytest.fixture(scope="module", autouse=True)
def installed(install, operator, cluster, target):
    empty = versions(cluster)
    preview = install("--check", "--diff")
    assert "would create" in preview["Install Calico and apply the inventory"]["summary"]
    assert "example-peer-password" not in preview.log
    assert versions(cluster) == empty
    assert not target.path("/usr/local/bin").exists()

    install(mtu=1440)
    operator.settle()


def test_the_role_leaves_the_files_that_the_class_leaves(target):
    modes = {
        "/usr/local/bin/calicogen": 0o755,
        "/usr/local/bin/calicoctl": 0o755,
        "/etc/calico": 0o700,
        "/etc/calico/calicoctl.cfg": 0o600,
        "/etc/kubernetes/calico-custom-resources.yaml": 0o600,
    }
    assert {path: target.path(path).stat().st_mode & 0o777 for path in modes} == modes
    assert "v3.33.0" in target.path("/usr/local/bin/calicoctl").read_text()
    assert "/etc/kubernetes/admin.conf" in target.path("/etc/calico/calicoctl.cfg").read_text()


def test_a_second_run_changes_nothing_and_a_new_mtu_arrives(install, cluster):
    def network():
        return installation(cluster)["spec"]["calicoNetwork"]

    assert len(network()["ipPools"]) == 2
    assert len(cluster.items(V3, "BGPPeer")) == 2
    before = versions(cluster, *KINDS)
    assert install(mtu=1440).changed == 0
    assert versions(cluster, *KINDS) == before

    # From the command line a number is text.
    log = install("--diff", "-e", "calicogen_mtu=1400").log
    assert "+    mtu: 1400" in log
    assert "updated Installation/default (spec.calicoNetwork.mtu)" in log
    assert network()["mtu"] == 1400


def test_waiting_fails_while_calico_is_degraded(ansible, operator, cluster):
    settings = {"kubeconfig": str(cluster.kubeconfig), "wait": True}
    tasks = [
        task("apply", "apply", inventory={}, **settings),
        task("info", "cluster_info", **settings),
    ]
    with operator.refusing("the pool is wrong"):
        ran = ansible.play([{"block": tasks, "ignore_errors": True}])
    for name in ("apply", "info"):
        assert ran[name]["failed"]
        assert "the pool is wrong" in ran[name]["msg"]


def test_drift_is_shown_mended_and_removed(ansible_with_wheel, cluster):
    """On the controller, where the wheel stands in for the binary and KUBECONFIG names the cluster."""

    def apply(name, inventory, **options):
        # The wheel is on Ansible's PYTHONPATH, which a task loses under `become`.
        keywords = {"environment": {"KUBECONFIG": str(cluster.kubeconfig), "PYTHONPATH": ""}}
        return task(name, "apply", keywords, inventory=inventory, name="shop", **options)

    ansible_with_wheel.play([apply("first", drift.FIRST)])
    drift.tamper(cluster)

    before = versions(cluster, *KINDS)
    ran = ansible_with_wheel.play([apply("check", drift.EDITED)], "--check", "--diff")
    assert all(field in ran["check"]["summary"] for field in drift.CHANGED_FIELDS)
    assert ran.changed == 1
    assert drift.STRAY_NET in ran.log
    assert versions(cluster, *KINDS) == before

    ran = ansible_with_wheel.play([apply("mend", drift.EDITED), apply("again", drift.EDITED)])
    assert (ran["mend"]["changed"], ran["again"]["changed"]) == (True, False)
    drift.assert_mended(cluster)

    absent = [apply(name, drift.WITHOUT_THE_SET, state="absent") for name in ("absent", "gone")]
    ran = ansible_with_wheel.play([apply("prune", drift.WITHOUT_THE_SET, prune=True), *absent])
    removed = {name: [each["resource"] for each in ran[name]["objects"]] for name in ran.tasks}
    assert removed == {
        "prune": ["GlobalNetworkSet/partners"],
        "absent": ["NetworkPolicy/default/api"],
        "gone": [],
    }
    assert drift.specs(cluster) == {}


def test_a_guard_stops_the_role(install, cluster):
    before = versions(cluster, *KINDS)
    ran = install(inventory={}, cidr="10.50.0.0/16", status=FAILED)
    diagnostics = ran["Install Calico and apply the inventory"]["diagnostics"]
    assert any(found["code"].startswith("guard-") for found in diagnostics)
    assert versions(cluster, *KINDS) == before


def test_secrets_reach_the_cluster_and_no_log(ansible, vault, target, cluster, tmp_path):
    (tmp_path / "vault.yml").write_text(f"note: {vault.inline('hunter-two')}")
    secret = {
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": {"name": "s", "namespace": "default"},
    }
    inventory = {
        "global_network_sets": {
            "noted": {"nets": ["192.0.2.0/24"], "annotations": {"note": "{{ note }}"}}
        },
        "manifests": [secret | {"stringData": {"key": "{{ note | upper }}"}}],
    }
    tasks = [task("apply", "apply", inventory=inventory, kubeconfig=str(cluster.kubeconfig))]
    flags = ("--diff", "-vvv", "-e", f"@{tmp_path}/vault.yml", *vault.flags)
    ran = ansible.play(tasks, *flags, hosts=target.hosts)

    stored = cluster.get(V3, "GlobalNetworkSet", "noted")
    assert stored["metadata"]["annotations"]["note"] == "hunter-two"
    assert cluster.get("v1", "Secret", "s")["data"] == {"key": "SFVOVEVSLVRXTw=="}
    assert "hunter" not in ran.log.lower()
    assert "SFVOVEVSLVRXTw" not in ran.log


def test_the_manuals_examples_of_apply_and_cluster_info(ansible, target, cluster):
    tasks = example("docs/ansible.md", "yaml", ".apply:") + example(
        "docs/ansible.md", "yaml", ".cluster_info:"
    )
    ran = ansible.playbook(
        f"- hosts: all\n  gather_facts: false\n  tasks:\n{indent(tasks, '    ')}",
        hosts=target.hosts,
    )

    assert cluster.get(V3, "GlobalNetworkSet", "offices")
    info = ran["Read the cluster"]
    assert (info["ready"], info["mode"], info["changed"]) == (True, "operator", False)
    assert "offices" in info["inventory"]["global_network_sets"]


def test_a_task_sends_the_binary_along_once(ansible, target, cluster):
    """`import_inventory` takes two requests."""

    def installed_binary(mode):
        return {"file": {"path": "/usr/local/bin/calicogen", "mode": mode}}

    info = task("info", "cluster_info", kubeconfig=str(cluster.kubeconfig), import_inventory=True)
    tasks = [{"block": [installed_binary("0644"), info], "always": [installed_binary("0755")]}]
    ran = ansible.play(tasks, "-vvv", hosts=target.hosts)

    assert "installation" in ran["info"]["inventory"]
    assert ran.log.count(f"PUT {ansible.collection}/bin/") == 1
