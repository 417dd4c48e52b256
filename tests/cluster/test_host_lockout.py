"""The guard `host-lockout`."""

import json
import re

import pytest

from cluster import running
from cluster.running import CONTROL_PLANE, as_user, calico, node, pod, put
from cluster.site_under_test import STORAGE
from support.machine import ROOT
from support.manifests import manifest

LOCKOUT = ROOT / "tests" / "cases" / "nodes" / "lockout.yml"
GUARD = "guard-host-lockout"
NODES = {"cp1": "192.0.2.11", "cp2": "192.0.2.12", "w1": "192.0.2.21", "w2": "192.0.2.22"}
AUTOMATIC = {"controllers": {"node": {"hostEndpoint": {"autoCreate": "Enabled"}}}}
NO_FAILSAFES = {"failsafe_inbound_host_ports": [], "failsafe_outbound_host_ports": []}
ALLOW = {"action": "Allow"}
EVERY_NODE = "cp1, cp2, w1, w2"


@pytest.fixture
def site(only_crds, request):
    """Two control-plane nodes and two workers in a full mesh."""
    site = only_crds(getattr(request, "param", "storage"))
    site.server.add_namespaces("shop")
    for name, address in NODES.items():
        labels = CONTROL_PLANE if name.startswith("cp") else {"role": "worker"}
        annotations = {"projectcalico.org/IPv4Address": f"{address}/24"}
        put(site.server, node(name, address, labels, annotations))
    yield site
    running.remove_all(site.server)


def firewall(ingress=(), egress=(), selector="has(kubernetes.io/hostname)", **felix):
    """Automatic host endpoints without failsafe ports, which allow all that the rules leave."""
    policy = {"selector": selector, "ingress": [*ingress, ALLOW], "egress": [*egress, ALLOW]}
    return {
        "name": "fw",
        "kube_controllers": AUTOMATIC,
        "felix_configurations": {"default": NO_FAILSAFES | felix},
        "global_network_policies": {"hosts": policy},
    }


def deny(port, **rule):
    return {"action": "Deny", "ports": [port], **rule}


def lost(site, inventory, *flags):
    """What the guard says of a dry run: for each list of nodes, the traffic."""
    found = running.findings_of_a_dry_run(site, inventory, *flags)
    errors = [(code, message) for severity, code, message in found if severity == "error"]
    assert all(code == GUARD for code, _ in errors), errors
    return dict(re.fullmatch("(.*) would lose (.*) traffic", text).groups() for _, text in errors)


def backends(service, namespace, port, *addresses):
    body = {"endpoints": [{"addresses": [each]} for each in addresses], "ports": [{"port": port}]}
    place = (f"{service}-1", namespace, {"kubernetes.io/service-name": service})
    return manifest("discovery.k8s.io/v1", "EndpointSlice", *place, addressType="IPv4", **body)


@pytest.mark.parametrize("site", ["native", "storage"], indirect=True)
def test_a_firewall_that_forgets_the_cluster_is_refused(site):
    assert lost(site, LOCKOUT) == {
        "w1": "SSH (tcp/22), kubelet (tcp/10250), API server (tcp/6443) and BGP (tcp/179)"
    }
    said = site.assert_refused("apply", LOCKOUT, GUARD)
    assert "no rule allows it; selected by GlobalNetworkPolicy/nodes" in said
    assert "lockout.yml:6" in said
    assert "no node `w9.example.com`" in said

    site.run("apply", LOCKOUT, "--allow", "host-lockout")
    # What was lost before is not lost again.
    assert (
        lost(site, firewall([deny(22)], selector="role == 'node'") | {"kube_controllers": {}}) == {}
    )


