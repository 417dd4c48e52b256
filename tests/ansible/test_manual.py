"""The examples in docs/ansible.md that need no cluster, and the tables that must stay complete."""

from textwrap import indent

import yaml

from support.machine import ROOT
from support.manual import example
from support.overlay import Overlay

PAGE = "docs/ansible.md"


def test_filters_and_manifests(ansible, tmp_path):
    (tmp_path / "calico.yml").write_text(example(PAGE, "yaml", "# group_vars"))
    tasks = example(PAGE, "yaml", ".manifests:") + example(PAGE, "yaml", ".validate")
    playbook = f"- hosts: all\n  gather_facts: false\n  tasks:\n{indent(tasks, '    ')}"
    host = Overlay(tmp_path / "host")

    ran = ansible.playbook(playbook, "-e", f"@{tmp_path}/calico.yml", behind=host)

    assert host.path("/etc/calico/manifests/shop/api-np.yml").exists()
    assert "quay.io/calico/node:v3.31.7" in ran["List the images to mirror"]["msg"]


def test_every_variable_of_the_role_is_documented():
    folder = ROOT / "ansible/roles/install"
    defaults = yaml.safe_load((folder / "defaults/main.yml").read_text())
    specs = yaml.safe_load((folder / "meta/argument_specs.yml").read_text())
    options = specs["argument_specs"]["main"]["options"]
    page = (ROOT / PAGE).read_text()

    assert set(options) == {*defaults, "calicogen_version"}
    for name, option in options.items():
        assert f"`{name.removeprefix('calicogen_')}`" in page
        assert option.get("default", defaults.get(name)) == defaults.get(name)
