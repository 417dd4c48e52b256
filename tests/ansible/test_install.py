"""Installing in each mode, upgrading, taking over, and what can go wrong on the way."""

import json
import socket

import pytest

from steps import task
from support.ansible import FAILED, role
from support.installed import (
    OPERATOR,
    STORED,
    calico_node,
    install_plain_manifest,
    installation,
    operator_image,
)
from support.manual import example
from support.overlay import Overlay
from support.snapshot import versions
from support.standin import StandIn

ROLE = "role: calicogen.calico.install"


@pytest.fixture
def host(cluster, tmp_path):
    """A control plane node as kubeadm leaves it."""
    overlay = Overlay(tmp_path / "host")
    overlay.write("/etc/kubernetes/admin.conf", cluster.kubeconfig.read_text())
    return overlay


def test_manifest_mode_on_an_empty_cluster(ansible, host, cluster, releases):
    settings = {
        "version": "v3.29.2",
        "operator": False,
        "source": releases.url,
        "node_name": "node.test",
        "cidr": "10.244.0.0/16",
        "mtu": 1400,
        "registry": "mirror.example/",
        "inventory": {"network_policies": {"default/api": {"ingress": [{"action": "Allow"}]}}},
    }
    empty = versions(cluster)
    assert "node.test" in ansible.play(role(**settings, timeout=1), behind=host, status=FAILED).log
    assert versions(cluster) == empty

    cluster.add_node("node.test")
    ansible.play(role(**settings), behind=host)
    node = calico_node(cluster)
    assert node["image"] == "mirror.example/calico/node:v3.29.2"
    assert {"name": "CALICO_IPV4POOL_CIDR", "value": "10.244.0.0/16"} in node["env"]
    config = cluster.get("v1", "ConfigMap", "calico-config", "kube-system")
    assert config["data"]["veth_mtu"] == "1400"
    # calicoctl stores a policy under its tier's name, with its types filled in.
    assert cluster.get(STORED, "NetworkPolicy", "default.api")["spec"]["types"] == ["Ingress"]
    assert not host.path("/etc/kubernetes/calico-custom-resources.yaml").exists()

    before = versions(cluster, (STORED, "NetworkPolicy"))
    assert ansible.play(role(**settings), behind=host).changed == 0
    assert versions(cluster, (STORED, "NetworkPolicy")) == before


def test_taking_over_a_plain_manifest_install(ansible, host, cluster, upstream, releases):
    pool = install_plain_manifest(cluster, upstream)
    settings = {"version": "3.29.2", "operator": False, "source": releases.url, "calicoctl": False}

    before = versions(cluster)
    log = ansible.play(role(**settings), behind=host, status=FAILED).log
    assert "guard-encapsulation" in log
    assert "IPIP" in log
    assert versions(cluster) == before

    ansible.play(role(**settings, encapsulation="IPIP"), behind=host)
    assert cluster.get(STORED, "IPPool", "default-ipv4-ippool")["spec"] == pool["spec"]
    assert not host.path("/usr/local/bin/calicoctl").exists()


def test_a_cluster_with_pools_of_its_own_gets_no_default_pool(
    ansible, host, cluster, calicogen, releases
):
    own = {
        "version": "3.31.7",
        "ip_pools": {"pods": {"cidr": "10.48.0.0/16", "ipip_mode": "Always"}},
    }
    flags = ("--mode", "manifest", "--source", releases.url, "--kubeconfig", cluster.kubeconfig)
    calicogen("install", "-", *flags, stdin=json.dumps(own))
    pools = {each["metadata"]["name"]: each["spec"] for each in cluster.items(STORED, "IPPool")}
    assert list(pools) == ["pods"]

    read = task(
        "read",
        "cluster_info",
        {"register": "live"},
        kubeconfig=str(cluster.kubeconfig),
        import_inventory=True,
        doctor=True,
    )
    settings = {"version": "3.31.7", "operator": False, "source": releases.url, "calicoctl": False}
    ran = ansible.play([read, *role(**settings, inventory="{{ live.inventory }}")], behind=host)
    assert "unknown-request-field" not in ran.log
    page = ansible.run("ansible-doc", "--json", "calicogen.calico.cluster_info")
    (documented,) = json.JSONDecoder().raw_decode(page)[0].values()
    returned = {name for name in ran["read"] if not name.startswith("_")}
    assert returned - {"changed", "diagnostics", "failed", "warnings"} == set(documented["return"])
    assert (ran["read"]["layout"], ran["read"]["manifest"]) == ("plain", "calico.yaml")
    assert {
        each["metadata"]["name"]: each["spec"] for each in cluster.items(STORED, "IPPool")
    } == pools
    assert "172.16." not in json.dumps(calico_node(cluster))

    # Once one of the pool's variables is set, the cluster gets that pool too.
    described = role(**settings, inventory=own, block_size=27)
    assert "172.16.0.0/16" in ansible.play(described, "--check", "--diff", behind=host).log


