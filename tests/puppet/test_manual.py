"""The README and docs/puppet.md, followed from an empty cluster to an upgraded one."""

from support.cases import documents
from support.installed import OPERATOR, STORED, installation, operator_image
from support.manual import example
from support.puppet import FAILED_TO_COMPILE, NODE_NAME, UNCHANGED
from support.snapshot import versions
from support.standin import StandIn


def manual(containing, language="puppet"):
    return example("docs/puppet.md", language, containing)


def test_the_function_example_writes_its_file(node):
    node.apply(manual("calicogen::to_yaml"))
    written = documents(node.path("/etc/calico-resources.yaml").read_text())
    assert [document["kind"] for document in written] == ["Installation", "APIServer"]


def test_the_error_is_the_one_shown(node):
    log = node.apply(manual("calicogen::installation"), status=FAILED_TO_COMPILE)
    assert manual("Evaluation Error", "text").strip() in log.replace(f"{node.folder}/", "")


def test_the_hiera_example_compiles_while_its_expectation_holds(node):
    data = manual("calicogen::install::inventory", "yaml")
    node.hiera(*documents(data))
    node.apply("include calicogen::install", "--tags", "nothing", status=UNCHANGED)
    node.hiera(*documents(data.replace("verdict: allow", "verdict: deny")))
    log = node.apply("include calicogen::install", status=FAILED_TO_COMPILE)
    assert "expectation-failed" in log


def test_installs_changes_and_upgrades(controller, cluster, upstream):
    install = manual("class { 'calicogen::install'")
    resources = manual("'edge'") + manual("'bgp-passwords'")
    site = install + resources
    kinds = [(OPERATOR, "Installation"), (OPERATOR, "Goldmane"), (STORED, "GlobalNetworkSet")]
    cluster.add_node(NODE_NAME)

    with StandIn(cluster, upstream).running() as operator:
        controller.apply(example("README.md", "puppet", "calicogen::install"))
        operator.settle()
        assert operator_image(cluster) == "quay.io/tigera/operator:v1.40.15"
        assert installation(cluster)["spec"]["calicoNetwork"]["mtu"] == 1440

        assert "correct horse" not in controller.apply(site, "--show_diff")
        operator.settle()
        assert installation(cluster)["spec"]["calicoNetwork"]["bgp"] == "Disabled"
        assert cluster.get(STORED, "GlobalNetworkSet", "partners")
        assert cluster.get("v1", "Secret", "bgp-passwords", "calico-system")

        log = controller.apply(site.replace("1440", "1400"))
        assert manual("updated Installation", "text").strip() in log
        assert installation(cluster)["spec"]["calicoNetwork"]["mtu"] == 1400

        upgraded = site.replace("3.31.7", "3.32.1")
        controller.apply(upgraded)
        operator.settle()
        assert operator_image(cluster) == "quay.io/tigera/operator:v1.42.3"
        assert "v3.32.1" in controller.run("/usr/local/bin/calicoctl").stdout

        before = versions(cluster, *kinds)
        controller.apply(upgraded, status=UNCHANGED)
        assert versions(cluster, *kinds) == before
