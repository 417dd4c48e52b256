"""Installing straight from a git repository, as the README says to."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from support.ansible import Controller
from support.machine import ROOT, run

EXAMPLE = ROOT / "examples/cluster.yml"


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


@pytest.fixture
def cheap_build(tmp_path):
    """Options for a build that reuses the dependencies which the checkout's debug build compiled."""
    metadata = run("cargo", "metadata", "--format-version=1", "--no-deps", cwd=ROOT).stdout
    env = {
        "CARGO_BUILD_BUILD_DIR": json.loads(metadata)["build_directory"],
        "CARGO_TARGET_DIR": tmp_path / "target",
        "CARGO_INCREMENTAL": 0,
        # Cargo keeps a wrapped workspace's own crates apart, so the checkout's stay as they are.
        "RUSTC_WORKSPACE_WRAPPER": shutil.which("env"),
        "MATURIN_PEP517_ARGS": "--profile dev --locked --compression-method stored",
    }
    return {"env": env, "timeout": 3000}


def test_cargo_install(url, cheap_build, calicogen, tmp_path):
    install = ("install", "--debug", "--locked", "--root", tmp_path)
    run("cargo", *install, "--git", url, "calicogen-cli", **cheap_build)

    rendered = run(tmp_path / "bin/calicogen", "render", EXAMPLE)
    assert rendered.stdout == calicogen("render", EXAMPLE).stdout


def test_pip_install(url, cheap_build, calicogen, tmp_path):
    venv = tmp_path / "venv"
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    pip = (sys.executable, "-m", "pip", "--python", venv / "bin/python")
    run(*pip, "install", "--no-cache-dir", f"git+{url}#subdirectory=bindings/python", **cheap_build)

    printed = calicogen("render", EXAMPLE).stdout
    assert run(venv / "bin/calicogen", "render", EXAMPLE).stdout == printed
    script = "import sys, calicogen; print(calicogen.to_yaml(sys.stdin.read()), end='')"
    assert run(venv / "bin/python", "-c", script, stdin=EXAMPLE.read_text()).stdout == printed


def test_ansible_galaxy_install(url, dist, tmp_path):
    ansible = Controller(dist, tmp_path, wheel=True)
    ansible.run("ansible-galaxy", "collection", "install", "--force", f"git+{url}#/ansible")
    assert not (ansible.collection / "bin").exists()

    debug = {"msg": "{{ {'api_server': true} | calicogen.calico.render }}"}
    assert ansible.play([{"name": "a", "debug": debug}])["a"]["msg"][0]["kind"] == "APIServer"