def test_the_manuals_playbooks_then_each_upgrade(ansible, host, cluster, upstream, releases):
    playbook = example("docs/ansible.md", "yaml", ROLE)
    hosts = {"control_plane": {"ansible_connection": "local", "ansible_become": False}}

    def run(version, playbook=playbook):
        variables = json.dumps({"calicogen_source": releases.url, "calicogen_version": version})
        ran = ansible.playbook(playbook, "-e", variables, hosts=hosts, behind=host)
        operator.settle()
        return ran

    def upgrade(release):
        inventory = "{{ lookup('file', '/etc/kubernetes/calico-custom-resources.yaml') }}"
        options = {"kubeconfig": str(cluster.kubeconfig), "source": releases.url, "name": "calico"}
        return task(release, "install", inventory=inventory, release=release, wait=True, **options)

    with StandIn(cluster, upstream).running() as operator:
        run("3.29.2")
        assert operator_image(cluster).endswith(":v1.36.5")
        before = versions(cluster, (OPERATOR, "Installation"))
        assert run("3.29.2").changed == 0
        assert versions(cluster, (OPERATOR, "Installation")) == before

        ansible.play([upgrade("3.30.7"), upgrade("3.31.7")], behind=host)
        run("3.32.1", example("README.md", "yaml", ROLE))
    assert installation(cluster)["spec"]["calicoNetwork"]["mtu"] == 1440
    assert operator_image(cluster).endswith(":v1.42.3")
    assert "v3.32.1" in host.path("/usr/local/bin/calicoctl").read_text()


def test_faults_end_in_a_clear_message(ansible, cluster, file_server, tmp_path):
    def kubeconfig(name, old, new):
        (tmp_path / name).write_text(cluster.kubeconfig.read_text().replace(old, new))
        return str(tmp_path / name)

    account = {
        "apiVersion": "v1",
        "kind": "ServiceAccount",
        "metadata": {"name": "nobody", "namespace": "default"},
    }
    cluster.apply(account)
    granted = cluster.request("POST", f"{cluster.path_of(account)}/token", {}).json()
    token = granted["status"]["token"]
    file_server.routes["/v3.31.7/manifests/calico.yaml"] = b"<html>Sign in</html>"
    file_server.routes["/v3.31.7/calicoctl-linux-arm64"] = b"another program"
    download = {"release": "3.31.7", "source": file_server.url}
    calicoctl = tmp_path / "calicoctl"
    empty = versions(cluster)

    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        nowhere = f"https://127.0.0.1:{closed.getsockname()[1]}"
        tasks = [
            task(
                "unreachable",
                "apply",
                inventory={},
                kubeconfig=kubeconfig("a", cluster.url, nowhere),
                timeout=1,
            ),
            task(
                "forbidden",
                "apply",
                inventory={"manifests": [account]},
                kubeconfig=kubeconfig("b", cluster.token, token),
            ),
            task(
                "error page",
                "install",
                inventory={},
                kubeconfig=str(cluster.kubeconfig),
                mode="manifest",
                **download,
            ),
            task(
                "checksum",
                "calicoctl",
                dest=str(calicoctl),
                arch="arm64",
                sha256="a" * 64,
                **download,
            ),
            task("no binary", "apply", inventory={}, binary="/no/such/calicogen"),
        ]
        cache = {"CALICOGEN_CACHE_DIR": str(tmp_path / "cache")}
        ran = ansible.play([{"block": tasks, "ignore_errors": True, "environment": cache}])

    words = {
        "unreachable": nowhere.removeprefix("https://"),
        "forbidden": "system:serviceaccount:default:nobody",
        "error page": "calico.yaml is a web page",
        "checksum": "a" * 64,
        "no binary": "cannot run /no/such/calicogen",
    }
    for name, word in words.items():
        assert ran[name]["failed"], name
        assert word in ran[name]["msg"]
    assert versions(cluster) == empty
    assert not calicoctl.exists()
