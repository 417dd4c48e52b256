"""`cargo xtask branches`, and what r10k and ansible-galaxy install from those branches."""

import json
from pathlib import Path

import pytest

from installers import EXAMPLE
from support.ansible import Controller
from support.machine import run
from support.puppet import Node

GIT_SETTINGS = """\
[user]
name = tests
email = tests@example.com
[core]
compression = 0
"""


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    folder = tmp_path_factory.mktemp("repository")
    run("git", "init", "--quiet", "--bare", "--initial-branch=puppet-module", folder)
    return folder


@pytest.fixture(scope="module")
def branches(dist, repository, cargo_folders, tmp_path_factory):
    """Runs the task, which has run once already."""
    xtask = Path(cargo_folders["target_directory"]) / "debug/xtask"
    settings = tmp_path_factory.mktemp("git") / "config"
    settings.write_text(GIT_SETTINGS)

    def task(*flags, **options):
        flags = (repository.as_uri(), "--dist", dist.puppet_module.parent, *flags)
        return run(xtask, "branches", *flags, env={"GIT_CONFIG_GLOBAL": settings}, **options)

    task()
    return task


def test_r10k_installs_the_module(branches, repository, rendered, tmp_path):
    line = f"mod 'calicogen', git: '{repository.as_uri()}', branch: 'puppet-module'\n"
    (tmp_path / "Puppetfile").write_text(line)
    run("r10k", "puppetfile", "install", cwd=tmp_path, env={"HOME": tmp_path})
    node = Node(tmp_path / "node", tmp_path / "modules")
    node.write("/etc/in.yaml", EXAMPLE.read_text())
    node.apply("file { '/etc/out.yaml': content => calicogen::to_yaml(file('/etc/in.yaml')) }")
    assert node.path("/etc/out.yaml").read_text() == rendered


def test_ansible_galaxy_installs_the_collection(branches, repository, dist, calicogen, tmp_path):
    ansible = Controller(dist, tmp_path)
    source = f"git+{repository.as_uri()},ansible-collection"
    (ansible.collection / "README.md").unlink()
    ansible.run("ansible-galaxy", "collection", "install", "--force", source)
    assert (ansible.collection / "README.md").exists()

    debug = {"msg": f"{{{{ lookup('file', '{EXAMPLE}') | calicogen.calico.render }}}}"}
    rendered = json.loads(calicogen("render", EXAMPLE, "-o", "json").stdout)["items"]
    assert ansible.play([{"name": "a", "debug": debug}])["a"]["msg"] == rendered


def test_no_branch_is_written_twice_or_replaced(branches, repository):
    before = run("git", "show-ref", cwd=repository).stdout
    assert branches().stdout == "puppet-module is up to date\nansible-collection is up to date\n"
    refused = branches("--puppet", "new", "--ansible", "puppet-module", status=1)
    assert "name another branch" in refused.stderr
    assert run("git", "show-ref", cwd=repository).stdout == before
