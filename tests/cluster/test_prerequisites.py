"""What a change needs of the cluster, found before the first write."""

import pytest

from cluster import running
from cluster.running import node, put
from support.manifests import manifest
from support.standin import StandIn

PASSWORD = {"secretKeyRef": {"name": "bgp", "key": "tor"}}
PEER = {"bgp_peers": {"tor": {"peer_ip": "192.0.2.99", "as_number": 65001, "password": PASSWORD}}}
POOL = {"cidr": "10.48.0.0/16", "encapsulation": "VXLAN"}
ENDPOINT = manifest(
    "v1",
    "ConfigMap",
    "kubernetes-services-endpoint",
    "tigera-operator",
    data={"KUBERNETES_SERVICE_HOST": "192.0.2.1", "KUBERNETES_SERVICE_PORT": "6443"},
)


def secret(namespace="calico-system", key="tor"):
    return manifest("v1", "Secret", "bgp", namespace, stringData={key: "swordfish"})


@pytest.fixture
def site(with_crds):
    """An Installation and one node."""
    site = with_crds
    server = site.server
    server.add_namespaces("calico-system", "tigera-operator")
    put(server, node("n1", "192.0.2.1", kernelVersion="6.1.0-18-amd64", architecture="amd64"))
    site.run("apply", with_network())
    yield site
    running.remove_all(server)
    for each in (secret(), secret("kube-system"), ENDPOINT):
        server.request("DELETE", server.path_of(each))


def with_network(**settings):
    network = {"ip_pools": [POOL], **settings}
    return {"name": "site", "installation": {"calico_network": network}, "allow": ["dataplane"]}


def found(site, inventory, code):
    """The severity and message of each such finding of a dry run."""
    found = running.findings_of_a_dry_run(site, inventory)
    return [f"{severity}: {message}" for severity, each, message in found if each == code]


def test_a_password_needs_its_secret_where_calico_node_runs(site):
    code = "missing-bgp-password"
    put(site.server, secret("kube-system"))
    assert "no Secret `bgp` in `calico-system`" in site.assert_refused("apply", PEER, code)
    misspelt = PEER | {"manifests": [secret(key="tro")]}
    said = site.assert_refused("apply", misspelt, code)
    assert "has no key `tor`" in said
    assert "swordfish" not in said

    complete = PEER | {"name": "bgp", "manifests": [secret()]}
    assert code not in site.run("apply", complete).stderr
    assert found(site, PEER | {"name": "bgp"}, code) == []
    site.assert_refused("apply", PEER | {"name": "bgp"}, code, "--prune")


def test_a_missing_secret_does_not_stop_a_first_install_halfway(empty, upstream):
    with StandIn(empty.server, upstream).running():
        done = empty.run("install", with_network() | PEER | {"version": "3.33.0"})
    assert "warning[missing-bgp-password]" in done.stderr
    assert "created BGPPeer/tor" in done.stdout


def test_a_host_endpoint_names_a_node(site):
    def endpoint(name):
        spec = {"node": name, "interface_name": "*", "profiles": ["projectcalico-default-allow"]}
        return {"host_endpoints": {"first": spec}}

    assert found(site, endpoint("n1"), "host-endpoint-without-node") == []
    said = site.run("apply", endpoint("n1.example.com")).stderr
    assert "warning[host-endpoint-without-node]" in said
    assert "did you mean `n1`?" in said


@pytest.mark.parametrize(
    ("kernel", "architecture", "lack"),
    [
        ("5.4.0-150-generic", "arm64", None),
        ("4.18.0-513.el8.x86_64", "amd64", None),
        ("4.18.0-147.el8.x86_64", "amd64", "Linux 4.18.0-147.el8.x86_64"),
        ("4.19.0-25-amd64", "amd64", "Linux 4.19.0-25-amd64"),
        ("6.1.0", "s390x", "s390x"),
    ],
)
def test_every_node_must_be_able_to_run_ebpf(site, kernel, architecture, lack):
    put(site.server, ENDPOINT)
    put(site.server, node("n2", "192.0.2.2", kernelVersion=kernel, architecture=architecture))
    expected = [f"error: 1 node cannot run eBPF: n2 ({lack})"] if lack else []
    assert found(site, with_network(linux_dataplane="BPF"), "ebpf-not-possible") == expected


def test_ebpf_needs_one_way_to_the_api_server(site):
    def severities(inventory):
        return [each.partition(":")[0] for each in found(site, inventory, "ebpf-not-possible")]

    plain = with_network(linux_dataplane="BPF")
    alone = with_network(linux_dataplane="BPF", kube_proxy_management="Enabled")
    bootstrapped = with_network(linux_dataplane="BPF", bpf_network_bootstrap="Enabled")
    assert severities(plain) == ["warning"]
    site.assert_refused("apply", alone, "ebpf-not-possible")
    assert severities(bootstrapped) == severities(alone | {"manifests": [ENDPOINT]}) == []
    put(site.server, ENDPOINT)
    assert (severities(alone), severities(bootstrapped)) == ([], ["error"])


def test_a_pruned_config_map_is_no_way_to_the_api_server(site):
    site.run("apply", with_network() | {"manifests": [ENDPOINT]})
    bootstrapped = with_network(linux_dataplane="BPF", bpf_network_bootstrap="Enabled")
    site.assert_passes("apply", bootstrapped, "--prune")
    alone = with_network(linux_dataplane="BPF", kube_proxy_management="Enabled")
    site.assert_refused("apply", alone, "ebpf-not-possible", "--prune")


def test_a_name_that_no_secret_can_have(site):
    password = {"secretKeyRef": {"name": "..", "key": "tor"}}
    peer = {"bgp_peers": {"tor": PEER["bgp_peers"]["tor"] | {"password": password}}}
    site.assert_refused("apply", peer, "missing-bgp-password")
