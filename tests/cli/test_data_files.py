"""A file of Hiera data or Ansible variables that is named, or met in a folder."""

import re

import pytest
import yaml

from support.layers import write_tree
from support.machine import ROOT

POOLS = "  installation:\n    calico_network:\n      ip_pools: [{cidr: 10.244.0.0/16, encapsulation: IPIPP}]\n"
FAULTY = {
    "data/common.yaml": f"calicogen::install::inventory:\n{POOLS}",
    "data/looked-up.yaml": f"calicogen::inventory:\n{POOLS}",
    "group_vars/all.yml": f"calicogen_inventory:\n{POOLS}",
    "host_vars/cp1.yml": f"calicogen_inventory__pools:\n{POOLS}",
    "site.yml": "- hosts: all\n  roles: [calicogen.calico.install]\n  vars:\n    calicogen_encapsulation: IPIPP\n",
    "hosts.yml": "all:\n  hosts:\n    cp1:\n      calicogen_encapsulation: IPIPP\n",
}


@pytest.mark.parametrize("name", FAULTY)
def test_validate_checks_it_at_its_own_lines(calicogen, tmp_path, name):
    write_tree(tmp_path, {name: FAULTY[name]})
    for given in (".", name):
        (found,) = calicogen.diagnostics(given, cwd=tmp_path)
        assert (found["code"], found["file"].removeprefix("./"), found["line"]) == (
            "unknown-value",
            name,
            4,
        )


def test_nothing_is_rendered_from_it(calicogen, tmp_path):
    write_tree(tmp_path, FAULTY | {"tiers.yml": "tiers: {a: {order: 1}}\n"})
    done = calicogen("render", ".", cwd=tmp_path)
    assert re.findall("^kind: (.*)", done.stdout, re.M) == ["Tier"]
    assert f"passed over {len(FAULTY)} files" in done.stderr
    assert "--hiera" in calicogen("render", "data/common.yaml", cwd=tmp_path, status=1).stderr


def test_a_key_that_the_class_looks_up_is_checked_in_every_file(calicogen, tmp_path):
    write_tree(tmp_path, {"fra.yaml": f"profile::calico::data:\n{POOLS}"})
    assert "may hold an inventory" in calicogen("validate", ".", cwd=tmp_path).stderr
    write_tree(tmp_path, {"common.yaml": "calicogen::install::lookup_key: profile::calico::data\n"})
    assert [found["line"] for found in calicogen.diagnostics(".", cwd=tmp_path)] == [4]


@pytest.mark.parametrize(
    "layer",
    [
        {"bgp_peers": {"tor": {"as_number": 65001}}},
        {"ip_pools": {"pods": {"nat_outgoing": True}}},
        {"global_network_policies": {"a": {"tier": "elsewhere", "order": 1}}},
        {"whisker": True, "installation": {"calico_network": {"mtu": "%{alias('mtu')}"}}},
        {
            "global_network_sets": {
                "a": {"nets": ["--192.0.2.0/24", "%{facts.net}", "ENC[PKCS7,YQ==]"]}
            }
        },
        {"expect": [{"from": "shop/web", "to": "shop/api", "port": "tcp/80", "verdict": "deny"}]},
        {"felix_configurations": {"default": {"iptables_lock_timeout": "10s"}}},
    ],
)
def test_what_another_layer_may_complete_is_no_finding(calicogen, tmp_path, layer):
    write_tree(tmp_path, {"fra.yaml": yaml.safe_dump({"calicogen::install::inventory": layer})})
    assert calicogen.diagnostics(".", cwd=tmp_path) == []


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("group_vars/all.yml", "bgp_peers:\n  - {router_id: '{{ tor }}', as: 65000}\n"),
        ("host_vars/a/net.yml", "ip_pools: {lan: {range: 10.0.0.1-10.0.0.9}}\ndomain: lan\n"),
        ("roles/network/calico/defaults/main.yml", "installation: {method: helm}\nmtu: 1\n"),
        ("roles/calico/vars/main.yml", "network_policies: {{ policies }}\n  b: c\n"),
        ("data/common.yaml", "frr::router_id: 192.0.2.1\nbgp_peers: {tor: {asn: 1}}\n"),
    ],
)
def test_other_peoples_data_is_passed_over(calicogen, tmp_path, name, text):
    write_tree(tmp_path, {name: text, "tiers.yml": "tiers: {a: {order: 1}}\n"})
    for command in ("validate", "render"):
        assert "passed over 1 file" in calicogen(command, ".", cwd=tmp_path).stderr


def test_another_installers_calico_settings_are_said_to_be_unchecked(calicogen, tmp_path):
    write_tree(
        tmp_path, {"group_vars/k8s_cluster/k8s-net-calico.yml": "calico_pool_blocksize: 26\n"}
    )
    said = calicogen("validate", ".", cwd=tmp_path).stderr
    assert "import --live" in said
    assert "nothing was checked" in said


def test_the_summary_has_the_release_that_the_data_names(calicogen, tmp_path):
    write_tree(tmp_path, {"group_vars/all.yml": "calicogen_version: 3.30.7\ncalicogen_mtu: 1400\n"})
    assert "in 1 resource for Calico 3.30" in calicogen("validate", ".", cwd=tmp_path).stderr


def test_an_inventory_among_a_roles_variables_is_still_one(calicogen, tmp_path):
    write_tree(tmp_path, {"roles/calico/vars/main.yml": "tiers: {a: {order: 1}}\n"})
    assert "kind: Tier" in calicogen("render", ".", cwd=tmp_path).stdout


def test_no_parameter_of_the_class_or_variable_of_a_role_is_called_misspelt(calicogen, tmp_path):
    parameters = re.findall(
        r"^# @param (\w+)", (ROOT / "puppet/manifests/install.pp").read_text(), re.M
    )
    specs = [
        yaml.safe_load(path.read_text())
        for path in ROOT.glob("ansible/roles/*/meta/argument_specs.yml")
    ]
    variables = [name for spec in specs for name in spec["argument_specs"]["main"]["options"]]
    files = {
        "common.yaml": "".join(f"calicogen::install::{name}: ~\n" for name in [*parameters, "mut"]),
        "group_vars/all.yml": "".join(f"{name}: ~\n" for name in [*variables, "calicogen_mut"]),
    }
    found = calicogen.diagnostics(".", cwd=write_tree(tmp_path, files))
    assert [each["line"] for each in found] == [len(parameters) + 1, len(variables) + 1]


def test_a_hierarchy_as_people_keep_it(calicogen):
    folder = ROOT / "tests/cases/layouts/hiera"
    (found,) = calicogen.diagnostics(".", cwd=folder)
    assert (found["file"].removeprefix("./"), found["line"]) == ("data/common.yaml", 11)
    # Hiera's `deep` joins Frankfurt's pools with common's.
    in_frankfurt = calicogen.diagnostics("--hiera", "hiera.yaml", "--fact", "site=fra", cwd=folder)
    assert [each["code"] for each in in_frankfurt] == [
        "unknown-value",
        "installation-pool-repeated",
    ]
