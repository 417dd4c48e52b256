"""One 3.33 cluster with the operator, which the class installs and `calicogen_inventory` then keeps."""

import pytest

from support import drift
from support.installed import OPERATOR, V3, installation
from support.machine import ROOT
from support.puppet import FAILED, LIKE_PUPPET_8, NODE_NAME, UNCHANGED, Node, data, declare
from support.snapshot import versions
from support.standin import StandIn

KINDS = [
    (OPERATOR, "Installation"),
    (V3, "GlobalNetworkSet"),
    (V3, "NetworkPolicy"),
    (V3, "BGPPeer"),
]


@pytest.fixture(scope="module")
def cluster(apiservers):
    server = apiservers()
    server.add_node(NODE_NAME)
    yield server
    server.stop()


@pytest.fixture(scope="module")
def operator(cluster, upstream):
    with StandIn(cluster, upstream).running() as stand_in:
        yield stand_in


@pytest.fixture(scope="module")
def install(cluster, releases):
    """The class, with the dual-stack BGP example as its inventory."""
    settings = {
        "version": "3.33.0",
        "operator": True,
        "kubeconfig": cluster.kubeconfig,
        "source": releases.url,
        # Native CRDs need no API server of Calico's.
        "inventory": [(ROOT / "examples/dual-stack-bgp.yml").read_text(), {"api_server": False}],
        "wait": True,
    }
    return lambda **more: declare("class", "calicogen::install", **settings | more)


@pytest.fixture(scope="module", params=[8, 7])
def node(request, modules, tmp_path_factory, operator, install):
    """Puppet 8 installs Calico, and Puppet 7 finds it there."""
    node = Node(tmp_path_factory.mktemp("node"), modules, request.param)
    if node.puppet == 8:
        assert "would create" in node.apply(install(), "--noop", status=UNCHANGED)
    node.apply(install())
    operator.settle()
    return node


@pytest.fixture
def inventory(cluster):
    return lambda name, **more: declare(
        "calicogen_inventory", name, kubeconfig=cluster.kubeconfig, **more
    )


def test_a_second_run_changes_nothing(node, cluster, install):
    assert len(installation(cluster)["spec"]["calicoNetwork"]["ipPools"]) == 2
    assert cluster.items(V3, "BGPPeer")
    before = versions(cluster, *KINDS)
    node.apply(install(), *LIKE_PUPPET_8, status=UNCHANGED)
    assert versions(cluster, *KINDS) == before


def test_a_run_without_changes_still_waits(node, operator, install):
    with operator.refusing("the pool is wrong"):
        assert "the pool is wrong" in node.apply(install(), status=FAILED)


def test_drift_is_shown_mended_and_removed(node, cluster, inventory):
    node.apply(inventory("shop", inventory=drift.FIRST))
    drift.tamper(cluster)
    site = inventory("shop", inventory=drift.EDITED, prune=True)

    before = versions(cluster, *KINDS)
    log = node.apply(site, "--noop", "--show_diff", status=UNCHANGED)
    (message,) = [line for line in log.splitlines() if "would update" in line]
    assert all(field in message for field in drift.CHANGED_FIELDS)
    assert drift.STRAY_NET in log
    assert versions(cluster, *KINDS) == before

    log = node.apply(site)
    assert all(field in log for field in drift.CHANGED_FIELDS)
    assert drift.STRAY_NET not in log
    drift.assert_mended(cluster)
    node.apply(site, status=UNCHANGED)

    node.apply(inventory("shop", inventory=drift.WITHOUT_THE_SET, prune=True))
    assert drift.specs(cluster).keys() == {"NetworkPolicy"}

    absent = inventory("shop", ensure="absent")
    assert "NetworkPolicy/default/api" in node.apply(absent)
    assert drift.specs(cluster) == {}
    assert installation(cluster)
    node.apply(absent, status=UNCHANGED)


def test_secrets_reach_the_cluster_and_no_log_or_report(node, cluster):
    def noted(name, note):
        """An inventory in Puppet's language, which is YAML too once its arrows are colons."""
        settings = f"nets => ['192.0.2.0/24'], annotations => {{note => {note}}}"
        return f"{{global_network_sets => {{{name} => {{{settings}}}}}}}"

    deferred = "Deferred('new', [Sensitive, Deferred('join', [['hunter-', 'lazy']])])"
    as_yaml = data(noted("late", "hunter-late").replace(" =>", ":"))
    inventories = {
        "nested": noted("nested", "Sensitive('hunter-nested')"),
        "whole": f"Sensitive({noted('whole', data('hunter-whole'))})",
        "text": f"Sensitive({data(noted('text', 'hunter-text').replace(' =>', ':'))})",
        "lazy": noted("lazy", deferred),
        "late": f"Deferred('inline_epp', ['<%= Sensitive($text) %>', {{text => {as_yaml}}}])",
    }
    for name in inventories:
        cluster.delete({"apiVersion": V3, "kind": "GlobalNetworkSet", "metadata": {"name": name}})
    metadata = {"name": "nested", "annotations": {"note": "hunter-before"}}
    old = {"apiVersion": V3, "kind": "GlobalNetworkSet", "metadata": metadata, "spec": {}}
    cluster.apply(old, "calicogen")

    site = f"Calicogen_inventory {{ kubeconfig => {data(cluster.kubeconfig)} }}\n"
    for name, inventory in inventories.items():
        site += f"calicogen_inventory {{ {name}: inventory => {inventory} }}\n"
    log = node.apply(site, "--show_diff", "--debug", *LIKE_PUPPET_8)

    for name in inventories:
        stored = cluster.get(V3, "GlobalNetworkSet", name)
        assert stored["metadata"]["annotations"]["note"] == f"hunter-{name}"
    report = (node.confdir / "vardir/state/last_run_report.yaml").read_text()
    assert "hunter" not in log + report
    assert "[diff redacted]" in log
