"""Fixtures of the Nomad suite."""

import hashlib
import platform
import tarfile
from types import SimpleNamespace

import pytest

pytest.register_assert_rewrite("lab")

from lab import Lab  # noqa: E402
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


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    """The real CNI plugins, laid out as their release 1.4.0 is."""
    need("cnitool")
    folder = tmp_path_factory.mktemp("release")
    arch = {"x86_64": "amd64", "aarch64": "arm64"}[platform.machine()]
    archive = folder / f"v1.4.0/cni-plugins-linux-{arch}-v1.4.0.tgz"
    archive.parent.mkdir()
    with tarfile.open(archive, "w:gz", compresslevel=0) as packed:
        for plugin in ["bridge", "firewall", "host-local", "loopback", "macvlan", "portmap"]:
            packed.add(CNI_PLUGINS / plugin, f"./{plugin}")
    sha256 = hashlib.sha256(archive.read_bytes()).hexdigest()
    archive.with_suffix(".tgz.sha256").write_text(f"{sha256}  {archive.name}\n")
    return SimpleNamespace(folder=str(folder), arch=arch, sha256=sha256)