def test_its_corrected_twin_is_quiet(site):
    corrected = LOCKOUT.with_name("lockout-corrected.yml")
    assert site.run("apply", corrected).stderr == ""
    site.assert_quiet("apply", corrected)


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ({}, {}),
        ({"ingress": [deny(22)]}, {EVERY_NODE: "SSH (tcp/22)"}),
        ({"ingress": [deny(22, source={"notNets": ["198.51.100.7/32"]})]}, {}),
        (
            {"ingress": [deny(22, source={"notNets": ["127.0.0.0/8"]})]},
            {EVERY_NODE: "SSH (tcp/22)"},
        ),
        ({"ingress": [deny(22, source={"notSelector": "all()"})]}, {EVERY_NODE: "SSH (tcp/22)"}),
        # The control plane is a way in.
        ({"ingress": [deny(22, source={"notSelector": "all()"})], "selector": "has(role)"}, {}),
        ({"ingress": [deny(10250)], "selector": "has(role)"}, {"w1, w2": "kubelet (tcp/10250)"}),
        ({"ingress": [deny(10250, source={"selector": "has(role)"})]}, {}),
        ({"egress": [deny(10250)]}, {"cp1, cp2": "kubelet (tcp/10250)"}),
        ({"ingress": [deny(6443)]}, {"cp1, cp2": "API server (tcp/6443)"}),
        ({"ingress": [deny(6443), deny(2379), deny(2380)], "selector": "has(role)"}, {}),
        (
            {"ingress": [deny(2379), deny(2380)]},
            {"cp1, cp2": "etcd (tcp/2379) and etcd (tcp/2380)"},
        ),
        ({"ingress": [deny(179)]}, {EVERY_NODE: "BGP (tcp/179)"}),
        # Either end may open a session, so only the workers lose theirs with each other.
        ({"ingress": [deny(179)], "selector": "has(role)"}, {"w1, w2": "BGP (tcp/179)"}),
        ({"ingress": [deny(179)], "selector": "kubernetes.io/hostname == 'w1'"}, {}),
        ({"ingress": [deny(5473)]}, {}),
        # A rule that only may match is no sure loss.
        ({"ingress": [{"action": "Deny", "protocol": "TCP", "source": {"ports": [999]}}]}, {}),
    ],
)
def test_only_what_is_sure_to_be_lost_is_refused(site, rules, expected):
    assert lost(site, firewall(**rules)) == expected


def test_the_failsafe_ports_are_those_in_force_on_each_node(site):
    shut = firewall([deny(22)])
    del shut["felix_configurations"]
    site.run("apply", shut)
    assert lost(site, {"felix_configurations": {"node.w2": NO_FAILSAFES}}) == {"w2": "SSH (tcp/22)"}

    ssh = {"protocol": "tcp", "port": 22}
    for net, expected in [("198.51.100.0/28", {}), ("2001:db8::/64", {EVERY_NODE: "SSH (tcp/22)"})]:
        felix = {"failsafe_inbound_host_ports": [ssh | {"net": net}]}
        assert lost(site, {"felix_configurations": {"default": felix}}) == expected


def test_a_variable_of_calico_node_beats_the_configuration(site):
    labels = {"k8s-app": "calico-node"}
    variable = {"name": "FELIX_FAILSAFEINBOUNDHOSTPORTS", "value": "udp:68, tcp:0.0.0.0/0:22"}
    container = {"name": "calico-node", "image": "calico/node:v3.33.0", "env": [variable]}
    template = {"metadata": {"labels": labels}, "spec": {"containers": [container]}}
    spec = {"selector": {"matchLabels": labels}, "template": template}
    put(site.server, manifest("apps/v1", "DaemonSet", "calico-node", "kube-system", spec=spec))
    assert lost(site, firewall([deny(22), deny(179)])) == {EVERY_NODE: "BGP (tcp/179)"}


def test_a_removal_or_a_label_can_shut_a_node(site):
    inventory = firewall([deny(10250)], selector="has(sealed) || role == 'worker'")
    kubelet = {"order": 1, "selector": "has(role)", "ingress": [ALLOW | {"ports": [10250]}]}
    inventory["global_network_policies"]["kubelet"] = kubelet
    site.run("apply", inventory)
    assert lost(site, {"nodes": {"cp2": {"labels": {"sealed": "yes"}}}}) == {
        "cp2": "kubelet (tcp/10250)"
    }
    del inventory["global_network_policies"]["kubelet"]
    assert lost(site, inventory, "--prune") == {"w1, w2": "kubelet (tcp/10250)"}


def test_turning_automatic_endpoints_on_brings_a_live_policy_to_the_hosts(site):
    put(site.server, calico(site.server, "GlobalNetworkPolicy", "default-deny", types=["Ingress"]))
    assert lost(site, {"kube_controllers": AUTOMATIC}) == {EVERY_NODE: "kubelet (tcp/10250)"}


def test_a_template_covers_the_interfaces_that_a_node_reports(site):
    for name, public in [("w1", "eth0"), ("w2", "eth1")]:
        interfaces = {"eth0": ["203.0.113.9"], "eth1": ["203.0.113.9"], public: [NODES[name]]}
        listed = json.dumps([{"name": key, "addresses": own} for key, own in interfaces.items()])
        annotations = {"projectcalico.org/Interfaces": listed}
        site.server.patch(node(name, ""), {"metadata": {"annotations": annotations}})
    template = {"generateName": "outer", "interfacePattern": "^eth0$"}
    settings = {"autoCreate": "Enabled", "createDefaultHostEndpoint": "Disabled"}
    controllers = {"controllers": {"node": {"hostEndpoint": settings | {"templates": [template]}}}}
    inventory = firewall([deny(10250)]) | {"kube_controllers": controllers}
    assert lost(site, inventory) == {"w1": "kubelet (tcp/10250)"}


