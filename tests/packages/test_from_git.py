"""Installing from a git repository of the sources. test_branches.py has the built module and collection."""

import os
import shutil
from pathlib import Path

import pytest

from installers import ansible_render, bundle, bundle_render, cargo_install, pip_install
from support.ansible import Controller
from support.machine import ROOT, run


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    """A repository of the working tree, so that changes count before they are committed."""
    repository = tmp_path_factory.mktemp(f"calicogen-snapshot-{os.getpid()}-")
    listing = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in filter(None, listing.stdout.split("\0")):
        if os.path.lexists(ROOT / name):
            (repository / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, repository / name, follow_symlinks=False)
    identity = ("-c", "user.name=tests", "-c", "user.email=tests@localhost")
    run("git", "init", "--quiet", cwd=repository)
    run("git", "add", "--all", cwd=repository)
    run("git", *identity, "commit", "--quiet", "--no-gpg-sign", "-m", "Snapshot", cwd=repository)
    yield repository.as_uri()

    # Cargo keeps its clones, under the repository's name.
    cargo_home = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo")
    for clone in cargo_home.glob(f"git/*/{repository.name}-*"):
        shutil.rmtree(clone)


def test_cargo_install(url, cheap_build, rendered, tmp_path):
    assert cargo_install(tmp_path, "--git", url, "calicogen-cli", **cheap_build) == rendered


def test_pip_install(url, cheap_build, rendered, tmp_path):
    source = f"git+{url}#subdirectory=bindings/python"
    assert pip_install(tmp_path / "venv", source, **cheap_build) == [rendered, rendered]


def test_bundle_install(url, cheap_build, rendered, tmp_path):
    (tmp_path / "Gemfile").write_text(f"gem 'calicogen', git: '{url}'\n")
    without_rust = bundle(tmp_path, "install", env={"PATH": "/usr/bin:/bin"}, status=5)
    assert "needs Rust's `cargo` in PATH" in without_rust.stderr

    bundle(tmp_path, "install", **cheap_build)
    assert bundle_render(tmp_path) == [rendered, rendered]


def test_the_collections_sources_work_with_the_wheel(url, dist, rendered, tmp_path):
    ansible = Controller(dist, tmp_path, wheel=True)
    ansible.run("ansible-galaxy", "collection", "install", "--force", f"git+{url}#/ansible")
    assert not (ansible.collection / "bin").exists()
    assert ansible_render(ansible) == rendered
