"""A module that has no binary says what to do, and changes nothing."""

import shutil

import pytest

from support.machine import ROOT
from support.puppet import CHANGED_AND_FAILED, FAILED, FAILED_TO_COMPILE, Node, declare

INSTALL = declare("class", "calicogen::install", operator=True)
SPEC = {"hosts": {"node": {"address": "192.0.2.1"}}, "networks": {"web": {"cidr": "10.1.0.0/16"}}}
NOMAD = declare("class", "calicogen::nomad", spec=SPEC, host="node")


def written(node):
    return sorted(node.root.rglob("*"))


def test_the_sources_fail_the_catalog(tmp_path):
    shutil.copytree(ROOT / "puppet", tmp_path / "modules/calicogen")
    node = Node(tmp_path / "node", tmp_path / "modules")
    before = written(node)
    assert "Deploy the built module" in node.apply(INSTALL, status=FAILED_TO_COMPILE)
    assert written(node) == before


@pytest.mark.parametrize("site", [INSTALL, NOMAD], ids=["install", "nomad"])
def test_a_node_with_another_processor_fails_before_its_first_change(modules, site, tmp_path):
    node = Node(tmp_path, modules, hardware="s390x")
    before = written(node)
    log = node.apply(site, status=FAILED)
    assert "/returns: This copy of the module has no binary for linux-s390x: deploy one" in log, log
    assert written(node) == before


def test_a_package_may_bring_the_binary_in_the_same_run(modules, calicogen, tmp_path):
    node = Node(tmp_path, modules, hardware="s390x")
    package = f"""
        # Many sites set this default, which lacks /usr/local/bin.
        Exec {{ path => '/usr/bin:/bin' }}
        file {{ '/usr/local/bin/calicogen': source => '{calicogen.path}', mode => '0755' }}
        -> Class['calicogen::install']
    """
    site = declare("class", "calicogen::install", calicoctl=False) + package
    # There is no cluster, so the class gets as far as the kubeconfig.
    assert "/etc/kubernetes/admin.conf" in node.apply(site, status=CHANGED_AND_FAILED)
    assert node.path("/etc/calico").is_dir()