def test_an_endpoint_on_another_interface_that_the_node_reports(site):
    interfaces = {"eth0": [NODES["w1"]], "eth1": ["203.0.113.9"]}
    listed = json.dumps([{"name": key, "addresses": own} for key, own in interfaces.items()])
    annotations = {"projectcalico.org/Interfaces": listed}
    site.server.patch(node("w1", ""), {"metadata": {"annotations": annotations}})
    for name, expected in [("eth0", {"w1": "kubelet (tcp/10250)"}), ("eth1", {})]:
        endpoint = {"node": "w1", "interface_name": name}
        assert lost(site, {"host_endpoints": {"one": endpoint}}) == expected


def test_the_servers_are_where_the_cluster_says(site):
    flag = "--etcd-servers=https://127.0.0.1:2379"
    labels = {"component": "kube-apiserver"}
    api = pod(
        "kube-apiserver-cp1", "cp1", namespace="kube-system", labels=labels, host_network=True
    )
    api["spec"]["containers"][0]["command"] = ["kube-apiserver", flag]
    put(site.server, api, backends("kubernetes", "default", 8443, NODES["cp1"]))
    put(site.server, backends("calico-typha", "kube-system", 5473, NODES["w1"], NODES["w2"]))
    assert lost(site, firewall([deny(6443), deny(2380)])) == {}
    assert lost(site, firewall([deny(8443)])) == {"cp1": "API server (tcp/8443)"}
    by_service = ALLOW | {
        "destination": {"services": {"name": "kubernetes", "namespace": "default"}}
    }
    assert lost(site, firewall(egress=[by_service, deny(8443)])) == {}

    only_nodes = deny(2379, source={"notNets": ["192.0.2.0/24"]})
    assert lost(site, firewall([only_nodes])) == {"cp1": "etcd (tcp/2379)"}
    assert lost(site, firewall([deny(5473)], selector="kubernetes.io/hostname == 'w1'")) == {}
    assert lost(site, firewall([deny(5473)])) == {"w1, w2": "Typha (tcp/5473)"}


def test_a_hosted_control_plane(site):
    put(site.server, backends("kubernetes", "default", 443, "203.0.113.5"))
    assert lost(site, firewall(egress=[deny(443)])) == {EVERY_NODE: "API server (tcp/443)"}
    assert lost(site, firewall([deny(10250)])) == {EVERY_NODE: "kubelet (tcp/10250)"}
    agents = ALLOW | {"ports": [10250], "source": {"selector": "app == 'konnectivity-agent'"}}
    assert lost(site, firewall([agents, deny(10250)])) == {}


def test_sessions_with_a_router_and_on_another_port(site):
    router = {"bgp_peers": {"tor": {"node": "w2", "peer_ip": "192.0.2.1", "as_number": 65001}}}
    strangers = {"notSelector": "all()"}
    inventory = firewall([deny(179, source=strangers)], [deny(179, destination=strangers)])
    assert lost(site, inventory) == {}
    assert lost(site, inventory | router) == {"w2": "BGP (tcp/179)"}

    site.run("apply", firewall([deny(1179)]))
    moved = {"bgp_configurations": {"default": {"listen_port": 1179}}, "allow": ["bgp-topology"]}
    assert lost(site, moved) == {EVERY_NODE: "BGP (tcp/1179)"}


@pytest.mark.parametrize(
    ("mode", "early", "expected"),
    [
        ("Always", False, {}),
        ("Always", True, {EVERY_NODE: "tunnel (udp/4789)"}),
        ("CrossSubnet", True, {}),
    ],
)
def test_only_an_early_policy_shuts_a_tunnel(site, mode, early, expected):
    put(site.server, calico(site.server, "IPPool", "pods", cidr="10.48.0.0/16", vxlanMode=mode))
    inventory = firewall()
    inventory["global_network_policies"]["early"] = {
        "order": 1,
        "selector": "has(kubernetes.io/hostname)",
        "pre_dnat": early,
        "apply_on_forward": True,
        "ingress": [deny("4789/UDP"), ALLOW],
    }
    assert lost(site, inventory) == expected


def test_failsafe_ports_are_closed_only_after_the_policies_are_there(site):
    site.run("apply", {"name": "fw", "felix_configurations": {"default": {"bpf_enabled": False}}})
    order = list(site.changes("apply", firewall()))
    assert order.index("GlobalNetworkPolicy/hosts") < order.index("FelixConfiguration/default")
    reopened = firewall([deny(22)], failsafe_inbound_host_ports=[{"protocol": "tcp", "port": 22}])
    order = list(site.changes("apply", reopened))
    assert order == ["FelixConfiguration/default", "GlobalNetworkPolicy/hosts"]


def test_it_says_what_it_may_not_read(site, tmp_path):
    user = as_user(site, tmp_path, (STORAGE.split("/")[0], ["*"], ["*"]))
    said = user.run("apply", LOCKOUT, "--dry-run").stderr
    assert "may not list nodes, so whether this locks a node out is not checked" in said
