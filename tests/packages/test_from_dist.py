"""Installing from the files of `cargo xtask dist`. r10k takes them through test_branches.py."""

import shutil

from installers import EXAMPLE, bundle, bundle_render, pip_install
from support.ansible import Controller
from support.machine import run


def test_cargo_install(dist, cheap_build, rendered, tmp_path):
    run("tar", "-xzf", dist.source, "--strip-components=1", cwd=tmp_path)
    install = ("install", "--debug", "--locked", "--root", tmp_path)
    run("cargo", *install, "--path", "crates/cli", cwd=tmp_path, **cheap_build)
    assert run(tmp_path / "bin/calicogen", "render", EXAMPLE).stdout == rendered


def test_pip_install(dist, rendered, tmp_path):
    source = ("--no-index", "--find-links", dist.path, "calicogen")
    assert pip_install(tmp_path / "venv", *source) == [rendered, rendered]


def test_bundle_install(dist, rendered, tmp_path):
    (tmp_path / "vendor/cache").mkdir(parents=True)
    shutil.copy(dist.gem, tmp_path / "vendor/cache")
    (tmp_path / "Gemfile").write_text("gem 'calicogen'\n")
    bundle(tmp_path, "install", "--local")
    assert bundle_render(tmp_path) == [rendered, rendered]


def test_ansible_galaxy_install(dist, rendered, tmp_path):
    debug = {"msg": f"{{{{ lookup('file', '{EXAMPLE}') | calicogen.calico.to_yaml }}}}"}
    assert Controller(dist, tmp_path).play([{"name": "a", "debug": debug}])["a"]["msg"] == rendered
