"""`backup` and `atomic` through each door, on one cluster whose calico-node never becomes ready."""

import json
import stat
from contextlib import nullcontext

import pytest

from support import ansible, puppet
from support.installed import STORED
from support.overlay import Overlay

VERSION = "3.31.7"


def partners(net):
    return {"global_network_sets": {"partners": {"nets": [net]}}}


FIRST, SECOND = "198.51.100.0/24", "203.0.113.0/24"


@pytest.fixture(scope="module")
def cluster(apiservers, calicogen, releases):
    """Calico as the class and the role install it with their defaults."""
    server = apiservers()
    pool = {"cidr": "172.16.0.0/16", "encapsulation": "VXLANCrossSubnet"}
    installation = {"registry": "quay.io/", "calico_network": {"ip_pools": [pool]}}
    inventory = {"version": VERSION, "name": "calico", "installation": installation}
    inventory |= partners(FIRST)
    flags = ("--mode", "manifest", "--source", releases.url, "--kubeconfig", server.kubeconfig)
    calicogen("install", "-", *flags, stdin=json.dumps(inventory))
    yield server
    server.stop()


@pytest.fixture(scope="module")
def doors(dist, cluster, releases, python_package, tmp_path_factory):
    """For each door, a function that applies an inventory with some settings, and may fail."""
    folder = tmp_path_factory.mktemp("doors")
    node = puppet.Node(folder / "node", puppet.install_module(dist.puppet_module, folder), 8)
    controller, host = ansible.Controller(dist, folder), Overlay(folder / "host")
    kubeconfig = {"kubeconfig": str(cluster.kubeconfig)}
    install = {"version": VERSION, "operator": False, "source": releases.url, "calicoctl": False}

    def with_puppet(kind, title, fails, **parameters):
        log = node.apply(puppet.declare(kind, title, **kubeconfig, **parameters), status=None)
        assert ("Error: /Stage" in log) == fails, log

    def play(tasks, fails):
        return controller.play(tasks, behind=host, status=ansible.FAILED if fails else 0)

    def ansible_module(fails, **options):
        apply = {"name": "it", "calicogen.calico.apply": kubeconfig | options | {"name": "calico"}}
        ran = play([apply], fails)
        assert ran["it"].get("rolled_back", False) == fails

    def ansible_role(fails, **variables):
        play(ansible.role(**install | kubeconfig | variables), fails)

    def python(fails, **fields):
        with pytest.raises(python_package.Error) if fails else nullcontext() as raised:
            python_package.call("apply", name="calico", **kubeconfig, **fields)
        assert not fails or raised.value.result["rolled_back"] is True

    return {
        "puppet type": lambda fails, **more: with_puppet(
            "calicogen_inventory", "calico", fails, **more
        ),
        "puppet class": lambda fails, **more: with_puppet(
            "class", "calicogen::install", fails, node_name=False, **install, **more
        ),
        "ansible module": ansible_module,
        "ansible role": ansible_role,
        "python": python,
    }


@pytest.mark.parametrize(
    "door", ["puppet type", "puppet class", "ansible module", "ansible role", "python"]
)
def test_a_run_is_undone_by_itself_or_from_its_backup(
    door, doors, cluster, python_package, tmp_path
):
    def nets():
        return cluster.get(STORED, "GlobalNetworkSet", "partners")["spec"]["nets"]

    doors[door](True, inventory=partners(SECOND), atomic=True, wait=True, timeout=2)
    assert nets() == [FIRST]

    backup = tmp_path / "backup"
    doors[door](False, inventory=partners(SECOND), backup=str(backup))
    assert nets() == [SECOND]
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600

    undone = python_package.call("rollback", backup=str(backup), kubeconfig=str(cluster.kubeconfig))
    assert "GlobalNetworkSet/partners" in [each["resource"] for each in undone["objects"]]
    assert nets() == [FIRST]
