"""The kinds for controllers, IPAM, node status, gateways and Istio, and the fields of Calico Enterprise."""

import pytest

from findings import findings
from support.manifests import manifest

V3, OPERATOR = "projectcalico.org/v3", "operator.tigera.io/v1"
TEMPLATE = {"generateName": "storage", "interfaceCIDRs": ["192.0.2.0/24"]}


def default(kind, spec, api=V3):
    return manifest(api, kind, "default", spec=spec)


def node_controller(**settings):
    return {"kube_controllers": {"controllers": {"node": settings}}}


def templates(*changes):
    return node_controller(hostEndpoint={"templates": [TEMPLATE | each for each in changes]})


def status(**changes):
    spec = {"node": "n1", "classes": ["BGP"], "updatePeriodSeconds": 10} | changes
    return manifest(V3, "CalicoNodeStatus", "n1", spec=spec)


def istiod(**pod):
    return {"istio": {"istiod": {"spec": {"template": {"spec": pod}}}}}


@pytest.mark.parametrize(
    ("given", "release", "code"),
    [
        (node_controller(hostEndpoint={"autoCreate": "enabled"}), "3.33", "unknown-value"),
        (node_controller(hostEndpoint={"autoCreate": "enabled"}), "3.29", "unsupported-value"),
        (node_controller(leakGracePeriod="1d"), "3.33", "invalid-duration"),
        (templates({"nodeSelector": "role = 'a'"}), "3.33", "invalid-selector"),
        (templates({"interfaceCIDRs": ["192.0.2/24"]}), "3.33", "invalid-cidr"),
        (templates({"interfacePattern": "(eth"}), "3.33", "invalid-regex"),
        (templates({"generateName": "Storage"}), "3.33", "invalid-reference"),
        (templates({}, {}), "3.33", "invalid-host-endpoint-template"),
        (templates({}), "3.29", "unknown-field"),
        (default("KubeControllersConfiguration", {}), "3.33", "missing-field"),
        ({"ipam": {"strict_afinity": True}}, "3.31", "unknown-key"),
        (status(updatePeriodSeconds=90000), "3.33", "number-out-of-range"),
        (status(classes=[]), "3.33", "incomplete-entry"),
        ({"gateway_api": {"name": "edge"}}, "3.33", "name-not-default"),
        ({"gateway_api": True}, "3.29", "unknown-kind"),
        ({"istio": {"name": "tigera-secure"}}, "3.33", "name-not-default"),
        (istiod(nodeSelector={"a b": "c"}), "3.33", "workload-would-be-refused"),
        (default("ManagementClusterConnection", {"a": 1}, api=OPERATOR), "3.33", "unknown-field"),
    ],
)
def test_a_mistake_is_found(calicogen, given, release, code):
    assert [found for _, found in findings(calicogen, given, release=release)] == [code]


@pytest.mark.parametrize(
    ("given", "release"),
    [
        (templates({"nodeSelector": "has(storage)"}, {"generateName": "other"}), "3.33"),
        ({"kube_controllers": {"log_severity_screen": "Debug"}}, "3.33"),
        (default("KubeControllersConfiguration", {}), "3.31"),
        (default("IPAMConfiguration", {"strictAffinity": True}), "3.29"),
        (status(updatePeriodSeconds=0), "3.33"),
        (istiod(nodeSelector={"a": "c"}), "3.33"),
    ],
)
def test_what_calico_takes_is_quiet(calicogen, given, release):
    assert findings(calicogen, given, release=release) == []


def test_the_stored_name_of_the_ipam_configuration_is_known(calicogen):
    stored = default("IPAMConfig", {"strictAffinity": "yes"}, api="crd.projectcalico.org/v1")
    assert ("error", "wrong-type") in findings(calicogen, stored)


def test_each_kind_comes_back_from_an_import(calicogen):
    objects = [
        default("GatewayAPI", {"crdManagement": "PreferExisting"}, api=OPERATOR),
        default("Istio", {}, api=OPERATOR),
        default("KubeControllersConfiguration", {"controllers": {"node": {}}}),
        default("IPAMConfiguration", {"strictAffinity": True}),
        status(),
    ]
    inventory = calicogen.call("import", inventory=objects)["result"]
    assert list(inventory) == ["gateway_api", "istio", "kube_controllers", "ipam", "manifests"]
    rendered = calicogen.call("render", inventory=inventory)["result"]
    assert [(each["kind"], each["spec"]) for each in rendered] == [
        (each["kind"], each["spec"]) for each in objects
    ]


DOMAINS = [{"action": "Allow", "destination": {"domains": ["example.com"]}}]


@pytest.mark.parametrize(
    "given",
    [
        default("NetworkPolicy", {"selector": "has(a)", "egress": DOMAINS}),
        {"network_policies": {"out": {"selector": "has(a)", "egress": DOMAINS}}},
        default("FelixConfiguration", {"flowLogsFileEnabled": True}),
        {"felix_configurations": {"default": {"dns_trusted_servers": ["192.0.2.53"]}}},
        {"global_network_sets": {"web": {"allowed_egress_domains": ["example.com"]}}},
    ],
)
def test_a_field_of_calico_enterprise_is_called_that(calicogen, given):
    found = calicogen.call("validate", inventory=given)["diagnostics"]
    (error,) = [each for each in found if each["severity"] == "error"]
    assert "is a field of Calico Enterprise" in error["message"]
