"""The class without the operator: on an empty cluster, and on one that kubeinstall set up."""

import shutil
import socket

import yaml

from puppet_site import mode
from support.installed import STORED, calico_node, install_plain_manifest
from support.manual import example
from support.puppet import CHANGED_AND_FAILED, FAILED, NODE_NAME, UNCHANGED, declare
from support.snapshot import versions

# As much of kubeinstall as the replacement class touches.
KUBEINSTALL = """
class kubeinstall {
  $calico_version = '3.29.2'
  $calico_mtu = undef
  $install_calicoctl = true
  $install_calico_operator = false
  $node_name = $facts['networking']['fqdn']
  $pod_network_cidr = '172.16.0.0/16'
}
"""


def test_installs_on_an_empty_cluster(controller, cluster, releases):
    settings = {"mtu": 1400, "cidr": "10.244.0.0/16", "installation_registry": "mirror.example/"}
    site = declare("class", "calicogen::install", **settings)
    empty = versions(cluster)

    assert "would create" in controller.apply(site, "--noop", status=UNCHANGED)
    assert not controller.path("/usr/local/bin/calicoctl").exists()
    impatient = declare("class", "calicogen::install", **settings, timeout=2)
    assert "node.test" in controller.apply(impatient, status=CHANGED_AND_FAILED)
    assert versions(cluster) == empty

    cluster.add_node(NODE_NAME)
    controller.apply(site)
    container = calico_node(cluster)
    variables = {variable["name"]: variable.get("value") for variable in container["env"]}
    assert container["image"] == "mirror.example/calico/node:v3.29.2"
    assert variables["CALICO_IPV4POOL_CIDR"] == "10.244.0.0/16"
    assert variables["CALICO_IPV4POOL_VXLAN"] == "CrossSubnet"
    assert (
        cluster.get("v1", "ConfigMap", "calico-config", "kube-system")["data"]["veth_mtu"] == "1400"
    )
    assert mode(controller, "/usr/local/bin/calicoctl") == 0o755
    assert "calicogen" in controller.run("/usr/local/bin/calicogen", "--version").stdout

    # A link to the right calicoctl is as good as the file.
    link = controller.path("/usr/local/bin/calicoctl")
    link.symlink_to(link.rename(link.with_name("calicoctl-3.29.2")).name)

    before, downloads = versions(cluster), len(releases.requests)
    controller.apply(site, status=UNCHANGED)
    assert versions(cluster) == before
    assert len(releases.requests) == downloads

    # The default pool neither replaces the cluster's nor joins it.
    del settings["cidr"]
    log = controller.apply(declare("class", "calicogen::install", **settings), status=FAILED)
    assert "guard-drop-pools" in log
    assert "172.16." not in log


def test_takes_over_from_kubeinstall(controller, cluster, upstream, tmp_path):
    pool = install_plain_manifest(cluster, upstream)
    image = calico_node(cluster)["image"]
    cluster.add_node(NODE_NAME)

    module = tmp_path / "modules/kubeinstall/manifests"
    (module / "install").mkdir(parents=True)
    (module / "init.pp").write_text(KUBEINSTALL)
    shutil.copy(controller.modules / "calicogen/examples/kubeinstall/calico.pp", module / "install")
    controller.modules = f"{controller.modules}:{tmp_path / 'modules'}"
    site = "include kubeinstall, kubeinstall::install::calico"

    before = versions(cluster)
    log = controller.apply(site, status=CHANGED_AND_FAILED)
    assert "guard-encapsulation" in log
    assert "IPIP" in log
    assert versions(cluster) == before

    controller.hiera(yaml.safe_load(example("docs/migrating.md", "yaml", "kubeinstall::")))
    controller.apply(site)
    controller.apply(site, status=UNCHANGED)
    assert cluster.get(STORED, "IPPool", "default-ipv4-ippool")["spec"] == pool["spec"]
    assert calico_node(cluster)["image"] == image


def test_an_unreachable_cluster_fails_the_run(node, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        config = {
            "clusters": [{"name": "c", "cluster": {"server": f"https://{address}"}}],
            "users": [{"name": "u", "user": {"token": "t"}}],
            "contexts": [{"name": "x", "context": {"cluster": "c", "user": "u"}}],
            "current-context": "x",
        }
        node.write("/etc/admin.conf", yaml.dump(config))
        inventory = {"global_network_sets": {"a": {"nets": ["198.51.100.0/24"]}}}
        site = declare(
            "calicogen_inventory",
            "site",
            inventory=inventory,
            kubeconfig="/etc/admin.conf",
            timeout=1,
        )
        assert address in node.apply(site, status=FAILED)
