"""The examples in docs/ansible.md that need no cluster, and the tables that must stay complete."""

from textwrap import indent

import pytest
import yaml

from support.machine import ROOT
from support.manual import example, examples
from support.overlay import Overlay

PAGE = "docs/ansible.md"


def options(role):
    specs = yaml.safe_load((ROOT / "ansible/roles" / role / "meta/argument_specs.yml").read_text())
    return specs["argument_specs"]["main"]["options"]


def test_filters_and_manifests(ansible, tmp_path):
    (tmp_path / "calico.yml").write_text(example(PAGE, "yaml", "# group_vars"))
    tasks = example(PAGE, "yaml", ".manifests:") + example(PAGE, "yaml", ".validate")
    playbook = f"- hosts: all\n  gather_facts: false\n  tasks:\n{indent(tasks, '    ')}"
    host = Overlay(tmp_path / "host")

    ran = ansible.playbook(playbook, "-e", f"@{tmp_path}/calico.yml", behind=host)

    assert host.path("/etc/calico/manifests/shop/api-np.yml").exists()
    assert "quay.io/calico/node:v3.31.7" in ran["List the images to mirror"]["msg"]


def test_both_readmes_show_the_same_playbook():
    """test_install.py runs it."""
    (playbook,) = examples("ansible/README.md", "yaml")
    assert playbook in examples("README.md", "yaml")


@pytest.mark.parametrize("role", ["binary", "install", "nomad_cni"])
def test_a_roles_defaults_are_those_that_it_documents(role):
    defaults = yaml.safe_load((ROOT / "ansible/roles" / role / "defaults/main.yml").read_text())
    optional = {name: each for name, each in options(role).items() if not each.get("required")}

    assert set(optional) == set(defaults)
    for name, option in optional.items():
        assert option.get("default", defaults[name]) == defaults[name]


def test_every_variable_of_the_role_install_is_in_the_manual():
    page = (ROOT / PAGE).read_text()
    for name in options("install"):
        assert f"`{name.removeprefix('calicogen_')}`" in page
