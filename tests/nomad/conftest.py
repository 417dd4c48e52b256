"""Fixtures of the Nomad suite."""

import hashlib
import platform
import tarfile
from types import SimpleNamespace

import pytest

pytest.register_assert_rewrite("lab")

from lab import NEEDED_PLUGINS, Lab  # noqa: E402
from support.machine import CNI_PLUGINS, need, need_root  # noqa: E402


@pytest.fixture(scope="session")
def labs(tmp_path_factory, calicogen):
    """`labs()` makes an empty lab, to be used in a `with`."""
    need_root()
    need("unshare", "nsenter", "ip", "bridge", "iptables", "nft", "cnitool")
    return lambda: Lab(tmp_path_factory.mktemp("lab"), calicogen.path)


@pytest.fixture
def lab(labs):
    with labs() as made:
        yield made


def publish(folder, plugins):
    """Lay the programs in `plugins` out as the release 1.4.0 is."""
    arch = {"x86_64": "amd64", "aarch64": "arm64"}[platform.machine()]
    archive = folder / f"v1.4.0/cni-plugins-linux-{arch}-v1.4.0.tgz"
    archive.parent.mkdir()
    with tarfile.open(archive, "w:gz", compresslevel=0) as packed:
        for name in NEEDED_PLUGINS:
            packed.add(plugins / name, f"./{name}")
    sha256 = hashlib.sha256(archive.read_bytes()).hexdigest()
    archive.with_suffix(".tgz.sha256").write_text(f"{sha256}  {archive.name}\n")
    return SimpleNamespace(folder=str(folder), arch=arch, sha256=sha256)


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    """The real CNI plugins."""
    need("cnitool")
    return publish(tmp_path_factory.mktemp("release"), CNI_PLUGINS)


@pytest.fixture(scope="session")
def light_release(tmp_path_factory):
    """Scripts that start the real CNI plugins, for tests that install them many times."""
    scripts = tmp_path_factory.mktemp("scripts")
    for name in NEEDED_PLUGINS:
        (scripts / name).write_text(f"#!/bin/sh\nexec {CNI_PLUGINS / name}\n")
        (scripts / name).chmod(0o755)
    return publish(tmp_path_factory.mktemp("release"), scripts)
