"""Installing from the files of `cargo xtask dist`."""

import os
import shutil

from installers import (
    ansible_render,
    bundle,
    bundle_render,
    cargo_install,
    pip_install,
    puppet_render,
    r10k_install,
)
from support.ansible import Controller
from support.machine import run
from support.manual import example


def test_cargo_install(dist, cheap_build, rendered, tmp_path):
    run("tar", "-xzf", dist.source, "--strip-components=1", cwd=tmp_path)
    assert cargo_install(tmp_path, "--path", "crates/cli", **cheap_build) == rendered


def test_pip_install(dist, rendered, tmp_path):
    source = ("--no-index", "--find-links", dist.path, "calicogen")
    assert pip_install(tmp_path / "venv", *source) == [rendered, rendered]


def test_bundle_install(dist, rendered, tmp_path):
    (tmp_path / "vendor/cache").mkdir(parents=True)
    shutil.copy(dist.gem, tmp_path / "vendor/cache")
    (tmp_path / "Gemfile").write_text("gem 'calicogen'\n")
    bundle(tmp_path, "install", "--local")
    assert bundle_render(tmp_path) == [rendered, rendered]


def test_r10k_install_as_the_manual_shows(dist, rendered, tmp_path):
    tarball = dist.find("calicogen-r10k-*.tar.gz")
    lines = (dist.path / "SHA256SUMS").read_text().splitlines()
    (digest,) = [line.split()[0] for line in lines if line.endswith(tarball.name)]
    shown = example("docs/packages.md", "ruby", "tarball").replace("SHA256", digest)
    puppetfile = shown.replace("/srv/dist/calicogen-r10k-VERSION.tar.gz", str(tarball))
    r10k_install(tmp_path, puppetfile)
    assert puppet_render(tmp_path) == rendered

    # r10k unpacks a module in every run if it cannot match the tarball's entries with the files.
    metadata = tmp_path / "modules/calicogen/metadata.json"
    os.utime(metadata, (0, 0))
    r10k_install(tmp_path, puppetfile)
    assert metadata.stat().st_mtime == 0


def test_ansible_galaxy_install(dist, rendered, tmp_path):
    assert ansible_render(Controller(dist, tmp_path)) == rendered
