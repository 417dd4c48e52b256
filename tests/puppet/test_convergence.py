"""One 3.33 cluster with the operator, which the class installs and `calicogen_inventory` then keeps."""

import copy

import pytest

from puppet_site import OPERATOR, V3, installation, register_node
from support.machine import ROOT
from support.puppet import FAILED, LIKE_PUPPET_8, UNCHANGED, Node, data, declare
from support.snapshot import versions
from support.standin import StandIn

KINDS = [
    (OPERATOR, "Installation"),
    (V3, "GlobalNetworkSet"),
    (V3, "NetworkPolicy"),
    (V3, "BGPPeer"),
]
SHOP = {
    "global_network_sets": {"partners": {"nets": ["198.51.100.0/24"]}},
    "network_policies": {
        "default/api": {
            "order": 10,
            "selector": {"app": "api"},
            "ingress": [{"action": "Allow", "ports": [3000]}],
        }
    },
}


@pytest.fixture(scope="module")
def cluster(apiservers):
    server = apiservers()
    register_node(server)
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


@pytest.fixture(scope="module")
def node(modules, tmp_path_factory, operator, install):
    node = Node(tmp_path_factory.mktemp("node"), modules)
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
    operator.degraded = ("InvalidConfigurationError", "the pool is wrong")
    try:
        operator.settle()
        assert "the pool is wrong" in node.apply(install(), status=FAILED)
    finally:
        operator.degraded = None
        operator.settle()


def test_drift_is_shown_mended_and_removed(node, cluster, inventory):
    node.apply(inventory("shop", inventory=SHOP))
    partners = cluster.get(V3, "GlobalNetworkSet", "partners")
    cluster.patch(partners, {"spec": {"nets": ["198.51.100.0/24", "0.0.0.0/0"]}}, "someone")
    edited = copy.deepcopy(SHOP)
    del edited["network_policies"]["default/api"]["order"]
    edited["network_policies"]["default/api"]["ingress"][0]["ports"] = [3001]
    site = inventory("shop", inventory=edited, prune=True)
    fields = ("spec.nets", "spec.order", "spec.ingress")

    before = versions(cluster, *KINDS)
    log = node.apply(site, "--noop", "--show_diff", status=UNCHANGED)
    (message,) = [line for line in log.splitlines() if "would update" in line]
    assert all(field in message for field in fields)
    assert "0.0.0.0/0" in log
    assert versions(cluster, *KINDS) == before

    log = node.apply(site)
    assert all(field in log for field in fields)
    assert "0.0.0.0/0" not in log
    assert cluster.get(V3, "GlobalNetworkSet", "partners")["spec"]["nets"] == ["198.51.100.0/24"]
    assert "order" not in cluster.get(V3, "NetworkPolicy", "api")["spec"]
    node.apply(site, status=UNCHANGED)

    del edited["global_network_sets"]
    node.apply(inventory("shop", inventory=edited, prune=True))
    assert cluster.get(V3, "GlobalNetworkSet", "partners") is None

    absent = inventory("shop", ensure="absent")
    assert "NetworkPolicy/default/api" in node.apply(absent)
    assert cluster.get(V3, "NetworkPolicy", "api") is None
    assert installation(cluster)
    node.apply(absent, status=UNCHANGED)


def test_secrets_reach_the_cluster_and_no_log_or_report(node, cluster):
    def resource(name, inventory):
        kubeconfig = data(cluster.kubeconfig)
        return f"calicogen_inventory {{ {name}: kubeconfig => {kubeconfig}, inventory => {inventory} }}\n"

    def annotated(name, note):
        settings = f"nets => ['192.0.2.0/24'], annotations => {{note => {note}}}"
        return f"{{global_network_sets => {{{name} => {{{settings}}}}}}}"

    lazy = "Deferred('new', [Sensitive, Deferred('join', [['hunter', 'three']])])"
    site = resource("nested", annotated("nested", "Sensitive('hunterone')"))
    site += resource("whole", f"Sensitive({annotated('whole', data('huntertwo'))})")
    site += resource("lazy", annotated("lazy", lazy))
    log = node.apply(site, "--show_diff", "--debug", *LIKE_PUPPET_8)

    report = (node.confdir / "vardir/state/last_run_report.yaml").read_text()
    for name, secret in {
        "nested": "hunterone",
        "whole": "huntertwo",
        "lazy": "hunterthree",
    }.items():
        assert (
            cluster.get(V3, "GlobalNetworkSet", name)["metadata"]["annotations"]["note"] == secret
        )
        assert secret not in log + report
