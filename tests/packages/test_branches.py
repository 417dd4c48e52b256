"""`cargo xtask branches`, and what r10k and ansible-galaxy install from those branches."""

import shutil
from pathlib import Path

import pytest

from installers import ansible_render, puppet_render, r10k_install
from support.ansible import Controller
from support.machine import run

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
    """Writes the two branches, and returns a function that runs the task again."""
    xtask = Path(cargo_folders["target_directory"]) / "debug/xtask"
    settings = tmp_path_factory.mktemp("git") / "config"
    settings.write_text(GIT_SETTINGS)

    def task(*flags, **options):
        flags = (repository.as_uri(), "--dist", dist.puppet_module.parent, *flags)
        return run(xtask, "branches", *flags, env={"GIT_CONFIG_GLOBAL": settings}, **options)

    task()
    return task


def test_r10k_installs_the_module(branches, repository, rendered, tmp_path):
    r10k_install(
        tmp_path, f"mod 'calicogen', git: '{repository.as_uri()}', branch: 'puppet-module'"
    )
    assert puppet_render(tmp_path) == rendered


def test_ansible_galaxy_installs_the_collection(branches, repository, dist, rendered, tmp_path):
    ansible = Controller(dist, tmp_path)
    shutil.rmtree(ansible.collection)
    source = f"git+{repository.as_uri()},ansible-collection"
    ansible.run("ansible-galaxy", "collection", "install", source)
    assert ansible_render(ansible) == rendered


def test_no_branch_is_written_twice_or_replaced(branches, repository):
    before = run("git", "show-ref", cwd=repository).stdout
    assert branches().stdout == "puppet-module is up to date\nansible-collection is up to date\n"
    refused = branches("--puppet", "new", "--ansible", "puppet-module", status=1)
    assert "name another branch" in refused.stderr
    assert run("git", "show-ref", cwd=repository).stdout == before
