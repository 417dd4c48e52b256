"""Kubernetes' own objects against Calico's: annotations, namespace labels and Services."""

import json

import pytest

from findings import findings
from support.manifests import manifest

POOLS = {
    "ip_pools": {
        "batch": {"cidr": "10.53.0.0/16", "nat_outgoing": True},
        "old": {"cidr": "10.54.0.0/16", "nat_outgoing": True, "disabled": True},
        "public": {"cidr": "203.0.113.0/25", "allowed_uses": ["LoadBalancer"]},
    }
}
V4 = "cni.projectcalico.org/ipv4pools"
INVALID, UNUSABLE = "invalid-ipam-annotation", "annotated-pool-unusable"


def core(kind, name="a", spec=None, **metadata):
    return manifest("v1", kind, name, spec=spec or {}, **metadata)


def codes(calicogen, *inputs):
    return [code for _, code in findings(calicogen, *inputs)]


@pytest.mark.parametrize(
    ("kind", "key", "value", "expected"),
    [
        ("Pod", V4, '["batch", "10.53.0.0/16"]', []),
        ("Pod", V4, "batch", [INVALID]),
        ("Pod", V4, ["batch"], [INVALID]),
        ("Namespace", V4, '["bacth"]', [UNUSABLE]),
        ("Namespace", V4, '["10.53.0.0/24"]', [UNUSABLE]),
        ("Pod", V4, '["old"]', [UNUSABLE]),
        ("Pod", V4, '["public"]', [UNUSABLE]),
        ("Pod", "cni.projectcalico.org/ipv6pools", '["batch"]', [UNUSABLE]),
        ("Pod", "cni.projectcalico.org/ipv4Pools", '["batch"]', [INVALID]),
        ("Pod", "cni.projectcalico.org/ipAddrs", '["10.53.0.9"]', []),
        ("Pod", "cni.projectcalico.org/ipAddrs", '["10.53.0.9/32"]', [INVALID]),
        ("Pod", "cni.projectcalico.org/ipAddrs", '["10.99.0.9"]', [UNUSABLE]),
        ("Namespace", "cni.projectcalico.org/ipAddrs", '["10.53.0.9"]', [INVALID]),
        ("Pod", "cni.projectcalico.org/podIPs", "10.53.0.9/32", []),
        ("Service", "projectcalico.org/ipv4pools", '["public"]', []),
        ("Service", "projectcalico.org/ipv4pools", '["batch"]', [UNUSABLE]),
        ("Service", V4, '["public"]', [INVALID]),
    ],
)
def test_annotations_that_ask_for_addresses(calicogen, kind, key, value, expected):
    assert codes(calicogen, POOLS, core(kind, annotations={key: value})) == expected


def test_without_pools_in_the_input_any_name_may_exist(calicogen):
    assert codes(calicogen, core("Pod", annotations={V4: '["batch"]'})) == []


def test_an_annotation_on_a_deployment_must_be_on_its_template_too(calicogen):
    metadata = {"annotations": {V4: '["batch"]'}}
    deployment = core("Deployment", **metadata) | {"apiVersion": "apps/v1"}
    assert codes(calicogen, POOLS, deployment) == [INVALID]
    deployment["spec"] = {"template": {"metadata": metadata}}
    assert codes(calicogen, POOLS, deployment) == []


def from_namespaces(selector):
    if isinstance(selector, str):
        rule = {"action": "Allow", "source": {"namespaceSelector": selector}}
        return {"network_policies": {"in": {"selector": "has(a)", "ingress": [rule]}}}
    spec = {"podSelector": {}, "ingress": [{"from": [{"namespaceSelector": selector}]}]}
    return core("NetworkPolicy", spec=spec) | {"apiVersion": "networking.k8s.io/v1"}


@pytest.mark.parametrize(
    "selector",
    [
        "name == 'metrics'",
        "name not in {'metrics'}",
        {"matchLabels": {"name": "metrics"}},
        {"matchExpressions": [{"key": "name", "operator": "In", "values": ["metrics"]}]},
    ],
)
def test_a_namespace_is_named_by_a_label_that_it_lacks(calicogen, selector):
    policy, label = from_namespaces(selector), {"name": "metrics"}
    bare = core("Namespace", "metrics")
    assert codes(calicogen, policy, bare) == ["namespace-lacks-label"]
    assert codes(calicogen, policy, core("Namespace", "metrics", labels=label)) == []
    assert codes(calicogen, policy, bare, core("Namespace", "other", labels=label)) == []
    assert codes(calicogen, policy, core("Namespace", "other")) == []


@pytest.mark.parametrize(
    "service",
    [
        lambda ip: core("Service", spec={"externalIPs": [ip]}),
        lambda ip: core("Service", spec={"type": "LoadBalancer", "loadBalancerIP": ip}),
        lambda ip: core(
            "Service",
            spec={"type": "LoadBalancer"},
            annotations={"projectcalico.org/loadBalancerIPs": json.dumps([ip])},
        ),
    ],
)
def test_a_service_address_that_no_node_advertises(calicogen, service):
    ranges = {"service_load_balancer_ips": [{"cidr": "203.0.113.0/27"}]}
    bgp = {"bgp_configurations": {"default": ranges}}
    assert codes(calicogen, bgp, service("203.0.113.70")) == ["service-not-advertised"]
    assert codes(calicogen, bgp, service("203.0.113.7")) == []
    assert codes(calicogen, {"bgp_configurations": {"default": {}}}, service("203.0.113.70")) == []


HOST = {"host_endpoints": {"n1": {"node": "n1", "interface_name": "*", "labels": {"edge": "a"}}}}
AUTOMATIC = {
    "nodes": {"n1": {"labels": {"edge": "a"}}},
    "kube_controllers": {"controllers": {"node": {"hostEndpoint": {"autoCreate": "Enabled"}}}},
}


def failsafes(name="default", **entry):
    ports = [{"protocol": "TCP", "port": 22} | entry]
    return HOST | {"felix_configurations": {name: {"failsafe_inbound_host_ports": ports}}}


@pytest.mark.parametrize(
    ("cluster", "direction", "port", "is_reported"),
    [
        (HOST, "ingress", 22, True),
        (HOST, "ingress", "2379:2380", True),
        (HOST, "ingress", "1:1024", False),
        (HOST, "egress", 22, False),
        (HOST, "egress", 6443, True),
        (AUTOMATIC, "ingress", 22, True),
        ({"nodes": AUTOMATIC["nodes"]}, "ingress", 22, False),
        (failsafes(), "ingress", 2379, False),
        (failsafes("node.n1"), "ingress", 2379, False),
        (failsafes("node.n2"), "ingress", 2379, True),
        (failsafes(port=10250), "ingress", 10250, True),
        (failsafes(net="192.0.2.0/24"), "ingress", 22, False),
    ],
)
def test_a_deny_of_a_failsafe_port(calicogen, cluster, direction, port, is_reported):
    deny = {"action": "Deny", "protocol": "TCP", "destination": {"ports": [port]}}
    policy = {"selector": "has(edge)", direction: [deny, {"action": "Allow"}]}
    found = codes(calicogen, cluster, {"global_network_policies": {"shield": policy}})
    assert ("deny-of-failsafe-port" in found) == is_reported
