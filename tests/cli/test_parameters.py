"""What calicogen makes of the parameters of the Puppet classes and the Ansible role."""

import pytest
import yaml

from support.cases import load
from support.machine import ROOT

KUBEINSTALL = [case for case in load("kubeinstall.json") if "invalid" not in case["name"]]
HOSTS = {"a": {"address": "10.90.0.11", "slot": 0}, "edge": {"address": "10.90.0.21"}}
WEB = {"network": "192.168.3.0/24", "min_networks": 8}


def rendered(calicogen, **fields):
    answer = calicogen.call("render", **fields)
    assert answer["ok"], answer
    return {document["kind"]: document["spec"] for document in answer["result"]}


@pytest.mark.parametrize("case", KUBEINSTALL, ids=lambda case: case["name"])
def test_the_defaults_are_those_of_the_class(calicogen, case):
    whole = rendered(calicogen, class_parameters=case["effective_params"])
    assert rendered(calicogen, class_parameters=case["params"]) == whole
    assert ("APIServer" in whole) == case["effective_params"]["operator"]


def test_the_defaults_are_those_of_the_role(calicogen):
    defaults = yaml.safe_load((ROOT / "ansible/roles/install/defaults/main.yml").read_text())
    assert rendered(calicogen, role_variables=defaults) == rendered(calicogen, role_variables={})


def test_both_doors_describe_the_same_installation(calicogen):
    shared = {"cidr": "10.244.0.0/16", "ip_autodetection_cidrs": ["192.0.2.0/24"]}
    parameters = {
        "operator": True,
        "mtu": 1400,
        "block_size": 27,
        "installation_registry": "a.example/",
    }
    # From `-e`, Ansible gives every value as text.
    variables = {"operator": "yes", "mtu": "1400", "block_size": "27", "registry": "a.example/"}
    variables = {f"calicogen_{name}": value for name, value in (shared | variables).items()}
    specs = rendered(calicogen, class_parameters=shared | parameters)
    assert specs == rendered(calicogen, role_variables=variables)
    network = specs["Installation"]["calicoNetwork"]
    assert (network["mtu"], network["ipPools"][0]["blockSize"]) == (1400, 27)
    assert network["nodeAddressAutodetectionV4"] == {"cidrs": ["192.0.2.0/24"]}


def test_apply_only_leaves_the_inventory_alone(calicogen):
    inventory = {"global_network_sets": {"a": {"nets": ["192.0.2.0/24"]}}}
    for fields in (
        {"class_parameters": {"apply_only": True, "operator": True, "mtu": 1400}},
        {"role_variables": {"calicogen_apply_only": "yes"}},
    ):
        assert list(rendered(calicogen, inventory=inventory, **fields)) == ["GlobalNetworkSet"]


def test_an_inventory_overrides_every_parameter_but_the_version(calicogen):
    inventory = {"version": "3.29.2", "installation": {"calico_network": {"mtu": 1300}}}
    fields = {"inventory": inventory, "class_parameters": {"version": "3.31.7", "mtu": 1400}}
    assert rendered(calicogen, **fields)["Installation"]["calicoNetwork"]["mtu"] == 1300
    assert calicogen.call("import", **fields)["result"]["version"] == "3.31.7"


@pytest.mark.parametrize(
    ("variables", "words"),
    [
        ({"calicogen_apply_only": "maybe"}, "`calicogen_apply_only` must be true or false"),
        ({"calicogen_mtu": "large"}, "installation.calico_network.mtu"),
        ({"calicogen_operator": "maybe"}, "`calicogen_operator` must be true or false"),
        (["a"], "must be a map"),
    ],
)
def test_a_bad_variable_is_named(calicogen, variables, words):
    answer = calicogen.call("render", role_variables=variables)
    assert not answer["ok"]
    assert words in answer["messages"][0]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"agent_list": ["a", "b"]}, "does not ask PuppetDB for 'b'"),
        ({"vips": ["10.90.0.20/24", "10.90.0.30"]}, "give 10.90.0.20/24 and 10.90.0.30"),
        ({"networks": {"web": WEB, "w": WEB | {"cni_name": "web"}}}, "the cni_name 'web'"),
    ],
)
def test_the_nomad_class_is_refused_what_has_no_one_meaning(calicogen, change, words):
    parameters = {
        "hosts": HOSTS,
        "agent_list": ["a"],
        "ingress_list": ["edge"],
        "networks": {"web": WEB},
        "vips": ["10.90.0.20/24", "10.90.0.20"],
    }
    request = {"spec": {"attachment": "macvlan"}, "host": "edge"}
    good = calicogen.call("nomad_host", class_parameters=parameters, **request)
    assert good["result"]["role"] == "ingress"
    bad = calicogen.call("nomad_host", class_parameters=parameters | change, **request)
    assert not bad["ok"]
    assert words in bad["messages"][0]
